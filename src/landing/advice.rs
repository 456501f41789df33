//! The words of a block: one line of cause, the command that lifts it, and a person's way out.

use std::path::Path;

use shell_words::quote;

use super::gate::{Destination, Landing};
use super::unknown::known;
use super::world::Stop;
use crate::clearance::{Candidate, Reason};
use crate::error::{Error, Result};
use crate::git::{ObjectId, Repo};
use crate::guard::Refusal;
use crate::policy::Trunk;
use crate::team::Objection;
use crate::text::{count, one_line};

/// How many objections, or pieces of advice of one kind, one block spells out.
const SHOWN: usize = 5;
const REFUSALS_SHOWN: usize = 20;
/// How many paths a printed command may name.
const MAX_PATHS: usize = 20;

pub(super) struct Advice<'a> {
    pub repo: &'a Repo,
    pub trunk: &'a Trunk,
    pub caller: Option<&'a Path>,
}

/// The commands that clear one tree. `accept` lacks its reason.
struct Commands {
    review: String,
    accept: String,
}

impl Commands {
    fn new(prefix: &str, review_args: &str, accept_args: &str) -> Self {
        Self {
            review: format!("{prefix}gainsay review{review_args}"),
            accept: format!("{prefix}gainsay accept{accept_args} --reason TEXT"),
        }
    }

    fn after(&self, cause: String, reason: &Reason) -> Error {
        let Self { review, accept } = self;
        let error = Error::new(format!("blocked: {cause}."));
        match reason {
            Reason::Rewinds | Reason::Deletes => {
                return error.hint(format!("Only a person can allow that, with `{accept}`."));
            }
            Reason::Failed => error
                .hint(format!("Run `{review}` to see the findings, fix or dispute them, and run it again.")),
            _ => error.hint(format!("Run `{review}`, then try again.")),
        }
        .hint(format!("A person, never an agent, can skip the review with `{accept}`."))
    }
}

