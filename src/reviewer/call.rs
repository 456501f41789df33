//! One call: the lease, the attempts, and the reading of what came back.

use std::path::Path;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::lease::Lease;
use super::{Answer, Failure, Kind, Reviewer, launch, read_answer};
use crate::mask::{Masked, Outbound};
use crate::policy::Posture;

/// The longest pause before each retry of a passing fault. The clients have retried by then too.
const PAUSES: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(4)];

pub struct Call<'a> {
    pub prompt: &'a Outbound,
    /// For all attempts together. Waiting for a lease does not count.
    pub timeout: Duration,
    /// Under `cloud+scrub`, the scrubbed copy that the reviewer may read.
    pub export: Option<&'a Path>,
    /// Gets a few words about a wait or a retry. They do not name the reviewer.
    pub progress: &'a (dyn Fn(&str) + Sync),
}

#[derive(Debug)]
pub struct Reply<A> {
    pub answer: Result<A, Failure>,
    pub usage: Usage,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    pub model_asked: Option<String>,
    pub model_observed: Option<String>,
    pub seconds: f64,
    pub tokens: Option<u64>,
    /// In US dollars, as the client reckons it.
    pub cost: Option<f64>,
    /// 0 when the reviewer was never started.
    pub attempts: u32,
    /// Whether look-ups were really open to it in this call.
    #[serde(default)]
    pub could_look: bool,
}

/// One attempt, as an adapter needs it.
pub(super) struct Request<'a> {
    pub prompt: &'a str,
    pub phase: &'static str,
    pub schema: &'a Value,
    pub model: Option<&'a str>,
    pub effort: Option<&'a str>,
    pub timeout: Duration,
    pub export: Option<&'a Path>,
}

/// What an adapter found in the reviewer's output. The text is raw, and must go no further than the reader.
pub(super) struct Said {
    pub text: Result<String, Failure>,
    pub model: Option<String>,
    pub tokens: Option<u64>,
    pub cost: Option<f64>,
}

impl Said {
    pub fn only(text: Result<String, Failure>) -> Self {
        Self { text, model: None, tokens: None, cost: None }
    }
}

impl Reviewer {
    pub fn ask<A: Answer>(&self, call: &Call) -> Reply<A> {
        let mut usage = Usage { model_asked: self.model.clone(), ..Usage::default() };
        let answer = self.hear(call, A::PHASE, &A::schema(), &mut usage);
        Reply { answer: answer.and_then(|text| read_answer(&text, call.prompt.as_str())), usage }
    }

    fn hear(
        &self,
        call: &Call,
        phase: &'static str,
        schema: &Value,
        usage: &mut Usage,
    ) -> Result<String, Failure> {
        if !self.may_start() {
            return Err(Failure::NotLocal);
        }
        let _turn = match &self.kind {
            Kind::Ollama(ollama) => ollama.wait_for_turn(),
            _ if self.program.is_none() => return Err(Failure::Missing),
            _ => None,
        };
        let lease = self.limit.take(call.progress)?;
        let (started, mut pauses) = (Instant::now(), PAUSES.into_iter());
        let left = || call.timeout.saturating_sub(started.elapsed());
        loop {
            let request = Request {
                prompt: call.prompt.as_str(),
                phase,
                schema,
                model: self.model.as_deref(),
                effort: self.effort(),
                timeout: left(),
                export: call.export,
            };
            let said = self.attempt(&request, &lease);
            usage.add(&said, started.elapsed());
            match (said.text, pauses.next()) {
                (Err(failure), Some(pause)) if failure.is_transient() && pause < left() => {
                    (call.progress)(&format!("{}; trying again", failure.status()));
                    std::thread::sleep(pause.mul_f64(0.5 + fastrand::f64() / 2.0));
                }
                (text, _) => return text,
            }
        }
    }

    fn attempt(&self, request: &Request, lease: &Lease) -> Said {
        let said = match &self.kind {
            Kind::Ollama(ollama) => ollama.chat(request, self.posture == Posture::LocalOnly),
            Kind::Client(client) => launch::client(self, client, request, lease),
            Kind::Custom(words) => launch::custom(self, &words[1..], request, lease),
        };
        said.unwrap_or_else(|failure| Said::only(Err(failure)))
    }
}

impl Usage {
    fn add(&mut self, said: &Said, elapsed: Duration) {
        self.attempts += 1;
        self.seconds = elapsed.as_millis() as f64 / 1000.0;
        self.tokens = self.tokens.into_iter().chain(said.tokens).reduce(u64::saturating_add);
        self.cost = self.cost.into_iter().chain(said.cost).reduce(|a, b| a + b);
        let is_name = |name: &&str| name.len() <= 200 && !name.contains(char::is_control);
        self.model_observed =
            said.model.as_deref().filter(is_name).map(|name| Masked::text(name).as_str().into());
    }
}
