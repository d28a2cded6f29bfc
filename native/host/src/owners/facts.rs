//! What goes in and what comes out.

use codex_guardian::Ancestor;
use codex_guardian::table::Identity;
use serde::Serialize;
use ts_rs::TS;

/// A bound thread. Its sub-agents share it.
pub type Key = u64;

#[derive(Debug, Clone, PartialEq)]
pub enum Fact {
    /// `thread/start`, `resume` or `fork` was sent. The thread's MCP servers start from here.
    Opening {
        thread: Key,
    },
    /// The thread's own id, or a sub-agent's.
    Named {
        thread: Key,
        thread_id: String,
    },
    /// The id is forgotten once no process needs it.
    AgentClosed {
        thread: Key,
        thread_id: String,
    },
    /// One MCP server is starting, or else is ready or has failed.
    McpStartup {
        thread: Key,
        is_over: bool,
    },
    /// From now on the work of `thread_id` is owed to this turn of the bound thread.
    TurnBegan {
        thread: Key,
        thread_id: String,
        turn: String,
    },
    CommandStarted {
        thread: Key,
        thread_id: String,
        item_id: String,
        turn: String,
        command: String,
        cwd: String,
    },
    CommandCompleted {
        thread: Key,
        thread_id: String,
        item_id: String,
    },
    /// The current turn of `thread_id` has written to this command's terminal. Codex says so only some time after.
    Typed {
        thread: Key,
        thread_id: String,
        item_id: String,
    },
    /// A hook that works for the current turn of `thread_id`. Its `id` is unique only within that.
    HookStarted {
        thread_id: String,
        id: String,
    },
    HookCompleted {
        thread_id: String,
        id: String,
        has_finished: bool,
    },
    /// The turn is over or being interrupted. Codex never reports the end of a hook that it cuts off.
    HooksCutOff {
        thread_id: String,
    },
    /// The server was asked for a terminal or began a hook that no turn owns, or that is over. Any `id` will do that
    /// pairs the two.
    /// Without this, such a process can be taken for a command if its environment cannot be read.
    OtherProcess {
        id: String,
        is_over: bool,
    },
    /// What the guardian saw, on macOS.
    Orphan {
        process: Identity,
        ancestor: Option<Ancestor>,
    },
    /// These rights are gone for good. Later sweeps also kill what shows up late.
    Ended {
        thread: Key,
        what: Ended,
    },
}

#[derive(Debug, Clone, PartialEq)]
pub enum Ended {
    Turn(String),
    Command {
        thread_id: String,
        item_id: String,
    },
    /// A process of the last `look`, with all that share its `group`. Ignored unless the thread could own it.
    Process(u32),
    /// All that the thread has started. If it is opened again, what it starts then lives.
    Everything,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Owned {
    pub pid: u32,
    pub role: Role,
    pub thread: Option<Key>,
    pub thread_id: Option<String>,
    pub item_id: Option<String>,
    /// The command line and working directory of its item.
    pub command: Option<(String, String)>,
    /// Every thread that may own it.
    pub could_be: Vec<Key>,
    /// The oldest living process of the same command.
    pub group: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    Guardian,
    /// Codex, and any wrapper above it.
    Server,
    McpServer,
    Command,
    /// A command's process that is no longer below the server.
    Detached,
    Other,
}
