//! Reviewers' answers, stored as they arrive and found again by unit, so that nothing is paid for twice.
//!
//! One answer covers several units, so it is stored once and each unit points at it. When some of those
//! files change, the answer still speaks for the others: its findings are anchored again, and those on
//! a changed file are dropped.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use crate::change::Version;
use crate::error::Result;
use crate::findings::{Citation, Cited};
use crate::mask::verbatim;
use crate::policy::Severity;
use crate::review::findings::anchor;
use crate::review::outcome::Advice;
use crate::review::prompt::Unit;
use crate::review::sources::Sources;
use crate::reviewer::{RawFinding, Reviewer};
use crate::source::{Code, Mark, TextScope, squash};
use crate::store::Store;
use crate::text;

/// The answer to one prompt.
#[derive(Serialize, Deserialize)]
pub struct StoredAnswer {
    pub observed: Option<String>,
    pub could_look: bool,
    /// The files that were under review in it.
    paths: BTreeSet<Mark>,
    findings: Vec<AnsweredFinding>,
    pub advice: Option<Advice>,
}

#[derive(Serialize, Deserialize)]
struct AnsweredFinding {
    finding: RawFinding,
    /// The file that it is about.
    path: Mark,
    anchored: bool,
    /// The version of that file, if it was not under review, since the answer outlives an edit to it.
    seen: Option<Mark>,
}

#[derive(Serialize, Deserialize)]
struct Pointer {
    #[serde(serialize_with = "verbatim")]
    answer: String,
}

/// One reviewer's finding, in today's tree.
pub struct Raised {
    pub finding: RawFinding,
    pub citation: Citation,
    /// The line that it names, among those that it quotes. Counted from 0.
    pub line: Option<usize>,
    pub reviewer: String,
    pub model: String,
    /// Which answer it is from. Findings of one answer are meant to be distinct.
    pub answer: String,
}

pub struct AnswerStore<'a> {
    store: &'a Store,
    by_unit: HashMap<String, String>,
    loaded: BTreeMap<String, StoredAnswer>,
}

impl StoredAnswer {
    pub fn new(units: &[&Unit], findings: Vec<RawFinding>, sources: &Sources) -> Result<Self> {
        let paths: BTreeSet<_> =
            units.iter().flat_map(|unit| &unit.item.paths).map(|path| Mark::of([path])).collect();
        let mut answered = Vec::new();
        for finding in findings {
            let (citation, _) = anchor::of_finding(sources, &finding)?;
            let path = Mark::of([&citation.path]);
            let anchored = citation.cited != Cited::Nothing;
            let seen = if anchored && !paths.contains(&path) {
                Some(digest_of(&citation.path, sources)?)
            } else {
                None
            };
            answered.push(AnsweredFinding { finding, path, anchored, seen });
        }
        Ok(Self { observed: None, could_look: false, paths, findings: answered, advice: None })
    }
}

impl<'a> AnswerStore<'a> {
    pub fn new(store: &'a Store) -> Self {
        Self { store, by_unit: HashMap::new(), loaded: BTreeMap::new() }
    }

    /// Looks for a stored answer. One that is damaged is asked for again.
    pub fn recall(&mut self, unit: &Unit) -> Option<&StoredAnswer> {
        let Pointer { answer } = self.store.read(&format!("answers/units/{}", unit.key)).ok()??;
        if !self.loaded.contains_key(&answer) {
            self.loaded.insert(answer.clone(), self.store.read(&format!("answers/{answer}")).ok()??);
        }
        self.by_unit.insert(unit.key.clone(), answer);
        self.get(unit)
    }

    pub fn get(&self, unit: &Unit) -> Option<&StoredAnswer> {
        self.loaded.get(self.by_unit.get(&unit.key)?)
    }

    /// The name of the stored answer on a unit.
    pub fn name(&self, unit: &Unit) -> Option<&String> {
        self.by_unit.get(&unit.key)
    }

    /// The findings on one file that an answer on a step takes over from earlier answers. They are those
    /// below `serious`, which nothing else remembers, and only if their lines are still there.
    pub fn minor_findings(
        &self,
        unit: &Unit,
        serious: Severity,
        sources: &Sources,
    ) -> Result<Vec<RawFinding>> {
        let path = &unit.item.paths[0];
        let mut findings = Vec::new();
        for name in &unit.builds_on {
            let Ok(Some(earlier)) = self.store.read::<StoredAnswer>(&format!("answers/{name}")) else {
                continue;
            };
            for AnsweredFinding { finding, .. } in
                earlier.findings.into_iter().filter(|answered| answered.path == Mark::of([path]))
            {
                let quote = squash(&finding.quote);
                let is_there = sources
                    .get(path, Version::New)?
                    .is_some_and(|now| !quote.is_empty() && now.find(&quote).next().is_some());
                if finding.severity < serious && is_there {
                    findings.push(finding);
                }
            }
        }
        Ok(findings)
    }

    pub fn keep(&mut self, units: &[&Unit], stored: StoredAnswer) -> Result<()> {
        // The answer first: a pointer must never lead to nothing.
        let answer = text::digest(units.iter().map(|unit| &unit.key));
        self.store.write(&format!("answers/{answer}"), &stored)?;
        for unit in units {
            self.store.write(&format!("answers/units/{}", unit.key), &Pointer { answer: answer.clone() })?;
            self.by_unit.insert(unit.key.clone(), answer.clone());
        }
        self.loaded.insert(answer, stored);
        Ok(())
    }

    /// What one reviewer's answers still say about these units.
    pub fn raised(&self, reviewer: &Reviewer, units: &[&Unit], sources: &Sources) -> Result<Vec<Raised>> {
        let mut current = BTreeMap::<&String, BTreeSet<Mark>>::new();
        for unit in units {
            if let Some(answer) = self.by_unit.get(&unit.key) {
                current
                    .entry(answer)
                    .or_default()
                    .extend(unit.item.paths.iter().map(|path| Mark::of([path])));
            }
        }
        let mut raised = Vec::new();
        for (answer, paths) in current {
            let stored = &self.loaded[answer];
            let is_outdated = |answered: &&AnsweredFinding| {
                stored.paths.contains(&answered.path) && !paths.contains(&answered.path)
            };
            for answered in stored.findings.iter().filter(|answered| !is_outdated(answered)) {
                let (citation, line) = anchor::of_finding(sources, &answered.finding)?;
                let is_as_it_was = match (&citation.cited, answered.seen) {
                    (Cited::Nothing, _) => !answered.anchored,
                    (_, Some(seen)) => seen == digest_of(&citation.path, sources)?,
                    (_, None) => true,
                };
                if is_as_it_was {
                    raised.push(Raised {
                        finding: answered.finding.clone(),
                        citation,
                        line,
                        reviewer: reviewer.name().into(),
                        model: reviewer.model_key(stored.observed.as_deref()),
                        answer: answer.clone(),
                    });
                }
            }
        }
        Ok(raised)
    }
}

fn digest_of(path: &str, sources: &Sources) -> Result<Mark> {
    let source = sources.get(path, Version::New)?;
    let code = Code::of(path, source.as_ref().map_or("", |source| &source.text), TextScope::WithComments);
    Ok(code.digest(code.all()))
}
