//! `fetch`, alone or as the first half of `pull`.
//!
//! It lands only where a refspec writes a protected local branch. Otherwise it matters for what
//! follows: after it a remote-tracking ref may be at a commit that this clone has never seen.

use super::refspecs::mapped;
use super::verb::{Risk, Verb};
use crate::gate::simulate::changes::RefTip;
use crate::gate::simulate::doubt::{Doubt, Walked};
use crate::gate::simulate::options::Options;
use crate::gate::simulate::view::RepoView;

const FETCH: &str = "h|help dry-run all multiple depth= deepen= shallow-since= shallow-exclude= j|jobs= refmap= upload-pack= \
                     o|server-option= negotiation-tip= filter=";

pub(super) fn verb(name: &str) -> Option<Verb> {
    let risk = |options: &Options| {
        let writes_a_ref = options.operands.iter().skip(1).any(|spec| spec.contains(':'));
        if writes_a_ref { Risk::Lands } else { Risk::Prepares }
    };
    let run = |view: &mut RepoView, options: &Options| {
        fetch(view, options.operand(0), options.operands.get(1..).unwrap_or_default()).map(drop)
    };
    match name {
        "fetch" => Some(Verb { spec: FETCH, risk, run }),
        _ => None,
    }
}

/// Follows a fetch, and gives each fetched name with its commit.
pub(super) fn fetch(
    view: &mut RepoView,
    remote: Option<&str>,
    specs: &[&str],
) -> Walked<Vec<(String, RefTip)>> {
    let remote = view.remote_named(remote);
    let mut fetched = Vec::new();
    for spec in specs.iter().map(|spec| spec.trim_start_matches('+')) {
        let (from, to) = spec.split_once(':').unwrap_or((spec, ""));
        let tip = if remote == "." && !from.contains('*') {
            view.resolve(from)?
        } else {
            view.remote_tip(&remote, from)?
        };
        let to = match to.split('/').next() {
            Some("refs" | "") => to.into(),
            Some("heads" | "tags" | "remotes") => format!("refs/{to}"),
            _ => format!("refs/heads/{to}"),
        };
        if to.contains('*') {
            let trunk = format!("refs/heads/{}", view.project.trunk()?.name);
            if let Some(from) = mapped(&trunk, &to, from) {
                bring_fetched(view, &trunk, &remote, &from, view.remote_tip(&remote, &from)?)?;
            }
            view.changes().lost |= !to.starts_with("refs/remotes/");
        } else if !to.is_empty() {
            bring_fetched(view, &to, &remote, from, tip)?;
            view.set(&to, tip);
        }
        fetched.push((from.to_owned(), tip));
    }
    view.changes().fetched |= remote != ".";
    view.set("FETCH_HEAD", if let [(_, tip)] = fetched[..] { tip } else { RefTip::Unknown });
    Ok(fetched)
}

pub(super) fn bring_fetched(
    view: &RepoView,
    full_name: &str,
    remote: &str,
    named: &str,
    tip: RefTip,
) -> Walked<()> {
    match tip {
        RefTip::Unknown if view.is_protected(full_name)? => {
            Err(Doubt::NotFetched { remote: remote.into(), named: named.into() }.into())
        }
        _ => view.note_landing_in(full_name, named, tip),
    }
}
