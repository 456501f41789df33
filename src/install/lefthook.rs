//! lefthook writes its pre-push anew whenever its settings change, which drops our lines. So the
//! gate is also one of its jobs, through its file of personal settings.

use std::path::{Path, PathBuf};

use super::draft::peek;
use super::edit::{Edit, SHEBANG, Undo, find_block};
use super::layout::Worktree;
use super::ledger::Record;
use super::plan::Piece;

const JOB: &str = include_str!("../../hooks/lefthook.yml");
const JOB_FILE: &str = ".lefthook-local/gainsay.yml";
const SCRIPT: &str = ".lefthook-local/pre-push/gainsay";

/// `hook` is the pre-push that git runs now.
pub fn pieces(worktree: &Worktree, hook: &Path, gate: &str) -> Vec<Piece> {
    let read = |name: &str| peek(&worktree.root.join(name));
    let team: String = settings_files("").map(|name| read(&name)).collect();
    let local = local_file(worktree);
    let own = read(&local);
    let would_clash = |line: &str| ["extends", "{", "..."].iter().any(|start| line.starts_with(start));
    let has_room = local.ends_with(".yml") || local.ends_with(".yaml");
    let has_room = has_room && (find_block(own.as_bytes()).is_some() || !own.lines().any(would_clash));
    // Naming pre-push for the first time would make lefthook displace the user's own script.
    let has_pre_push = wrote(hook) || team.contains("pre-push") || own.contains("pre-push");
    if team.is_empty() || !has_room || !has_pre_push {
        return Vec::new();
    }
    let extends = format!("# >>> gainsay\nextends: [{JOB_FILE}]\n# <<< gainsay\n");
    vec![
        Piece::personal(worktree.place(SCRIPT), Edit::file([SHEBANG, gate].concat())),
        Piece::personal(worktree.place(JOB_FILE), Edit::file(JOB)),
        Piece::personal(worktree.place(local), Edit::Block(extends)),
    ]
}

pub fn strays(worktree: &Worktree) -> [Record; 3] {
    [(SCRIPT.into(), Undo::File), (JOB_FILE.into(), Undo::File), (local_file(worktree), Undo::BLOCK)]
        .map(|(path, undo)| Record::stray(worktree.place(path), undo))
}

/// Our script, if `hook` is lefthook's and runs it.
pub fn reached(worktree: &Worktree, hook: &Path) -> Option<PathBuf> {
    let is_named = peek(&worktree.root.join(local_file(worktree))).contains(JOB_FILE);
    (wrote(hook) && is_named && worktree.root.join(JOB_FILE).exists()).then(|| worktree.root.join(SCRIPT))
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
