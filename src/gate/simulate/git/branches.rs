//! Commands that switch branches, or set a ref outright.

use super::verb::{Risk, Verb};
use crate::gate::simulate::changes::{Checkout, Index, Tip};
use crate::gate::simulate::doubt::{Doubt, Walked};
use crate::gate::simulate::options::Options;
use crate::gate::simulate::site::Site;
use crate::gate::simulate::unknown::{UNKNOWN, known};

const CHECKOUT: &str =
    "h|help b= B= orphan= d|detach t|track? f|force p|patch pathspec-from-file= conflict= ours theirs";
const SWITCH: &str =
    "h|help c|create= C|force-create= orphan= d|detach t|track? f|force discard-changes conflict=";
const BRANCH: &str = "h|help f|force d|delete D m|move M c|copy C l|list a|all r|remotes v|verbose show-current merged? \
                      no-merged? contains? no-contains? points-at= format= sort= u|set-upstream-to= unset-upstream edit-description";
const LISTING: &str = "list all remotes verbose show-current merged no-merged contains no-contains points-at format sort \
                       unset-upstream edit-description";
const TAG: &str = "h|help d|delete l|list v|verify n? contains? merged? points-at? m|message= F|file= u|local-user= sort= format=";

pub(super) fn verb(name: &str) -> Option<Verb> {
    let risk = |options: &Options| match () {
        _ if options.has("B force-create") => Risk::Lands,
        _ if options.has("b create") => Risk::Slight,
        _ => Risk::None,
    };
    Some(match name {
        "checkout" => Verb { spec: CHECKOUT, risk, run: checkout },
        "switch" => Verb { spec: SWITCH, risk, run: switch },
        "worktree" => Verb { spec: "h|help b= B= d|detach reason= f|force", risk, run: add_worktree },
        "branch" => Verb {
            spec: BRANCH,
            risk: |options| match () {
                _ if options.operands.is_empty()
                    || options.has(LISTING)
                    || options.has("delete D set-upstream-to") =>
                {
                    Risk::None
                }
                _ if options.has("force M C") => Risk::Lands,
                _ => Risk::Slight,
            },
            run: branch_command,
        },
        "tag" => Verb { spec: TAG, risk: |_| Risk::None, run: tag },
        "update-ref" => Verb {
            spec: "h|help d m= stdin",
            risk: |options| if options.has("d") { Risk::None } else { Risk::Lands },
            run: update_ref,
        },
        _ => return None,
    })
}

fn local(branch: &str) -> String {
    format!("refs/heads/{branch}")
}

/// Sets a local ref, or deletes it.
pub(super) fn move_ref(site: &mut Site, full_name: &str, named: &str, tip: Option<Tip>) -> Walked<()> {
    if let Some(tip) = tip {
        site.bring(full_name, named, tip)?;
    }
    site.changes().restaged |= full_name == site.checkout.head.clone();
    site.set(full_name, tip.unwrap_or(Tip::Missing));
    Ok(())
}

/// Makes a branch at `start`. It is false where git would refuse.
fn create(site: &mut Site, branch: &str, start: Option<&str>, forced: bool) -> Walked<bool> {
    let full_name = local(branch);
    let named = start.unwrap_or("HEAD");
    if !forced && matches!(site.recorded(&full_name)?, Tip::At(_)) {
        return Ok(false);
    }
    let tip = site.resolve(named)?;
    // A new branch with an unknown name is all but surely not a protected one.
    if (forced || known(branch).is_some()) && (start.is_some() || tip != Tip::Missing) {
        site.bring(&full_name, named, tip)?;
    }
    site.set(&full_name, tip);
    let followed =
        site.full_name(named)?.and_then(|name| Some(name.strip_prefix("refs/remotes/")?.to_owned()));
    if let Some((remote, name)) = followed.as_ref().and_then(|name| name.split_once('/')) {
        site.set_upstream(branch, remote, &local(name));
    }
    Ok(true)
}

