//! Commands that bring commits into the checked-out branch. Each lands its source, and is then
//! followed as far as git's clean merge goes, for a push later in the line.

use super::branches::switch_to;
use super::pushes::bring_fetched;
use super::pushes::fetch;
use super::staging::commit;
use super::staging::merging;
use super::verb::{Risk, Verb};
use crate::error::Result;
use crate::gate::simulate::changes::Tip;
use crate::gate::simulate::doubt::{Doubt, Walked};
use crate::gate::simulate::options::Options;
use crate::gate::simulate::site::{Site, tracking};
use crate::gate::simulate::unknown::{UNKNOWN, known};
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
    let risk = |options: &Options| if options.has(UNDER_WAY) { Risk::None } else { Risk::Lands };
    Some(match name {
        "merge" => Verb {
            spec: MERGE,
            risk: |options| if options.has("abort quit") { Risk::None } else { Risk::Lands },
            run: merge,
        },
        "pull" => Verb {
            spec: PULL,
            risk: |options| if options.operands.is_empty() { Risk::Slight } else { Risk::Lands },
            run: pull,
        },
        "rebase" => Verb { spec: REBASE, risk, run: rebase },
        "cherry-pick" => Verb { spec: PICK, risk, run: cherry_pick },
        "revert" => Verb { spec: PICK, risk: |_| Risk::None, run: |site, _| site.advance(Tip::Unknown) },
        "am" => Verb { spec: AM, risk, run: apply_patches },
        "reset" => Verb {
            spec: RESET,
            risk: |options| match reset_target(options) {
                None | Some("HEAD") => Risk::None,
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
    options.operand(0).filter(|_| is_whole)
}

/// Notes what the revisions would bring into the checked-out branch, and resolves them.
fn incoming(site: &Site, revisions: &[&str]) -> Walked<Vec<Tip>> {
    let own_upstream = site.full_name("@{u}")?.filter(|name| name.starts_with("refs/remotes/"));
    let resolve = |revision: &&str| {
        let tip = site.resolve(revision)?;
        if own_upstream.is_none() || site.full_name(revision)? != own_upstream {
            site.bring(&site.checkout.head, revision, tip)?;
        }
        Ok(tip)
    };
    revisions.iter().map(resolve).collect()
}

fn merge(site: &mut Site, options: &Options) -> Walked<()> {
    if options.has("abort quit") {
        return abandon(site);
    }
    if options.has("continue") {
        let sources: Vec<_> = merging(site)?.iter().map(ToString::to_string).collect();
        incoming(site, &sources.iter().map(String::as_str).collect::<Vec<_>>())?;
        return commit(site, &Options::default());
    }
    if options.operands.is_empty() && site.full_name("@{u}")?.is_none() {
        return Ok(());
    }
    let sources = incoming(site, if options.operands.is_empty() { &["@{u}"] } else { &options.operands })?;
    join(site, &sources, options)
}

fn abandon(site: &mut Site) -> Walked<()> {
    site.changes().restaged = true;
    Ok(())
}

fn join(site: &mut Site, sources: &[Tip], options: &Options) -> Walked<()> {
    let head = site.head()?;
    let parents = [head].iter().chain(sources).map(|tip| tip.id()).collect::<Option<Vec<_>>>();
    let Some(parents) =
        parents.filter(|_| !options.values("strategy").any(|name| name != "ort" && name != "recursive"))
    else {
        return site.advance(Tip::Unknown);
    };
    let repo = site.repo();
    let configured = site.config("merge.ff").filter(|_| !options.has("ff-only"));
    let may_forward = !options.has("no-ff squash") && configured.is_none_or(|mode| mode != "false");
    match parents[..] {
        [ours, theirs] if repo.is_ancestor(theirs, ours)? => return Ok(()),
        [ours, theirs] if may_forward && repo.is_ancestor(ours, theirs)? => {
            return site.advance(Tip::At(theirs));
        }
        _ if options.has("ff-only") => return Ok(()),
        _ => {}
    }
    let Ok(Some(tree)) = repo.merge_commits(&parents) else { return site.advance(Tip::Unknown) };
    let merged =
        Tip::At(repo.imagine_commit(tree, &parents, &options.values("message").collect::<String>())?);
    if !options.has("squash no-commit") {
        return site.advance(merged);
    }
    site.checkout.index.rest_on(merged);
    site.checkout.index.merging = Some(if options.has("squash") { Vec::new() } else { parents[1..].into() });
    site.save();
    Ok(())
}

fn pull(site: &mut Site, options: &Options) -> Walked<()> {
    let head = site.checkout.head.clone();
    let branch = site.branch().unwrap_or(UNKNOWN).to_owned();
    let upstream = site.upstream(&branch);
    let remote =
        site.remote_named(options.operand(0).or(upstream.as_ref().map(|(remote, _)| remote.as_str())));
    let upstream = upstream.filter(|(followed, _)| *followed == remote).map(|(_, full_name)| full_name);
    let mut specs = options.operands.get(1..).unwrap_or_default().to_vec();
    if specs.is_empty() {
        // A named remote that the branch does not follow has no default; a URL gives its HEAD.
        let is_url = !options.operands.is_empty() && !site.repo().remotes().contains(&remote);
        specs.extend(upstream.as_deref().or(is_url.then_some("HEAD")));
    }
    let mut sources = Vec::new();
    let mut is_provisional = false;
    for (named, mut tip) in fetch(site, Some(&remote), &specs)? {
        let is_own =
            upstream.as_ref().is_some_and(|own| *own == named || *own == format!("refs/heads/{named}"));
        if !is_own || remote == "." {
            bring_fetched(site, &head, &remote, &named, tip)?;
        } else if tip == Tip::Unknown {
            (tip, is_provisional) = (site.recorded(&tracking(&remote, &named))?, true);
        }
        sources.push(tip);
    }
    let configured = site.is_set(&format!("branch.{branch}.rebase")) || site.is_set("pull.rebase");
    let rebases = options.value("rebase").map_or(configured, |mode| mode != "false")
        && !options.has("no-rebase ff-only");
    match sources[..] {
        [] => return Ok(()),
        [onto] if rebases => site.advance(Tip::or_unknown(replayed(site, onto, onto)?))?,
        _ => join(site, &sources, options)?,
    }
    if let (true, Some(tip), Some(upstream)) = (is_provisional, site.head()?.id(), upstream) {
        site.changes().pulled.insert(tip, upstream);
    }
    Ok(())
}

fn rebase(site: &mut Site, options: &Options) -> Walked<()> {
    if options.has(UNDER_WAY) {
        site.changes().lost = true;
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
    let from = site.resolve(upstream)?;
    let target = site.resolve(onto)?;
    match operands.get(1) {
        Some(branch) => {
            switch_to(site, branch, false)?;
            site.bring(&site.checkout.head, onto, target)?;
        }
        None if operands.is_empty() && target == Tip::Missing => return Ok(()),
        None => drop(incoming(site, &[onto])?),
    }
    site.changes().lost |= options.has("update-refs");
    let is_plain = !options.has("interactive exec root strategy");
    site.advance(Tip::or_unknown(replayed(site, from, target)?.filter(|_| is_plain)))
}

/// The checked-out branch's commits since `upstream`, moved onto `onto` as one.
fn replayed(site: &Site, upstream: Tip, onto: Tip) -> Result<Option<ObjectId>> {
    let (Tip::At(head), Tip::At(upstream), Tip::At(onto)) = (site.head()?, upstream, onto) else {
        return Ok(None);
    };
    // A rebase drops merge commits, and whatever was resolved or edited in them.
    for commit in site.repo().commits_between(&[upstream], &[head])? {
        if site.repo().parents(commit)?.len() > 1 {
            return Ok(None);
        }
    }
    match site.repo().merge_base(head, &[upstream])? {
        Some(base) if base == onto => Ok(Some(head)),
        Some(base) if base == head => Ok(Some(onto)),
        Some(base) => applied(site, base, head, onto),
        None => Ok(None),
    }
}

/// A commit on `onto` with the change from `base` to `source`, if that is clean.
fn applied(site: &Site, base: ObjectId, source: ObjectId, onto: ObjectId) -> Result<Option<ObjectId>> {
    let tree = site.repo().clean_merge(base, onto, source).ok().flatten();
    tree.map(|tree| site.repo().imagine_commit(tree, &[onto], "")).transpose()
}

fn cherry_pick(site: &mut Site, options: &Options) -> Walked<()> {
    if options.has(UNDER_WAY) {
        return site.advance(Tip::Unknown);
    }
    let mut picks = Vec::new();
    for operand in options.operands.iter().copied().chain(options.has("stdin").then_some(UNKNOWN)) {
        let (from, to) = operand.split_once("..").map_or((None, operand), |(from, to)| (Some(from), to));
        let or_head = |name: &'_ str| site.resolve(if name.is_empty() { "HEAD" } else { name });
        let base = match from {
            Some(from) => or_head(from)?
                .id()
                .zip(or_head(to)?.id())
                .and_then(|(from, to)| site.repo().merge_base(to, &[from]).ok()?),
            None => or_head(to)?.id().and_then(|id| site.repo().parents(id).ok()?.first().copied()),
        };
        picks.push((to, or_head(to)?, base));
    }
    let mut tip = site.head()?.id();
    for &(named, source, base) in &picks {
        // A run of commits is judged by its last.
        if source.id().is_none()
            || !picks.iter().any(|(.., base)| *base == source.id())
            || base == source.id()
        {
            site.bring(&site.checkout.head, named, source)?;
        }
        tip = match (base, source, tip) {
            (Some(base), Tip::At(source), Some(onto)) => applied(site, base, source, onto)?,
            _ => None,
        };
    }
    site.advance(Tip::or_unknown(tip.filter(|_| !options.has("no-commit mainline"))))
}

fn apply_patches(site: &mut Site, options: &Options) -> Walked<()> {
    if !options.has(UNDER_WAY) && site.is_protected(&site.checkout.head)? {
        return Err(Doubt::Patches.into());
    }
    site.advance(Tip::Unknown)
}

fn reset(site: &mut Site, options: &Options) -> Walked<()> {
    site.changes().restaged |= !options.has("soft");
    let Some(target) = reset_target(options) else { return Ok(()) };
    // With no mode, a word that is unknown or names no commit is most likely a path.
    let has_mode = options.has("soft hard mixed keep merge");
    if !has_mode && (known(target).is_none() || site.resolve(target)? == Tip::Missing) {
        return if known(target).is_none() { site.advance(Tip::Unknown) } else { Ok(()) };
    }
    let tip = incoming(site, &[target])?[0];
    let mut index = site.checkout.index.clone();
    if index.resting.is_none() {
        index.rest_on(site.head()?);
    }
    site.advance(tip)?;
    site.checkout.index = index;
    site.save();
    Ok(())
}
