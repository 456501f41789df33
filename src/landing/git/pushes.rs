//! `push` and `fetch`: which refs they would move, by their arguments and git's configuration.

use super::site::{Site, Tip, overrides, tracking};
use super::{Risk, Verb};
use crate::error::Result;
use crate::git::Repo;
use crate::landing::advice::{self, Doubt};
use crate::landing::gate::{Destination, Landing};
use crate::landing::options::Options;
use crate::landing::unknown::known;
use crate::landing::world::Walked;

const PUSH: &str = "h|help n|dry-run f|force force-with-lease all branches mirror tags d|delete prune no-verify \
                        u|set-upstream repo= o|push-option= receive-pack= exec= recurse-submodules=";
const FETCH: &str = "h|help dry-run all multiple depth= deepen= shallow-since= shallow-exclude= j|jobs= refmap= upload-pack= \
                     o|server-option= negotiation-tip= filter=";

pub(super) fn verb(name: &str) -> Option<Verb> {
    Some(match name {
        "push" => Verb {
            spec: PUSH,
            risk: |_| Risk::Publishes,
            run: |site, options| site.push(options, options.has("no-verify")),
        },
        "send-pack" => {
            Verb { spec: PUSH, risk: |_| Risk::Publishes, run: |site, options| site.push(options, true) }
        }
        "fetch" => Verb {
            spec: FETCH,
            risk: |options| {
                if options.operands.iter().skip(1).any(|spec| spec.contains(':')) {
                    Risk::Lands
                } else {
                    Risk::None
                }
            },
            run: |site, options| {
                site.fetch(options.operand(0), options.operands.get(1..).unwrap_or_default()).map(drop)
            },
        },
        _ => return None,
    })
}

/// One ref that a push would set or delete.
struct Update {
    named: String,
    /// Absent for a deletion.
    tip: Option<Tip>,
    full_name: String,
    forced: bool,
}

