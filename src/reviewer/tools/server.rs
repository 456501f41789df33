//! Serves [`Tools`] to a client for the length of one call.
//!
//! A client starts its MCP servers as programs, but only the reviewing process has the uncommitted
//! files and the values that the guard has learned. So the program that the client starts is a
//! [`relay`], which joins its stdin and stdout to a socket of this process. The socket lies in a
//! folder that only this user can enter.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::Shutdown;
use std::os::fd::AsFd;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::Scope;

use rustix::event::{PollFd, PollFlags, poll};
use tempfile::TempDir;

use super::Tools;
use super::protocol::Conversation;
use crate::{platform, process};

/// The hidden command that runs [`relay`].
pub const RELAY_COMMAND: &str = "relay";

const SOCKET_NAME: &str = "tools";
/// Far above any real request. A longer line ends the connection.
const MAX_REQUEST_BYTES: u64 = 1 << 20;

/// Dropping it ends every connection, and the threads that served them.
pub struct Server {
    program: String,
    socket: String,
    was_connected: Arc<AtomicBool>,
    /// The listening thread watches the other end, and stops when this one closes.
    _alive: UnixStream,
    _folder: TempDir,
}

impl Server {
    pub fn start<'scope>(scope: &'scope Scope<'scope, '_>, tools: &'scope dyn Tools) -> io::Result<Self> {
        let folder = socket_folder()?;
        let socket = folder.path().join(SOCKET_NAME);
        let listener = UnixListener::bind(&socket)?;
        let (alive, watched) = UnixStream::pair()?;
        let was_connected = Arc::new(AtomicBool::new(false));
        let server = Self {
            program: as_text(std::env::current_exe()?)?,
            socket: as_text(socket)?,
            was_connected: was_connected.clone(),
            _alive: alive,
            _folder: folder,
        };
        scope.spawn(move || listen(&listener, &watched, tools, &was_connected));
        Ok(server)
    }

    /// What a client must run as its MCP server, with [`Self::arguments`]. It needs no environment.
    pub fn program(&self) -> &str {
        &self.program
    }

    pub fn arguments(&self) -> Vec<String> {
        vec![RELAY_COMMAND.into(), self.socket.clone()]
    }

    /// Whether a client got as far as listing the tools. If not, its model could not look.
    pub fn was_connected(&self) -> bool {
        self.was_connected.load(Ordering::SeqCst)
    }
}

/// A socket's path may have only about 100 bytes, which a long `TMPDIR` leaves no room for.
fn socket_folder() -> io::Result<TempDir> {
    let folder = process::scratch_dir()?;
    if SocketAddr::from_pathname(folder.path().join(SOCKET_NAME)).is_ok() {
        return Ok(folder);
    }
    tempfile::Builder::new()
        .prefix("gainsay-")
        .permissions(platform::private_dir_permissions())
        .tempdir_in("/tmp")
}

/// Clients are configured in JSON or TOML, which cannot spell other paths.
fn as_text(path: PathBuf) -> io::Result<String> {
    path.into_os_string().into_string().map_err(|_| io::Error::other("a path is not UTF-8"))
}

/// A client may connect more than once: some start again, and each attempt of a call is a new client.
fn listen(listener: &UnixListener, watched: &UnixStream, tools: &dyn Tools, was_connected: &AtomicBool) {
    std::thread::scope(|scope| {
        let mut connections = Vec::new();
        while let Ok(Some(connection)) = next_connection(listener, watched) {
            let connection = Arc::new(connection);
            connections.push(connection.clone());
            scope.spawn(move || {
                // A client that hangs up in the middle of a message has only itself to tell.
                let _ = converse(&connection, tools, was_connected);
                let _ = connection.shutdown(Shutdown::Both);
            });
        }
        for connection in connections {
            let _ = connection.shutdown(Shutdown::Both);
        }
    });
}

/// `None` once the server has been dropped.
fn next_connection(listener: &UnixListener, watched: &UnixStream) -> io::Result<Option<UnixStream>> {
    let mut waiting = [PollFd::new(watched, PollFlags::IN), PollFd::new(listener, PollFlags::IN)];
    rustix::io::retry_on_intr(|| poll(&mut waiting, None))?;
    if !waiting[0].revents().is_empty() {
        return Ok(None);
    }
    Ok(Some(listener.accept()?.0))
}

fn converse(mut connection: &UnixStream, tools: &dyn Tools, was_connected: &AtomicBool) -> io::Result<()> {
    let mut requests = BufReader::new(connection);
    let mut conversation = Conversation::new(tools);
    loop {
        let mut line = Vec::new();
        let length = requests.by_ref().take(MAX_REQUEST_BYTES).read_until(b'\n', &mut line)?;
        if length == 0 || length as u64 == MAX_REQUEST_BYTES {
            return Ok(());
        }
        let reply = conversation.reply_to(&line);
        was_connected.fetch_or(conversation.knows_tools, Ordering::SeqCst);
        if let Some(reply) = reply {
            connection.write_all(format!("{reply}\n").as_bytes())?;
        }
    }
}

/// Copies stdin to the socket and the socket to stdout, until the server hangs up. It does so when
/// the call ends, or when stdin has ended and every request has its answer.
pub fn relay(socket: &Path) -> io::Result<()> {
    let from_server = UnixStream::connect(socket)?;
    let to_server = from_server.try_clone()?;
    // Never joined: it may wait on stdin for ever, and ends with the process.
    std::thread::spawn(move || {
        let _ = forward(io::stdin(), &to_server);
        let _ = to_server.shutdown(Shutdown::Write);
    });
    forward(&from_server, std::fs::File::from(io::stdout().as_fd().try_clone_to_owned()?))
}

/// `io::copy` may splice, which holds a pipe's lock while it waits and so stalls the other side.
fn forward(mut from: impl Read, mut to: impl Write) -> io::Result<()> {
    let mut buffer = [0; 16 << 10];
    loop {
        match from.read(&mut buffer) {
            Ok(0) => return Ok(()),
            Ok(length) => to.write_all(&buffer[..length])?,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
}