fn checkout(site: &mut Site, options: &Options) -> Walked<()> {
    let has_paths =
        options.dashes.map_or(options.operands.len() > 1, |dashes| dashes < options.operands.len());
    let is_path = |name: &str| {
        let is_tracked = |path: std::path::PathBuf| {
            site.repo().git(&["ls-files", "--error-unmatch", "--", &path.to_string_lossy()]).is_ok()
        };
        site.resolve(name).is_ok_and(|tip| tip == Tip::Missing)
            && on_a_remote(site, name).is_none()
            && site.world.path(name).is_none_or(is_tracked)
    };
    if has_paths
        || options.has("patch pathspec-from-file ours theirs")
        || (!options.has("b B") && options.operand(0).is_some_and(is_path))
    {
        site.changes().restaged = true;
        return Ok(());
    }
    switch(site, options)
}

fn switch(site: &mut Site, options: &Options) -> Walked<()> {
    site.changes().restaged |= options.has("force discard-changes orphan");
    let start = options.operand(0);
    let tracked = start.filter(|_| options.has("track")).and_then(|start| Some(start.split_once('/')?.1));
    let succeeded = match ["b", "B", "create", "force-create", "orphan"]
        .iter()
        .find_map(|name| options.value(name))
        .or(tracked)
    {
        Some(branch) if options.has("orphan") => {
            site.set(&local(branch), Tip::Unknown);
            check_out(site, local(branch))?
        }
        Some(branch) => {
            create(site, branch, start, options.has("B force-create"))? && check_out(site, local(branch))?
        }
        None => switch_to(site, start.unwrap_or("HEAD"), options.has("detach"))?,
    };
    // A branch that is missing now may have been made by a program earlier in the line.
    site.world.succeeded = Some(succeeded).filter(|succeeded| *succeeded || !site.world.disk.edited);
    Ok(())
}

/// The one remote branch with this name, from which git would make a local one.
fn on_a_remote(site: &Site, branch: &str) -> Option<String> {
    let mut names = site.repo().remotes().into_iter().map(|remote| format!("refs/remotes/{remote}/{branch}"));
    names.find(|name| site.tip(name).is_ok_and(|tip| tip != Tip::Missing))
}

pub(super) fn switch_to(site: &mut Site, name: &str, detach: bool) -> Walked<bool> {
    let is_relative = matches!(name, "-" | "@{-1}" | "HEAD");
    let full_name = if is_relative { site.full_name(name)?.unwrap_or_default() } else { local(name) };
    if !detach && site.recorded(&full_name)? != Tip::Missing {
        return Ok(!is_taken(site, &full_name) && check_out(site, full_name)?);
    }
    match (site.resolve(name)?, on_a_remote(site, name)) {
        (Tip::Missing, Some(start)) => {
            site.set(&full_name, site.tip(&start)?);
            site.set_upstream(name, start.split('/').nth(2).unwrap_or_default(), &full_name);
            check_out(site, full_name)
        }
        (Tip::Missing, None) => Ok(false),
        (tip, _) => {
            site.set("HEAD", tip);
            check_out(site, if known(name).is_some() { "HEAD" } else { UNKNOWN }.into())
        }
    }
}

/// Whether another worktree has this branch, so that git would not switch to it.
fn is_taken(site: &Site, full_name: &str) -> bool {
    let changes = &site.world.disk.git;
    let on_disk =
        site.repo().worktree_heads().into_iter().filter(|(dir, _)| !changes.checkouts.contains_key(dir));
    let mut heads =
        on_disk.chain(changes.checkouts.iter().map(|(dir, checkout)| (dir.clone(), checkout.head.clone())));
    let is_ours = |dir: &std::path::Path| {
        changes.has_made(dir)
            || site.repo().common_dir().canonicalize().is_ok_and(|common| dir.starts_with(common))
    };
    !changes.pruned
        && known(full_name).is_some()
        && heads.any(|(dir, head)| dir != site.worktree && head == full_name && is_ours(&dir))
}

fn check_out(site: &mut Site, head: String) -> Walked<bool> {
    let before = site.head()?;
    let after = site.tip(&head)?;
    if before != after || head == "HEAD" {
        site.checkout.index.rest_on(after);
    }
    site.checkout.earlier = Some(std::mem::replace(&mut site.checkout.head, head));
    site.save();
    Ok(true)
}

