//! `gainsay review`: turns the flags into a request, and prints or posts the report.
//!
//! The flags that most people need come first and have no heading. `-h` leaves out the rare ones, which
//! `--help` lists last.

use std::path::PathBuf;

use super::output::Output;
use super::values;
use crate::error::{Context, Error, Result};
use crate::policy::Posture;
use crate::report;
use crate::review::outcome::Report;
use crate::review::post::{PostTarget, Wording};
use crate::review::subject::STDIN;
use crate::review::{self, Intent, Request, Selector, Workspace, automatic};
use crate::ui::Ui;

/// Send a change to independent models, check their findings, and stamp the verdict
///
/// By default the change is everything from the fork point to the working tree, untracked files
/// included. Exits 0 for pass or exempt, 1 fail, 2 error, 3 inconclusive, 4 refused by the guard,
/// 5 nothing to review.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gainsay review                    Review this branch with the CLIs on PATH
  gainsay review --head feature     Review a branch that is not checked out
  gainsay review --pr 7 --post      Review a pull request, and comment on it
  gainsay review --design plan.md   Review a design before it is built
  gainsay review --dry-run          See what would be sent
  gainsay review --reviewer claude:opus --reviewer claude:sonnet")]
pub struct Args {
    /// What the change is for, as text or @FILE. Reviewers check that it achieves that, and later
    /// reviews remember it
    #[arg(long, value_name = "TEXT")]
    intent: Option<String>,
    /// claude, codex, gemini, copilot, grok, opencode or agy, each also as NAME:MODEL; ollama:MODEL; or
    /// NAME=COMMAND
    #[arg(long = "reviewer", value_name = "SPEC")]
    reviewers: Vec<String>,
    /// Print the range and the masked prompts, and start no reviewer
    #[arg(long)]
    dry_run: bool,
    /// Go ahead even if that takes more calls or tokens than the budget
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    subject: SubjectArgs,
    #[command(flatten)]
    output: Output,
    /// Put the report on the pull request or issue, in one comment that later runs update
    #[arg(long, conflicts_with = "dry_run", help_heading = GITHUB)]
    post: bool,
    #[command(flatten)]
    tuning: TuningArgs,
}

const GITHUB: &str = "On GitHub";
const OTHER_SUBJECTS: &str = "Other things to review, which give the gate no verdict";

#[derive(clap::Args)]
#[command(next_help_heading = "Rarely needed")]
struct TuningArgs {
    /// One call to each reviewer for each lens
    #[arg(long, hide_short_help = true)]
    full: bool,
    /// All lenses in one call to each reviewer (the default)
    #[arg(long, conflicts_with = "full", hide_short_help = true)]
    quick: bool,
    /// Use only these lenses. Leaving out a usual one makes the review partial
    #[arg(long = "lens", value_name = "NAME", value_delimiter = ',', hide_short_help = true)]
    lenses: Vec<String>,
    /// What must always hold in this project [default: INVARIANTS.md or its kin, from trunk]
    #[arg(long, value_name = "FILE", hide_short_help = true)]
    invariants: Option<PathBuf>,
    /// What reviewers may see, and where they may run
    #[arg(long, value_enum, value_name = "POSTURE", hide_short_help = true)]
    egress: Option<Posture>,
    /// Run no linter
    #[arg(long, hide_short_help = true)]
    no_prescan: bool,
    /// Have one reviewer write a summary paragraph. It cannot change the verdict
    #[arg(long, hide_short_help = true)]
    synthesize: bool,
    /// The deadline for each call [default: 600]
    #[arg(long, value_name = "SECONDS", value_parser = values::seconds(), hide_short_help = true)]
    timeout: Option<u64>,
    /// How many calls to make at once [default: 4]
    #[arg(long, value_name = "N", hide_short_help = true)]
    max_agents: Option<std::num::NonZeroUsize>,
    /// For an agent that was not asked: run only where the settings allow it, within a budget
    #[arg(long, conflicts_with = "post", hide_short_help = true)]
    automatic: bool,
    /// Whose budget `--automatic` spends [default: the agent's session id]
    #[arg(long, value_name = "ID", requires = "automatic", hide_short_help = true)]
    conversation: Option<String>,
}

#[derive(clap::Args)]
struct SubjectArgs {
    /// Start from where the change left REF, not from the fork point
    #[arg(long, value_name = "REF", conflicts_with_all = ["since", "diff", "files", "folders", "designs", "pr", "issue"])]
    base: Option<String>,
    /// Review a commit, not the working tree
    #[arg(long, value_name = "REV", group = "subject")]
    head: Option<String>,
    /// Review what is staged
    #[arg(long, group = "subject")]
    staged: bool,
    /// Review a pull request, through gh, without checking it out
    #[arg(long, value_name = "N", value_parser = number, group = "subject", help_heading = GITHUB)]
    pr: Option<u64>,
    /// Also show reviewers the pull request's description and comments
    #[arg(long, help_heading = GITHUB)]
    discussion: bool,
    /// Get advice on an issue, through gh
    #[arg(long, value_name = "N", value_parser = number, group = "subject", help_heading = GITHUB)]
    issue: Option<u64>,
    /// Only what came after REV
    #[arg(long, value_name = "REV", group = "subject", help_heading = OTHER_SUBJECTS)]
    since: Option<String>,
    /// A unified diff; `-` reads it from stdin
    #[arg(long, value_name = "FILE", group = "subject", help_heading = OTHER_SUBJECTS)]
    diff: Option<String>,
    /// Whole files
    #[arg(long = "file", value_name = "PATH", num_args = 1.., conflicts_with = "subject", help_heading = OTHER_SUBJECTS)]
    files: Vec<String>,
    /// All that is in a folder and not ignored
    #[arg(long = "dir", value_name = "DIR", num_args = 1.., conflicts_with = "subject", help_heading = OTHER_SUBJECTS)]
    folders: Vec<String>,
    /// Design documents
    #[arg(long = "design", value_name = "FILE", num_args = 1.., group = "subject", help_heading = OTHER_SUBJECTS)]
    designs: Vec<String>,
    /// Sources that the design rests on
    #[arg(long = "with", value_name = "FILE", num_args = 1.., help_heading = OTHER_SUBJECTS)]
    sources: Vec<String>,
}

