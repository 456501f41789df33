//! `push` and `fetch`: which refs they would move, by their arguments and git's configuration.

use super::branches::move_ref;
use super::verb::{Risk, Verb};
use crate::error::Result;
use crate::gate::landing::{Destination, Landing};
use crate::gate::simulate::changes::Tip;
use crate::gate::simulate::doubt::{Doubt, Walked};
use crate::gate::simulate::options::Options;
use crate::gate::simulate::repos::{Route, overrides};
use crate::gate::simulate::site::{Site, tracking};
use crate::gate::simulate::unknown::{UNKNOWN, known};

const PUSH: &str = "h|help n|dry-run f|force force-with-lease all branches mirror tags d|delete prune no-verify \
                        u|set-upstream repo= o|push-option= receive-pack= exec= recurse-submodules=";
const FETCH: &str = "h|help dry-run all multiple depth= deepen= shallow-since= shallow-exclude= j|jobs= refmap= upload-pack= \
                     o|server-option= negotiation-tip= filter=";

pub(super) fn verb(name: &str) -> Option<Verb> {
    Some(match name {
        "push" => Verb {
            spec: PUSH,
            risk: |_| Risk::Publishes,
            run: |site, options| push(site, options, options.has("no-verify")),
        },
        "send-pack" => {
            Verb { spec: PUSH, risk: |_| Risk::Publishes, run: |site, options| push(site, options, true) }
        }
        "fetch" => Verb {
            spec: FETCH,
            risk: |options| {
                if options.operands.iter().skip(1).any(|spec| spec.contains(':')) {
                    Risk::Lands
                } else {
                    Risk::None
                }
            },
            run: |site, options| {
                fetch(site, options.operand(0), options.operands.get(1..).unwrap_or_default()).map(drop)
            },
        },
        _ => return None,
    })
}

/// One ref that a push would set or delete.
struct Update {
    named: String,
    /// Absent for a deletion.
    tip: Option<Tip>,
    full_name: String,
    forced: bool,
}

fn push(site: &mut Site, options: &Options, skips_hook: bool) -> Walked<()> {
    let branch = site.branch().unwrap_or_default().to_owned();
    let keys = [
        format!("branch.{branch}.pushRemote"),
        "remote.pushDefault".into(),
        format!("branch.{branch}.remote"),
    ];
    let given = options.operand(0).or(options.value("repo")).map(Into::into);
    let remote = given.or_else(|| keys.iter().find_map(|key| site.config(key)));
    let remote = site.remote_named(remote.as_deref());
    let is_off = |name| site.world.variable(name).is_some_and(|value| value == "0" || value == "false");
    let skips_hook = skips_hook
        || !site.repos.caller.runs_git_hooks
        || !overrides(site.world, "core.hooksPath").is_empty()
        || is_off("HUSKY")
        || is_off("LEFTHOOK");
    // Unquoted, an unknown word may hold refspecs or options too.
    known(&remote).ok_or(Doubt::Commit)?;
    // The verdict that a review earlier in the line will give is not there yet. pre-push will see it.
    let is_left_to_pre_push = site.world.disk.reviewed
        && !skips_hook
        && remote != "."
        && options.operands.iter().all(|word| known(word).is_some())
        && site.repos.will_reach_pre_push(&site.project);
    if known(&site.checkout.head).is_none() && options.operands.len() < 2 && !is_left_to_pre_push {
        return Err(Doubt::Commit.into());
    }
    let updates = updates(site, &remote, options)?;
    if remote == "." {
        return updates
            .iter()
            .try_for_each(|update| move_ref(site, &update.full_name, &update.named, update.tip));
    }
    if !is_left_to_pre_push {
        // With its first remote, the local trunk stops being settled.
        if site.repo().remotes().is_empty() && site.world.disk.git.adds_remote() {
            return Err(Doubt::FirstRemote.into());
        }
        let mut landings = Vec::new();
        for update in &updates {
            known(&update.full_name).ok_or(Doubt::Commit)?;
            if update.tip != Some(Tip::Unknown) || skips_hook || site.project.is_gated(&update.full_name)? {
                landings.push(landing(site, &remote, update)?);
            }
        }
        site.land(landings, Route::Push { remote: remote.clone(), skips_hook })?;
    } else if updates
        .iter()
        .any(|update| !update.full_name.starts_with("refs/") || known(&update.full_name).is_none())
    {
        site.changes().pushed.insert(UNKNOWN.into(), Tip::Unknown);
    }
    for Update { named, tip, full_name, .. } in
        updates.iter().filter(|update| update.full_name.starts_with("refs/heads/"))
    {
        site.set(&tracking(&remote, full_name), tip.unwrap_or(Tip::Missing));
        site.changes().pushed.extend(tip.map(|tip| (full_name.clone(), tip)));
        if options.has("set-upstream")
            && let Some(local) = site.full_name(named)?
        {
            site.set_upstream(local.trim_start_matches("refs/heads/"), &remote, full_name);
        }
    }
    Ok(())
}

