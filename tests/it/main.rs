//! The one integration-test binary.

mod ahead;
mod backtest;
mod formats;
mod gate;
mod guard;
mod install;
mod lookups;
mod manual;
mod report;
mod review;
mod reviewers;
mod snapshot;
mod stress;
mod subjects;
mod support;
mod team;