impl Advice<'_> {
    pub fn on_working_tree(&self, reason: &Reason) -> Error {
        let cause = format!("the working tree {reason}");
        if *reason != Reason::Unchanged {
            return Commands::new("", "", "").after(cause, reason);
        }
        // A plain review would find nothing to do.
        let tree = |back: usize| self.repo.tree_of(self.repo.resolve(&format!("HEAD~{back}")).ok()??).ok();
        let here = self.repo.working_tree().ok();
        match (0..).map_while(tree).position(|earlier| Some(earlier) != here) {
            Some(back) => Commands::new("", &format!(" --base HEAD~{back}"), "").after(cause, reason),
            None => Error::new(format!("blocked: {cause}."))
                .hint("Make a change and run `gainsay review`, or have a person run `gainsay accept --reason TEXT`."),
        }
    }

    pub fn on_landing(&self, landing: &Landing, commit: ObjectId, reason: &Reason) -> Error {
        let name = self.name(&landing.named, commit);
        let subject = one_line(name.as_deref().unwrap_or("the commit"));
        let onto = destination(&landing.onto);
        let cause = match reason {
            Reason::Deletes => format!("{onto} {reason}"),
            _ => format!("{subject}, bound for {onto}, {reason}"),
        };
        match self.commands(name.as_deref(), commit, reason) {
            Ok(Some(commands)) => commands.after(cause, reason),
            Ok(None) => Error::new(format!("blocked: {cause}.")).hint(format!(
                "This line makes that commit. Run the steps before the landing first, then \
                 `gainsay review --head {}`, then the landing as a command of its own.",
                word(&one_line(if landing.named.starts_with('-') { "@{-1}" } else { &landing.named }))
            )),
            Err(error) => error,
        }
    }

    /// A name that means this commit now, and will in any worktree if there is such a name.
    fn name(&self, typed: &str, commit: ObjectId) -> Option<String> {
        let short = typed.trim_start_matches("refs/heads/").trim_start_matches("refs/tags/");
        let is_lasting = |name: &&str| {
            !name.starts_with(['@', '-']) && !name.contains("HEAD") && !commit.to_string().starts_with(name)
        };
        let branch = self.repo.branch().ok().flatten();
        let mut names = [short, typed].into_iter().chain(branch.as_deref()).filter(is_lasting);
        let found = names.find(|name| self.repo.resolve(name).ok() == Some(Some(commit)));
        found.map(Into::into).or_else(|| self.repo.describe(commit))
    }

    /// Nothing, if the commit is not made yet and no review could stand for it.
    fn commands(&self, name: Option<&str>, commit: ObjectId, reason: &Reason) -> Result<Option<Commands>> {
        let repo = self.repo;
        let caller = self.caller.map(|dir| Repo::discover(dir).ok());
        let shares = |part: fn(&Repo) -> &Path| match &caller {
            Some(caller) => caller
                .as_ref()
                .is_some_and(|caller| part(caller).canonicalize().ok() == part(repo).canonicalize().ok()),
            None => true,
        };
        let root = repo.workdir().unwrap_or(repo.git_dir());
        let root = root.canonicalize().unwrap_or(root.into());
        let cd = if shares(Repo::git_dir) {
            String::new()
        } else {
            format!("cd {} && ", quote(&root.to_string_lossy()))
        };
        let candidate = Candidate::of_commit(repo, commit)?;
        let stands_for = |tree: Result<ObjectId>| {
            let fork = |tips: &[ObjectId]| self.trunk.fork_point(repo, tips).ok();
            tree.ok() == Some(candidate.tree)
                && repo.next_parents().is_ok_and(|tips| fork(&tips) == fork(&[commit]))
        };
        if !repo.is_stored(commit) {
            if stands_for(repo.working_tree()) {
                return Ok(Some(Commands::new(&cd, "", "")));
            }
            let Ok(staged) = repo.staged_tree() else { return Ok(None) };
            let paths: Vec<_> =
                repo.deltas(staged, candidate.tree)?.into_iter().map(|delta| delta.path).collect();
            let are_printable =
                || paths.iter().all(|path| one_line(path) == *path && !path.contains(['`', '\\']));
            let is_listed =
                |path: &str, _| paths.binary_search_by(|listed| listed.as_str().cmp(path)).is_ok();
            let staging = if stands_for(Ok(staged)) {
                String::new()
            } else if stands_for(repo.tree_after_adding(|_, is_tracked| is_tracked)) {
                "git add -u && ".into()
            } else if paths.len() <= MAX_PATHS
                && are_printable()
                && stands_for(repo.tree_after_adding(is_listed))
            {
                // `:/` is the root, from any folder.
                format!("git add {} && ", shell_words::join(paths.iter().map(|path| format!(":/{path}"))))
            } else {
                return Ok(None);
            };
            return Ok(Some(Commands::new(&(cd + &staging), " --staged", " --staged")));
        }
        // git starts pre-push in the worktree that pushes, which may not be where its user is.
        let is_here =
            cd.is_empty() && (self.caller.is_some() || !repo.common_dir().join("worktrees").exists());
        let is_forced = matches!(reason, Reason::Rewinds | Reason::Deletes);
        if is_here && !is_forced && repo.head()? == Some(commit) && stands_for(repo.working_tree()) {
            return Ok(Some(Commands::new("", "", "")));
        }
        let name = name.map_or(commit.to_string(), Into::into);
        let cd = if shares(Repo::common_dir) && !name.contains("HEAD") { "" } else { &cd };
        Ok(Some(Commands::new(cd, &format!(" --head {}", word(&name)), &format!(" {}", word(&name)))))
    }
}

/// A ref name as one shell word. `~` means nothing to a shell inside a word.
fn word(name: &str) -> String {
    if quote(&name.replace('~', "")).starts_with('\'') { quote(name).into() } else { name.into() }
}

fn destination(onto: &Destination) -> String {
    let name = match onto {
        Destination::Named(name) => name.clone(),
        Destination::Remote { remote, full_name, .. } => {
            // A URL may hold a password.
            let remote = if remote.contains([':', '/', '@']) { "the remote" } else { remote };
            format!("{} on {remote}", full_name.trim_start_matches("refs/heads/").trim_start_matches("refs/"))
        }
    };
    one_line(&name).into()
}

/// Adds what a team needs to know to a block.
pub(super) fn on_notes(error: Error, objections: &[Objection]) -> Error {
    objected(error, objections).hint(
        "To use a verdict from another clone, run `gainsay sync` there after the review, and then here.",
    )
}

/// The commands are for the clone that pushed, whose names for things a server cannot know.
pub(super) fn on_server(landing: &Landing, reason: &Reason, objections: &[Objection]) -> Error {
    let onto = destination(&landing.onto);
    if matches!(reason, Reason::Rewinds | Reason::Deletes) {
        return objected(Error::new(format!("blocked: {onto} {reason}.")), objections).hint(
            "Only a person can allow that, with `gainsay accept REV --reason TEXT` and `gainsay sync --head REV`. \
             REV is the commit to go back to, or the tip of the branch to delete.",
        );
    }
    objected(Error::new(format!("blocked: the commit bound for {onto} {reason}.")), objections)
        .hint("In your clone, run `gainsay review` and then `gainsay sync`, and push again.")
        .hint("If the commit is not checked out, add `--head REV` to both.")
}

