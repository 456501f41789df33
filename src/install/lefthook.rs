//! lefthook writes its hooks anew whenever its settings change, which drops our lines. So they
//! are also among its jobs, through its file of personal settings.

use std::path::{Path, PathBuf};

use super::addition::Addition;
use super::ahead;
use super::draft::peek;
use super::edit::{Edit, SHEBANG, Undo, find_block};
use super::layout::Worktree;
use super::ledger::LedgerEntry;

const GATE_JOB: &str = include_str!("../../hooks/lefthook.yml");
const AHEAD_JOB: &str = include_str!("../../hooks/lefthook-ahead.yml");
const JOB_FILE: &str = ".lefthook-local/gainsay.yml";

/// `folder` is where git looks for hooks now. `ours` has our lines for each hook, by its name.
pub fn additions(worktree: &Worktree, folder: &Path, ours: &[(&str, String)]) -> Vec<Addition> {
    let read = |name: &str| peek(&worktree.root.join(name));
    let team: String = settings_files("").map(|name| read(&name)).collect();
    let local = local_file(worktree);
    let own = read(&local);
    let would_clash = |line: &str| ["extends", "{", "..."].iter().any(|start| line.starts_with(start));
    let is_yaml = local.ends_with(".yml") || local.ends_with(".yaml");
    let has_room = is_yaml && (find_block(own.as_bytes()).is_some() || !own.lines().any(would_clash));
    if team.is_empty() || !has_room {
        return Vec::new();
    }
    let mut additions = Vec::new();
    let mut jobs = String::new();
    for (name, lines) in ours {
        // Naming a hook for the first time would make lefthook displace the user's own script.
        if wrote(&folder.join(name)) || team.contains(name) || own.contains(name) {
            additions.push(Addition::personal(
                worktree.place(script(name)),
                Edit::file([SHEBANG, lines].concat()),
            ));
            jobs += &if *name == "pre-push" { GATE_JOB.into() } else { AHEAD_JOB.replace("@HOOK@", name) };
        }
    }
    if !additions.is_empty() {
        let extends = format!("# >>> gainsay\nextends: [{JOB_FILE}]\n# <<< gainsay\n");
        additions.push(Addition::personal(worktree.place(JOB_FILE), Edit::file(jobs)));
        additions.push(Addition::personal(worktree.place(local), Edit::Block(extends)));
    }
    additions
}

pub fn strays(worktree: &Worktree) -> Vec<LedgerEntry> {
    let scripts = ["pre-push"].into_iter().chain(ahead::GIT_HOOKS).map(|name| (script(name), Undo::File));
    let settings = [(JOB_FILE.into(), Undo::File), (local_file(worktree), Undo::BLOCK)];
    scripts.chain(settings).map(|(path, undo)| LedgerEntry::stray(worktree.place(path), undo)).collect()
}

/// Our script for the hook of this name, if `hook` is lefthook's and runs it.
pub fn reached(worktree: &Worktree, name: &str, hook: &Path) -> Option<PathBuf> {
    let is_named = peek(&worktree.root.join(local_file(worktree))).contains(JOB_FILE);
    let is_a_job = peek(&worktree.root.join(JOB_FILE)).contains(name);
    if wrote(hook) && is_named && is_a_job { Some(worktree.root.join(script(name))) } else { None }
}

fn script(hook: &str) -> String {
    format!(".lefthook-local/{hook}/gainsay")
}

pub fn wrote(hook: &Path) -> bool {
    peek(hook).contains("call_lefthook")
}

/// It reads only one.
fn local_file(worktree: &Worktree) -> String {
    let existing = settings_files("-local").find(|name| worktree.root.join(name).exists());
    existing.unwrap_or("lefthook-local.yml".into())
}

fn settings_files(suffix: &str) -> impl Iterator<Item = String> {
    ["yml", "yaml", "json", "jsonc", "toml"].into_iter().flat_map(move |extension| {
        ["", ".", ".config/"].map(|prefix| format!("{prefix}lefthook{suffix}.{extension}"))
    })
}
