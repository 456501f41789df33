//! Reviewers' answers, stored as they arrive and found again by unit, so that nothing is paid for twice.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use super::anchor::{self, Citation, Place};
use super::excerpt::EVERY_LINE;
use super::outcome::Advice;
use super::packet::{Packet, Unit};
use super::sources::Sources;
use crate::error::Result;
use crate::reviewer::{RawFinding, Reviewer};
use crate::store::Store;
use crate::text;

/// The answer to one prompt.
#[derive(Serialize, Deserialize)]
pub struct Stored {
    pub observed: Option<String>,
    /// The files that were under review in it.
    paths: Vec<String>,
    findings: Vec<Noted>,
    pub advice: Option<Advice>,
}

#[derive(Serialize, Deserialize)]
struct Noted {
    finding: RawFinding,
    /// The file that it is about, if that exists.
    path: Option<String>,
    anchored: bool,
    /// That file's digest, if it was not under review: the answer outlives an edit to it.
    #[serde(default)]
    seen: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Pointer {
    answer: String,
}

/// One reviewer's finding, in today's snapshot.
pub struct Raised {
    pub finding: RawFinding,
    pub place: Option<Place>,
    pub reviewer: String,
    pub model: String,
    /// Which answer it is from. Findings of one answer are meant to be distinct.
    pub answer: String,
    /// The files that were under review in that answer.
    pub packet: Vec<String>,
}

pub struct Answers<'a> {
    store: &'a Store,
    by_unit: HashMap<String, String>,
    loaded: BTreeMap<String, Stored>,
}

impl<'a> Answers<'a> {
    pub fn new(store: &'a Store) -> Self {
        Self { store, by_unit: HashMap::new(), loaded: BTreeMap::new() }
    }

    /// Looks for a stored answer. One that is damaged is asked for again.
    pub fn recall(&mut self, unit: &Unit) -> Option<&Stored> {
        let Pointer { answer } = self.store.read(&format!("answers/units/{}", unit.key)).ok()??;
        if !self.loaded.contains_key(&answer) {
            self.loaded.insert(answer.clone(), self.store.read(&format!("answers/{answer}")).ok()??);
        }
        self.by_unit.insert(unit.key.clone(), answer);
        self.get(unit)
    }

    pub fn get(&self, unit: &Unit) -> Option<&Stored> {
        self.loaded.get(self.by_unit.get(&unit.key)?)
    }

    pub fn keep(
        &mut self,
        packet: &Packet,
        observed: Option<&str>,
        (findings, advice): (Vec<RawFinding>, Option<Advice>),
        sources: &Sources,
    ) -> Result<()> {
        let paths: BTreeSet<_> = packet.units.iter().flat_map(|unit| unit.item.paths.clone()).collect();
        let note = |finding: RawFinding| {
            let place = place_of(&finding, sources)?;
            let path = match &place {
                Some(place) => Some(place.source.path.clone()),
                None => anchor::real_path(sources, &finding.file)?,
            };
            let aside = place.as_ref().filter(|place| !paths.contains(&place.source.path));
            let seen = aside.map(|place| place.source.digest(EVERY_LINE));
            Ok(Noted { finding, path, anchored: place.is_some(), seen })
        };
        let stored = Stored {
            observed: observed.map(Into::into),
            paths: paths.iter().cloned().collect(),
            findings: findings.into_iter().map(note).collect::<Result<_>>()?,
            advice,
        };
        // The answer first: a pointer must never lead to nothing.
        let answer = text::digest(packet.units.iter().map(|unit| &unit.key));
        self.store.write(&format!("answers/{answer}"), &stored)?;
        for unit in &packet.units {
            self.store.write(&format!("answers/units/{}", unit.key), &Pointer { answer: answer.clone() })?;
            self.by_unit.insert(unit.key.clone(), answer.clone());
        }
        self.loaded.insert(answer, stored);
        Ok(())
    }

    /// What one reviewer's answers still say about these units.
    pub fn raised(&self, reviewer: &Reviewer, units: &[&Unit], sources: &Sources) -> Result<Vec<Raised>> {
        let mut standing = BTreeMap::<&String, BTreeSet<&String>>::new();
        for (unit, answer) in units.iter().filter_map(|unit| Some((unit, self.by_unit.get(&unit.key)?))) {
            standing.entry(answer).or_default().extend(&unit.item.paths);
        }
        let mut raised = Vec::new();
        for (answer, paths) in standing {
            let stored = &self.loaded[answer];
            let is_outdated = |path: &String| stored.paths.contains(path) && !paths.contains(path);
            for noted in stored.findings.iter().filter(|noted| !noted.path.as_ref().is_some_and(is_outdated))
            {
                let place = place_of(&noted.finding, sources)?;
                let is_as_seen = |place: &Place| {
                    noted.seen.as_ref().is_none_or(|seen| *seen == place.source.digest(EVERY_LINE))
                };
                if place.as_ref().map_or(!noted.anchored, is_as_seen) {
                    raised.push(Raised {
                        finding: noted.finding.clone(),
                        place,
                        reviewer: reviewer.name().into(),
                        model: reviewer.model_key(stored.observed.as_deref()),
                        answer: answer.clone(),
                        packet: stored.paths.clone(),
                    });
                }
            }
        }
        Ok(raised)
    }
}

fn place_of(finding: &RawFinding, sources: &Sources) -> Result<Option<Place>> {
    let citation = Citation { file: &finding.file, line: finding.line, quote: &finding.quote };
    match anchor::locate(sources, &citation)? {
        None if finding.line.is_none_or(|line| line == 0) && finding.quote.trim().is_empty() => {
            anchor::first_edit(sources, &finding.file)
        }
        place => Ok(place),
    }
}
