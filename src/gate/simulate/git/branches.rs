//! Commands that switch branches, or set a ref outright.
//!
//! Setting a protected branch is a landing, whether by `branch -f`, `checkout -B` or `update-ref`. A
//! switch lands nothing, but decides what a later `merge` or `push` in the line means.

use super::verb::{Risk, Verb};
use crate::gate::simulate::changes::{Index, RefTip, WorktreeState};
use crate::gate::simulate::doubt::{Doubt, Walked};
use crate::gate::simulate::options::Options;
use crate::gate::simulate::truth::Truth;
use crate::gate::simulate::unknown::{UNKNOWN, known};
use crate::gate::simulate::view::RepoView;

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
    Some(match name {
        "checkout" => Verb { spec: CHECKOUT, risk: risk_of_switch, run: checkout },
        "switch" => Verb { spec: SWITCH, risk: risk_of_switch, run: switch },
        "worktree" => {
            Verb { spec: "h|help b= B= d|detach reason= f|force", risk: risk_of_switch, run: add_worktree }
        }
        "branch" => Verb { spec: BRANCH, risk: risk_of_branch, run: branch_command },
        "tag" => Verb { spec: TAG, risk: |_| Risk::Prepares, run: tag },
        "update-ref" => Verb {
            spec: "h|help d m= stdin",
            risk: |options| if options.has("d") { Risk::Prepares } else { Risk::Lands },
            run: update_ref,
        },
        _ => return None,
    })
}

fn risk_of_switch(options: &Options) -> Risk {
    if options.has("B force-create") {
        Risk::Lands
    } else if options.has("b create") {
        Risk::Slight
    } else {
        Risk::Prepares
    }
}

fn risk_of_branch(options: &Options) -> Risk {
    if options.operands.is_empty() || options.has(LISTING) || options.has("delete D set-upstream-to") {
        Risk::Prepares
    } else if options.has("force M C") {
        Risk::Lands
    } else {
        Risk::Slight
    }
}

fn local(branch: &str) -> String {
    format!("refs/heads/{branch}")
}

/// Sets a local ref, or deletes it.
pub(super) fn move_ref(view: &mut RepoView, full_name: &str, named: &str, tip: Option<RefTip>) -> Walked<()> {
    if let Some(tip) = tip {
        view.note_landing_in(full_name, named, tip)?;
    }
    view.changes().restaged |= full_name == view.checkout.head.clone();
    view.set(full_name, tip.unwrap_or(RefTip::Missing));
    Ok(())
}

/// What becomes of a branch that has the name already.
#[derive(Clone, Copy, PartialEq)]
enum Existing {
    Keep,
    Replace,
}

impl Existing {
    /// `forcing` are the options with which this command replaces it.
    fn by(options: &Options, forcing: &str) -> Self {
        if options.has(forcing) { Self::Replace } else { Self::Keep }
    }
}

/// Makes a branch at `start`. It is false where git would refuse.
fn create(view: &mut RepoView, branch: &str, start: Option<&str>, existing: Existing) -> Walked<bool> {
    let forced = existing == Existing::Replace;
    let full_name = local(branch);
    let named = start.unwrap_or("HEAD");
    if !forced && matches!(view.recorded(&full_name)?, RefTip::At(_)) {
        return Ok(false);
    }
    let tip = view.resolve(named)?;
    // A new branch with an unknown name is all but surely not a protected one.
    if (forced || known(branch).is_some()) && (start.is_some() || tip != RefTip::Missing) {
        view.note_landing_in(&full_name, named, tip)?;
    }
    view.set(&full_name, tip);
    let followed =
        view.full_name(named)?.and_then(|name| Some(name.strip_prefix("refs/remotes/")?.to_owned()));
    if let Some((remote, name)) = followed.as_ref().and_then(|name| name.split_once('/')) {
        view.set_upstream(branch, remote, &local(name));
    }
    Ok(true)
}

