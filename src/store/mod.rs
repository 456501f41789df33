//! State on disk: versioned JSON files, written atomically and private to the user.
//!
//! Each record is one small file, whose name is its key. The gate therefore reads only the few that it
//! needs, however many there are, and two reviews can write at once. A record is written beside its
//! place and then renamed, so a reader sees all of it or none. The other files here add the kinds of
//! record; `docs/architecture.md` lists them.

mod checkout;
mod journal;
mod pauses;
mod reviews;
mod verdicts;
mod waivers;

use std::fs::DirEntry;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use checkout::{ReviewedCheckout, Untracked};
pub use journal::JournalPosition;
pub use pauses::Pause;
pub use reviews::PastReview;
pub use verdicts::{Acceptance, RECENT, ReportKey, Stamp, Strictness, Verdict};
pub use waivers::{Approval, SharedWaiver, Waiver};

use crate::error::{Context, Error, Result};
use crate::git::Repo;
use crate::mask::{self, MaskedJson};
use crate::platform;

/// The format of every kind of record that has never changed.
const FORMAT: u32 = 1;
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// Folders that are pruned, and the age in days at which a file goes. What a person decided stays.
const KEEP_DAYS: &[(&str, u32)] = &[
    ("advisories", 180),
    ("opaque", 90),
    ("locks", 2),
    ("answers", 30),
    ("calls", 180),
    ("reports", 90),
    ("refusals", 30),
    ("scanned", 90),
    ("findings", 180),
    ("verdicts", 180),
    ("changes", 180),
    ("backtest", 180),
];

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    format: u32,
    #[serde(flatten)]
    record: T,
}

/// Records are named by a relative path with no extension. Every record is masked as it is written.
#[derive(Debug, Clone)]
pub struct Store {
    root: PathBuf,
}

impl Store {
    /// The state that a repository's worktrees share.
    pub fn of(repo: &Repo) -> Self {
        Self { root: repo.common_dir().join("gainsay") }
    }

    /// The state that belongs to no repository.
    pub fn of_user() -> Result<Self> {
        let homeless = || Error::new("cannot find a home folder").hint("Set HOME.");
        Ok(Self { root: platform::state_dir().ok_or_else(homeless)? })
    }

    /// A store apart from the gate's, in a folder of the caller's choice.
    pub fn at(root: PathBuf) -> Self {
        Self { root }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    fn path(&self, name: &str) -> PathBuf {
        self.root.join(format!("{name}.json"))
    }

    /// A damaged record is an error, and so is one from a newer gainsay.
    pub fn read<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        self.read_as(name, FORMAT)
    }

