//! `add` and `commit`: the tree that a commit made by the line would have.

use std::path::{Path, PathBuf};

use super::verb::{Risk, Verb};
use crate::error::Result;
use crate::gate::simulate::changes::Tip;
use crate::gate::simulate::doubt::Walked;
use crate::gate::simulate::options::Options;
use crate::gate::simulate::site::Site;
use crate::git::ObjectId;

const ADD: &str = "h|help n|dry-run A|all u|update f|force p|patch i|interactive e|edit N|intent-to-add renormalize chmod= \
                   pathspec-from-file= no-all ignore-removal";
const COMMIT: &str = "h|help dry-run a|all amend allow-empty m|message= F|file= C|reuse-message= c|reedit-message= fixup= \
                      squash= author= date= t|template= cleanup= trailer= i|include o|only p|patch interactive pathspec-from-file= S? u?";
/// With these, what is staged cannot be told from the arguments.
const UNFOLLOWED: &str = "force patch interactive edit intent-to-add renormalize chmod pathspec-from-file no-all ignore-removal only";

pub(super) fn verb(name: &str) -> Option<Verb> {
    Some(match name {
        "add" | "stage" => Verb { spec: ADD, risk: |_| Risk::None, run: add },
        "commit" => Verb { spec: COMMIT, risk: |_| Risk::None, run: commit },
        _ => return None,
    })
}

fn add(site: &mut Site, options: &Options) -> Walked<()> {
    let whole = options.has("all update") && options.operands.is_empty();
    stage(site, if whole { &[":/"] } else { &options.operands }, !options.has("update"));
    site.checkout.index.is_unknown |= options.has(UNFOLLOWED);
    site.save();
    Ok(())
}

fn root(site: &Site) -> PathBuf {
    site.repo().workdir().and_then(|root| root.canonicalize().ok()).unwrap_or_default()
}

/// Each from the worktree's root; nothing if one is a pattern, or unknown.
fn rooted(site: &Site, paths: &[&str]) -> Option<Vec<String>> {
    let root = root(site);
    let here = Path::new(&site.world.dir()).canonicalize().unwrap_or_default();
    let from_root = |path: &str| match path {
        ":/" => Some(String::new()),
        _ if path.starts_with(':') || path.contains('[') => None,
        _ => {
            let typed = site.world.path(path)?;
            let real = typed.strip_prefix(site.world.dir()).map_or(typed.clone(), |rest| here.join(rest));
            Some(real.strip_prefix(&root).ok()?.to_str()?.into())
        }
    };
    paths.iter().map(|path| from_root(path)).collect()
}

/// Whether all that is staged lies under `paths`.
fn stages_only(site: &Site, paths: &[&str]) -> Option<bool> {
    let paths = rooted(site, paths)?;
    let head = site.head().ok()?.id()?;
    let deltas = site.repo().deltas(head, staged(site)?.0).ok()?;
    Some(deltas.iter().all(|delta| paths.iter().any(|path| Path::new(&delta.path).starts_with(path))))
}

fn stage(site: &mut Site, paths: &[&str], untracked: bool) {
    let root = root(site);
    let paths = rooted(site, paths);
    let disk = &site.world.disk;
    let is_edited = disk.edited
        || disk.files.keys().any(|file| file.starts_with(&root) || file.starts_with(site.world.dir()));
    let index = &mut site.checkout.index;
    index.is_unknown |= is_edited || (paths.is_none() && !index.is_fresh);
    index.added.extend(paths.into_iter().flatten().map(|path| (path, untracked)));
    index.added.dedup();
}

pub(super) fn merging(site: &Site) -> Result<Vec<ObjectId>> {
    match &site.checkout.index.merging {
        Some(others) => Ok(others.clone()),
        None => Ok(site.repo().next_parents()?.into_iter().skip(1).collect()),
    }
}

pub(super) fn commit(site: &mut Site, options: &Options) -> Walked<()> {
    let is_partial = !options.operands.is_empty() && !options.has("include");
    if is_partial {
        // It leaves out whatever else is staged, so it is followed only if nothing is.
        site.checkout.index.is_unknown |= stages_only(site, &options.operands) != Some(true);
    }
    if options.has("all") || !options.operands.is_empty() {
        stage(site, if options.has("all") { &[":/"] } else { &options.operands }, false);
    }
    let head = site.head()?;
    let repo = site.repo();
    let staged = staged(site).filter(|_| !options.has(UNFOLLOWED) && head != Tip::Unknown);
    let Some((tree, edits)) = staged else { return site.advance(Tip::Unknown) };
    let parents = match head {
        Tip::At(head) if options.has("amend") => repo.parents(head)?,
        _ => head.id().into_iter().chain(merging(site)?).collect(),
    };
    if let [parent] = parents[..]
        && repo.tree_of(parent)? == tree
        && !options.has("allow-empty amend")
    {
        return Ok(());
    }
    // Nothing but its message is new, and no review has a tree to vouch for. It lands once it exists.
    if repo.tree_of(site.project.trunk()?.fork_point(repo, &parents)?)? == tree {
        return site.advance(Tip::Unknown);
    }
    let from_file = options.value("file").and_then(|file| site.world.written(file));
    let message: Vec<_> = options.values("message").chain(from_file.as_deref()).collect();
    let commit = repo.imagine_commit(tree, &parents, &message.join("\n\n"))?;
    (site.checkout.index.committed, site.checkout.index.merging) = (Some(edits), Some(Vec::new()));
    site.advance(Tip::At(commit))
}

/// The tree that is staged now, and the one that the index on disk would have with the same additions.
fn staged(site: &Site) -> Option<(ObjectId, ObjectId)> {
    let index = &site.checkout.index;
    let repo = site.repo();
    let is_moved =
        |name| site.world.shell.variables.contains_key(name) && site.world.variable(name).is_some();
    if index.is_unknown
        || site.world.disk.git.restaged
        || ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"].into_iter().any(is_moved)
    {
        return None;
    }
    let is_added = |path: &str, is_tracked: bool| {
        let covers = |added: &str| added.is_empty() || Path::new(path).starts_with(added);
        index.added.iter().any(|(added, untracked)| (is_tracked || *untracked) && covers(added))
    };
    let on_disk = || repo.head().ok()?.map_or(Some(repo.empty_tree()), |head| repo.tree_of(head).ok());
    let edits = match index.added[..] {
        _ if index.is_fresh => on_disk()?,
        [] => repo.staged_tree().ok()?,
        _ => repo.capture_after_adding(is_added).ok()?,
    };
    match index.resting {
        None => Some((edits, edits)),
        // Edits ride along on a switch or a merge, as long as they are to other files.
        Some(resting) => {
            Some((repo.clean_merge(index.committed.or_else(on_disk)?, resting.id()?, edits).ok()??, edits))
        }
    }
}
