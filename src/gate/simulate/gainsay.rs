//! gainsay's own commands: those that are for people, and the review that comes before a push.

use super::doubt::{Doubt, Walked};
use super::options::{Options, is_among};
use super::repos::Repos;
use super::site::Site;
use super::unknown::{UNKNOWN, known};
use super::world::World;
use crate::gate::project::Reach;
use crate::policy::Posture;

const SPEC: &str =
    "h|help reason= dry-run end for= ungated= egress= reviewer= invariants= skill-only agent= user";

pub fn run(args: &[String], repos: &Repos, world: &mut World) -> Walked<()> {
    let options = Options::parse(args, SPEC);
    let is_for_people = match options.operand(0) {
        _ if options.has("help") => false,
        Some(verb) if is_among(verb, "accept waive") || known(verb).is_none() => true,
        _ if options.has("dry-run") => false,
        Some("pause") => !options.has("end"),
        Some("uninstall") => true,
        Some("install") => weakens(&options, repos, world)?,
        Some("review") => {
            world.disk.reviewed = true;
            false
        }
        _ => false,
    };
    if is_for_people {
        // A user's hook must learn in which repository this is run.
        if repos.caller.reach == Reach::WhereAsked && !options.has("user") {
            let site = Site::at(repos, world)?;
            if repos.is_foreign(&site.project, &[])? {
                return Ok(());
            }
        }
        return Err(Doubt::ForPeople.into());
    }
    world.print(UNKNOWN);
    Ok(())
}

/// Whether `install` would save a setting that gates less, shows more, or lets any program be a reviewer.
fn weakens(options: &Options, repos: &Repos, world: &mut World) -> Walked<bool> {
    let has_unknown_words = options.operands.iter().any(|word| known(word).is_none());
    let has_custom_reviewer =
        options.values("reviewer").any(|spec| known(spec).is_none_or(|spec| spec.contains('=')));
    if options.has("ungated invariants skill-only") || has_custom_reviewer || has_unknown_words {
        return Ok(true);
    }
    let Some(wanted) = options.value("egress") else { return Ok(false) };
    let as_strict = match Site::at(repos, world)?.project.trunk()?.settings.egress {
        Posture::LocalOnly => "local-only",
        Posture::CloudDiffOnly => "local-only cloud-diff-only",
        Posture::CloudScrub => "local-only cloud-diff-only cloud+scrub",
    };
    Ok(!is_among(wanted, as_strict))
}
