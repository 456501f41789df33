//! ollama, over HTTP: its CLI cuts a long prompt silently, and pulls a missing model unasked.
//!
//! `server` knows the model and makes requests, and `chat` is one conversation. The size of the prompt
//! follows from the model's own window, so that nothing is ever cut.

mod chat;
mod server;

pub use server::Ollama;
