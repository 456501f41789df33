//! gainsay's own commands: those that are for people, and the review that comes before a push.
//!
//! An agent must not accept its own work, waive a finding or weaken the gate, so those commands are a
//! doubt. After a `review` in the same line, a push is left to pre-push, which will see that review's
//! verdict.

use super::doubt::{Doubt, Walked};
use super::options::{Options, is_among};
use super::repos::Repos;
use super::state::LineState;
use super::unknown::{UNKNOWN, known};
use super::view::RepoView;
use crate::gate::project::Reach;
use crate::policy::Posture;

const SPEC: &str =
    "h|help reason= dry-run end for= ungated= egress= reviewer= invariants= skill-only agent= user";

pub fn run(args: &[String], repos: &Repos, state: &mut LineState) -> Walked<()> {
    let options = Options::parse(args, SPEC);
    let is_for_people = match options.operand(0) {
        _ if options.has("help") => false,
        Some(verb) if is_among(verb, "accept waive") || known(verb).is_none() => true,
        _ if options.has("dry-run") => false,
        Some("pause") => !options.has("end"),
        Some("uninstall") => true,
        Some("install") => weakens(&options, repos, state)?,
        Some("review") => {
            state.disk.reviewed = true;
            false
        }
        _ => false,
    };
    if is_for_people {
        // A user's hook must learn in which repository this is run.
        if repos.caller.reach == Reach::WhereAsked && !options.has("user") {
            let view = RepoView::at(repos, state)?;
            if repos.is_foreign(&view.project, &[])? {
                return Ok(());
            }
        }
        return Err(Doubt::ForPeople.into());
    }
    state.print(UNKNOWN);
    Ok(())
}

/// Whether `install` would save a setting that gates less, shows more, or lets any program be a reviewer.
fn weakens(options: &Options, repos: &Repos, state: &mut LineState) -> Walked<bool> {
    let has_unknown_words = options.operands.iter().any(|word| known(word).is_none());
    let has_custom_reviewer =
        options.values("reviewer").any(|spec| known(spec).is_none_or(|spec| spec.contains('=')));
    if options.has("ungated invariants skill-only") || has_custom_reviewer || has_unknown_words {
        return Ok(true);
    }
    let Some(posture) = options.value("egress") else { return Ok(false) };
    let as_strict = match RepoView::at(repos, state)?.project.trunk()?.settings.egress {
        Posture::LocalOnly => "local-only",
        Posture::CloudDiffOnly => "local-only cloud-diff-only",
        Posture::CloudScrub => "local-only cloud-diff-only cloud+scrub",
    };
    Ok(!is_among(posture, as_strict))
}
