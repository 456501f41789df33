//! What a git command would do: its global options, its aliases, and then its verb.
//!
//! An alias is expanded and the loop starts again. A verb that is followed has an entry in one of this
//! folder's files. Of any other, three lists say how much it may have changed, which is all that a
//! later landing needs to know.

mod branches;
mod fetches;
mod merges;
mod pushes;
mod queries;
mod refspecs;
mod staging;
mod verb;

use self::verb::{Risk, Verb};
use super::doubt::{Doubt, Halt, Walked};
use super::options::{Options, is_among};
use super::repos::{Repos, config_count};
use super::state::LineState;
use super::unknown::{UNKNOWN, known, resembles_landing_verb};
use super::view::RepoView;
use crate::gate::project::Reach;

const MAX_ALIASES: usize = 32;
const GLOBAL: &str = "C= c= git-dir= work-tree= namespace= config-env= attr-source= h|help v|version";
/// git's own commands that move no ref and change no tracked file. No alias can take their names.
const HARMLESS: &str = "status log diff show grep blame annotate shortlog describe reflog ls-files ls-tree ls-remote cat-file \
    rev-list show-ref show-branch for-each-ref name-rev diff-tree diff-index diff-files range-diff cherry merge-tree \
    check-ignore check-attr check-ref-format count-objects fsck gc prune repack maintenance help version var notes \
    verify-commit verify-tag whatchanged hash-object write-tree commit-tree difftool request-pull credential replace";
/// These change files or the index, and no branch.
const EDITING: &str = "rm mv restore apply clean stash update-index read-tree checkout-index sparse-checkout mergetool \
                       merge-file rerere format-patch archive bundle submodule";
/// These move branches in ways that are not followed.
const REWRITING: &str = "bisect filter-branch filter-repo fast-import subtree absorb";

/// What is left to follow once git's own part is done.
pub enum Then {
    Done,
    /// A script for a new shell, as a `!` alias gives, and its arguments from `$0`.
    Script(String, Vec<String>),
    /// A command that git does not have, with its arguments.
    Extension(Vec<String>),
}

fn verb(name: &str) -> Option<Verb> {
    let families = [pushes::verb, fetches::verb, merges::verb, branches::verb, staging::verb, queries::verb];
    families.iter().find_map(|verb| verb(name))
}

/// Follows `git ARGS`.
pub fn run(args: &[String], repos: &Repos, state: &mut LineState) -> Walked<Then> {
    let mut args = args.to_vec();
    for _ in 0..MAX_ALIASES {
        let (global, rest) = Options::leading(&args, GLOBAL);
        apply(&global, state);
        if global.has("help version") {
            return Ok(Then::Done);
        }
        let Some((name, rest)) = rest.split_first() else {
            return Ok(Then::Done);
        };
        if known(name).is_none() {
            return Err(repos.doubt_once_read(Doubt::Command));
        }
        if rest.first().is_some_and(|first| first == "--help") {
            return Ok(Then::Done);
        }
        if is_among(name, "config remote") {
            queries::configure(name, rest, state);
        }
        if let Some(verb) = verb(name) {
            let options = Options::parse(rest, verb.spec);
            follow(&verb, &options, repos, state)?;
            return Ok(match options.value("exec") {
                Some(script) if name == "rebase" => Then::Script(script.into(), vec!["sh".into()]),
                _ => Then::Done,
            });
        }
        match name.as_str() {
            "init" | "clone" => make_repository(name, rest, state),
            "submodule" | "bisect"
                if let Some(at) = rest.iter().position(|word| is_among(word, "foreach run")) =>
            {
                state.enter(UNKNOWN);
                return Ok(Then::Script(
                    Options::leading(&rest[at + 1..], "").1.join(" "),
                    vec!["sh".into()],
                ));
            }
            _ if is_among(name, HARMLESS) => {}
            "stash" if rest.first().is_some_and(|action| is_among(action, "list show drop clear")) => {}
            _ if is_among(name, EDITING) || is_among(name, REWRITING) => {
                state.disk.git.restaged = true;
                state.disk.git.lost |=
                    is_among(name, REWRITING) || rest.first().is_some_and(|action| action == "branch");
            }
            _ => match repos.config(state, &format!("alias.{name}")).as_deref() {
                Some(alias) if let Some(script) = alias.strip_prefix('!') => {
                    if let Some(root) = repos.root(state) {
                        state.enter(&root);
                    }
                    let script = if rest.is_empty() { script.into() } else { format!("{script} \"$@\"") };
                    return Ok(Then::Script(script, [&["sh".into()], rest].concat()));
                }
                Some(alias) => {
                    args = [&shell_words::split(alias).unwrap_or_default(), rest].concat();
                    continue;
                }
                None if resembles_landing_verb(name)
                    && repos
                        .config(state, "help.autocorrect")
                        .is_some_and(|mode| !is_among(&mode, "0 false off no never show")) =>
                {
                    return Err(Doubt::Command.into());
                }
                None => return Ok(Then::Extension([std::slice::from_ref(name), rest].concat())),
            },
        }
        state.print(UNKNOWN);
        return Ok(Then::Done);
    }
    // git refuses an alias that leads back to itself.
    Err(Halt::TooComplex)
}

