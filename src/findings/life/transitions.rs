//! How each event changes a finding's life.
//!
//! A raise can only add backers and severity. A ruling closes only on a ground that its evidence
//! supports, and otherwise leaves the finding standing. What the result means in a tree is read by
//! [`Life::status`].

use std::collections::BTreeSet;

use super::{
    Closing, Disputed, Event, Evidence, Ground, Life, Observation, Occasion, Presence, Ruling, RulingKind,
    Stage, Vote, Waived,
};
use crate::policy::Severity;
use crate::source::Mark;

impl Life {
    #[must_use]
    pub fn after(mut self, event: Event, observed: &Observation) -> Self {
        self.is_anchored |= observed.presence == Presence::Here;
        match event {
            Event::Raised { votes, severity, serious, base } => {
                self.severity = self.severity.max(severity);
                if self.stage == Stage::Minor && self.severity >= serious {
                    self.stage = Stage::Unverified;
                }
                match self.stage {
                    Stage::Minor => {}
                    Stage::Unverified => self.raise(&votes, base, observed),
                    Stage::Verified => self.raise_again(&votes, severity >= serious, observed),
                }
                self.answers.extend(votes.iter().map(|vote| vote.answer));
            }
            Event::Ruled(ruling) => self.rule(ruling, observed),
            Event::Waived(decision) => {
                self.waiver = Some(Waived { accused: observed.accused, severity: self.severity, decision });
            }
        }
        self
    }

    /// For a finding that is not verified yet.
    fn raise(&mut self, votes: &[Vote], base: Mark, observed: &Observation) {
        // A dismissal answers the claim about that code, and "already there" is true of one base only.
        self.closings.retain(|closing| match closing.ground {
            Ground::AlreadyThere { base: earlier } => earlier == base && !observed.is_on_edit,
            _ => observed.has_block(closing.block),
        });
        self.raised_on.extend([observed.accused, observed.file]);
        for vote in votes {
            self.backers.insert(vote.model);
            if vote.says_already_there && !observed.is_on_edit && !self.has_closing_by(vote.model, observed) {
                self.close(vote.model, Ground::AlreadyThere { base }, None, observed);
            }
        }
        if !self.status(observed).is_already_there {
            self.verify_if_agreed(observed);
        }
    }

    /// Two models who find it in edited code have ruled on that edit. They may be stored answers,
    /// which know nothing of edits to other files.
    fn raise_again(&mut self, votes: &[Vote], is_serious: bool, observed: &Observation) {
        if is_serious && votes.iter().any(|vote| !self.answers.contains(&vote.answer)) {
            for closing in &mut self.closings {
                closing.is_overtaken |= !closing.was_given_for(observed);
            }
        }
        let models: BTreeSet<_> = votes.iter().map(|vote| vote.model).collect();
        if models.len() >= 2 && observed.presence == Presence::Here {
            self.raised_on.extend([observed.accused, observed.file]);
            self.examined.extend([observed.block, observed.file]);
        }
        self.backers.extend(models);
    }

    fn verify_if_agreed(&mut self, observed: &Observation) {
        if self.stage == Stage::Unverified && self.backers.len() >= 2 && self.is_anchored {
            self.stage = Stage::Verified;
            self.closings.clear();
            self.leave_standing(observed);
        }
    }

    fn rule(&mut self, ruling: Ruling, observed: &Observation) {
        if !self.may_judge(ruling.model, ruling.occasion, observed) {
            return;
        }
        if let Occasion::Dispute(rebuttal) = ruling.occasion
            && !self.has_heard(rebuttal, observed)
        {
            if self.disputes_left(observed) == 0 {
                return;
            }
            self.disputes.push(Disputed { block: observed.block, rebuttal });
        }
        if ruling.kind == RulingKind::Upheld {
            self.backers.insert(ruling.model);
            self.verify_if_agreed(observed);
            self.leave_standing(observed);
        } else if let Some(ground) = self.ground_of(&ruling, observed) {
            let needs_evidence = matches!(ground, Ground::Refuted | Ground::Fixed | Ground::Replaced);
            let evidence = if needs_evidence { ruling.evidence } else { None };
            self.close(ruling.model, ground, evidence, observed);
        } else if ruling.occasion != Occasion::InReview {
            self.leave_standing(observed);
        }
    }

