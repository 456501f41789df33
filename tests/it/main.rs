//! The one integration-test binary.

mod forge;
mod gate;
mod guard;
mod install;
mod report;
mod review;
mod reviewers;
mod snapshot;
mod stress;
mod support;
mod team;
