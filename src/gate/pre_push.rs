//! git's pre-push hook: one line for each ref, `LOCAL-NAME LOCAL-ID REMOTE-NAME REMOTE-ID`.
//!
//! A push that may land also takes its verdict to the team, so that no check starts without it. One
//! that is bound for a protected branch always fetches their notes, which may hold a failure of it.

use super::judge::{Asker, Gate};
use super::landing::{Destination, Landing, unless_null};
use super::project::Project;
use super::words;
use crate::error::{Error, Result};
use crate::git::{NOTES_REF, Repo};
use crate::policy::Trunk;
use crate::share::Sharer;
use crate::text::one_line;
use crate::ui::Ui;

pub fn judge(remote: &str, url: &str, lines: &str) -> Result<()> {
    if lines.trim().is_empty() {
        return Ok(());
    }
    let project = Project::new(Repo::current()?);
    let gate = Gate::new(&project, Asker::PrePush);
    let lines = lines.lines().filter(|line| !line.trim().is_empty());
    let landings = lines.map(|line| landing(gate.repo, remote, line)).collect::<Result<Vec<_>>>()?;
    gate.scan_push(remote, url, &landings)?;
    gate.judge_all(&landings)?;
    match exchange_notes(&gate, remote, &landings) {
        // They may hold a teammate's failure.
        Ok(Fetched::NewNotes) => gate.judge_all(&landings),
        Ok(Fetched::Nothing) => Ok(()),
        Err(fault) => {
            Ui.note(words::notes_not_exchanged(&fault));
            Ok(())
        }
    }
}

enum Fetched {
    NewNotes,
    Nothing,
}

/// A fault here never stops the push: the work has passed.
fn exchange_notes(gate: &Gate, remote: &str, landings: &[Landing]) -> Result<Fetched> {
    let sharer = Sharer { repo: gate.repo, trunk: gate.trunk()?, store: &gate.store };
    let tips: Vec<_> = landings.iter().filter_map(|landing| landing.source).collect();
    let is_of_notes = |landing: &Landing| matches!(&landing.onto, Destination::Remote { full_name, .. } if full_name == NOTES_REF);
    if tips.is_empty() || landings.iter().any(is_of_notes) || !sharer.has_team()? {
        return Ok(Fetched::Nothing);
    }
    let is_due = sharer.is_due(&tips)?;
    // Another remote may be a mirror or a host to deploy to, which has no use for notes.
    let is_the_teams = gate.repo.remotes().first().is_some_and(|first| first == remote);
    if !is_the_teams || !sharer.trunk.settings.auto_sync {
        if is_due {
            Ui.note(words::sync_is_due(remote, None));
        }
        return Ok(Fetched::Nothing);
    }
    let is_bound_for_protected = landings.iter().any(|landing| is_protected(landing, sharer.trunk));
    if !is_due && !is_bound_for_protected {
        return Ok(Fetched::Nothing);
    }
    let synced = match sharer.publish_ahead_of(remote, &tips) {
        Err(fault) if is_due => {
            Ui.note(words::sync_is_due(remote, Some(&fault)));
            return Ok(Fetched::Nothing);
        }
        synced => synced?,
    };
    if let Some(fault) = &synced.failure {
        Ui.note(words::sync_is_due(remote, Some(fault)));
    } else if synced.published > 0 {
        Ui.note(words::published(remote, synced.published));
    }
    for rejection in &synced.rejections {
        Ui.note(format_args!("gainsay: {rejection}"));
    }
    Ok(if synced.fetched > 0 { Fetched::NewNotes } else { Fetched::Nothing })
}

fn is_protected(landing: &Landing, trunk: &Trunk) -> bool {
    let Destination::Remote { full_name, .. } = &landing.onto else { return false };
    full_name.strip_prefix("refs/heads/").is_some_and(|branch| trunk.protects(branch))
}

fn landing(repo: &Repo, remote: &str, line: &str) -> Result<Landing> {
    let unreadable =
        || Error::new("blocked: this is not what git gives a pre-push hook.").hint("Run `gainsay doctor`.");
    // From the right, because the first field is whatever was typed, such as `HEAD@{1 day ago}`.
    let [old, full_name, new, named] = line.trim().rsplitn(4, ' ').collect::<Vec<_>>()[..] else {
        return Err(unreadable());
    };
    let id = |hex: &str| hex.parse().map(unless_null).map_err(|_| unreadable());
    let not_a_commit = || {
        Error::new(format!("blocked: {} is not a commit, so it cannot be reviewed.", one_line(named)))
            .hint("A person can push it alone with `git push --no-verify`.")
    };
    Ok(Landing {
        source: id(new)?.map(|id| repo.commit_of(id).ok_or_else(not_a_commit)).transpose()?,
        named: named.into(),
        // git leaves out a ref that it would reject, so whatever is not a fast-forward is forced.
        onto: Destination::Remote { remote: remote.into(), full_name: full_name.into(), forced: true },
        old: id(old)?,
    })
}
