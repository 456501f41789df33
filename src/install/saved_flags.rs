//! The settings that `install` was given as flags, as additions to the settings files.

use std::path::{Path, PathBuf};

use super::addition::Addition;
use super::edit::Edit;
use super::layout::{Layout, Place, resolve};
use super::request::InstallRequest;
use crate::error::{Context, Error, Result};
use crate::policy::{Settings, TEAM_FILE};

const CLONE_FILE: &str = "gainsay/config.toml";

/// Saved for this clone, where they hold at once, and with `--team` also where they will once landed.
pub(super) fn additions(
    request: &InstallRequest,
    layout: &Layout,
    settings: &Settings,
) -> Result<Vec<Addition>> {
    let mut additions = Vec::new();
    for SavedFlag { key, value, suits_the_team } in chosen(request, layout, settings)? {
        let edit = Edit::Setting { key, value: value.to_string() };
        if request.team
            && suits_the_team
            && let Some(here) = layout.here()
        {
            additions
                .push(Addition { shared: true, ..Addition::personal(here.place(TEAM_FILE), edit.clone()) });
        }
        additions.push(Addition::personal(Place::in_git(CLONE_FILE), edit));
    }
    Ok(additions)
}

/// A setting that was given as a flag.
struct SavedFlag {
    key: &'static str,
    value: toml::Value,
    /// A command or an absolute path holds only on this machine.
    suits_the_team: bool,
}

fn chosen(request: &InstallRequest, layout: &Layout, settings: &Settings) -> Result<Vec<SavedFlag>> {
    let mut chosen = Vec::new();
    if !request.reviewers.is_empty() {
        let is_built_in = request.reviewers.iter().all(|spec| !spec.contains('='));
        let value = request.reviewers.clone().into();
        chosen.push(SavedFlag { key: "reviewers", value, suits_the_team: is_built_in });
    }
    if let Some(posture) = request.egress {
        let value = toml::Value::try_from(posture).expect("a posture is a string");
        chosen.push(SavedFlag { key: "egress", value, suits_the_team: true });
    }
    if let Some(file) = &request.invariants {
        let path = invariants(file, layout)?;
        let value = path.to_string_lossy().as_ref().into();
        chosen.push(SavedFlag { key: "invariants", value, suits_the_team: path.is_relative() });
    }
    if !request.ungated.is_empty() {
        let mut globs = settings.ungated.patterns().to_vec();
        globs.extend(
            request.ungated.iter().filter(|glob| !settings.ungated.patterns().contains(glob)).cloned(),
        );
        crate::policy::Globs::try_from(globs.clone())
            .hint("`--ungated` takes a glob", "Try `--ungated 'wip/**'`.")?;
        chosen.push(SavedFlag { key: "ungated", value: globs.into(), suits_the_team: true });
    }
    Ok(chosen)
}

/// From the worktree's root, if it is in one.
fn invariants(file: &Path, layout: &Layout) -> Result<PathBuf> {
    if !file.is_file() {
        return Err(
            Error::new(format!("there is no file {}", file.display())).hint("Give `--invariants` a file.")
        );
    }
    let file = resolve(file);
    Ok(layout.locate(&file).map_or(file.as_path(), |(_, path)| path).into())
}
