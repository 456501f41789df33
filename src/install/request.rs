//! What the user asked `install` for. It adds to what earlier installs set up, and takes nothing away
//! but `--ahead`.

use std::path::PathBuf;

use super::agents::Agent;
use crate::policy::Posture;

#[derive(Default)]
pub struct InstallRequest {
    /// Empty: Claude Code, and the others that are in use.
    pub agents: Vec<Agent>,
    pub team: bool,
    pub skill_only: bool,
    pub design_skill: bool,
    /// Whether each commit starts its review.
    pub ahead: Switch,
    pub dry_run: bool,
    pub reviewers: Vec<String>,
    pub egress: Option<Posture>,
    pub invariants: Option<PathBuf>,
    pub ungated: Vec<String>,
}

#[derive(Clone, Copy, Default)]
pub enum Switch {
    On,
    Off,
    #[default]
    Unchanged,
}
