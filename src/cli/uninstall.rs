//! `gainsay uninstall`: undoes an install, in this clone or in the user's own settings.

use crate::error::Result;
use crate::git::Repo;
use crate::install;
use crate::ui::Ui;

/// Remove what install added to this clone, and the stored verdicts.
///
/// Whatever you have added or changed since stays. If it is interrupted, run it again.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gainsay uninstall --dry-run    See what would go
  gainsay uninstall")]
pub struct Args {
    /// Remove the hooks of `install --user`, and nothing in this clone.
    #[arg(long)]
    user: bool,
    /// Show the diff, and change nothing.
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: &Args, ui: &Ui) -> Result<u8> {
    let summary = if args.user {
        install::user::uninstall(args.dry_run)?
    } else {
        install::uninstall(&Repo::current()?, args.dry_run)?
    };
    super::install::tell(&summary, "Nothing to remove.", ui);
    Ok(0)
}
