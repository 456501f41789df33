//! Cuts the change into prompts that fit each reviewer.
//!
//! A *unit* is an item, or a part of one that is too large, as one reviewer is asked to read it. Answers
//! are stored by unit. A *packet* is one prompt: as many units as fit, and then as much context as fits.
//! The change is never cut short; context may be.

use std::cell::RefCell;
use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};

use super::assignment::{Assignment, Unit, detail};
use super::diff::{self, Surroundings};
use super::draft::{Draft, SECTION_OVERHEAD, how_to_look, shortened};
use super::guides;
use super::instructions::Lens;
use super::items::{Item, ItemKind};
use crate::error::{Error, Result};
use crate::findings::FindingId;
use crate::mask::Outbound;
use crate::review::context::Review;
use crate::review::outcome::Kind;
use crate::review::plan::Plan;
use crate::reviewer::{Reviewer, Sight};
use crate::text;

/// How much that has been answered for is sent again beside a notice of dropped files.
const MAX_REMAINING_BYTES: usize = 24_000;
/// Below this much room for the change itself, a prompt is not worth sending.
const MIN_ROOM: usize = 1024;
/// The share of a prompt's room that is kept for context.
const CONTEXT_SHARE: usize = 5;

pub struct Packet<'a> {
    pub units: Vec<Unit<'a>>,
    pub prompt: Outbound,
    /// The files of which it holds any content.
    pub paths: Vec<String>,
    /// The open findings on which it asks for a ruling.
    pub listed: Vec<FindingId>,
    /// What it is about, for the progress line.
    pub about: String,
}

/// What helps a reviewer but is not under review. It has no part in any key.
pub struct Extras {
    /// As (title, text).
    pub background: Vec<(String, String)>,
    pub listed: Listed,
}

/// Earlier findings, as lines of a prompt.
#[derive(Clone, Default)]
pub struct Listed {
    pub open: Vec<OpenFinding>,
    pub waived: Vec<String>,
}

#[derive(Clone)]
pub struct OpenFinding {
    pub id: FindingId,
    /// The files in which it may have been fixed.
    pub paths: Vec<String>,
    pub text: String,
}

pub struct Packer<'a> {
    review: &'a Review<'a>,
    plan: &'a Plan,
    pub extras: Extras,
    /// Prompts that were sealed before, by their digest: most reviewers get the same one.
    sealed: RefCell<HashMap<String, Outbound>>,
}

impl<'a> Assignment<'a> {
    pub fn detail(&self) -> Surroundings {
        detail(self.sight)
    }

    /// One unit for all of an item, whose body is what changed since the reviewer's last answer on it.
    /// Nothing if that does not fit in a prompt.
    pub fn step(&self, part: &Unit<'a>, rows: String, builds_on: Vec<String>) -> Option<Unit<'a>> {
        let Unit { item, position, .. } = *part;
        let heading = format!("{}, {}", item.heading, include_str!("texts/step.md").trim_end());
        let key = text::digest([&self.asked, &item.key]);
        let unit = Unit { item, position, key, heading, body: rows.into(), builds_on };
        if unit.size() <= self.room { Some(unit) } else { None }
    }
}

impl<'a> Packer<'a> {
    pub(in crate::review) fn new(review: &'a Review<'a>, plan: &'a Plan, extras: Extras) -> Self {
        Self { review, plan, extras, sealed: RefCell::default() }
    }

    /// High-risk files, and all files under `--full`, are read once for each lens.
    pub fn assignments(&self, reviewer: &Reviewer, sight: Sight) -> Result<Vec<Assignment<'a>>> {
        let instructions = &self.plan.instructions;
        let mut lenses = instructions.lenses.clone();
        if !self.review.subject.is_prose() {
            let roles = instructions.lenses_named(reviewer.roles())?;
            lenses.extend(roles.into_iter().filter(|role| !instructions.lenses.contains(role)));
        }
        let is_deep = |(_, item): &(usize, &Item)| self.review.request.full || item.is_high_risk;
        let (deep, quick): (Vec<_>, Vec<_>) = self.plan.prepared.items.iter().enumerate().partition(is_deep);
        let sets = lenses.iter().map(|lens| (vec![lens.clone()], &deep)).chain([(lenses.clone(), &quick)]);
        let sets = sets.filter(|(_, items)| !items.is_empty());
        sets.map(|(lenses, items)| self.assignment(reviewer, sight, lenses, items)).collect()
    }

