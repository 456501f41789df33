//! Commands whose output a line commonly feeds to a landing, and changes to git's configuration.

use super::verb::{Risk, Verb};
use crate::gate::simulate::changes::Tip;
use crate::gate::simulate::doubt::Walked;
use crate::gate::simulate::options::{Options, is_among};
use crate::gate::simulate::site::Site;
use crate::gate::simulate::unknown::UNKNOWN;
use crate::gate::simulate::world::World;

const CONFIG: &str = "h|help f|file= type= t= m= get get-all get-regexp unset unset-all default= l|list";

pub(super) fn verb(name: &str) -> Option<Verb> {
    let risk = |_: &Options| Risk::Reads;
    Some(match name {
        "rev-parse" => Verb {
            spec: "h|help abbrev-ref? show-toplevel short? verify q|quiet symbolic symbolic-full-name",
            risk,
            run: rev_parse,
        },
        "symbolic-ref" => Verb { spec: "h|help short m= d|delete", risk, run: symbolic_ref },
        "merge-base" => {
            Verb { spec: "h|help is-ancestor fork-point a|all octopus independent", risk, run: merge_base }
        }
        "config" => Verb {
            spec: CONFIG,
            risk,
            run: |site, options| match options.operands[..] {
                [key] | ["get", key] if !options.has("file get-all get-regexp unset unset-all") => {
                    answer(site, site.config(key))
                }
                _ => Ok(()),
            },
        },
        "remote" => Verb {
            spec: "h|help v|verbose push",
            risk,
            run: |site, options| match options.operands[..] {
                [] if !options.has("verbose") && site.changes().config.is_empty() => {
                    answer(site, Some(site.repo().remotes().join("\n")))
                }
                ["get-url", name] if !options.has("push") => {
                    answer(site, site.config(&format!("remote.{name}.url")))
                }
                _ => Ok(()),
            },
        },
        _ => return None,
    })
}

fn answer(site: &mut Site, line: Option<String>) -> Walked<()> {
    site.world.print(&format!("{}\n", line.as_deref().unwrap_or(UNKNOWN)));
    Ok(())
}

fn rev_parse(site: &mut Site, options: &Options) -> Walked<()> {
    let line = match options.operands[..] {
        [] if options.has("show-toplevel") => {
            if site.world.disk.git.has_made(&site.worktree) {
                Some(site.worktree.to_string_lossy().into())
            } else {
                site.repo().workdir().and_then(|root| Some(root.canonicalize().ok()?.to_str()?.into()))
            }
        }
        [name] if options.has("abbrev-ref") => site.full_name(name)?.map(|name| short(&name)),
        [name] if !options.has("symbolic symbolic-full-name") => {
            site.resolve(name)?.id().map(|id| id.to_string())
        }
        _ => None,
    };
    answer(site, line)
}

fn symbolic_ref(site: &mut Site, options: &Options) -> Walked<()> {
    let target = match options.operands[..] {
        ["HEAD"] => Some(site.checkout.head.clone()).filter(|head| head != "HEAD"),
        [name] => site.repo().symbolic(name)?,
        ["HEAD", target] => {
            site.checkout.head = target.into();
            site.changes().restaged = true;
            site.save();
            None
        }
        _ => {
            site.changes().lost = true;
            None
        }
    };
    answer(site, target.map(|name| if options.has("short") { short(&name) } else { name }))
}

fn merge_base(site: &mut Site, options: &Options) -> Walked<()> {
    let [one, other] = options.operands[..] else { return Ok(()) };
    let (Tip::At(one), Tip::At(other)) = (site.resolve(one)?, site.resolve(other)?) else {
        return Ok(());
    };
    let base = site
        .repo()
        .merge_base(one, &[other])?
        .filter(|_| !options.has("is-ancestor fork-point all independent"));
    answer(site, base.map(|id| id.to_string()))
}

fn short(full_name: &str) -> String {
    let mut stripped = ["refs/heads/", "refs/remotes/", "refs/tags/"]
        .iter()
        .filter_map(|prefix| full_name.strip_prefix(prefix));
    stripped.next().unwrap_or(full_name).into()
}

/// `git config` and `git remote`.
pub(super) fn configure(command: &str, args: &[String], world: &mut World) {
    let options = Options::parse(args, CONFIG);
    let setting = match (command, &options.operands[..]) {
        ("config", ["unset", key] | [key])
            if options.has("unset unset-all") || options.operands.len() == 2 =>
        {
            Some((key.to_string(), ""))
        }
        ("config", ["get", _]) => None,
        ("config", ["set", key, value] | [key, value, ..]) if !options.has("get get-all get-regexp") => {
            Some((key.to_string(), *value))
        }
        ("remote", ["add" | "set-url", name, url]) => Some((format!("remote.{name}.url"), *url)),
        _ => None,
    };
    world.disk.git.fetched |=
        command == "remote" && options.operand(0).is_some_and(|verb| is_among(verb, "update add"));
    if let Some((key, value)) = setting {
        world.disk.git.config.push((key, value.into()));
    }
}
