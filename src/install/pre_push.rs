//! How the gate gets in front of `git push`, whoever else has a hook there.
//!
//! Where git's own hooks folder is in use and its pre-push is absent or a shell script, the gate is
//! a few lines at the top of that script. Anything else may be tracked, shared with other
//! repositories, regenerated, or run by its name, so it is left alone: git is pointed at a folder of
//! relays, which run the gate and then the hook that would have run.
//!
//! The hooks of `--ahead` get their lines in the same way.

use std::path::{Path, PathBuf};

use super::draft::{is_executable, is_hard_linked, peek};
use super::edit::{Edit, SHEBANG, Undo, find_block};
use super::ignore::escape_glob;
use super::layout::{Layout, Place, entries, resolve};
use super::ledger::Record;
use super::plan::Piece;
use super::{ahead, lefthook, lfs};
use crate::error::Result;
use crate::git::Repo;
use crate::platform;

const GATE: &str = include_str!("../../hooks/pre-push.sh");
const RELAY: &str = include_str!("../../hooks/relay.sh");

const RELAYS: &str = "gainsay-hooks";

/// Relayed even if absent, since they may be added later.
const USUAL_HOOKS: &str = "applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit \
    prepare-commit-msg commit-msg post-commit pre-rebase post-checkout post-merge post-rewrite pre-auto-gc pre-push";
/// Relayed only if present: they run very often, or change what git does just by being there.
const OTHER_HOOKS: &str = "reference-transaction post-index-change sendemail-validate push-to-checkout \
    pre-receive update proc-receive post-receive post-update p4-changelist p4-prepare-changelist \
    p4-post-changelist p4-pre-submit";

/// `program` is where gainsay is looked for when it is not on PATH.
pub fn pieces(repo: &Repo, layout: &Layout, program: &Path, is_ahead: bool) -> Result<Vec<Piece>> {
    let own_folder = layout.git.join("hooks");
    let configured = configured_folder(repo, layout);
    let in_force = folder_in_force(repo)?;
    // Our lines for each hook, given those that upload for Git LFS.
    let ours = |upload: &str| {
        let mut hooks = vec![("pre-push", gate(program, upload))];
        if is_ahead {
            hooks.extend(ahead::GIT_HOOKS.map(|name| (name, ahead::start_lines(program))));
        }
        hooks
    };
    let slot = |name: &str| {
        let ending = if runs_legacy_hook(&own_folder.join(name)) { ".legacy" } else { "" };
        format!("hooks/{name}{ending}")
    };
    let preludes = ours(&lfs::upload_lines("$0"));
    let all_take_one = preludes.iter().all(|(name, _)| takes_a_prelude(&layout.git.join(slot(name))));
    let mut pieces = Vec::new();
    if configured.is_none() && !expects_husky(layout) && all_take_one {
        for (name, lines) in preludes {
            pieces.push(Piece::personal(Place::in_git(slot(name)), Edit::Prelude(lines)));
        }
    } else {
        pieces =
            relays(layout, configured.as_ref().unwrap_or(&own_folder), &ours(&lfs::upload_lines("$hook")));
        pieces.extend(includes(repo, layout, in_force.ends_with(RELAYS)));
    }
    // lefthook uploads for Git LFS itself.
    let jobs = ours("");
    pieces.extend(layout.worktrees.iter().flat_map(|worktree| lefthook::pieces(worktree, &in_force, &jobs)));
    Ok(pieces)
}

/// Our marked lines. `upload` runs once the gate has passed.
fn gate(program: &Path, upload: &str) -> String {
    let lines = GATE[SHEBANG.len()..].replace("    # @UPLOAD@\n", upload);
    lines.replace("@PROGRAM@", &shell_words::quote(&program.to_string_lossy()))
}

/// Wherever our lines may be by now: hook managers rename the script that they find.
pub fn strays(layout: &Layout, with_relays: bool) -> Vec<Record> {
    let names = ["pre-push"].into_iter().chain(ahead::GIT_HOOKS);
    let scripts =
        names.flat_map(|name| ["", ".legacy", ".old"].map(|ending| format!("hooks/{name}{ending}")));
    let plain = scripts.filter(|script| resolve(&layout.git.join(script)).starts_with(&layout.git));
    let mut found: Vec<_> = plain.map(|script| (script, Undo::BLOCK)).collect();
    if with_relays {
        let names = entries(&layout.git.join(RELAYS));
        found.extend(names.iter().map(|name| (format!("{RELAYS}/{name}"), Undo::File)));
        found.extend(["config.worktree", "config"].map(|name| (name.into(), Undo::BLOCK)));
    }
    found.into_iter().map(|(path, undo)| Record::stray(Place::in_git(path), undo)).collect()
}

pub fn is_relay(place: &Place) -> bool {
    place.is_in_git() && place.path.starts_with(RELAYS)
}

pub fn relay_folder(layout: &Layout) -> PathBuf {
    layout.git.join(RELAYS)
}

/// The script with our lines in it that a push from here reaches.
pub fn reached(repo: &Repo, layout: &Layout) -> Result<Option<PathBuf>> {
    reached_as("pre-push", repo, layout)
}