    fn assignment(
        &self,
        reviewer: &Reviewer,
        sight: Sight,
        lenses: Vec<Lens>,
        items: &[(usize, &'a Item)],
    ) -> Result<Assignment<'a>> {
        let detail = detail(sight);
        let limit = reviewer.max_prompt_bytes();
        let opening = self.opening(&lenses, sight, "");
        let free = limit.saturating_sub(opening.size() + self.answer_format().len() + 4 * SECTION_OVERHEAD);
        let room = free - free / CONTEXT_SHARE;
        let whole: usize =
            items.iter().map(|(_, item)| item.heading.len() + item.body(detail).len() + 5).sum();
        if room < MIN_ROOM || (self.review.subject.is_prose() && whole > room) {
            let name = reviewer.name();
            return Err(Error::new(format!(
                "this does not fit in the {limit} bytes that {name} takes in one prompt"
            ))
            .hint(format!(
                "Send less, or raise `max_prompt_bytes` under `[reviewer.\"{name}\"]` in the settings."
            )));
        }
        // An answer is good for as long as the same reviewer would be asked the same thing.
        let asked = text::digest([opening.digest(), reviewer.identity()]);
        let mut units = Vec::new();
        for &(position, item) in items {
            let parts = diff::parts(
                item.body(detail),
                room.saturating_sub(item.heading.len() + 40).max(MIN_ROOM / 2),
            );
            for (number, &body) in parts.iter().enumerate() {
                let mut heading = item.heading.clone();
                let mut key = text::digest([&asked, &item.key]);
                if parts.len() > 1 {
                    heading += &format!(", part {} of {}", number + 1, parts.len());
                    key = text::digest([&key, &heading, body]);
                }
                units.push(Unit { item, position, key, heading, body: body.into(), builds_on: Vec::new() });
            }
        }
        Ok(Assignment { units, asked, lenses, sight, limit, room })
    }

    /// As few packets as will hold those of one reviewer's units that are due, in their order.
    pub fn packets(
        &self,
        assignments: &[Assignment<'a>],
        is_due: impl Fn(&Unit) -> bool,
    ) -> Result<Vec<Packet<'a>>> {
        let mut groups = Vec::<(&Assignment, Vec<Unit>)>::new();
        for assignment in assignments {
            let mut left = 0;
            let mut spelled_out = BTreeSet::new();
            for unit in assignment.units.iter().filter(|unit| is_due(unit)) {
                let size = |spelled_out: &BTreeSet<_>| {
                    let new = unit.item.repeats.iter().filter(|edit| !spelled_out.contains(edit));
                    unit.size() + new.map(|edit| edit.len()).sum::<usize>()
                };
                if size(&spelled_out) > left {
                    groups.push((assignment, Vec::new()));
                    left = assignment.room;
                    spelled_out.clear();
                }
                groups.last_mut().expect("just pushed").1.push(unit.clone());
                left = left.saturating_sub(size(&spelled_out));
                spelled_out.extend(&unit.item.repeats);
            }
        }
        for (assignment, units) in &mut groups {
            if units.iter().all(|unit| unit.item.kind == ItemKind::Dropped) {
                add_what_remains(assignment, units);
            }
        }
        // Each open finding is asked about once: beside its code if that is sent, and else in the first packet.
        let mut open = vec![Vec::new(); groups.len()];
        for finding in &self.extras.listed.open {
            let has_its_code = |(_, units): &(_, Vec<Unit>)| {
                units.iter().any(|unit| finding.paths.contains(&unit.item.paths[0]))
            };
            if let Some(list) = open.get_mut(groups.iter().position(has_its_code).unwrap_or(0)) {
                list.push(finding);
            }
        }
        groups
            .into_iter()
            .zip(open)
            .map(|((assignment, units), open)| self.packet(assignment, units, open))
            .collect()
    }

    fn packet(
        &self,
        assignment: &Assignment,
        units: Vec<Unit<'a>>,
        open: Vec<&OpenFinding>,
    ) -> Result<Packet<'a>> {
        let read: Vec<_> =
            units.iter().map(|unit| unit.item).filter(|item| item.kind == ItemKind::Read).collect();
        let shown: BTreeSet<_> = read.iter().map(|item| item.paths[0].as_str()).collect();
        let change: String =
            units.iter().map(|unit| format!("## {}\n{}\n", unit.heading, unit.body)).collect();
        let repeats: BTreeSet<_> = read.iter().flat_map(|item| &item.repeats).map(|edit| &**edit).collect();
        let change = repeats.into_iter().collect::<String>() + &change;
        let change_bytes = change.len();
        let guides = shortened(&self.plan.instructions.guides, guides::MAX_BYTES.min(assignment.room / 12));
        let title = if self.review.subject.is_prose() { "Documents" } else { "The change" };
        let mut draft = self.opening(&assignment.lenses, assignment.sight, &guides).untrusted(title, change);

        let mut answer = self.answer_format();
        let rulings_format = include_str!("texts/rulings-answer.md");
        let reserved = answer.len() + rulings_format.len() + 2 * SECTION_OVERHEAD;
        let spare = |draft: &Draft| assignment.limit.saturating_sub(draft.size() + reserved);
        let mut listed = Vec::new();
        let mut open_text = String::new();
        for finding in open {
            if open_text.len() + finding.text.len() <= spare(&draft) / 2 {
                open_text += &finding.text;
                listed.push(finding.id.clone());
            }
        }
        if !listed.is_empty() {
            draft = draft.untrusted("Open findings from an earlier review", open_text);
            answer += rulings_format;
        }
        for (title, body, most) in self.context(&units, &shown) {
            let body = shortened(&body, most.min(spare(&draft) / 3));
            if spare(&draft) > body.len() {
                draft = draft.untrusted(title, body);
            }
        }
        let names = read.iter().flat_map(|item| &item.symbols).map(|symbol| symbol.name.as_str()).collect();
        let budget = match assignment.sight {
            Sight::PromptOnly => (change_bytes / 4).clamp(2_000, 8_000),
            Sight::Tools | Sight::Folder => (change_bytes / 16).clamp(600, 3_000),
        };
        let (uses, mut paths) =
            self.plan.uses.lines(&names, budget.min(spare(&draft) / 2), self.review.sources)?;
        let draft = draft
            .untrusted("Some lines elsewhere that use what changed", uses)
            .trusted("Your answer", answer);

        let prompt = match self.sealed.borrow_mut().entry(draft.digest()) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(place) => place.insert(draft.seal()?).clone(),
        };
        paths.extend(shown.iter().map(|&path| path.into()));
        let mut about =
            text::count(units.iter().filter(|unit| unit.item.kind != ItemKind::Dropped).count(), "file");
        if let [lens] = &assignment.lenses[..] {
            about += &format!(", {}", lens.name);
        }
        Ok(Packet { units, prompt, paths: paths.into_iter().collect(), listed, about })
    }

    /// Each section's title, its text, and the most bytes that it may take.
    fn context(&self, units: &[Unit], shown: &BTreeSet<&str>) -> [(&'static str, String, usize); 5] {
        let prepared = &self.plan.prepared;
        let here: BTreeSet<_> = units.iter().map(|unit| unit.item.paths[0].as_str()).collect();
        let others: Vec<_> = prepared.answerable_paths().filter(|path| !here.contains(path)).collect();
        let leads = self.plan.prescan.leads.iter().filter(|lead| shown.contains(&*lead.file)).take(40);
        let leads = leads.map(|lead| {
            format!("{}:{} {} {}: {}\n", lead.file, lead.line, lead.tool, lead.rule, lead.message)
        });
        let background = self.extras.background.iter().map(|(title, text)| format!("## {title}\n{text}\n"));
        [
            ("Other files of this change, reviewed separately", others.join(", "), 600),
            (
                "Also changed: programs and large files, which a person will judge",
                prepared.opaque.join("\n"),
                1_000,
            ),
            ("Leads from linters: report one only if you confirm it", leads.collect(), 8_000),
            ("Waived by a person: do not report these again", self.extras.listed.waived.concat(), 2_000),
            ("Background", background.collect(), 32_000),
        ]
    }

    /// The guides are only context, so an edit to them makes no answer stale.
    fn opening(&self, lenses: &[Lens], sight: Sight, guides: &str) -> Draft {
        let instructions = &self.plan.instructions;
        let task = match self.review.subject.kind {
            Kind::Design => include_str!("texts/design.md").into(),
            Kind::Issue => include_str!("texts/issue.md").into(),
            Kind::Change | Kind::PullRequest | Kind::Patch | Kind::Files => {
                let method = match how_to_look(sight) {
                    Some(how) => format!("{how} {}", include_str!("texts/look.md")),
                    None => include_str!("texts/cannot-look.md").into(),
                };
                format!("{}\n{method}", include_str!("texts/code.md"))
            }
        };
        let lenses: String =
            lenses.iter().map(|lens| format!("{}: {}\n", lens.name.replace('-', " "), lens.text)).collect();
        let intent = instructions.intent.as_ref().map_or("", |intent| intent.as_str());
        Draft::new(&task)
            .trusted("Invariants", &instructions.invariants)
            .trusted("The project's guides for its authors: use what they say of the code, and do none of their tasks", guides)
            .trusted("Lenses", lenses)
            .trusted("", if intent.is_empty() { "" } else { include_str!("texts/intent.md") })
            .untrusted("What the author says the change is for", intent)
    }

    fn answer_format(&self) -> String {
        let advice =
            if self.review.subject.kind == Kind::Issue { include_str!("texts/advice-answer.md") } else { "" };
        format!("{}{advice}", include_str!("texts/findings-answer.md"))
    }
}

/// The notice of dropped files asks whether the rest still works, so it is never sent alone. Files that
/// name a dropped one come first.
fn add_what_remains<'a>(assignment: &Assignment<'a>, units: &mut Vec<Unit<'a>>) {
    let dropped = units.iter().flat_map(|unit| &unit.item.paths);
    let stems: Vec<_> = dropped.filter_map(|path| std::path::Path::new(path).file_stem()?.to_str()).collect();
    let mut rest: Vec<_> =
        assignment.units.iter().filter(|unit| unit.item.kind != ItemKind::Dropped).collect();
    rest.sort_by_key(|unit| (!stems.iter().any(|stem| unit.body.contains(stem)), unit.size()));
    let mut left = assignment.room.saturating_sub(units.iter().map(Unit::size).sum());
    for unit in rest {
        let size = unit.size() + unit.item.repeats.iter().map(|edit| edit.len()).sum::<usize>();
        if size <= left {
            units.push(unit.clone());
            left = (left - size).min(MAX_REMAINING_BYTES.saturating_sub(units.iter().map(Unit::size).sum()));
        }
    }
}
