//! What reviewers are asked to look for: the project's invariants, and the lenses.

use std::collections::BTreeMap;
use std::path::Path;

use super::outcome::Kind;
use super::{Request, Subject, Workspace};
use crate::error::{Context, Error, Result};
use crate::git::ObjectId;
use crate::guard::Guard;
use crate::policy::{Settings, TEAM_FILE};
use crate::text;

const INVARIANT_FILES: [&str; 4] = ["INVARIANTS.md", "REVIEW.md", "SECURITY.md", "THREAT_MODEL.md"];
const GENERAL_INVARIANTS: &str = include_str!("prompts/invariants.md");
const TEAM_LENSES: &str = ".gainsay/lenses";
/// They go into every prompt.
const MAX_INVARIANT_BYTES: usize = 64 << 10;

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

#[derive(Debug, Clone, PartialEq)]
pub struct Lens {
    pub name: String,
    pub text: String,
}

pub struct Brief {
    /// Masked.
    pub invariants: String,
    /// The lenses that every reviewer gets.
    pub lenses: Vec<Lens>,
    /// Whether `--lens` left out any that the subject would get by default.
    pub is_partial: bool,
    /// Whether a person's flag or setting displaced the invariants that the base has.
    pub replaces_invariants: bool,
    pub notes: Vec<String>,
    library: BTreeMap<String, String>,
}

impl Brief {
    pub fn gather(
        workspace: &Workspace,
        subject: &Subject,
        request: &Request,
        guard: &Guard,
    ) -> Result<Self> {
        let policy = Policy { workspace, subject, base: workspace.policy_commit(subject)? };
        let mut notes = Vec::new();
        let chosen = policy.invariants(request, &subject.settings)?;
        let is_personal = request.invariants.is_some() || subject.settings.is_personal("invariants");
        let replaces_invariants =
            is_personal && !policy.is_kept_by(chosen.as_ref().map_or(&[], |(_, bytes)| bytes))?;
        let invariants = match chosen {
            // Most such files only say where to report a hole, which leaves a reviewer nothing to check.
            Some((path, bytes)) if path.eq_ignore_ascii_case("SECURITY.md") => {
                format!("{GENERAL_INVARIANTS}\n{}", checked_invariants(&path, &bytes, guard)?)
            }
            Some((path, bytes)) => checked_invariants(&path, &bytes, guard)?,
            None if subject.is_prose() => String::new(),
            None => {
                notes.push(
                    "General invariants were used. For a sharper review, list in INVARIANTS.md what must always hold here."
                        .into(),
                );
                GENERAL_INVARIANTS.trim().into()
            }
        };
        if subject.range.is_some() {
            notes.extend(edits_to_policy(subject));
        }

        let mut library: BTreeMap<_, _> = BUILT_IN.map(|(name, text)| (name.to_owned(), tidy(text))).into();
        let mut usual: Vec<String> = usual_lenses(subject.kind).map(Into::into).into();
        for (name, text) in policy.lenses(guard)? {
            let is_role = subject.settings.reviewer.values().any(|own| own.roles.contains(&name));
            if library.insert(name.clone(), text).is_none() && !is_role && !subject.is_prose() {
                usual.push(name);
            }
        }
        let mut brief =
            Self { invariants, lenses: Vec::new(), is_partial: false, replaces_invariants, notes, library };
        brief.lenses =
            brief.lenses_named(if request.lenses.is_empty() { &usual } else { &request.lenses })?;
        brief.is_partial = !usual.iter().all(|name| brief.lenses.iter().any(|lens| lens.name == *name));
        if brief.is_partial && subject.range.is_none() {
            let names: Vec<_> = brief.lenses.iter().map(|lens| lens.name.as_str()).collect();
            brief.notes.push(format!("This was read only through {}, not every lens.", names.join(" and ")));
        }
        Ok(brief)
    }

    pub fn lenses_named(&self, names: &[String]) -> Result<Vec<Lens>> {
        let lens = |name: &String| {
            let name = name.trim().to_lowercase().replace([' ', '_'], "-");
            let text = self.library.get(&name).cloned().ok_or_else(|| {
                let known: Vec<_> = self.library.keys().map(String::as_str).collect();
                Error::new(format!("there is no lens `{name}`"))
                    .hint(format!("Choose from {}.", known.join(", ")))
            })?;
            Ok(Lens { name, text })
        };
        names.iter().map(lens).collect()
    }
}

/// Whether this file says how changes are reviewed. A change to one is never exempt.
pub fn is_policy(path: &str, settings: &Settings) -> bool {
    path == TEAM_FILE
        || path.starts_with(TEAM_LENSES)
        || invariant_paths(settings).any(|name| name.eq_ignore_ascii_case(path))
}

