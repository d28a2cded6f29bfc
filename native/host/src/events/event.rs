use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use super::pacer::Urgency;
use crate::approvals::Topic;
use crate::base::{Error, ExitReport, Key};
use crate::permissions::Mode;
use crate::threads::{Binding, TurnResult, Usage};

#[derive(Debug, Serialize, TS)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Event<'a> {
    Failure {
        call: Key,
        error: &'a Error,
    },
    /// Wants one `answer`, from the handler that `owner` has for `topic`.
    Ask {
        id: &'a str,
        owner: Key,
        topic: Topic,
        #[ts(type = "unknown")]
        details: &'a Value,
    },
    /// The ask is settled or withdrawn.
    Dismissed {
        id: &'a str,
    },
    ThreadChanged {
        thread: Key,
        id: &'a str,
        mode: Mode,
        binding: Option<Binding>,
        cwd: &'a str,
        model: &'a str,
        effort: Option<&'a str>,
        #[ts(type = "Protocol.ModeKind")]
        collaboration: &'a str,
    },
    TurnBegan {
        thread: Key,
        turn: &'a str,
    },
    /// What the active turn has used so far.
    TurnUsage {
        thread: Key,
        usage: Usage,
    },
    /// What the thread's sub-agents have used since it was opened.
    SubAgentUsage {
        thread: Key,
        usage: Usage,
    },
    /// The thread is free. The result follows once what the turn started has been stopped, if that was asked.
    TurnEnded {
        thread: Key,
    },
    TurnSettled {
        thread: Key,
        turn: &'a str,
        result: &'a TurnResult,
    },
    TurnLost {
        thread: Key,
        turn: &'a str,
        error: &'a Error,
    },
    /// A bridge has released the thread that it had the app open.
    ThreadReleased {
        thread: Key,
    },
    /// For the window's port, as it is.
    ToWindow {
        bridge: Key,
        window: Key,
        message: &'a str,
    },
    BridgeProblem {
        bridge: Key,
        error: &'a Error,
    },
    BridgeClosed {
        bridge: Key,
    },
    Exit {
        report: &'a ExitReport,
    },
    Activity(Activity),
    Trace {
        #[ts(type = "TraceRecord")]
        record: &'a Value,
    },
}

impl Event<'_> {
    pub(super) fn urgency(&self) -> Urgency {
        match self {
            Self::ThreadChanged { .. }
            | Self::TurnBegan { .. }
            | Self::TurnUsage { .. }
            | Self::SubAgentUsage { .. }
            | Self::Activity(_) => Urgency::Soon,
            _ => Urgency::Now,
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, TS)]
pub struct Activity {
    /// There is a server, so events may come.
    pub running: bool,
    /// Work is under way that the app would want to see the end of.
    pub working: bool,
}

/// The events that the outbox writes as text around Codex's own bytes, so that those are never parsed again. Its tests
/// read them back as this type.
#[cfg(test)]
#[derive(Debug, serde::Deserialize, TS)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase", deny_unknown_fields)]
#[expect(dead_code, reason = "of some, only the shape is checked")]
pub enum WrittenEvent {
    Reply {
        call: Key,
        #[ts(type = "unknown")]
        result: Value,
    },
    /// The app claims its result.
    LargeReply { call: Key },
    Notification {
        thread: Key,
        /// It is one of the active turn's own.
        in_turn: bool,
        seq: u64,
        /// Where the app is to keep this delta, for the repeats that follow.
        #[ts(optional)]
        slot: Option<usize>,
        #[ts(type = "CodexNotification")]
        message: Value,
    },
    /// Nobody listened to the thread's notifications up to `seq`. `turn_seq` is the last of its turn's own, or zero.
    Skipped { thread: Key, seq: u64, turn_seq: u64 },
    /// Another batch is waiting. Unless it is to be taken `now`, the app gets its turn first.
    More { now: bool },
}
