//! Signed verdicts, shared as git notes.
