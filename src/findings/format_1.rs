//! Opens a finding that was stored in format 1.
//!
//! That format knew code by other digests, which cannot be converted without the code. So they are kept,
//! and [`aliases`] computes them again for the tree at hand. It had no record of a ruling's evidence, so
//! its rulings hold for as long as their block does, as they did then.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::changed_code::{FileRef, LineEdit};
use super::life::{Closing, Disputed, Ground, Stage, Waived};
use super::sighting::{Lines, Target};
use super::{
    ChangedCode, Citation, Cited, Claim, Disposition, FindingId, FindingRecord, LastSeen, Life, Presence,
    RulingRecord, Sighting, Statement,
};
use crate::change::{Side, Version};
use crate::error::Result;
use crate::policy::Severity;
use crate::source::{Mark, Outline, TextScope, indent, squash};
use crate::store::{Approval, ReportKey};

/// The endings of the files in which its digests counted indentation.
const INDENTED: [&str; 10] =
    [".py", ".pyi", ".yml", ".yaml", ".hs", ".nim", ".fs", ".elm", ".mk", "Makefile"];

#[derive(Deserialize)]
pub(super) struct OldRecord {
    finding: OldFinding,
    models: BTreeSet<String>,
    code: Digests,
    causes: BTreeSet<String>,
    work: OldWork,
    decided: Vec<Decided>,
    waived: Option<OldWaiver>,
    report: ReportKey,
}

#[derive(Deserialize)]
struct OldFinding {
    id: FindingId,
    file: String,
    line: Option<usize>,
    severity: Severity,
    disposition: Disposition,
    anchored: bool,
    old_side: bool,
    excerpt: Vec<ExcerptLine>,
    evidence: Vec<Statement>,
}

#[derive(Deserialize)]
struct ExcerptLine {
    line: usize,
    text: String,
}

#[derive(Deserialize)]
struct Digests {
    cited: Vec<String>,
    block: String,
}

#[derive(Deserialize)]
struct OldWork {
    base: Option<String>,
    branch: Option<String>,
    commit: Option<String>,
    added: Vec<String>,
    old_file: Option<String>,
    #[serde(default)]
    lookalikes: BTreeSet<String>,
}

#[derive(Deserialize)]
struct Decided {
    code: Digests,
    disposition: Disposition,
    pending: Option<String>,
    rulings: Vec<RulingRecord>,
}

#[derive(Deserialize)]
struct OldWaiver {
    code: Digests,
    severity: Severity,
    decision: Approval,
}

impl Digests {
    fn cited(&self) -> Vec<Mark> {
        let marks = self.cited.iter().filter_map(|hex| Mark::from_digest(hex));
        marks.filter(|mark| *mark != Mark::of([""])).collect()
    }

    fn accused(&self) -> Mark {
        Mark::joining(self.cited())
    }

    /// It had none where the lines were gone, or were never found.
    fn block(&self) -> Mark {
        Mark::from_digest(&self.block).unwrap_or_default()
    }
}

pub(super) fn migrate(old: OldRecord) -> FindingRecord {
    let sighting = sighting(&old);
    let life = life(&old);
    let OldRecord { finding, code, work, decided, report, .. } = old;
    let rulings = decided.into_iter().flat_map(|decided| {
        let block = decided.code.block();
        decided.rulings.into_iter().map(move |ruling| (block, ruling))
    });
    let is_whole = work.base.is_some();
    let unnamed = if work.commit.is_none() { work.base } else { None };
    FindingRecord {
        id: finding.id,
        claim: Claim { file: finding.file, line: finding.line, statements: finding.evidence },
        life,
        sightings: vec![sighting],
        binds: is_whole,
        branches: work.branch.or(unnamed).iter().map(|name| Mark::of([name])).collect(),
        commits: work.commit.iter().map(|commit| Mark::of([commit])).collect(),
        rulings: rulings.collect(),
        last_seen: LastSeen {
            report,
            was_whole: is_whole,
            accused: code.accused(),
            disposition: finding.disposition,
        },
        is_from_format_1: true,
    }
}

