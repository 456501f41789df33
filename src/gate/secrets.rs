//! Scans what a push would publish, whether or not its refs are gated.
//!
//! What that is depends on what the remote has. git says so only for the refs that are pushed. For the
//! rest there are the remote-tracking refs, but a new remote has none, and after `git remote set-url`
//! they describe another server. So each remote is asked once at each URL, and the tracking refs that it
//! does not bear out are not believed from then on.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::judge::{FEW, Gate};
use super::landing::{Destination, Landing};
use super::words;
use crate::error::Result;
use crate::git::ObjectId;
use crate::guard::Guard;
use crate::ui::Ui;
use crate::{mask, text};

/// What came of asking a remote.
#[derive(Serialize, Deserialize)]
struct Asked {
    /// A salted digest, because a URL may hold a password.
    #[serde(serialize_with = "mask::verbatim")]
    url: String,
    /// Tips of tracking refs that the remote did not have.
    #[serde(serialize_with = "mask::verbatim")]
    disowned: Vec<String>,
}

impl Gate<'_> {
    /// For a push that is not running yet. Only a remote that this clone has never fetched from is asked,
    /// and only if it is configured or on this machine: the line may never be allowed to run.
    pub fn scan(&self, remote: &str, landings: &[Landing]) -> Result<()> {
        self.scan_with(remote, landings, None, |tips| {
            let fetched = self.fetched_from(remote)?;
            match self.configured_url(remote) {
                Some(url) if fetched.is_empty() || self.asked(remote).is_some() => {
                    self.held_by(remote, &url, tips, landings)
                }
                None if self.is_folder(remote) => self.held_by(remote, remote, tips, landings),
                _ => Ok(fetched),
            }
        })
    }

    /// For pre-push, which git starts once it has reached `url`.
    pub fn scan_push(&self, remote: &str, url: &str, landings: &[Landing]) -> Result<()> {
        let trunk = self.believed_trunk(remote, url, landings)?;
        self.scan_with(remote, landings, trunk, |tips| self.held_by(remote, url, tips, landings))
    }

    /// One of the commits that [`Self::held_by`] would give, found without reading a thousand refs.
    fn believed_trunk(&self, remote: &str, url: &str, landings: &[Landing]) -> Result<Option<ObjectId>> {
        let Some(asked) = self.asked(remote) else { return Ok(None) };
        if self.has_moved(remote, url, landings)? {
            return Ok(None);
        }
        let tip = self.repo.reference(&format!("refs/remotes/{remote}/{}", self.trunk()?.name))?;
        Ok(tip.filter(|tip| !asked.disowned.contains(&tip.to_string())))
    }

    fn scan_with(
        &self,
        remote: &str,
        landings: &[Landing],
        trunk: Option<ObjectId>,
        held_by_remote: impl FnOnce(&[ObjectId]) -> Result<Vec<ObjectId>>,
    ) -> Result<()> {
        let repo = self.repo;
        let commits: Vec<_> = landings.iter().filter_map(|landing| landing.source).collect();
        if commits.is_empty() {
            return Ok(());
        }
        let tags = landings.iter().filter_map(|landing| self.tag_object(landing));
        let tips: Vec<_> = commits.iter().copied().chain(tags).collect();
        let mut held: Vec<_> = landings.iter().filter_map(|landing| repo.commit_of(landing.old?)).collect();
        let guard = Guard::new(&self.trunk()?.settings, &self.store)?;
        // Most pushes add a few clean commits to a branch or to trunk, and then it does not matter what else is there.
        let are_updates = landings.iter().all(|landing| landing.old.is_some_and(|old| held.contains(&old)));
        if !are_updates {
            held.extend(trunk);
        }
        if (are_updates || trunk.is_some())
            && repo.commits_between(&held, &commits)?.len() <= FEW
            && guard.is_plainly_clean(repo, &held, &tips)?
        {
            return Ok(());
        }
        held.extend(held_by_remote(&commits)?);
        let bar = Ui.progress("Scanning commits for secrets");
        let mut refusals =
            guard.push(repo, &held, &tips, &|progress| bar.show(progress.done, progress.total))?;
        if refusals.is_empty() {
            return Ok(());
        }
        guard.group(&mut refusals)?;
        let may_know_better = held.is_empty() && repo.remotes().iter().any(|name| name == remote);
        Err(words::secrets(&refusals, if may_know_better { Some(remote) } else { None }))
    }

    /// An annotated tag has a message of its own.
    fn tag_object(&self, landing: &Landing) -> Option<ObjectId> {
        let Destination::Remote { full_name, .. } = &landing.onto else { return None };
        if !full_name.starts_with("refs/tags/") {
            return None;
        }
        let id = self.repo.object_named(&landing.named)?;
        let is_annotated = Some(id) != landing.source && self.repo.commit_of(id) == landing.source;
        if is_annotated { Some(id) } else { None }
    }

    /// Commits that the remote has, with all their ancestors.
    fn held_by(
        &self,
        remote: &str,
        url: &str,
        pushed: &[ObjectId],
        landings: &[Landing],
    ) -> Result<Vec<ObjectId>> {
        let mut fetched = self.fetched_from(remote)?;
        let has_moved = self.has_moved(remote, url, landings)?;
        if let Some(asked) = self.asked(remote)
            && !has_moved
        {
            fetched.retain(|tip| !asked.disowned.contains(&tip.to_string()));
            if !fetched.is_empty() {
                return Ok(fetched);
            }
            fetched = self.fetched_from(remote)?;
        }
        let held = match self.repo.commits_at(url, &[pushed, &fetched].concat()) {
            Some(held) => held,
            None if has_moved => Vec::new(),
            // Nothing speaks against the tracking refs, and git goes by them too.
            None => fetched.clone(),
        };
        if self.repo.remotes().iter().any(|name| name == remote) {
            let lacking: HashSet<_> = self.repo.commits_between(&held, &fetched)?.into_iter().collect();
            let disowned =
                fetched.iter().filter(|tip| lacking.contains(*tip)).map(ObjectId::to_string).collect();
            // Without the record, the remote is asked again.
            let _ = self.store.write(&record_name(remote), &Asked { url: self.digest_of(url)?, disowned });
        }
        Ok(held)
    }

    /// Whether the remote may be another server than the one that was asked, or fetched from.
    fn has_moved(&self, remote: &str, url: &str, landings: &[Landing]) -> Result<bool> {
        let digest = self.digest_of(url)?;
        Ok(self.asked(remote).is_some_and(|asked| asked.url != digest)
            || self.lacks_a_fetched_branch(remote, landings)?)
    }

    fn digest_of(&self, url: &str) -> Result<String> {
        Ok(text::digest([&self.store.salt()?, url]))
    }

    /// Whether git found no branch where this clone remembers one.
    fn lacks_a_fetched_branch(&self, remote: &str, landings: &[Landing]) -> Result<bool> {
        for landing in landings.iter().filter(|landing| landing.old.is_none()) {
            if let Destination::Remote { full_name, .. } = &landing.onto
                && let Some(branch) = full_name.strip_prefix("refs/heads/")
                && self.repo.reference(&format!("refs/remotes/{remote}/{branch}"))?.is_some()
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn fetched_from(&self, remote: &str) -> Result<Vec<ObjectId>> {
        if !self.repo.remotes().iter().any(|name| name == remote) {
            return Ok(Vec::new());
        }
        self.repo.tips_of_remote(remote)
    }

    /// A record that cannot be read counts as none, so the remote is asked.
    fn asked(&self, remote: &str) -> Option<Asked> {
        self.store.read(&record_name(remote)).ok().flatten()
    }
}

fn record_name(remote: &str) -> String {
    format!("remotes/{:.16}", text::digest([remote]))
}
