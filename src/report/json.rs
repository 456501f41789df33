//! JSON that is safe to print, and the report's schema.

use schemars::generate::SchemaSettings;
use serde::Serialize;
use serde_json::Value;

use crate::review::outcome::Report;
use crate::text;

/// The JSON Schema of what `--format json` prints.
pub fn schema() -> Value {
    SchemaSettings::draft2020_12().for_serialize().into_generator().into_root_schema_for::<Report>().into()
}

/// JSON itself escapes only the C0 controls. The rest of what a terminal acts on is escaped here, which
/// changes no value.
pub fn pretty(data: &impl Serialize) -> String {
    let json = serde_json::to_string_pretty(data).expect("our types serialize");
    let mut safe = String::with_capacity(json.len() + 1);
    for c in json.chars() {
        if text::is_deceptive(c) { safe.push_str(&format!("\\u{:04x}", c as u32)) } else { safe.push(c) }
    }
    safe + "\n"
}