impl Site<'_> {
    fn push(&mut self, options: &Options, skips_hook: bool) -> Walked<()> {
        let branch = self.branch().unwrap_or_default().to_owned();
        let keys = [
            format!("branch.{branch}.pushRemote"),
            "remote.pushDefault".into(),
            format!("branch.{branch}.remote"),
        ];
        let given = options.operand(0).or(options.value("repo")).map(Into::into);
        let remote = given.or_else(|| keys.iter().find_map(|key| self.config(key)));
        let remote = self.remote_named(remote.as_deref());
        // Unquoted, an unknown word may hold refspecs too.
        known(&remote)
            .filter(|_| known(&self.checkout.head).is_some() || options.operands.len() > 1)
            .ok_or(Doubt::Commit)?;

        let updates = self.updates(&remote, options)?;
        if remote == "." {
            return updates
                .iter()
                .try_for_each(|update| self.move_ref(&update.full_name, &update.named, update.tip));
        }
        // With its first remote, the local trunk stops being settled.
        if self.repo().remotes().is_empty() && self.world.disk.git.adds_remote() {
            return Err(Doubt::FirstRemote.into());
        }
        let mut landings = Vec::new();
        for Update { named, tip, full_name, forced } in &updates {
            known(full_name).ok_or(Doubt::Commit)?;
            if *tip == Some(Tip::Unknown) && !skips_hook && !self.gate.is_gated(full_name)? {
                continue;
            }
            let source = tip.map(|tip| self.source(named, tip)).transpose()?;
            let mut old = self.recorded(&tracking(&remote, full_name))?.id();
            if *forced || source.is_none() {
                let trunk = self.gate.trunk()?;
                let as_fetched = trunk.tip.filter(|_| {
                    !self.repo().remotes().contains(&remote)
                        && *full_name == format!("refs/heads/{}", trunk.name)
                });
                old = self
                    .nearby(&remote)
                    .map_or(Ok(old.or(as_fetched)), |there| there.reference(full_name))?;
            }
            let onto =
                Destination::Remote { remote: remote.clone(), full_name: full_name.clone(), forced: *forced };
            landings.push(Landing { source, named: named.clone(), onto, old });
        }
        let is_off = |name| self.world.variable(name).is_some_and(|value| value == "0" || value == "false");
        if skips_hook
            || !overrides(self.world, "core.hooksPath").is_empty()
            || is_off("HUSKY")
            || is_off("LEFTHOOK")
        {
            self.gate.scan(&remote, &landings).map_err(|error| {
                let is_imagined =
                    landings.iter().filter_map(|landing| landing.source).any(|id| !self.repo().is_stored(id));
                if is_imagined { Doubt::Commit.into() } else { error }
            })?;
        }
        self.land(&landings)?;
        for Update { named, tip, full_name, .. } in
            updates.iter().filter(|update| update.full_name.starts_with("refs/heads/"))
        {
            self.set(&tracking(&remote, full_name), tip.unwrap_or(Tip::Missing));
            self.changes().pushed.extend(tip.and_then(Tip::id).map(|id| (full_name.clone(), id)));
            if options.has("set-upstream")
                && let Some(local) = self.full_name(named)?
            {
                self.set_upstream(local.trim_start_matches("refs/heads/"), &remote, full_name);
            }
        }
        Ok(())
    }

    /// The configured remote that a name or URL means, or the default one.
    pub(super) fn remote_named(&self, given: Option<&str>) -> String {
        let remotes = self.repo().remotes();
        let Some(given) = given else { return remotes.into_iter().next().unwrap_or("origin".into()) };
        if remotes.iter().any(|name| name == given) {
            return given.into();
        }
        let common = |repo: &Repo| repo.common_dir().canonicalize().ok();
        let there = self.nearby(given).filter(|_| given != ".");
        if there.is_some_and(|there| there.git_dir().canonicalize().ok() == common(self.repo())) {
            return ".".into();
        }
        let has_url =
            |name: &String| self.config(&format!("remote.{name}.url")).is_some_and(|url| url == given);
        remotes.into_iter().find(has_url).unwrap_or(given.into())
    }

    /// A remote that is a folder on this machine can simply be read.
    fn nearby(&self, remote: &str) -> Option<Repo> {
        let url = self.config(&format!("remote.{remote}.url")).unwrap_or(remote.into());
        let root = self.repo().workdir().unwrap_or(self.repo().git_dir());
        let dir = root.join(url.trim_start_matches("file://"));
        (dir.join("HEAD").exists() || dir.join(".git").exists()).then(|| Repo::discover(&dir).ok())?
    }

    fn updates(&self, remote: &str, options: &Options) -> Walked<Vec<Update>> {
        let mut configured = self.repo().config_all(&format!("remote.{remote}.push"));
        configured.extend(overrides(self.world, &format!("remote.{remote}.push")));
        let mirrors = options.has("mirror") || self.is_set(&format!("remote.{remote}.mirror"));
        let mut specs = Vec::new();
        let mut operands = options.operands.iter().skip(1);
        while let Some(&operand) = operands.next() {
            specs.push(match operand {
                "tag" => format!("refs/tags/{}", operands.next().unwrap_or(&"")),
                _ => operand.into(),
            });
        }
        if options.has("delete") {
            specs.iter_mut().for_each(|spec| spec.insert(0, ':'));
        }
        let whole = [
            (mirrors, "+refs/*"),
            (options.has("all branches"), "refs/heads/*"),
            (options.has("tags"), "refs/tags/*"),
        ];
        specs.extend(whole.iter().filter(|(wanted, _)| *wanted).map(|(_, spec)| spec.to_string()));
        if specs.is_empty() {
            let is_matching = self.config("push.default").is_some_and(|mode| mode == "matching");
            specs = if configured.is_empty() {
                vec![if is_matching { ":" } else { "HEAD" }.into()]
            } else {
                configured.clone()
            };
        }
        let mut updates = Vec::new();
        for spec in specs.iter().filter(|spec| !spec.starts_with('^')) {
            let forced = spec.starts_with('+') || options.has("force force-with-lease");
            let spec = spec.trim_start_matches('+');
            let (from, to) = spec.rsplit_once(':').map_or((spec, None), |(from, to)| (from, Some(to)));
            if spec == ":" || from.contains('*') {
                let (from, to) =
                    if spec == ":" { ("refs/heads/*", "refs/heads/*") } else { (from, to.unwrap_or(from)) };
                for mut update in self.matching(remote, from, to, mirrors || options.has("prune"))? {
                    update.forced = forced;
                    if spec != ":" || self.recorded(&tracking(remote, &update.full_name))? != Tip::Missing {
                        updates.push(update);
                    }
                }
                continue;
            }
            let local = self.full_name(from)?.unwrap_or_default();
            let is_implied = options.operands.len() < 2 || !matches!(from, "HEAD" | "@");
            let (full_name, also_forced) = match to {
                Some(to) => (self.qualified(remote, to, &local)?, false),
                None if is_implied => self.implied(&local, &configured),
                None => (local, false),
            };
            let tip = (!from.is_empty()).then(|| self.resolve(from)).transpose()?;
            updates.push(Update { named: from.into(), tip, full_name, forced: forced || also_forced });
        }
        let excluded: Vec<_> = specs.iter().filter_map(|spec| spec.strip_prefix('^')).collect();
        updates.retain(|update| !excluded.iter().any(|glob| mapped(&update.named, glob, "").is_some()));
        Ok(updates)
    }

    /// Where a local ref goes when no destination is typed, and whether by force.
    fn implied(&self, local: &str, configured: &[String]) -> (String, bool) {
        let by_spec = configured.iter().find_map(|spec| {
            let (from, to) = spec.trim_start_matches('+').split_once(':')?;
            let from = self.full_name(from).ok().flatten().unwrap_or(from.into());
            let to = mapped(local, &from, to)?;
            Some((
                if to.starts_with("refs/") { to } else { format!("refs/heads/{to}") },
                spec.starts_with('+'),
            ))
        });
        let follows =
            self.config("push.default").is_some_and(|mode| mode == "upstream" || mode == "tracking");
        let upstream =
            local.strip_prefix("refs/heads/").filter(|_| follows).and_then(|branch| self.upstream(branch));
        by_spec.unwrap_or((upstream.map_or(local.into(), |(_, full_name)| full_name), false))
    }

    fn qualified(&self, remote: &str, to: &str, local: &str) -> Result<String> {
        let is_branch = self.recorded(&tracking(remote, &format!("refs/heads/{to}")))? != Tip::Missing;
        Ok(match to.split('/').next() {
            Some("refs") => to.into(),
            Some("heads" | "tags") if !is_branch => format!("refs/{to}"),
            _ if local.starts_with("refs/tags/") && !is_branch => format!("refs/tags/{to}"),
            _ => format!("refs/heads/{to}"),
        })
    }

    /// The updates for a pair of globs. `prunes` deletes the remote branches that have no local one.
    fn matching(&self, remote: &str, from: &str, to: &str, prunes: bool) -> Walked<Vec<Update>> {
        known(from).ok_or(Doubt::Commit)?;
        let mut updates = Vec::new();
        for named in self.ref_names("refs/")? {
            if let Some(full_name) = mapped(&named, from, to)
                && let Some(tip) = Some(self.tip(&named)?).filter(|tip| *tip != Tip::Missing)
                && tip.id().is_none_or(|id| self.repo().commit_of(id).is_some())
            {
                updates.push(Update { named, tip: Some(tip), full_name, forced: false });
            }
        }
        let prefix = tracking(remote, "");
        for name in if prunes { self.ref_names(&prefix)? } else { Vec::new() } {
            let full_name = format!("refs/heads/{}", &name[prefix.len()..]);
            if mapped(&full_name, to, from).is_some()
                && !updates.iter().any(|update| update.full_name == full_name)
            {
                updates.push(Update { named: String::new(), tip: None, full_name, forced: false });
            }
        }
        Ok(updates)
    }

    /// Follows a fetch, and gives each fetched name with its commit.
    pub(super) fn fetch(&mut self, remote: Option<&str>, specs: &[&str]) -> Walked<Vec<(String, Tip)>> {
        let remote = self.remote_named(remote);
        let mut fetched = Vec::new();
        for spec in specs.iter().map(|spec| spec.trim_start_matches('+')) {
            let (from, to) = spec.split_once(':').unwrap_or((spec, ""));
            let tip = if remote == "." && !from.contains('*') {
                self.resolve(from)?
            } else {
                self.remote_tip(&remote, from)?
            };
            let to = match to.split('/').next() {
                Some("refs" | "") => to.into(),
                Some("heads" | "tags" | "remotes") => format!("refs/{to}"),
                _ => format!("refs/heads/{to}"),
            };
            if to.contains('*') {
                let trunk = format!("refs/heads/{}", self.gate.trunk()?.name);
                if let Some(from) = mapped(&trunk, &to, from) {
                    self.bring_fetched(&trunk, &remote, &from, self.remote_tip(&remote, &from)?)?;
                }
                self.changes().lost |= !to.starts_with("refs/remotes/");
            } else if !to.is_empty() {
                self.bring_fetched(&to, &remote, from, tip)?;
                self.set(&to, tip);
            }
            fetched.push((from.to_owned(), tip));
        }
        self.changes().fetched |= remote != ".";
        self.set("FETCH_HEAD", if let [(_, tip)] = fetched[..] { tip } else { Tip::Unknown });
        Ok(fetched)
    }

    pub(super) fn bring_fetched(&self, full_name: &str, remote: &str, named: &str, tip: Tip) -> Walked<()> {
        match tip {
            Tip::Unknown if self.is_protected(full_name)? => {
                Err(advice::not_fetched_yet(remote, named).into())
            }
            _ => self.bring(full_name, named, tip),
        }
    }

    /// What a fetch of a remote's branch would give. Whatever is new on a settled branch is settled
    /// too, so there the last fetch stands for it.
    pub(super) fn remote_tip(&self, remote: &str, branch: &str) -> Result<Tip> {
        let trunk = self.gate.trunk()?;
        let short = branch.trim_start_matches("refs/heads/");
        if let Tip::At(last) = self.recorded(&tracking(remote, short))?
            && (trunk.protects(short) || short == "HEAD")
            && self.repo().is_reachable(last, &trunk.settled)?
            && (["origin", "upstream"].contains(&remote)
                || self.repo().remotes().first().is_some_and(|first| first == remote))
        {
            return Ok(Tip::At(last));
        }
        let there = self.nearby(remote).map(|there| there.resolve(branch)).transpose()?.flatten();
        let is_ours = self.nearby(remote).is_some_and(|there| {
            there.common_dir().canonicalize().ok() == self.repo().common_dir().canonicalize().ok()
        });
        match (is_ours, self.pushed_to(short)) {
            (true, _) if branch != "HEAD" => self.resolve(branch),
            (_, Some(pushed)) => Ok(Tip::At(pushed)),
            _ => Ok(Tip::or_unknown(there.and_then(|id| self.repo().commit_of(id)))),
        }
    }
}

/// `to` with its `*` filled in, if `name` matches `from`.
fn mapped(name: &str, from: &str, to: &str) -> Option<String> {
    let Some((before, after)) = from.split_once('*') else { return (name == from).then(|| to.into()) };
    Some(to.replacen('*', name.strip_prefix(before)?.strip_suffix(after)?, 1))
}
