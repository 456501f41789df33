//! One small adapter for each supported CLI. To add one, write its `Client` and list it here.
//!
//! Every adapter does the same four things. It turns off the client's own tools, and all that the client
//! would load from the user's home or attach to the prompt. It carries over the user's provider, login
//! and model, and nothing else. It names our MCP server. And it finds the answer in the client's output.

mod agy;
mod claude;
mod client;
mod codex;
mod copilot;
mod envelope;
mod gemini;
mod grok;
mod opencode;
mod user_files;

pub use client::Client;

/// In the order in which a default panel takes them.
pub const CLIENTS: [&Client; 7] = [
    &claude::CLIENT,
    &codex::CLIENT,
    &gemini::CLIENT,
    &grok::CLIENT,
    &copilot::CLIENT,
    &opencode::CLIENT,
    &agy::CLIENT,
];
