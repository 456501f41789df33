use crate::error::{Error, Result};
use crate::ui::Ui;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Args, _: &Ui) -> Result<u8> {
    Err(Error::new("`doctor` is not built yet"))
}
