//! `gainsay doctor`: first whether the gate is on, then whether a review could pass, and last the
//! settings.
//!
//! The settings that have their default come at the very end. The closing line names what is wrong,
//! because a long list may have pushed that off the screen.

use crate::error::Result;
use crate::git::Repo;
use crate::install::doctor::{self, Diagnosis, Health, SettingLines};
use crate::policy::{self, Settings, Trunk};
use crate::text::count;
use crate::ui::Ui;

/// Test each installed hook, and show the reviewers, who pays for them, and the settings
///
/// The hooks are tried on a scratch repository. No model is called without --live. Exits 1 if there
/// is a problem.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gainsay doctor           Is the gate on, and could a review pass?
  gainsay doctor --live    Is each reviewer logged in?")]
pub struct Args {
    /// Make one small call to each reviewer. It holds nothing of your project.
    #[arg(long)]
    live: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Depth {
    /// Without the settings that have their default.
    Brief,
    Full,
    Live,
}

pub fn run(args: &Args, ui: &Ui) -> Result<u8> {
    let depth = if args.live { Depth::Live } else { Depth::Full };
    Ok(u8::from(examine(Repo::current().ok().as_ref(), depth, ui) > 0))
}

/// Prints every section, whichever of them fail. Returns the number of problems.
pub(super) fn examine(repo: Option<&Repo>, depth: Depth, ui: &Ui) -> usize {
    let mut problems = Vec::new();
    let hooks = match repo {
        Some(repo) => doctor::hooks(repo),
        None => Repo::current().map(|_| Vec::new()),
    };
    problems.extend(section("Hooks", hooks, ui));
    let settings = match repo {
        Some(repo) => Trunk::find(repo).map(|trunk| trunk.settings),
        None => Settings::load(None, None),
    };
    if let Ok(settings) = &settings {
        problems.extend(section("Reviewers", reviewers(settings, repo, depth), ui));
    }
    if let Some(repo) = repo
        && has_team_file(repo)
        && let Err(fault) = check_working_copy(repo)
    {
        problems.extend(section("The team file in your working copy", Err(fault), ui));
    }
    match settings {
        Ok(settings) => show_settings(&settings, repo, depth, ui),
        Err(error) => problems.extend(section("Settings", Err(error), ui)),
    }

    let total = problems.len();
    problems.dedup();
    if total == 0 {
        ui.say("No problems.");
    } else {
        let subjects = problems.join(", ");
        ui.say(format_args!(
            "{}. See above: {subjects}. Check again with `gainsay doctor`.",
            count(total, "problem")
        ));
    }
    total
}

fn reviewers(settings: &Settings, repo: Option<&Repo>, depth: Depth) -> Result<Vec<Diagnosis>> {
    let mut diagnoses = doctor::reviewers(settings, depth == Depth::Live)?;
    if repo.is_some_and(|repo| repo.workdir().is_some()) {
        diagnoses.extend(doctor::secret_files(settings)?);
    }
    Ok(diagnoses)
}

/// Prints one section, and returns the subject of each problem in it.
fn section(title: &str, diagnoses: Result<Vec<Diagnosis>>, ui: &Ui) -> Vec<String> {
    ui.say(title);
    let diagnoses = match diagnoses {
        Ok(diagnoses) => diagnoses,
        Err(error) => {
            ui.say(format_args!("  {}", Diagnosis::failed(&error)));
            return vec![title.into()];
        }
    };
    let mut problems = Vec::new();
    for diagnosis in diagnoses {
        ui.say(format_args!("  {diagnosis}"));
        if diagnosis.health == Health::Problem {
            problems.push(diagnosis.subject);
        }
    }
    problems
}

fn show_settings(settings: &Settings, repo: Option<&Repo>, depth: Depth, ui: &Ui) {
    let clone_file = repo.map(|repo| policy::clone_file(repo.common_dir()));
    let SettingLines { set, defaults } = SettingLines::of(settings, clone_file.as_deref());
    ui.say(if set.is_empty() { "Settings: the defaults" } else { "Settings" });
    for line in set {
        ui.say(format_args!("  {line}"));
    }
    if depth != Depth::Brief {
        for line in defaults {
            ui.say(format_args!("  {line}"));
        }
    }
}

fn has_team_file(repo: &Repo) -> bool {
    repo.workdir().is_some_and(|root| root.join(policy::TEAM_FILE).symlink_metadata().is_ok())
}

/// It is not in force yet, but no review would let it land. A tree that cannot be read, as during a
/// conflict, says nothing about the file.
fn check_working_copy(repo: &Repo) -> Result<()> {
    repo.capture_working_tree().map_or(Ok(()), |tree| crate::review::check_team_file(repo, tree))
}
