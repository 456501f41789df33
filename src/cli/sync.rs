use crate::error::{Error, Result};
use crate::git::Repo;
use crate::policy::Trunk;
use crate::share::{FullSync, Sharer};
use crate::store::Store;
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
    let repo = Repo::current()?;
    let trunk = Trunk::despite_settings(&repo)?;
    let named = args.head.as_deref().map(|rev| repo.commit_named(rev)).transpose()?;
    let remote = Remote::named(&repo, args.remote.as_deref())?;
    let sharer = Sharer { repo: &repo, trunk: &trunk, store: &Store::of(&repo) };
    let FullSync { synced, is_held_back } = sharer.sync(&remote, named)?;

    let (published, fetched) = (count(synced.published, "note"), count(synced.fetched, "note"));
    ui.say(format_args!(
        "Synced with {}: published {published}, fetched {fetched}.",
        one_line(remote.label())
    ));
    if let Some(failure) = synced.failure {
        let error = Error::new(format!("this clone's verdicts were not published: {}", failure.cause()));
        return Err(failure.hints().iter().fold(error, Error::hint));
    }
    for objection in synced.objections {
        ui.note(objection);
    }
    if is_held_back {
        ui.note("This branch has a verdict, but is not pushed. Push it, and run `gainsay sync` again.");
    }
    Ok(0)
}
