//! All output. Only what the guard has masked can be written.

use std::fmt::Display;
use std::io::Write;

use crate::error::Error;
use crate::mask::Masked;
use crate::text;

pub struct Ui;

impl Ui {
    /// A line of the result, on stdout.
    pub fn say(&self, line: impl Display) {
        self.document(&Self::line(line));
    }

    /// A line of progress or advice, on stderr.
    pub fn note(&self, line: impl Display) {
        Self::write(std::io::stderr().lock(), &Self::line(line));
    }

    pub fn error(&self, error: &Error) {
        self.note(format_args!("gainsay: {error}"));
    }

    /// A rendered result, on stdout as it is.
    pub fn document(&self, document: &Masked) {
        Self::write(std::io::stdout().lock(), document);
    }

    /// Whether stdout is a terminal that wants colour, going by `NO_COLOR` and its kin.
    pub fn colour(&self) -> bool {
        anstream::AutoStream::choice(&std::io::stdout()) != anstream::ColorChoice::Never
    }

    fn line(line: impl Display) -> Masked {
        Masked::render(&line.to_string(), |line| format!("{}\n", text::inert(line)))
    }

    fn write(mut stream: impl Write, text: &Masked) {
        // A reader that has gone away is no reason to change the exit code.
        let _ = stream.write_all(text.as_str().as_bytes()).and_then(|()| stream.flush());
    }
}