    /// On what ground a ruling counts towards closing the finding, if it does.
    fn ground_of(&self, ruling: &Ruling, observed: &Observation) -> Option<Ground> {
        let is_asked = self.stage == Stage::Unverified || matches!(ruling.occasion, Occasion::Dispute(_));
        let is_due = is_asked || self.question(observed).is_some();
        match ruling.kind {
            RulingKind::Upheld => None,
            RulingKind::PreExisting => {
                let is_possible = is_due && !observed.is_on_edit && observed.presence == Presence::Here;
                if is_possible { Some(Ground::AlreadyThere { base: ruling.base }) } else { None }
            }
            RulingKind::Intended => {
                let is_allowed = is_due && self.severity < Severity::Critical && !ruling.breaks_written_rule;
                if is_allowed { Some(Ground::Intended { intent: observed.intent? }) } else { None }
            }
            RulingKind::Refuted | RulingKind::Fixed if !self.is_anchored && self.backers.len() < 2 => {
                Some(Ground::NoSuchCode)
            }
            RulingKind::Refuted | RulingKind::Fixed => {
                let evidence = ruling.evidence.as_ref()?;
                if self.stage == Stage::Verified && !self.admits(evidence, observed) {
                    return None;
                }
                if !is_asked && !self.is_news(evidence, observed) {
                    return None;
                }
                let is_edited = evidence.is_later || !self.raised_on.contains(&observed.file);
                Some(match observed.presence {
                    _ if ruling.kind == RulingKind::Refuted || !is_edited => Ground::Refuted,
                    Presence::Gone if evidence.is_later => Ground::Replaced,
                    _ => Ground::Fixed,
                })
            }
        }
    }

    /// Against a verified finding, evidence must be an edit to code, or lie outside the accused lines.
    fn admits(&self, evidence: &Evidence, observed: &Observation) -> bool {
        if evidence.is_comment {
            !evidence.is_edit
        } else if evidence.is_accused {
            !observed.is_accused_among(&self.raised_on)
        } else {
            evidence.is_later || !evidence.is_removed
        }
    }

    /// Outside a dispute, a ruling must rest on something that no earlier judge had. Otherwise any edit
    /// to the file, or another panel, would be one more roll of the dice.
    fn is_news(&self, evidence: &Evidence, observed: &Observation) -> bool {
        if evidence.is_comment {
            return false;
        }
        let is_block_new =
            !observed.is_block_among(&self.examined) && !self.examined.contains(&observed.file);
        let is_edit_new = evidence.is_later && !self.examined.contains(&evidence.file);
        let was_closed_before = self.was_ever_closed() && self.question(observed).is_some();
        is_block_new || is_edit_new || was_closed_before
    }

    fn close(&mut self, model: Mark, ground: Ground, evidence: Option<Evidence>, observed: &Observation) {
        self.closings.push(Closing {
            model,
            ground,
            block: observed.block,
            file: observed.file,
            related: observed
                .related
                .iter()
                .copied()
                .chain(evidence.as_ref().map(|quote| quote.file))
                .collect(),
            evidence: evidence.map(|evidence| evidence.quoted),
            is_overtaken: false,
            was_verified: self.stage == Stage::Verified,
            is_contested: false,
        });
    }

    /// Records that it was judged here and not closed, so that the same code is not judged again.
    fn leave_standing(&mut self, observed: &Observation) {
        let holding: Vec<_> = self.closings.iter().map(|closing| self.holds(closing, observed)).collect();
        for (closing, holds) in self.closings.iter_mut().zip(holding) {
            closing.is_contested |= holds;
        }
        self.examined.extend([observed.block, observed.file]);
        self.examined.extend(observed.related.iter().chain(&observed.changed).chain(&observed.intent));
    }
}
