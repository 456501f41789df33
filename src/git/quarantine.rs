//! The objects of a push that a server has not accepted yet.
//!
//! git keeps them in a folder apart until the pre-receive hook has agreed, and names that folder only
//! in the hook's environment.

use std::collections::BTreeSet;

use tempfile::TempDir;

use super::Repo;
use crate::error::{Context, Result};
use crate::{platform, process};

impl Repo {
    /// Also reads the object folders that git names to a pre-receive hook, for as long as the result is kept.
    /// gix knows only an `alternates` file, and one put among those objects would stay in the repository.
    pub fn see_quarantine(&mut self) -> Result<TempDir> {
        const ATTEMPT: &str = "cannot read the pushed objects";
        let alternates = std::env::var_os("GIT_ALTERNATE_OBJECT_DIRECTORIES").unwrap_or_default();
        let named = std::env::split_paths(&alternates)
            .chain(std::env::var_os("GIT_OBJECT_DIRECTORY").map(Into::into));
        let folders = named.chain([self.gix.objects.store_ref().path().into()]);
        let folders: BTreeSet<_> = folders.filter_map(|folder| folder.canonicalize().ok()).collect();
        let lines: Vec<_> = folders.iter().map(|folder| platform::path_bytes(folder)).collect();

        let view = process::scratch_dir().context(ATTEMPT)?;
        std::fs::create_dir(view.path().join("info")).context(ATTEMPT)?;
        std::fs::write(view.path().join("info/alternates"), lines.join(&b'\n')).context(ATTEMPT)?;
        let hash = self.gix.object_hash();
        self.gix.objects =
            gix::odb::memory::Proxy::new(gix::odb::at(view.path(), hash).context(ATTEMPT)?, hash);
        Ok(view)
    }
}
