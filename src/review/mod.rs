//! The one pipeline. Every kind of review is [`run`], with another subject and other lenses.
//!
//! Each stage returns a value, and only `verdict` makes a verdict.
//!
//! `subject` lists the changed files, and `screening` masks them or refuses. `plan` stops where no call
//! is needed, and otherwise says what to show. `round` gets the answers, `findings` turns them into
//! findings and has those challenged, and `record` stores the report and the stamp. The other files
//! here serve the commands that read or amend a stored review.

pub mod automatic;
mod checks;
mod context;
mod dependencies;
mod dispute;
mod dropped;
mod findings;
mod intent;
pub mod log;
pub mod lookup;
pub mod outcome;
mod plan;
pub mod post;
mod preflight;
mod prescan;
mod prompt;
mod recall;
mod record;
mod remembered_intent;
mod request;
mod round;
mod screening;
mod sources;
pub mod stats;
pub mod status;
mod stop;
mod stored;
pub mod subject;
mod summary;
mod teammates;
mod unreadable;
mod verdict;
mod waive;
mod workspace;

pub use dispute::dispute;
pub use findings::merge;
pub use intent::Intent;
pub use preflight::check_team_file;
pub use recall::recall;
pub use request::{Dispute, Request};
pub use screening::secret_files_in_reach;
pub use stored::last_report;
pub use subject::{Selector, Subject};
pub use waive::{adopt_waivers, waive};
pub use workspace::Workspace;

use self::checks::Checks;
use self::context::Review;
use self::findings::Tracker;
use self::outcome::Report;
use self::plan::Next;
use self::record::ReviewResults;
use self::round::{Panel, Round, Seating};
use self::sources::Sources;
use crate::error::Result;
use crate::guard::Guard;
use crate::ui::Ui;

pub fn run(workspace: &Workspace, request: &Request, ui: &Ui) -> Result<Report> {
    let (policy, subject) = &mut subject::resolve(workspace, request)?;
    if subject.stamps() && !request.dry_run && !request.replays_history {
        adopt_waivers(workspace)?;
    }
    let seating = Seating::new(request, &policy.settings)?;

    let guard = &Guard::new(&policy.settings, &workspace.store)?;
    let screened = screening::screen(workspace, request, subject, policy, guard, &seating)?;
    let sources = &Sources::new(workspace, subject, &screened, guard)?;
    let review = &Review { workspace, request, policy, subject, guard, sources, ui };

    let plan = match plan::make(review, &screened, &seating)? {
        Next::Review(plan) => plan,
        Next::Stop(stop) => return record::stopped(review, screened, verdict::of_stop(review, &stop), stop),
    };
    let mut panel = Panel::new(review, seating)?;
    let mut tracker = Tracker::recall(review, &plan)?;
    let round = Round::prepare(review, &plan, &tracker.open_findings(), &mut panel)?;
    if request.dry_run {
        return record::previewed(review, screened, &plan, round.preview(&panel)?);
    }
    let checks = Checks::start(review)?;
    let answers = round.hold(&mut panel)?;

    tracker.take(&answers)?;
    findings::challenge(review, &plan, &mut tracker, &mut panel)?;

    let results = ReviewResults::gather(review, answers, tracker, checks.finish()?, &panel)?;
    let judgement = verdict::decide(&results.facts());
    record::reviewed(review, screened, &plan, results, judgement, panel)
}
