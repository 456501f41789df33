//! Names of commits, resolved as git resolves them.
//!
//! gix reads refs that are kept as files. For a reftable, and for revisions such as `@{u}`, git is
//! asked. A name that leads nowhere gives `None`, and it is the caller's part not to take that for
//! "nothing lands".

use std::path::PathBuf;

use super::reftable::{self, ListedRef, RefTable};
use super::{ObjectId, Repo};
use crate::error::{Context, Error, Result};
use crate::text::one_line;

impl Repo {
    /// The commit that a revision names, with tags peeled.
    pub fn resolve(&self, revision: &str) -> Result<Option<ObjectId>> {
        Ok(self.object_named(revision).and_then(|id| self.commit_of(id)))
    }

    /// Where steps such as `~2` or `^` lead from a commit, which may exist only in this process.
    pub fn resolve_from(&self, commit: ObjectId, steps: &str) -> Result<Option<ObjectId>> {
        let mut commit = commit;
        let mut steps = steps.to_owned();
        while !self.is_stored(commit) {
            let Some(after) = steps.strip_prefix(['~', '^']) else {
                return Ok(if steps.is_empty() { Some(commit) } else { None });
            };
            let rest = after.trim_start_matches(|c: char| c.is_ascii_digit());
            let digits = &after[..after.len() - rest.len()];
            let Ok(count) = (if digits.is_empty() { Ok(1) } else { digits.parse::<usize>() }) else {
                return Ok(None);
            };
            let parents = self.parents(commit)?;
            let (next, left) = match count {
                0 => (Some(commit), rest.into()),
                _ if steps.starts_with('^') => (parents.get(count - 1).copied(), rest.into()),
                _ => (parents.first().copied(), format!("~{}{rest}", count - 1)),
            };
            let Some(next) = next else { return Ok(None) };
            commit = next;
            steps = left;
        }
        self.resolve(&format!("{commit}{steps}"))
    }

    /// The object that a revision names, which may be a tag.
    pub fn object_named(&self, revision: &str) -> Option<ObjectId> {
        // Reflogs and push destinations have rules that only git knows in full.
        if self.uses_reftable() || revision.contains("@{") {
            self.git_line(&["rev-parse", "-q", "--verify", "--end-of-options", revision])
                .and_then(|id| id.parse().ok())
        } else {
            self.gix.rev_parse_single(revision).ok().map(gix::Id::detach)
        }
    }

    /// As [`Self::resolve`], for a name that a user typed and that must exist.
    pub fn commit_named(&self, revision: &str) -> Result<ObjectId> {
        self.resolve(revision)?.ok_or_else(|| {
            Error::new(format!("{} names no commit here", one_line(revision)))
                .hint("Check the name, or run `git fetch`.")
        })
    }

    /// The commit that an object is, or is a tag of, if this repository has it.
    pub fn commit_of(&self, id: ObjectId) -> Option<ObjectId> {
        Some(self.gix.find_object(id).ok()?.peel_to_commit().ok()?.id)
    }

    /// The commit that a full ref name points at.
    pub fn reference(&self, full_name: &str) -> Result<Option<ObjectId>> {
        if let Some(table) = self.reftable()? {
            return Ok(table.get(full_name).and_then(|listed| listed.object));
        }
        let Some(mut reference) = self.find_exactly(full_name)? else { return Ok(None) };
        // A symbolic ref may point at nothing. A ref whose object is gone is an error.
        match reference.follow_to_object() {
            Ok(id) => Ok(Some(id.object()?.peel_tags_to_end()?.id)),
            Err(_) => Ok(None),
        }
    }

    /// The full name that a symbolic ref points at.
    pub fn symbolic(&self, full_name: &str) -> Result<Option<String>> {
        if let Some(table) = self.reftable()? {
            return Ok(table.get(full_name).and_then(|listed| listed.target.clone()));
        }
        let reference = self.find_exactly(full_name)?;
        Ok(reference.and_then(|found| found.target().try_name().map(|name| name.as_bstr().to_string())))
    }

    /// The full names of the refs under `prefix`, such as `refs/heads/`, sorted.
    pub fn ref_names(&self, prefix: &str) -> Result<Vec<String>> {
        if let Some(table) = self.reftable()? {
            return Ok(table.keys().filter(|name| name.starts_with(prefix)).cloned().collect());
        }
        let platform = self.gix.references()?;
        let found = platform.prefixed(prefix).context("cannot list refs")?.flatten();
        Ok(found.map(|reference| reference.name().as_bstr().to_string()).collect())
    }

    /// The commits that the refs under `prefix` point at. A broken ref is left out.
    pub fn tips(&self, prefix: &str) -> Result<Vec<ObjectId>> {
        let mut tips = Vec::new();
        for name in self.ref_names(prefix)? {
            if let Ok(Some(id)) = self.reference(&name) {
                tips.extend(self.commit_of(id));
            }
        }
        Ok(tips)
    }

