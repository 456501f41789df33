//! Puts a change in front of independent models, and keeps it from landing until that exact
//! content has passed. `docs/architecture.md` is the map.

pub mod ahead;
pub mod backtest;
pub mod change;
pub mod clearance;
pub mod cli;
pub mod error;
pub mod findings;
pub mod forge;
pub mod gate;
pub mod git;
pub mod guard;
pub mod install;
pub mod mask;
pub mod parallel;
pub mod platform;
pub mod policy;
pub mod process;
pub mod report;
pub mod review;
pub mod reviewer;
pub mod share;
pub mod source;
pub mod store;
pub mod team;
pub mod text;
pub mod ui;
