//! What a branch's name says about it, and the branches that a remote has.
//!
//! A long-lived branch is protected with no setting, so its commits count as settled. The names are
//! therefore matched narrowly: `release/1.2` is one, and `release/1.2-fix-login` is somebody's work.

use crate::error::Result;
use crate::git::{ObjectId, Repo};

const LONG_LIVED: [&str; 4] = ["main", "master", "develop", "dev"];
const RELEASE_WORDS: [&str; 8] =
    ["release", "releases", "rel", "stable", "maint", "maintenance", "support", "lts"];

pub(super) fn is_long_lived(branch: &str) -> bool {
    LONG_LIVED.contains(&branch) || is_versioned(branch)
}

/// Whether a name is made of a version, and of words such as `release` or `stable`.
pub(super) fn is_versioned(branch: &str) -> bool {
    let is_number = |part: &str| {
        let digits = part.strip_prefix(['v', 'V']).unwrap_or(part);
        !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
    };
    let mut has_number = false;
    // Alone, `1234` is an issue's number and `2024-05-01` a date.
    let mut is_marked = branch.contains('.');
    for part in branch.split(['/', '-', '_', '.']) {
        if is_number(part) {
            has_number = true;
        } else if RELEASE_WORDS.iter().any(|word| word.eq_ignore_ascii_case(part)) {
            is_marked = true;
        } else if !["x", "y", "branch"].contains(&part) {
            return false;
        }
    }
    has_number && is_marked
}

/// A remote's branch, as last fetched.
pub struct Published {
    /// Such as `origin/topic`.
    pub name: String,
    pub tip: ObjectId,
    branch_start: usize,
}

impl Published {
    /// A ref that is broken is left out.
    pub(super) fn on(repo: &Repo, remote: &str) -> Result<Vec<Self>> {
        let mut branches = Vec::new();
        for full_name in repo.ref_names(&format!("refs/remotes/{remote}/"))? {
            let tip = repo.reference(&full_name).ok().flatten().and_then(|id| repo.commit_of(id));
            if let Some(tip) = tip
                && !full_name.ends_with("/HEAD")
            {
                let name = full_name["refs/remotes/".len()..].into();
                branches.push(Self { name, tip, branch_start: remote.len() + 1 });
            }
        }
        Ok(branches)
    }

    /// Its name on the remote.
    pub fn branch(&self) -> &str {
        &self.name[self.branch_start..]
    }

    /// The branch that has the most of `tip`'s history after `fork`, and the last commit that they share.
    pub fn nearest<'a>(
        repo: &Repo,
        branches: &'a [Self],
        tip: ObjectId,
        fork: ObjectId,
    ) -> Result<Option<(&'a Self, ObjectId)>> {
        let mut tips: Vec<_> = branches.iter().map(|branch| branch.tip).collect();
        if fork != repo.empty_tree() {
            tips.push(fork);
        }
        let Some(shared) = repo.merge_bases(tip, &tips)?.into_iter().find(|&shared| shared != fork) else {
            return Ok(None);
        };
        if let Some(branch) = branches.iter().find(|branch| branch.tip == shared) {
            return Ok(Some((branch, shared)));
        }
        // By halves, since there may be thousands.
        let mut rest = branches;
        while rest.len() > 1 {
            let (first, second) = rest.split_at(rest.len() / 2);
            let tips: Vec<_> = first.iter().map(|branch| branch.tip).collect();
            rest = if repo.is_reachable(shared, &tips)? { first } else { second };
        }
        Ok(rest.first().map(|branch| (branch, shared)))
    }
}

#[cfg(test)]
mod tests {
    use super::is_long_lived;

    #[test]
    fn long_lived_branches_are_known_by_name() {
        let lasting = "main master develop dev release/1.2 release-1.28 releases/v3 release/v1.x 7-2-stable stable/2.1 \
                       REL_16_STABLE maint-2.30 support/1.x 3.12 v18.x 1.4.x release/2024.05";
        for name in lasting.split_whitespace() {
            assert!(is_long_lived(name), "{name}");
        }
        let passing = "release-notes release/fix-login release/1.2-fix-login fix/release-1.2 dev/ana developer 1234 \
                       2024-05-01 v2 123-stable-sort bump-1.2.3 maintenance x.y dependabot/npm/left-pad-1.3.0";
        for name in passing.split_whitespace() {
            assert!(!is_long_lived(name), "{name}");
        }
    }
}
