//! What the organisation's `requirements.toml` permits. Codex itself would swap a forbidden value silently.

use serde_json::{Value, json};

use super::Mode;
use super::echo::names_reviewer;
use super::policy::Sandbox;
use crate::base::{Code, Error, Result};

/// `requirements` is that field of the reply to `configRequirements/read`.
pub fn allowed_modes(requirements: &Value) -> Vec<Mode> {
    let allows = |list: &str, matches: &dyn Fn(&Value) -> bool| {
        requirements[list].as_array().is_none_or(|allowed| allowed.iter().any(matches))
    };
    let profiles = &requirements["allowedPermissionProfiles"];
    let is_allowed = |mode: &Mode| {
        let profile = match mode.sandbox() {
            Sandbox::ReadOnly => ":read-only",
            Sandbox::WorkspaceWrite => ":workspace",
            Sandbox::DangerFullAccess => ":danger-full-access",
        };
        allows("allowedApprovalPolicies", &|policy| policy == mode.approval_policy())
            && allows("allowedApprovalsReviewers", &|reviewer| names_reviewer(reviewer, mode.reviewer()))
            && allows("allowedSandboxModes", &|sandbox| *sandbox == json!(mode.sandbox()))
            && (profiles.is_null() || profiles[profile] == true)
    };
    Mode::ALL.into_iter().filter(is_allowed).collect()
}

pub fn check_allowed(mode: Mode, allowed: &[Mode]) -> Result<()> {
    if allowed.contains(&mode) {
        return Ok(());
    }
    let message = format!(
        "The organisation's requirements (requirements.toml) forbid the mode '{mode}'. Choose one of allowedModes(): {}.",
        json!(allowed)
    );
    Err(Error::new(Code::PermissionMismatch, message))
}

/// Until its Windows sandbox is ready, Codex cannot confine a command.
pub fn check_sandbox(mode: Mode, status: &str) -> Result<()> {
    if mode == Mode::DangerFullAccess || status == "ready" {
        return Ok(());
    }
    let message = format!(
        "The mode '{mode}' needs Codex's Windows sandbox, whose state is '{status}'. Call setUpSandbox() to set it up."
    );
    Err(Error::new(Code::PermissionMismatch, message))
}
