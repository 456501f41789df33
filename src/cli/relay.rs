//! `gainsay relay`: hidden, because only a reviewer's client runs it, as its look-up server.

use std::path::PathBuf;

use crate::error::{Context, Result};
use crate::reviewer::tools;

/// Join a reviewer's client to the review that started it.
#[derive(clap::Args)]
pub struct Args {
    /// Where that review listens.
    socket: PathBuf,
}

pub fn run(args: &Args) -> Result<u8> {
    tools::relay(&args.socket).hint(
        "cannot reach the review",
        "Only `gainsay review` has a use for this command, while one of its calls lasts.",
    )?;
    Ok(0)
}