impl SubjectArgs {
    fn selector(&self) -> Result<Selector> {
        // clap waives `requires` when the required flag conflicts with one that is present.
        if self.designs.is_empty() && !self.sources.is_empty() {
            return Err(misuse("--with", "--design FILE"));
        }
        if self.discussion && self.pr.or(self.issue).is_none() {
            return Err(misuse("--discussion", "--pr N"));
        }
        let base = self.base.clone();
        let all = |paths: &[String]| paths.iter().map(|path| absolute(path)).collect::<Result<Vec<_>>>();
        Ok(match self {
            Self { head: Some(revision), .. } => Selector::Head { revision: revision.clone(), base },
            Self { since: Some(revision), .. } => Selector::Since(revision.clone()),
            Self { staged: true, .. } => Selector::Staged { base },
            Self { diff: Some(source), .. } if source == STDIN => Selector::Patch(STDIN.into()),
            Self { diff: Some(path), .. } => Selector::Patch(absolute(path)?),
            Self { pr: Some(number), .. } => {
                Selector::PullRequest { number: *number, with_discussion: self.discussion }
            }
            Self { issue: Some(number), .. } => Selector::Issue(*number),
            Self { designs, sources, .. } if !designs.is_empty() => {
                Selector::Design { documents: all(designs)?, sources: all(sources)? }
            }
            Self { files, folders, .. } if files.len() + folders.len() > 0 => {
                Selector::Files { files: all(files)?, folders: all(folders)? }
            }
            Self { .. } => Selector::Working { base },
        })
    }
}

fn absolute(path: &str) -> Result<String> {
    let whole = std::path::absolute(path).hint(format_args!("cannot read `{path}`"), "Check the path.")?;
    // Without a last slash, which would make a link pass for its target.
    Ok(PathBuf::from_iter(&whole).display().to_string())
}

fn number(text: &str) -> Result<u64, &'static str> {
    let number = text.trim().trim_start_matches('#').parse().ok();
    number.filter(|number| *number > 0).ok_or("give its number, such as 7; for another project, set GH_REPO")
}

fn misuse(flag: &str, needed: &str) -> Error {
    Error::new(format!("`{flag}` goes with `{needed}`")).hint("Run `gainsay help review`.")
}

impl Args {
    fn request(&self, workspace: &Workspace) -> Result<Request> {
        let tuning = &self.tuning;
        let conversation = if tuning.automatic {
            Some(automatic::conversation(tuning.conversation.as_deref())?)
        } else {
            None
        };
        Ok(Request {
            subject: self.subject.selector()?,
            reviewers: self.reviewers.iter().map(|spec| spec.parse()).collect::<Result<_>>()?,
            intent: self.intent.as_ref().map(|intent| Intent::read(intent, workspace)).transpose()?,
            invariants: tuning
                .invariants
                .as_ref()
                .map(std::path::absolute)
                .transpose()
                .context("--invariants")?,
            lenses: tuning.lenses.clone(),
            full: tuning.full,
            no_prescan: tuning.no_prescan,
            egress: tuning.egress,
            timeout: tuning.timeout,
            max_agents: tuning.max_agents.map(usize::from),
            yes: self.yes,
            dry_run: self.dry_run,
            synthesize: tuning.synthesize,
            automatic: conversation,
            dispute: None,
            replays_history: false,
        })
    }
}

pub fn run(args: &Args, ui: &Ui) -> Result<u8> {
    let mut posted = Ok(());
    let code = args.output.show(ui, || {
        let workspace = Workspace::current()?;
        let request = args.request(&workspace)?;
        let target = PostTarget::of(&request.subject);
        if args.post && target.is_none() {
            return Err(misuse("--post", "--pr N` or `--issue N"));
        }
        let mut report = review::run(&workspace, &request, ui)?;
        if let Some(target) = target
            && PostTarget::takes(&report)
        {
            let again = request.again(&["--post"]);
            if args.post {
                posted = post(&target, &workspace, &mut report, &again);
            } else {
                report.notes.push(format!("Nothing was posted. To post this, run {again}."));
            }
        }
        Ok(report)
    })?;
    // The report is printed first: a failed post must not lose it.
    posted?;
    Ok(code)
}

/// `again` is the command that would try once more.
fn post(target: &PostTarget, workspace: &Workspace, report: &mut Report, again: &str) -> Result<()> {
    let wording = Wording { summary: report::markdown_comment, finding: report::markdown_finding };
    let done = target
        .post(workspace, report, &wording)
        .map_err(|error| error.hint(format!("The review is stored. To post it, run {again}.")))?;
    report.notes.push(done);
    Ok(())
}
