//! What a look-up gives the model, and what the report keeps of it.
//!
//! The report has the request and the size of the answer, and never the text. A user can thus see what
//! left the machine, beyond the prompt.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::change::Version;

/// One thing that a reviewer looked up.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct LookUp {
    pub tool: LookUpTool,
    /// The file that was read, or the folder or glob that was listed or searched.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// What was searched for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pattern: Option<String>,
    pub side: Version,
    /// The first and the last line that a `read` showed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lines: Option<[usize; 2]>,
    /// The size of the answer, or of the export. 0 if the request was turned down.
    pub bytes: usize,
    /// How many values were masked in it.
    pub masked: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LookUpTool {
    Read,
    Search,
    List,
    /// The reviewer ran in a masked copy of the tree. What it read there is not known.
    Export,
}

/// What a tool found.
pub(super) struct ToolAnswer {
    pub(super) text: String,
    pub(super) lines: Option<[usize; 2]>,
}
