//! Commands that bring commits into the checked-out branch. Each lands its source, and is then
//! followed as far as git's clean merge goes, for a push later in the line.

use super::branches::switch_to;
use super::fetches::{bring_fetched, fetch};
use super::staging::{commit, merging};
use super::verb::{Risk, Verb};
use crate::error::Result;
use crate::gate::simulate::changes::RefTip;
use crate::gate::simulate::doubt::{Doubt, Walked};
use crate::gate::simulate::options::Options;
use crate::gate::simulate::unknown::{UNKNOWN, known};
use crate::gate::simulate::view::{RepoView, tracking};
use crate::git::ObjectId;

const MERGE: &str = "h|help abort quit continue squash no-commit no-ff ff-only m|message= F|file= s|strategy= \
                     X|strategy-option= into-name= cleanup= S?";
const PULL: &str = "h|help dry-run r|rebase? no-rebase squash no-commit no-ff ff-only s|strategy= X|strategy-option= depth= \
                    deepen= j|jobs? upload-pack= o|server-option= cleanup= S?";
const REBASE: &str = "h|help abort quit continue skip edit-todo show-current-patch onto= root i|interactive x|exec= \
                      s|strategy= X|strategy-option= C= whitespace= empty= S? r|rebase-merges? update-refs";
const PICK: &str = "h|help abort quit continue skip n|no-commit m|mainline= strategy= X|strategy-option= cleanup= empty= S? stdin";
const AM: &str = "h|help abort quit continue skip r|resolved show-current-patch";
const RESET: &str = "h|help soft hard mixed keep merge p|patch pathspec-from-file=";
/// With these, a command only carries on or gives up what was judged when it began.
const UNDER_WAY: &str = "abort quit continue skip resolved edit-todo show-current-patch";

pub(super) fn verb(name: &str) -> Option<Verb> {
    let risk = |options: &Options| if options.has(UNDER_WAY) { Risk::Prepares } else { Risk::Lands };
    Some(match name {
        "merge" => Verb {
            spec: MERGE,
            risk: |options| if options.has("abort quit") { Risk::Prepares } else { Risk::Lands },
            run: merge,
        },
        "pull" => Verb {
            spec: PULL,
            risk: |options| if options.operands.is_empty() { Risk::Slight } else { Risk::Lands },
            run: pull,
        },
        "rebase" => Verb { spec: REBASE, risk, run: rebase },
        "cherry-pick" => Verb { spec: PICK, risk, run: cherry_pick },
        "revert" => {
            Verb { spec: PICK, risk: |_| Risk::Prepares, run: |view, _| view.advance(RefTip::Unknown) }
        }
        "am" => Verb { spec: AM, risk, run: apply_patches },
        "reset" => Verb {
            spec: RESET,
            risk: |options| match reset_target(options) {
                None | Some("HEAD") => Risk::Prepares,
                Some(_) if options.has("soft hard mixed keep merge") => Risk::Lands,
                Some(_) => Risk::Slight,
            },
            run: reset,
        },
        _ => return None,
    })
}

/// What `reset` would move the branch to, unless it is given paths.
fn reset_target<'a>(options: &Options<'a>) -> Option<&'a str> {
    let is_whole =
        options.operands.len() == 1 && options.dashes != Some(0) && !options.has("patch pathspec-from-file");
    if is_whole { options.operand(0) } else { None }
}

/// Notes what the revisions would bring into the checked-out branch, and resolves them.
fn incoming(view: &RepoView, revisions: &[&str]) -> Walked<Vec<RefTip>> {
    let own_upstream = view.full_name("@{u}")?.filter(|name| name.starts_with("refs/remotes/"));
    let resolve = |revision: &&str| {
        let tip = view.resolve(revision)?;
        if own_upstream.is_none() || view.full_name(revision)? != own_upstream {
            view.note_landing_in(&view.checkout.head, revision, tip)?;
        }
        Ok(tip)
    };
    revisions.iter().map(resolve).collect()
}

fn merge(view: &mut RepoView, options: &Options) -> Walked<()> {
    if options.has("abort quit") {
        return abandon(view);
    }
    if options.has("continue") {
        let sources: Vec<_> = merging(view)?.iter().map(ToString::to_string).collect();
        incoming(view, &sources.iter().map(String::as_str).collect::<Vec<_>>())?;
        return commit(view, &Options::default());
    }
    if options.operands.is_empty() && view.full_name("@{u}")?.is_none() {
        return Ok(());
    }
    let sources = incoming(view, if options.operands.is_empty() { &["@{u}"] } else { &options.operands })?;
    join(view, &sources, options)
}

