//! A branch's commits with their messages.
//!
//! This asks git, whose `--date-order` keeps each commit before its parents even where clocks were
//! wrong, and which converts old messages to UTF-8.

use super::{ObjectId, Repo};
use crate::error::{Context, Result};

#[derive(Debug, Clone)]
pub struct Logged {
    pub id: ObjectId,
    /// Empty for the first commit, and at the edge of a shallow clone.
    pub parents: Vec<ObjectId>,
    pub message: String,
}

impl Logged {
    pub fn subject(&self) -> &str {
        self.message.lines().next().unwrap_or_default()
    }
}

impl Repo {
    /// The `most` newest commits that `tip` reaches. None comes after one of its ancestors.
    pub fn log(&self, tip: ObjectId, most: usize) -> Result<Vec<Logged>> {
        let printed = self.git(&[
            "log",
            "-z",
            "--date-order",
            "--no-show-signature",
            "--encoding=UTF-8",
            "--format=%H %P%n%B",
            &format!("--max-count={most}"),
            &tip.to_string(),
            "--",
        ])?;
        String::from_utf8_lossy(&printed).split_terminator('\0').map(parse).collect()
    }

    /// Whether the user of this clone made a commit, by a rebase if not at first.
    pub fn is_own_commit(&self, commit: ObjectId) -> bool {
        let (Ok(commit), Some(Ok(user))) = (self.gix.find_commit(commit), self.gix.committer()) else {
            return false;
        };
        commit.committer().is_ok_and(|committer| committer.email.eq_ignore_ascii_case(user.email))
    }

    /// The latest commits that `tips` reach.
    pub fn latest_commits(&self, tips: &[ObjectId], count: usize) -> Result<Vec<ObjectId>> {
        self.gix.rev_walk(tips.iter().copied()).all()?.take(count).map(|commit| Ok(commit?.id)).collect()
    }

    /// The message of an annotated tag, and of each tag that it is a tag of. A commit has none.
    pub fn tag_messages(&self, mut id: ObjectId) -> Result<Vec<String>> {
        let mut messages = Vec::new();
        while let Some(object) = self.gix.try_find_object(id)?
            && let Ok(tag) = object.try_into_tag()
        {
            let text = crate::text::decode(&tag.data);
            messages.extend(text.split_once("\n\n").map(|(_headers, message)| message.to_owned()));
            id = tag.target_id()?.detach();
        }
        Ok(messages)
    }
}

fn parse(entry: &str) -> Result<Logged> {
    let (ids, message) = entry.split_once('\n').unwrap_or((entry, ""));
    let (id, parents) = ids.split_once(' ').unwrap_or((ids, ""));
    let object = |id: &str| id.parse::<ObjectId>().context("cannot read what `git log` printed");
    Ok(Logged {
        id: object(id)?,
        parents: parents.split_whitespace().map(object).collect::<Result<_>>()?,
        message: message.into(),
    })
}
