//! The programs that review, and how each is run.