fn add_worktree(site: &mut Site, options: &Options) -> Walked<()> {
    let ["add", path, ref start @ ..] = options.operands[..] else {
        site.changes().pruned |= options.operand(0) != Some("list");
        return Ok(());
    };
    let start = start.first().copied();
    let named = options.value("b").or(options.value("B"));
    let implied =
        path.trim_end_matches('/').rsplit('/').next().filter(|_| start.is_none() && !options.has("detach"));
    if let Some(branch) = named.or(implied) {
        create(site, branch, start, options.has("B"))?;
    }
    let (Some(dir), Some(from)) = (site.world.path(path), site.repo().git_dir().to_str().map(Into::into))
    else {
        return Ok(());
    };
    let target = named.or(implied).or(start).unwrap_or("HEAD");
    let head = site.head()?;
    site.changes().made.insert(dir.clone(), Some(from));
    site.worktree = dir;
    site.checkout = Checkout { head: "HEAD".into(), earlier: None, index: Index::fresh() };
    site.set("HEAD", head);
    site.checkout.index.rest_on(head);
    if !switch_to(site, target, options.has("detach"))? {
        check_out(site, UNKNOWN.into())?;
    }
    site.world.succeeded = Some(true);
    Ok(())
}

fn branch_command(site: &mut Site, options: &Options) -> Walked<()> {
    let current = site.branch().unwrap_or(if site.checkout.head == "HEAD" { "" } else { UNKNOWN }).to_owned();
    match options.operands[..] {
        _ if options.has("show-current") => {
            site.world.print(&format!("{current}\n"));
            site.world.succeeded = Some(true);
        }
        _ if let Some(followed) = options.value("set-upstream-to") => {
            let full_name = site.full_name(followed)?.unwrap_or_default();
            let remote = full_name.strip_prefix("refs/remotes/").and_then(|name| name.split_once('/'));
            let (remote, name) =
                remote.map_or((".", full_name.clone()), |(remote, name)| (remote, local(name)));
            site.set_upstream(options.operand(0).unwrap_or(&current), remote, &name);
        }
        _ if options.has(LISTING) => {}
        // git keeps a branch that is checked out or, without force, not merged. So it may still be there.
        ref names if options.has("delete D") => {
            for name in names
                .iter()
                .filter(|name| **name != current && known(name).is_some() && options.has("D force"))
            {
                site.set(&local(name), Tip::Missing);
            }
        }
        [.., new] if options.has("move M copy C") => {
            let old = if options.operands.len() > 1 { options.operands[0] } else { &current };
            if old != new
                && create(site, new, Some(&local(old)), options.has("force M C"))?
                && options.has("move M")
            {
                site.set(&local(old), Tip::Missing);
                if old == current {
                    site.checkout.head = local(new);
                    site.save();
                }
            }
        }
        [name, ..] => drop(create(site, name, options.operand(1), options.has("force"))?),
        [] => {}
    }
    Ok(())
}

fn tag(site: &mut Site, options: &Options) -> Walked<()> {
    let Some(name) = options.operand(0).filter(|_| !options.has("list verify n contains merged points-at"))
    else {
        return Ok(());
    };
    let tip = if options.has("delete") {
        Tip::Missing
    } else {
        site.resolve(options.operand(1).unwrap_or("HEAD"))?
    };
    site.set(&format!("refs/tags/{}", known(name).unwrap_or("a new tag")), tip);
    Ok(())
}

fn update_ref(site: &mut Site, options: &Options) -> Walked<()> {
    let stdin = site.world.stdin.clone();
    let mut updates = vec![options.operands.clone()];
    if options.has("stdin") {
        let lines = known(&stdin).filter(|text| !text.contains('\0')).ok_or(Doubt::Commit)?.lines();
        updates = lines
            .filter_map(|line| {
                Some(line.strip_prefix("update ").or(line.strip_prefix("create "))?.split(' ').collect())
            })
            .collect();
    }
    for update in updates {
        let Some(&name) = update.first() else { continue };
        let full_name = if name == "HEAD" { site.checkout.head.clone() } else { name.into() };
        let named = update.get(1).copied().filter(|_| !options.has("d"));
        move_ref(
            site,
            &full_name,
            named.unwrap_or_default(),
            named.map(|named| site.resolve(named)).transpose()?,
        )?;
    }
    Ok(())
}
