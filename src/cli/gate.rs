//! `gainsay gate`: reads a hook's input, and gets the gate's answer within a deadline.
//!
//! Hosts let a command through when its hook hangs or crashes. So the gate runs on a thread of its own,
//! and a timeout or a panic there is a block.

use std::ffi::OsString;
use std::io::Read;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use super::panics;
use crate::error::{Context, Error, Result};
use crate::gate::{self, Asker, Denial, Gate, Project, Reach};
use crate::git::Repo;
use crate::ui::Ui;
use crate::{install, platform, text};

/// An agent waits 30 seconds for its hook, and some then run the command.
const AGENT_DEADLINE: Duration = Duration::from_secs(20);
/// git and scripts wait for as long as it takes, and a first push has a whole history to scan.
const DEADLINE: Duration = Duration::from_secs(30 * 60);
/// Only the part that is used costs memory. It holds the deepest recursion that the limits allow.
const STACK_BYTES: usize = 128 << 20;
const MAX_INPUT_BYTES: u64 = 64 << 20;

/// Check that work is cleared to land: exit 0, or 2 with the reason.
///
/// With no option, it compares the stamped verdict with the working tree. With --rev, it prints a line
/// for each acceptance or waiver that it relies on. It never calls a model.
#[derive(clap::Args, Default)]
#[command(after_help = "\
Examples:
  gainsay gate                                  Has the working tree passed review?
  gainsay gate --rev HEAD --onto origin/main    May this commit be merged?")]
pub struct Args {
    /// Judge what a hook is given on stdin.
    #[arg(long, value_name = "HOOK", conflicts_with_all = ["rev", "onto"])]
    hook: Option<Hook>,
    /// With `--hook agent`: act only in repositories that have asked for gainsay.
    #[arg(long, requires = "hook")]
    if_asked: bool,
    /// Judge this commit.
    #[arg(long, value_name = "REV", requires = "onto")]
    rev: Option<String>,
    /// The branch that it would land on.
    #[arg(long, value_name = "REF", requires = "rev")]
    onto: Option<String>,
    /// What git passes to pre-push.
    #[arg(value_names = ["REMOTE", "URL"], num_args = 0..=2, requires = "hook")]
    remote: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Hook {
    /// An agent's tool call, as JSON.
    Agent,
    /// git's ref lines.
    PrePush,
    /// git's ref lines on a server.
    PreReceive,
}

impl Args {
    /// Reads the exact lines that the installed hooks run.
    pub fn from_hook_line(words: impl Iterator<Item = OsString>) -> Option<Self> {
        let words: Vec<_> = words.map(|word| word.to_string_lossy().into_owned()).collect();
        let agent = Self { hook: Some(Hook::Agent), ..Self::default() };
        match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["gate", "--hook", "agent"] => Some(agent),
            ["gate", "--hook", "agent", "--if-asked"] => Some(Self { if_asked: true, ..agent }),
            ["gate", "--hook", "pre-push", remote, url] => Some(Self {
                hook: Some(Hook::PrePush),
                remote: vec![remote.into(), url.into()],
                ..Self::default()
            }),
            _ => None,
        }
    }
}

pub fn run(args: &Args, ui: &Ui) -> Result<u8> {
    let deadline = Instant::now() + DEADLINE;
    match (args.hook, args.rev.clone().zip(args.onto.clone())) {
        (Some(Hook::Agent), _) => {
            answer_agent(if args.if_asked { Reach::WhereAsked } else { Reach::Project }, ui)
        }
        (Some(Hook::PrePush), _) => {
            let remote = args.remote.first().cloned().unwrap_or("origin".into());
            let url = args.remote.get(1).unwrap_or(&remote).clone();
            within(deadline, move || gate::pre_push::judge(&remote, &url, &input(deadline)?))
        }
        (Some(Hook::PreReceive), _) => within(deadline, move || gate::pre_receive::judge(&input(deadline)?)),
        (None, Some((rev, onto))) => within(deadline, move || {
            Gate::new(&Project::new(Repo::current()?), Asker::Question).judge_revision(&rev, &onto)
        }),
        (None, None) => within(deadline, || {
            Gate::new(&Project::new(Repo::current()?), Asker::Question).judge_working_tree()
        }),
    }?;
    Ok(0)
}

/// Judges a tool call, and gives a block in the form that the calling agent shows to its model.
fn answer_agent(reach: Reach, ui: &Ui) -> Result<()> {
    let deadline = Instant::now() + AGENT_DEADLINE;
    let input = input(deadline)?;
    let judged = panics::guarded(|| match gate::agent::read(&input, reach)? {
        Some(call) => within(deadline, move || gate::agent::judge(call, reach, install::has_pre_push)),
        None => Ok(()),
    });
    let Err(block) = judged else { return Ok(()) };
    let denial = Denial::for_caller(&input);
    if let Some(document) = denial.document(&block) {
        ui.document(&document);
    }
    if denial == Denial::Json { Ok(()) } else { Err(block) }
}

fn input(deadline: Instant) -> Result<String> {
    let mut bytes = Vec::new();
    let read = platform::StdinUntil(deadline).take(MAX_INPUT_BYTES).read_to_end(&mut bytes).hint(
        "blocked: cannot read the hook's input",
        "Try again. If it keeps happening, run `gainsay doctor`.",
    )?;
    if read as u64 == MAX_INPUT_BYTES {
        return Err(Error::new(format!("blocked: the hook's input is over {} MB.", MAX_INPUT_BYTES >> 20))
            .hint("Do this in smaller steps."));
    }
    Ok(text::decode(&bytes).into_owned())
}

/// Runs `work` on a deep stack, and gives up on it at the deadline.
fn within(deadline: Instant, work: impl FnOnce() -> Result<()> + Send + 'static) -> Result<()> {
    let (sender, receiver) = mpsc::sync_channel(1);
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    thread.spawn(move || sender.send(panics::guarded(work))).context("cannot start the gate")?;
    receiver.recv_timeout(deadline.saturating_duration_since(Instant::now())).unwrap_or_else(|_| {
        Err(Error::new("blocked: the gate had no answer by its deadline.")
            .hint("Run the landing as a command of its own. If it is still slow, run `git maintenance run`."))
    })
}
