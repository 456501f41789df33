//! The first round: gets each reviewer's answer on each unit, from the store or by asking.

use std::collections::{BTreeMap, BTreeSet};

use super::answers::{Answers, Raised};
use super::outcome::{self, Coverage, Kind, Omission, Prompt, Report, Unreviewed, Verdict};
use super::packet::{Assignment, Extras, Packer, Packet, Unit};
use super::panel::{Ask, Panel};
use super::sources::Sources;
use crate::error::Result;
use crate::reviewer::{Advice, Review, Reviewer};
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

    /// Finds stored answers. If this very content has passed before, in `earlier`, a reviewer who
    /// failed then is not waited for again.
    pub fn recall(&mut self, panel: &mut Panel, earlier: Option<&Report>) {
        for (index, seat) in panel.seats[..self.assignments.len()].iter_mut().enumerate() {
            for unit in self.units(index) {
                if let Some(stored) = self.answers.recall(unit) {
                    seat.has_stored_answers = true;
                    seat.observed = seat.observed.take().or(stored.observed.clone());
                }
            }
        }
        let passed =
            earlier.filter(|report| report.verdict == Verdict::Pass && !self.coverage(panel).lacks_quorum());
        for failed in passed.iter().flat_map(|report| &report.reviewers) {
            let seat = panel.seats.iter_mut().find(|seat| seat.reviewer.name() == failed.name);
            if let Some((seat, remedy)) = seat.zip(failed.remedy.clone()) {
                seat.sit_out(failed.status.clone(), remedy);
            }
        }
    }

    /// The regular reviewers who have anything left to answer.
    pub fn due(&self, panel: &Panel) -> Vec<usize> {
        let is_behind = |seat| self.units(seat).any(|unit| self.answers.get(unit).is_none());
        panel.regular.clone().filter(|&seat| !panel.seats[seat].is_out() && is_behind(seat)).collect()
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

    /// For a dry run. With no call due, what a new reviewer would be sent is still worth seeing.
    pub fn prompts(&self, planned: &[Planned], panel: &Panel, extras: &Extras) -> Result<Vec<Prompt>> {
        let mut prompts = Vec::<Prompt>::new();
        for Planned { seat, packet, .. } in planned {
            let (name, text) = (panel.seats[*seat].reviewer.name().to_owned(), packet.prompt.as_str());
            match prompts.iter_mut().find(|prompt| prompt.text == text) {
                Some(prompt) => prompt.reviewers.push(name),
                None => prompts.push(Prompt { reviewers: vec![name], text: text.into() }),
            }
        }
        if planned.is_empty() {
            let anyone = Reviewer::parse("anyone=true", &self.packer.subject.settings)?;
            for assignment in &self.packer.assignments(&anyone)? {
                let packets = self.packer.packets(assignment, assignment.units.iter().collect(), extras)?;
                let texts = packets.iter().map(|packet| packet.prompt.as_str().into());
                prompts.extend(texts.map(|text| Prompt { reviewers: Vec::new(), text }));
            }
        }
        Ok(prompts)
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
        panel.ask_all(&asks, |index, reviewer, observed, Advice { findings, counsel }| {
            let advice = outcome::Advice { reviewer: reviewer.name().into(), counsel };
            answers.keep(&planned[index].packet, observed, (findings, Some(advice)), sources)
        })
    }

    /// Which files a quorum of distinct models has answered for, in all of their parts.
    pub fn coverage(&self, panel: &Panel) -> Coverage {
        let mut models = BTreeMap::<&str, BTreeSet<String>>::new();
        for (index, seat) in panel.seats[..self.assignments.len()].iter().enumerate() {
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
        let (notices, files): (Vec<_>, Vec<_>) =
            self.packer.material.items.iter().partition(|item| item.is_notice);
        for item in files.into_iter().chain(notices) {
            // A file that is only named keeps its own reason, unless nothing else shows that answers are missing.
            if item.is_notice && unreviewed.values().any(|reason| *reason == Omission::NoQuorum) {
                break;
            } else if models.get(&*item.key).map_or(0, BTreeSet::len) < subject.settings.quorum {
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

    /// The distinct models that have answered anything, and how many vendors they are from.
    pub fn models_and_vendors(&self, panel: &Panel) -> (Vec<String>, usize) {
        let has_answered = |&seat: &usize| self.units(seat).any(|unit| self.answers.get(unit).is_some());
        let heard = (0..self.assignments.len()).filter(has_answered).map(|seat| &panel.seats[seat]);
        let (models, vendors): (BTreeSet<_>, BTreeSet<_>) =
            heard.map(|seat| (seat.model(), seat.reviewer.vendor())).unzip();
        (models.into_iter().collect(), vendors.len())
    }

    pub fn raised(&self, panel: &Panel) -> Result<Vec<Raised>> {
        let mut raised = Vec::new();
        for (index, seat) in panel.seats[..self.assignments.len()].iter().enumerate() {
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

pub fn describe(planned: &[Planned], panel: &Panel) -> String {
    let bytes: usize = planned.iter().map(|planned| planned.packet.prompt.as_str().len()).sum();
    let names: BTreeSet<_> =
        planned.iter().map(|planned| panel.seats[planned.seat].reviewer.name()).collect();
    let (calls, names) = (text::count(planned.len(), "call"), Vec::from_iter(names).join(", "));
    format!("{calls} to {names}, {} KB in all", bytes.div_ceil(1000))
}

impl Coverage {
    pub fn lacks_quorum(&self) -> bool {
        self.unreviewed.iter().any(|file| file.reason == Omission::NoQuorum)
    }
}
