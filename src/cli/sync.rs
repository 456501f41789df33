//! `gainsay sync`: exchanges notes with one remote, and takes on the waivers that arrived.

use crate::error::{Error, Result};
use crate::policy::Trunk;
use crate::review::{self, Workspace};
use crate::share::{FullSync, Sharer};
use crate::store::Waiver;
use crate::team::Remote;
use crate::text::{count, one_line};
use crate::ui::Ui;

/// Publish this clone's verdicts as signed git notes, and fetch the team's.
///
/// Verdicts and acceptances are published only for commits that the remote has. If its pre-receive hook
/// wants a verdict before it takes a commit, those for the current branch go too. Where trunk lists
/// signers, a push publishes its own verdict.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gainsay sync                         After a review of work that is pushed already
  gainsay sync upstream                Through another remote
  git notes --ref gainsay show HEAD    Read what was published")]
pub struct Args {
    /// A remote's name or URL [default: origin].
    remote: Option<String>,
    /// Publish for this commit too, even if the remote lacks it.
    #[arg(long, value_name = "REV")]
    head: Option<String>,
}

pub fn run(args: &Args, ui: &Ui) -> Result<u8> {
    let workspace = Workspace::current()?;
    let repo = workspace.repo()?;
    let trunk = Trunk::despite_settings(repo)?;
    let named = args.head.as_deref().map(|rev| repo.commit_named(rev)).transpose()?;
    let remote = Remote::named(repo, args.remote.as_deref())?;
    let sharer = Sharer { repo, trunk: &trunk, store: &workspace.store };
    let FullSync { mut synced, is_held_back } = sharer.sync(&remote, named)?;
    let adopted = review::adopt_waivers(&workspace)?;
    if !adopted.is_empty() {
        // They have changed this clone's verdicts.
        let again = sharer.sync(&remote, named)?.synced;
        synced.published += again.published;
        synced.failure = again.failure;
    }
    for Waiver { id, decision, .. } in &adopted {
        ui.say(one_line(&format!("{} has waived your finding {id}: {}", decision.by, decision.reason)));
    }

    let published = count(synced.published, "note");
    let fetched = count(synced.fetched, "note");
    ui.say(format_args!(
        "Synced with {}: published {published}, fetched {fetched}.",
        one_line(remote.label())
    ));
    if let Some(failure) = synced.failure {
        let error = Error::new(format!("this clone's verdicts were not published: {}", failure.cause()));
        return Err(failure.hints().iter().fold(error, Error::hint));
    }
    for rejection in synced.rejections {
        ui.note(rejection);
    }
    if is_held_back {
        ui.note("This branch has a verdict, but is not pushed. Push it, and run `gainsay sync` again.");
    }
    Ok(0)
}
