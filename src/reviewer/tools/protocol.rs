//! The part of the Model Context Protocol that a server of tools needs: JSON-RPC, one message a line.

use serde_json::{Value, json};

use super::{SERVER_NAME, ToolDefinition, Tools};

/// The revisions whose handshake and tool messages are the ones below, newest first.
const REVISIONS: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const METHOD_NOT_FOUND: i32 = -32601;
const INVALID_PARAMS: i32 = -32602;

/// One client's conversation.
pub struct Conversation<'a> {
    tools: &'a dyn Tools,
    /// Whether the client has asked what the tools are. Until then its model has none.
    pub knows_tools: bool,
}

impl<'a> Conversation<'a> {
    pub fn new(tools: &'a dyn Tools) -> Self {
        Self { tools, knows_tools: false }
    }

    /// The reply to one line. A notification gets none.
    pub fn reply_to(&mut self, line: &[u8]) -> Option<Value> {
        if line.trim_ascii().is_empty() {
            return None;
        }
        match serde_json::from_slice(line) {
            Err(_) => Some(error(&Value::Null, PARSE_ERROR, "that is not JSON")),
            Ok(Value::Array(batch)) => {
                let replies: Vec<_> = batch.iter().filter_map(|message| self.answer(message)).collect();
                if replies.is_empty() { None } else { Some(replies.into()) }
            }
            Ok(message) => self.answer(&message),
        }
    }

    fn answer(&mut self, message: &Value) -> Option<Value> {
        let Some(method) = message["method"].as_str() else {
            return Some(error(&message["id"], INVALID_REQUEST, "a request needs a method"));
        };
        let id = message.get("id")?;
        let params = &message["params"];
        let result = match method {
            "initialize" => greeting(params),
            "ping" => json!({}),
            "tools/list" => {
                self.knows_tools = true;
                json!({"tools": self.tools.definitions().iter().map(describe).collect::<Vec<_>>()})
            }
            "tools/call" => {
                let Some(name) = params["name"].as_str() else {
                    return Some(error(id, INVALID_PARAMS, "a call needs the name of a tool"));
                };
                let answer = self.tools.call(name, &params["arguments"]);
                json!({"content": [{"type": "text", "text": answer.as_str()}]})
            }
            _ => return Some(error(id, METHOD_NOT_FOUND, "this server has only tools")),
        };
        Some(json!({"jsonrpc": "2.0", "id": id, "result": result}))
    }
}

fn greeting(params: &Value) -> Value {
    let shared = REVISIONS.into_iter().find(|revision| params["protocolVersion"] == *revision);
    json!({
        "protocolVersion": shared.unwrap_or(REVISIONS[0]),
        "capabilities": {"tools": {}},
        "serverInfo": {"name": SERVER_NAME, "version": env!("CARGO_PKG_VERSION")},
    })
}

/// Clients run a tool that is marked like this without asking a person.
fn describe(tool: &ToolDefinition) -> Value {
    json!({
        "name": tool.name,
        "description": tool.description,
        "inputSchema": tool.parameters,
        "annotations": {
            "readOnlyHint": true,
            "destructiveHint": false,
            "idempotentHint": true,
            "openWorldHint": false,
        },
    })
}

fn error(id: &Value, code: i32, message: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}})
}
