//! `gainsay dispute`: repeats the review that showed a finding, with the author's rebuttal for its judge.
//!
//! The stored request is run again, so the dispute meets the code as it is now. All answers are stored,
//! and only the ruling costs a call.

use super::outcome::{Disposition, Report};
use super::stored::StoredReport;
use super::{Dispute, Request, Selector, Workspace, subject, teammates};
use crate::clearance::Dissent;
use crate::error::{Error, Result};
use crate::findings;
use crate::mask::MASK;
use crate::reviewer::Spec;
use crate::ui::Ui;

pub fn dispute(
    workspace: &Workspace,
    id: &str,
    rebuttal: &str,
    mut judges: Vec<Spec>,
    timeout: Option<u64>,
    ui: &Ui,
) -> Result<Report> {
    if let Some((theirs, _)) = teammates::published_forms(workspace, id)?.into_iter().next()
        && !findings::is_remembered(&workspace.store, &theirs.id)?
    {
        let error =
            Error::new(format!("{} is a teammate's finding, and only their clone has its claim", theirs.id));
        return Err(Dissent::Finding(theirs).steps().iter().fold(error, Error::hint));
    }
    let record = findings::find(&workspace.store, id)?.whole()?;
    let id = record.id;
    let Some(StoredReport { mut request, mut report, .. }) =
        StoredReport::load(&workspace.store, &record.last_seen.report)?
    else {
        return Err(
            Error::new("that finding's review is no longer stored").hint("Run `gainsay review` first.")
        );
    };
    match record.last_seen.disposition {
        Disposition::Verified | Disposition::HumanDecision => {}
        // That report may be of another branch, so its verdict says nothing here.
        Disposition::Fixed => {
            return Err(Error::new(format!("{id} was ruled fixed when it was last seen"))
                .hint("Run `gainsay review` to see what is open."));
        }
        closed => {
            report
                .notes
                .push(format!("{id} is {} and blocks nothing, so no reviewer was asked.", closed.as_str()));
            return Ok(report);
        }
    }
    if matches!(&request.subject, Selector::Patch(source) if subject::is_stream(source)) {
        return Err(Error::new("that finding is about a patch from a pipe, which was not kept").hint(
            "Save the patch and run `gainsay review --diff FILE`, which uses the stored answers. Then dispute it again.",
        ));
    }
    // A command that held a secret was stored masked, so it cannot be run again.
    if request.reviewers.iter().any(|spec| spec.as_str().contains(MASK)) {
        request.reviewers = std::mem::take(&mut judges);
    }
    let dispute = Dispute { id, rebuttal: rebuttal.trim().into(), judges };
    super::run(
        workspace,
        &Request { dispute: Some(dispute), timeout: timeout.or(request.timeout), ..request },
        ui,
    )
}
