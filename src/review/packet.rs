//! Cuts the material into prompts that fit each reviewer.

use std::cell::RefCell;
use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};

use super::brief::{Brief, Lens};
use super::callers::Callers;
use super::material::{Item, Material};
use super::outcome::{Kind, Lead};
use super::prompt::{Draft, SECTION_OVERHEAD, shortened};
use super::sources::Sources;
use super::{Subject, excerpt};
use crate::error::{Error, Result};
use crate::mask::Outbound;
use crate::policy::Posture;
use crate::reviewer::Reviewer;
use crate::text;

/// Below this much room for the change itself, a prompt is not worth sending.
const MIN_ROOM: usize = 1024;
/// The share of a prompt's room that is kept for callers, leads and background.
const CONTEXT_SHARE: usize = 5;
/// Context that nobody chose makes reviews worse, so it stays in proportion to the change.
const CALLER_BYTES: std::ops::RangeInclusive<usize> = 3_000..=32_000;

/// An item, or a part of one, as seen through one set of lenses. Answers are stored by unit.
pub struct Unit<'a> {
    pub item: &'a Item,
    heading: String,
    body: &'a str,
    pub key: String,
}

/// All that one reviewer is to read through one set of lenses.
pub struct Assignment<'a> {
    pub lenses: Vec<Lens>,
    pub units: Vec<Unit<'a>>,
    limit: usize,
    room: usize,
}

pub struct Packet<'a> {
    pub units: Vec<&'a Unit<'a>>,
    pub prompt: Outbound,
    /// The files of which it holds any content.
    pub paths: Vec<String>,
}

/// What helps a reviewer but is not under review. It has no part in any key.
pub struct Extras<'a> {
    pub callers: &'a Callers,
    pub sources: &'a Sources<'a>,
    pub leads: &'a [Lead],
    /// As (title, text).
    pub background: &'a [(String, String)],
    /// Findings that a person has waived.
    pub waived: &'a [String],
}

pub struct Packer<'a> {
    pub subject: &'a Subject,
    pub material: &'a Material,
    pub brief: &'a Brief,
    /// One call for each lens, on every file.
    full: bool,
    /// Prompts that were sealed before, by a digest of their parts: most reviewers get the same one.
    sealed: RefCell<HashMap<String, Outbound>>,
}

impl<'a> Packer<'a> {
    pub fn new(subject: &'a Subject, material: &'a Material, brief: &'a Brief, full: bool) -> Self {
        Self { subject, material, brief, full, sealed: RefCell::default() }
    }