/// Global options become the variables that git itself would pass on to an alias.
fn apply(global: &Options, state: &mut LineState) {
    for dir in global.values("C").filter(|dir| !dir.is_empty()) {
        state.enter(dir);
    }
    for (option, variable) in [("git-dir", "GIT_DIR"), ("work-tree", "GIT_WORK_TREE")] {
        if let Some(dir) = global.value(option) {
            state.export(variable, dir);
        }
    }
    let pair = |setting: &str| {
        setting
            .split_once('=')
            .map_or((setting.into(), "true".into()), |(key, value)| (key.to_owned(), value.to_owned()))
    };
    let from_env = global
        .values("config-env")
        .map(pair)
        .map(|(key, name)| (key, state.variable(&name).unwrap_or(UNKNOWN.into())));
    for (key, value) in global.values("c").map(pair).chain(from_env).collect::<Vec<_>>() {
        let count = config_count(state);
        state.export(&format!("GIT_CONFIG_KEY_{count}"), &key);
        state.export(&format!("GIT_CONFIG_VALUE_{count}"), &value);
        state.export("GIT_CONFIG_COUNT", &(count + 1).to_string());
    }
}

fn follow(verb: &Verb, options: &Options, repos: &Repos, state: &mut LineState) -> Walked<()> {
    if options.has("help dry-run") {
        return Ok(());
    }
    let risk = (verb.risk)(options);
    state.disk.git.touched |= risk > Risk::Reads;
    let printed = state.stdout.clone();
    let is_scratch = state.path(".").is_some_and(|dir| state.disk.git.is_scratch(&dir))
        && state.variable("GIT_DIR").is_none();
    match RepoView::at(repos, state) {
        Err(Halt::MayLand) if risk > Risk::Prepares => return Err(Halt::MayLand),
        Err(Halt::MayLand) => {}
        // Nothing leaves a repository that the line itself makes, except by a push.
        Err(_) if is_scratch && risk < Risk::Publishes => {}
        Err(stop) if risk >= Risk::Lands => return Err(stop),
        Err(_) => state.disk.git.lost |= state.path(".").is_none() && risk > Risk::Reads,
        Ok(view) if risk > Risk::Prepares && is_foreign(&view, options) => {}
        Ok(mut view) => match (verb.run)(&mut view, options) {
            Err(_) if risk <= Risk::Prepares || (risk == Risk::Slight && !view.has_doubted()) => {
                state.disk.git.lost = true
            }
            walked => walked?,
        },
    }
    if state.stdout == printed {
        state.print(UNKNOWN);
    }
    Ok(())
}

/// A remote that the line adds may lead anywhere.
fn is_foreign(view: &RepoView, options: &Options) -> bool {
    let words: Vec<_> = options.operands.iter().copied().chain(options.value("repo")).collect();
    let may_lead_anywhere =
        view.state.disk.git.adds_remote() || words.first().is_some_and(|word| known(word).is_none());
    // A user's hook has no project of its own that such a remote could be.
    let may_reach_the_project = may_lead_anywhere && view.repos.caller.reach == Reach::Project;
    // Where a repository cannot be read, the command itself decides whether that matters.
    !may_reach_the_project && view.repos.is_foreign(&view.project, &words).unwrap_or(false)
}

fn make_repository(name: &str, args: &[String], state: &mut LineState) {
    const SPEC: &str = "b|branch= initial-branch= o|origin= c|config= depth= filter= template= reference= j|jobs= object-format=";
    let options = Options::parse(args, SPEC);
    let from_url = options
        .operand(0)
        .and_then(|url| url.trim_end_matches('/').trim_end_matches(".git").rsplit(['/', ':']).next());
    let dir = if name == "init" { options.operand(0).or(Some(".")) } else { options.operand(1).or(from_url) };
    if let Some(dir) = dir.and_then(|dir| state.path(dir)).filter(|dir| !dir.join(".git").exists()) {
        state.disk.git.made.insert(dir, None);
    }
}
