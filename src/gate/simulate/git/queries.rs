//! Commands whose output a line commonly feeds to a landing, and changes to git's configuration.
//!
//! `git push origin "$(git branch --show-current)"` is an everyday line. Without an answer to the inner
//! command, it would be a doubt and a needless block.

use super::verb::{Risk, Verb};
use crate::gate::simulate::changes::RefTip;
use crate::gate::simulate::doubt::Walked;
use crate::gate::simulate::options::{Options, is_among};
use crate::gate::simulate::state::LineState;
use crate::gate::simulate::unknown::UNKNOWN;
use crate::gate::simulate::view::RepoView;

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
            run: |view, options| match options.operands[..] {
                [key] | ["get", key] if !options.has("file get-all get-regexp unset unset-all") => {
                    answer(view, view.config(key))
                }
                _ => Ok(()),
            },
        },
        "remote" => Verb {
            spec: "h|help v|verbose push",
            risk,
            run: |view, options| match options.operands[..] {
                [] if !options.has("verbose") && view.changes().config.is_empty() => {
                    answer(view, Some(view.repo().remotes().join("\n")))
                }
                ["get-url", name] if !options.has("push") => {
                    answer(view, view.config(&format!("remote.{name}.url")))
                }
                _ => Ok(()),
            },
        },
        _ => return None,
    })
}

fn answer(view: &mut RepoView, line: Option<String>) -> Walked<()> {
    view.state.print(&format!("{}\n", line.as_deref().unwrap_or(UNKNOWN)));
    Ok(())
}

fn rev_parse(view: &mut RepoView, options: &Options) -> Walked<()> {
    let line = match options.operands[..] {
        [] if options.has("show-toplevel") => {
            if view.state.disk.git.has_made(&view.worktree) {
                Some(view.worktree.to_string_lossy().into())
            } else {
                view.repo().workdir().and_then(|root| Some(root.canonicalize().ok()?.to_str()?.into()))
            }
        }
        [name] if options.has("abbrev-ref") => view.full_name(name)?.map(|name| short(&name)),
        [name] if !options.has("symbolic symbolic-full-name") => {
            view.resolve(name)?.id().map(|id| id.to_string())
        }
        _ => None,
    };
    answer(view, line)
}

fn symbolic_ref(view: &mut RepoView, options: &Options) -> Walked<()> {
    let target = match options.operands[..] {
        ["HEAD"] if view.checkout.head == "HEAD" => None,
        ["HEAD"] => Some(view.checkout.head.clone()),
        [name] => view.repo().symbolic(name)?,
        ["HEAD", target] => {
            view.checkout.head = target.into();
            view.changes().restaged = true;
            view.save();
            None
        }
        _ => {
            view.changes().lost = true;
            None
        }
    };
    answer(view, target.map(|name| if options.has("short") { short(&name) } else { name }))
}

fn merge_base(view: &mut RepoView, options: &Options) -> Walked<()> {
    let [one, other] = options.operands[..] else { return Ok(()) };
    let (RefTip::At(one), RefTip::At(other)) = (view.resolve(one)?, view.resolve(other)?) else {
        return Ok(());
    };
    if options.has("is-ancestor fork-point all independent") {
        return answer(view, None);
    }
    let base = view.repo().merge_base(one, &[other])?;
    answer(view, base.map(|id| id.to_string()))
}

fn short(full_name: &str) -> String {
    let mut stripped = ["refs/heads/", "refs/remotes/", "refs/tags/"]
        .iter()
        .filter_map(|prefix| full_name.strip_prefix(prefix));
    stripped.next().unwrap_or(full_name).into()
}

/// `git config` and `git remote`.
pub(super) fn configure(command: &str, args: &[String], state: &mut LineState) {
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
    state.disk.git.fetched |=
        command == "remote" && options.operand(0).is_some_and(|verb| is_among(verb, "update add"));
    if let Some((key, value)) = setting {
        state.disk.git.config.push((key, value.into()));
    }
}
