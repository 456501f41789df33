//! What reviewers answer in each phase, and the many ways in which they spell it.
//!
//! Models rename keys and choose their own words, and to refuse each such answer would waste a paid
//! call. So every field has its known spellings. Any doubt is settled against a pass: an unknown
//! severity is serious, and findings under an unknown key make the answer unreadable. `read` finds the
//! answer in the output, and this file gives it meaning.

mod excuse;
mod fields;
mod lenient;
mod read;
mod reasoning;
mod schema;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use read::{Answer, read_answer};
pub use schema::{relaxed, with_short_texts};

use self::excuse::is_excuse;
use self::fields::{FAIL, Fields, PASS, is_one_of};
use super::Failure;
use crate::findings::{FindingId, RulingKind};
use crate::policy::Severity;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReviewAnswer {
    pub findings: Vec<RawFinding>,
    /// On the open findings that the prompt listed.
    pub rulings: Vec<(FindingId, RawRuling)>,
}

/// A finding as a reviewer gave it. A text that it left out is empty.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct RawFinding {
    pub file: String,
    pub line: Option<usize>,
    pub severity: Severity,
    pub invariant: String,
    pub claim: String,
    pub quote: String,
    pub scenario: String,
    pub recommendation: String,
    /// `None` when the reviewer did not say.
    pub pre_existing: Option<bool>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct RawRuling {
    pub ruling: RulingKind,
    pub reason: String,
    pub file: String,
    pub line: Option<usize>,
    pub quote: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary {
    pub summary: String,
}

/// A review of a design or a plan. A plain review is one with nothing but findings.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct DesignAnswer {
    pub findings: Vec<RawFinding>,
    #[serde(flatten)]
    pub counsel: Counsel,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Counsel {
    pub recommendation: String,
    pub alternatives: Vec<String>,
    pub risks: Vec<String>,
    pub contradictions: Vec<String>,
    pub open_decisions: Vec<String>,
    pub acceptance_criteria: Vec<String>,
}

const FINDINGS: &str = "findings finding issues problems defects bugs vulnerabilities comments";
const FILE: &str = "file path filepath filename";
const QUOTE: &str = "quote snippet code excerpt evidence";
const SEVERITIES: [(Severity, &str); 5] = [
    (Severity::Critical, "critical crit blocker fatal catastrophic p0"),
    (Severity::High, "high major severe serious error important blocking p1"),
    (Severity::Medium, "medium med moderate warning warn p2"),
    (Severity::Low, "low minor p3"),
    (Severity::Note, "note info informational information nit nitpick suggestion style trivial p4"),
];
const RULINGS: [(RulingKind, &str); 5] = [
    (RulingKind::Upheld, "upheld uphold confirmed confirm verified valid sustained"),
    (RulingKind::Refuted, "refuted refute rejected dismissed invalid falsepositive overruled"),
    (RulingKind::Fixed, "fixed resolved addressed"),
    (RulingKind::PreExisting, "preexisting alreadythere"),
    (RulingKind::Intended, "intended intentional deliberate"),
];

fn meaning<T: Copy>(word: &str, table: &[(T, &str)]) -> Option<T> {
    table.iter().find(|(_, words)| is_one_of(word, words)).map(|(meaning, _)| *meaning)
}

/// The one meaning of all values under `keys`. `None` if there is no such value.
fn sole_meaning<T: Copy + PartialEq>(
    fields: &Fields,
    keys: &str,
    table: &[(T, &str)],
) -> Result<Option<T>, Failure> {
    let meanings: Vec<_> = fields.all(keys).map(|value| meaning(value.as_str()?, table)).collect();
    match meanings.first() {
        None => Ok(None),
        Some(first @ Some(_)) if meanings.iter().all(|other| other == first) => Ok(*first),
        Some(_) => Err(Failure::Unparseable),
    }
}

fn listed_ruling(item: &Value) -> Option<(FindingId, RawRuling)> {
    let fields = Fields::of(item)?;
    Some((FindingId::read(&fields.text("id finding"))?, RawRuling::from_fields(&fields).ok()?))
}

impl RawFinding {
    fn read(item: &Value) -> Result<Self, Failure> {
        let fields = Fields::of(item).ok_or(Failure::Unparseable)?;
        let claim =
            fields.text("claim title description message issue problem summary body comment detail details");
        let (file, line) = place(&fields);
        // A severity that we do not know is taken as serious, so that another reviewer rules on it.
        let severities = fields.all("severity priority level").filter_map(|value| {
            value
                .as_str()?
                .split(|c: char| !c.is_alphanumeric())
                .filter_map(|word| meaning(word, &SEVERITIES))
                .max()
        });
        let flag = |key| meaning(&fields.text(key), &[(true, "true yes"), (false, "false no")]);
        let finding = Self {
            file,
            line,
            severity: severities.max().unwrap_or(Severity::High),
            invariant: fields.text("invariant rule"),
            claim,
            quote: fields.text(QUOTE),
            scenario: fields.text("scenario failingscenario failurescenario impact"),
            recommendation: fields.text("recommendation fix suggestion suggestedfix remediation"),
            pre_existing: flag("preexisting").or(flag("introduced").map(|introduced| !introduced)),
        };
        if finding.claim.is_empty() { Err(Failure::Unparseable) } else { Ok(finding) }
    }
}

/// The file and the first line, also from `path:12`, `"L12"` and `"12-15"`.
fn place(fields: &Fields) -> (String, Option<usize>) {
    let first_number = |text: &str| {
        let digits = text.trim_start_matches(|c: char| !c.is_ascii_digit() && c != '-');
        digits
            .split(|c: char| !c.is_ascii_digit())
            .next()?
            .parse()
            .ok()
            .filter(|line| (1..1 << 31).contains(line))
    };
    let file = fields.text(&format!("{FILE} location"));
    let line = first_number(&fields.text("line linenumber lineno startline linestart lines"));
    match file.rsplit_once(':') {
        Some((path, end))
            if end.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-') && !end.is_empty() =>
        {
            (path.into(), line.or_else(|| first_number(end)))
        }
        _ => (file, line),
    }
}

/// The reviewer's own verdict. It matters only where there is no finding, since code computes the
/// real one.
#[derive(Clone, Copy, PartialEq)]
enum Stated {
    Pass,
    Fail,
}

impl Answer for ReviewAnswer {
    const PHASE: &'static str = "review";
    const KEYS: &'static str = "verdict findings";

    fn schema() -> Value {
        schema::review()
    }

    fn from_fields(fields: &Fields) -> Result<Self, Failure> {
        let stated = sole_meaning(fields, "verdict", &[(Stated::Pass, PASS), (Stated::Fail, FAIL)])?;
        let findings: Vec<_> = fields.items(FINDINGS).map(RawFinding::read).collect::<Result<_, _>>()?;
        let excuses = |finding: &RawFinding| {
            let has_place = finding.line.is_some() && !finding.file.is_empty();
            !has_place && finding.quote.is_empty() && is_excuse(&finding.claim)
        };
        // A ruling that cannot be read is as one left out, and gets a call of its own.
        let rulings: Vec<_> = fields.items("rulings").filter_map(listed_ruling).collect();
        let upholds = rulings.iter().any(|(_, ruling)| ruling.is_adverse());
        let review = Self { findings, rulings };
        if !review.findings.is_empty() {
            return if review.findings.iter().all(excuses) { Err(Failure::Declined) } else { Ok(review) };
        }
        match stated {
            Some(Stated::Fail) if upholds => Ok(review),
            Some(Stated::Fail) => Err(Failure::Declined),
            _ if !matches!(&*fields.text("error"), "" | "false") => Err(Failure::Declined),
            None => Err(Failure::Unparseable),
            // Findings under a key that we do not know must not be lost to a pass.
            Some(Stated::Pass) if fields.all(FINDINGS).next().is_none() && fields.has_nested_objects() => {
                Err(Failure::Unparseable)
            }
            Some(Stated::Pass) => Ok(review),
        }
    }

    fn is_adverse(&self) -> bool {
        self.findings.iter().any(|finding| finding.severity >= Severity::High)
    }
}

impl Answer for RawRuling {
    const PHASE: &'static str = "challenge";
    const KEYS: &'static str = "ruling";

    fn schema() -> Value {
        schema::ruling()
    }

    fn from_fields(fields: &Fields) -> Result<Self, Failure> {
        let mut ruling = sole_meaning(fields, Self::KEYS, &RULINGS)?.ok_or(Failure::Unparseable)?;
        if ruling == RulingKind::Upheld && is_one_of(&fields.text("preexisting"), "true yes") {
            ruling = RulingKind::PreExisting;
        }
        let (file, line) = place(fields);
        let reason = fields.text("reason reasoning rationale explanation");
        Ok(Self { ruling, reason, file, line, quote: fields.text(QUOTE) })
    }

    fn is_adverse(&self) -> bool {
        self.ruling == RulingKind::Upheld
    }
}

impl Answer for Summary {
    const PHASE: &'static str = "synthesize";
    const KEYS: &'static str = "summary";

    fn schema() -> Value {
        schema::summary()
    }

    fn from_fields(fields: &Fields) -> Result<Self, Failure> {
        let summary = fields.text(Self::KEYS);
        if summary.is_empty() { Err(Failure::Unparseable) } else { Ok(Self { summary }) }
    }

    /// A summary may well report that someone could not review.
    fn is_adverse(&self) -> bool {
        true
    }
}

impl Answer for DesignAnswer {
    const PHASE: &'static str = ReviewAnswer::PHASE;
    const KEYS: &'static str = ReviewAnswer::KEYS;

    fn schema() -> Value {
        schema::advice()
    }

    fn from_fields(fields: &Fields) -> Result<Self, Failure> {
        let ReviewAnswer { findings, rulings } = ReviewAnswer::from_fields(fields)?;
        // No finding was listed for it to uphold, so it objects to something that it does not name.
        if findings.is_empty() && rulings.iter().any(|(_, ruling)| ruling.is_adverse()) {
            return Err(Failure::Declined);
        }
        Ok(Self {
            findings,
            counsel: Counsel {
                recommendation: fields.text("recommendation"),
                alternatives: fields.texts("alternatives"),
                risks: fields.texts("risks"),
                contradictions: fields.texts("contradictions"),
                open_decisions: fields.texts("opendecisions openquestions"),
                acceptance_criteria: fields.texts("acceptancecriteria"),
            },
        })
    }

    fn is_adverse(&self) -> bool {
        ReviewAnswer { findings: self.findings.clone(), rulings: Vec::new() }.is_adverse()
    }
}
