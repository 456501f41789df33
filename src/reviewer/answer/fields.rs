//! A JSON object as models write it: keys in any style, and values of any likely type.
//!
//! Keys are compared by their letters and digits alone, so `preExisting` is `pre_existing`. A list of
//! keys is one string with spaces between them.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::Value;

// Keys and words are compared in lower case, with all but letters and digits removed.
pub(super) const PASS: &str = "pass passed passes approve approved accept accepted lgtm ok clean";
pub(super) const FAIL: &str = "fail failed fails reject rejected block blocked requestchanges \
    changesrequested needschanges needswork needsattention";

/// Keeps a key that appears twice, so that the second cannot hide the first.
pub struct Fields(Vec<(String, Value)>);

/// Whether `word`, in lower case and with letters and digits only, is in `list`.
pub fn is_one_of(word: &str, list: &str) -> bool {
    let word = plain(word);
    list.split_whitespace().any(|entry| entry == word)
}

fn plain(word: &str) -> String {
    word.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl Fields {
    pub fn of(value: &Value) -> Option<Self> {
        Self::deserialize(value).ok()
    }

    /// The values under any of `keys`, in the order of `keys`.
    pub fn all<'a>(&'a self, keys: &'a str) -> impl Iterator<Item = &'a Value> {
        let under = |sought| self.0.iter().filter(move |(key, _)| key == sought).map(|(_, value)| value);
        keys.split_whitespace().flat_map(under)
    }

    /// The items of the lists under `keys`. A lone value is a list of one.
    pub fn items<'a>(&'a self, keys: &'a str) -> impl Iterator<Item = &'a Value> {
        self.all(keys).flat_map(|value| match value {
            Value::Array(items) => &items[..],
            Value::Null => &[],
            lone => std::slice::from_ref(lone),
        })
    }

    /// The first text under `keys` that is not empty.
    pub fn text(&self, keys: &str) -> String {
        self.all(keys).map(as_text).find(|text| !text.is_empty()).unwrap_or_default()
    }

    pub fn texts(&self, keys: &str) -> Vec<String> {
        self.items(keys).map(as_text).filter(|text| !text.is_empty()).collect()
    }

    /// The strings at the top level that are the reviewer's own words.
    pub fn remarks(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|(key, _)| key != "quote").filter_map(|(_, value)| value.as_str())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has_nested_objects(&self) -> bool {
        self.0.iter().any(|(_, value)| value.is_object() || value[0].is_object())
    }
}

fn as_text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.trim().into(),
        Value::Array(items) => items.iter().map(as_text).collect::<Vec<_>>().join("\n"),
        Value::Object(fields) => fields
            .iter()
            .map(|(key, value)| format!("{key}: {}", as_text(value)))
            .collect::<Vec<_>>()
            .join("; "),
        other => other.to_string(),
    }
}

impl<'de> Deserialize<'de> for Fields {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Fields {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'de>>(mut self, mut map: M) -> Result<Self, M::Error> {
        while let Some((key, value)) = map.next_entry::<String, _>()? {
            self.0.push((plain(&key), value));
        }
        Ok(self)
    }
}
