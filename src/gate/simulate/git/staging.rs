//! `add` and `commit`: the tree that a commit made by the line would have.
//!
//! `git commit -am x && git push` lands a commit that does not exist yet, but its tree may well have
//! passed. The tree is built in memory from the index and the disk. Whatever cannot be followed gives
//! an unknown commit, which a push then has to doubt.

use std::path::{Path, PathBuf};

use super::verb::{Risk, Verb};
use crate::error::Result;
use crate::gate::simulate::changes::{Adding, RefTip};
use crate::gate::simulate::doubt::Walked;
use crate::gate::simulate::options::Options;
use crate::gate::simulate::view::RepoView;
use crate::git::ObjectId;

const ADD: &str = "h|help n|dry-run A|all u|update f|force p|patch i|interactive e|edit N|intent-to-add renormalize chmod= \
                   pathspec-from-file= no-all ignore-removal";
const COMMIT: &str = "h|help dry-run a|all amend allow-empty m|message= F|file= C|reuse-message= c|reedit-message= fixup= \
                      squash= author= date= t|template= cleanup= trailer= i|include o|only p|patch interactive pathspec-from-file= S? u?";
/// With these, what is staged cannot be told from the arguments.
const UNFOLLOWED: &str = "force patch interactive edit intent-to-add renormalize chmod pathspec-from-file no-all ignore-removal only";

pub(super) fn verb(name: &str) -> Option<Verb> {
    Some(match name {
        "add" | "stage" => Verb { spec: ADD, risk: |_| Risk::Prepares, run: add },
        "commit" => Verb { spec: COMMIT, risk: |_| Risk::Prepares, run: commit },
        _ => return None,
    })
}

fn add(view: &mut RepoView, options: &Options) -> Walked<()> {
    let whole = options.has("all update") && options.operands.is_empty();
    let adding = if options.has("update") { Adding::TrackedOnly } else { Adding::UntrackedToo };
    stage(view, if whole { &[":/"] } else { &options.operands }, adding);
    view.checkout.index.is_unknown |= options.has(UNFOLLOWED);
    view.save();
    Ok(())
}

fn root(view: &RepoView) -> PathBuf {
    view.repo().workdir().and_then(|root| root.canonicalize().ok()).unwrap_or_default()
}

/// Each from the worktree's root; nothing if one is a pattern, or unknown.
fn rooted(view: &RepoView, paths: &[&str]) -> Option<Vec<String>> {
    let root = root(view);
    let here = Path::new(&view.state.dir()).canonicalize().unwrap_or_default();
    let from_root = |path: &str| match path {
        ":/" => Some(String::new()),
        _ if path.starts_with(':') || path.contains('[') => None,
        _ => {
            let typed = view.state.path(path)?;
            let real = typed.strip_prefix(view.state.dir()).map_or(typed.clone(), |rest| here.join(rest));
            Some(real.strip_prefix(&root).ok()?.to_str()?.into())
        }
    };
    paths.iter().map(|path| from_root(path)).collect()
}

/// Whether it is certain that all that is staged lies under `paths`.
fn stages_only(view: &RepoView, paths: &[&str]) -> bool {
    let (Some(paths), Ok(RefTip::At(head)), Some(staged)) = (rooted(view, paths), view.head(), staged(view))
    else {
        return false;
    };
    let is_under = |path: &str| paths.iter().any(|folder| Path::new(path).starts_with(folder));
    view.repo().deltas(head, staged.tree).is_ok_and(|deltas| deltas.iter().all(|delta| is_under(&delta.path)))
}

fn stage(view: &mut RepoView, paths: &[&str], adding: Adding) {
    let root = root(view);
    let paths = rooted(view, paths);
    let disk = &view.state.disk;
    let is_edited = disk.edited
        || disk.files.keys().any(|file| file.starts_with(&root) || file.starts_with(view.state.dir()));
    let index = &mut view.checkout.index;
    index.is_unknown |= is_edited || (paths.is_none() && !index.is_fresh);
    index.added.extend(paths.into_iter().flatten().map(|path| (path, adding)));
    index.added.dedup();
}

pub(super) fn merging(view: &RepoView) -> Result<Vec<ObjectId>> {
    match &view.checkout.index.merging {
        Some(others) => Ok(others.clone()),
        None => Ok(view.repo().next_parents()?.into_iter().skip(1).collect()),
    }
}

pub(super) fn commit(view: &mut RepoView, options: &Options) -> Walked<()> {
    let is_partial = !options.operands.is_empty() && !options.has("include");
    if is_partial {
        // It leaves out whatever else is staged, so it is followed only if nothing is.
        view.checkout.index.is_unknown |= !stages_only(view, &options.operands);
    }
    if options.has("all") || !options.operands.is_empty() {
        stage(view, if options.has("all") { &[":/"] } else { &options.operands }, Adding::TrackedOnly);
    }
    let head = view.head()?;
    let repo = view.repo();
    if options.has(UNFOLLOWED) || head == RefTip::Unknown {
        return view.advance(RefTip::Unknown);
    }
    let Some(Staged { tree, edits }) = staged(view) else { return view.advance(RefTip::Unknown) };
    let parents = match head {
        RefTip::At(head) if options.has("amend") => repo.parents(head)?,
        _ => head.id().into_iter().chain(merging(view)?).collect(),
    };
    if let [parent] = parents[..]
        && repo.tree_of(parent)? == tree
        && !options.has("allow-empty amend")
    {
        return Ok(());
    }
    // Nothing but its message is new, and no review has a tree to vouch for. It lands once it exists.
    if repo.tree_of(view.project.trunk()?.fork_point(repo, &parents)?)? == tree {
        return view.advance(RefTip::Unknown);
    }
    let from_file = options.value("file").and_then(|file| view.state.written(file));
    let message: Vec<_> = options.values("message").chain(from_file.as_deref()).collect();
    let commit = repo.imagine_commit(tree, &parents, &message.join("\n\n"))?;
    view.checkout.index.committed = Some(edits);
    view.checkout.index.merging = Some(Vec::new());
    view.advance(RefTip::At(commit))
}

struct Staged {
    /// What is staged now.
    tree: ObjectId,
    /// The tree that the index on disk would have with the same additions.
    edits: ObjectId,
}

/// Nothing if it cannot be known.
fn staged(view: &RepoView) -> Option<Staged> {
    let index = &view.checkout.index;
    let repo = view.repo();
    let is_moved =
        |name| view.state.shell.variables.contains_key(name) && view.state.variable(name).is_some();
    if index.is_unknown
        || view.state.disk.git.restaged
        || ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"].into_iter().any(is_moved)
    {
        return None;
    }
    let is_added = |path: &str, is_tracked: bool| {
        let covers = |added: &str| added.is_empty() || Path::new(path).starts_with(added);
        index
            .added
            .iter()
            .any(|(added, adding)| (is_tracked || *adding == Adding::UntrackedToo) && covers(added))
    };
    let on_disk = || repo.head().ok()?.map_or(Some(repo.empty_tree()), |head| repo.tree_of(head).ok());
    let edits = match index.added[..] {
        _ if index.is_fresh => on_disk()?,
        [] => repo.staged_tree().ok()?,
        _ => repo.capture_after_adding(is_added).ok()?,
    };
    let Some(resting) = index.resting else { return Some(Staged { tree: edits, edits }) };
    // Edits ride along on a switch or a merge, as long as they are to other files.
    let tree = repo.clean_merge(index.committed.or_else(on_disk)?, resting.id()?, edits).ok()??;
    Some(Staged { tree, edits })
}