fn landing(site: &Site, remote: &str, Update { named, tip, full_name, forced }: &Update) -> Walked<Landing> {
    let source = tip.map(|tip| site.source(named, tip)).transpose()?;
    let mut old = site.recorded(&tracking(remote, full_name))?.id();
    if *forced || source.is_none() {
        let trunk = site.project.trunk()?;
        let is_configured = site.repo().remotes().iter().any(|name| name == remote);
        if let Some(there) = site.nearby(remote) {
            old = there.reference(full_name)?;
        } else if !is_configured && *full_name == format!("refs/heads/{}", trunk.name) {
            old = old.or(trunk.tip);
        }
    }
    let onto = Destination::Remote { remote: remote.into(), full_name: full_name.clone(), forced: *forced };
    Ok(Landing { source, named: named.clone(), onto, old })
}

fn updates(site: &Site, remote: &str, options: &Options) -> Walked<Vec<Update>> {
    let mut configured = site.repo().config_all(&format!("remote.{remote}.push"));
    configured.extend(overrides(site.world, &format!("remote.{remote}.push")));
    let mirrors = options.has("mirror") || site.is_set(&format!("remote.{remote}.mirror"));
    let mut specs = Vec::new();
    let mut operands = options.operands.iter().skip(1);
    while let Some(&operand) = operands.next() {
        specs.push(match operand {
            "tag" => format!("refs/tags/{}", operands.next().unwrap_or(&"")),
            _ => operand.into(),
        });
    }
    if options.has("delete") {
        specs.iter_mut().for_each(|spec| spec.insert(0, ':'));
    }
    let whole = [
        (mirrors, "+refs/*"),
        (options.has("all branches"), "refs/heads/*"),
        (options.has("tags"), "refs/tags/*"),
    ];
    specs.extend(whole.iter().filter(|(wanted, _)| *wanted).map(|(_, spec)| spec.to_string()));
    if specs.is_empty() {
        let is_matching = site.config("push.default").is_some_and(|mode| mode == "matching");
        specs = if configured.is_empty() {
            vec![if is_matching { ":" } else { "HEAD" }.into()]
        } else {
            configured.clone()
        };
    }
    let mut updates = Vec::new();
    for spec in specs.iter().filter(|spec| !spec.starts_with('^')) {
        let forced = spec.starts_with('+') || options.has("force force-with-lease");
        let spec = spec.trim_start_matches('+');
        let (from, to) = spec.rsplit_once(':').map_or((spec, None), |(from, to)| (from, Some(to)));
        if spec == ":" || from.contains('*') {
            let (from, to) =
                if spec == ":" { ("refs/heads/*", "refs/heads/*") } else { (from, to.unwrap_or(from)) };
            for mut update in matching(site, remote, from, to, mirrors || options.has("prune"))? {
                update.forced = forced;
                if spec != ":" || site.recorded(&tracking(remote, &update.full_name))? != Tip::Missing {
                    updates.push(update);
                }
            }
            continue;
        }
        let local = site.full_name(from)?.unwrap_or_default();
        let is_implied = options.operands.len() < 2 || !matches!(from, "HEAD" | "@");
        let (full_name, also_forced) = match to {
            Some(to) => (qualified(site, remote, to, &local)?, false),
            None if is_implied => implied(site, &local, &configured),
            None => (local, false),
        };
        let tip = (!from.is_empty()).then(|| site.resolve(from)).transpose()?;
        updates.push(Update { named: from.into(), tip, full_name, forced: forced || also_forced });
    }
    let excluded: Vec<_> = specs.iter().filter_map(|spec| spec.strip_prefix('^')).collect();
    updates.retain(|update| !excluded.iter().any(|glob| mapped(&update.named, glob, "").is_some()));
    Ok(updates)
}

