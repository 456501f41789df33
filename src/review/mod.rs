//! The pipeline: subject, guard, packets, panel, anchor, merge, challenge, verdict.
