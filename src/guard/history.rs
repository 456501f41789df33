//! Models see only the net change, but a push publishes every commit and its message.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::copies::{self, Originals};
use super::refusal::{MESSAGE, Refusal, TAG_MESSAGE};
use super::screen;
use super::{Guard, Objection};
use crate::change::{FileChange, Mode};
use crate::error::{Context, Result};
use crate::git::{Delta, ObjectId, Repo};
use crate::mask;
use crate::text;

/// How many files of a very large commit are held at once.
const BATCH: usize = 8;

/// A hash of the source of every rule, so that no one has to remember to raise a version.
const RULES: u64 = {
    macro_rules! sources {
        ($($name:literal)*) => { [$(include_bytes!(concat!($name, ".rs")).as_slice()),*] };
    }
    let sources = sources!("copies" "names" "screen" "../mask/detect/mod" "../mask/detect/assignment" "../mask/detect/commands"
        "../mask/detect/encoded" "../mask/detect/keys" "../mask/detect/library" "../mask/detect/name" "../mask/detect/nearby" "../mask/detect/prefixes" "../mask/detect/shape"
        "../mask/detect/urls" "../mask/detect/verdict");
    let (mut hash, mut file) = (0_u64, 0);
    while file < sources.len() {
        let mut rest = sources[file];
        while let [byte, tail @ ..] = rest {
            hash = (hash ^ *byte as u64).wrapping_mul(0x100_0000_01b3);
            rest = tail;
        }
        file += 1;
    }
    hash
};

/// Says of a tree that it holds nothing to refuse beyond what these trees hold.
#[derive(Serialize, Deserialize)]
struct Mark {
    bases: Vec<String>,
}

impl Guard {
    /// What the commits that `tips` reach, and `known` does not, would publish. Each value is
    /// reported once, at the oldest commit that adds it. A tip may be an annotated tag.
    pub fn history(&self, repo: &Repo, known: &[ObjectId], tips: &[ObjectId]) -> Result<Vec<Refusal>> {
        let mut walk = Walk { guard: self, repo, originals: Originals::default(), gathered: false };
        let (mut objections, mut commits) = (Vec::new(), Vec::new());
        for &tip in tips {
            commits.push(repo.commit_of(tip).unwrap_or(tip));
            if commits.last() != Some(&tip) {
                objections.extend(in_message(TAG_MESSAGE, &tag_message(repo, tip)?)?);
            }
        }
        // Trees whose secrets, if any, are already public or already objected to.
        let mut behind = HashSet::from([repo.empty_tree().to_string()]);
        for commit in repo.commits_between(known, &commits)?.into_iter().rev() {
            let mut found = in_message(MESSAGE, &repo.message(commit)?)?;
            let tree = repo.tree_of(commit)?;
            // A shallow clone lacks the parents of its oldest commits: all of such a commit is new.
            let mut bases: Vec<_> =
                repo.parents(commit)?.into_iter().flat_map(|id| repo.tree_of(id)).collect();
            let first_commit = bases.is_empty();
            if first_commit {
                bases.push(repo.empty_tree());
            }
            behind.extend(bases.iter().map(ObjectId::to_string));
            let mark = self.store.read::<Mark>(&self.mark_name(tree)).unwrap_or(None);
            if !mark.is_some_and(|mark| mark.bases.iter().all(|base| behind.contains(base))) {
                let added = walk.added(&bases, tree)?;
                if added.is_empty() {
                    self.mark(&bases, tree);
                }
                found.extend(added);
            }
            objections.extend(found.into_iter().map(|found| Objection {
                commit: Some(commit.to_string()),
                first_commit,
                ..found
            }));
        }
        Ok(self.decide(objections)?.0)
    }

    /// Records that the whole change from `base_tree` to `tree` was screened with no refusal, so
    /// that a commit of `tree` needs only its message scanned.
    pub fn note_scanned(&self, base_tree: ObjectId, tree: ObjectId) {
        if !self.seen().skipped_a_file {
            self.mark(&[base_tree], tree);
        }
    }

    fn mark(&self, bases: &[ObjectId], tree: ObjectId) {
        // A mark that is lost or damaged costs one more scan.
        let mark = Mark { bases: bases.iter().map(ObjectId::to_string).collect() };
        let _ = self.store.write(&self.mark_name(tree), &mark);
    }

