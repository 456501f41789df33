//! The one place that knows the `redact-secret` crate.

use std::sync::LazyLock;

use redact_secret::{BuiltInRegistry, Confidence, DefaultPolicy, DetectionSelection, WholeInputLimits};

use super::shape::Shape;
use super::{Hit, runs};
use crate::error::{Context, Result};

pub const VERSION: &str = redact_secret::VERSION;

/// Detectors made for logs, which do badly on source code: the first masks from a PEM header in a
/// parser to the end of the file, and the others take expressions and stand-ins for values.
const REPLACED: [&str; 4] = ["private-key", "generic-token", "bearer-token", "connection-string"];
/// No provider's format is without a run of this many visible characters.
const SHORTEST_TOKEN: usize = 16;

pub(super) fn providers(text: &str) -> Result<Vec<Hit>> {
    static REGISTRY: LazyLock<Result<BuiltInRegistry>> = LazyLock::new(|| {
        let all = BuiltInRegistry::with_built_in().context(FAILED)?;
        all.with_detection(&DetectionSelection::exclude(REPLACED)).context(FAILED)
    });
    const FAILED: &str = "the secret scan failed";
    if runs(text, SHORTEST_TOKEN, |byte| byte > b' ').next().is_none() {
        return Ok(Vec::new());
    }
    // Sizes are limited where files are read, and masking must not stop at a count.
    let limits = WholeInputLimits::new(usize::MAX, usize::MAX).context(FAILED)?;
    let registry = REGISTRY.as_ref().map_err(Clone::clone)?;
    let found = registry.scan_with_limits(text, &DefaultPolicy, &limits).context(FAILED)?;
    let hits = found.iter().map(|found| {
        let range = found.range().start()..found.range().end();
        // `ASIAPACIFICSOUTHEAST` has the form of an AWS key.
        let is_words =
            found.detector() == "aws-access-key" && Shape::of(&text[range.clone()]) == Shape::Words;
        Hit::new(range, found.detector(), found.confidence() == Confidence::High && !is_words)
    });
    Ok(hits.collect())
}