fn invariant_paths(settings: &Settings) -> impl Iterator<Item = &str> {
    let named = settings.invariants.as_deref().map(|path| path.trim_start_matches("./"));
    named.into_iter().chain(INVARIANT_FILES.into_iter().filter(move |_| named.is_none()))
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

fn edits_to_policy(subject: &Subject) -> impl Iterator<Item = String> {
    let edited = subject.files.iter().filter(|file| is_policy(&file.path, &subject.settings));
    // New invariants are in force at once: there were none to weaken.
    edited.filter(|file| file.old.is_some() || file.path.starts_with(".gainsay")).map(|file| {
        let fault =
            (file.path == TEAM_FILE).then(|| Settings::check_team_file(file.new_text().as_bytes()).err());
        let fault =
            fault.flatten().map(|fault| format!(" Correct it first: {}", fault.cause())).unwrap_or_default();
        format!("{} differs from the base, whose copy is in force until this change lands.{fault}", file.path)
    })
}

fn checked_invariants(path: &str, bytes: &[u8], guard: &Guard) -> Result<String> {
    if bytes.len() > MAX_INVARIANT_BYTES {
        return Err(Error::new(format!(
            "{path} is over {} KB, too long for every prompt",
            MAX_INVARIANT_BYTES >> 10
        ))
        .hint(
            "Name a shorter file with `gainsay review --invariants FILE`, or in the `invariants` setting.",
        ));
    }
    let (masked, _) = guard.source(path, &text::decode(bytes))?.ok_or_else(|| {
        Error::new(format!("{path} is a secret or withheld file, so it cannot hold the invariants"))
            .hint("Name another with `gainsay review --invariants FILE`.")
    })?;
    Ok(tidy(&masked))
}

fn has_text(bytes: &[u8]) -> bool {
    !text::decode(bytes).trim().is_empty()
}

fn tidy(text: &str) -> String {
    let unix = text.trim().replace("\r\n", "\n").replace('\r', "\n");
    unix.lines().map(str::trim_end).collect::<Vec<_>>().join("\n")
}

/// Reads from the base commit, so that a change cannot weaken its own review.
struct Policy<'a> {
    workspace: &'a Workspace,
    subject: &'a Subject,
    base: Option<ObjectId>,
}

impl Policy<'_> {
    fn invariants(&self, request: &Request, settings: &Settings) -> Result<Option<(String, Vec<u8>)>> {
        if let Some(path) = &request.invariants {
            return read_named(path).map(Some);
        }
        if let Some(committed) = self.committed_invariants(settings)? {
            return Ok(Some(committed));
        }
        let root = &self.workspace.root;
        let listing = std::fs::read_dir(root).into_iter().flatten().flatten();
        let on_disk: Vec<_> = listing.map(|entry| entry.file_name()).collect();
        for wanted in invariant_paths(settings) {
            let name = on_disk.iter().find(|name| name.eq_ignore_ascii_case(wanted));
            let path = name.map_or_else(|| root.join(wanted), |name| root.join(name));
            // The checkout may be the pull request, whose author must not write the reviewers' brief.
            let is_contributed = self.subject.kind == Kind::PullRequest
                && self.subject.files.iter().any(|file| file.path.eq_ignore_ascii_case(wanted));
            if is_contributed {
                continue;
            }
            // A repository must not be able to have a file from elsewhere on this machine sent.
            let inside = path.is_file() && !path.is_symlink() && self.workspace.holds(&path);
            if inside || (path.is_file() && settings.is_personal("invariants")) {
                if let Some(found) = Some(read_named(&path)?).filter(|(_, bytes)| has_text(bytes)) {
                    return Ok(Some((self.workspace.relative(&path), found.1)));
                }
            } else if settings.invariants.is_some() {
                return Err(Error::new(format!(
                    "the `invariants` setting names {wanted}, which is no file in this project"
                ))
                .hint("Create it, correct the setting, or run `gainsay review --invariants FILE`."));
            }
        }
        Ok(None)
    }

    fn committed_invariants(&self, settings: &Settings) -> Result<Option<(String, Vec<u8>)>> {
        let committed = self.files_in("")?;
        for wanted in invariant_paths(settings).filter(|path| Path::new(path).is_relative()) {
            let path =
                committed.iter().find(|name| name.eq_ignore_ascii_case(wanted)).map_or(wanted, |name| name);
            if let Some(found) = self.committed(path)?.filter(|(_, bytes)| has_text(bytes)) {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// Whether `chosen` says all that the team's invariants say.
    fn is_kept_by(&self, chosen: &[u8]) -> Result<bool> {
        let Some(base) = self.base else { return Ok(true) };
        let team = self.committed_invariants(&self.workspace.repo()?.team_policy(base)?)?;
        let team = team.filter(|(path, _)| !path.eq_ignore_ascii_case("SECURITY.md"));
        Ok(team.is_none_or(|(_, team)| tidy(&text::decode(chosen)).contains(&tidy(&text::decode(&team)))))
    }

    fn lenses(&self, guard: &Guard) -> Result<Vec<(String, String)>> {
        let mut lenses = Vec::new();
        for file in self.files_in(TEAM_LENSES)? {
            if let Some(name) = file.to_lowercase().strip_suffix(".md")
                && let Some((path, bytes)) = self.committed(&format!("{TEAM_LENSES}/{file}"))?
                && let Some((masked, _)) = guard.source(&path, &text::decode(&bytes))?
            {
                lenses.push((name.replace([' ', '_'], "-"), tidy(&masked)));
            }
        }
        Ok(lenses)
    }

    /// A file's real path, for the guard to judge, and its content.
    fn committed(&self, path: &str) -> Result<Option<(String, Vec<u8>)>> {
        let Some(base) = self.base else { return Ok(None) };
        let repo = self.workspace.repo()?;
        let path = repo.through_link(base, path)?;
        Ok(repo.file_at(base, &path)?.map(|bytes| (path, bytes)))
    }

    fn files_in(&self, folder: &str) -> Result<Vec<String>> {
        self.base.map_or(Ok(Vec::new()), |base| self.workspace.repo()?.names_in(base, folder))
    }
}

fn read_named(path: &Path) -> Result<(String, Vec<u8>)> {
    let name = path.display().to_string();
    let bytes =
        std::fs::read(path).hint(format_args!("cannot read the invariants in {name}"), "Check the path.")?;
    Ok((name, bytes))
}
