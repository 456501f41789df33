//! The first stage of a review: finds the policy in force, and reads the files that a request names.
//!
//! The policy comes first, because it says which files must not even be opened.

use super::change::{self, BaseChoice, NewSide};
use super::disk::NamedFiles;
use super::selector::Selector;
use super::{Subject, design, files, github, patch};
use crate::error::Result;
use crate::policy::{Policy, Settings, Trunk};
use crate::review::{Request, Workspace, automatic};

/// The first stage: the policy in force, and the files that a request names.
pub fn resolve<'a>(workspace: &'a Workspace, request: &Request) -> Result<(Policy<'a>, Subject)> {
    let trunk = match (workspace.repo(), &request.subject) {
        (Ok(repo), Selector::Head { base: Some(base), .. }) if request.replays_history => {
            Ok(Trunk::find(repo)?.as_of(repo.commit_named(base)?))
        }
        (Ok(repo), _) => Ok(Trunk::find(repo)?),
        (Err(outside), _) => Err(outside),
    };
    let mut policy = match &trunk {
        Ok(trunk) => Policy::of_trunk(workspace.repo()?, trunk),
        Err(_) => Policy::outside_a_repository()?,
    };
    request.apply_to(&mut policy.settings);
    let mut subject = read(workspace, request, trunk, &policy.settings)?;
    if request.automatic.is_some() {
        automatic::permit(&request.subject, &policy.settings)?;
    }
    if subject.range.is_none() {
        subject.unmasked = subject.files.clone();
    }
    Ok((policy, subject))
}

/// Outside a repository, `trunk` is the error that says so.
fn read(
    workspace: &Workspace,
    request: &Request,
    trunk: Result<Trunk>,
    settings: &Settings,
) -> Result<Subject> {
    let range = |trunk, tip, named: &Option<String>| {
        let base = match named {
            Some(name) => BaseChoice::Named(name),
            None if request.asks_for_more() => BaseChoice::ForkPoint,
            None => BaseChoice::Cheapest,
        };
        change::subject(workspace, trunk, tip, base)
    };
    match &request.subject {
        Selector::Working { base } => range(trunk?, NewSide::Working, base),
        Selector::Staged { base } => range(trunk?, NewSide::Staged, base),
        Selector::Head { revision, base } => range(trunk?, NewSide::Commit(revision), base),
        Selector::Since(revision) => {
            let mut subject =
                change::subject(workspace, trunk?, NewSide::Working, BaseChoice::Named(revision))?;
            if let Some(range) = &mut subject.range {
                range.stamps = false;
            }
            Ok(subject)
        }
        Selector::Patch(source) => patch::subject(&NamedFiles::new(workspace, settings)?, source),
        Selector::Files { files, folders } => {
            files::subject(&NamedFiles::new(workspace, settings)?, files, folders)
        }
        Selector::Design { documents, sources } => {
            design::subject(&NamedFiles::new(workspace, settings)?, documents, sources)
        }
        Selector::PullRequest { number, with_discussion } => {
            github::pull_request(workspace, trunk?, *number, *with_discussion)
        }
        Selector::Issue(number) => github::issue(workspace, *number),
    }
}
