use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::{ExitReport, Reason};

pub type Result<T> = std::result::Result<T, Error>;

/// How much of stderr an error message quotes. The report has all that was kept.
const QUOTED_BYTES: usize = 2000;

/// The message says what happened and what to do about it.
#[derive(Debug, Clone, Serialize, TS, thiserror::Error)]
#[error("{message}")]
#[ts(rename = "ErrorFields", optional_fields)]
pub struct Error {
    pub code: Code,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) exit: Option<Box<ExitReport>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) rpc: Option<Box<RpcError>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[ts(rename = "ErrorCode")]
pub enum Code {
    InvalidArgument,
    LaunchFailed,
    UnsupportedVersion,
    InvalidConfig,
    LoginRequired,
    Timeout,
    Closed,
    ServerExited,
    ServerError,
    MessageTooLarge,
    ConsumerTooSlow,
    ReservedMethod,
    ThreadBound,
    ThreadLocked,
    ThreadNotFound,
    ThreadReleased,
    TurnActive,
    TurnEnded,
    PermissionMismatch,
    ProcessSurvived,
    Overloaded,
    NotAllowed,
    StorageFailed,
    Internal,
}

/// Codex's refusal, as it sent it.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct RpcError {
    pub code: i64,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional, type = "unknown")]
    pub data: Option<Value>,
}

impl RpcError {
    /// The code with which a replay refuses a call that departs from its recording. Codex has no use for it.
    pub(crate) const OF_REPLAY: i64 = -32099;
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), exit: None, rpc: None }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(Code::InvalidArgument, message)
    }

    pub(crate) fn closed() -> Self {
        Self::new(Code::Closed, "This host is closed. Create a new CodexHost, or use stop() to keep one usable.")
    }

    pub(crate) fn stopped_early() -> Self {
        Self::new(Code::ServerExited, "stop() was called before this could be sent. Calling again starts a new server.")
    }

    pub(crate) fn panicked() -> Self {
        Self::new(Code::Internal, "codex-host hit a bug and stopped its server. Please report it; retrying is safe.")
    }

    /// A call that the app aborted. The app has its own reason by then, and ignores this.
    pub(crate) fn aborted() -> Self {
        Self::new(Code::Closed, "The call was aborted.")
    }

    pub(crate) fn timeout(method: &str, time: std::time::Duration) -> Self {
        let message = format!(
            "Codex did not answer {method} within {} ms. It may still act on it. If it needs longer, raise \
             requestTimeoutMs.",
            time.as_millis()
        );
        Self::new(Code::Timeout, message)
    }

    pub(crate) fn turn_active() -> Self {
        Self::new(Code::TurnActive, "This thread is in a turn. Await its result, steer it or interrupt it first.")
    }

    pub(crate) fn released() -> Self {
        Self::new(Code::ThreadReleased, "This thread was released. Open it again with resumeThread().")
    }

    /// What was pending fails with this when the server ends. Without a `cause`, the exit speaks for itself.
    pub(crate) fn server_ended(report: &ExitReport, cause: Option<Self>) -> Self {
        let status = match (report.code, &report.signal) {
            (Some(code), _) => format!("exited with code {code}"),
            (_, Some(signal)) => format!("was ended by {signal}"),
            _ => "was lost".into(),
        };
        let mut error = cause.unwrap_or_else(|| match report.reason {
            Reason::Closed => Self::new(Code::ServerExited, "stop() ended Codex while this was pending."),
            _ => Self::new(Code::ServerExited, format!("Codex {status}.")),
        });
        if error.code == Code::ServerExited {
            error.message += " Nothing is sent again; the next use starts a new server.";
        }
        // Without its colours and other escapes, which a terminal would act on.
        let stderr = strip_ansi_escapes::strip_str(&report.stderr);
        let quoted = stderr[stderr.ceil_char_boundary(stderr.len().saturating_sub(QUOTED_BYTES))..].trim();
        if report.reason != Reason::Closed && !quoted.is_empty() {
            error.message += &format!("\nIts stderr ends:\n{quoted}");
        }
        Self { exit: Some(Box::new(report.clone())), ..error }
    }

    pub(crate) fn with_remedy(self, code: Code, remedy: &str) -> Self {
        Self { code, message: format!("{}. {remedy}", self.message.trim_end_matches('.')), ..self }
    }
}
