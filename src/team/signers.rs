//! Checks signatures against the team's allowed-signers file.
//!
//! `ssh-keygen` does the checking, so the file means just what it means to git. It is given one line at
//! a time, and only the lines that have the signature's key.

use std::process::Command;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::entry::NoteEntry;
use super::key::{INSTALL_OPENSSH, NAMESPACE};
use super::rejection::Rejection;
use crate::error::{Context, Result};
use crate::process::{self, Job};
use crate::text;

const DEADLINE: Duration = Duration::from_secs(10);
/// In `PROTOCOL.sshsig`, the key's length follows a magic word and a version.
const KEY_OFFSET: usize = "SSHSIG".len() + 4;

/// Someone who is listed on trunk.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Signer {
    /// As the signers file names them.
    pub name: String,
    /// Two entries are one signer's if this is the same.
    pub key: String,
}

pub(super) struct Signers {
    lines: Vec<String>,
}

impl Signers {
    pub fn parse(bytes: &[u8]) -> Self {
        let text = text::decode(bytes);
        Self {
            lines: text
                .lines()
                .map(str::trim)
                .filter(|line| !line.starts_with('#'))
                .map(Into::into)
                .collect(),
        }
    }

    /// The listed signer whose word the entry is, or why it is nobody's.
    pub fn check(&self, entry: &NoteEntry) -> Result<Result<Signer, Rejection>> {
        let Some(key) = public_key(entry) else { return Ok(Err(Rejection::Unsigned)) };
        let has_key = |line: &String| line.split_whitespace().any(|word| word == key);
        let is_authority = |line: &String| line.to_lowercase().contains("cert-authority");
        // Each line alone: ssh-keygen gives up at a malformed one, and names only the first match.
        for line in self.lines.iter().filter(|line| has_key(line) || is_authority(line)) {
            let names = keygen(entry, line, &["find-principals", "-f", "signers"])?.unwrap_or_default();
            for name in names.lines() {
                if keygen(entry, line, &["verify", "-f", "signers", "-n", NAMESPACE, "-I", name])?.is_some() {
                    return Ok(Ok(Signer { name: name.into(), key }));
                }
            }
        }
        Ok(Err(if !is_intact(entry)? {
            Rejection::Tampered
        } else if self.lines.iter().any(has_key) {
            Rejection::Restricted
        } else {
            Rejection::Unlisted
        }))
    }
}

/// Whether the signature is good, whoever made it.
pub(super) fn is_intact(entry: &NoteEntry) -> Result<bool> {
    Ok(keygen(entry, "", &["check-novalidate", "-n", NAMESPACE])?.is_some())
}

/// The key that a signature claims, as a `.pub` file spells it.
pub(super) fn public_key(entry: &NoteEntry) -> Option<String> {
    let body: String = entry.signature.as_ref()?.lines().filter(|line| !line.starts_with('-')).collect();
    let bytes = BASE64_STANDARD.decode(body).ok()?;
    let (length, rest) = bytes.get(KEY_OFFSET..)?.split_first_chunk()?;
    Some(BASE64_STANDARD.encode(rest.get(..u32::from_be_bytes(*length) as usize)?))
}

/// What `ssh-keygen -Y` printed, if it agreed. Having no answer is an error: it could hide a failed review.
fn keygen(entry: &NoteEntry, signer: &str, args: &[&str]) -> Result<Option<String>> {
    const ATTEMPT: &str = "cannot check a note's signature with ssh-keygen";
    let folder = process::scratch_dir().context(ATTEMPT)?;
    std::fs::write(folder.path().join("signers"), format!("{signer}\n")).context(ATTEMPT)?;
    std::fs::write(folder.path().join("signature"), entry.signature.as_deref().unwrap_or_default())
        .context(ATTEMPT)?;
    let mut command = Command::new("ssh-keygen");
    command.arg("-Y").args(args).args(["-s", "signature"]).current_dir(folder.path());
    let message = entry.message();
    let job = Job { stdin: message.as_bytes(), ..Job::within(DEADLINE) };
    let finished = process::run(&mut command, &job).hint(ATTEMPT, INSTALL_OPENSSH)?;
    let code = finished.code().ok_or("it was stopped").hint(ATTEMPT, "Try again.")?;
    Ok(if code == 0 { Some(text::decode(&finished.stdout).into_owned()) } else { None })
}
