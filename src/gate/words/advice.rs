//! The block for content that the rule does not clear: what has become of its review, and the cheapest
//! commands that lift it from where the caller stands.
//!
//! The rule says only that there is no pass. The store knows more: a review may be running, or may have
//! been refused or left to a person. Then "run the review" would be a dead end, so the block gives that
//! review's own next steps.

use std::cell::OnceCell;
use std::path::Path;

use shell_words::quote;

use super::commands::Commands;
use super::names::{destination, word};
use crate::clearance::{Candidate, Reason};
use crate::error::{Error, Result};
use crate::gate::landing::{Destination, Landing};
use crate::git::{ObjectId, Repo};
use crate::policy::Trunk;
use crate::store::{PastReview, Store, Verdict};
use crate::text::{one_line, without_commands};

/// How many paths a printed command may name.
const MAX_PATHS: usize = 20;
const FINDINGS_SHOWN: usize = 3;
const CLAIM_BYTES: usize = 200;

/// What the judge found.
pub struct Blocked {
    pub candidate: Candidate,
    pub fork: ObjectId,
    pub reason: Reason,
    /// A later base than the fork point that would do.
    pub base: Option<LaterBase>,
    /// Where a review with no `--base` starts, if that is above a teammate's pass.
    pub teammates_pass: Option<ObjectId>,
}

pub enum LaterBase {
    Branch { name: String, commit: ObjectId },
    Ancestor { steps: usize, commit: ObjectId },
}

pub struct Adviser<'a> {
    repo: &'a Repo,
    trunk: &'a Trunk,
    store: &'a Store,
    /// Where printed commands will be run, if that may be outside this worktree.
    caller: Option<&'a Path>,
    working_tree: OnceCell<Option<ObjectId>>,
}

enum ReviewState {
    Running,
    Ended(PastReview),
    Unknown,
}

impl Blocked {
    pub fn commit(&self) -> ObjectId {
        self.candidate.commit.expect("what lands is a commit")
    }

    fn is_forced(&self) -> bool {
        matches!(self.reason, Reason::Rewinds | Reason::Deletes)
    }

    fn bases(&self) -> Vec<ObjectId> {
        let mut bases = vec![self.fork];
        if let Some(LaterBase::Branch { commit, .. } | LaterBase::Ancestor { commit, .. }) = &self.base {
            bases.push(*commit);
        }
        bases.extend(self.teammates_pass);
        bases
    }
}

impl<'a> Adviser<'a> {
    pub fn new(repo: &'a Repo, trunk: &'a Trunk, store: &'a Store, caller: Option<&'a Path>) -> Self {
        Self { repo, trunk, store, caller, working_tree: OnceCell::new() }
    }

    pub fn on_working_tree(&self, blocked: &Blocked) -> Error {
        let mut commands = Commands::new("", "", "");
        if blocked.reason != Reason::Unchanged {
            return self.explain("the working tree", blocked, &commands);
        }
        // A plain review would find nothing to do.
        let tree = |back: usize| self.repo.tree_of(self.repo.resolve(&format!("HEAD~{back}")).ok()??).ok();
        let Some(back) = (0..).map_while(tree).position(|earlier| earlier != blocked.candidate.tree) else {
            return Error::new(format!("blocked: the working tree {}.", blocked.reason))
                .hint("Make a change and run `gainsay review`, or have a person run `gainsay accept --reason TEXT`.");
        };
        commands.base = Some(format!("HEAD~{back}"));
        self.explain("the working tree", blocked, &commands)
    }

    pub fn on_landing(&self, landing: &Landing, blocked: &Blocked) -> Error {
        let name = self.name(&landing.named, blocked.commit());
        let onto = destination(&landing.onto);
        let subject = match blocked.reason {
            Reason::Deletes => onto,
            _ => format!("{}, bound for {onto},", one_line(name.as_deref().unwrap_or("the commit"))),
        };
        let base = match (&blocked.base, &name) {
            (Some(LaterBase::Branch { name, .. }), _) => Some(word(&one_line(name))),
            (Some(LaterBase::Ancestor { steps, .. }), Some(name)) => Some(word(&format!("{name}~{steps}"))),
            _ => None,
        };
        match self.commands(name.as_deref(), blocked) {
            Ok(Some(commands)) if blocked.reason == Reason::Deletes && self.is_a_release(landing) => {
                let trunk = one_line(&self.trunk.name);
                let step = format!(
                    "If it is finished, merge it into {trunk} and push that. Then delete it as a command of its own."
                );
                self.explain(&subject, blocked, &commands).hint(step)
            }
            Ok(Some(commands)) => self.explain(&subject, blocked, &Commands { base, ..commands }),
            Ok(None) => {
                let head =
                    word(&one_line(if landing.named.starts_with('-') { "@{-1}" } else { &landing.named }));
                let review = Commands { base, ..Commands::new("", &format!(" --head {head}"), "") }.review();
                Error::new(format!("blocked: {subject} {}.", blocked.reason)).hint(format!(
                    "This line makes that commit. Run the steps before the landing first, then `{review}`, then the \
                     landing as a command of its own."
                ))
            }
            Err(error) => error,
        }
    }