    /// Other rules or another policy give another name, so their marks are never read.
    fn mark_name(&self, tree: ObjectId) -> String {
        let policy = [&self.secret_files, &self.fixtures].map(|globs| globs.patterns().join("\0"));
        let rules = format!("{} {RULES}", mask::LIBRARY_VERSION);
        format!("scanned/{:.32}", text::digest(policy.into_iter().chain([rules, tree.to_string()])))
    }
}

fn in_message(place: &str, message: &str) -> Result<Vec<Objection>> {
    Ok(screen::on_lines(place, message, &mask::scan("", message)?, |_| true))
}

fn tag_message(repo: &Repo, tag: ObjectId) -> Result<String> {
    let object = repo.blob(tag)?;
    Ok(text::decode(&object).split_once("\n\n").map(|(_headers, message)| message.into()).unwrap_or_default())
}

struct Walk<'a> {
    guard: &'a Guard,
    repo: &'a Repo,
    originals: Originals,
    /// Listing a whole tree is dear, so it is done once.
    gathered: bool,
}

impl Walk<'_> {
    /// What `tree` adds to every one of `bases`. For a merge, that is what the merge itself wrote.
    fn added(&mut self, bases: &[ObjectId], tree: ObjectId) -> Result<Vec<Objection>> {
        // A commit that is too large to hold at once is read in batches, as a merge is.
        if let [base] = *bases
            && let Ok(files) = self.repo.changes(base, tree)
        {
            return self.objections(base, &files);
        }
        let deltas = bases.iter().map(|&base| self.repo.deltas(base, tree)).collect::<Result<Vec<_>>>()?;
        let paths: Vec<HashSet<_>> =
            deltas.iter().map(|all| all.iter().map(|delta| &delta.path).collect()).collect();
        let mut common: Option<Vec<Objection>> = None;
        for (&base, deltas) in bases.iter().zip(&deltas) {
            let own = deltas.iter().filter(|delta| paths.iter().all(|paths| paths.contains(&delta.path)));
            let found = self.in_batches(base, &own.collect::<Vec<_>>())?;
            let keys: HashSet<_> = found.iter().map(|found| (&found.path, &found.value)).collect();
            common
                .get_or_insert_with(|| found.clone())
                .retain(|kept| keys.contains(&(&kept.path, &kept.value)));
        }
        Ok(common.unwrap_or_default())
    }

    /// Of renames, only exact ones are known here.
    fn in_batches(&mut self, base: ObjectId, deltas: &[&Delta]) -> Result<Vec<Objection>> {
        let deleted = deltas.iter().filter(|delta| delta.new.is_none());
        let deleted: HashMap<_, _> = deleted.filter_map(|delta| Some((delta.old?.1, *delta))).collect();
        let repo = self.repo;
        let side = |side: Option<(Mode, ObjectId)>| side.map(|(mode, id)| repo.side(mode, id)).transpose();
        let mut objections = Vec::new();
        for batch in deltas.chunks(BATCH) {
            let mut files = Vec::new();
            for Delta { path, old, new } in batch {
                let Some((_, id)) = new else { continue };
                let origin = deleted.get(id).filter(|_| old.is_none());
                let (from, old) =
                    origin.map_or((None, *old), |origin| (Some(origin.path.clone()), origin.old));
                files.push(FileChange::new(path.clone(), from, side(old)?, side(*new)?));
            }
            objections.extend(self.objections(base, &files)?);
        }
        Ok(objections)
    }

    fn objections(&mut self, base: ObjectId, files: &[FileChange]) -> Result<Vec<Objection>> {
        if !self.gathered && files.iter().any(copies::may_be_copy) {
            self.originals.gather(self.guard, self.repo, base, files)?;
            self.gathered = true;
        }
        let adds_lines = |file: &FileChange| file.hunks.iter().any(|hunk| !hunk.new.is_empty());
        let texts: Vec<_> = files
            .iter()
            .map(|file| (&*file.path, if adds_lines(file) { file.new_text() } else { "" }))
            .collect();
        let mut objections = self.guard.objections(&mut self.originals, files, &screen::scan_all(&texts)?)?;
        for file in files
            .iter()
            .filter(|file| screen::is_too_large(file) && !self.guard.fixtures.matches_path(&file.path))
        {
            let id =
                file.new.as_ref().map_or("", |new| &new.id).parse().context("cannot read a large file")?;
            objections.extend(screen::in_bytes(&file.path, &self.repo.blob(id)?)?);
        }
        Ok(objections)
    }
}
