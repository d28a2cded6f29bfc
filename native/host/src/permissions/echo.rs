//! Compares what Codex says it adopted with what was sent.

use serde::Deserialize;
use serde_json::Value;

use super::policy::{Policy, Sandbox};
use crate::error::{Code, Error, Result};

const KNOWN_SANDBOX_FIELDS: [&str; 5] =
    ["type", "writableRoots", "networkAccess", "excludeTmpdirEnvVar", "excludeSlashTmp"];

/// From a thread response, or from `thread/settings/updated`. A missing field is null, and fails the check.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Echo {
    approval_policy: Value,
    approvals_reviewer: Value,
    #[serde(alias = "sandboxPolicy")]
    sandbox: Value,
    cwd: Value,
    runtime_workspace_roots: Value,
}

impl Echo {
    pub fn check(&self, sent: &Policy) -> Result<()> {
        let Some(difference) = self.difference(sent) else { return Ok(()) };
        let message = format!(
            "Codex did not keep the mode '{}': it adopted {difference}. Check requirements.toml and managed \
             configuration, or choose one of allowedModes().",
            sent.mode
        );
        Err(Error::new(Code::PermissionMismatch, message))
    }

    fn difference(&self, sent: &Policy) -> Option<String> {
        if self.approval_policy != sent.mode.approval_policy() {
            Some(format!("the approval policy {}", self.approval_policy))
        } else if !names_reviewer(&self.approvals_reviewer, sent.mode.reviewer()) {
            Some(format!("the reviewer {}", self.approvals_reviewer))
        } else if !sandbox_fits(&self.sandbox, sent) {
            Some(format!("the sandbox {}", self.sandbox))
        } else if !self.cwd.is_null() && !self.cwd.as_str().is_some_and(|cwd| sent.workspace.cwd.is(cwd)) {
            Some(format!("the working folder {}", self.cwd))
        } else if !roots_fit(&self.runtime_workspace_roots, sent) {
            Some(format!("the workspace roots {}", self.runtime_workspace_roots))
        } else {
            None
        }
    }
}

/// Codex still has an older name for its automatic reviewer.
pub(super) fn names_reviewer(value: &Value, reviewer: &str) -> bool {
    value == reviewer || (reviewer == "auto_review" && value == "guardian_subagent")
}

fn sandbox_fits(adopted: &Value, sent: &Policy) -> bool {
    let Some(fields) = adopted.as_object() else { return false };
    let kind = match adopted["type"].as_str() {
        Some("readOnly") => Sandbox::ReadOnly,
        Some("workspaceWrite") => Sandbox::WorkspaceWrite,
        Some("dangerFullAccess") => Sandbox::DangerFullAccess,
        _ => return false,
    };
    let network_granted = sent.sandbox == Sandbox::WorkspaceWrite && sent.workspace.network_access;
    sent.sandbox == Sandbox::DangerFullAccess
        || (kind <= sent.sandbox
            && (network_granted || grants_nothing(&adopted["networkAccess"]))
            && roots_fit(&adopted["writableRoots"], sent)
            && fields
                .iter()
                .all(|(name, value)| KNOWN_SANDBOX_FIELDS.contains(&name.as_str()) || grants_nothing(value)))
}

fn roots_fit(adopted: &Value, sent: &Policy) -> bool {
    let is_granted = |root: &Value| root.as_str().is_some_and(|root| sent.workspace.roots().any(|own| own.is(root)));
    adopted.is_null() || adopted.as_array().is_some_and(|roots| roots.iter().all(is_granted))
}

fn grants_nothing(value: &Value) -> bool {
    value.is_null() || value == false || value.as_array().is_some_and(Vec::is_empty)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::permissions::{Folder, Mode, Workspace};

    fn accepts(mode: Mode, change: Value) -> bool {
        let workspace = Workspace { cwd: Folder::at("/w"), writable_roots: Vec::new(), network_access: false };
        let policy = Policy::new(mode, &workspace);
        let mut echo = json!({ "cwd": "/w" });
        policy.add_to_turn(&mut echo);
        echo.as_object_mut().unwrap().extend(change.as_object().unwrap().clone());
        Echo::deserialize(echo).unwrap().check(&policy).is_ok()
    }

    #[test]
    fn the_same_or_a_narrower_sandbox_is_accepted() {
        assert!(Mode::ALL.into_iter().all(|mode| accepts(mode, json!({}))));
        for sandbox in [
            json!({ "type": "readOnly" }),
            json!({ "type": "workspaceWrite", "writableRoots": [], "excludeSlashTmp": true, "new": null }),
            json!({ "type": "workspaceWrite", "writableRoots": ["/w/", "/private/w"] }),
        ] {
            assert!(accepts(Mode::AskForApproval, json!({ "sandboxPolicy": sandbox })), "{sandbox}");
        }
    }

    #[test]
    fn a_wider_or_unknown_sandbox_is_refused() {
        for sandbox in [
            json!(null),
            json!("workspace-write"),
            json!({ "type": "dangerFullAccess" }),
            json!({ "type": "externalSandbox" }),
            json!({ "type": "readOnly", "networkAccess": true }),
            json!({ "type": "workspaceWrite", "networkAccess": "enabled" }),
            json!({ "type": "workspaceWrite", "writableRoots": ["/w2"] }),
            json!({ "type": "workspaceWrite", "writableRoots": ["/w/.."] }),
            json!({ "type": "workspaceWrite", "writableRoots": "/" }),
            json!({ "type": "workspaceWrite", "writableDevices": ["sda"] }),
        ] {
            assert!(!accepts(Mode::AskForApproval, json!({ "sandboxPolicy": sandbox })), "{sandbox}");
        }
        assert!(!accepts(Mode::ReadOnly, json!({ "sandboxPolicy": { "type": "workspaceWrite" } })));
        assert!(!accepts(Mode::DangerFullAccess, json!({ "sandboxPolicy": { "type": "new" } })));
    }

    #[test]
    fn any_other_policy_reviewer_or_folder_is_refused() {
        for change in [
            json!({ "approvalPolicy": "never" }),
            json!({ "approvalPolicy": { "granular": {} } }),
            json!({ "approvalsReviewer": "auto_review" }),
            json!({ "approvalsReviewer": null }),
            json!({ "cwd": "/" }),
            json!({ "runtimeWorkspaceRoots": ["/w", "/home"] }),
        ] {
            assert!(!accepts(Mode::AskForApproval, change.clone()), "{change}");
        }
        assert!(!accepts(Mode::ApproveForMe, json!({ "approvalsReviewer": "user" })));
    }
}
