use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::Folder;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    ReadOnly,
    AskForApproval,
    ApproveForMe,
    DangerFullAccess,
}

impl Mode {
    pub const ALL: [Self; 4] = [Self::ReadOnly, Self::AskForApproval, Self::ApproveForMe, Self::DangerFullAccess];

    pub fn is_narrower_than(self, other: Self) -> bool {
        self.sandbox() < other.sandbox()
    }

    pub(super) fn approval_policy(self) -> &'static str {
        if self == Self::DangerFullAccess { "never" } else { "on-request" }
    }

    pub(super) fn reviewer(self) -> &'static str {
        if self == Self::ApproveForMe { "auto_review" } else { "user" }
    }

    pub(super) fn sandbox(self) -> Sandbox {
        match self {
            Self::ReadOnly => Sandbox::ReadOnly,
            Self::AskForApproval | Self::ApproveForMe => Sandbox::WorkspaceWrite,
            Self::DangerFullAccess => Sandbox::DangerFullAccess,
        }
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// Narrowest first.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Sandbox {
    ReadOnly,
    WorkspaceWrite,
    DangerFullAccess,
}

/// What the app granted to the two workspace modes.
#[derive(Debug, Clone, PartialEq)]
pub struct Workspace {
    pub cwd: Folder,
    pub writable_roots: Vec<Folder>,
    pub network_access: bool,
}

impl Workspace {
    pub(super) fn roots(&self) -> impl Iterator<Item = &Folder> {
        [&self.cwd].into_iter().chain(&self.writable_roots)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Policy {
    pub(super) mode: Mode,
    pub(super) sandbox: Sandbox,
    pub(super) workspace: Workspace,
}

impl Policy {
    pub fn new(mode: Mode, workspace: &Workspace) -> Self {
        Self { mode, sandbox: mode.sandbox(), workspace: workspace.clone() }
    }

    /// For `thread/start`. With any wider sandbox, Codex marks the folder trusted and runs its MCP commands.
    pub fn without_trusting(self) -> Self {
        Self { sandbox: Sandbox::ReadOnly, ..self }
    }

    /// The fields of `turn/start` and `thread/settings/update`.
    pub fn add_to_turn(&self, params: &mut Value) {
        self.add_approvals(params);
        params["sandboxPolicy"] = match self.sandbox {
            Sandbox::ReadOnly => json!({ "type": "readOnly", "networkAccess": false }),
            Sandbox::WorkspaceWrite => json!({
                "type": "workspaceWrite",
                "writableRoots": self.workspace.roots().map(|root| root.path.as_str()).collect::<Value>(),
                "networkAccess": self.workspace.network_access,
                "excludeTmpdirEnvVar": false,
                "excludeSlashTmp": false,
            }),
            Sandbox::DangerFullAccess => json!({ "type": "dangerFullAccess" }),
        };
    }

    /// The fields of `thread/start`, `thread/resume` and `thread/fork`.
    pub fn add_to_thread(&self, params: &mut Value, mut config: Map<String, Value>) {
        let Workspace { cwd, writable_roots, network_access } = &self.workspace;
        self.add_approvals(params);
        params["cwd"] = json!(cwd.path);
        params["sandbox"] = json!(self.sandbox);
        // Codex stores these with the thread, and a resume would bring back roots that the app no longer grants.
        params["runtimeWorkspaceRoots"] = self.workspace.roots().map(|root| root.path.as_str()).collect();
        // Roots from config.toml stay writable whatever a turn sends, unless they are overridden here.
        let roots = writable_roots.iter().map(|root| root.path.as_str()).collect();
        config.insert("sandbox_workspace_write.writable_roots".into(), roots);
        config.insert("sandbox_workspace_write.network_access".into(), json!(network_access));
        params["config"] = config.into();
    }

    pub fn trace(&self, span: &tracing::Span, event: &str) {
        let (mode, sandbox) = (self.mode, crate::trace::word(self.sandbox));
        tracing::info!(parent: span, %mode, sandbox, approvalPolicy = mode.approval_policy(), reviewer = mode.reviewer(), "{event}");
    }

    fn add_approvals(&self, params: &mut Value) {
        params["approvalPolicy"] = json!(self.mode.approval_policy());
        params["approvalsReviewer"] = json!(self.mode.reviewer());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn turn_fields(mode: Mode, writable_roots: Vec<Folder>, network_access: bool) -> Value {
        let mut params = json!({});
        Policy::new(mode, &Workspace { cwd: Folder::at("/w"), writable_roots, network_access })
            .add_to_turn(&mut params);
        json!([params["approvalPolicy"], params["approvalsReviewer"], params["sandboxPolicy"]])
    }

    #[test]
    fn each_mode_has_its_three_fields() {
        let workspace = json!({
            "type": "workspaceWrite", "writableRoots": ["/w"], "networkAccess": false,
            "excludeTmpdirEnvVar": false, "excludeSlashTmp": false,
        });
        let expected = [
            json!(["on-request", "user", { "type": "readOnly", "networkAccess": false }]),
            json!(["on-request", "user", workspace]),
            json!(["on-request", "auto_review", workspace]),
            json!(["never", "user", { "type": "dangerFullAccess" }]),
        ];
        assert_eq!(Mode::ALL.map(|mode| turn_fields(mode, Vec::new(), false)), expected);
    }

    #[test]
    fn extra_grants_leave_read_only_alone() {
        let granted = |mode| turn_fields(mode, vec![Folder::at("/x")], true);
        assert_eq!(granted(Mode::ReadOnly), turn_fields(Mode::ReadOnly, Vec::new(), false));
        assert_eq!(granted(Mode::AskForApproval)[2]["writableRoots"], json!(["/w", "/x"]));
    }
}
