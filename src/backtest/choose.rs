//! Chooses the commits: the newest that later ones blame or revert, each with a partner that none does.
//! Blamed ones come before reverted ones, because work is also reverted for taste or for timing.
//!
//! A partner is a neighbour in history of about the same size. So it has had as long to be found out,
//! and a panel cannot score by blocking whatever is large. Both must change code, and be small enough
//! for one ordinary review. The same history always gives the same choice.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::blame::{self, ChangeRef, Charge};
use crate::change::FileChange;
use crate::error::Result;
use crate::git::{Logged, ObjectId, Repo};
use crate::review::lookup::FileRole;

/// How far back the history is read.
pub const MAX_COMMITS: usize = 20_000;
const MAX_FILES: usize = 40;
const MAX_CHANGED_LINES: usize = 1_500;
/// A partner is the nearest in size among this many neighbours.
const NEIGHBOURS: usize = 16;

/// One commit to review, against its first parent.
pub struct Pick {
    pub commit: Logged,
    pub changed_lines: usize,
    /// Empty for a partner.
    pub fixes: Vec<Fix>,
}

/// A later commit that holds the pick responsible.
pub struct Fix {
    pub commit: Logged,
    pub charge: Charge,
    pub words: String,
}

/// Up to `most` accused commits, each followed by its partner if history has one left.
pub fn choose(repo: &Repo, tip: ObjectId, most: usize) -> Result<Vec<Pick>> {
    let history = History::new(repo.log(tip, MAX_COMMITS)?);
    let mut accused = Vec::from_iter(history.accused());
    accused.sort_by_key(|(_, fixes)| fixes.iter().map(|fix| fix.charge).min());
    let mut no_partners = history.mentioned();
    for (at, _) in &accused {
        no_partners.extend(history.brought_in_by(repo, *at)?);
    }
    // The same subject is likely the same work, picked onto another branch or landed again.
    let subjects: HashSet<_> = accused.iter().map(|(at, _)| history.commits[*at].subject()).collect();
    no_partners
        .extend((0..history.commits.len()).filter(|&at| subjects.contains(history.commits[at].subject())));

    let mut picks = Vec::new();
    let mut taken = HashSet::new();
    let mut blamed = 0;
    for (at, accusers) in accused {
        if blamed == most {
            break;
        }
        let commit = &history.commits[at];
        let mut fixes = Vec::new();
        for fix in accusers {
            if repo.is_ancestor(commit.id, fix.commit.id)? {
                fixes.push(fix);
            }
        }
        // One change can be accused twice: by its commit, and by the merge of its pull request.
        let parts = history.brought_in_by(repo, at)?;
        if fixes.is_empty() || parts.iter().any(|part| taken.contains(part)) {
            continue;
        }
        let Some(changed_lines) = size(repo, commit)? else { continue };
        taken.extend(parts);
        blamed += 1;
        picks.push(Pick { commit: commit.clone(), changed_lines, fixes });
        picks.extend(history.partner(repo, at, changed_lines, &mut no_partners)?);
    }
    Ok(picks)
}

/// Commits are known by their position here, newest first.
struct History {
    commits: Vec<Logged>,
    by_id: BTreeMap<String, usize>,
    by_pull_request: HashMap<u64, Vec<usize>>,
}

impl History {
    fn new(commits: Vec<Logged>) -> Self {
        let mut by_id = BTreeMap::new();
        let mut by_pull_request = HashMap::<_, Vec<_>>::new();
        for (at, commit) in commits.iter().enumerate() {
            by_id.insert(commit.id.to_string(), at);
            if let Some(number) = blame::landed_pull_request(commit.subject()) {
                by_pull_request.entry(number).or_default().push(at);
            }
        }
        Self { commits, by_id, by_pull_request }
    }

    /// The commits that a name in the message at `from` could mean.
    fn named(&self, name: &ChangeRef, from: usize) -> Vec<usize> {
        let mut named = match name {
            ChangeRef::PullRequest(number) => self.by_pull_request.get(number).cloned().unwrap_or_default(),
            ChangeRef::Commit(prefix) => {
                let ids = self.by_id.range(prefix.clone()..);
                ids.take_while(|(id, _)| id.starts_with(prefix)).map(|(_, &at)| at).collect()
            }
        };
        named.retain(|&at| at > from);
        named
    }

