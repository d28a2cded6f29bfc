use serde::Serialize;

use super::ProcessInfo;
use crate::error::{Code, Error};

/// How much of stderr an error message quotes. The report has all that was kept.
const QUOTED_BYTES: usize = 2000;

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ServerInfo {
    pub pid: u32,
    pub codex_version: String,
    pub codex_home: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Reason {
    Closed,
    Exited,
    Failed,
    Idle,
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ExitReport {
    pub reason: Reason,
    pub code: Option<i32>,
    pub signal: Option<String>,
    pub forced: bool,
    pub tree_empty: bool,
    pub survivors: Vec<ProcessInfo>,
    pub stderr: String,
    pub stderr_dropped_bytes: u64,
    pub duration_ms: u64,
}

impl ExitReport {
    /// The error for work that was pending.
    pub fn explain(&self, cause: Option<Error>) -> Error {
        let status = match (self.code, &self.signal) {
            (Some(code), _) => format!("exited with code {code}"),
            (_, Some(signal)) => format!("was ended by {signal}"),
            _ => "was lost".into(),
        };
        let mut error = cause.unwrap_or_else(|| match self.reason {
            Reason::Closed => Error::new(Code::ServerExited, "stop() ended Codex while this was pending."),
            _ => Error::new(Code::ServerExited, format!("Codex {status}.")),
        });
        if error.code == Code::ServerExited {
            error.message += " Nothing is sent again; the next use starts a new server.";
        }
        // Without its colours and other escapes, which a terminal would act on.
        let stderr = strip_ansi_escapes::strip_str(&self.stderr);
        let quoted = stderr[stderr.ceil_char_boundary(stderr.len().saturating_sub(QUOTED_BYTES))..].trim();
        if self.reason != Reason::Closed && !quoted.is_empty() {
            error.message += &format!("\nIts stderr ends:\n{quoted}");
        }
        Error { exit: Some(Box::new(self.clone())), ..error }
    }
}
