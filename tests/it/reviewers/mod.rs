//! Tests of reviewers.