fn objected(error: Error, objections: &[Objection]) -> Error {
    objections.iter().take(SHOWN).fold(error, |error, objection| error.hint(objection))
}

/// `unknown` names the remote if nothing is known to be on it.
pub(super) fn secrets(refusals: &[Refusal], unknown: Option<&str>) -> Error {
    let mut error =
        Error::new(format!("blocked: this push would publish {}.", count(refusals.len(), "secret")));
    for refusal in refusals.iter().take(REFUSALS_SHOWN) {
        error = error.hint(format!("  {refusal}"));
    }
    let mut steps = Vec::new();
    let fixtures = refusals.iter().filter_map(Refusal::fixtures_hint);
    add_distinct(&mut steps, refusals.iter().map(Refusal::fix));
    steps.extend(refusals.first().map(Refusal::waiver));
    if let Some(group) = refusals.get(REFUSALS_SHOWN).and_then(|refusal| refusal.group.as_ref()) {
        let more = refusals.len() - REFUSALS_SHOWN;
        steps.push(format!(
            "There are {more} more. `gainsay waive {group} --list` prints them all, and waives nothing."
        ));
    }
    add_distinct(&mut steps, fixtures);
    if let Some(remote) = unknown {
        steps.push(format!(
            "If the remote has these commits already, run `git fetch {}` and push again.",
            word(&one_line(remote))
        ));
    }
    steps.iter().fold(error, Error::hint)
}

/// Many refusals share their advice.
fn add_distinct(steps: &mut Vec<String>, more: impl Iterator<Item = String>) {
    let most = steps.len() + SHOWN;
    for step in more {
        if steps.len() < most && !steps.contains(&step) {
            steps.push(step);
        }
    }
}

pub(super) fn not_fetched(landing: &Landing) -> Error {
    Error::new(format!("blocked: {} holds commits that this clone lacks.", destination(&landing.onto)))
        .hint("Run `git fetch --all`, then try again.")
}

pub(super) fn not_fetched_yet(remote: &str, named: &str) -> Error {
    let plain = |text: &str, placeholder: &str| {
        // A URL may hold a password.
        let is_plain = known(text).is_some() && !text.contains([':', '@']) && !text.starts_with('-');
        if is_plain { word(&one_line(text)) } else { placeholder.into() }
    };
    Error::new("blocked: this would bring commits that are not fetched yet into a protected branch.").hint(
        format!(
            "Fetch them with `git fetch {} {}`. Then run `git merge FETCH_HEAD` as a command of its own.",
            plain(remote, "REMOTE"),
            plain(named, "BRANCH")
        ),
    )
}

/// Why the agent hook blocks a line without judging a commit.
#[derive(Debug, Clone, Copy)]
pub(super) enum Doubt {
    Syntax,
    Command,
    Directory,
    Commit,
    FirstRemote,
    Patches,
    ForgeWrite,
    ForPeople,
}

impl From<Doubt> for Error {
    fn from(doubt: Doubt) -> Self {
        const ALONE: &str = "Run the other steps first. Then run the landing as a command of its own, with plain names, \
                             such as `git push origin BRANCH`.";
        let (cause, step) = match doubt {
            Doubt::Syntax => ("this line may land something, and the gate cannot follow it", ALONE),
            Doubt::Command => ("this line may land something, and builds its command as it runs", ALONE),
            Doubt::Directory => {
                ("this line may land something, and the gate cannot tell in which repository", ALONE)
            }
            Doubt::Commit => {
                ("this line may land something, and the gate cannot tell which commit, or where", ALONE)
            }
            Doubt::FirstRemote => (
                "this line adds the first remote and pushes to it, so none of the history is settled",
                "Add the remote first. Then run `gainsay review`, and push as a command of its own.",
            ),
            Doubt::Patches => (
                "this would put patches on a protected branch, and only commits can be reviewed",
                "Apply them on a new branch, run `gainsay review` there, and merge that branch.",
            ),
            Doubt::ForgeWrite => (
                "this would merge or move a branch on the forge, and the gate cannot tell to which commit",
                "Use `gh pr merge NUMBER` or `git push` as a command of its own.",
            ),
            Doubt::ForPeople => (
                "only a person may accept a tree or waive a finding",
                "Ask the user to run that command in their own terminal, or run `gainsay review`.",
            ),
        };
        Error::new(format!("blocked: {cause}.")).hint(step)
    }
}

impl From<Doubt> for Stop {
    fn from(doubt: Doubt) -> Self {
        Self::Blocked(doubt.into())
    }
}
