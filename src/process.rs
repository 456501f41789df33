//! Runs other programs so that none can hang gainsay, flood it or outlive it.
//!
//! Each program gets a process group of its own, which is killed when [`run`] returns. Threads pass its
//! output and its exit to the caller over one channel, so a single wait covers the deadline and the
//! limit on output. If gainsay itself is killed, the janitor, a small shell that waits on a pipe, kills
//! the groups and removes the scratch folders.

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::platform;

/// How long a program's children may keep its output open after it has exited.
const LINGER: Duration = Duration::from_millis(500);

pub struct Job<'a> {
    pub stdin: &'a [u8],
    pub timeout: Duration,
    /// The most bytes that either stdout or stderr may carry.
    pub max_output: usize,
}

impl Job<'_> {
    /// No input, and up to 64 MiB of output.
    pub fn within(timeout: Duration) -> Self {
        Self { stdin: &[], timeout, max_output: 64 << 20 }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Exited(ExitStatus),
    TimedOut,
    /// It printed more than the job allows. What is kept is cut at that limit.
    Flooded,
}

/// How a program ended, and what it had printed by then.
#[derive(Debug)]
pub struct Finished {
    pub ending: Ending,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl Finished {
    /// The exit code, unless a signal or a limit ended the program.
    pub fn code(&self) -> Option<i32> {
        match self.ending {
            Ending::Exited(status) => status.code(),
            Ending::TimedOut | Ending::Flooded => None,
        }
    }

    pub fn succeeded(&self) -> bool {
        self.code() == Some(0)
    }
}

/// Runs `command` in a process group of its own, and ends the whole group before returning. An
/// error means that it could not be started.
pub fn run(command: &mut Command, job: &Job) -> io::Result<Finished> {
    run_until(command, job, |_| false)
}

/// As [`run`], but time is also up once `hopeless` says so. It is given each piece of output, and
/// nothing at short intervals.
pub fn run_until(
    command: &mut Command,
    job: &Job,
    mut hopeless: impl FnMut(&[u8]) -> bool,
) -> io::Result<Finished> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = with_janitor(|janitor| janitor.spawn(command))?;
    let group = ProcessGroup(child.id());
    // These threads are never joined: a child that has left the group can hold a pipe for ever.
    let (events, inbox) = mpsc::sync_channel(16);
    let mut stdin = child.stdin.take().expect("stdin is piped");
    if job.stdin.is_empty() {
        drop(stdin);
    } else {
        let input = job.stdin.to_vec();
        thread::spawn(move || stdin.write_all(&input));
    }
    forward(child.stdout.take().expect("stdout is piped"), Stream::Out, events.clone());
    forward(child.stderr.take().expect("stderr is piped"), Stream::Err, events.clone());
    thread::spawn(move || child.wait().map(|status| events.send(ChildEvent::Exited(status)).is_ok()));

    let mut output = Collector { inbox, stdout: Vec::new(), stderr: Vec::new(), max: job.max_output };
    let mut ending = output.collect(job.timeout, &mut hopeless).unwrap_or(Ending::TimedOut);
    if matches!(ending, Ending::Exited(_)) {
        ending = output.collect(LINGER, |_| false).unwrap_or(ending);
        drop(group);
    } else {
        drop(group);
        // Wait for the killed to be gone, so that they write nothing into a folder being removed.
        while output.collect(LINGER, |_| false).is_some_and(|late| late != Ending::Flooded) {}
    }
    Ok(Finished { ending, stdout: output.stdout, stderr: output.stderr })
}

/// A child is outside the terminal's process group, so a question would hang it. This makes git and
/// ssh fail at once instead.
pub fn without_prompts(command: &mut Command) -> &mut Command {
    command.env("GIT_TERMINAL_PROMPT", "0").env("SSH_ASKPASS_REQUIRE", "force").env("SSH_ASKPASS", "false")
}

/// A private temporary folder that is removed even if gainsay is interrupted or killed.
pub fn scratch_dir() -> io::Result<TempDir> {
    with_janitor(|janitor| {
        let mut builder = tempfile::Builder::new();
        builder.prefix(&janitor.prefix).permissions(platform::private_dir_permissions());
        builder.tempdir_in(&janitor.temp)
    })
}

/// Does `work`. If a signal ends gainsay meanwhile, `last_words` is called, and `work` never returns.
pub fn with_last_words<T>(last_words: impl FnOnce() + Send + 'static, work: impl FnOnce() -> T) -> T {
    let set = |words| with_janitor(|janitor| Ok(std::mem::replace(&mut janitor.last_words, words))).is_ok();
    set(Some(Box::new(last_words)));
    let result = work();
    set(None);
    result
}

