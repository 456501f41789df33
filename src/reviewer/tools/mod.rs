//! What a reviewer may do besides reading its prompt.
//!
//! A client's own tools stay off, because they would read the disk past the guard. It gets [`Tools`]
//! in their place: a CLI through the MCP [`Server`], ollama as tool calls, and a command that speaks
//! neither as a folder. This layer only carries requests and answers; `review::lookup` makes them.

mod protocol;
mod server;

use std::path::PathBuf;

use serde_json::Value;

pub use server::{RELAY_COMMAND, Server, relay};

use crate::error::Result;
use crate::mask::Masked;

/// The name under which clients know the server. Most put it before each tool's name.
pub const SERVER_NAME: &str = "gainsay";

/// The tools of one model call. None of them changes anything.
pub trait Tools: Sync {
    fn definitions(&self) -> Vec<ToolDefinition>;

    /// The answer is for the model, so a bad request gets advice and not an error.
    fn call(&self, name: &str, arguments: &Value) -> Masked;

    /// A masked copy of the tree, made on first use. It is this call's alone, until `self` is dropped.
    fn folder(&self) -> Result<PathBuf>;
}

#[derive(Debug, Clone)]
pub struct ToolDefinition {
    pub name: &'static str,
    pub description: &'static str,
    /// A JSON Schema of one flat object. It keeps to `type`, `properties`, `required`, `description`
    /// and `enum`, which every vendor accepts.
    pub parameters: Value,
}
