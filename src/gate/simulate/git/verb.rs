//! What the walk needs to know of one of git's commands.
//!
//! The first walk reads no repository, and goes by the [`Risk`] alone. The risk also says what follows
//! if the repository cannot be read: a harmless command goes through, and one that lands is blocked.

use crate::gate::simulate::doubt::Walked;
use crate::gate::simulate::options::Options;
use crate::gate::simulate::view::RepoView;

/// `run` may assume that `risk` has seen the same options.
pub struct Verb {
    pub spec: &'static str,
    pub risk: fn(&Options) -> Risk,
    pub run: fn(&mut RepoView, &Options) -> Walked<()>,
}

/// How much a command needs its repository to be known.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Risk {
    /// It only prints.
    Reads,
    /// It lands nothing, and matters only to a landing later in the line.
    Prepares,
    /// It lands only in a rare set-up, so it passes where the repository cannot be read.
    Slight,
    Lands,
    /// It lands outside its own repository.
    Publishes,
}
