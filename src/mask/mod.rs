//! Finds secret values in text and covers them. [`Masked`], [`Outbound`] and [`MaskedJson`] can be
//! made only here, and they are all that output, reviewers and the store accept.
//!
//! `detect` finds the values, `known` remembers them for the rest of the process, and `scan` joins the
//! two. Text is masked as late as possible, at each way out, so no code in between has to be trusted
//! with it.

mod data;
mod detect;
mod known;
mod scan;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use data::{MaskedJson, mask_data, verbatim};
pub use detect::{Certainty, Hit, MASK, is_catalog, is_sealed, rules_version};
pub use known::{known_digest, remember_setting};
pub use scan::{cover, scan, scan_for_sure, scrub};

use self::scan::masked_or_blank;
use crate::error::Result;

/// Text with no secret value in it. The only type that output prints.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Masked(String);

impl Masked {
    pub fn text(text: &str) -> Self {
        Self(masked_or_blank(text))
    }

    /// Masks every string in `data`, then renders it. Masking afterwards could break the format,
    /// or miss a value that escaping has changed.
    pub fn render<T: Serialize + DeserializeOwned>(data: &T, render: impl FnOnce(&T) -> String) -> Self {
        Self(render(&mask_data(data)))
    }

    /// Indented JSON, ending in a newline.
    pub fn json(data: &impl Serialize) -> Self {
        Self(format!("{:#}\n", MaskedJson::of(data).value()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// A prompt that the guard has scanned. The only type that a reviewer accepts.
#[derive(Debug, Clone)]
pub struct Outbound(String);

impl Outbound {
    /// Scans and masks a whole prompt. A scan that fails is an error, so nothing is sent.
    pub fn seal(prompt: &str) -> Result<Self> {
        Ok(Self(scrub("", prompt)?.0))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}
