//! How a block is told to the agent that asked, so that its model reads the reason and the next step.
//!
//! Exit 2 with the reason on stderr blocks in every host, and is the answer unless the caller is known
//! to need more. Claude Code puts the hook's whole command before that text, Grok keeps only its first
//! line, and Copilot CLI drops it; all three show a reason that comes as JSON whole. They share one
//! settings file, so the hook's command cannot say which is calling. The payload and the variables that
//! they set for hooks do.

use serde_json::{Value, json};

use crate::error::Error;
use crate::mask::Masked;
use crate::text;

const CLAUDE_VARIABLE: &str = "CLAUDE_PROJECT_DIR";
const COPILOT_VARIABLE: &str = "COPILOT_PROJECT_DIR";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Denial {
    /// Exit 2, with nothing on stdout. Gemini CLI would run the call if it found other JSON than its own there.
    ExitCode,
    /// Exit 2, with the reason as JSON too: Claude Code and Grok.
    ExitCodeAndJson,
    /// Exit 0, with the reason as JSON: Copilot CLI, which reads none after another code.
    Json,
}

impl Denial {
    /// Set for hooks, and not for the commands that an agent runs.
    pub const HOST_VARIABLES: [&str; 2] = [CLAUDE_VARIABLE, COPILOT_VARIABLE];

    pub fn for_caller(input: &str) -> Self {
        let payload: Value = serde_json::from_str(input).unwrap_or_default();
        let has = |key| payload.get(key).is_some();
        let is_set = |name| std::env::var_os(name).is_some();
        let has_claudes_shape = payload["hook_event_name"] == "PreToolUse";
        let has_groks_shape = has("hookEventName") && has("toolInput");
        // Any other caller would take exit 0 for a pass, so the variable alone is not enough.
        let has_copilots_shape = has("timestamp") && (has_claudes_shape || has("toolArgs"));
        if has_groks_shape {
            Self::ExitCodeAndJson
        } else if has_copilots_shape && is_set(COPILOT_VARIABLE) {
            Self::Json
        } else if has_claudes_shape && is_set(CLAUDE_VARIABLE) {
            Self::ExitCodeAndJson
        } else {
            Self::ExitCode
        }
    }

    /// What goes on stdout.
    pub fn document(self, block: &Error) -> Option<Masked> {
        if self == Self::ExitCode {
            return None;
        }
        Some(Masked::render(&format!("gainsay: {block}"), |reason| {
            let decision =
                json!({"permissionDecision": "deny", "permissionDecisionReason": text::inert(reason)});
            let mut for_event = decision.clone();
            for_event["hookEventName"] = "PreToolUse".into();
            // Copilot CLI documents the decision at the top, and Claude Code under this key.
            let mut document = if self == Self::Json { decision } else { json!({}) };
            document["hookSpecificOutput"] = for_event;
            format!("{document}\n")
        }))
    }
}
