//! The one place that knows the `redact-secret` crate, which has the exact formats of about a hundred providers.
//!
//! It is a pinned beta, so the rest of the detector sees only [`providers`], and the crate can be
//! replaced in one file.

use std::sync::LazyLock;

use redact_secret::{BuiltInRegistry, Confidence, DefaultPolicy, DetectionSelection, WholeInputLimits};

use super::hit::{Certainty, Hit, Rule};
use crate::error::{Context, Result};

/// Detectors made for logs, which do badly on source code: the first masks from a PEM header in a
/// parser to the end of the file, and the others take expressions and stand-ins for values.
const REPLACED: [&str; 4] = ["private-key", "generic-token", "bearer-token", "connection-string"];
const FAILED: &str = "the secret scan failed";

/// Changes with any rule for secrets: the crate's, or ours. `build.rs` gives the digest.
pub fn rules_version() -> String {
    format!("{} {}", redact_secret::VERSION, env!("SECRET_RULES_DIGEST"))
}

pub(super) fn providers(text: &str) -> Result<Vec<Hit>> {
    static REGISTRY: LazyLock<Result<BuiltInRegistry>> = LazyLock::new(|| {
        let all = BuiltInRegistry::with_built_in().context(FAILED)?;
        all.with_detection(&DetectionSelection::exclude(REPLACED)).context(FAILED)
    });
    // Sizes are limited where files are read, and masking must not stop at a count.
    let limits = WholeInputLimits::new(usize::MAX, usize::MAX).context(FAILED)?;
    let registry = REGISTRY.as_ref().map_err(Clone::clone)?;
    let found = registry.scan_with_limits(text, &DefaultPolicy, &limits).context(FAILED)?;
    let hits = found.iter().map(|found| {
        let certainty =
            if found.confidence() == Confidence::High { Certainty::Sure } else { Certainty::Likely };
        Hit::new(found.range().start()..found.range().end(), Rule::Format(found.detector().into()), certainty)
    });
    Ok(hits.collect())
}
