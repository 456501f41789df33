//! Names of commits, resolved as git resolves them.

use super::{ObjectId, Repo};
use crate::error::Result;

impl Repo {
    /// The commit that a revision names, with tags peeled.
    pub fn resolve(&self, revision: &str) -> Result<Option<ObjectId>> {
        let Ok(id) = self.gix.rev_parse_single(revision) else { return Ok(None) };
        Ok(id.object()?.peel_to_commit().ok().map(|commit| commit.id))
    }

    /// The commit that a full ref name points at.
    pub fn reference(&self, full_name: &str) -> Result<Option<ObjectId>> {
        let Some(mut reference) = self.gix.try_find_reference(full_name)? else { return Ok(None) };
        Ok(reference.peel_to_id().ok().map(gix::Id::detach))
    }

    /// The full name that a symbolic ref points at.
    pub fn symbolic(&self, full_name: &str) -> Result<Option<String>> {
        let reference = self.gix.try_find_reference(full_name)?;
        Ok(reference.and_then(|found| found.target().try_name().map(|name| name.as_bstr().to_string())))
    }

    /// The checked-out commit. An unborn branch has none.
    pub fn head(&self) -> Result<Option<ObjectId>> {
        self.reference("HEAD")
    }

    /// The checked-out branch's short name.
    pub fn branch(&self) -> Result<Option<String>> {
        Ok(self.symbolic("HEAD")?.and_then(|name| name.strip_prefix("refs/heads/").map(Into::into)))
    }

    /// The parents that a commit made now would have: HEAD, and `MERGE_HEAD` during a merge.
    pub fn next_parents(&self) -> Result<Vec<ObjectId>> {
        let merging = std::fs::read_to_string(self.gix.git_dir().join("MERGE_HEAD")).unwrap_or_default();
        let others = merging.lines().filter_map(|line| ObjectId::from_hex(line.as_bytes()).ok());
        Ok(self.head()?.into_iter().chain(others).collect())
    }

    pub fn remotes(&self) -> Vec<String> {
        self.gix.remote_names().iter().map(ToString::to_string).collect()
    }
}
