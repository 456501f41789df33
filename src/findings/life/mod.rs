//! A finding's life: the one owner of the rules by which it opens, blocks and closes.
//!
//! [`Life::after`] is a pure function from a state and an event to a state, and [`Life::status`] reads
//! that state for one tree. Nothing here sees text, files or git.
//!
//! A finding only ever climbs, from minor to unverified to verified. It is closed by *closings*: rulings
//! in its favour, each tied to the code and the evidence that it was given for. In a tree where enough
//! of them still hold it is closed, and in any other it is open.

mod events;
mod transitions;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

pub use events::{
    Disposition, Event, Evidence, FindingStatus, Observation, Occasion, Presence, Question, Ruling,
    RulingKind, Vote,
};

use super::quoted::Quoted;
use crate::policy::Severity;
use crate::source::Mark;
use crate::store::Approval;

/// For one state of a finding's code.
const DISPUTES: usize = 2;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Life {
    pub(super) stage: Stage,
    /// The worst that anyone has called it.
    pub(super) severity: Severity,
    pub(super) is_anchored: bool,
    /// The models that raised or upheld it.
    pub(super) backers: BTreeSet<Mark>,
    /// The answers that raised it. A stored answer raises it again in every review, and that is no news.
    pub(super) answers: BTreeSet<Mark>,
    /// The versions of the accused lines, and of their file, against which it was raised.
    pub(super) raised_on: BTreeSet<Mark>,
    /// The versions of blocks and files in which it was judged and left standing. It is not judged
    /// again until there is one that is not among them.
    pub(super) examined: BTreeSet<Mark>,
    pub(super) closings: Vec<Closing>,
    pub(super) disputes: Vec<Disputed>,
    pub(super) waiver: Option<Waived>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Stage {
    Minor,
    Unverified,
    Verified,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Closing {
    pub model: Mark,
    pub ground: Ground,
    pub evidence: Option<Quoted>,
    /// The block and the file that it was given for.
    pub block: Mark,
    pub file: Mark,
    /// The other files that bore on it then.
    pub related: BTreeSet<Mark>,
    /// Whether the finding has been raised anew against code that this judge never saw. From then on
    /// it holds only for the code that was judged.
    pub is_overtaken: bool,
    /// Whether the finding was verified by then.
    pub was_verified: bool,
    /// Whether another model has since declined to agree.
    pub is_contested: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Ground {
    Refuted,
    /// An edit, with the accused lines left in place or the evidence as it was.
    Fixed,
    /// The accused lines are gone, and the evidence is what took their place.
    Replaced,
    NoSuchCode,
    AlreadyThere {
        base: Mark,
    },
    Intended {
        intent: Mark,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Disputed {
    pub block: Mark,
    pub rebuttal: Mark,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Waived {
    pub accused: Mark,
    pub severity: Severity,
    pub decision: Approval,
}

impl Default for Life {
    fn default() -> Self {
        Self {
            stage: Stage::Minor,
            severity: Severity::Note,
            is_anchored: false,
            backers: BTreeSet::new(),
            answers: BTreeSet::new(),
            raised_on: BTreeSet::new(),
            examined: BTreeSet::new(),
            closings: Vec::new(),
            disputes: Vec::new(),
            waiver: None,
        }
    }
}

/// What a state means in one tree.
impl Life {
    pub fn status(&self, observed: &Observation) -> FindingStatus {
        let settled = |disposition| FindingStatus { disposition, is_already_there: false, question: None };
        if self.waiver(observed).is_some() {
            return settled(Disposition::Waived);
        }
        if self.stage == Stage::Minor {
            return settled(if self.is_anchored { Disposition::Advisory } else { Disposition::Rejected });
        }
        match self.closed_on(observed) {
            Some(Ground::Refuted) => settled(Disposition::Disputed),
            Some(Ground::Fixed | Ground::Replaced) => settled(Disposition::Fixed),
            Some(Ground::NoSuchCode) => settled(Disposition::Rejected),
            Some(Ground::Intended { .. }) => settled(Disposition::Intended),
            Some(Ground::AlreadyThere { .. }) => {
                FindingStatus { is_already_there: true, ..settled(Disposition::Advisory) }
            }
            None if self.stage == Stage::Verified => {
                FindingStatus { question: self.question(observed), ..settled(Disposition::Verified) }
            }
            None => {
                FindingStatus { question: self.question(observed), ..settled(Disposition::HumanDecision) }
            }
        }
    }

    pub fn severity(&self) -> Severity {
        self.severity
    }

    pub fn is_serious(&self) -> bool {
        self.stage != Stage::Minor
    }

    pub fn is_anchored(&self) -> bool {
        self.is_anchored
    }

    /// Whether it was closed in just this version of its file.
    pub fn was_closed_in(&self, observed: &Observation) -> bool {
        self.closings.iter().any(|closing| closing.file == observed.file)
    }

    /// The waiver, unless the accused lines have changed or the finding has grown more severe.
    pub fn waiver(&self, observed: &Observation) -> Option<&Approval> {
        let waived = self.waiver.as_ref()?;
        let is_same_code = waived.accused == observed.accused || observed.aliases.contains(&waived.accused);
        let is_no_worse = waived.severity >= self.severity.min(Severity::High);
        if is_same_code && is_no_worse { Some(&waived.decision) } else { None }
    }

    /// A model cannot second itself, whether to verify a finding or to close it.
    pub fn may_judge(&self, model: Mark, occasion: Occasion, observed: &Observation) -> bool {
        let is_only_backer = self.stage == Stage::Unverified && self.backers.iter().eq([&model]);
        let is_first_check =
            self.holding(observed).next().is_none() && !matches!(occasion, Occasion::Dispute(_));
        !(self.has_closing_by(model, observed) || (is_only_backer && is_first_check))
    }

    pub fn has_heard(&self, rebuttal: Mark, observed: &Observation) -> bool {
        self.disputes.iter().any(|dispute| dispute.rebuttal == rebuttal && observed.has_block(dispute.block))
    }

    pub fn disputes_left(&self, observed: &Observation) -> usize {
        DISPUTES
            .saturating_sub(self.disputes.iter().filter(|dispute| observed.has_block(dispute.block)).count())
    }

    pub(super) fn quotes(&self) -> impl Iterator<Item = &Quoted> {
        self.closings.iter().filter_map(|closing| closing.evidence.as_ref())
    }

    pub(super) fn was_ever_closed(&self) -> bool {
        !self.closings.is_empty()
    }

    /// What a judge should be asked, if this tree has anything that no judge has seen.
    fn question(&self, observed: &Observation) -> Option<Question> {
        if self.holding(observed).any(|closing| !closing.is_contested) {
            return Some(Question::SecondOpinion);
        }
        let was_intended =
            self.closings.iter().any(|closing| matches!(closing.ground, Ground::Intended { .. }));
        let intent = if was_intended { observed.intent } else { None };
        let mut versions = observed.related.iter().chain([&observed.file]).chain(&intent);
        if versions.all(|version| self.examined.contains(version)) {
            None
        } else if self.examined.is_empty() && self.raised_on.contains(&observed.file) {
            Some(Question::IsItTrue)
        } else {
            Some(Question::IsItStillTrue)
        }
    }

    /// One model can close a finding, unless it is critical or the ground is that it was already there.
    fn closed_on(&self, observed: &Observation) -> Option<Ground> {
        let models: BTreeSet<_> = self.holding(observed).map(|closing| closing.model).collect();
        let mut grounds = self.holding(observed).map(|closing| closing.ground);
        if models.len() >= 2 {
            grounds.next_back()
        } else if self.severity < Severity::Critical {
            grounds.rfind(|ground| !matches!(ground, Ground::AlreadyThere { .. }))
        } else {
            None
        }
    }

    fn holding(&self, observed: &Observation) -> impl DoubleEndedIterator<Item = &Closing> {
        self.closings.iter().filter(|closing| self.holds(closing, observed))
    }

    fn has_closing_by(&self, model: Mark, observed: &Observation) -> bool {
        self.holding(observed).any(|closing| closing.model == model)
    }

    /// A closing lapses when its evidence changes. That of a verified finding lapses with the code
    /// around the accused lines too, for as long as those lines are there.
    fn holds(&self, closing: &Closing, observed: &Observation) -> bool {
        let is_gone = observed.presence == Presence::Gone;
        let is_intact = closing.evidence.as_ref().is_none_or(|quoted| observed.intact.contains(&quoted.id()));
        let is_same_block = observed.has_block(closing.block);
        match closing.ground {
            _ if closing.is_overtaken && !closing.was_given_for(observed) => false,
            Ground::Intended { intent } if observed.intent.is_some_and(|now| now != intent) => false,
            Ground::Intended { .. } if self.severity == Severity::Critical => false,
            Ground::Fixed => is_intact && is_same_block,
            Ground::Replaced => {
                is_intact && is_gone && (is_same_block || !observed.is_block_among(&self.examined))
            }
            _ if closing.was_verified => is_intact && (is_same_block || is_gone),
            _ => is_intact || is_gone,
        }
    }
}

impl Closing {
    /// Whether its judge saw all that it rests on here. A check that is still called may have been gutted.
    /// Those who raised a refuted finding raise it again after any edit, so its own file is left out.
    fn was_given_for(&self, observed: &Observation) -> bool {
        let has_seen_related = observed.related.iter().all(|version| self.related.contains(version));
        match self.ground {
            _ if self.evidence.is_none() => true,
            Ground::Fixed | Ground::Replaced => has_seen_related && self.file == observed.file,
            _ => has_seen_related,
        }
    }
}

impl Observation {
    pub fn has_block(&self, block: Mark) -> bool {
        self.block == block || self.aliases.contains(&block)
    }

    fn is_block_among(&self, versions: &BTreeSet<Mark>) -> bool {
        versions.iter().any(|&version| self.has_block(version))
    }

    fn is_accused_among(&self, versions: &BTreeSet<Mark>) -> bool {
        self.aliases.iter().chain([&self.accused]).any(|version| versions.contains(version))
    }
}

#[cfg(test)]
mod tests;
