//! Word search over a tree, for the callers of what changed.