fn checkout(view: &mut RepoView, options: &Options) -> Walked<()> {
    let has_paths =
        options.dashes.map_or(options.operands.len() > 1, |dashes| dashes < options.operands.len());
    let is_path = |name: &str| {
        let is_tracked = |path: std::path::PathBuf| {
            view.repo().git(&["ls-files", "--error-unmatch", "--", &path.to_string_lossy()]).is_ok()
        };
        view.resolve(name).is_ok_and(|tip| tip == RefTip::Missing)
            && on_a_remote(view, name).is_none()
            && view.state.path(name).is_none_or(is_tracked)
    };
    if has_paths
        || options.has("patch pathspec-from-file ours theirs")
        || (!options.has("b B") && options.operand(0).is_some_and(is_path))
    {
        view.changes().restaged = true;
        return Ok(());
    }
    switch(view, options)
}

fn switch(view: &mut RepoView, options: &Options) -> Walked<()> {
    view.changes().restaged |= options.has("force discard-changes orphan");
    let start = options.operand(0);
    let mut new_branch =
        ["b", "B", "create", "force-create", "orphan"].iter().find_map(|name| options.value(name));
    if new_branch.is_none() && options.has("track") {
        new_branch = start.and_then(|start| start.split_once('/')).map(|(_remote, branch)| branch);
    }
    let succeeded = match new_branch {
        Some(branch) if options.has("orphan") => {
            view.set(&local(branch), RefTip::Unknown);
            check_out(view, local(branch))?
        }
        Some(branch) => {
            create(view, branch, start, Existing::by(options, "B force-create"))?
                && check_out(view, local(branch))?
        }
        None => switch_to(view, start.unwrap_or("HEAD"), options)?,
    };
    // A branch that is missing now may have been made by a program earlier in the line.
    view.state.succeeded =
        if !succeeded && view.state.disk.edited { Truth::Unknown } else { succeeded.into() };
    Ok(())
}

/// The one remote branch with this name, from which git would make a local one.
fn on_a_remote(view: &RepoView, branch: &str) -> Option<String> {
    let mut names = view.repo().remotes().into_iter().map(|remote| format!("refs/remotes/{remote}/{branch}"));
    names.find(|name| view.tip(name).is_ok_and(|tip| tip != RefTip::Missing))
}

pub(super) fn switch_to(view: &mut RepoView, name: &str, options: &Options) -> Walked<bool> {
    let is_relative = matches!(name, "-" | "@{-1}" | "HEAD");
    let full_name = if is_relative { view.full_name(name)?.unwrap_or_default() } else { local(name) };
    if !options.has("detach") && view.recorded(&full_name)? != RefTip::Missing {
        return Ok(!is_taken(view, &full_name) && check_out(view, full_name)?);
    }
    match (view.resolve(name)?, on_a_remote(view, name)) {
        (RefTip::Missing, Some(start)) => {
            view.set(&full_name, view.tip(&start)?);
            view.set_upstream(name, start.split('/').nth(2).unwrap_or_default(), &full_name);
            check_out(view, full_name)
        }
        (RefTip::Missing, None) => Ok(false),
        (tip, _) => {
            view.set("HEAD", tip);
            check_out(view, if known(name).is_some() { "HEAD" } else { UNKNOWN }.into())
        }
    }
}

/// Whether another worktree has this branch, so that git would not switch to it.
fn is_taken(view: &RepoView, full_name: &str) -> bool {
    let changes = &view.state.disk.git;
    let on_disk =
        view.repo().worktree_heads().into_iter().filter(|(dir, _)| !changes.checkouts.contains_key(dir));
    let mut heads =
        on_disk.chain(changes.checkouts.iter().map(|(dir, checkout)| (dir.clone(), checkout.head.clone())));
    let is_ours = |dir: &std::path::Path| {
        changes.has_made(dir)
            || view.repo().common_dir().canonicalize().is_ok_and(|common| dir.starts_with(common))
    };
    !changes.pruned
        && known(full_name).is_some()
        && heads.any(|(dir, head)| dir != view.worktree && head == full_name && is_ours(&dir))
}

fn check_out(view: &mut RepoView, head: String) -> Walked<bool> {
    let before = view.head()?;
    let after = view.tip(&head)?;
    if before != after || head == "HEAD" {
        view.checkout.index.rest_on(after);
    }
    view.checkout.earlier = Some(std::mem::replace(&mut view.checkout.head, head));
    view.save();
    Ok(true)
}