    pub fn read_as<T: DeserializeOwned>(&self, name: &str, expected_format: u32) -> Result<Option<T>> {
        let path = self.path(name);
        let bytes = match std::fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            bytes => bytes.context(format_args!("cannot read {}", path.display()))?,
        };
        match serde_json::from_slice::<Versioned<T>>(&bytes) {
            Ok(Versioned { format, record }) if format == expected_format => Ok(Some(record)),
            _ => Err(Error::new(format!("{} is damaged, or from a newer gainsay", path.display()))
                .hint("Upgrade gainsay, or remove that file.")),
        }
    }

    pub fn write<T: Serialize>(&self, name: &str, record: &T) -> Result<()> {
        self.write_as(name, FORMAT, record)
    }

    pub fn write_as<T: Serialize>(&self, name: &str, format: u32, record: &T) -> Result<()> {
        let file = self.writing(self.staged(name, format, record))?;
        self.writing(file.persist(self.path(name)).map_err(std::io::Error::from))?;
        Ok(())
    }

    /// Writes a record unless it exists. Of several callers that race, exactly one gets `true`.
    pub fn create<T: Serialize>(&self, name: &str, record: &T) -> Result<bool> {
        match self.staged(name, FORMAT, record).and_then(|file| Ok(file.persist_noclobber(self.path(name))?))
        {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
            created => self.writing(created).map(|_| true),
        }
    }

    /// The record in a temporary file beside its place.
    fn staged<T: Serialize>(
        &self,
        name: &str,
        format: u32,
        record: &T,
    ) -> std::io::Result<tempfile::NamedTempFile> {
        let path = self.path(name);
        let dir = path.parent().expect("a record is inside the store");
        platform::create_private_dir(dir)?;
        let mut file = tempfile::NamedTempFile::new_in(dir)?;
        file.write_all(&serde_json::to_vec(MaskedJson::of(&Versioned { format, record }).value())?)?;
        Ok(file)
    }

    /// Gives a failed write its advice.
    fn writing<T>(&self, result: std::io::Result<T>) -> Result<T> {
        result.hint(
            format_args!("cannot write to {}", self.root.display()),
            "Free some space or make that folder writable. In an agent's sandbox, run this outside it.",
        )
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        match std::fs::remove_file(self.path(name)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            removed => self.writing(removed),
        }
    }

    /// Keeps a record that cannot be read under another ending, where nothing looks for it.
    pub fn set_aside(&self, name: &str) -> Result<()> {
        self.writing(std::fs::rename(self.path(name), self.root.join(format!("{name}.damaged"))))
    }

    /// The names of the records directly in `folder`, sorted.
    pub fn names(&self, folder: &str) -> Result<Vec<String>> {
        let name = |entry: DirEntry| {
            Some(format!("{folder}/{}", entry.file_name().to_str()?.strip_suffix(".json")?))
        };
        let mut names: Vec<_> = self.entries(folder)?.into_iter().filter_map(name).collect();
        names.sort();
        Ok(names)
    }

    /// A folder that cannot be listed is an error, because it may hold a failure.
    fn entries(&self, folder: &str) -> Result<Vec<DirEntry>> {
        let path = self.root.join(folder);
        match std::fs::read_dir(&path).and_then(Iterator::collect) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
            entries => entries.hint(
                format_args!("cannot list {}", path.display()),
                "Make it a folder that you can read. A person can go on with `gainsay accept --reason TEXT`.",
            ),
        }
    }

    pub fn read_all<T: DeserializeOwned>(&self, folder: &str) -> Result<Vec<T>> {
        self.names(folder)?.iter().filter_map(|name| self.read(name).transpose()).collect()
    }

    /// Holds off other processes that ask for the same lock, until the file is dropped.
    pub fn lock(&self, name: &str) -> Result<std::fs::File> {
        self.lock_or_tell(name, || ())
    }

    /// As [`Self::lock`], calling `waiting` first if another process holds it.
    pub fn lock_or_tell(&self, name: &str, waiting: impl FnOnce()) -> Result<std::fs::File> {
        let path = self.root.join(format!("{name}.lock"));
        self.writing(platform::create_private_dir(path.parent().expect("inside the store")))?;
        let file = self.writing(std::fs::File::create(&path))?;
        if file.try_lock().is_err() {
            waiting();
            self.writing(file.lock())?;
        }
        Ok(file)
    }

    /// Proves that a record can be written, before anything is spent.
    pub fn probe(&self) -> Result<()> {
        self.writing(self.staged("probe", FORMAT, &serde_json::Map::new()).map(drop))
    }

    /// A random value of this store's own, for digests of things that must not be guessable.
    pub fn salt(&self) -> Result<String> {
        #[derive(Serialize, Deserialize)]
        struct Salt {
            #[serde(serialize_with = "mask::verbatim")]
            salt: String,
        }
        loop {
            if let Some(Salt { salt }) = self.read("salt")? {
                return Ok(salt);
            }
            // The standard library keys each `RandomState` from the system's generator.
            let random = |n: u8| std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), n);
            self.create("salt", &Salt { salt: format!("{:016x}{:016x}", random(0), random(1)) })?;
        }
    }

    /// Removes old records, at most once a day. A failure costs only disk space.
    pub fn prune(&self) {
        let age = |path: &Path| path.metadata().ok()?.modified().ok()?.elapsed().ok();
        if age(&self.path("pruned")).is_some_and(|age| age < DAY) {
            return;
        }
        let _ = self.write("pruned", &serde_json::Map::new());
        for &(folder, days) in KEEP_DAYS {
            for entry in
                walkdir::WalkDir::new(self.root.join(folder)).contents_first(true).into_iter().flatten()
            {
                if age(entry.path()).is_some_and(|age| age > DAY * days) {
                    let _ = std::fs::remove_file(entry.path()).or_else(|_| std::fs::remove_dir(entry.path()));
                }
            }
        }
    }
}

/// The time now, as RFC 3339 in UTC. Such strings sort by time.
pub fn now() -> String {
    format!("{:.3}", jiff::Timestamp::now())
}
