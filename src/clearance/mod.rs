//! The one rule: whether a commit may land.
