//! Lends a checkout's installed dependencies to the copy in which checks run.
//!
//! They are ignored, so the reviewed tree lacks them. Other ignored files are not lent: a stale build could
//! pass a check for code that is broken. A package manager also points back at the project's own code, with
//! a workspace's link or an editable install. Those pointers must lead into the copy, or a check would test
//! the checkout in place of what was reviewed.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use crate::error::{Context, Result};
use crate::git::Repo;
use crate::{platform, text};

/// A Python environment under another name is known by its `pyvenv.cfg`.
const NAMES: [&str; 10] = [
    "node_modules",
    "bower_components",
    ".yarn",
    ".pnp.cjs",
    ".pnp.loader.mjs",
    ".venv",
    "venv",
    "__pypackages__",
    "vendor",
    "deps",
];
/// In `node_modules`, where tools write as they run. The copy gets its own.
const CACHES: [&str; 4] = [".cache", ".tmp", ".vite", ".vite-temp"];

struct Loan<'a> {
    checkout: &'a Path,
    copy: &'a Path,
}

/// Returns the variables that a check needs in order to use them.
pub fn lend(repo: &Repo, copy: &Path) -> Result<Vec<(&'static str, OsString)>> {
    const ATTEMPT: &str = "cannot link the installed dependencies for the checks";
    let Some(checkout) = repo.workdir() else { return Ok(Vec::new()) };
    let checkout = checkout.canonicalize().context(ATTEMPT)?;
    let copy = copy.canonicalize().context(ATTEMPT)?;
    let loan = Loan { checkout: &checkout, copy: &copy };

    let mut environments = Vec::from_iter(env::var_os("VIRTUAL_ENV").map(PathBuf::from));
    let ignored =
        repo.git(&["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"])?;
    for path in ignored.split(|byte| *byte == 0).filter(|path| !path.is_empty()) {
        let path = platform::path_from_bytes(path.strip_suffix(b"/").unwrap_or(path));
        let is_environment = checkout.join(path).join("pyvenv.cfg").is_file();
        if is_environment || is_dependency(path) {
            loan.lend(path).context(ATTEMPT)?;
        }
        if is_environment {
            environments.push(checkout.join(path));
        }
    }
    let mut variables = Vec::new();
    if !environments.is_empty() {
        // `uv run` would install the copy into the user's environment.
        variables.push(("UV_NO_SYNC", "1".into()));
    }
    let mut sources: Vec<_> = environments.iter().flat_map(|one| loan.editable_sources(one)).collect();
    if !sources.is_empty() {
        sources.extend(env::var_os("PYTHONPATH").iter().flat_map(env::split_paths));
        variables.push(("PYTHONPATH", env::join_paths(sources).context(ATTEMPT)?));
    }
    Ok(variables)
}

/// Yarn's folder is partly tracked, so its ignored parts are listed one by one.
fn is_dependency(path: &Path) -> bool {
    let is_named = |path: &Path, names: &[&str]| names.iter().any(|name| path.ends_with(name));
    is_named(path, &NAMES) || path.parent().is_some_and(|folder| is_named(folder, &[".yarn"]))
}

impl Loan<'_> {
    fn lend(&self, path: &Path) -> io::Result<()> {
        let place = self.copy.join(path);
        let folder = place.parent().expect("it is in the copy");
        // The reviewed tree may lack the folder, or have a link there that leads out of the copy.
        let has_room =
            folder.canonicalize().is_ok_and(|real| real == folder) && place.symlink_metadata().is_err();
        if !has_room {
            return Ok(());
        }
        if path.ends_with("node_modules") && self.checkout.join(path).is_dir() {
            self.lend_packages(path)
        } else {
            platform::symlink(&self.checkout.join(path), &place)
        }
    }

    /// Each package is a link of its own. A link that was relative stays so, and thus leads into the copy.
    fn lend_packages(&self, folder: &Path) -> io::Result<()> {
        fs::create_dir(self.copy.join(folder))?;
        for entry in fs::read_dir(self.checkout.join(folder))? {
            let entry = entry?;
            let name = entry.file_name();
            let path = folder.join(&name);
            let holds_packages = name == ".bin" || name.as_encoded_bytes().starts_with(b"@");
            if entry.file_type()?.is_symlink() {
                platform::symlink(&self.link_target(&entry.path())?, &self.copy.join(&path))?;
            } else if holds_packages && entry.file_type()?.is_dir() {
                self.lend_packages(&path)?;
            } else if !CACHES.iter().any(|cache| name == *cache) {
                platform::symlink(&entry.path(), &self.copy.join(&path))?;
            }
        }
        Ok(())
    }

    fn link_target(&self, link: &Path) -> io::Result<PathBuf> {
        let target = fs::read_link(link)?;
        Ok(match link.canonicalize() {
            // Such as a package that `npm link` took from a folder beside the checkout.
            Ok(real) if !real.starts_with(self.checkout) => real,
            Ok(real) if target.is_absolute() => self.in_the_copy(&real).unwrap_or(real),
            _ => target,
        })
    }

    /// The folders of the copy that stand for those which an environment imports from the checkout.
    fn editable_sources(&self, environment: &Path) -> Vec<PathBuf> {
        let in_site_packages = walkdir::WalkDir::new(environment.join("lib")).min_depth(3).max_depth(3);
        let mut sources = Vec::new();
        for entry in in_site_packages.sort_by_file_name().into_iter().flatten() {
            let name = entry.file_name().to_string_lossy();
            let is_path_file = entry.path().extension() == Some(OsStr::new("pth"));
            let is_finder = name.starts_with("__editable__") && name.ends_with("_finder.py");
            if !is_path_file && !is_finder {
                continue;
            }
            let Ok(bytes) = fs::read(entry.path()) else { continue };
            let text = text::decode(&bytes);
            let named: Vec<_> = if is_path_file {
                text.lines().map(|line| Path::new(line.trim())).collect()
            } else {
                // setuptools maps each package to its folder, in quotes, on this line.
                let mapping = text.lines().find(|line| line.starts_with("MAPPING")).unwrap_or_default();
                mapping.split('\'').filter_map(|quoted| Path::new(quoted).parent()).collect()
            };
            let real = named
                .into_iter()
                .filter(|path| path.is_absolute())
                .filter_map(|path| path.canonicalize().ok());
            sources.extend(real.filter_map(|path| self.in_the_copy(&path)));
        }
        sources
    }

    fn in_the_copy(&self, path: &Path) -> Option<PathBuf> {
        Some(self.copy.join(path.strip_prefix(self.checkout).ok()?))
    }
}
