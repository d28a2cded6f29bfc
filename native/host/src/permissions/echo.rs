//! Compares what Codex says it adopted with what was sent.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::Profile;
use super::policy::{Policy, Sandbox};
use crate::base::{Code, Error, Result};
use crate::wire::decode;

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
    environments: Value,
    active_permission_profile: Value,
}

impl Echo {
    pub fn read(json: &RawValue) -> Self {
        decode(json).unwrap_or_default()
    }

    /// For the reply that opens a thread. Returns the policy that was adopted, whose sandbox may be narrower.
    pub fn check_opened(&self, sent: &Policy, profile: Option<&Profile>) -> Result<Policy> {
        let adopted = self.check(sent)?;
        if !self.runtime_workspace_roots.is_array() {
            Err(mismatch(sent, "workspace roots that it does not name"))
        } else if profile.is_some_and(|profile| self.active_permission_profile["id"] != profile.name()) {
            Err(mismatch(sent, &format!("the permission profile {}", self.active_permission_profile)))
        } else {
            Ok(adopted)
        }
    }

    /// For the thread's own `thread/settings/updated`. Returns the policy that was adopted.
    pub fn check(&self, sent: &Policy) -> Result<Policy> {
        let is_policy = self.approval_policy == sent.mode.approval_policy();
        let is_reviewer = names_reviewer(&self.approvals_reviewer, sent.mode.reviewer());
        let is_cwd = self.cwd.as_str().is_some_and(|cwd| sent.workspace.cwd.is(cwd));
        Ok(Policy { sandbox: self.check_rest(sent, is_policy, is_reviewer, is_cwd)?, ..sent.clone() })
    }

    /// A sub-agent may have less than its thread, as when it was spawned before a widening, and never more.
    pub fn check_agent(&self, parent: &Policy) -> Result<()> {
        if parent.sandbox == Sandbox::DangerFullAccess {
            return Ok(());
        }
        // Inside a sandbox, `never` only means that it cannot ask to leave.
        let is_policy = matches!(self.approval_policy.as_str(), Some("on-request" | "never"));
        let is_reviewer =
            ["user", parent.mode.reviewer()].iter().any(|reviewer| names_reviewer(&self.approvals_reviewer, reviewer));
        let is_cwd = self.sandbox["type"] == "readOnly" || is_granted(&self.cwd, parent);
        self.check_rest(parent, is_policy, is_reviewer, is_cwd).map(drop)
    }

    fn check_rest(&self, sent: &Policy, is_policy: bool, is_reviewer: bool, is_cwd: bool) -> Result<Sandbox> {
        // Only the reply that opens a thread has the first list, and only a newer Codex has the others.
        let of_environments =
            self.environments.as_array().into_iter().flatten().map(|environment| &environment["runtimeWorkspaceRoots"]);
        let mut root_lists = [&self.runtime_workspace_roots].into_iter().chain(of_environments);
        let wider_roots = root_lists.find(|roots| !roots.is_null() && !roots_fit(roots, sent));
        let difference = match (fitting_sandbox(&self.sandbox, sent), wider_roots) {
            _ if !is_policy => format!("the approval policy {}", self.approval_policy),
            _ if !is_reviewer => format!("the reviewer {}", self.approvals_reviewer),
            (None, _) => format!("the sandbox {}", self.sandbox),
            _ if !is_cwd => format!("the working folder {}", self.cwd),
            (_, Some(roots)) => format!("the workspace roots {roots}"),
            (Some(sandbox), None) => return Ok(sandbox),
        };
        Err(mismatch(sent, &difference))
    }

    /// The error for a change of policy that Codex has not echoed.
    pub fn missing(sent: &Policy) -> Error {
        let message = format!(
            "Codex never confirmed the mode '{}', so the thread was unloaded. Try again, and if it repeats, check that \
             `launch` names a supported Codex.",
            sent.mode
        );
        Error::new(Code::PermissionMismatch, message)
    }
}

fn mismatch(sent: &Policy, difference: &str) -> Error {
    let message = format!(
        "Codex did not keep the mode '{}': it adopted {difference}. Check requirements.toml and managed configuration, \
         or choose one of allowedModes().",
        sent.mode
    );
    Error::new(Code::PermissionMismatch, message)
}

/// Codex still has an older name for its automatic reviewer.
pub(super) fn names_reviewer(value: &Value, reviewer: &str) -> bool {
    value == reviewer || (reviewer == "auto_review" && value == "guardian_subagent")
}