fn add_worktree(view: &mut RepoView, options: &Options) -> Walked<()> {
    let ["add", path, ref start @ ..] = options.operands[..] else {
        view.changes().pruned |= options.operand(0) != Some("list");
        return Ok(());
    };
    let start = start.first().copied();
    let named = options.value("b").or(options.value("B"));
    // With nothing else to go by, git names a branch after the folder.
    let implied = if start.is_none() && !options.has("detach") {
        path.trim_end_matches('/').rsplit('/').next()
    } else {
        None
    };
    if let Some(branch) = named.or(implied) {
        create(view, branch, start, Existing::by(options, "B"))?;
    }
    let (Some(dir), Some(from)) = (view.state.path(path), view.repo().git_dir().to_str().map(Into::into))
    else {
        return Ok(());
    };
    let target = named.or(implied).or(start).unwrap_or("HEAD");
    let head = view.head()?;
    view.changes().made.insert(dir.clone(), Some(from));
    view.worktree = dir;
    view.checkout = WorktreeState { head: "HEAD".into(), earlier: None, index: Index::fresh() };
    view.set("HEAD", head);
    view.checkout.index.rest_on(head);
    if !switch_to(view, target, options)? {
        check_out(view, UNKNOWN.into())?;
    }
    view.state.succeeded = Truth::Yes;
    Ok(())
}

fn branch_command(view: &mut RepoView, options: &Options) -> Walked<()> {
    let current = view.branch().unwrap_or(if view.checkout.head == "HEAD" { "" } else { UNKNOWN }).to_owned();
    match options.operands[..] {
        _ if options.has("show-current") => {
            view.state.print(&format!("{current}\n"));
            view.state.succeeded = Truth::Yes;
        }
        _ if let Some(followed) = options.value("set-upstream-to") => {
            let full_name = view.full_name(followed)?.unwrap_or_default();
            let remote = full_name.strip_prefix("refs/remotes/").and_then(|name| name.split_once('/'));
            let (remote, name) =
                remote.map_or((".", full_name.clone()), |(remote, name)| (remote, local(name)));
            view.set_upstream(options.operand(0).unwrap_or(&current), remote, &name);
        }
        _ if options.has(LISTING) => {}
        // git keeps a branch that is checked out or, without force, not merged. So it may still be there.
        ref names if options.has("delete D") => {
            for name in names {
                if *name != current && known(name).is_some() && options.has("D force") {
                    view.set(&local(name), RefTip::Missing);
                }
            }
        }
        [.., new] if options.has("move M copy C") => {
            let old = if options.operands.len() > 1 { options.operands[0] } else { &current };
            if old != new
                && create(view, new, Some(&local(old)), Existing::by(options, "force M C"))?
                && options.has("move M")
            {
                view.set(&local(old), RefTip::Missing);
                if old == current {
                    view.checkout.head = local(new);
                    view.save();
                }
            }
        }
        [name, ..] => {
            create(view, name, options.operand(1), Existing::by(options, "force"))?;
        }
        [] => {}
    }
    Ok(())
}

fn tag(view: &mut RepoView, options: &Options) -> Walked<()> {
    let Some(name) = options.operand(0) else { return Ok(()) };
    if options.has("list verify n contains merged points-at") {
        return Ok(());
    }
    let tip = if options.has("delete") {
        RefTip::Missing
    } else {
        view.resolve(options.operand(1).unwrap_or("HEAD"))?
    };
    view.set(&format!("refs/tags/{}", known(name).unwrap_or("a new tag")), tip);
    Ok(())
}

fn update_ref(view: &mut RepoView, options: &Options) -> Walked<()> {
    let stdin = view.state.stdin.clone();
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
        let full_name = if name == "HEAD" { view.checkout.head.clone() } else { name.into() };
        match update.get(1) {
            Some(named) if !options.has("d") => {
                move_ref(view, &full_name, named, Some(view.resolve(named)?))?
            }
            _ => move_ref(view, &full_name, "", None)?,
        }
    }
    Ok(())
}
