//! A server's pre-receive hook: one line for each ref, `OLD-ID NEW-ID NAME`.
//!
//! A server has no verdicts of its own, so all that counts comes from the team's notes. It reads the
//! pushed objects before git has accepted them, and it guards the notes ref too: a push may add to it,
//! and may drop no failure.

use super::judge::{Asker, Gate};
use super::landing::{Destination, Landing, unless_null};
use super::project::Project;
use crate::error::{Error, Result};
use crate::git::{NOTES_REF, ObjectId, Repo};
use crate::team::{ENFORCED, PROBE_REF, Team};
use crate::text::one_line;

/// The old id is left out: it is the client's word, and git deletes a ref even if that is wrong.
struct RefUpdate<'a> {
    new: Option<ObjectId>,
    name: &'a str,
}

pub fn judge(lines: &str) -> Result<()> {
    let updates =
        lines.lines().filter(|line| !line.trim().is_empty()).map(update).collect::<Result<Vec<_>>>()?;
    if updates.iter().any(|update| update.name == PROBE_REF) {
        return Err(
            Error::new(format!("{ENFORCED}.")).hint("Run `gainsay review` and `gainsay sync`, then push.")
        );
    }
    let mut repo = Repo::current()?;
    let _pushed_objects = repo.see_quarantine()?;
    let project = Project::on_server(repo);
    let mut gate = Gate::new(&project, Asker::Server);
    // Notes that come in the same push count already.
    if let Some(notes) = updates.iter().find(|update| update.name == NOTES_REF) {
        gate.notes = Some(next_notes(&gate, notes)?);
    }
    let mut landings = Vec::new();
    for update in &updates {
        if project.is_gated(update.name)? {
            landings.push(landing(gate.repo, update)?);
        }
    }
    gate.judge_all(&landings)
}

fn update(line: &str) -> Result<RefUpdate<'_>> {
    let unreadable = || {
        Error::new("blocked: this is not what git gives a pre-receive hook.")
            .hint("Have the hook pass its input on, as `exec gainsay gate --hook pre-receive` does.")
    };
    let [_, new, name] = line.split_whitespace().collect::<Vec<_>>()[..] else { return Err(unreadable()) };
    let new: ObjectId = new.parse().map_err(|_| unreadable())?;
    Ok(RefUpdate { new: unless_null(new), name })
}

fn landing(repo: &Repo, &RefUpdate { new, name }: &RefUpdate) -> Result<Landing> {
    let not_a_commit = || {
        Error::new(format!("blocked: {} is not a commit, so it cannot be reviewed.", one_line(name)))
            .hint("An administrator can fetch it into the server's repository.")
    };
    Ok(Landing {
        source: new.map(|id| repo.commit_of(id).ok_or_else(not_a_commit)).transpose()?,
        named: name.into(),
        onto: Destination::Remote { remote: "the server".into(), full_name: name.into(), forced: true },
        old: repo.reference(name)?,
    })
}

/// The notes may only move forward, and must keep every failed review.
fn next_notes(gate: &Gate, update: &RefUpdate) -> Result<ObjectId> {
    let repo = gate.repo;
    let old = repo.notes()?.tip.and_then(|old| repo.commit_of(old));
    if let Some(new) = update.new.filter(|&new| repo.commit_of(new) == Some(new))
        && old.map_or(Ok(true), |old| repo.is_ancestor(old, new))?
        && !Team::new(repo, gate.trunk()?).loses_a_failure(&repo.notes_at(Some(new)))?
    {
        return Ok(new);
    }
    Err(Error::new(format!("blocked: this push would drop verdicts from {NOTES_REF}."))
        .hint("Leave that ref out, and run `gainsay sync`, which only adds to it.")
        .hint("An administrator can move it on the server, with `git update-ref`."))
}
