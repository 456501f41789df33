//! What reviewers are asked to look for: the project's invariants and guides, the lenses, and the
//! author's intent.

use std::collections::BTreeMap;

use super::guides;
use super::invariants::{self, tidy};
use crate::error::{Error, Result};
use crate::policy::LENS_FOLDER;
use crate::review::Intent;
use crate::review::context::Review;
use crate::review::findings::merge::WordVector;
use crate::review::outcome::Kind;
use crate::text;

macro_rules! lenses {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("lenses/", $name, ".md")))),*] };
}

const BUILT_IN: [(&str, &str); 11] = lenses![
    "edge-cases",
    "attack",
    "blast-radius",
    "architect",
    "inspector",
    "comprehension",
    "design",
    "readiness",
    "acceptance",
    "architecture",
    "pre-mortem"
];

/// How alike the rule that a finding names must be to a line that the project wrote. It is low, because
/// a miss lets a breach be ruled intended, and a false match only asks a person.
const SAME_RULE: f64 = 0.25;

#[derive(Debug, Clone, PartialEq)]
pub struct Lens {
    pub name: String,
    pub text: String,
}

/// All text in it is masked.
pub struct Instructions {
    pub invariants: String,
    pub(super) guides: String,
    pub intent: Option<Intent>,
    /// The lenses that every reviewer gets.
    pub(super) lenses: Vec<Lens>,
    /// Whether `--lens` left out any that the subject would get by default.
    pub is_partial: bool,
    /// Whether a person's flag or setting displaced the team's invariants.
    pub replaces_invariants: bool,
    pub notes: Vec<String>,
    /// The invariants that the project wrote.
    written: String,
    known_lenses: BTreeMap<String, String>,
}

impl Instructions {
    pub(in crate::review) fn gather(review: &Review) -> Result<Self> {
        let Review { request, subject, policy, .. } = *review;
        let mut known_lenses: BTreeMap<_, _> =
            BUILT_IN.map(|(name, text)| (name.to_owned(), tidy(text))).into();
        let mut usual: Vec<String> = usual_lenses(subject.kind).map(Into::into).into();
        for Lens { name, text } in team_lenses(review)? {
            let is_role = policy.settings.reviewer.values().any(|own| own.roles.contains(&name));
            if known_lenses.insert(name.clone(), text).is_none() && !is_role && !subject.is_prose() {
                usual.push(name);
            }
        }
        let invariants = invariants::gather(review)?;
        let mut instructions = Self {
            invariants: invariants.text,
            guides: guides::gather(review)?,
            intent: Intent::of(review)?,
            lenses: Vec::new(),
            is_partial: false,
            replaces_invariants: invariants.replace_the_teams,
            notes: Vec::new(),
            written: invariants.written,
            known_lenses,
        };
        instructions.lenses =
            instructions.lenses_named(if request.lenses.is_empty() { &usual } else { &request.lenses })?;
        let names: Vec<_> = instructions.lenses.iter().map(|lens| lens.name.as_str()).collect();
        instructions.is_partial = !usual.iter().all(|name| names.contains(&name.as_str()));
        if subject.range.is_some() {
            let edited = subject.files.iter().filter(|file| policy.instructs_reviewers(&file.path));
            let note =
                |path| format!("{path} differs from trunk's, which is in force until this change lands.");
            instructions.notes.extend(edited.map(|file| note(&file.path)));
        } else if instructions.is_partial {
            instructions
                .notes
                .push(format!("This was read only through {}, not every lens.", names.join(" and ")));
        }
        Ok(instructions)
    }

    /// Whether the project wrote the rule that a finding says is broken.
    pub fn has_written(&self, rule: &str) -> bool {
        let rule = WordVector::of(rule);
        let sentences = self.written.lines().chain(self.guides.lines()).flat_map(|line| line.split(". "));
        sentences.map(WordVector::of).any(|sentence| rule.likeness(&sentence) >= SAME_RULE)
    }

    pub(super) fn lenses_named(&self, names: &[String]) -> Result<Vec<Lens>> {
        let lens = |name: &String| {
            let name = lens_name(name);
            let Some(text) = self.known_lenses.get(&name).cloned() else {
                let known: Vec<_> = self.known_lenses.keys().map(String::as_str).collect();
                return Err(Error::new(format!("there is no lens `{name}`"))
                    .hint(format!("Choose from {}.", known.join(", "))));
            };
            Ok(Lens { name, text })
        };
        names.iter().map(lens).collect()
    }
}

fn lens_name(typed: &str) -> String {
    typed.trim().to_lowercase().replace([' ', '_'], "-")
}

fn usual_lenses(kind: Kind) -> [&'static str; 3] {
    match kind {
        Kind::Design => ["comprehension", "design", "readiness"],
        Kind::Issue => ["acceptance", "architecture", "pre-mortem"],
        Kind::Change | Kind::PullRequest | Kind::Patch | Kind::Files => {
            ["edge-cases", "attack", "blast-radius"]
        }
    }
}

fn team_lenses(review: &Review) -> Result<Vec<Lens>> {
    let mut lenses = Vec::new();
    for file_name in review.policy.names_in(LENS_FOLDER)? {
        if let Some(name) = lens_name(&file_name).strip_suffix(".md")
            && let Some(file) = review.policy.file(&format!("{LENS_FOLDER}/{file_name}"))?
            && let Some((masked, _)) = review.guard.source(&file.path, &text::decode(&file.bytes))?
        {
            lenses.push(Lens { name: name.into(), text: tidy(&masked) });
        }
    }
    Ok(lenses)
}