fn fitting_sandbox(adopted: &Value, sent: &Policy) -> Option<Sandbox> {
    let kind = match adopted["type"].as_str()? {
        "readOnly" => Sandbox::ReadOnly,
        "workspaceWrite" => Sandbox::WorkspaceWrite,
        "dangerFullAccess" => Sandbox::DangerFullAccess,
        _ => return None,
    };
    let network_granted = sent.sandbox == Sandbox::WorkspaceWrite && sent.workspace.network_access;
    let (roots, mut fields) = (&adopted["writableRoots"], adopted.as_object()?.iter());
    let fits = sent.sandbox == Sandbox::DangerFullAccess
        || (kind <= sent.sandbox
            && (network_granted || grants_nothing(&adopted["networkAccess"]))
            && (roots_fit(roots, sent) || (kind == Sandbox::ReadOnly && roots.is_null()))
            && fields.all(|(name, value)| KNOWN_SANDBOX_FIELDS.contains(&name.as_str()) || grants_nothing(value)));
    fits.then_some(kind)
}

fn roots_fit(adopted: &Value, sent: &Policy) -> bool {
    adopted.as_array().is_some_and(|roots| roots.iter().all(|root| is_granted(root, sent)))
}

fn is_granted(path: &Value, sent: &Policy) -> bool {
    path.as_str().is_some_and(|path| sent.workspace.roots().any(|root| root.is(path)))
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
        let (echo, policy) = echo_of(mode, change);
        echo.check(&policy).is_ok()
    }

    fn echo_of(mode: Mode, change: Value) -> (Echo, Policy) {
        let workspace = Workspace { cwd: Folder::at("/w"), writable_roots: Vec::new(), network_access: false };
        let policy = Policy::new(mode, &workspace);
        let mut echo = json!({ "cwd": "/w" });
        policy.add_to_turn(&mut echo);
        echo.as_object_mut().unwrap().extend(change.as_object().unwrap().clone());
        (Echo::deserialize(echo).unwrap(), policy)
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
            json!({ "type": "workspaceWrite", "writableRoots": [], "networkAccess": "enabled" }),
            json!({ "type": "workspaceWrite" }),
            json!({ "type": "workspaceWrite", "writableRoots": ["/w2"] }),
            json!({ "type": "workspaceWrite", "writableRoots": ["/w/.."] }),
            json!({ "type": "workspaceWrite", "writableRoots": "/" }),
            json!({ "type": "workspaceWrite", "writableRoots": [], "writableDevices": ["sda"] }),
        ] {
            assert!(!accepts(Mode::AskForApproval, json!({ "sandboxPolicy": sandbox })), "{sandbox}");
        }
        assert!(!accepts(
            Mode::ReadOnly,
            json!({ "sandboxPolicy": { "type": "workspaceWrite", "writableRoots": [] } })
        ));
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
            json!({ "cwd": null }),
            json!({ "environments": [{ "runtimeWorkspaceRoots": ["/"] }] }),
            json!({ "runtimeWorkspaceRoots": ["/w", "/home"] }),
        ] {
            assert!(!accepts(Mode::AskForApproval, change.clone()), "{change}");
        }
        assert!(!accepts(Mode::ApproveForMe, json!({ "approvalsReviewer": "user" })));
    }

    #[test]
    fn the_reply_that_opens_a_thread_has_to_name_its_roots() {
        let accepts = |change| {
            let (echo, policy) = echo_of(Mode::AskForApproval, change);
            echo.check_opened(&policy, None).is_ok()
        };
        assert_eq!([json!({ "runtimeWorkspaceRoots": ["/w"] }), json!({})].map(accepts), [true, false]);
    }

    #[test]
    fn a_sub_agent_may_have_less_than_its_thread_and_never_more() {
        let fits = |agent, parent| echo_of(agent, json!({})).0.check_agent(&echo_of(parent, json!({})).1).is_ok();
        for (parent_rank, parent) in Mode::ALL.into_iter().enumerate() {
            for (agent_rank, agent) in Mode::ALL.into_iter().enumerate() {
                assert_eq!(fits(agent, parent), agent_rank <= parent_rank, "{agent} under {parent}");
            }
        }
        let (elsewhere, policy) = echo_of(Mode::AskForApproval, json!({ "cwd": "/home" }));
        assert!(elsewhere.check_agent(&policy).is_err());
    }
}