    /// The commits that one remote's branches were at when last fetched, its likely trunk first.
    pub fn tips_of_remote(&self, remote: &str) -> Result<Vec<ObjectId>> {
        let mut tips = Vec::new();
        for trunk in ["HEAD", "main", "master"] {
            tips.extend(
                self.reference(&format!("refs/remotes/{remote}/{trunk}"))?.and_then(|id| self.commit_of(id)),
            );
        }
        tips.extend(self.tips(&format!("refs/remotes/{remote}/"))?);
        Ok(tips)
    }

    /// As [`Self::tips_of_remote`], for every remote.
    pub fn fetched_tips(&self) -> Result<Vec<ObjectId>> {
        let each =
            self.remotes().iter().map(|remote| self.tips_of_remote(remote)).collect::<Result<Vec<_>>>()?;
        Ok(each.concat())
    }

    /// A name for a commit that is not its id, such as `feature~2`.
    pub fn describe(&self, commit: ObjectId) -> Option<String> {
        let name =
            |refs| self.git_line(&["name-rev", "--name-only", "--no-undefined", refs, &commit.to_string()]);
        let names = ["--refs=refs/heads/*", "--refs=refs/*"].into_iter().filter_map(name);
        names
            .chain(["HEAD".into(), "FETCH_HEAD".into()])
            .find(|name| self.resolve(name).ok() == Some(Some(commit)))
    }

    /// The checked-out commit. An unborn branch has none.
    pub fn head(&self) -> Result<Option<ObjectId>> {
        self.reference("HEAD")
    }

    /// The checked-out branch's short name.
    pub fn branch(&self) -> Result<Option<String>> {
        Ok(self.symbolic("HEAD")?.and_then(|name| name.strip_prefix("refs/heads/").map(Into::into)))
    }

    /// Each worktree's real git directory, with the full name of the branch that it has.
    pub fn worktree_heads(&self) -> Vec<(PathBuf, String)> {
        let linked = std::fs::read_dir(self.common_dir().join("worktrees")).into_iter().flatten().flatten();
        let mut dirs: Vec<_> = linked.map(|entry| entry.path()).collect();
        if !dirs.is_empty() && self.config("core.bare").is_none_or(|bare| bare != "true") {
            dirs.push(self.common_dir().into());
        }
        let head = |dir: PathBuf| {
            let name = if self.uses_reftable() {
                self.git_line(&["--git-dir", dir.to_str()?, "symbolic-ref", "-q", "HEAD"])?
            } else {
                std::fs::read_to_string(dir.join("HEAD")).ok()?.strip_prefix("ref: ")?.trim_end().into()
            };
            Some((dir.canonicalize().ok()?, name))
        };
        dirs.into_iter().filter_map(head).collect()
    }

    /// The branches and commits that this worktree has left, the latest first.
    pub fn earlier_checkouts(&self) -> Vec<String> {
        let log = self.git_line(&["log", "-g", "--format=%gs", "HEAD", "--"]).unwrap_or_default();
        let moves =
            log.lines().filter_map(|line| line.strip_prefix("checkout: moving from ")?.split(' ').next());
        moves.map(Into::into).collect()
    }

    /// The parents that a commit made now would have: HEAD, and `MERGE_HEAD` during a merge.
    pub fn next_parents(&self) -> Result<Vec<ObjectId>> {
        let merging = std::fs::read_to_string(self.git_dir().join("MERGE_HEAD")).unwrap_or_default();
        let others = merging.lines().filter_map(|line| self.commit_of(line.parse().ok()?));
        Ok(self.head()?.into_iter().chain(others).collect())
    }

    /// Whether any remote has a commit, as last fetched.
    pub fn is_pushed(&self, commit: ObjectId) -> Result<bool> {
        self.is_reachable(commit, &self.tips("refs/remotes/")?)
    }

    /// `origin` first, then `upstream`, then the rest. A user's global options for a remote do not make one.
    pub fn remotes(&self) -> Vec<String> {
        let mut names: Vec<_> = self.gix.remote_names().iter().map(ToString::to_string).collect();
        names.retain(|name| {
            ["url", "pushurl"].iter().any(|key| self.config(&format!("remote.{name}.{key}")).is_some())
        });
        names.sort_by_key(|name| (name != "origin", name != "upstream"));
        names
    }

    fn find_exactly(&self, full_name: &str) -> Result<Option<gix::Reference<'_>>> {
        let Ok(name) = <&gix::refs::FullNameRef>::try_from(full_name) else { return Ok(None) };
        Ok(self.gix.try_find_reference(name)?.filter(|found| found.name() == name))
    }

    fn uses_reftable(&self) -> bool {
        self.config("extensions.refStorage").is_some_and(|format| format != "files")
    }

    /// All refs, where gix cannot read them itself.
    fn reftable(&self) -> Result<Option<&RefTable>> {
        if self.reftable.get().is_none() && self.uses_reftable() {
            let mut table = reftable::parse(&self.git(&reftable::LIST)?);
            let head = ListedRef {
                object: self.resolve("HEAD")?,
                target: self.git_line(&["symbolic-ref", "-q", "HEAD"]),
            };
            table.insert("HEAD".into(), head);
            self.reftable.get_or_init(|| table);
        }
        Ok(self.reftable.get())
    }
}
