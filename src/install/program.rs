//! Where the installed hooks will find gainsay.
//!
//! They look on PATH first. An agent or a graphical client may have another PATH than the shell that
//! ran `install`, so they also get the place where it is now.

use std::path::PathBuf;

use crate::error::{Context, Result};

pub struct Program {
    /// By its name on PATH if it has one: that name outlives an upgrade.
    pub(super) file: PathBuf,
    pub folder_off_path: Option<String>,
}

impl Program {
    pub fn find() -> Result<Self> {
        if let Some(file) = which::which("gainsay").ok().and_then(|found| std::path::absolute(found).ok()) {
            return Ok(Self { file, folder_off_path: None });
        }
        let file = std::env::current_exe().context("cannot find gainsay's own file")?;
        let folder_off_path = file.parent().map(|folder| folder.to_string_lossy().into_owned());
        Ok(Self { file, folder_off_path })
    }
}