/// Ends whatever still runs. Call it last, so that no process at all is left when gainsay exits.
pub fn finish() {
    drop(dismiss_janitor());
}

#[derive(Clone, Copy)]
enum Stream {
    Out,
    Err,
}

enum ChildEvent {
    Printed(Stream, Vec<u8>),
    Exited(ExitStatus),
}

fn forward(mut pipe: impl Read + Send + 'static, stream: Stream, events: SyncSender<ChildEvent>) {
    thread::spawn(move || {
        let mut buffer = vec![0; 64 << 10];
        loop {
            match pipe.read(&mut buffer) {
                Ok(size @ 1..)
                    if events.send(ChildEvent::Printed(stream, buffer[..size].to_vec())).is_ok() => {}
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                _ => return,
            }
        }
    });
}

struct Collector {
    inbox: Receiver<ChildEvent>,
    stdout: Vec<u8>,
    stderr: Vec<u8>,
    max: usize,
}

impl Collector {
    /// Gathers output until the program exits or floods. `None` when time is up or no more can come.
    fn collect(&mut self, limit: Duration, mut hopeless: impl FnMut(&[u8]) -> bool) -> Option<Ending> {
        let started = Instant::now();
        loop {
            let (stream, bytes) =
                match self.inbox.recv_timeout(limit.checked_sub(started.elapsed())?.min(LINGER)) {
                    Ok(ChildEvent::Exited(status)) => return Some(Ending::Exited(status)),
                    Ok(ChildEvent::Printed(stream, bytes)) => (stream, bytes),
                    Err(RecvTimeoutError::Timeout) => (Stream::Out, Vec::new()),
                    Err(RecvTimeoutError::Disconnected) => return None,
                };
            let printed = match stream {
                Stream::Out => &mut self.stdout,
                Stream::Err => &mut self.stderr,
            };
            printed.extend(&bytes);
            if printed.len() > self.max {
                printed.truncate(self.max);
                return Some(Ending::Flooded);
            }
            if hopeless(&bytes) {
                return None;
            }
        }
    }
}

/// Kills the group of this leader when it is dropped.
struct ProcessGroup(u32);

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        platform::kill_group(self.0);
        if let Some(janitor) = lock_janitor().as_mut() {
            janitor.groups.retain(|group| *group != self.0);
            janitor.update();
        }
    }
}

/// A small process that cleans up when its stdin closes, which happens however gainsay ends.
struct Janitor {
    process: Child,
    groups: Vec<u32>,
    temp: PathBuf,
    /// How the names of this run's scratch folders begin.
    prefix: String,
    last_words: Option<Box<dyn FnOnce() + Send>>,
}

static JANITOR: Mutex<Option<Janitor>> = Mutex::new(None);

fn lock_janitor() -> MutexGuard<'static, Option<Janitor>> {
    JANITOR.lock().unwrap_or_else(PoisonError::into_inner)
}

fn with_janitor<T>(work: impl FnOnce(&mut Janitor) -> io::Result<T>) -> io::Result<T> {
    match &mut *lock_janitor() {
        Some(janitor) => work(janitor),
        none => work(none.insert(Janitor::start()?)),
    }
}

/// While the result is held, nothing starts and no `run` returns.
fn dismiss_janitor() -> MutexGuard<'static, Option<Janitor>> {
    let mut slot = lock_janitor();
    if let Some(mut janitor) = slot.take() {
        // Waiting closes its stdin first.
        let _ = janitor.process.wait();
        if let Some(say) = janitor.last_words {
            say();
        }
    }
    slot
}

impl Janitor {
    fn start() -> io::Result<Self> {
        let temp = std::path::absolute(std::env::temp_dir())?;
        let prefix = format!("gainsay-{}-{:08x}-", std::process::id(), fastrand::u32(..));
        let mut command = platform::janitor(&temp.join(&prefix));
        let process = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        platform::on_interrupt(dismiss_janitor)?;
        Ok(Self { process, groups: Vec::new(), temp, prefix, last_words: None })
    }

    fn spawn(&mut self, command: &mut Command) -> io::Result<Child> {
        let child = platform::in_own_group(command).spawn()?;
        self.groups.push(child.id());
        self.update();
        Ok(child)
    }

    /// Tells the janitor which groups are running now.
    fn update(&mut self) {
        let line: String = self.groups.iter().map(|group| format!("{group} ")).chain(["\n".into()]).collect();
        // Without the janitor, groups are still ended on every path but gainsay's own death.
        if let Some(stdin) = &mut self.process.stdin {
            let _ = stdin.write_all(line.as_bytes());
        }
    }
}
