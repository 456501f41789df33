//! All that differs between operating systems. Linux and macOS are the targets.
//!
//! Modes, signals, process groups and all `unsafe` code are here. Only the socket in `reviewer::tools` is not.

use std::ffi::{OsStr, c_int};
use std::fs::{DirBuilder, File, Metadata, Permissions};
use std::io;
use std::os::fd::BorrowedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

/// The user's own gainsay folder for settings.
pub fn config_dir() -> Option<PathBuf> {
    Some(dirs::config_dir()?.join("gainsay"))
}

/// The user's own gainsay folder for state that belongs to no repository.
pub fn state_dir() -> Option<PathBuf> {
    Some(dirs::state_dir().or_else(dirs::data_local_dir)?.join("gainsay"))
}

/// Creates a folder and its parents, readable by this user alone.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

pub fn is_executable(metadata: &Metadata) -> bool {
    metadata.permissions().mode() & 0o100 != 0
}

pub fn path_from_bytes(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

pub fn path_bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_bytes()
}

/// A file's permission bits.
pub fn mode(metadata: &Metadata) -> u32 {
    metadata.permissions().mode() & 0o7777
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    std::fs::set_permissions(path, Permissions::from_mode(mode))
}

pub fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

pub fn private_dir_permissions() -> Permissions {
    Permissions::from_mode(0o700)
}

pub fn in_own_group(command: &mut Command) -> &mut Command {
    command.process_group(0)
}

/// Starts a program that outlives gainsay and holds nothing of its caller's: no terminal, no process group,
/// and no open file, on whose end the caller might wait. It keeps `lock`, as its stdin, until it ends.
pub fn start_detached(command: &mut Command, lock: File) -> io::Result<()> {
    // A chroot may lack the folder. Then only files that were passed on purpose stay open.
    for entry in std::fs::read_dir("/dev/fd").into_iter().flatten().flatten() {
        if let Some(number @ 3..) = entry.file_name().to_str().and_then(|name| name.parse().ok()) {
            // SAFETY: it was just listed as open, and only a flag is set on it.
            let file = unsafe { BorrowedFd::borrow_raw(number) };
            match rustix::io::fcntl_setfd(file, rustix::io::FdFlags::CLOEXEC) {
                // The pipe of a program that has just ended may have been closed since.
                Ok(()) | Err(rustix::io::Errno::BADF) => {}
                Err(error) => return Err(error.into()),
            }
        }
    }
    // SAFETY: `setsid` is one system call, which is safe between `fork` and `exec`.
    unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
    command.stdin(lock).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(drop)
}

pub fn kill_group(leader: u32) {
    if let Some(leader) = Pid::from_raw(leader as i32) {
        // A group that is already gone is no fault.
        let _ = rustix::process::kill_process_group(leader, Signal::KILL);
    }
}

/// A program that reads lines of process group ids. At the end of its input it kills those on the
/// last line, and removes every folder whose path begins with `scratch`.
pub fn janitor(scratch: &Path) -> Command {
    const SCRIPT: &str = r#"trap '' HUP INT TERM
while read -r line; do groups=$line; done
for group in $groups; do kill -s KILL -- "-$group"; done
for dir in "$1"*; do [ ! -e "$dir" ] || command -p rm -rf "$dir" || command -p rm -rf "$dir"; done"#;
    let mut command = Command::new("/bin/sh");
    command.args(["-c", SCRIPT, "janitor"]).arg(scratch).env_clear().current_dir("/").process_group(0);
    command
}

/// On Ctrl-C, SIGTERM or SIGHUP, runs `clean_up` and dies of that signal, holding its result.
pub fn on_interrupt<T: 'static>(clean_up: fn() -> T) -> io::Result<()> {
    let mut watched = vec![SIGINT, SIGTERM];
    if !ignores_hang_up() {
        watched.push(SIGHUP);
    }
    let mut signals = signal_hook::iterator::Signals::new(watched)?;
    std::thread::spawn(move || {
        if let Some(signal) = signals.forever().next() {
            let _held = clean_up();
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
    Ok(())
}

/// Whether gainsay was started by `nohup` or its like. Asking sets the signal to be ignored.
fn ignores_hang_up() -> bool {
    const IGNORE: usize = 1;
    unsafe extern "C" {
        fn signal(number: c_int, handler: usize) -> usize;
    }
    // SAFETY: `SIG_IGN` is 1 on Linux and macOS, and installs no code.
    unsafe { signal(SIGHUP, IGNORE) == IGNORE }
}

/// How many columns stdout has, if it is a terminal.
pub fn terminal_width() -> Option<usize> {
    let size = rustix::termios::tcgetwinsize(io::stdout()).ok()?;
    if size.ws_col == 0 { None } else { Some(size.ws_col.into()) }
}

pub fn user_id() -> u32 {
    rustix::process::getuid().as_raw()
}

pub fn is_hard_linked(metadata: &Metadata) -> bool {
    metadata.nlink() > 1
}

/// Whether the file system may hand back a name with its accents taken apart.
pub const DECOMPOSES_NAMES: bool = cfg!(target_os = "macos");

/// When a file's content and its status last changed, as git's index keeps them: seconds and nanoseconds.
pub fn file_times(metadata: &Metadata) -> [(u32, u32); 2] {
    [
        (metadata.mtime() as u32, metadata.mtime_nsec() as u32),
        (metadata.ctime() as u32, metadata.ctime_nsec() as u32),
    ]
}

/// Device, inode, owner and group, as git's index keeps them.
pub fn file_identity(metadata: &Metadata) -> [u32; 4] {
    [metadata.dev() as u32, metadata.ino() as u32, metadata.uid(), metadata.gid()]
}

/// Stdin, on which a read fails with `TimedOut` once the deadline has passed.
pub struct StdinUntil(pub std::time::Instant);

impl io::Read for StdinUntil {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        use rustix::event::{PollFd, PollFlags, poll};
        let stdin = rustix::stdio::stdin();
        let left = self
            .0
            .saturating_duration_since(std::time::Instant::now())
            .try_into()
            .map_err(io::Error::other)?;
        match poll(&mut [PollFd::new(&stdin, PollFlags::IN)], Some(&left))? {
            0 => Err(io::ErrorKind::TimedOut.into()),
            _ => Ok(rustix::io::read(stdin, buffer)?),
        }
    }
}
