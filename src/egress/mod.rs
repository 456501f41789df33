//! The guard: nothing reaches a model, a terminal or a stored file except through here.

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Text with no secret value in it. The only type that output prints.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Masked(String);

impl Masked {
    pub fn text(text: &str) -> Self {
        Self(redact_secret::sanitize(text).map_or_else(|_| "[masked]".into(), |clean| clean.text().into()))
    }

    /// Masks every string in `data`, then renders it. Masking afterwards could break the format,
    /// or miss a value that escaping has changed.
    pub fn render<T: Serialize + DeserializeOwned>(data: &T, render: impl FnOnce(&T) -> String) -> Self {
        Self(render(&mask_data(data)))
    }

    /// Indented JSON, ending in a newline.
    pub fn json(data: &impl Serialize) -> Self {
        let mut value = serde_json::to_value(data).expect("our types serialize");
        mask_strings(&mut value);
        Self(format!("{value:#}\n"))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// A copy of `data` with every string masked.
pub fn mask_data<T: Serialize + DeserializeOwned>(data: &T) -> T {
    let mut value = serde_json::to_value(data).expect("our types serialize");
    mask_strings(&mut value);
    serde_json::from_value(value).expect("masking keeps the shape")
}

fn mask_strings(value: &mut serde_json::Value) {
    match value {
        serde_json::Value::String(text) => *text = Masked::text(text).0,
        serde_json::Value::Array(items) => items.iter_mut().for_each(mask_strings),
        serde_json::Value::Object(fields) => fields.values_mut().for_each(mask_strings),
        _ => {}
    }
}

/// A prompt that the guard has scanned. The only type that a reviewer accepts.
#[derive(Debug, Clone)]
pub struct Outbound(String);

impl Outbound {
    /// Scans and masks a whole prompt. A scan that fails is an error, so nothing is sent.
    pub fn seal(prompt: &str) -> crate::error::Result<Self> {
        use crate::error::Context;
        Ok(Self(redact_secret::sanitize(prompt).context("the secret scan failed")?.text().into()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}
