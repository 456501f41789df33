//! A folder that takes the report in every format.
//!
//! CI uploads these files, so an old report must never pass for a new one, and the files must not
//! become part of the next change.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::formats::Format;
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

pub struct ReportFolder(PathBuf);

impl ReportFolder {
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
        self.write_files(report).hint(
            format_args!("cannot write the report to {}", self.0.display()),
            "The review is stored. Run `gainsay report --out DIR`.",
        )
    }

    fn write_files(&self, report: &Report) -> io::Result<()> {
        self.clear()?;
        for (format, name) in FILES {
            let mut file = fs::File::create_new(self.0.join(name))?;
            file.write_all(super::render(report, format).as_str().as_bytes())?;
        }
        Ok(())
    }

    /// Files are removed, not overwritten, so that a link in their place is never followed.
    fn clear(&self) -> io::Result<()> {
        fs::create_dir_all(&self.0)?;
        tempfile::tempfile_in(&self.0)?;
        for (_, name) in FILES {
            if let Err(error) = fs::remove_file(self.0.join(name))
                && error.kind() != io::ErrorKind::NotFound
            {
                return Err(error);
            }
        }
        let is_in_checkout = self.0.canonicalize()?.ancestors().any(|dir| dir.join(".git").exists());
        if is_in_checkout && fs::read_dir(&self.0)?.next().is_none() {
            fs::write(self.0.join(".gitignore"), IGNORE)?;
        }
        Ok(())
    }
}
