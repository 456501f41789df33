use crate::error::{Error, Result};
use crate::ui::Ui;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Args, _: &Ui) -> Result<u8> {
    Err(Error::new("`gate` is not built yet"))
}

impl Args {
    /// Reads the exact lines that the installed hooks run.
    pub fn from_hook_line(_: impl Iterator<Item = std::ffi::OsString>) -> Option<Self> {
        None
    }
}
