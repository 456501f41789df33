//! What a project asks of a review.

mod settings;
mod trunk;

pub use settings::*;
pub use trunk::Trunk;
