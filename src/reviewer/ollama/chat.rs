//! One conversation with an ollama model: a bounded number of turns with tool calls, then the answer.
//!
//! A server that holds its model to a schema leaves it no way to call a tool. So turns that offer tools
//! have no schema, and if they do not end in a whole answer, one last turn has the schema and no tools.

use std::time::Instant;

use serde_json::{Value, json};

use super::server::{BYTES_PER_TOKEN, Ollama, WINDOW, can_call_tools, context_length};
use crate::policy::Posture;
use crate::reviewer::Failure;
use crate::reviewer::answer::with_short_texts;
use crate::reviewer::attempt::{Access, Attempt, RawReply};
use crate::reviewer::tools::Tools;

const MAX_TURNS_WITH_TOOLS: usize = 12;
/// With less room than this, a look-up could show nothing of use.
const MIN_ROOM_BYTES: usize = 1_500;
const NO_ROOM: &str = "\n[Cut here: there is no room for more. Answer with what you have.]";
const ANSWER_NOW: &str = "Give your answer now, as the one JSON object that was asked for.";

pub struct Chat<'a> {
    ollama: &'a Ollama,
    attempt: &'a Attempt<'a>,
    started: Instant,
    /// In tokens.
    window: usize,
    messages: Vec<Value>,
    model: Option<String>,
    tokens: Option<u64>,
}

impl<'a> Chat<'a> {
    /// `model_window` is the most that the model can hold, if the server has told.
    pub fn new(
        ollama: &'a Ollama,
        attempt: &'a Attempt,
        started: Instant,
        model_window: Option<usize>,
    ) -> Self {
        // A steady value spares the server a reload.
        let needed = WINDOW.max((attempt.prompt.len() as f64 / BYTES_PER_TOKEN / 0.75) as usize);
        let window = model_window.map_or(needed, |most| most.min(needed));
        let messages = vec![json!({"role": "user", "content": attempt.prompt})];
        Self { ollama, attempt, started, window, messages, model: None, tokens: None }
    }

    pub fn run(mut self, mut tools: Option<&dyn Tools>) -> RawReply {
        if self.room() < MIN_ROOM_BYTES {
            tools = None;
        }
        let text = self.converse(tools);
        RawReply {
            model: self.model,
            tokens: self.tokens,
            could_look: tools.is_some(),
            ..RawReply::only(text)
        }
    }

    fn converse(&mut self, tools: Option<&dyn Tools>) -> Result<String, Failure> {
        if let Some(tools) = tools {
            if let Some(answer) = self.look_around(tools)? {
                return Ok(answer);
            }
            self.messages.push(json!({"role": "user", "content": ANSWER_NOW}));
        }
        let message = self.turn(json!({"format": with_short_texts(self.attempt.schema)}))?;
        message["content"].as_str().map(String::from).ok_or(Failure::Unparseable)
    }

    /// Answers tool calls until the model stops making them. Gives its last words, if they are an answer.
    fn look_around(&mut self, tools: &dyn Tools) -> Result<Option<String>, Failure> {
        let mut offered = Vec::new();
        for tool in tools.definitions() {
            let function =
                json!({"name": tool.name, "description": tool.description, "parameters": tool.parameters});
            offered.push(json!({"type": "function", "function": function}));
        }
        for _ in 0..MAX_TURNS_WITH_TOOLS {
            let message = self.turn(json!({"tools": offered}))?;
            self.messages.push(message.clone());
            let Some(calls) = message["tool_calls"].as_array().filter(|calls| !calls.is_empty()) else {
                let text = message["content"].as_str().filter(|text| (self.attempt.is_answer)(text));
                return Ok(text.map(String::from));
            };
            for call in calls {
                let name = call["function"]["name"].as_str().unwrap_or_default();
                let content = self.look_up(tools, name, &call["function"]["arguments"]);
                self.messages.push(json!({"role": "tool", "tool_name": name, "content": content}));
            }
            if self.room() < MIN_ROOM_BYTES {
                break;
            }
        }
        Ok(None)
    }

    fn look_up(&self, tools: &dyn Tools, name: &str, arguments: &Value) -> String {
        let room = self.room();
        if room < MIN_ROOM_BYTES {
            return NO_ROOM.into();
        }
        let found = tools.call(name, arguments);
        let found = found.as_str();
        if found.len() <= room {
            found.into()
        } else {
            format!("{}{NO_ROOM}", &found[..found.floor_char_boundary(room)])
        }
    }

    fn used_bytes(&self) -> usize {
        let length = |message: &Value, key: &str| message[key].as_str().map_or(0, str::len);
        self.messages.iter().map(|message| length(message, "content") + length(message, "thinking")).sum()
    }

    /// The bytes that look-ups may still add. A quarter of the window is kept for the answer.
    fn room(&self) -> usize {
        ((self.window as f64 * 0.75 * BYTES_PER_TOKEN) as usize).saturating_sub(self.used_bytes())
    }

    /// The model's next message. `body` holds what is special about this turn.
    fn turn(&mut self, mut body: Value) -> Result<Value, Failure> {
        // Thinking counts against this limit, so it is all that the window has left.
        let left = self.window.saturating_sub((self.used_bytes() as f64 / BYTES_PER_TOKEN) as usize);
        body["options"] = json!({"num_ctx": self.window, "num_predict": left.max(self.window / 4)});
        body["model"] = self.ollama.model().into();
        body["messages"] = self.messages.clone().into();
        for switch in ["stream", "truncate", "shift"] {
            body[switch] = false.into();
        }
        let mut reply = self.send(&body)?;
        let has_thought = reply["message"]["thinking"].as_str().is_some_and(|thinking| !thinking.is_empty());
        if reply["done_reason"] == "length" && has_thought {
            // The same request would think as long again. gpt-oss cannot stop thinking, only think less.
            body["think"] = if self.ollama.model().contains("gpt-oss") { "low".into() } else { false.into() };
            reply = self.send(&body)?;
        }
        match reply["done_reason"].as_str() {
            Some("stop") => Ok(reply["message"].take()),
            Some("length") => Err(Failure::CutOff),
            _ => Err(Failure::Unparseable),
        }
    }

    fn send(&mut self, body: &Value) -> Result<Value, Failure> {
        let time_left = self.attempt.timeout.saturating_sub(self.started.elapsed());
        let reply = self.ollama.send("chat", Some(body), time_left)?;
        let counts =
            ["prompt_eval_count", "eval_count"].into_iter().filter_map(|count| reply[count].as_u64());
        self.tokens = counts.chain(self.tokens).reduce(u64::saturating_add);
        // A cloud model answers under its name at the other end.
        if self.ollama.looks_local() {
            self.model = reply["model"].as_str().map(String::from);
        }
        Ok(reply)
    }
}

impl Ollama {
    pub fn chat(&self, attempt: &Attempt, posture: Posture) -> Result<RawReply, Failure> {
        let started = Instant::now();
        let details = self.details(attempt.timeout)?;
        let names = |key: &str| details[key].as_str().is_some_and(|name| !name.is_empty());
        if posture == Posture::LocalOnly && (names("remote_host") || names("remote_model")) {
            return Err(Failure::NotLocal);
        }
        let tools = match attempt.access {
            Access::Direct(tools) if can_call_tools(&details) => Some(*tools),
            _ => None,
        };
        Ok(Chat::new(self, attempt, started, context_length(&details)).run(tools))
    }
}
