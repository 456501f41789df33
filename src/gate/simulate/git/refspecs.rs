//! Turns the arguments of a push into the refs that it would set or delete.
//!
//! This follows git-push(1): refspecs that are typed, globs, `remote.NAME.push`, and last
//! `push.default`. A bare `git push` can thereby land on a branch of another name.

use crate::error::Result;
use crate::gate::simulate::changes::RefTip;
use crate::gate::simulate::doubt::{Doubt, Walked};
use crate::gate::simulate::options::Options;
use crate::gate::simulate::repos::overrides;
use crate::gate::simulate::unknown::known;
use crate::gate::simulate::view::{RepoView, tracking};

/// One ref that a push would set or delete.
pub(super) struct PushedRef {
    pub(super) named: String,
    /// Absent for a deletion.
    pub(super) tip: Option<RefTip>,
    pub(super) full_name: String,
    pub(super) forced: bool,
}

fn mirrors(view: &RepoView, remote: &str, options: &Options) -> bool {
    options.has("mirror") || view.is_set(&format!("remote.{remote}.mirror"))
}

/// The refspecs of a push: those that it is given or that its options stand for, or else the
/// default.
fn refspecs(view: &RepoView, remote: &str, options: &Options, configured: &[String]) -> Vec<String> {
    let mut specs = Vec::new();
    let mut operands = options.operands.iter().skip(1);
    while let Some(&operand) = operands.next() {
        let spec = if operand == "tag" {
            format!("refs/tags/{}", operands.next().unwrap_or(&""))
        } else {
            operand.into()
        };
        specs.push(if options.has("delete") { format!(":{spec}") } else { spec });
    }
    if mirrors(view, remote, options) {
        specs.push("+refs/*".into());
    }
    if options.has("all branches") {
        specs.push("refs/heads/*".into());
    }
    if options.has("tags") {
        specs.push("refs/tags/*".into());
    }

    if !specs.is_empty() {
        specs
    } else if !configured.is_empty() {
        configured.into()
    } else if view.config("push.default").is_some_and(|mode| mode == "matching") {
        vec![":".into()]
    } else {
        vec!["HEAD".into()]
    }
}

pub(super) fn updates(view: &RepoView, remote: &str, options: &Options) -> Walked<Vec<PushedRef>> {
    let mut configured = view.repo().config_all(&format!("remote.{remote}.push"));
    configured.extend(overrides(view.state, &format!("remote.{remote}.push")));
    let specs = refspecs(view, remote, options, &configured);
    let mut updates = Vec::new();
    for spec in specs.iter().filter(|spec| !spec.starts_with('^')) {
        let forced = spec.starts_with('+') || options.has("force force-with-lease");
        let spec = spec.trim_start_matches('+');
        let (from, to) = spec.rsplit_once(':').map_or((spec, None), |(from, to)| (from, Some(to)));
        if spec == ":" || from.contains('*') {
            let (from, to) =
                if spec == ":" { ("refs/heads/*", "refs/heads/*") } else { (from, to.unwrap_or(from)) };
            for mut update in matching(view, remote, from, to, options)? {
                update.forced = forced;
                if spec != ":" || view.recorded(&tracking(remote, &update.full_name))? != RefTip::Missing {
                    updates.push(update);
                }
            }
            continue;
        }
        let local = view.full_name(from)?.unwrap_or_default();
        let is_implied = options.operands.len() < 2 || !matches!(from, "HEAD" | "@");
        let (full_name, also_forced) = match to {
            Some(to) => (qualified(view, remote, to, &local)?, false),
            None if is_implied => implied(view, &local, &configured),
            None => (local, false),
        };
        let tip = if from.is_empty() { None } else { Some(view.resolve(from)?) };
        updates.push(PushedRef { named: from.into(), tip, full_name, forced: forced || also_forced });
    }
    let excluded: Vec<_> = specs.iter().filter_map(|spec| spec.strip_prefix('^')).collect();
    updates.retain(|update| !excluded.iter().any(|glob| mapped(&update.named, glob, "").is_some()));
    Ok(updates)
}

/// Where a local ref goes when no destination is typed, and whether by force.
fn implied(view: &RepoView, local: &str, configured: &[String]) -> (String, bool) {
    let by_spec = configured.iter().find_map(|spec| {
        let (from, to) = spec.trim_start_matches('+').split_once(':')?;
        let from = view.full_name(from).ok().flatten().unwrap_or(from.into());
        let to = mapped(local, &from, to)?;
        Some((if to.starts_with("refs/") { to } else { format!("refs/heads/{to}") }, spec.starts_with('+')))
    });
    let follows = view.config("push.default").is_some_and(|mode| mode == "upstream" || mode == "tracking");
    let upstream = match local.strip_prefix("refs/heads/") {
        Some(branch) if follows => view.upstream(branch),
        _ => None,
    };
    by_spec.unwrap_or((upstream.map_or(local.into(), |(_, full_name)| full_name), false))
}

fn qualified(view: &RepoView, remote: &str, to: &str, local: &str) -> Result<String> {
    let is_branch = view.recorded(&tracking(remote, &format!("refs/heads/{to}")))? != RefTip::Missing;
    Ok(match to.split('/').next() {
        Some("refs") => to.into(),
        Some("heads" | "tags") if !is_branch => format!("refs/{to}"),
        _ if local.starts_with("refs/tags/") && !is_branch => format!("refs/tags/{to}"),
        _ => format!("refs/heads/{to}"),
    })
}

/// The updates for a pair of globs. A mirror or `--prune` also deletes the remote branches that have no local one.
fn matching(
    view: &RepoView,
    remote: &str,
    from: &str,
    to: &str,
    options: &Options,
) -> Walked<Vec<PushedRef>> {
    known(from).ok_or(Doubt::Commit)?;
    let mut updates = Vec::new();
    for named in view.ref_names("refs/")? {
        let Some(full_name) = mapped(&named, from, to) else { continue };
        let tip = view.tip(&named)?;
        if tip != RefTip::Missing && tip.id().is_none_or(|id| view.repo().commit_of(id).is_some()) {
            updates.push(PushedRef { named, tip: Some(tip), full_name, forced: false });
        }
    }
    if !mirrors(view, remote, options) && !options.has("prune") {
        return Ok(updates);
    }
    let prefix = tracking(remote, "");
    for name in view.ref_names(&prefix)? {
        let full_name = format!("refs/heads/{}", &name[prefix.len()..]);
        if mapped(&full_name, to, from).is_some()
            && !updates.iter().any(|update| update.full_name == full_name)
        {
            updates.push(PushedRef { named: String::new(), tip: None, full_name, forced: false });
        }
    }
    Ok(updates)
}

/// `to` with its `*` filled in, if `name` matches `from`.
pub(super) fn mapped(name: &str, from: &str, to: &str) -> Option<String> {
    let Some((before, after)) = from.split_once('*') else {
        return if name == from { Some(to.into()) } else { None };
    };
    Some(to.replacen('*', name.strip_prefix(before)?.strip_suffix(after)?, 1))
}
