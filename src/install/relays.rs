//! A folder of hooks that run ours and then the user's own, for a clone whose own hooks must not be
//! edited.
//!
//! git has one hooks folder, so pointing it here would turn off every hook of the user's. Each gets a
//! relay, which looks up the folder that git would have used and runs the hook from there.

use std::path::{Path, PathBuf};

use super::addition::Addition;
use super::draft::peek;
use super::edit::{Edit, Undo};
use super::ignore::escape_glob;
use super::layout::{Layout, Place, entries};
use super::ledger::LedgerEntry;
use crate::git::Repo;
use crate::platform;

const RELAY: &str = include_str!("../../hooks/relay.sh");

pub(super) const RELAYS: &str = "gainsay-hooks";

/// Relayed even if absent, since they may be added later.
const USUAL_HOOKS: &str = "applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit \
    prepare-commit-msg commit-msg post-commit pre-rebase post-checkout post-merge post-rewrite pre-auto-gc pre-push";

/// Relayed only if present: they run very often, or change what git does just by being there.
const OTHER_HOOKS: &str = "reference-transaction post-index-change sendemail-validate push-to-checkout \
    pre-receive update proc-receive post-receive post-update p4-changelist p4-prepare-changelist \
    p4-post-changelist p4-pre-submit";

/// The relays that are on disk, and the lines that point git at them.
pub fn stray_relays(layout: &Layout) -> Vec<LedgerEntry> {
    let mut found = Vec::new();
    for name in entries(&relay_folder(layout)) {
        found.push(LedgerEntry::stray(Place::in_git(format!("{RELAYS}/{name}")), Undo::File));
    }
    for name in ["config.worktree", "config"] {
        found.push(LedgerEntry::stray(Place::in_git(name), Undo::BLOCK));
    }
    found
}

pub fn is_relay(place: &Place) -> bool {
    place.is_in_git() && place.path.starts_with(RELAYS)
}

pub fn relay_folder(layout: &Layout) -> PathBuf {
    layout.git.join(RELAYS)
}

/// Hooks that the user has added since the relays were made, and that git therefore does not run.
pub fn unrelayed(repo: &Repo, layout: &Layout) -> Vec<&'static str> {
    let ours = relay_folder(layout);
    let theirs = users_folder(repo, layout);
    let is_left_out = |name: &&str| ours.exists() && theirs.join(name).exists() && !ours.join(name).exists();
    OTHER_HOOKS.split_whitespace().filter(is_left_out).collect()
}

/// The pre-push that git would run without the relays.
pub fn own_hook(repo: &Repo, layout: &Layout) -> PathBuf {
    users_folder(repo, layout).join("pre-push")
}

/// Where git would look for hooks without the relays.
fn users_folder(repo: &Repo, layout: &Layout) -> PathBuf {
    configured_folder(repo, layout).unwrap_or(layout.git.join("hooks"))
}

/// `core.hooksPath` as it would be without us.
pub(super) fn configured_folder(repo: &Repo, layout: &Layout) -> Option<PathBuf> {
    let values = repo.git(&["config", "-z", "--type=path", "--get-all", "core.hooksPath"]).ok()?;
    let mut folders = values.strip_suffix(b"\0")?.split(|byte| *byte == 0).map(platform::path_from_bytes);
    let base = layout.here().map_or(&layout.git, |here| &here.root);
    Some(base.join(folders.rfind(|folder| !folder.ends_with(RELAYS))?))
}

/// `theirs` is the folder that git would use. `ours` has our lines for each hook, by its name.
pub(super) fn relay_files(layout: &Layout, theirs: &Path, ours: &[(&str, String)]) -> Vec<Addition> {
    let present = OTHER_HOOKS.split_whitespace().filter(|name| theirs.join(name).exists());
    let scripts = USUAL_HOOKS.split_whitespace().chain(present).map(|name| {
        let first = ours.iter().find(|(hook, _)| *hook == name).map_or("", |(_, lines)| lines);
        (name, RELAY.replace("@HOOK@", name).replace("# @GATE@\n", first))
    });
    // Only a relative path outlives a move of the clone, and only an absolute one works from anywhere.
    let git = layout.git.to_string_lossy();
    let is_movable = layout.main().is_some_and(|main| main.root.join(".git") == layout.git);
    let hooks_path =
        |folder: &str| format!("[core]\n\thooksPath = {}\n", quoted(&format!("{folder}/{RELAYS}")));
    let when_unmoved = ["", "/"].map(|end| {
        format!("[includeIf {}]\n\tpath = absolute\n", quoted(&format!("gitdir:{}{end}", escape_glob(&git))))
    });
    let relative = if is_movable { hooks_path(".git") } else { String::new() };
    let settings = [("absolute", hooks_path(&git)), ("config", relative + &when_unmoved.concat())];
    let files = scripts.chain(settings);
    files
        .map(|(name, text)| Addition::personal(Place::in_git(format!("{RELAYS}/{name}")), Edit::file(text)))
        .collect()
}

/// The lines that point git at the relays. They come after `[core]`, so they still win when a
/// manager sets `core.hooksPath` again.
pub(super) fn includes(repo: &Repo, layout: &Layout, are_in_force: bool) -> Vec<Addition> {
    // Each file, with the way from its folder up to the git folder.
    let mut files = Vec::new();
    if repo.config("extensions.worktreeConfig").is_some() {
        for id in entries(&layout.git.join("worktrees")) {
            files.push((format!("worktrees/{id}/config.worktree"), "../../"));
        }
        files.push(("config.worktree".into(), ""));
        files.retain(|(file, _)| peek(&layout.git.join(file)).to_lowercase().contains("hookspath"));
    }
    files.push(("config".into(), ""));

    let mut additions = Vec::new();
    for (file, up) in files {
        // The marks are on the section's own lines: git removes a comment with the section above it.
        let lines =
            format!("[includeIf \"gitdir:/\"] # >>> gainsay\n\tpath = {up}{RELAYS}/config # <<< gainsay\n");
        let edit = if are_in_force { Edit::Block(lines) } else { Edit::Ending(lines) };
        additions.push(Addition::personal(Place::in_git(file), edit));
    }
    additions
}

/// A string as git's configuration spells it.
fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}
