//! `jj git push`, which runs no git hook, as the `git push --no-verify` that it comes to.
//!
//! In a colocated repository jj keeps each bookmark as a git branch, and git's HEAD at the parent of its
//! working copy. Revision sets are jj's own language and are not read, but for `@-`.

use super::changes::RefTip;
use super::doubt::{Doubt, Walked};
use super::git;
use super::options::{Options, is_among};
use super::repos::Repos;
use super::state::LineState;
use super::unknown::{UNKNOWN, known};
use super::view::{RepoView, tracking};
use crate::git::ObjectId;

const SPEC: &str = "h|help dry-run R|repository= remote= b|bookmark= r|revisions= c|change= named= all tracked deleted \
                    config= config-file= at-operation= color= o|option= m|message=";
/// These move no bookmark, though each first takes in the edits on disk.
const READERS: &str = "st status log diff show help version root evolog interdiff";

pub fn run(args: &[String], repos: &Repos, state: &mut LineState) -> Walked<()> {
    let options = Options::parse(args, SPEC);
    state.print(UNKNOWN);
    match options.operands[..] {
        _ if options.has("help dry-run") => {}
        ["git", verb, ..] if verb == "push" || known(verb).is_none() => {
            for dir in options.values("repository") {
                state.enter(dir);
            }
            let dir = state.path(".").ok_or_else(|| repos.doubt_once_read(Doubt::Directory))?;
            if dir
                .ancestors()
                .find(|dir| dir.join(".jj").exists())
                .is_some_and(|root| !root.join(".git").exists())
            {
                return Err(Doubt::JjApart.into());
            }
            let view = RepoView::at(repos, state)?;
            if !repos.is_foreign(&view.project, &[])?
                && let Some(push) = as_push(&view, &options)?
            {
                git::run(&push, repos, state)?;
            }
        }
        [verb, ..] if !is_among(verb, READERS) => {
            state.disk.edited = true;
            state.disk.git.lost = true;
        }
        _ => {}
    }
    Ok(())
}

/// Nothing if there is nothing to push.
fn as_push(view: &RepoView, options: &Options) -> Walked<Option<Vec<String>>> {
    let head = view.head()?.id().ok_or(Doubt::JjRevisions)?;
    let remote = view.remote_named(options.value("remote"));
    let mut specs = Vec::new();
    for bookmark in bookmarks(view, options, &remote, head)? {
        match view.tip(&format!("refs/heads/{bookmark}"))? {
            RefTip::At(tip) if may_take_edits(view, head, tip)? => {
                return Err(Doubt::JjWorkingCopy { bookmark }.into());
            }
            RefTip::Missing => specs.push(format!(":refs/heads/{bookmark}")),
            _ => specs.push(format!("+refs/heads/{bookmark}:refs/heads/{bookmark}")),
        }
    }
    let changes = options.values("change").map(|revision| ("push-change", revision));
    let named = options.values("named").map(|pair| pair.split_once('=').unwrap_or_default());
    for (name, revision) in changes.chain(named) {
        if revision != "@-" {
            return Err(Doubt::JjRevisions.into());
        }
        specs.push(format!("+HEAD:refs/heads/{name}"));
    }
    if specs.is_empty() {
        return Ok(None);
    }
    Ok(Some(["push".into(), "--no-verify".into(), remote].into_iter().chain(specs).collect()))
}

/// The bookmarks that may be pushed.
fn bookmarks(view: &RepoView, options: &Options, remote: &str, head: ObjectId) -> Walked<Vec<String>> {
    let mut chosen: Vec<String> =
        options.values("bookmark").map(|name| name.trim_start_matches("exact:").into()).collect();
    let is_pattern =
        |name: &String| known(name).is_none() || name.contains([':', '*', '?', '[', '|', '&', '~', '"', ' ']);
    if options.has("revisions") || chosen.iter().any(is_pattern) {
        return Err(Doubt::JjRevisions.into());
    }
    let takes_all = options.has("all tracked");
    if takes_all || !options.has("bookmark change named deleted") {
        for full_name in view.ref_names("refs/heads/")? {
            let tip = view.tip(&full_name)?;
            let RefTip::At(id) = tip else { continue };
            // With no option, jj takes those on the way to its working copy, which is a child of HEAD.
            if view.recorded(&tracking(remote, &full_name))? != tip
                && (takes_all
                    || view.repo().parents(id)?.contains(&head)
                    || view.repo().is_ancestor(id, head)?)
            {
                chosen.push(full_name["refs/heads/".len()..].into());
            }
        }
    }
    if options.has("deleted") {
        let prefix = tracking(remote, "");
        for name in view.ref_names(&prefix)? {
            let bookmark = &name[prefix.len()..];
            // A remote's branch that was never followed has no bookmark either, so only trunk's loss is sure.
            if bookmark == view.project.trunk()?.name
                && view.tip(&format!("refs/heads/{bookmark}"))? == RefTip::Missing
            {
                chosen.push(bookmark.into());
            }
        }
    }
    Ok(chosen)
}

/// Whether `tip` may be the working copy or above it, while the disk has edits that jj has not taken in.
fn may_take_edits(view: &RepoView, head: ObjectId, tip: ObjectId) -> Walked<bool> {
    let repo = view.repo();
    if tip == head || !repo.is_ancestor(head, tip)? {
        return Ok(false);
    }
    if view.state.disk.edited || !view.state.disk.files.is_empty() {
        return Ok(true);
    }
    let on_disk = repo.working_tree()?;
    for commit in repo.commits_between(&[head], &[tip])?.into_iter().chain([head]) {
        if repo.tree_of(commit)? == on_disk {
            return Ok(false);
        }
    }
    Ok(true)
}
