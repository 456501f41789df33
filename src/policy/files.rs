//! The files that say how changes are reviewed. They are read from the settled commit with their
//! links followed, and an edit to one, or to what it links to, is never exempt from review.

use super::TEAM_FILE;
use super::rules::Policy;
use super::team_file::team_file;
use crate::change::Mode;
use crate::error::Result;
use crate::text;

pub const SIGNERS_FILE: &str = ".gainsay.signers";
pub const LENS_FOLDER: &str = ".gainsay/lenses";
pub const SEMGREP_RULES: &str = ".semgrep.yml";
/// The first that has any rule in it is used, unless the `invariants` setting names another.
const INVARIANT_FILES: [&str; 4] = ["INVARIANTS.md", "REVIEW.md", "SECURITY.md", "THREAT_MODEL.md"];
/// What coding agents are told about a folder and all that is in it.
pub const GUIDE_NAMES: [&str; 4] = ["AGENTS.md", "AGENT.md", "CLAUDE.md", "GEMINI.md"];
/// The guides that have one place, from the root.
pub const ROOT_GUIDES: [&str; 4] =
    [".claude/CLAUDE.md", ".github/copilot-instructions.md", ".cursorrules", ".windsurfrules"];

pub struct PolicyFile {
    /// With links resolved. This is the name by which the guard must judge it.
    pub path: String,
    pub bytes: Vec<u8>,
}

impl Policy<'_> {
    /// A file of the settled commit. The letter case of its own name does not matter.
    pub fn file(&self, path: &str) -> Result<Option<PolicyFile>> {
        let Some((repo, commit)) = self.source else { return Ok(None) };
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        let names = self.names_in(folder)?;
        let exact = names.iter().find(|other| *other == name);
        let Some(name) = exact.or(names.iter().find(|other| other.eq_ignore_ascii_case(name))) else {
            return Ok(None);
        };
        let Some(path) = repo.follow_links(commit, &format!("{folder}/{name}"))?.end else { return Ok(None) };
        Ok(repo.file_at(commit, &path)?.map(|bytes| PolicyFile { path, bytes }))
    }

    /// The names of the files directly in one folder of the settled commit.
    pub fn names_in(&self, folder: &str) -> Result<Vec<String>> {
        let Some((repo, commit)) = self.source else { return Ok(Vec::new()) };
        match repo.follow_links(commit, folder)?.end {
            Some(folder) => repo.names_in(commit, &folder),
            None => Ok(Vec::new()),
        }
    }

    /// Where the invariants may be, best first.
    pub fn invariant_paths(&self) -> Vec<&str> {
        match &self.settings.invariants {
            Some(named) => vec![named.trim_start_matches("./")],
            None => INVARIANT_FILES.into(),
        }
    }

    /// A digest of the team file, which a verdict records.
    pub fn digest(&self) -> Result<String> {
        let bytes = self.source.map(|(repo, commit)| team_file(repo, commit)).transpose()?;
        Ok(text::digest(bytes.flatten()))
    }

    /// Whether a path is the team file, a lens or the invariants.
    pub fn instructs_reviewers(&self, path: &str) -> bool {
        let mut named = self.invariant_paths().into_iter().chain([TEAM_FILE]);
        named.any(|known| known.eq_ignore_ascii_case(path)) || is_within(path, LENS_FOLDER)
    }

    fn names_policy(&self, path: &str) -> bool {
        let name = path.rsplit('/').next().unwrap_or(path);
        self.instructs_reviewers(path)
            || [SIGNERS_FILE, SEMGREP_RULES]
                .iter()
                .chain(&ROOT_GUIDES)
                .any(|known| known.eq_ignore_ascii_case(path))
            || GUIDE_NAMES.iter().chain(&[".gitattributes"]).any(|known| known.eq_ignore_ascii_case(name))
    }

    /// Whether a path is a policy file, or one that a policy file links to or includes.
    pub(super) fn is_policy(&self, path: &str) -> Result<bool> {
        if self.names_policy(path) {
            return Ok(true);
        }
        if self.linked.get().is_none() {
            let found = self.find_linked()?;
            self.linked.get_or_init(|| found);
        }
        Ok(self.linked.get().into_iter().flatten().any(|linked| is_within(path, linked)))
    }

    /// This lists the whole tree, because a guide may be in any folder.
    fn find_linked(&self) -> Result<Vec<String>> {
        let Some((repo, commit)) = self.source else { return Ok(Vec::new()) };
        let mut starts: Vec<String> = vec![LENS_FOLDER.into()];
        starts.extend(self.names_in(LENS_FOLDER)?.iter().map(|name| format!("{LENS_FOLDER}/{name}")));
        starts.extend(self.invariant_paths().into_iter().chain(ROOT_GUIDES).map(String::from));
        for delta in repo.deltas(repo.empty_tree(), commit)? {
            if self.names_policy(&delta.path) && delta.new.is_some_and(|(mode, _)| mode != Mode::Submodule) {
                starts.extend(self.file(&delta.path)?.iter().flat_map(PolicyFile::includes));
                starts.push(delta.path);
            }
        }
        let mut linked = Vec::new();
        for start in starts {
            let trail = repo.follow_links(commit, &start)?;
            linked.extend(trail.links.into_iter().chain(trail.end));
        }
        Ok(linked)
    }
}

impl PolicyFile {
    /// The files that a guide includes by a word such as `@docs/rules.md`.
    pub fn includes(&self) -> Vec<String> {
        let folder = self.path.rsplit_once('/').map_or("", |(folder, _)| folder);
        let text = text::decode(&self.bytes);
        let named = text.split_whitespace().filter_map(|word| word.strip_prefix('@'));
        let paths = named.map(|path| path.trim_end_matches(['.', ',', ';', ':', ')']));
        let paths = paths.filter(|path| path.ends_with(".md"));
        paths.map(|path| format!("{folder}/{path}")).collect()
    }
}

fn is_within(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
