//! Helpers for reading the JSON that clients wrap around a model's answer.
//!
//! Clients change their output between releases, and print warnings among it. So it is read as loose
//! JSON, in which a missing field is null, and an answer that cannot be found is a failure.

use serde_json::Value;

use crate::reviewer::Failure;

/// The JSON objects that begin a line, in order. Warnings may stand between them.
pub fn objects(output: &[u8]) -> Vec<Value> {
    let mut found = Vec::new();
    let mut rest = output;
    while !rest.is_empty() {
        let mut stream = serde_json::Deserializer::from_slice(rest).into_iter();
        if rest.starts_with(b"{")
            && let Some(Ok(object)) = stream.next()
        {
            found.push(object);
        }
        rest = &rest[stream.byte_offset()..];
        rest = memchr::memchr(b'\n', rest).map_or(&[], |end| &rest[end + 1..]);
    }
    found
}

/// The last event of a type.
pub fn last<'a>(events: &'a [Value], kind: &str) -> Option<&'a Value> {
    events.iter().rfind(|event| event["type"] == kind)
}

/// The checked answer if the client has one, else the model's text.
pub fn answer(structured: &Value, text: &Value) -> Result<String, Failure> {
    if structured.is_object() { Ok(structured.to_string()) } else { string(text).ok_or(Failure::Silent) }
}

/// A string that is not empty.
pub fn string(value: &Value) -> Option<String> {
    value.as_str().filter(|text| !text.is_empty()).map(String::from)
}

/// A string without its quotes, and any other value as JSON.
pub fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

/// The fault that these parts of an envelope describe.
pub fn failure(parts: &[&Value]) -> Failure {
    let words: Vec<_> = parts.iter().filter(|part| !part.is_null()).map(|part| plain(part)).collect();
    Failure::from_message(&words.join(" "))
}

/// The fault behind a model's reason for stopping, in any vendor's word for it.
pub fn stopped_by(reason: &Value) -> Option<Failure> {
    match reason.as_str()? {
        "refusal" | "content_filter" | "content-filter" => Some(Failure::Refused),
        "max_tokens" | "length" => Some(Failure::CutOff),
        _ => None,
    }
}

pub fn sum<'a>(numbers: impl IntoIterator<Item = &'a Value>) -> Option<u64> {
    numbers.into_iter().filter_map(Value::as_u64).reduce(u64::saturating_add)
}

/// Of the models in a `modelUsage` table, the one that wrote most.
pub fn busiest_model(usage: &Value) -> Option<String> {
    Some(usage.as_object()?.iter().max_by_key(|(_, used)| used["outputTokens"].as_u64())?.0.clone())
}
