//! A folder that takes the report in every format.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::Format;
use crate::error::{Context, Result};
use crate::review::outcome::Report;

/// Names that no file of the user's is likely to have, as they are replaced without asking.
const FILES: [(Format, &str); 5] = [
    (Format::Text, "gainsay-report.txt"),
    (Format::Json, "gainsay-report.json"),
    (Format::Markdown, "gainsay-report.md"),
    (Format::Html, "gainsay-report.html"),
    (Format::Sarif, "gainsay-report.sarif"),
];
const IGNORE: &str = "# Written by gainsay: a report must not become part of the change that it is about.\n\
                      /.gitignore\n/gainsay-report.*\n";

pub struct Folder(PathBuf);

impl Folder {
    /// Shows that the folder can be written before anything is paid for, and clears it of an earlier
    /// report, which must not outlive a review that is killed.
    pub fn prepare(path: &Path) -> Result<Self> {
        let folder = Self(path.into());
        folder.clear().hint(
            format_args!("cannot write to {}", path.display()),
            "Give `--out` a folder that you can write to.",
        )?;
        Ok(folder)
    }

    pub fn write(&self, report: &Report) -> Result<()> {
        let write = || {
            self.clear()?;
            FILES.iter().try_for_each(|&(format, name)| {
                fs::File::create_new(self.0.join(name))?
                    .write_all(super::render(report, format, false).as_str().as_bytes())
            })
        };
        write().hint(
            format_args!("cannot write the report to {}", self.0.display()),
            "The review is stored. Run `gainsay report --out DIR`.",
        )
    }

    /// Files are removed, not overwritten, so that a link in their place is never followed.
    fn clear(&self) -> io::Result<()> {
        fs::create_dir_all(&self.0)?;
        tempfile::tempfile_in(&self.0)?;
        for (_, name) in FILES {
            fs::remove_file(self.0.join(name))
                .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })?;
        }
        let is_in_checkout = self.0.canonicalize()?.ancestors().any(|dir| dir.join(".git").exists());
        if is_in_checkout && fs::read_dir(&self.0)?.next().is_none() {
            fs::write(self.0.join(".gitignore"), IGNORE)?;
        }
        Ok(())
    }
}
