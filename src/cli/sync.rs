use crate::clearance::Clearance;
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::policy::Trunk;
use crate::store::Store;
use crate::team::{self, Outgoing, Remote, Team};
use crate::text::{count, one_line};
use crate::ui::Ui;

/// Publish this clone's verdicts as signed git notes, and fetch the team's.
///
/// Only verdicts and acceptances for commits that the remote has are published. If its pre-receive hook
/// wants a verdict before it takes a commit, those for the current branch go too.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gainsay sync                         After a push, so that CI can check the verdict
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
    let (trunk, store) = (Trunk::despite_settings(&repo)?, Store::of(&repo));
    let named = args.head.as_deref().map(|rev| repo.commit_named(rev)).transpose()?;
    let remote = Remote::named(&repo, args.remote.as_deref())?;
    let _one_at_a_time = store.lock("locks/sync")?;

    let listing = remote.fetch()?;
    let clearance =
        Clearance::with_team(&repo, &trunk, &store, Team::with_notes(&repo, &trunk, listing.notes));
    let mut current = clearance.to_share(&[], named.or(repo.head()?))?;
    let mut outgoing = clearance.to_share(&listing.tips, None)?;
    let is_ahead = |record: &Outgoing| !outgoing.contains(record) && !clearance.team().has(record);
    let holds_back = named.is_none() && current.iter().any(is_ahead) && !remote.enforces();
    current.retain(|record| !(holds_back && is_ahead(record)));
    // Signatures are checked again only for the work at hand.
    outgoing.retain(|record| !clearance.team().has(record));
    outgoing.extend(current);

    let synced = team::sync(&repo, &trunk, &remote, listing, &outgoing)?;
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
    if holds_back {
        ui.note("This branch has a verdict, but is not pushed. Push it, and run `gainsay sync` again.");
    }
    Ok(0)
}
