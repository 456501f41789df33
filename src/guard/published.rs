//! Drops objections to what is published already. Refusing those would protect nothing.
//!
//! It is asked only when there is an objection, so it can afford to read whole trees. It reads those of
//! the nearest published commits, and the earlier versions of the files that are objected to, which is
//! where a revert finds its values.

use std::collections::{BTreeSet, HashSet};

use aho_corasick::AhoCorasick;

use super::objection::{self, Objection, Secret};
use crate::change::{Content, Mode, Side};
use crate::error::{Context, Result};
use crate::git::{ObjectId, Repo};

/// How many trees are read. After the first, only what differs from it is.
const MOST_TREES: usize = 64;
/// For how many paths earlier versions are read, and from how many commits.
const MOST_PATHS: usize = 64;
const MOST_VERSIONS: &str = "--max-count=256";

/// A search for the secrets of some objections.
pub(super) struct PublishedSearch {
    objections: Vec<Objection>,
    /// For each objection, the pieces that have not been seen yet, by their place in `matcher`.
    missing: Vec<HashSet<usize>>,
    matcher: AhoCorasick,
    read: HashSet<ObjectId>,
}

impl PublishedSearch {
    pub fn new(objections: Vec<Objection>) -> Result<Self> {
        let mut all = Vec::new();
        let mut missing = Vec::new();
        for objection in &objections {
            let first = all.len();
            all.extend(pieces(&objection.secret));
            missing.push((first..all.len()).collect());
        }
        let matcher = AhoCorasick::new(all).context("cannot search for what is published")?;
        Ok(Self { objections, missing, matcher, read: HashSet::new() })
    }

    /// The objections whose secrets have not turned up.
    pub fn unpublished(self) -> Vec<Objection> {
        let paired = self.objections.into_iter().zip(self.missing);
        paired.filter(|(_, missing)| !missing.is_empty()).map(|(objection, _)| objection).collect()
    }

    fn is_over(&self) -> bool {
        self.missing.iter().all(HashSet::is_empty)
    }

    /// Looks in commits or trees that are published, the likeliest first.
    pub fn look_in(&mut self, repo: &Repo, published: &[ObjectId]) -> Result<()> {
        let mut first = Vec::new();
        for &treeish in published.iter().take(MOST_TREES) {
            let tree = repo.tree_of(treeish)?;
            let mut files = repo.written(&first, tree)?;
            files.sort_by_key(|file| self.objections.iter().all(|objection| objection.path != file.path));
            for file in files {
                self.look_in_file(repo, file.mode, file.id)?;
                if self.is_over() {
                    return Ok(());
                }
            }
            if first.is_empty() {
                first.push(tree);
            }
        }
        self.look_in_earlier_versions(repo, published)
    }

    fn look_in_earlier_versions(&mut self, repo: &Repo, published: &[ObjectId]) -> Result<()> {
        let commits = published
            .iter()
            .take(MOST_TREES)
            .filter(|&&id| repo.is_stored(id) && repo.commit_of(id).is_some());
        let commits: Vec<_> = commits.map(ObjectId::to_string).collect();
        if commits.is_empty() {
            return Ok(());
        }
        let paths: BTreeSet<_> = self.objections.iter().map(|objection| objection.path.clone()).collect();
        let paths: Vec<_> =
            paths.iter().take(MOST_PATHS).map(|path| format!(":(top,literal){path}")).collect();
        let mut args = vec![
            "rev-list",
            "--objects",
            "--missing=allow-any",
            "--filter=object:type=blob",
            "--filter-provided-objects",
            MOST_VERSIONS,
        ];
        args.extend(commits.iter().map(String::as_str));
        args.push("--");
        args.extend(paths.iter().map(String::as_str));
        // Where git cannot list them, the objections stand.
        let listed = repo.git(&args).unwrap_or_default();
        for id in
            String::from_utf8_lossy(&listed).lines().filter_map(|line| line.split_once(' ')?.0.parse().ok())
        {
            self.look_in_file(repo, Mode::File, id)?;
        }
        Ok(())
    }

    fn look_in_file(&mut self, repo: &Repo, mode: Mode, id: ObjectId) -> Result<()> {
        // A partial clone would fetch each file that it lacks.
        if mode == Mode::Submodule || !self.read.insert(id) || !repo.has_object(id) {
            return Ok(());
        }
        let side = repo.side(mode, id)?;
        if let Content::LfsPointer(pointer) = &side.content {
            objection::read_lfs_text(repo, pointer, |piece| {
                self.look_in_text(piece.as_bytes());
                Ok(())
            })?;
        }
        self.look_in_side(&side);
        Ok(())
    }

    pub fn look_in_side(&mut self, side: &Side) {
        self.look_in_text(file_piece(&side.id).as_bytes());
        match &side.content {
            Content::Text(text) => self.look_in_text(text.as_bytes()),
            Content::Binary(bytes) => self.look_in_text(bytes),
            _ => {}
        }
    }

    fn look_in_text(&mut self, text: &[u8]) {
        let found: HashSet<_> =
            self.matcher.find_overlapping_iter(text).map(|found| found.pattern().as_usize()).collect();
        if !found.is_empty() {
            for missing in &mut self.missing {
                missing.retain(|piece| !found.contains(piece));
            }
        }
    }
}

/// What must all be found. A key counts as the same in any quoting, so it is sought line by line.
fn pieces(secret: &Secret) -> Vec<String> {
    match secret {
        Secret::File(id) => vec![file_piece(id)],
        Secret::Value(value) => {
            let lines = value.split(['\n', '"', '\'']).flat_map(|line| line.split("\\n"));
            let lines: Vec<_> = lines
                .map(|line| line.trim().trim_end_matches("\\r"))
                .filter(|line| line.len() >= 16)
                .collect();
            if lines.len() > 1 { lines.into_iter().map(Into::into).collect() } else { vec![value.clone()] }
        }
    }
}

/// No text that merely names the id has this in it.
fn file_piece(id: &str) -> String {
    format!("\0file {id}\0")
}
