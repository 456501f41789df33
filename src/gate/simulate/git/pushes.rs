//! `push`: which refs it would move, by its arguments and git's configuration.
//!
//! `refspecs` gives the updates. Here each becomes a landing, and is then recorded for the rest of the
//! line. It also matters whether pre-push will run: if not, the agent hook must scan for secrets in its
//! place.

use super::branches::move_ref;
use super::refspecs::{PushedRef, updates};
use super::verb::{Risk, Verb};
use crate::gate::landing::{Destination, Landing};
use crate::gate::simulate::changes::RefTip;
use crate::gate::simulate::doubt::{Doubt, Walked};
use crate::gate::simulate::options::Options;
use crate::gate::simulate::repos::{PrePush, Route, overrides};
use crate::gate::simulate::unknown::{UNKNOWN, known};
use crate::gate::simulate::view::{RepoView, tracking};

const PUSH: &str = "h|help n|dry-run f|force force-with-lease all branches mirror tags d|delete prune no-verify \
                        u|set-upstream repo= o|push-option= receive-pack= exec= recurse-submodules=";
pub(super) fn verb(name: &str) -> Option<Verb> {
    Some(match name {
        "push" => Verb {
            spec: PUSH,
            risk: |_| Risk::Publishes,
            run: |view, options| push(view, options, pre_push_for(view, options)),
        },
        "send-pack" => Verb {
            spec: PUSH,
            risk: |_| Risk::Publishes,
            run: |view, options| push(view, options, PrePush::Skipped),
        },
        _ => return None,
    })
}

fn pre_push_for(view: &RepoView, options: &Options) -> PrePush {
    let is_off = |name| view.state.variable(name).is_some_and(|value| value == "0" || value == "false");
    let is_skipped = options.has("no-verify")
        || !view.repos.caller.runs_git_hooks
        || !overrides(view.state, "core.hooksPath").is_empty()
        || is_off("HUSKY")
        || is_off("LEFTHOOK");
    if is_skipped { PrePush::Skipped } else { PrePush::Runs }
}

fn remote_for(view: &RepoView, options: &Options) -> String {
    let branch = view.branch().unwrap_or_default();
    let keys = [
        format!("branch.{branch}.pushRemote"),
        "remote.pushDefault".into(),
        format!("branch.{branch}.remote"),
    ];
    let given = options.operand(0).or(options.value("repo")).map(Into::into);
    let remote = given.or_else(|| keys.iter().find_map(|key| view.config(key)));
    view.remote_named(remote.as_deref())
}

fn push(view: &mut RepoView, options: &Options, pre_push: PrePush) -> Walked<()> {
    let remote = remote_for(view, options);
    // Unquoted, an unknown word may hold refspecs or options too.
    known(&remote).ok_or(Doubt::Commit)?;
    // The verdict that a review earlier in the line will give is not there yet. pre-push will see it.
    let is_left_to_pre_push = view.state.disk.reviewed
        && pre_push == PrePush::Runs
        && remote != "."
        && options.operands.iter().all(|word| known(word).is_some())
        && view.repos.will_reach_pre_push(&view.project);
    if known(&view.checkout.head).is_none() && options.operands.len() < 2 && !is_left_to_pre_push {
        return Err(Doubt::Commit.into());
    }

    let updates = updates(view, &remote, options)?;
    if remote == "." {
        return updates
            .iter()
            .try_for_each(|update| move_ref(view, &update.full_name, &update.named, update.tip));
    }
    if !is_left_to_pre_push {
        land(view, &remote, &updates, pre_push)?;
    } else if updates
        .iter()
        .any(|update| !update.full_name.starts_with("refs/") || known(&update.full_name).is_none())
    {
        view.changes().pushed.insert(UNKNOWN.into(), RefTip::Unknown);
    }
    record(view, &remote, &updates, options)
}

fn land(view: &RepoView, remote: &str, updates: &[PushedRef], pre_push: PrePush) -> Walked<()> {
    // With its first remote, the local trunk stops being settled.
    if view.repo().remotes().is_empty() && view.state.disk.git.adds_remote() {
        return Err(Doubt::FirstRemote.into());
    }
    let mut landings = Vec::new();
    for update in updates {
        known(&update.full_name).ok_or(Doubt::Commit)?;
        // An unknown commit on an ungated branch needs only the scan for secrets, which pre-push does.
        if update.tip != Some(RefTip::Unknown)
            || pre_push == PrePush::Skipped
            || view.project.is_gated(&update.full_name)?
        {
            landings.push(landing(view, remote, update)?);
        }
    }
    view.land(landings, Route::Push { remote: remote.into(), pre_push })
}

/// Moves the remote-tracking refs, for the commands that follow.
fn record(view: &mut RepoView, remote: &str, updates: &[PushedRef], options: &Options) -> Walked<()> {
    for PushedRef { named, tip, full_name, .. } in updates {
        if !full_name.starts_with("refs/heads/") {
            continue;
        }
        view.set(&tracking(remote, full_name), tip.unwrap_or(RefTip::Missing));
        if let Some(tip) = tip {
            view.changes().pushed.insert(full_name.clone(), *tip);
        }
        if options.has("set-upstream")
            && let Some(local) = view.full_name(named)?
        {
            view.set_upstream(local.trim_start_matches("refs/heads/"), remote, full_name);
        }
    }
    Ok(())
}

fn landing(
    view: &RepoView,
    remote: &str,
    PushedRef { named, tip, full_name, forced }: &PushedRef,
) -> Walked<Landing> {
    let source = tip.map(|tip| view.source(named, tip)).transpose()?;
    let mut old = view.recorded(&tracking(remote, full_name))?.id();
    if *forced || source.is_none() {
        let trunk = view.project.trunk()?;
        let is_configured = view.repo().remotes().iter().any(|name| name == remote);
        if let Some(there) = view.local_remote(remote) {
            old = there.reference(full_name)?;
        } else if !is_configured && *full_name == format!("refs/heads/{}", trunk.name) {
            old = old.or(trunk.tip);
        }
    }
    let onto = Destination::Remote { remote: remote.into(), full_name: full_name.clone(), forced: *forced };
    Ok(Landing { source, named: named.clone(), onto, old })
}
