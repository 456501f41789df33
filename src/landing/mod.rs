//! From a hook's input to what would land where, and on to the rule.

mod advice;
mod gate;
pub mod pre_push;

pub use gate::Gate;
