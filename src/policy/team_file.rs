//! Reads `.gainsay.toml` from a commit.
//!
//! A laptop, the gate and CI must agree on what the team asks, so they all read it here, and never from
//! the disk.

use super::TEAM_FILE;
use crate::error::{Error, Result};
use crate::git::{ObjectId, Repo};

/// The one reader of a commit's team file. A link that leads nowhere is an error, since to go on with
/// the defaults would drop the team's `withheld` paths.
pub fn team_file(repo: &Repo, commit: ObjectId) -> Result<Option<Vec<u8>>> {
    let trail = repo.follow_links(commit, TEAM_FILE)?;
    let bytes = trail.end.map(|path| repo.file_at(commit, &path)).transpose()?.flatten();
    if bytes.is_none() && !trail.links.is_empty() {
        return Err(Error::new(format!("{TEAM_FILE}: it is a link to no file of this repository")));
    }
    Ok(bytes)
}
