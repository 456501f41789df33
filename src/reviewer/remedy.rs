//! The words for each failure: what happened, and the next step.
//!
//! The step depends on what kind of reviewer it is: a client has a way to log in, ollama a model to
//! pull, and a custom command has settings.

use super::{Backend, Failure, Reviewer};

impl Failure {
    /// What happened and what to do, in sentences that do not name the reviewer.
    pub fn remedy(&self, reviewer: &Reviewer) -> String {
        const OTHER: &str = "or name another with `--reviewer SPEC`";
        let table = format!("`[reviewer.{:?}]`", reviewer.name);
        match (self, &reviewer.backend) {
            (Self::Missing, Backend::Client(client)) => {
                format!("`{}` is not on PATH, or cannot be started. Install it, {OTHER}.", client.name)
            }
            (Self::Missing, _) => {
                format!("Its program was not found, or cannot be started. Correct the command, {OTHER}.")
            }
            (Self::NoSuchModel, Backend::Ollama(ollama)) => {
                format!(
                    "The server lacks that model. Run `ollama pull {}`.",
                    shell_words::quote(ollama.model())
                )
            }
            (Self::NoSuchModel, _) => {
                format!("Its provider does not offer that model. Correct the name, {OTHER}.")
            }
            (Self::Outdated, _) => format!("It is too old for an argument or for the model. Update it, {OTHER}."),
            (Self::Auth, Backend::Client(client)) => {
                format!("It is not logged in, or its key was refused. {}, then try again.", client.login)
            }
            (Self::Auth, _) => format!(
                "It is not logged in, or its key was refused. List any variable that it needs in `pass_env` \
                 under {table}, then try again."
            ),
            (Self::LoginRetired, _) => format!(
                "Google has ended personal logins for the Gemini CLI. Set GEMINI_API_KEY and choose it with \
                 /auth in `gemini`, or install `agy`, {OTHER}."
            ),
            (Self::NotInPlan, _) => {
                format!("The plan of its login does not include it. Upgrade or use an API key, {OTHER}.")
            }
            (Self::Quota, _) => {
                format!("Its quota or credit is used up. Wait or top up and try again, {OTHER}.")
            }
            (Self::RateLimited, _) => {
                "Its provider is limiting the rate of calls. Wait a minute and try again.".into()
            }
            (Self::Unavailable, _) => {
                format!("Its provider is overloaded or down. Wait a little and try again, {OTHER}.")
            }
            (Self::Offline, Backend::Ollama(_)) => {
                "No server answers at OLLAMA_HOST. Start one with `ollama serve`, then try again.".into()
            }
            (Self::Offline, _) => {
                "It cannot reach its provider. Check the network and any proxy, then try again.".into()
            }
            (Self::Timeout, _) => "It ran out of time. Allow more with `--timeout SECONDS`.".into(),
            (Self::TooLarge, _) => format!(
                "The prompt is too large for it. Set `max_prompt_bytes` below {} under {table}, then try again.",
                reviewer.max_prompt_bytes()
            ),
            (Self::Silent, _) => format!("It ended without an answer. Try again, {OTHER}."),
            (Self::Flooded, _) => {
                format!("It printed without end and was stopped. Try again, {OTHER}.")
            }
            (Self::Unparseable, _) => {
                format!("It did not give one whole answer in JSON. Try again, {OTHER}.")
            }
            (Self::Declined, _) => {
                format!("It could not review the change, or failed it with no finding. Try again, {OTHER}.")
            }
            (Self::CutOff, _) => format!(
                "It used up its output before it had answered, often by thinking. Set a lower `effort` or \
                 `max_prompt_bytes` under {table}, {OTHER}."
            ),
            (Self::ToolDenied, _) => format!(
                "It ended without an answer, as it does when its model calls a tool that needs permission. Try \
                 again, {OTHER}."
            ),
            (Self::EffortRejected, _) => {
                format!("Its model does not take the effort in the client's own settings. Lower that, {OTHER}.")
            }
            (Self::Refused, _) => {
                "Its provider's policy refused the prompt, and would again. Name another with `--reviewer SPEC`."
                    .into()
            }
            (Self::NotLocal, Backend::Custom(_)) => format!(
                "Under `local-only` it was not started. If it sends nothing off this machine, a person can set \
                 `local = true` under {table}."
            ),
            (Self::NotLocal, _) => {
                "It can leave this machine, so under `local-only` it got no prompt. Name a \
                 local model with `--reviewer ollama:MODEL`."
                    .into()
            }
            (Self::NoLease, _) if reviewer.limit.url.is_some() => {
                "The server at `limit_url` cannot be used. Start it or correct that setting, then try again."
                    .into()
            }
            (Self::NoLease | Self::NoScratch, _) => {
                "Its temporary files cannot be written. Free some space or set TMPDIR, then try again.".into()
            }
            (Self::BadSettings, _) => {
                "Its own settings file cannot be read. Correct that, then try again.".into()
            }
            (Self::SecretInInstructions, _) => {
                "It always sends the AGENTS.md in its home folder, which holds a secret. Remove that.".into()
            }
            (Self::Unknown(line), _) => match line.as_str() {
                "" => format!("It ended with an error, and gave no reason. Run it by hand to see why, {OTHER}."),
                line => format!("It ended with an error, saying \"{line}\". Deal with that, {OTHER}."),
            },
        }
    }
}