    fn explain(&self, subject: &str, blocked: &Blocked, commands: &Commands) -> Error {
        let review = commands.review();
        let accept = &commands.accept;
        let because =
            |predicate: &dyn std::fmt::Display| Error::new(format!("blocked: {subject} {predicate}."));
        if blocked.is_forced() {
            return because(&blocked.reason).hint(format!("Only a person can allow that, with `{accept}`."));
        }
        let skip = format!("A person, never an agent, can skip the review with `{accept}`.");
        if let Reason::Dissent(dissent) = &blocked.reason {
            let steps = dissent.steps().into_iter().map(|step| commands.redirect(&step));
            return steps.fold(because(dissent), Error::hint).hint(skip);
        }
        let error = match self.review_state(blocked) {
            ReviewState::Running => because(&"is being reviewed now").hint(format!(
                "Run `{review}`, which waits for that review and uses its answers. Then try again."
            )),
            ReviewState::Ended(past) => {
                let (outcome, first_step) = outcome(&past, &review);
                // The first thing in backticks is always a command to run.
                let cause = because(&format_args!("{outcome}: {}", one_line(&past.reason).replace('`', "")));
                let steps = past.next.iter().map(|step| commands.redirect(step));
                first_step.into_iter().chain(steps).chain(open_findings(&past)).fold(cause, Error::hint)
            }
            ReviewState::Unknown if matches!(blocked.reason, Reason::Failed | Reason::OpenFinding(_)) => {
                because(&blocked.reason).hint(format!(
                    "Run `{review}` to see the findings, fix or dispute them, and run it again."
                ))
            }
            ReviewState::Unknown => because(&blocked.reason).hint(format!("Run `{review}`, then try again.")),
        };
        error.hint(skip)
    }

    fn is_a_release(&self, landing: &Landing) -> bool {
        let Destination::Remote { full_name, .. } = &landing.onto else { return false };
        self.trunk.may_be_retired(full_name.trim_start_matches("refs/heads/"))
    }

