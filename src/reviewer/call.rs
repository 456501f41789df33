//! One call: the lease, the look-ups, the attempts, and the reading of what came back.
//!
//! A call may take several attempts within one deadline. After a transient fault it pauses and asks
//! again. If the model does not take the effort, it asks for less. A client that chose its own best
//! model steps down to another when that one is out of quota.

use std::thread::Scope;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::attempt::{Access, Attempt, RawReply, Sight};
use super::lease::Lease;
use super::tools::{Server, Tools};
use super::{Answer, Backend, Failure, Reviewer, effort, model, programs, read_answer};
use crate::mask::{Masked, Outbound};

/// The longest pause before each retry of a transient fault. The clients have retried by then too.
const PAUSES: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(4)];

pub struct Call<'a> {
    pub prompt: &'a Outbound,
    /// For all attempts together. Waiting for a lease does not count.
    pub timeout: Duration,
    /// The look-ups on offer. The reviewer gets them in the form that its [`Sight`] names.
    pub tools: Option<&'a dyn Tools>,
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
    /// The effort of the last attempt. It is below the reviewer's if the model did not take that.
    #[serde(default)]
    pub effort: Option<String>,
    /// Whether look-ups were really open to it in the last attempt.
    #[serde(default)]
    pub could_look: bool,
}

impl Reviewer {
    pub fn ask<A: Answer>(&self, call: &Call) -> Reply<A> {
        let mut usage = Usage { model_asked: self.model.clone(), ..Usage::default() };
        let text = self.raw_answer::<A>(call, &mut usage);
        Reply { answer: text.and_then(|text| read_answer(&text, call.prompt.as_str())), usage }
    }

    fn raw_answer<A: Answer>(&self, call: &Call, usage: &mut Usage) -> Result<String, Failure> {
        if !self.may_start() {
            return Err(Failure::NotLocal);
        }
        let _turn = match &self.backend {
            Backend::Ollama(ollama) => ollama.wait_for_turn(),
            _ if self.program.is_none() => return Err(Failure::Missing),
            _ => None,
        };
        let lease = self.limit.take(call.progress)?;
        let started = Instant::now();
        let time_left = || call.timeout.saturating_sub(started.elapsed());
        let prompt = call.prompt.as_str();
        let schema = A::schema();
        let mut pauses = PAUSES.into_iter();
        let mut model = self.model.as_deref();
        let mut effort = self.effort();
        let mut lesser_model = self.lesser_model();
        loop {
            let raw = std::thread::scope(|scope| {
                let attempt = Attempt {
                    prompt,
                    phase: A::PHASE,
                    schema: &schema,
                    is_answer: &|text| read_answer::<A>(text, prompt).is_ok(),
                    model,
                    effort,
                    timeout: time_left(),
                    access: &self.open_access(scope, call),
                };
                self.make_attempt(&attempt, &lease).unwrap_or_else(|failure| RawReply::only(Err(failure)))
            });
            usage.add(&raw, effort, started.elapsed());
            let Err(failure) = &raw.text else { return raw.text };
            if *failure == Failure::EffortRejected && effort.is_some() {
                effort = effort.and_then(effort::lowered);
                (call.progress)("the model does not take that effort; asking for less");
            } else if failure.is_transient()
                && let Some(pause) = pauses.next().filter(|pause| *pause < time_left())
            {
                (call.progress)(&format!("{}; trying again", failure.status()));
                std::thread::sleep(pause.mul_f64(0.5 + fastrand::f64() / 2.0));
            } else if failure.may_spare_another_model()
                && let Some(lesser) = lesser_model.take()
            {
                (call.progress)(&format!("{}; falling back to {lesser}", failure.status()));
                model = Some(lesser);
            } else {
                return raw.text;
            }
        }
    }

    /// A model that the SPEC names is never swapped for another.
    fn lesser_model(&self) -> Option<&'static str> {
        let lesser = self.client()?.lesser_model?;
        let is_in_use =
            self.expected_model.as_deref().is_some_and(|expected| model::is_same(expected, lesser));
        if self.model.is_some() || is_in_use { None } else { Some(lesser) }
    }

    /// Without its look-ups a reviewer can still read the prompt, and the report says that it could not look.
    fn open_access<'a>(&self, scope: &'a Scope<'a, '_>, call: &Call<'a>) -> Access<'a> {
        let Some(tools) = call.tools else { return Access::None };
        let opened = match (self.sight(), &self.backend) {
            (Sight::PromptOnly, _) => Ok(Access::None),
            (Sight::Tools, Backend::Ollama(_)) => Ok(Access::Direct(tools)),
            (Sight::Tools, _) => {
                Server::start(scope, tools).map(Access::Server).map_err(|error| error.to_string())
            }
            (Sight::Folder, _) => {
                tools.folder().map(Access::Folder).map_err(|error| error.cause().to_owned())
            }
        };
        opened.unwrap_or_else(|cause| {
            (call.progress)(&format!("going on without look-ups: {cause}"));
            Access::None
        })
    }

    fn make_attempt(&self, attempt: &Attempt, lease: &Lease) -> Result<RawReply, Failure> {
        let mut raw = match &self.backend {
            Backend::Ollama(ollama) => return ollama.chat(attempt, self.posture),
            Backend::Client(client) => programs::run_client(self, client, attempt, lease)?,
            Backend::Custom(words) => programs::run_custom(self, &words[1..], attempt, lease)?,
        };
        raw.could_look = attempt.folder().is_some() || attempt.server().is_some_and(Server::was_connected);
        Ok(raw)
    }
}

impl Usage {
    fn add(&mut self, raw: &RawReply, effort: Option<&str>, elapsed: Duration) {
        self.attempts += 1;
        self.seconds = elapsed.as_millis() as f64 / 1000.0;
        self.tokens = self.tokens.into_iter().chain(raw.tokens).reduce(u64::saturating_add);
        self.cost = self.cost.into_iter().chain(raw.cost).reduce(|a, b| a + b);
        self.effort = effort.map(String::from);
        self.could_look = raw.could_look;
        let is_name = |name: &&str| name.len() <= 200 && !name.contains(char::is_control);
        self.model_observed =
            raw.model.as_deref().filter(is_name).map(|name| Masked::text(name).as_str().into());
    }
}
