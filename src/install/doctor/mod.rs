//! Finds out whether each hook really blocks, and whether a review could pass here.
//!
//! A hook that is installed and never runs is a silent pass. So `hooks` follows each host's own way to
//! its hook, `probe` runs that hook on a scratch repository, and `trust` reads whether the host would
//! skip it. `panel` counts the models at hand. Nothing is mended, and each problem names its remedy.

mod ahead;
mod diagnosis;
mod hook_file;
mod hooks;
mod panel;
mod probe;
mod settings;
mod trust;

pub use diagnosis::{Diagnosis, Health};
pub use hooks::hooks;
pub use panel::{has_quorum, reviewers, secret_files};
pub use settings::SettingLines;
