//! The first round: gets each reviewer's answer on each unit, from the store or by asking.

use std::collections::{BTreeMap, BTreeSet};

use super::answers::{Answers, Raised};
use super::outcome::{self, Coverage, Kind, Omission, Unreviewed};
use super::packet::{Assignment, Extras, Packer, Packet, Unit};
use super::panel::{Ask, Panel};
use super::sources::Sources;
use crate::error::Result;
use crate::reviewer::{Advice, Review};
use crate::text;

pub struct Hearing<'a> {
    pub packer: &'a Packer<'a>,
    pub sources: &'a Sources<'a>,
    /// By seat.
    pub assignments: &'a [Vec<Assignment<'a>>],
    pub answers: Answers<'a>,
}

/// A packet that a reviewer has yet to answer.
pub struct Planned<'a> {
    pub seat: usize,
    pub packet: Packet<'a>,
    about: String,
}

impl<'a> Hearing<'a> {
    fn units(&self, seat: usize) -> impl Iterator<Item = &'a Unit<'a>> + use<'a> {
        self.assignments[seat].iter().flat_map(|assignment| &assignment.units)
    }

    pub fn recall(&mut self, panel: &mut Panel) {
        for (index, seat) in panel.seats.iter_mut().enumerate() {
            for unit in self.units(index) {
                if let Some(stored) = self.answers.recall(unit) {
                    seat.has_stored_answers = true;
                    seat.observed = seat.observed.take().or(stored.observed.clone());
                }
            }
        }
    }

    pub fn has_answered(&self, seat: usize) -> bool {
        self.units(seat).all(|unit| self.answers.get(unit).is_some())
    }

    /// The calls that are still to be made, with the reviewers taking turns.
    pub fn plan(&self, seats: &[usize], extras: &Extras) -> Result<Vec<Planned<'a>>> {
        let mut planned = Vec::new();
        for &seat in seats {
            let mut turn = 0..;
            for assignment in &self.assignments[seat] {
                let missing =
                    assignment.units.iter().filter(|unit| self.answers.get(unit).is_none()).collect();
                for packet in self.packer.packets(assignment, missing, extras)? {
                    let files =
                        text::count(packet.units.iter().filter(|unit| !unit.item.is_notice).count(), "file");
                    let about = match &assignment.lenses[..] {
                        [lens] => format!("{files}, {}", lens.name),
                        _ => files,
                    };
                    planned.push((turn.next(), Planned { seat, packet, about }));
                }
            }
        }
        planned.sort_by_key(|(turn, _)| *turn);
        Ok(planned.into_iter().map(|(_, planned)| planned).collect())
    }

    pub fn hold(&mut self, planned: &[Planned], panel: &mut Panel) -> Result<()> {
        let ask = |Planned { seat, packet, about }: &Planned| Ask {
            seats: vec![*seat],
            prompt: packet.prompt.clone(),
            paths: packet.paths.clone(),
            about: about.clone(),
        };
        let asks: Vec<_> = planned.iter().map(ask).collect();
        let (answers, sources) = (&mut self.answers, self.sources);
        if self.packer.subject.kind != Kind::Issue {
            return panel.ask_all(&asks, |index, _, observed, review: Review| {
                answers.keep(&planned[index].packet, observed, (review.findings, None), sources)
            });
        }
        panel.ask_all(&asks, |index, reviewer, observed, advice: Advice| {
            let Advice {
                findings,
                recommendation,
                alternatives,
                risks,
                contradictions,
                open_decisions,
                acceptance_criteria,
            } = advice;
            let reviewer = reviewer.name().into();
            let advice = outcome::Advice {
                reviewer,
                recommendation,
                alternatives,
                risks,
                contradictions,
                open_decisions,
                acceptance_criteria,
            };
            answers.keep(&planned[index].packet, observed, (findings, Some(advice)), sources)
        })
    }

    /// Which files a quorum of distinct models has answered for, in all of their parts.
    pub fn coverage(&self, panel: &Panel) -> Coverage {
        let mut models = BTreeMap::<&str, BTreeSet<String>>::new();
        for (index, seat) in panel.seats.iter().enumerate() {
            let missing = self.units(index).filter(|unit| self.answers.get(unit).is_none());
            let missing: BTreeSet<_> = missing.map(|unit| &unit.item.key).collect();
            let model = seat.model();
            for item in self.packer.material.items.iter().filter(|item| !missing.contains(&item.key)) {
                models.entry(&item.key).or_default().insert(model.clone());
            }
        }
        let subject = self.packer.subject;
        let mut unreviewed: BTreeMap<_, _> =
            self.packer.material.unreviewed.iter().map(|file| (file.path.clone(), file.reason)).collect();
        let mut reviewed = Vec::new();
        for item in &self.packer.material.items {
            if models.get(&*item.key).map_or(0, BTreeSet::len) < subject.settings.quorum {
                unreviewed.extend(item.paths.iter().map(|path| (path.clone(), Omission::NoQuorum)));
            } else if !item.is_notice && !subject.references.contains(&item.paths[0]) {
                reviewed.push(item.paths[0].clone());
            }
        }
        reviewed.sort();
        Coverage {
            reviewed,
            unreviewed: unreviewed.into_iter().map(|(path, reason)| Unreviewed { path, reason }).collect(),
        }
    }

    /// The seats that have answered anything.
    pub fn heard(&self) -> impl Iterator<Item = usize> {
        (0..self.assignments.len())
            .filter(|&seat| self.units(seat).any(|unit| self.answers.get(unit).is_some()))
    }

    pub fn raised(&self, panel: &Panel) -> Result<Vec<Raised>> {
        let mut raised = Vec::new();
        for (index, seat) in panel.seats.iter().enumerate() {
            raised.extend(self.answers.raised(
                &seat.reviewer,
                &self.units(index).collect::<Vec<_>>(),
                self.sources,
            )?);
        }
        Ok(raised)
    }

    pub fn advice(&self) -> Vec<outcome::Advice> {
        let firsts = self.assignments.iter().flatten().filter_map(|assignment| assignment.units.first());
        firsts.filter_map(|unit| self.answers.get(unit)?.advice.clone()).collect()
    }
}

impl Coverage {
    pub fn lacks_quorum(&self) -> bool {
        self.unreviewed.iter().any(|file| file.reason == Omission::NoQuorum)
    }
}
