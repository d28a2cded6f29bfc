use serde::Serialize;
use serde_json::Value;

use crate::error::Error;
use crate::permissions::Mode;
use crate::process::ExitReport;
use crate::threads::{Binding, TurnResult, Usage};

/// The app's own number for a call or a thread. Zero is the host itself.
pub type Key = u64;

/// What the host tells the app. Notifications and replies take a faster way, in the outbox.
#[derive(Debug, Serialize)]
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
    Exit {
        report: &'a ExitReport,
    },
    Activity(Activity),
    Trace {
        record: &'a Value,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Topic {
    Approval,
    Question,
    Elicitation,
    Tool,
    Environment,
    OpenUrl,
    PersistAmendment,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Activity {
    /// There is a server, so events may come.
    pub running: bool,
    /// Work is under way that the app would want to see the end of.
    pub working: bool,
}
