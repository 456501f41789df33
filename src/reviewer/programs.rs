//! Makes one attempt with a program: a supported client, or a custom command.
//!
//! A client's adapter knows its arguments and its output. A custom command gets the prompt on stdin and
//! answers on stdout. Where either ends with no answer and no reason, its last words are searched for
//! one.

use super::attempt::{Attempt, RawReply};
use super::clients::Client;
use super::failure::LastLine;
use super::launch::Launch;
use super::lease::Lease;
use super::{Failure, Reviewer};
use crate::mask::{MASK, Masked};
use crate::process::Finished;
use crate::text;

const SHORTEST_KEY: usize = 8;

fn launch_of<'a>(reviewer: &Reviewer, attempt: &Attempt<'a>, variables: &str) -> Result<Launch<'a>, Failure> {
    let program = reviewer.program().ok_or(Failure::Missing)?;
    Launch::new(program, attempt, &format!("{variables} {}", reviewer.own.pass_env.join(" ")))
}

pub fn run_client(
    reviewer: &Reviewer,
    client: &Client,
    attempt: &Attempt,
    lease: &Lease,
) -> Result<RawReply, Failure> {
    let mut launch = launch_of(reviewer, attempt, client.variables)?;
    (client.prepare)(&mut launch, attempt)?;
    launch.option("--model", attempt.model);
    let finished = launch.run(attempt, lease, client.is_stuck)?;
    let mut raw = (client.read)(&finished, launch.scratch.path());
    let is_unexplained = match &raw.text {
        Ok(_) => !finished.succeeded(),
        Err(Failure::Silent) => true,
        Err(Failure::Unknown(line)) => line.as_str().is_empty(),
        Err(_) => false,
    };
    if is_unexplained {
        raw.text = Err(fault(&finished, &[&finished.stderr], &[]));
    }
    Ok(raw)
}

pub fn run_custom(
    reviewer: &Reviewer,
    arguments: &[String],
    attempt: &Attempt,
    lease: &Lease,
) -> Result<RawReply, Failure> {
    let mut launch = launch_of(reviewer, attempt, "")?;
    launch.command.args(arguments).env("GAINSAY_PHASE", attempt.phase);
    launch.command.envs(attempt.effort.map(|effort| ("GAINSAY_EFFORT", effort)));
    let finished = launch.run(attempt, lease, |_| None)?;
    if !finished.succeeded() || finished.stdout.trim_ascii().is_empty() {
        return Err(fault(&finished, &[&finished.stderr, &finished.stdout], arguments));
    }
    Ok(RawReply::only(Ok(text::decode(&finished.stdout).into_owned())))
}

/// Why a program gave no answer, going by the last words on its streams. Only stderr is ever quoted, and
/// without the `arguments` of a custom command: they may hold a key in a form that no scan knows.
fn fault(finished: &Finished, streams: &[&[u8]], arguments: &[String]) -> Failure {
    let last_words =
        |stream: &&[u8]| Failure::described_by(&text::decode(&stream[stream.len().saturating_sub(8192)..]));
    if let Some(failure) = streams.iter().find_map(last_words) {
        return failure;
    }
    match finished.code() {
        Some(0) => Failure::Silent,
        Some(126 | 127) => Failure::Missing,
        _ => {
            let mut message = Masked::text(&text::decode(&finished.stderr)).as_str().to_owned();
            let values = arguments.iter().flat_map(|argument| argument.split([' ', '=', ':']));
            for value in values.filter(|value| value.len() >= SHORTEST_KEY && !value.starts_with('-')) {
                message = message.replace(value, MASK);
            }
            Failure::Unknown(LastLine::of(&message))
        }
    }
}
