//! `gainsay accept`: a person's override for one tree, which must work when nothing else does.

use super::values;
use crate::clearance::Candidate;
use crate::error::Result;
use crate::git::Repo;
use crate::mask::Masked;
use crate::policy::Trunk;
use crate::store::{self, Acceptance, Approval, Store};
use crate::text::one_line;
use crate::ui::Ui;

/// For a person: let one tree land without a passing review
///
/// Who, when and why are recorded, and shown wherever the verdict is. It needs no network, reviewer
/// or valid settings, and it does not let a secret be pushed. The agent hook blocks an agent from
/// running this.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gainsay accept --reason 'Reviewers are down, and this ends the outage'
  gainsay accept main~1 --reason 'Rewind main to drop a bad merge'")]
pub struct Args {
    /// The commit whose tree to accept [default: the working tree].
    rev: Option<String>,
    /// Accept the tree that is staged.
    #[arg(long, conflicts_with = "rev")]
    staged: bool,
    /// Why it may land.
    #[arg(long, value_name = "TEXT", value_parser = values::reason)]
    reason: String,
}

pub fn run(args: &Args, ui: &Ui) -> Result<u8> {
    let repo = Repo::current()?;
    let (subject, candidate) = match &args.rev {
        Some(rev) => (rev.as_str(), Candidate::of_commit(&repo, repo.commit_named(rev)?)?),
        None if args.staged => ("what is staged", Candidate::on_head(&repo, repo.staged_tree()?)?),
        None => ("the working tree", Candidate::on_head(&repo, repo.working_tree()?)?),
    };
    // An acceptance must work when nothing else does. Without these it allows less, never more.
    let trunk = Trunk::despite_settings(&repo).ok();
    let base = trunk.and_then(|trunk| trunk.fork_point(&repo, candidate.tips()).ok());
    let settled = base.is_some() && base == candidate.commit;
    let reason = Masked::text(&args.reason).as_str().into();
    let decision = Approval { by: repo.user(), time: store::now(), reason };
    Store::of(&repo).accept(&Acceptance { tree: candidate.tree, settled, base, decision })?;
    ui.say(format_args!(
        "Accepted {}. That change may land, also after a clean rebase; any edit needs a review.",
        one_line(subject)
    ));
    Ok(0)
}