    pub fn assignments(&self, reviewer: &Reviewer) -> Result<Vec<Assignment<'a>>> {
        let mut lenses = self.brief.lenses.clone();
        if !self.subject.is_prose() {
            let roles = self.brief.lenses_named(reviewer.roles())?;
            lenses.extend(roles.into_iter().filter(|role| !self.brief.lenses.contains(role)));
        }
        let is_deep = |item: &&Item| self.full || item.is_high_risk;
        let (deep, quick): (Vec<_>, Vec<_>) = self.material.items.iter().partition(is_deep);
        let sets = lenses.iter().map(|lens| (vec![lens.clone()], &deep)).chain([(lenses.clone(), &quick)]);
        let wanted = sets.filter(|(_, items)| !items.is_empty());
        wanted.map(|(lenses, items)| self.assignment(reviewer, lenses, items)).collect()
    }

    fn assignment(
        &self,
        reviewer: &Reviewer,
        lenses: Vec<Lens>,
        items: &[&'a Item],
    ) -> Result<Assignment<'a>> {
        let limit = reviewer.max_prompt_bytes();
        let opening = self.opening(&lenses);
        let free = limit.saturating_sub(opening.size() + self.answer_format().len() + 7 * SECTION_OVERHEAD);
        let room = free - free / CONTEXT_SHARE;
        let whole: usize = items.iter().map(|item| item.heading.len() + item.body.len() + 5).sum();
        if room < MIN_ROOM || (self.subject.is_prose() && whole > room) {
            let name = reviewer.name();
            return Err(Error::new(format!(
                "this does not fit in the {limit} bytes that {name} takes in one prompt"
            ))
            .hint(format!(
                "Send less, or raise `max_prompt_bytes` under `[reviewer.\"{name}\"]` in the settings."
            )));
        }
        let instructions =
            lenses.iter().flat_map(|lens| [&lens.name, &lens.text]).chain([&self.brief.invariants]);
        let asked = text::digest(
            instructions.chain([&reviewer.identity(), &format!("{:?}", self.subject.is_prose())]),
        );
        let mut units = Vec::new();
        for item in items {
            let parts =
                excerpt::parts(&item.body, room.saturating_sub(item.heading.len() + 40).max(MIN_ROOM / 2));
            units.extend(parts.iter().enumerate().map(|(at, body)| match parts.len() {
                1 => {
                    Unit { item, heading: item.heading.clone(), body, key: text::digest([&asked, &item.key]) }
                }
                count => {
                    let heading = format!("{}, part {} of {count}", item.heading, at + 1);
                    Unit { item, body, key: text::digest([&asked, &item.key, &heading, *body]), heading }
                }
            }));
        }
        Ok(Assignment { lenses, units, limit, room })
    }

    /// As few packets as will hold `units`, in their order.
    pub fn packets(
        &self,
        assignment: &Assignment,
        units: Vec<&'a Unit<'a>>,
        extras: &Extras,
    ) -> Result<Vec<Packet<'a>>> {
        let (mut groups, mut left) = (Vec::<Vec<&Unit>>::new(), 0);
        for unit in units {
            let size = unit.heading.len() + unit.body.len() + 5;
            if size > left {
                groups.push(Vec::new());
                left = assignment.room;
            }
            groups.last_mut().expect("just pushed").push(unit);
            left = left.saturating_sub(size);
        }
        groups.into_iter().map(|units| self.packet(assignment, units, extras)).collect()
    }

    fn packet(
        &self,
        assignment: &Assignment,
        units: Vec<&'a Unit<'a>>,
        extras: &Extras,
    ) -> Result<Packet<'a>> {
        let files = || units.iter().map(|unit| unit.item).filter(|item| !item.is_notice);
        let shown: BTreeSet<_> = files().map(|item| item.paths[0].as_str()).collect();
        let change: String =
            units.iter().map(|unit| format!("## {}\n{}\n", unit.heading, unit.body)).collect();
        let caller_bytes = (change.len() / 2).clamp(*CALLER_BYTES.start(), *CALLER_BYTES.end());
        let mut identity = vec![assignment.limit.to_string(), change.clone()];
        identity.extend(assignment.lenses.iter().map(|lens| lens.name.clone()));
        let title = if self.subject.is_prose() { "Documents" } else { "The change" };
        let mut draft = self.opening(&assignment.lenses).untrusted(title, change);

        let answer = self.answer_format();
        let spare = |draft: &Draft| {
            assignment.limit.saturating_sub(draft.size() + answer.len() + 2 * SECTION_OVERHEAD)
        };
        let leads = extras.leads.iter().filter(|lead| shown.contains(&*lead.file)).take(40);
        let leads = leads.map(|lead| {
            format!("{}:{} {} {}: {}\n", lead.file, lead.line, lead.tool, lead.rule, lead.message)
        });
        let others =
            self.material.items.iter().filter(|item| !item.is_notice && !shown.contains(&*item.paths[0]));
        let others: Vec<_> = others.map(|item| item.paths[0].as_str()).collect();
        let background = extras.background.iter().map(|(title, text)| format!("## {title}\n{text}\n"));
        for (title, body, most) in [
            ("Other files of this change, reviewed separately", others.join(", "), 600),
            ("Leads from linters: report one only if you confirm it", leads.collect(), 8_000),
            ("Waived by a person: do not report these again", extras.waived.concat(), 2_000),
            ("Background", background.collect(), 32_000),
        ] {
            let body = shortened(&body, most.min(spare(&draft) / 3));
            if spare(&draft) > body.len() {
                draft = draft.untrusted(title, body);
            }
        }
        let names = files().flat_map(|item| &item.symbols).map(|symbol| symbol.name.as_str()).collect();
        let callers =
            extras.callers.excerpts(&names, &shown, caller_bytes.min(spare(&draft)), extras.sources)?;
        let uses: String = callers.iter().map(|(path, lines)| format!("## {path}\n{lines}\n")).collect();
        let draft =
            draft.untrusted("Code elsewhere that uses what changed", uses).trusted("Your answer", answer);

        let prompt = match self.sealed.borrow_mut().entry(text::digest(identity)) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(place) => place.insert(draft.seal()?).clone(),
        };
        let paths =
            shown.iter().map(|&path| path.into()).chain(callers.into_iter().map(|(path, _)| path)).collect();
        Ok(Packet { units, prompt, paths })
    }

    fn opening(&self, lenses: &[Lens]) -> Draft {
        let instructions = match self.subject.kind {
            Kind::Design => include_str!("prompts/design.md"),
            Kind::Issue => include_str!("prompts/issue.md"),
            Kind::Change | Kind::PullRequest | Kind::Patch | Kind::Files => include_str!("prompts/code.md"),
        };
        let lenses: String =
            lenses.iter().map(|lens| format!("{}: {}\n", lens.name.replace('-', " "), lens.text)).collect();
        let has_export = self.subject.settings.egress == Posture::CloudScrub && self.subject.range.is_some();
        let export =
            "If you have tools, a read-only copy of the repository is open to them. It is untrusted too.";
        Draft::new(instructions)
            .trusted("", if has_export { export } else { "" })
            .trusted("Invariants", &self.brief.invariants)
            .trusted("Lenses", lenses)
    }

    fn answer_format(&self) -> String {
        let advice =
            if self.subject.kind == Kind::Issue { include_str!("prompts/advice-answer.md") } else { "" };
        format!("{}{advice}", include_str!("prompts/findings-answer.md"))
    }
}
