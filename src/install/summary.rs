//! What install or uninstall tells the user: a line for each file, or in a dry run its diff.

use super::draft::DraftFile;
use super::layout::Layout;
use super::plan::InstallPlan;
use super::relays;

/// What was done, or in a dry run would be.
pub struct InstallSummary {
    /// A line for each file, or in a dry run its diff.
    pub changes: Vec<String>,
    pub notes: Vec<String>,
}

impl InstallSummary {
    pub(super) fn of(plan: &InstallPlan, layout: &Layout, dry_run: bool) -> Self {
        let mut changes = Vec::new();
        for file in plan.draft.changes() {
            if dry_run {
                changes.push(file.diff(&layout.show(&file.path)).trim_end().into());
            } else {
                changes.push(describe(file, plan, layout));
            }
        }
        // The relays are many files, and get one line.
        changes.dedup();
        Self { changes, notes: plan.notes.clone() }
    }
}

fn describe(file: &DraftFile, plan: &InstallPlan, layout: &Layout) -> String {
    let verb = match (&file.before, &file.after) {
        (None, _) => "Created",
        (_, None) => "Removed",
        (Some(before), Some(after)) if after.len() < before.len() && !plan.undone.is_empty() => {
            "Took our part out of"
        }
        _ => "Updated",
    };
    let relays = relays::relay_folder(layout);
    if file.path.starts_with(&relays) {
        format!("{verb} relays to your own hooks in {}", layout.show(&relays))
    } else {
        format!("{verb} {}", layout.show(&file.path))
    }
}