    fn review_state(&self, blocked: &Blocked) -> ReviewState {
        let tree = blocked.candidate.tree;
        // A review of the working tree is one of the commit too, if it has only stray files more.
        let only_adds = |working: &ObjectId| {
            *working != tree
                && self
                    .repo
                    .deltas(tree, *working)
                    .is_ok_and(|deltas| deltas.iter().all(|delta| delta.old.is_none()))
        };
        let fuller = self.working_tree.get().copied().flatten().filter(only_adds);
        if self.store.is_being_reviewed(tree) || fuller.is_some_and(|tree| self.store.is_being_reviewed(tree))
        {
            return ReviewState::Running;
        }
        let is_about_the_commit = |past: &PastReview| {
            let mut open = past.findings.iter().filter(|finding| finding.is_open());
            open.any(|finding| self.repo.has_path(tree, &finding.file).unwrap_or(false))
        };
        let bases = blocked.bases();
        let of_fuller = || self.store.last_review(fuller?, &bases).filter(is_about_the_commit);
        match self.store.last_review(tree, &bases).or_else(of_fuller) {
            Some(past)
                if !past.verdict.passes() && !past.next.is_empty() && blocked.reason != Reason::Damaged =>
            {
                ReviewState::Ended(past)
            }
            _ => ReviewState::Unknown,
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
    fn commands(&self, name: Option<&str>, blocked: &Blocked) -> Result<Option<Commands>> {
        let repo = self.repo;
        let commit = blocked.commit();
        // Whether the caller's folder has the same git directory, or the same common one.
        let caller = self.caller.map(Repo::discover);
        let shares = |part: fn(&Repo) -> &Path| match &caller {
            Some(Ok(caller)) => part(caller).canonicalize().ok() == part(repo).canonicalize().ok(),
            Some(Err(_)) => false,
            None => true,
        };
        let mut cd = String::new();
        if !shares(Repo::git_dir) {
            let root = repo.workdir().unwrap_or(repo.git_dir());
            cd = format!("cd {} && ", quote(&root.canonicalize().unwrap_or(root.into()).to_string_lossy()));
        }
        if !repo.is_stored(commit) {
            return self.commands_before_commit(&cd, blocked);
        }
        // git starts pre-push in the worktree that pushes, which may not be where its user is.
        let is_here =
            cd.is_empty() && (self.caller.is_some() || !repo.common_dir().join("worktrees").exists());
        if is_here
            && !blocked.is_forced()
            && repo.head()? == Some(commit)
            && self.stands_for(self.working_tree(), blocked)
        {
            return Ok(Some(Commands::new("", "", "")));
        }
        let name = name.map_or(commit.to_string(), Into::into);
        let cd = if shares(Repo::common_dir) && !name.contains("HEAD") { "" } else { &cd };
        Ok(Some(Commands::new(cd, &format!(" --head {}", word(&name)), &format!(" {}", word(&name)))))
    }

    fn commands_before_commit(&self, cd: &str, blocked: &Blocked) -> Result<Option<Commands>> {
        let repo = self.repo;
        if self.stands_for(self.working_tree(), blocked) {
            return Ok(Some(Commands::new(cd, "", "")));
        }
        let Ok(staged) = repo.staged_tree() else { return Ok(None) };
        let paths: Vec<_> =
            repo.deltas(staged, blocked.candidate.tree)?.into_iter().map(|delta| delta.path).collect();
        let are_printable = paths.iter().all(|path| one_line(path) == *path && !path.contains(['`', '\\']));
        let is_listed = |path: &str, _| paths.binary_search_by(|listed| listed.as_str().cmp(path)).is_ok();
        let staging = if self.stands_for(Some(staged), blocked) {
            String::new()
        } else if self.stands_for(repo.tree_after_adding(|_, is_tracked| is_tracked).ok(), blocked) {
            "git add -u && ".into()
        } else if paths.len() <= MAX_PATHS
            && are_printable
            && self.stands_for(repo.tree_after_adding(is_listed).ok(), blocked)
        {
            // `:/` is the root, from any folder.
            format!("git add {} && ", shell_words::join(paths.iter().map(|path| format!(":/{path}"))))
        } else {
            return Ok(None);
        };
        Ok(Some(Commands::new(&format!("{cd}{staging}"), " --staged", " --staged")))
    }

    fn working_tree(&self) -> Option<ObjectId> {
        *self.working_tree.get_or_init(|| self.repo.working_tree().ok())
    }

    /// Whether a review of `tree` on HEAD would be one of the blocked commit.
    fn stands_for(&self, tree: Option<ObjectId>, blocked: &Blocked) -> bool {
        let has_same_fork = |tips: Vec<ObjectId>| {
            tips == blocked.candidate.tips()
                || self.trunk.fork_point(self.repo, &tips).ok() == Some(blocked.fork)
        };
        tree == Some(blocked.candidate.tree) && self.repo.next_parents().is_ok_and(has_same_fork)
    }
}

/// The predicate of a sentence about what was reviewed, and a step to put before the review's own.
fn outcome(past: &PastReview, review: &str) -> (&'static str, Option<String>) {
    let needs_a_person = past.next.iter().any(|step| step.contains("`gainsay waive "));
    match past.verdict {
        Verdict::Fail => ("failed its review", None),
        Verdict::Refused => (
            "was refused a review",
            Some(format!("Run `{review}` to see why; while it is refused, nothing is sent.")),
        ),
        _ if needs_a_person => ("was reviewed, and awaits a fix or a person", None),
        _ => (
            "has a review that could not finish",
            Some(format!("Run `{review}` again. If it ends the same way:")),
        ),
    }
}

fn open_findings(past: &PastReview) -> impl Iterator<Item = String> {
    past.findings.iter().filter(|finding| finding.is_open()).take(FINDINGS_SHOWN).map(|finding| {
        let claim = &finding.claim[..finding.claim.floor_char_boundary(CLAIM_BYTES)];
        without_commands(&format!("  {} in {}: {claim}", finding.id, finding.file))
    })
}
