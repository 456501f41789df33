//! Counts the models that have answered for each file.
//!
//! A file is reviewed only if a quorum of distinct models has each answered for all of its parts. This
//! is what keeps a missing, broken or lone reviewer from making a pass.

use std::collections::{BTreeMap, BTreeSet};

use super::panel::Panel;
use crate::review::Round;
use crate::review::context::Review;
use crate::review::outcome::{Coverage, Omission, Unreviewed};
use crate::review::prompt::ItemKind;

impl Round<'_> {
    /// For each item, how many distinct models have answered for all of it.
    pub(super) fn models_by_item(&self, panel: &Panel) -> Vec<usize> {
        // For each item, and each seat that has answered for all of it, the models that did.
        let mut answered = vec![Vec::<BTreeSet<String>>::new(); self.plan.prepared.items.len()];
        for (position, seat) in panel.seats.iter().enumerate() {
            let mut models = BTreeMap::<usize, Option<BTreeSet<String>>>::new();
            for unit in self.units(position) {
                let of_item = models.entry(unit.position).or_insert(Some(BTreeSet::new()));
                match (self.stored.get(unit), of_item.as_mut()) {
                    (Some(stored), Some(known)) => {
                        known.insert(seat.reviewer.model_key(stored.observed.as_deref()));
                    }
                    _ => *of_item = None,
                }
            }
            for (item, models) in models {
                answered[item].extend(models);
            }
        }
        answered.into_iter().map(independent).collect()
    }

    pub(super) fn coverage(&self, panel: &Panel) -> Coverage {
        let Review { subject, policy, .. } = *self.review;
        let prepared = &self.plan.prepared;
        let mut unreviewed: BTreeMap<_, _> =
            prepared.unreviewed.iter().map(|file| (&file.path, file.clone())).collect();
        let mut reviewed = Vec::new();
        for (item, models) in prepared.items.iter().zip(self.models_by_item(panel)) {
            if models < policy.settings.quorum {
                unreviewed
                    .extend(item.paths.iter().map(|path| (path, Unreviewed::new(path, Omission::NoQuorum))));
            } else if item.kind == ItemKind::Read && !subject.references.contains(&item.paths[0]) {
                reviewed.push(item.paths[0].clone());
            }
        }
        reviewed.sort();
        Coverage { reviewed, unreviewed: unreviewed.into_values().collect() }
    }
}

/// How many of these seats share no model. A client may fall back to another model between two parts of
/// a file, and then its seat has two.
fn independent(seats: Vec<BTreeSet<String>>) -> usize {
    let mut used = BTreeSet::new();
    let mut count = 0;
    for models in seats {
        if used.is_disjoint(&models) {
            used.extend(models);
            count += 1;
        }
    }
    count
}