/// The same for any of git's hooks.
pub fn reached_as(name: &str, repo: &Repo, layout: &Layout) -> Result<Option<PathBuf>> {
    let hook = folder_in_force(repo)?.join(name);
    let chain = [
        Some(hook.clone()),
        runs_legacy_hook(&hook).then(|| hook.with_added_extension("legacy")),
        layout.here().and_then(|here| lefthook::reached(here, name, &hook)),
    ];
    let mut runnable =
        chain.into_iter().flatten().filter(|script| is_executable(&hook) && is_executable(script));
    Ok(runnable.find(|script| find_block(peek(script).as_bytes()).is_some()))
}

/// Hooks that the user has added since the relays were made, and that git therefore does not run.
pub fn unrelayed(repo: &Repo, layout: &Layout) -> Vec<&'static str> {
    let ours = relay_folder(layout);
    let theirs = configured_folder(repo, layout).unwrap_or(layout.git.join("hooks"));
    let is_left_out = |name: &&str| ours.exists() && theirs.join(name).exists() && !ours.join(name).exists();
    OTHER_HOOKS.split_whitespace().filter(is_left_out).collect()
}

/// The pre-push that git would run without the relays.
pub fn own_hook(repo: &Repo, layout: &Layout) -> PathBuf {
    configured_folder(repo, layout).unwrap_or(layout.git.join("hooks")).join("pre-push")
}

/// Where git looks for hooks now.
pub fn folder_in_force(repo: &Repo) -> Result<PathBuf> {
    let folder = repo.git(&["rev-parse", "--path-format=absolute", "--git-path", "hooks"])?;
    Ok(platform::path_from_bytes(folder.trim_ascii_end()).into())
}

/// `core.hooksPath` as it would be without us.
fn configured_folder(repo: &Repo, layout: &Layout) -> Option<PathBuf> {
    let values = repo.git(&["config", "-z", "--type=path", "--get-all", "core.hooksPath"]).ok()?;
    let mut folders = values.strip_suffix(b"\0")?.split(|byte| *byte == 0).map(platform::path_from_bytes);
    let base = layout.here().map_or(&layout.git, |here| &here.root);
    Some(base.join(folders.rfind(|folder| !folder.ends_with(RELAYS))?))
}

/// pre-commit and prek give all of git's input only to `pre-push.legacy`.
fn runs_legacy_hook(hook: &Path) -> bool {
    let script = peek(hook);
    ["pre-commit", "prek"].iter().any(|manager| script.contains(&format!("# File generated by {manager}")))
}

/// The next `npm install` would set `core.hooksPath`, and so turn git's own folder off.
fn expects_husky(layout: &Layout) -> bool {
    let mut roots = layout.worktrees.iter().map(|worktree| &worktree.root);
    roots.any(|root| root.join(".husky").is_dir() || peek(&root.join("package.json")).contains("husky"))
}

fn takes_a_prelude(script: &Path) -> bool {
    let text = peek(script);
    let words = text.split('\n').next().and_then(|line| line.strip_prefix("#!")).unwrap_or_default();
    let mut programs = words.split([' ', '\t']).filter_map(|word| word.rsplit('/').next());
    let is_shell = programs.any(|program| ["sh", "bash", "dash", "zsh", "ksh"].contains(&program));
    // A script that is switched off must stay so, unless it is ours.
    let may_run = is_executable(script) || find_block(text.as_bytes()).is_some();
    let is_linked = resolve(script) != script || is_hard_linked(script);
    !is_linked && (!script.exists() || (is_shell && may_run))
}

fn relays(layout: &Layout, theirs: &Path, ours: &[(&str, String)]) -> Vec<Piece> {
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
        .map(|(name, text)| Piece::personal(Place::in_git(format!("{RELAYS}/{name}")), Edit::file(text)))
        .collect()
}

/// The lines that point git at the relays. They come after `[core]`, so they still win when a
/// manager sets `core.hooksPath` again.
fn includes(repo: &Repo, layout: &Layout, are_in_force: bool) -> Vec<Piece> {
    let linked = entries(&layout.git.join("worktrees"));
    let linked = linked.iter().map(|id| (format!("worktrees/{id}/config.worktree"), "../../"));
    let overriding = linked.chain([("config.worktree".into(), "")]).filter(|(file, _)| {
        repo.config("extensions.worktreeConfig").is_some()
            && peek(&layout.git.join(file)).to_lowercase().contains("hookspath")
    });
    let pieces = overriding.chain([("config".into(), "")]).map(|(file, up)| {
        // The marks are on the section's own lines: git removes a comment with the section above it.
        let lines =
            format!("[includeIf \"gitdir:/\"] # >>> gainsay\n\tpath = {up}{RELAYS}/config # <<< gainsay\n");
        Piece::personal(
            Place::in_git(file),
            if are_in_force { Edit::Block(lines) } else { Edit::Ending(lines) },
        )
    });
    pieces.collect()
}

/// A string as git's configuration spells it.
fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}
