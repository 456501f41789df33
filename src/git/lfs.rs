//! Files that git-lfs keeps outside git. A push uploads them, so the guard reads them too.
//!
//! The content is read straight from git-lfs's object folder, which needs neither that program nor the
//! network.

use std::fs::File;
use std::io::ErrorKind;

use super::Repo;
use crate::error::{Context, Result};

impl Repo {
    /// The content behind an LFS pointer. What this clone lacks, it cannot upload either.
    pub fn lfs_content(&self, pointer: &str) -> Result<Option<File>> {
        let oid = pointer.lines().find_map(|line| line.strip_prefix("oid sha256:")).unwrap_or_default();
        if oid.len() != 64 || !oid.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Ok(None);
        }
        let storage = self.common_dir().join(self.config("lfs.storage").as_deref().unwrap_or("lfs"));
        match File::open(storage.join("objects").join(&oid[..2]).join(&oid[2..4]).join(oid)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            file => file.map(Some).hint("cannot read a file in LFS", "Run `git lfs fsck`."),
        }
    }
}
