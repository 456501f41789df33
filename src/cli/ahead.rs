//! `gainsay ahead`: hidden, because only the hooks of `install --ahead` run it.

use crate::ahead;
use crate::error::Result;
use crate::mask::Masked;
use crate::ui::Ui;

/// What the hooks of `install --ahead` run
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    step: Step,
}

#[derive(clap::Subcommand)]
enum Step {
    /// Start the review of the last commit in the background, and return
    Start,
    /// Be that review
    Work { branch: String },
    /// Answer an agent's hook with what it found, once
    News,
}

pub fn run(args: &Args, ui: &Ui) -> Result<u8> {
    match &args.step {
        Step::Start => ahead::start()?,
        Step::Work { branch } => ahead::work(branch, ui)?,
        Step::News => {
            if let Some(answer) = ahead::answer_hook(std::io::stdin().lock())? {
                ui.document(&Masked::json(&answer));
            }
        }
    }
    Ok(0)
}
