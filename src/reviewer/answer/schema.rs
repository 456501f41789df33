//! The answers as JSON Schema. OpenAI's strict mode wants every property required and no others allowed.
//!
//! There is one strict schema for each phase. Two kinds of client need it changed: [`relaxed`] is for
//! those that pay for each mismatch, and [`with_short_texts`] for small local models.

use serde_json::{Value, json};

fn object(properties: Value) -> Value {
    let required: Vec<_> = properties.as_object().into_iter().flat_map(|all| all.keys()).collect();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

fn text() -> Value {
    json!({"type": "string"})
}

fn one_of(words: &[&str]) -> Value {
    json!({"type": "string", "enum": words})
}

fn list(item: Value) -> Value {
    json!({"type": "array", "items": item})
}

fn line() -> Value {
    json!({"type": ["integer", "null"]})
}

fn findings() -> Value {
    list(object(json!({
        "file": text(), "line": line(), "quote": text(), "claim": text(), "scenario": text(), "invariant": text(),
        "severity": one_of(&["critical", "high", "medium", "low", "note"]),
        "recommendation": text(), "pre_existing": {"type": "boolean"},
    })))
}

/// Models write in the order of the schema, so reasons come before conclusions.
pub fn review() -> Value {
    let ruling = object(json!({
        "id": text(), "reason": text(), "file": text(), "line": line(), "quote": text(), "ruling": ruling_kind(),
    }));
    object(json!({"findings": findings(), "rulings": list(ruling), "verdict": one_of(&["pass", "fail"])}))
}

pub fn ruling() -> Value {
    object(
        json!({"reason": text(), "file": text(), "line": line(), "quote": text(), "ruling": ruling_kind()}),
    )
}

fn ruling_kind() -> Value {
    one_of(&["upheld", "refuted", "fixed", "pre-existing", "intended"])
}

pub fn summary() -> Value {
    object(json!({"summary": text()}))
}

pub fn advice() -> Value {
    object(json!({
        "findings": findings(), "alternatives": list(text()), "risks": list(text()), "contradictions": list(text()),
        "open_decisions": list(text()), "acceptance_criteria": list(text()), "recommendation": text(),
        "verdict": one_of(&["pass", "fail"]),
    }))
}

/// For a client that checks the answer afterwards, and pays for another turn on each mismatch:
/// it need not refuse what our reader accepts.
pub fn relaxed(schema: &Value) -> Value {
    const ESSENTIAL: [&str; 6] = ["verdict", "findings", "severity", "claim", "ruling", "summary"];
    let Some(entries) = schema.as_object() else { return schema.clone() };
    let relax = |(key, value): (&String, &Value)| match key.as_str() {
        "additionalProperties" => None,
        "enum" => Some(("description".into(), format!("One of {value}").into())),
        "required" => {
            let kept =
                value.as_array()?.iter().filter(|name| ESSENTIAL.iter().any(|essential| name == essential));
            Some((key.clone(), kept.cloned().collect()))
        }
        _ => Some((key.clone(), relaxed(value))),
    };
    Value::Object(entries.iter().filter_map(relax).collect())
}

/// For a server that holds its model to the schema. A small model may otherwise repeat itself inside
/// one string until time is up.
pub fn with_short_texts(schema: &Value) -> Value {
    match schema {
        _ if *schema == text() => json!({"type": "string", "maxLength": 500}),
        Value::Object(entries) => entries.iter().map(|(key, value)| (key, with_short_texts(value))).collect(),
        other => other.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_relaxed_ruling_needs_no_evidence() {
        assert_eq!(relaxed(&ruling())["required"], json!(["ruling"]));
    }
}