fn abandon(view: &mut RepoView) -> Walked<()> {
    view.changes().restaged = true;
    Ok(())
}

fn join(view: &mut RepoView, sources: &[RefTip], options: &Options) -> Walked<()> {
    let head = view.head()?;
    let parents = [head].iter().chain(sources).map(|tip| tip.id()).collect::<Option<Vec<_>>>();
    let Some(parents) = parents else { return view.advance(RefTip::Unknown) };
    if options.values("strategy").any(|name| name != "ort" && name != "recursive") {
        return view.advance(RefTip::Unknown);
    }
    let repo = view.repo();
    let is_forbidden = !options.has("ff-only") && view.config("merge.ff").is_some_and(|mode| mode == "false");
    let may_forward = !options.has("no-ff squash") && !is_forbidden;
    match parents[..] {
        [ours, theirs] if repo.is_ancestor(theirs, ours)? => return Ok(()),
        [ours, theirs] if may_forward && repo.is_ancestor(ours, theirs)? => {
            return view.advance(RefTip::At(theirs));
        }
        _ if options.has("ff-only") => return Ok(()),
        _ => {}
    }
    let Ok(Some(tree)) = repo.merge_commits(&parents) else { return view.advance(RefTip::Unknown) };
    let merged =
        RefTip::At(repo.imagine_commit(tree, &parents, &options.values("message").collect::<String>())?);
    if !options.has("squash no-commit") {
        return view.advance(merged);
    }
    view.checkout.index.rest_on(merged);
    view.checkout.index.merging = Some(if options.has("squash") { Vec::new() } else { parents[1..].into() });
    view.save();
    Ok(())
}

fn pull(view: &mut RepoView, options: &Options) -> Walked<()> {
    let head = view.checkout.head.clone();
    let branch = view.branch().unwrap_or(UNKNOWN).to_owned();
    let upstream = view.upstream(&branch);
    let remote =
        view.remote_named(options.operand(0).or(upstream.as_ref().map(|(remote, _)| remote.as_str())));
    let upstream = upstream.filter(|(followed, _)| *followed == remote).map(|(_, full_name)| full_name);
    let mut specs = options.operands.get(1..).unwrap_or_default().to_vec();
    if specs.is_empty() {
        // A named remote that the branch does not follow has no default; a URL gives its HEAD.
        let is_url = !options.operands.is_empty() && !view.repo().remotes().contains(&remote);
        match &upstream {
            Some(upstream) => specs.push(upstream),
            None if is_url => specs.push("HEAD"),
            None => {}
        }
    }
    let mut sources = Vec::new();
    let mut is_provisional = false;
    for (named, mut tip) in fetch(view, Some(&remote), &specs)? {
        let is_own =
            upstream.as_ref().is_some_and(|own| *own == named || *own == format!("refs/heads/{named}"));
        if !is_own || remote == "." {
            bring_fetched(view, &head, &remote, &named, tip)?;
        } else if tip == RefTip::Unknown {
            // The last fetch stands in for what the branch's own upstream may have gained.
            tip = view.recorded(&tracking(&remote, &named))?;
            is_provisional = true;
        }
        sources.push(tip);
    }
    let configured = view.is_set(&format!("branch.{branch}.rebase")) || view.is_set("pull.rebase");
    let rebases = options.value("rebase").map_or(configured, |mode| mode != "false")
        && !options.has("no-rebase ff-only");
    match sources[..] {
        [] => return Ok(()),
        [onto] if rebases => view.advance(RefTip::or_unknown(replayed(view, onto, onto)?))?,
        _ => join(view, &sources, options)?,
    }
    if is_provisional && let (Some(tip), Some(upstream)) = (view.head()?.id(), upstream) {
        view.changes().pulled.insert(tip, upstream);
    }
    Ok(())
}

fn rebase(view: &mut RepoView, options: &Options) -> Walked<()> {
    if options.has(UNDER_WAY) {
        view.changes().lost = true;
        return Ok(());
    }
    let operands = if options.has("root") {
        [&["HEAD"], &options.operands[..]].concat()
    } else {
        options.operands.clone()
    };
    let upstream = operands.first().copied().unwrap_or("@{u}");
    let onto = options.value("onto").unwrap_or(upstream);
    // git reads both before it switches to the branch.
    let from = view.resolve(upstream)?;
    let target = view.resolve(onto)?;
    match operands.get(1) {
        Some(branch) => {
            switch_to(view, branch, &Options::default())?;
            view.note_landing_in(&view.checkout.head, onto, target)?;
        }
        None if operands.is_empty() && target == RefTip::Missing => return Ok(()),
        None => {
            incoming(view, &[onto])?;
        }
    }
    view.changes().lost |= options.has("update-refs");
    if options.has("interactive exec root strategy") {
        return view.advance(RefTip::Unknown);
    }
    view.advance(RefTip::or_unknown(replayed(view, from, target)?))
}

