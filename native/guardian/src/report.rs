use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::table::Identity;

/// What the guardian tells the host. `Failed` and `Finished` are last words.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "step", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Report {
    Started {
        server_pid: u32,
    },
    /// The program could not be started.
    Failed {
        message: String,
    },
    /// A member has lost its parent. Only macOS needs this: elsewhere the host can list orphans by itself.
    Orphan {
        process: Identity,
        /// Absent if the line of descent broke between two looks.
        ancestor: Option<Ancestor>,
    },
    Exited(Exit),
    /// The ladder has begun, and the program's input is closed.
    Stopping {
        cause: StopCause,
    },
    /// What was left has been asked to end.
    Terminating,
    /// The grace is over.
    Killing,
    /// `empty` is true only when the operating system confirms it.
    Finished {
        empty: bool,
        survivors: Vec<u32>,
    },
}

/// The child of the server that a process descends from. It may have exited.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Ancestor {
    pub process: Identity,
    /// Commands do, and MCP servers do not.
    pub leads_session: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Exit {
    pub code: Option<i32>,
    pub signal: Option<i32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum StopCause {
    /// The host asked for a stop, or died.
    HungUp,
    ProgramExited,
    /// A guardian was killed, or was sent a signal that asks it to end.
    GuardianLost,
}

impl Report {
    /// A build can leave thousands of orphans, which would push everything else out of the trace.
    pub fn is_traced(&self) -> bool {
        !matches!(self, Self::Orphan { .. })
    }

    /// The trace event for this step.
    pub fn event(&self) -> &'static str {
        match self {
            Self::Started { .. } => "server started",
            Self::Failed { .. } => "server not started",
            Self::Orphan { .. } => "orphan seen",
            Self::Exited(_) => "server exited",
            Self::Stopping { .. } => "input closed",
            Self::Terminating => "terminating the rest",
            Self::Killing => "killing the rest",
            Self::Finished { survivors, .. } if survivors.is_empty() => "tree gone",
            Self::Finished { .. } => "survivors left",
        }
    }

    /// The fields of that event.
    pub fn details(&self) -> Map<String, Value> {
        let Value::Object(mut fields) = json!(self) else { return Map::new() };
        fields.retain(|name, value| name != "step" && !value.is_null());
        fields
    }
}
