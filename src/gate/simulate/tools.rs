//! Tools that drive git for a stack of branches or a workflow. A table says what each command amounts to.
//!
//! They push by running git, so pre-push judges exactly what they send. The agent hook stops the plain
//! cases early, and the merges, which no git hook sees.

use super::doubt::{Doubt, Walked};
use super::git;
use super::options::{Options, is_among};
use super::repos::Repos;
use super::state::LineState;
use super::unknown::{UNKNOWN, known};
use super::view::RepoView;

#[derive(Clone, Copy, PartialEq)]
enum Effect {
    Reads,
    /// It pushes the checked-out branch, and with `--stack` those above it.
    Pushes,
    PushesStack,
    /// It merges branches of its own choice into a protected one.
    Merges,
}

/// A tool, the words that start its command, and the verbs that may come next. Any other verb may switch,
/// commit or rebase.
const TOOLS: [(&str, &str, Effect); 11] = [
    ("gt", "log ls ll info parent children trunk docs help", Effect::Reads),
    ("gt", "submit s", Effect::Pushes),
    ("gt", "ss", Effect::PushesStack),
    ("gt", "merge", Effect::Merges),
    ("git town", "branch status config diff-parent help", Effect::Reads),
    ("git town", "sync propose", Effect::Pushes),
    ("git town", "ship", Effect::Merges),
    ("git flow", "publish", Effect::Pushes),
    ("git flow", "finish", Effect::Merges),
    ("gh stack", "view", Effect::Reads),
    ("gh stack", "push submit sync", Effect::PushesStack),
];
const SPEC: &str = "h|help dry-run s|stack all no-push no-verify m|message= cwd=";

/// Follows `argv` if it is such a tool's, and says whether it was.
pub fn run(program: &str, args: &[String], repos: &Repos, state: &mut LineState) -> Walked<bool> {
    let tool = match args.first() {
        Some(first) if program != "gt" => format!("{program} {first}"),
        _ => program.into(),
    };
    if !TOOLS.iter().any(|(name, ..)| *name == tool) {
        return Ok(false);
    }
    let options = Options::parse(if program == "gt" { args } else { &args[1..] }, SPEC);
    // git-flow names the kind of branch first, and older Graphite its scope.
    let is_scope =
        |word: &&&str| is_among(word, "feature bugfix release hotfix support stack downstack upstack");
    let Some(&verb) = options.operands.iter().find(|word| !is_scope(word)) else { return Ok(true) };
    if tool == "gh stack" && verb == "merge" {
        return Ok(false);
    }
    let effect =
        TOOLS.iter().find(|(name, verbs, _)| *name == tool && is_among(verb, verbs)).map(|row| row.2);
    state.print(UNKNOWN);
    if options.has("help dry-run") || effect == Some(Effect::Reads) {
        return Ok(true);
    }
    for dir in options.values("cwd") {
        state.enter(dir);
    }
    match effect {
        _ if known(verb).is_none() => return Err(Doubt::Command.into()),
        Some(Effect::Merges) if !repos.is_foreign(&RepoView::at(repos, state)?.project, &[])? => {
            return Err(Doubt::ToolMerge { command: format!("{tool} {verb}") }.into());
        }
        Some(effect @ (Effect::Pushes | Effect::PushesStack)) if !options.has("no-push") => {
            let push = as_push(&RepoView::at(repos, state)?, &options, effect)?;
            git::run(&push, repos, state)?;
        }
        _ => {}
    }
    state.disk.edited = true;
    state.disk.git.lost = true;
    Ok(true)
}

/// The arguments of the `git push` that the command comes to.
fn as_push(view: &RepoView, options: &Options, effect: Effect) -> Walked<Vec<String>> {
    let takes_stack =
        effect == Effect::PushesStack || options.has("stack") || options.operand(0) == Some("stack");
    let mut args = vec!["push".into(), view.remote_named(None)];
    if options.has("no-verify") {
        args.push("--no-verify".into());
    }
    args.push(if options.has("all") { "--all" } else { "HEAD" }.into());
    if takes_stack
        && !options.has("all")
        && !view.is_protected(&view.checkout.head)?
        && let Some(head) = view.head()?.id()
    {
        for name in view.ref_names("refs/heads/")? {
            if let Some(tip) = view.tip(&name)?.id()
                && tip != head
                && !view.is_protected(&name)?
                && view.repo().is_ancestor(head, tip)?
            {
                args.push(name);
            }
        }
    }
    Ok(args)
}
