//! One finding over its life: where it stands, and what was decided for each state of its code.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::anchor::Place;
use super::outcome::{Disposition, Finding, SourceLine};
use super::sources::Sources;
use crate::change::FileChange;
use crate::error::Result;
use crate::policy::Severity;
use crate::store::Decision;

/// How many of a file's added lines are kept, as marks, to know the same work again.
const KEPT_MARKS: usize = 100;
const EXCERPT_REACH: usize = 2;

#[derive(Clone, Serialize, Deserialize)]
pub struct Case {
    pub finding: Finding,
    /// The distinct models that raised it against the code as it is now.
    pub models: BTreeSet<String>,
    pub code: Code,
    /// Other changed files that it depends on.
    pub causes: BTreeSet<String>,
    pub work: Work,
    /// Oldest first.
    pub decided: Vec<Decided>,
    pub waived: Option<Waived>,
    /// The last report that showed it.
    pub report: String,

    #[serde(skip)]
    pub place: Option<Place>,
    /// Whether a reviewer raised it against the code as it is now.
    #[serde(skip)]
    pub is_fresh: bool,
}

/// The code that a finding is about, as digests that white space does not change.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Code {
    /// The marks of the cited lines. Empty if they are not there.
    pub cited: Vec<String>,
    /// The definition around them.
    pub block: String,
    /// The whole file, and the finding's other causes.
    pub state: String,
}

/// What identifies the piece of work that a finding was raised against.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Work {
    /// Absent for a subject that is no git change. Findings on those are not carried forward.
    pub base: Option<String>,
    pub branch: Option<String>,
    /// The newest commit of the change, if it had any.
    pub commit: Option<String>,
    /// The marks of lines that the change added to the file.
    pub added: Vec<String>,
    /// The file's id before the change.
    pub old_file: Option<String>,
    /// Other changed files that had such lines already, so the code has not moved there.
    #[serde(default)]
    pub lookalikes: BTreeSet<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Decided {
    pub code: Code,
    pub disposition: Disposition,
    /// How many models had raised it.
    pub votes: usize,
    /// Set while no reviewer has answered the question.
    pub pending: Option<Question>,
    pub rulings: Vec<super::outcome::RulingRecord>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Question {
    /// Is this finding, which stands alone, true?
    IsItTrue,
    /// Is this open finding still true, now that its code has changed?
    IsItFixed,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Waived {
    pub code: Code,
    pub severity: Severity,
    pub decision: Decision,
}

impl Case {
    pub fn now(&self) -> Option<&Decided> {
        self.decided.iter().find(|decided| decided.code.state == self.code.state)
    }

    /// Records what holds for the code as it is now, and shows it on the finding.
    pub fn decide(&mut self, decided: Decided) {
        self.decided.retain(|earlier| earlier.code.state != decided.code.state);
        self.finding.rulings = decided.rulings.clone();
        self.show(decided.disposition);
        self.finding.awaits_ruling = decided.pending.is_some();
        self.decided.push(decided);
    }

    pub fn show(&mut self, disposition: Disposition) {
        self.finding.disposition = disposition;
        self.finding.blocking = disposition == Disposition::Verified;
        self.finding.awaits_ruling = false;
    }

    /// The waiver, unless the cited code has changed or the finding has grown more severe.
    pub fn waiver(&self) -> Option<&Decision> {
        let Waived { code, severity, decision } = self.waived.as_ref()?;
        let is_same =
            code.state == self.code.state || (self.place.is_some() && code.cited == self.code.cited);
        (is_same && *severity >= self.finding.severity.min(Severity::High)).then_some(decision)
    }

    pub fn move_to(&mut self, place: Place) {
        let shown = place.line.saturating_sub(EXCERPT_REACH)..=place.line + EXCERPT_REACH;
        let line = |at| {
            let text = place.source.line(at)?;
            Some(SourceLine { line: at + 1, text: text[..text.floor_char_boundary(400)].into() })
        };
        self.finding.excerpt = shown.filter_map(line).collect();
        self.finding.file = place.source.path.clone();
        self.finding.line = Some(place.line + 1);
        self.finding.old_side = place.source.is_old;
        self.finding.anchored = true;
        self.place = Some(place);
    }

    /// Follows the cited lines into `path`, if they are still there.
    pub fn relocate(&mut self, path: &str, sources: &Sources) -> Result<()> {
        self.finding.file = path.into();
        let (cited, was_at) = (&self.code.cited, self.finding.line.unwrap_or(1).saturating_sub(1));
        let Some(source) = sources.get(path, self.finding.old_side)?.filter(|_| !cited.is_empty()) else {
            return Ok(());
        };
        let starts = source.marks().windows(cited.len()).enumerate().filter(|(_, marks)| marks == cited);
        if let Some(start) = starts.map(|(start, _)| start).min_by_key(|start| start.abs_diff(was_at)) {
            let cited = start..start + cited.len();
            self.move_to(Place { source, line: was_at.clamp(cited.start, cited.end - 1), cited });
        }
        Ok(())
    }

    /// Reads the code as it is now.
    pub fn current_code(&self, sources: &Sources) -> Result<Code> {
        let mut digests = BTreeSet::new();
        for path in self.causes.iter().chain([&self.finding.file]) {
            digests.insert(match sources.get(path, false)? {
                Some(source) => source.digest(super::excerpt::EVERY_LINE),
                None => sources
                    .changed(path)
                    .and_then(|file| Some(file.new.as_ref()?.id.clone()))
                    .unwrap_or_default(),
            });
        }
        let mode =
            sources.changed(&self.finding.file).and_then(|file| file.new.as_ref()).map(|side| side.mode);
        let state = crate::text::digest(digests.into_iter().chain([format!("{mode:?}")]));
        Ok(match &self.place {
            Some(place) => Code {
                cited: place.source.marks().get(place.cited.clone()).unwrap_or_default().into(),
                block: block_digest(place, sources)?,
                state,
            },
            None => Code { state, ..Code::default() },
        })
    }
}

/// The old side never changes, so for removed lines this covers what stands in their place.
fn block_digest(place: &Place, sources: &Sources) -> Result<String> {
    let Place { source, line, .. } = place;
    let file = sources.changed(&source.path).filter(|_| source.is_old);
    Ok(match file.zip(sources.get(&source.path, false)?) {
        Some((file, now)) => now.digest(now.outline().context(file.new_line_for_old(*line))),
        None => source.digest(place.block()),
    })
}

/// The marks of the lines that a change adds to a file, without very short ones unless it has no others.
pub fn added_marks(file: &FileChange, sources: &Sources) -> Result<Vec<String>> {
    let Some(source) = sources.get(&file.path, false)? else { return Ok(Vec::new()) };
    let at_least = |length| {
        let added = file.hunks.iter().flat_map(|hunk| hunk.new.clone());
        let telling = added.filter(|&at| source.line(at).is_some_and(|line| line.trim().len() >= length));
        telling.map(|at| source.marks()[at].clone()).collect::<Vec<_>>()
    };
    let marks = at_least(5);
    Ok(if marks.is_empty() && file.old.is_none() { at_least(1) } else { marks })
}

impl Work {
    pub fn on_file(&self, file: Option<&FileChange>, sources: &Sources) -> Result<Self> {
        let mut added = file.map(|file| added_marks(file, sources)).transpose()?.unwrap_or_default();
        added.truncate(KEPT_MARKS);
        let old_file = file.and_then(|file| Some(file.old.as_ref()?.id.clone()));
        Ok(Self { added, old_file, ..self.clone() })
    }
}
