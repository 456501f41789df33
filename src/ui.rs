//! All output. Only what the guard has masked can be written.

use std::fmt::Display;
use std::io::{IsTerminal, Write};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::error::Error;
use crate::mask::Masked;
use crate::text;

/// Less work than this is over before anyone wonders.
const LEAST_SHOWN: usize = 500;
/// Where stderr is no terminal, progress is a line this often.
const BETWEEN_LINES: Duration = Duration::from_secs(5);

pub struct Ui;

/// Shows on stderr how far long work has come, until it is dropped. It holds only our own words and numbers.
pub struct Progress {
    label: &'static str,
    /// Made when it is first needed, and only on a terminal.
    bar: OnceLock<Option<ProgressBar>>,
    last_line: Mutex<Instant>,
}

impl Progress {
    pub fn show(&self, done: usize, total: usize) {
        if total < LEAST_SHOWN {
            return;
        }
        match self.bar.get_or_init(|| std::io::stderr().is_terminal().then(|| self.start_bar(total))) {
            Some(bar) => bar.set_position(done as u64),
            None => {
                let mut last_line = self.last_line.lock().unwrap_or_else(PoisonError::into_inner);
                if last_line.elapsed() >= BETWEEN_LINES {
                    *last_line = Instant::now();
                    Ui.note(format_args!("{}: {done} of {total}", self.label));
                }
            }
        }
    }

    fn start_bar(&self, total: usize) -> ProgressBar {
        let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len} {elapsed}")
            .expect("the template is valid");
        let bar = ProgressBar::new(total as u64).with_style(style).with_message(self.label);
        bar.enable_steady_tick(Duration::from_millis(200));
        bar.with_finish(ProgressFinish::AndClear)
    }
}

impl Ui {
    /// A line of the result, on stdout.
    pub fn say(&self, line: impl Display) {
        self.document(&Self::line(line));
    }

    /// A line of progress or advice, on stderr.
    pub fn note(&self, line: impl Display) {
        Self::write(std::io::stderr().lock(), &Self::line(line));
    }

    pub fn progress(&self, label: &'static str) -> Progress {
        Progress { label, bar: OnceLock::new(), last_line: Mutex::new(Instant::now()) }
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
