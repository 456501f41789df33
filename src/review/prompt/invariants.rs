//! What must always hold in a project.
//!
//! A person's own flag or setting may name any file. Otherwise they come from the settled commit, so
//! that a change cannot write the rules for its own review.

use std::path::Path;

use crate::error::{Context, Error, Result};
use crate::policy::{Policy, PolicyFile};
use crate::review::context::Review;
use crate::source::words;
use crate::text;

const GENERAL: &str = include_str!("texts/invariants.md");
/// They go into every prompt.
const MAX_BYTES: usize = 64 << 10;

/// The starts of words by which a policy for reporting vulnerabilities is known.
const OF_REPORTING: [&str; 9] =
    ["report", "disclos", "contact", "bounty", "acknowledg", "advisor", "vulnerab", "supported", "pgp"];
/// The same for a heading over rules, and for one rule.
const OF_RULE_SECTIONS: [&str; 7] = ["invariant", "threat", "trust", "boundar", "guarantee", "model", "rule"];
const OF_RULES: [&str; 6] = ["must", "never", "always", "only", "every", "shall"];

pub struct Invariants {
    /// Masked. This is what prompts hold.
    pub text: String,
    /// The part of it that the project wrote.
    pub written: String,
    /// Whether a person's flag or setting displaced the team's.
    pub replace_the_teams: bool,
}

pub(super) fn gather(review: &Review) -> Result<Invariants> {
    let general = if review.subject.is_prose() { "" } else { GENERAL.trim() };
    let file = chosen(review)?;
    let replace_the_teams = replace_the_teams(review, file.as_ref().map_or(&[], |file| &file.bytes))?;
    let Some(PolicyFile { path, bytes }) = &file else {
        return Ok(Invariants { text: general.into(), written: String::new(), replace_the_teams });
    };
    if bytes.len() > MAX_BYTES {
        return Err(Error::new(format!("{path} is over {} KB, too long for every prompt", MAX_BYTES >> 10))
            .hint("Name a shorter file with `gainsay review --invariants FILE`, or in the `invariants` setting."));
    }
    let Some((masked, _)) = review.guard.source(path, &text::decode(bytes))? else {
        return Err(Error::new(format!(
            "{path} is a secret or withheld file, so it cannot hold the invariants"
        ))
        .hint("Name another with `gainsay review --invariants FILE`."));
    };
    let written = rules_in(path, &masked);
    // A security policy speaks of security alone.
    let text = if is_security_policy(path) { format!("{general}\n{written}") } else { written.clone() };
    Ok(Invariants { text, written, replace_the_teams })
}

fn replace_the_teams(review: &Review, chosen: &[u8]) -> Result<bool> {
    if review.request.invariants.is_none() && !review.policy.settings.is_personal("invariants") {
        return Ok(false);
    }
    let teams = review.policy.team()?.map(|team| committed(&team)).transpose()?.flatten();
    Ok(teams.is_some_and(|teams| !tidy(&text::decode(chosen)).contains(&rules_of(&teams))))
}

fn chosen(review: &Review) -> Result<Option<PolicyFile>> {
    let Review { workspace, request, policy, subject, .. } = *review;
    if let Some(path) = &request.invariants {
        return read(path, path.display().to_string()).map(Some);
    }
    if let Some(file) = committed(policy)? {
        return Ok(Some(file));
    }
    let is_personal = policy.settings.is_personal("invariants");
    let listing: Vec<_> = std::fs::read_dir(&workspace.root).into_iter().flatten().flatten().collect();
    for candidate in policy.invariant_paths() {
        let entry = listing.iter().find(|entry| entry.file_name().eq_ignore_ascii_case(candidate));
        let path = entry.map_or_else(|| workspace.root.join(candidate), std::fs::DirEntry::path);
        let name = workspace.relative(&path);
        // A repository must not be able to have a file from elsewhere on this machine sent.
        let may_be_read =
            is_personal || (subject.range.is_none() && !path.is_symlink() && workspace.holds(&path));
        let is_under_review = !subject.is_prose() && review.sources.changed(&name).is_some();
        if path.is_file() && may_be_read && !is_under_review {
            let file = read(&path, name)?;
            if !rules_of(&file).is_empty() {
                return Ok(Some(file));
            }
        } else if policy.settings.invariants.is_some() && !is_under_review && !request.replays_history {
            return Err(Error::new(format!(
                "the `invariants` setting names {candidate}, which is no file in this project"
            ))
            .hint("Land it on trunk, correct the setting, or run `gainsay review --invariants FILE`."));
        }
    }
    Ok(None)
}

