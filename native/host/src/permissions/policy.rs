use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use ts_rs::TS;

use super::Folder;
use crate::base::{Error, Result};

/// Narrowest first. The two in the middle are equally wide.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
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

    /// True if a change from `earlier` takes something away: part of the sandbox, or Codex's own reviewer.
    pub fn restricts(self, earlier: Self) -> bool {
        self.is_narrower_than(earlier) || (earlier, self) == (Self::ApproveForMe, Self::AskForApproval)
    }

    /// True if its rights depend on where the workspace is.
    pub fn is_bound_to_workspace(self) -> bool {
        self.sandbox() == Sandbox::WorkspaceWrite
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

    /// Codex looks each root up by its path for every command, so a link in its place would move the sandbox.
    pub fn check_unmoved(&self, mode: Mode) -> Result<()> {
        if mode.is_bound_to_workspace() { self.roots().try_for_each(Folder::check_unmoved) } else { Ok(()) }
    }

    /// Reads the disk. Every command fails without `cwd`, and in a sandbox also without a root that lay inside another.
    pub fn check_present(&self, mode: Mode) -> Result<()> {
        Folder::resolve("cwd", &self.cwd.path)?;
        let exists = |root: &Folder| Path::new(&root.real_path).exists();
        let is_inside_another = |root: &Folder| {
            self.roots().any(|other| Path::new(&root.real_path).starts_with(&other.real_path) && exists(other))
        };
        let roots = self.writable_roots.iter().filter(|_| mode.is_bound_to_workspace());
        roots.filter(|root| !exists(root) && is_inside_another(root)).try_for_each(|root| {
            Err(Error::invalid(format!(
                "The writable root {} is gone, and Codex's sandbox cannot start without it. Create it again, or release \
                 the thread and resume it without that root.",
                root.path
            )))
        })
    }

    /// This workspace, with each folder that `earlier` has under the same path, or real path, as it was then.
    pub fn with_choices_of(mut self, earlier: &Self) -> Self {
        for folder in [&mut self.cwd].into_iter().chain(&mut self.writable_roots) {
            if let Some(chosen) = earlier.roots().find(|chosen| chosen.is(&folder.path)) {
                folder.real_path.clone_from(&chosen.real_path);
            }
        }
        self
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

    /// For opening a thread. A start with any wider sandbox marks the folder trusted and runs its MCP commands.
    pub fn read_only(self) -> Self {
        Self { sandbox: Sandbox::ReadOnly, ..self }
    }

    /// Codex echoes a policy only when it changes, and two modes can come to the same fields.
    pub fn is_same_on_wire(&self, other: &Self) -> bool {
        let fields = |policy: &Self| (policy.mode.approval_policy(), policy.mode.reviewer(), policy.sandbox);
        fields(self) == fields(other)
    }

    /// The fields of `turn/start` and `thread/settings/update`.
    pub fn add_to_turn(&self, params: &mut Value) {
        self.add_approvals(params);
        params["sandboxPolicy"] = match self.sandbox {
            Sandbox::ReadOnly => json!({ "type": "readOnly", "networkAccess": false }),
            Sandbox::WorkspaceWrite => json!({
                "type": "workspaceWrite",
                "writableRoots": self.workspace.roots().map(Folder::sent_path).collect::<Value>(),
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
        params["cwd"] = json!(cwd.sent_path());
        params["sandbox"] = json!(self.sandbox);
        // Codex stores these with the thread, and a resume would bring back roots that the app no longer grants.
        params["runtimeWorkspaceRoots"] = self.workspace.roots().map(Folder::sent_path).collect();
        // Roots from config.toml stay writable whatever a turn sends, unless they are overridden here.
        let roots = writable_roots.iter().map(Folder::sent_path).collect();
        config.insert("sandbox_workspace_write.writable_roots".into(), roots);
        config.insert("sandbox_workspace_write.network_access".into(), json!(network_access));
        params["config"] = config.into();
    }

    pub fn trace(&self, span: &tracing::Span, event: &str) {
        let (mode, sandbox) = (self.mode, crate::base::trace::word(self.sandbox));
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
            "type": "workspaceWrite", "writableRoots": [Folder::at("/w").sent_path()], "networkAccess": false,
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
        let real = if cfg!(windows) { ["/w", "/x"] } else { ["/private/w", "/private/x"] };
        assert_eq!(granted(Mode::AskForApproval)[2]["writableRoots"], json!(real));
    }
}
