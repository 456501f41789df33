//! Files that a user names. Their names go past the guard before anything is opened.
//!
//! A secret or withheld file becomes a stand-in with no content, and a link is followed only within the
//! project. Text is evened out, so that a file saved with other line ends is the same snapshot.

use std::fs::Metadata;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::change::{Content, FileChange, MAX_FILE_BYTES, Mode, OPENING_BYTES, Side, spell};
use crate::error::{Context, Error, Result};
use crate::guard::Guard;
use crate::policy::Settings;
use crate::review::Workspace;
use crate::{platform, text};

pub struct NamedFiles<'a> {
    pub workspace: &'a Workspace,
    guard: Guard,
}

impl<'a> NamedFiles<'a> {
    pub fn new(workspace: &'a Workspace, settings: &Settings) -> Result<Self> {
        Ok(Self { workspace, guard: Guard::new(settings, &workspace.store)? })
    }

    /// A path as the project's globs know it.
    pub fn spell(&self, path: &Path) -> String {
        let path = path.strip_prefix(&self.workspace.root).unwrap_or(path);
        if path.as_os_str().is_empty() { ".".into() } else { spell(platform::path_bytes(path)) }
    }

    pub fn never_sends(&self, path: &str) -> bool {
        self.guard.never_sends(path)
    }

    /// The real path of what a user named. A link is followed only to somewhere in the project.
    pub fn locate(&self, named: &str) -> Result<PathBuf> {
        let path = Path::new(named);
        let root = &self.workspace.root;
        let name = self.spell(path);
        let real = path.canonicalize().hint(format_args!("cannot read {name}"), "Check the path.")?;
        let is_ours = |link: &Path| {
            link.parent()
                .and_then(|folder| folder.canonicalize().ok())
                .is_some_and(|folder| folder.starts_with(root))
        };
        let mut links = path.ancestors().filter(|step| step.is_symlink());
        if !self.workspace.holds(&real) && links.any(|link| link == path || is_ours(link)) {
            return Err(Error::new(format!("{name} leads out of the project through a symbolic link"))
                .hint("If you mean what it leads to, name that by its own path."));
        }
        // A link called `.env` says what its target is.
        Ok(if self.never_sends(&name) && !real.is_dir() { path.into() } else { real })
    }

    /// Stands in for a file that must not be sent, so that the guard can refuse it or list it.
    pub fn unopened(&self, path: &Path) -> Option<FileChange> {
        let name = Some(self.spell(path)).filter(|name| self.never_sends(name))?;
        Some(whole(name, Side::new(unread_id(&path.metadata().ok()), Mode::File, Content::Withheld)))
    }

    /// A file as if it were new. A link stands for the path that it holds.
    pub fn read(&self, path: &Path) -> Result<FileChange> {
        if let Some(unopened) = self.unopened(path) {
            return Ok(unopened);
        }
        let name = self.spell(path);
        let attempt = format!("cannot read {name}");
        let metadata = path.symlink_metadata().context(&attempt)?;
        let (mode, bytes) = if metadata.is_symlink() {
            (Mode::Link, platform::path_bytes(&path.read_link().context(&attempt)?).into())
        } else if !metadata.is_file() {
            return Err(Error::new(format!("{name} is not a regular file"))
                .hint("Name a file. For a folder of code, run `gainsay review --dir DIR`."));
        } else if metadata.len() > MAX_FILE_BYTES {
            let mut opening = [0; OPENING_BYTES];
            std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut opening)).context(&attempt)?;
            let size = metadata.len();
            return Ok(whole(name, Side::too_large(unread_id(&Some(metadata)), Mode::File, &opening, size)));
        } else {
            let mode = if platform::is_executable(&metadata) { Mode::Executable } else { Mode::File };
            (mode, std::fs::read(path).hint(&attempt, "Check its permissions.")?)
        };
        let side = Side::from_bytes(text::digest([&bytes]), mode, bytes);
        Ok(match side.text() {
            Some(text) => document(name, mode, text),
            None => whole(name, side),
        })
    }
}

/// Text that is the same snapshot whatever encoding, line ends and last blank lines it was saved with.
pub fn document(path: String, mode: Mode, text: &str) -> FileChange {
    let text = text.trim_end().replace("\r\n", "\n") + "\n";
    whole(path, Side::new(text::digest([&text]), mode, Content::Text(text)))
}

pub fn is_blank(file: &FileChange) -> bool {
    file.new.as_ref().and_then(Side::text).is_some_and(|text| text.trim().is_empty())
}

fn whole(path: String, side: Side) -> FileChange {
    FileChange::new(path, None, None, Some(side))
}

/// Changes when the file does, so that a waiver lapses.
fn unread_id(metadata: &Option<Metadata>) -> String {
    text::digest([format!("{:?}", metadata.as_ref().map(|file| (file.len(), file.modified().ok())))])
}
