//! How strict a review was, for a team to compare with its policy.

use super::brief::Brief;
use super::outcome::{Omission, Report};
use super::verdict::Circumstances;
use super::{Subject, material};
use crate::change::FileChange;
use crate::store::Terms;

pub fn of(subject: &Subject, report: &Report, circumstances: &Circumstances, brief: &Brief) -> Terms {
    let settings = &subject.settings;
    let paths = |wanted: &dyn Fn(&FileChange) -> bool| {
        subject.files.iter().filter(|file| wanted(file)).map(|file| file.path.clone()).collect()
    };
    let is_skipped = |file: &FileChange| match material::omission(file, subject) {
        // No setting would have had a model read a binary file.
        Some(Omission::Exempt | Omission::Generated) => {
            file.new.as_ref().or(file.old.as_ref()).is_some_and(|side| side.text().is_some())
        }
        Some(Omission::Withheld) => settings.withheld.matches_path(&file.path),
        _ => false,
    };
    let all_answered = report.reviewers.iter().all(|reviewer| reviewer.status == "ok");
    Terms {
        quorum: if all_answered { circumstances.models.len() } else { circumstances.quorum },
        serious: settings.serious,
        skipped: paths(&is_skipped),
        high_risk: paths(&|file| material::is_high_risk(file, settings)),
        replaced_invariants: brief.replaces_invariants,
    }
}
