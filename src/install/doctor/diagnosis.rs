//! One line of `doctor`: what was looked at, whether it is a problem, and what to do.

use std::fmt;

use crate::error::Error;
use crate::text::one_line;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Health {
    Good,
    /// Worth knowing, and no fault.
    Note,
    Problem,
}

pub struct Diagnosis {
    pub health: Health,
    pub subject: String,
    text: String,
}

impl Health {
    pub(super) fn of(self, subject: &str, text: impl fmt::Display) -> Diagnosis {
        Diagnosis {
            health: self,
            subject: subject.into(),
            text: one_line(&format!("{subject}: {text}").replace('\n', " ")).into(),
        }
    }
}

impl Diagnosis {
    pub fn failed(error: &Error) -> Self {
        Health::Problem.of("cannot be checked", error)
    }
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let word = match self.health {
            Health::Good => "ok",
            Health::Note => "note",
            Health::Problem => "PROBLEM",
        };
        write!(f, "{word:<8} {}", self.text)
    }
}