fn sighting(OldRecord { finding, code, causes, work, .. }: &OldRecord) -> Sighting {
    let marks = code.cited();
    let mut edits: Vec<_> =
        work.added.iter().filter_map(|hex| Mark::from_digest(hex)).map(LineEdit::Added).collect();
    let are_edited = finding.old_side || marks.iter().any(|mark| edits.contains(&LineEdit::Added(*mark)));
    if finding.old_side {
        edits.extend(marks.iter().copied().map(LineEdit::Removed));
    }
    let line = finding.line.unwrap_or(1);
    let neighbours = |lines: Vec<&ExcerptLine>| {
        let written = lines.into_iter().map(|shown| squash(&shown.text)).filter(|text| !text.is_empty());
        written.map(|text| Mark::of([text])).filter(|mark| !marks.contains(mark)).collect()
    };
    let lines = Lines {
        version: if finding.old_side { Version::Old } else { Version::New },
        before: neighbours(finding.excerpt.iter().rev().filter(|shown| shown.line < line).collect()),
        after: neighbours(finding.excerpt.iter().filter(|shown| shown.line > line).collect()),
        number: line.saturating_sub(1),
        // It kept the marks of a file's first added lines only.
        are_edited: are_edited || work.added.len() >= 100,
        are_distinct: true,
        twins: work.lookalikes.iter().map(|path| FileRef::of(path).mark).collect(),
        marks: marks.clone(),
    };
    Sighting {
        file: FileRef::of(&finding.file),
        scope: TextScope::WithComments,
        target: if marks.is_empty() { Target::Nothing } else { Target::Lines(lines) },
        edits,
        causes: causes.iter().chain([&finding.file]).map(|path| FileRef::of(path)).collect(),
        base: Some(Mark::of(&work.old_file)),
    }
}

fn life(old: &OldRecord) -> Life {
    let mut life = Life {
        severity: old.finding.severity,
        is_anchored: old.finding.anchored,
        backers: old.models.iter().map(|model| Mark::of([model])).collect(),
        waiver: old.waived.as_ref().map(|waived| Waived {
            accused: waived.code.accused(),
            severity: waived.severity,
            decision: waived.decision.clone(),
        }),
        ..Life::default()
    };
    for decided in &old.decided {
        let block = decided.code.block();
        if decided.disposition == Disposition::Verified {
            life.stage = Stage::Verified;
        } else if life.stage == Stage::Minor {
            life.stage = Stage::Unverified;
        }
        let rebuttals = decided.rulings.iter().filter_map(|ruling| ruling.rebuttal.as_deref());
        life.disputes.extend(rebuttals.map(|text| Disputed { block, rebuttal: Mark::of_words(text) }));
        let ground = match decided.disposition {
            Disposition::Disputed => Ground::Refuted,
            Disposition::Rejected => Ground::NoSuchCode,
            Disposition::Fixed if decided.code.block.is_empty() => Ground::Replaced,
            Disposition::Fixed => Ground::Fixed,
            _ => {
                life.raised_on.insert(decided.code.accused());
                if decided.pending.is_none() {
                    life.examined.insert(block);
                }
                continue;
            }
        };
        // One ruling closed any finding then, so it counts for the two that a critical one needs now.
        for voice in ["one", "another"] {
            life.closings.push(Closing {
                model: Mark::of([voice]),
                ground,
                evidence: None,
                block,
                file: Mark::default(),
                related: BTreeSet::new(),
                is_overtaken: false,
                was_verified: life.stage == Stage::Verified,
                is_contested: false,
            });
        }
    }
    life
}

/// The digests that format 1 gave the accused lines and their block.
pub(super) fn aliases(citation: &Citation, presence: Presence, change: &ChangedCode) -> Result<Vec<Mark>> {
    let path = citation.path.as_str();
    let Cited::Lines(version, numbers) = &citation.cited else {
        return Ok(match presence {
            Presence::NeverFound => vec![Mark::joining([]), Mark::default()],
            Presence::Here | Presence::Gone => Vec::new(),
        });
    };
    let code = change.code(path, *version, TextScope::WithComments)?;
    let mut aliases =
        Vec::from_iter(code.map(|code| Mark::joining(code.marks(code.within(numbers.clone())))));
    let now = change.side(path, Version::New)?;
    let Some(text) = now.as_ref().and_then(Side::text) else { return Ok(aliases) };
    let outline = Outline::of(text);
    // It took the block around whichever of the lines the reviewer had named.
    for number in numbers.clone() {
        let block = match (version, change.changed(path)) {
            (Version::Old, Some(file)) => outline.context(file.new_line_for_old(number)),
            _ => {
                let around = outline.context(number);
                around.start.min(numbers.start)..around.end.max(numbers.end)
            }
        };
        aliases.push(block_digest(path, text.lines().take(block.end).skip(block.start)));
    }
    Ok(aliases)
}

fn block_digest<'a>(path: &str, lines: impl Iterator<Item = &'a str>) -> Mark {
    let lines: Vec<_> = lines.filter(|line| !line.trim().is_empty()).collect();
    let mut depths = Vec::new();
    if INDENTED.iter().any(|ending| path.ends_with(ending)) {
        let mut open = Vec::new();
        for indent in lines.iter().map(|line| indent(line)) {
            open.retain(|&outer| outer < indent);
            depths.push(open.len() as u8);
            open.push(indent);
        }
    }
    Mark::of([squash(&lines.concat()).into_bytes(), depths])
}
