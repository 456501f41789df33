//! All output. Only what has been masked can be written, and a lint forbids printing anywhere else.
//!
//! Results go to stdout, and progress and advice to stderr. On a terminal a long wait is a live line.
//! Elsewhere the reader is likely an agent, who pays for each line, so little is said.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::{IsTerminal, Write};
use std::sync::{LazyLock, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

use crate::error::Error;
use crate::mask::Masked;
use crate::text;

/// Less work than this is over before anyone wonders.
const LEAST_SHOWN: usize = 500;
/// Where stderr is no terminal, progress is a line this often.
const BETWEEN_LINES: Duration = Duration::from_secs(5);

/// Where stderr is no terminal, it tells of no more setbacks than this. The report has each reviewer's fate.
const MAX_SETBACKS: usize = 8;

/// The live lines at the foot of the terminal. They draw nothing where stderr is none, or a dumb one.
static LIVE: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);
static SETBACKS_TOLD: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

pub struct Ui;

/// One long wait, such as a call to a model. On a terminal it is a live line with a clock, which gives way
/// to how it ended. Elsewhere an agent may be reading, so only setbacks are told.
pub struct Activity {
    label: String,
    bar: ProgressBar,
}

impl Activity {
    /// Tells what holds it up.
    pub fn update(&self, setback: &str) {
        if LIVE.is_hidden() {
            self.tell_setback(setback);
        } else {
            self.bar.set_message(Self::live_text(format_args!("{}: {setback}", self.label)));
        }
    }

    pub fn succeed(self, outcome: impl Display) {
        self.bar.finish_and_clear();
        if !LIVE.is_hidden() {
            Ui.note(format_args!("  {}: {outcome}", self.label));
        }
    }

    pub fn fail(self, outcome: impl Display) {
        self.bar.finish_and_clear();
        if LIVE.is_hidden() {
            self.tell_setback(outcome);
        } else {
            Ui.note(format_args!("  {}: {outcome}", self.label));
        }
    }

    fn tell_setback(&self, setback: impl Display) {
        let line = format!("  {}: {setback}", self.label);
        let mut told = SETBACKS_TOLD.lock().expect("nothing panics while it is held");
        if told.len() < MAX_SETBACKS && told.insert(line.clone()) {
            Ui.note(line);
        }
    }

    fn live_text(text: impl Display) -> String {
        Masked::render(&text.to_string(), |text| text::one_line(text).into()).as_str().into()
    }
}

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
        let line = Self::line(line);
        LIVE.suspend(|| Self::write(std::io::stderr().lock(), &line));
    }

    pub fn activity(&self, label: impl Display) -> Activity {
        let label = text::one_line(&label.to_string()).into_owned();
        let style = ProgressStyle::with_template("{spinner} {elapsed:>3} {wide_msg}");
        let bar = LIVE.add(ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear));
        bar.set_style(style.expect("the template is valid"));
        bar.set_message(Activity::live_text(&label));
        if !LIVE.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(120));
        }
        Activity { label, bar }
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