/// The checked-out branch's commits since `upstream`, moved onto `onto` as one.
fn replayed(view: &RepoView, upstream: RefTip, onto: RefTip) -> Result<Option<ObjectId>> {
    let (RefTip::At(head), RefTip::At(upstream), RefTip::At(onto)) = (view.head()?, upstream, onto) else {
        return Ok(None);
    };
    // A rebase drops merge commits, and whatever was resolved or edited in them.
    for commit in view.repo().commits_between(&[upstream], &[head])? {
        if view.repo().parents(commit)?.len() > 1 {
            return Ok(None);
        }
    }
    match view.repo().merge_base(head, &[upstream])? {
        Some(base) if base == onto => Ok(Some(head)),
        Some(base) if base == head => Ok(Some(onto)),
        Some(base) => applied(view, base, head, onto),
        None => Ok(None),
    }
}

/// A commit on `onto` with the change from `base` to `source`, if that is clean.
fn applied(view: &RepoView, base: ObjectId, source: ObjectId, onto: ObjectId) -> Result<Option<ObjectId>> {
    let tree = view.repo().clean_merge(base, onto, source).ok().flatten();
    tree.map(|tree| view.repo().imagine_commit(tree, &[onto], "")).transpose()
}

fn cherry_pick(view: &mut RepoView, options: &Options) -> Walked<()> {
    if options.has(UNDER_WAY) {
        return view.advance(RefTip::Unknown);
    }
    let mut operands = options.operands.clone();
    if options.has("stdin") {
        operands.push(UNKNOWN);
    }
    // For each operand: its name, its last commit, and the commit under its first.
    let mut picks = Vec::new();
    for operand in operands {
        let (from, to) = operand.split_once("..").map_or((None, operand), |(from, to)| (Some(from), to));
        let or_head = |name: &'_ str| view.resolve(if name.is_empty() { "HEAD" } else { name });
        let base = match from {
            Some(from) => or_head(from)?
                .id()
                .zip(or_head(to)?.id())
                .and_then(|(from, to)| view.repo().merge_base(to, &[from]).ok()?),
            None => or_head(to)?.id().and_then(|id| view.repo().parents(id).ok()?.first().copied()),
        };
        picks.push((to, or_head(to)?, base));
    }
    let mut tip = view.head()?.id();
    for &(named, source, base) in &picks {
        // A run of commits is judged by its last.
        if source.id().is_none()
            || !picks.iter().any(|(.., base)| *base == source.id())
            || base == source.id()
        {
            view.note_landing_in(&view.checkout.head, named, source)?;
        }
        tip = match (base, source, tip) {
            (Some(base), RefTip::At(source), Some(onto)) => applied(view, base, source, onto)?,
            _ => None,
        };
    }
    view.advance(if options.has("no-commit mainline") { RefTip::Unknown } else { RefTip::or_unknown(tip) })
}

fn apply_patches(view: &mut RepoView, options: &Options) -> Walked<()> {
    if !options.has(UNDER_WAY) && view.is_protected(&view.checkout.head)? {
        return Err(Doubt::Patches.into());
    }
    view.advance(RefTip::Unknown)
}

fn reset(view: &mut RepoView, options: &Options) -> Walked<()> {
    view.changes().restaged |= !options.has("soft");
    let Some(target) = reset_target(options) else { return Ok(()) };
    // With no mode, a word that is unknown or names no commit is most likely a path.
    let has_mode = options.has("soft hard mixed keep merge");
    if !has_mode && (known(target).is_none() || view.resolve(target)? == RefTip::Missing) {
        return if known(target).is_none() { view.advance(RefTip::Unknown) } else { Ok(()) };
    }
    let tip = incoming(view, &[target])?[0];
    let mut index = view.checkout.index.clone();
    if index.resting.is_none() {
        index.rest_on(view.head()?);
    }
    view.advance(tip)?;
    view.checkout.index = index;
    view.save();
    Ok(())
}
