use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::process::ExitReport;

pub type Result<T> = std::result::Result<T, Error>;

/// The message says what happened and what to do about it.
#[derive(Debug, Clone, Serialize, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub code: Code,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) exit: Option<Box<ExitReport>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) rpc: Option<Box<RpcError>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Code {
    InvalidArgument,
    LaunchFailed,
    UnsupportedVersion,
    LoginRequired,
    Timeout,
    Closed,
    ServerExited,
    ServerError,
    MessageTooLarge,
    ReservedMethod,
    ThreadBound,
    ThreadLocked,
    ThreadNotFound,
    ThreadReleased,
    TurnActive,
    TurnEnded,
    PermissionMismatch,
    Overloaded,
    Internal,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct RpcError {
    pub code: i64,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<Value>,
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

    pub(crate) fn refused(method: &str, rpc: RpcError) -> Self {
        let error = Self::new(Code::ServerError, format!("Codex refused {method}: {}", rpc.message));
        Self { rpc: Some(Box::new(rpc)), ..error }
    }

    /// Codex gives nearly every refusal the same code, so its words are all there is to go by.
    pub(crate) fn server_says(&self, words: &str) -> bool {
        self.rpc.as_ref().is_some_and(|rpc| rpc.message.contains(words))
    }

    pub(crate) fn server_says_any(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|words| self.server_says(words))
    }

    pub(crate) fn recast(self, code: Code, remedy: &str) -> Self {
        Self { code, message: format!("{}. {remedy}", self.message.trim_end_matches('.')), ..self }
    }
}