    /// Each accused commit with its accusers, oldest accuser first.
    fn accused(&self) -> BTreeMap<usize, Vec<Fix>> {
        let mut accused = BTreeMap::<_, Vec<Fix>>::new();
        for (from, commit) in self.commits.iter().enumerate().rev() {
            for accusation in blame::accusations(&commit.message) {
                let [at] = self.named(&accusation.name, from)[..] else { continue };
                let fixes = accused.entry(at).or_default();
                if fixes.iter().all(|fix| fix.commit.id != commit.id) {
                    fixes.push(Fix {
                        commit: commit.clone(),
                        charge: accusation.charge,
                        words: accusation.words,
                    });
                }
            }
        }
        accused
    }

    /// The commits that a later message names at all. Many are blamed in words that we do not know.
    fn mentioned(&self) -> HashSet<usize> {
        let mut mentioned = HashSet::new();
        for (from, commit) in self.commits.iter().enumerate() {
            mentioned.extend(blame::mentions(&commit.message).flat_map(|name| self.named(&name, from)));
        }
        mentioned
    }

    /// A commit, and for a merge all that it merged.
    fn brought_in_by(&self, repo: &Repo, at: usize) -> Result<Vec<usize>> {
        let commit = &self.commits[at];
        if commit.parents.len() < 2 {
            return Ok(vec![at]);
        }
        let merged = repo.commits_between(&commit.parents[..1], &[commit.id])?;
        Ok(merged.iter().filter_map(|id| self.by_id.get(&id.to_string()).copied()).collect())
    }

    fn partner(
        &self,
        repo: &Repo,
        at: usize,
        lines: usize,
        barred: &mut HashSet<usize>,
    ) -> Result<Option<Pick>> {
        let mut others: Vec<_> = (0..self.commits.len()).filter(|other| !barred.contains(other)).collect();
        others.retain(|&other| self.commits[other].parents.len() == 1);
        others.sort_by_key(|other| other.abs_diff(at));
        let mut neighbours = Vec::new();
        for other in others {
            if neighbours.len() == NEIGHBOURS {
                break;
            }
            if let Some(size) = size(repo, &self.commits[other])? {
                neighbours.push((other, size));
            }
        }
        let nearest = neighbours.into_iter().min_by_key(|(_, size)| size.abs_diff(lines));
        let Some((other, changed_lines)) = nearest else { return Ok(None) };
        barred.insert(other);
        Ok(Some(Pick { commit: self.commits[other].clone(), changed_lines, fixes: Vec::new() }))
    }
}

/// The lines that a commit adds and removes. `None` if it is no fair test of a reviewer.
fn size(repo: &Repo, commit: &Logged) -> Result<Option<usize>> {
    let Some(&parent) = commit.parents.first() else { return Ok(None) };
    // A revert is often reverted to bring the work back, and not because it was wrong.
    if blame::accusations(&commit.message).iter().any(|accusation| accusation.charge == Charge::Reverts) {
        return Ok(None);
    }
    if is_routine(commit.subject()) {
        return Ok(None);
    }
    let deltas = repo.deltas(parent, commit.id)?;
    if deltas.len() > MAX_FILES || deltas.iter().all(|delta| FileRole::of(&delta.path) != FileRole::Code) {
        return Ok(None);
    }
    let mut lines = 0;
    for delta in deltas {
        let side = |entry: Option<_>| entry.map(|(mode, id)| repo.side(mode, id)).transpose();
        let file = FileChange::new(delta.path, None, side(delta.old)?, side(delta.new)?);
        lines += file.hunks.iter().map(|hunk| hunk.old.len() + hunk.new.len()).sum::<usize>();
    }
    Ok(if (1..=MAX_CHANGED_LINES).contains(&lines) { Some(lines) } else { None })
}

/// Releases, new versions of dependencies and documentation, as their subjects usually begin.
fn is_routine(subject: &str) -> bool {
    const OPENINGS: [&str; 9] = [
        "doc:",
        "docs:",
        "docs(",
        "release ",
        "release:",
        "bump ",
        "chore: release",
        "chore: bump",
        "chore(release)",
    ];
    let subject = subject.to_lowercase();
    OPENINGS.iter().any(|opening| subject.starts_with(opening)) || subject.contains("(deps")
}
