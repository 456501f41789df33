//! Runs another program in its own process group, under a deadline.
