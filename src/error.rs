//! The one error type: what went wrong, and what to do next.
//!
//! Nothing branches on the kind of an error, so it has none. An outcome that a caller must tell apart,
//! such as a refusal or a block, is a value of its own. `Ui::error` prints the cause and then each
//! hint, and agents run what a hint has in backticks.

use std::fmt;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone)]
pub struct Error {
    cause: String,
    hints: Vec<String>,
}

impl Error {
    pub fn new(cause: impl fmt::Display) -> Self {
        Self { cause: cause.to_string(), hints: Vec::new() }
    }

    /// Adds a next step. Commands go in backticks.
    #[must_use]
    pub fn hint(mut self, hint: impl fmt::Display) -> Self {
        self.hints.push(hint.to_string());
        self
    }

    pub fn cause(&self) -> &str {
        &self.cause
    }

    pub fn hints(&self) -> &[String] {
        &self.hints
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)?;
        self.hints.iter().try_for_each(|hint| write!(f, "\n{hint}"))
    }
}

impl From<gix::Error> for Error {
    fn from(error: gix::Error) -> Self {
        Self::new(format!("cannot read the repository: {error}"))
            .hint("Run `git status` and `git fsck` to see what git makes of it.")
    }
}

/// Says what was being tried when a lower layer failed.
pub trait Context<T> {
    fn context(self, attempt: impl fmt::Display) -> Result<T>;
    fn hint(self, attempt: impl fmt::Display, hint: impl fmt::Display) -> Result<T>
    where
        Self: Sized,
    {
        self.context(attempt).map_err(|error| error.hint(hint))
    }
}

impl<T, E: fmt::Display> Context<T> for Result<T, E> {
    fn context(self, attempt: impl fmt::Display) -> Result<T> {
        self.map_err(|error| Error::new(format!("{attempt}: {error}")))
    }
}
