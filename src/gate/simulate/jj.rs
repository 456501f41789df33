//! `jj git push`, which runs no git hook, as the `git push --no-verify` that it comes to.
//!
//! In a colocated repository jj keeps each bookmark as a git branch, and git's HEAD at the parent of its
//! working copy. Revision sets are jj's own language and are not read, but for `@-`.

use super::changes::Tip;
use super::doubt::{Doubt, Walked};
use super::git;
use super::options::{Options, is_among};
use super::repos::Repos;
use super::site::{Site, tracking};
use super::unknown::{UNKNOWN, known};
use super::world::World;
use crate::git::ObjectId;

const SPEC: &str = "h|help dry-run R|repository= remote= b|bookmark= r|revisions= c|change= named= all tracked deleted \
                    config= config-file= at-operation= color= o|option= m|message=";
/// These move no bookmark, though each first takes in the edits on disk.
const READERS: &str = "st status log diff show help version root evolog interdiff";

pub fn run(args: &[String], repos: &Repos, world: &mut World) -> Walked<()> {
    let options = Options::parse(args, SPEC);
    world.print(UNKNOWN);
    match options.operands[..] {
        _ if options.has("help dry-run") => {}
        ["git", verb, ..] if verb == "push" || known(verb).is_none() => {
            options.values("repository").for_each(|dir| world.enter(dir));
            let dir = world.path(".").ok_or_else(|| repos.unless_closed(Doubt::Directory))?;
            if dir
                .ancestors()
                .find(|dir| dir.join(".jj").exists())
                .is_some_and(|root| !root.join(".git").exists())
            {
                return Err(Doubt::JjApart.into());
            }
            let site = Site::at(repos, world)?;
            if !repos.is_foreign(&site.project, &[])?
                && let Some(push) = as_push(&site, &options)?
            {
                git::run(&push, repos, world)?;
            }
        }
        [verb, ..] if !is_among(verb, READERS) => {
            world.disk.edited = true;
            world.disk.git.lost = true;
        }
        _ => {}
    }
    Ok(())
}

/// Nothing if there is nothing to push.
fn as_push(site: &Site, options: &Options) -> Walked<Option<Vec<String>>> {
    let head = site.head()?.id().ok_or(Doubt::JjRevisions)?;
    let remote = site.remote_named(options.value("remote"));
    let mut specs = Vec::new();
    for bookmark in bookmarks(site, options, &remote, head)? {
        match site.tip(&format!("refs/heads/{bookmark}"))? {
            Tip::At(tip) if may_take_edits(site, head, tip)? => {
                return Err(Doubt::JjWorkingCopy { bookmark }.into());
            }
            Tip::Missing => specs.push(format!(":refs/heads/{bookmark}")),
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
fn bookmarks(site: &Site, options: &Options, remote: &str, head: ObjectId) -> Walked<Vec<String>> {
    let mut chosen: Vec<String> =
        options.values("bookmark").map(|name| name.trim_start_matches("exact:").into()).collect();
    let is_pattern =
        |name: &String| known(name).is_none() || name.contains([':', '*', '?', '[', '|', '&', '~', '"', ' ']);
    if options.has("revisions") || chosen.iter().any(is_pattern) {
        return Err(Doubt::JjRevisions.into());
    }
    let takes_all = options.has("all tracked");
    if takes_all || !options.has("bookmark change named deleted") {
        for full_name in site.ref_names("refs/heads/")? {
            let tip = site.tip(&full_name)?;
            let Tip::At(id) = tip else { continue };
            // With no option, jj takes those on the way to its working copy, which is a child of HEAD.
            if site.recorded(&tracking(remote, &full_name))? != tip
                && (takes_all
                    || site.repo().parents(id)?.contains(&head)
                    || site.repo().is_ancestor(id, head)?)
            {
                chosen.push(full_name["refs/heads/".len()..].into());
            }
        }
    }
    if options.has("deleted") {
        let prefix = tracking(remote, "");
        for name in site.ref_names(&prefix)? {
            let bookmark = &name[prefix.len()..];
            // A remote's branch that was never followed has no bookmark either, so only trunk's loss is sure.
            if bookmark == site.project.trunk()?.name
                && site.tip(&format!("refs/heads/{bookmark}"))? == Tip::Missing
            {
                chosen.push(bookmark.into());
            }
        }
    }
    Ok(chosen)
}

/// Whether `tip` may be the working copy or above it, while the disk has edits that jj has not taken in.
fn may_take_edits(site: &Site, head: ObjectId, tip: ObjectId) -> Walked<bool> {
    let repo = site.repo();
    if tip == head || !repo.is_ancestor(head, tip)? {
        return Ok(false);
    }
    if site.world.disk.edited || !site.world.disk.files.is_empty() {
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