fn committed(policy: &Policy) -> Result<Option<PolicyFile>> {
    for path in policy.invariant_paths().into_iter().filter(|path| Path::new(path).is_relative()) {
        if let Some(file) = policy.file(path)?.filter(|file| !rules_of(file).is_empty()) {
            return Ok(Some(file));
        }
    }
    Ok(None)
}

fn read(path: &Path, name: String) -> Result<PolicyFile> {
    let bytes =
        std::fs::read(path).hint(format_args!("cannot read the invariants in {name}"), "Check the path.")?;
    Ok(PolicyFile { path: name, bytes })
}

fn is_security_policy(path: &str) -> bool {
    path.rsplit('/').next().is_some_and(|name| name.eq_ignore_ascii_case("SECURITY.md"))
}

fn rules_of(file: &PolicyFile) -> String {
    rules_in(&file.path, &text::decode(&file.bytes))
}

fn rules_in(path: &str, text: &str) -> String {
    if is_security_policy(path) { without_reporting_policy(&tidy(text)) } else { tidy(text) }
}

/// Most such files only say where to report a hole, which leaves a reviewer nothing to check. Of one that
/// speaks of reporting, only the sections of rules are kept, and the list items that are worded as rules.
fn without_reporting_policy(text: &str) -> String {
    let has_any = |text: &str, starts: &[&str]| {
        words(&text.to_lowercase()).any(|word| starts.iter().any(|start| word.starts_with(start)))
    };
    let is_of_reporting = |text: &str| has_any(text, &OF_REPORTING) || text.contains('@');
    if !is_of_reporting(text) {
        return text.into();
    }
    // Examples are no rules, and a comment in one would pass for a heading.
    let lines: Vec<_> = text.split("\n```").step_by(2).flat_map(str::lines).collect();
    let mut kept: Vec<&str> = Vec::new();
    for section in lines.chunk_by(|_, next| !next.starts_with('#')) {
        let heading = if section[0].starts_with('#') { section[0] } else { "" };
        if is_of_reporting(heading) {
            continue;
        }
        if has_any(heading, &OF_RULE_SECTIONS) {
            kept.extend(section);
            continue;
        }
        for item in section.chunk_by(|_, next| next.starts_with(' ')) {
            let whole = item.concat();
            if whole.starts_with(['-', '*']) && has_any(&whole, &OF_RULES) && !is_of_reporting(&whole) {
                kept.extend(item);
            }
        }
    }
    kept.join("\n").trim().into()
}

/// The same text, whatever line ends and trailing spaces it was saved with.
pub(super) fn tidy(text: &str) -> String {
    let unix = text.trim().replace("\r\n", "\n").replace('\r', "\n");
    unix.lines().map(str::trim_end).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::without_reporting_policy;

    #[test]
    fn a_security_policy_keeps_its_rules_and_loses_its_address() {
        let reporting = "# Security\n\nTo report a hole, write to a@example.invalid.\n\nWe reply within a week.\n\n\
                         ## Supported versions\n\n| 1.x | yes |\n\n## Reporting\n\n- You must include a test.";
        assert_eq!(without_reporting_policy(reporting), "");
        assert_eq!(without_reporting_policy(&format!("{reporting}\n```sh\n# list threats\nls\n```\n")), "");
        let rules = "## Trust\n\n- Plugins never see the token.";
        assert_eq!(without_reporting_policy(&format!("{reporting}\n{rules}")), rules);
        assert_eq!(without_reporting_policy("Write to a@example.invalid.\n- Owners only."), "- Owners only.");
    }
}