/// Where a local ref goes when no destination is typed, and whether by force.
fn implied(site: &Site, local: &str, configured: &[String]) -> (String, bool) {
    let by_spec = configured.iter().find_map(|spec| {
        let (from, to) = spec.trim_start_matches('+').split_once(':')?;
        let from = site.full_name(from).ok().flatten().unwrap_or(from.into());
        let to = mapped(local, &from, to)?;
        Some((if to.starts_with("refs/") { to } else { format!("refs/heads/{to}") }, spec.starts_with('+')))
    });
    let follows = site.config("push.default").is_some_and(|mode| mode == "upstream" || mode == "tracking");
    let upstream =
        local.strip_prefix("refs/heads/").filter(|_| follows).and_then(|branch| site.upstream(branch));
    by_spec.unwrap_or((upstream.map_or(local.into(), |(_, full_name)| full_name), false))
}

fn qualified(site: &Site, remote: &str, to: &str, local: &str) -> Result<String> {
    let is_branch = site.recorded(&tracking(remote, &format!("refs/heads/{to}")))? != Tip::Missing;
    Ok(match to.split('/').next() {
        Some("refs") => to.into(),
        Some("heads" | "tags") if !is_branch => format!("refs/{to}"),
        _ if local.starts_with("refs/tags/") && !is_branch => format!("refs/tags/{to}"),
        _ => format!("refs/heads/{to}"),
    })
}

/// The updates for a pair of globs. `prunes` deletes the remote branches that have no local one.
fn matching(site: &Site, remote: &str, from: &str, to: &str, prunes: bool) -> Walked<Vec<Update>> {
    known(from).ok_or(Doubt::Commit)?;
    let mut updates = Vec::new();
    for named in site.ref_names("refs/")? {
        if let Some(full_name) = mapped(&named, from, to)
            && let Some(tip) = Some(site.tip(&named)?).filter(|tip| *tip != Tip::Missing)
            && tip.id().is_none_or(|id| site.repo().commit_of(id).is_some())
        {
            updates.push(Update { named, tip: Some(tip), full_name, forced: false });
        }
    }
    let prefix = tracking(remote, "");
    for name in if prunes { site.ref_names(&prefix)? } else { Vec::new() } {
        let full_name = format!("refs/heads/{}", &name[prefix.len()..]);
        if mapped(&full_name, to, from).is_some()
            && !updates.iter().any(|update| update.full_name == full_name)
        {
            updates.push(Update { named: String::new(), tip: None, full_name, forced: false });
        }
    }
    Ok(updates)
}

/// Follows a fetch, and gives each fetched name with its commit.
pub(super) fn fetch(site: &mut Site, remote: Option<&str>, specs: &[&str]) -> Walked<Vec<(String, Tip)>> {
    let remote = site.remote_named(remote);
    let mut fetched = Vec::new();
    for spec in specs.iter().map(|spec| spec.trim_start_matches('+')) {
        let (from, to) = spec.split_once(':').unwrap_or((spec, ""));
        let tip = if remote == "." && !from.contains('*') {
            site.resolve(from)?
        } else {
            site.remote_tip(&remote, from)?
        };
        let to = match to.split('/').next() {
            Some("refs" | "") => to.into(),
            Some("heads" | "tags" | "remotes") => format!("refs/{to}"),
            _ => format!("refs/heads/{to}"),
        };
        if to.contains('*') {
            let trunk = format!("refs/heads/{}", site.project.trunk()?.name);
            if let Some(from) = mapped(&trunk, &to, from) {
                bring_fetched(site, &trunk, &remote, &from, site.remote_tip(&remote, &from)?)?;
            }
            site.changes().lost |= !to.starts_with("refs/remotes/");
        } else if !to.is_empty() {
            bring_fetched(site, &to, &remote, from, tip)?;
            site.set(&to, tip);
        }
        fetched.push((from.to_owned(), tip));
    }
    site.changes().fetched |= remote != ".";
    site.set("FETCH_HEAD", if let [(_, tip)] = fetched[..] { tip } else { Tip::Unknown });
    Ok(fetched)
}

pub(super) fn bring_fetched(site: &Site, full_name: &str, remote: &str, named: &str, tip: Tip) -> Walked<()> {
    match tip {
        Tip::Unknown if site.is_protected(full_name)? => {
            Err(Doubt::NotFetched { remote: remote.into(), named: named.into() }.into())
        }
        _ => site.bring(full_name, named, tip),
    }
}

/// `to` with its `*` filled in, if `name` matches `from`.
fn mapped(name: &str, from: &str, to: &str) -> Option<String> {
    let Some((before, after)) = from.split_once('*') else { return (name == from).then(|| to.into()) };
    Some(to.replacen('*', name.strip_prefix(before)?.strip_suffix(after)?, 1))
}
