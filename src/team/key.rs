//! Signs with the SSH key that git signs with.
//!
//! A team that signs its commits then has nothing more to set up. The key may be a file or a public key
//! whose other half is in the agent, and the signing program may be a stand-in, as a password manager's
//! is.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use shell_words::quote;

use crate::error::{Context, Error, Result};
use crate::git::Repo;
use crate::process::{self, Job, without_prompts};
use crate::text;

/// With a namespace of our own, no signed commit or file can pass for a verdict.
pub(super) const NAMESPACE: &str = "gainsay";
pub(super) const INSTALL_OPENSSH: &str = "Install OpenSSH 8.2 or newer, which has `ssh-keygen -Y`.";
/// Long enough to touch a hardware key.
const DEADLINE: Duration = Duration::from_secs(120);

pub(super) struct Key {
    program: String,
    source: KeySource,
}

enum KeySource {
    /// A private key, or a public one whose private key is beside it or in the agent.
    File(PathBuf),
    /// A public key whose private key is in the agent.
    Literal(String),
}

impl Key {
    pub fn of(repo: &Repo) -> Result<Self> {
        let is_ssh = repo.config("gpg.format").is_some_and(|format| format == "ssh");
        let Some(named) = repo.config("user.signingKey").filter(|named| is_ssh && !named.is_empty()) else {
            return Err(Error::new("git has no SSH signing key here").hint(
                "Run `git config gpg.format ssh && git config user.signingKey ~/.ssh/id_ed25519.pub`, with your \
                 own key's path, and then `gainsay sync` again.",
            ));
        };
        let root = repo.workdir().unwrap_or(repo.git_dir());
        let source = match (named.strip_prefix("key::"), named.strip_prefix("~/").zip(dirs::home_dir())) {
            (Some(public), _) => KeySource::Literal(public.into()),
            (None, _) if named.starts_with("ssh-") && named.contains(' ') => KeySource::Literal(named),
            (None, Some((rest, home))) => KeySource::File(home.join(rest)),
            (None, None) => KeySource::File(root.join(named)),
        };
        Ok(Self { program: repo.config("gpg.ssh.program").unwrap_or("ssh-keygen".into()), source })
    }

    /// The armoured signature. The arguments are git's, which stand-ins for `ssh-keygen` expect.
    pub fn sign(&self, message: &str) -> Result<String> {
        const ATTEMPT: &str = "cannot sign in the temporary folder";
        let folder = process::scratch_dir().context(ATTEMPT)?;
        let write = |name: &str, content: &str| {
            let path = folder.path().join(name);
            std::fs::write(&path, content).context(ATTEMPT).map(|()| path)
        };
        let key = match &self.source {
            KeySource::File(path) => path.clone(),
            KeySource::Literal(public) => write("key.pub", public)?,
        };
        let mut command = Command::new(&self.program);
        command.args(["-Y", "sign", "-n", NAMESPACE, "-f"]).arg(key).arg(write("message", message)?);
        let finished = process::run(without_prompts(&mut command), &Job::within(DEADLINE))
            .hint(format_args!("cannot run {}", self.program), INSTALL_OPENSSH)?;
        match std::fs::read_to_string(folder.path().join("message.sig")) {
            Ok(signature) if finished.succeeded() => Ok(signature),
            _ => Err(self.refusal(&text::decode(&finished.stderr))),
        }
    }

    /// The key as a `.pub` file spells it, without its kind. Nothing if that cannot be had without asking.
    pub fn public(&self) -> Option<String> {
        let line = match &self.source {
            KeySource::Literal(public) => public.clone(),
            KeySource::File(path) if path.extension().is_some_and(|ending| ending == "pub") => {
                text::decode(&std::fs::read(path).ok()?).into_owned()
            }
            KeySource::File(path) => match std::fs::read(path.with_added_extension("pub")) {
                Ok(bytes) => text::decode(&bytes).into_owned(),
                Err(_) => {
                    let mut command = Command::new("ssh-keygen");
                    command.args(["-y", "-f"]).arg(path);
                    let finished =
                        process::run(without_prompts(&mut command), &Job::within(DEADLINE)).ok()?;
                    text::decode(&finished.stdout).into_owned()
                }
            },
        };
        line.split_whitespace().nth(1).map(Into::into)
    }

    fn refusal(&self, said: &str) -> Error {
        let said = said.lines().next_back().unwrap_or("it gave no reason");
        let add = match &self.source {
            KeySource::File(path) if !path.exists() => {
                return Error::new("the file that `user.signingKey` names does not exist").hint(
                    "Correct it with `git config user.signingKey PATH`, and run `gainsay sync` again.",
                );
            }
            KeySource::File(path) => {
                format!("ssh-add {}", quote(path.to_string_lossy().trim_end_matches(".pub")))
            }
            KeySource::Literal(_) => "ssh-add".into(),
        };
        Error::new(format!("cannot sign with `user.signingKey`: {said}")).hint(format!(
            "No passphrase is asked for. Put the key in ssh-agent with `{add}`, and run `gainsay sync` again."
        ))
    }
}
