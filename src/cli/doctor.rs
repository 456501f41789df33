use crate::error::Result;
use crate::git::Repo;
use crate::install::doctor::{self, Check, Health};
use crate::policy::{self, Settings, Trunk};
use crate::text::count;
use crate::ui::Ui;

/// Show the settings, the reviewers and who pays for them, and test each installed hook. Exit 1 if there is a problem.
///
/// The hooks are tried on a scratch repository. No model is called without --live.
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
    Ok(u8::from(summary(Repo::current().ok().as_ref(), depth, ui) > 0))
}

/// Prints every section, whichever of them fail. Returns the number of problems.
pub(super) fn summary(repo: Option<&Repo>, depth: Depth, ui: &Ui) -> usize {
    let settings = repo.map_or_else(|| Settings::load(None, None), |repo| Ok(Trunk::find(repo)?.settings));
    let mut problems = 0;
    let mut section = |title: &str, checks: Result<Vec<Check>>| {
        ui.say(title);
        for check in checks.unwrap_or_else(|error| vec![Check::failed(&error)]) {
            problems += usize::from(check.health == Health::Problem);
            ui.say(format_args!("  {check}"));
        }
    };
    match settings {
        Ok(settings) => {
            let clone_file = repo.map(|repo| policy::clone_file(repo.common_dir()));
            let lines = doctor::settings(&settings, clone_file.as_deref(), depth != Depth::Brief);
            ui.say(if lines.is_empty() { "Settings: the defaults" } else { "Settings" });
            lines.iter().for_each(|line| ui.say(format_args!("  {line}")));
            section("Reviewers", doctor::reviewers(&settings, depth == Depth::Live));
        }
        Err(error) => section("Settings", Err(error)),
    }
    if let Some(Err(fault)) = repo.filter(|repo| has_team_file(repo)).map(check_working_copy) {
        section("The team file in your working copy", Err(fault));
    }
    section("Hooks", repo.map_or_else(|| Repo::current().map(|_| Vec::new()), doctor::hooks));
    ui.say(match problems {
        0 => "No problems.".into(),
        _ => format!("{}. Check again with `gainsay doctor`.", count(problems, "problem")),
    });
    problems
}

fn has_team_file(repo: &Repo) -> bool {
    repo.workdir().is_some_and(|root| root.join(policy::TEAM_FILE).symlink_metadata().is_ok())
}

/// It is not in force yet, but no review would let it land. A tree that cannot be read, as during a
/// conflict, says nothing about the file.
fn check_working_copy(repo: &Repo) -> Result<()> {
    repo.capture_working_tree().map_or(Ok(()), |tree| crate::review::check_team_file(repo, tree))
}
