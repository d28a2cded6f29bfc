//! What the app is told about a server and its processes.

use serde::Serialize;
use ts_rs::TS;

use crate::owners::Role;

#[derive(Debug, Clone, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ServerInfo {
    /// The launched program's, not a guardian's.
    pub pid: u32,
    pub codex_version: String,
    pub codex_home: String,
}

#[derive(Debug, Clone, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct ProcessInfo {
    pub pid: u32,
    pub parent_pid: u32,
    pub name: String,
    pub command: Vec<String>,
    /// 'detached' is a command's process that has left its parent, such as a daemon.
    #[ts(inline)]
    pub role: Role,
    /// The thread or sub-agent that started it, where that is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thread_id: Option<String>,
    /// The command that started it, where that is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub item_id: Option<String>,
    /// Suspended, as by SIGSTOP.
    pub is_stopped: bool,
    /// Resident memory.
    pub memory_bytes: u64,
    pub cpu_seconds: f64,
    pub age_seconds: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Reason {
    Closed,
    Exited,
    Failed,
    Idle,
}

#[derive(Debug, Clone, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ExitReport {
    /// 'closed' by the app, 'exited' by itself, 'failed' for a timeout or a protocol fault, 'idle' when unused.
    #[ts(inline)]
    pub reason: Reason,
    pub code: Option<i32>,
    pub signal: Option<String>,
    /// Something had to be killed at the deadline.
    pub forced: bool,
    /// The operating system confirms that no descendant is left.
    pub tree_empty: bool,
    /// What could not be ended, such as another user's process.
    pub survivors: Vec<ProcessInfo>,
    pub stderr: String,
    pub stderr_dropped_bytes: u64,
    /// From the spawn until the tree was gone.
    pub duration_ms: u64,
}
