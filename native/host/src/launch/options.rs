use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::capabilities::Capabilities;
use super::{Launch, Overlay};
use crate::base::arguments::{self, FOREVER, Millis};
use crate::base::{Error, Result};

/// A message becomes one JavaScript string, and V8 has none beyond 512 MiB.
const LARGEST_BUFFER: usize = 500 << 20;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "an options object")]
pub struct Options {
    pub client_info: ClientInfo,
    #[serde(default)]
    pub launch: Launch,
    pub codex_home: Option<PathBuf>,
    #[serde(default)]
    pub env: Overlay,
    pub require_login: Option<Login>,
    #[serde(default)]
    pub capabilities: Capabilities,
    /// The app has given `onTokenRefresh`.
    #[serde(default, rename = "onTokenRefresh")]
    pub refreshes_tokens: bool,
    record: Option<PathBuf>,
    grace_ms: Option<Millis>,
    idle_ms: Option<Millis>,
    stderr_max_bytes: Option<usize>,
    max_message_bytes: Option<usize>,
    start_timeout_ms: Option<Millis>,
    request_timeout_ms: Option<Millis>,
}

#[derive(Debug, Deserialize, Serialize)]
#[serde(expecting = "{ name, version }")]
pub struct ClientInfo {
    pub name: String,
    pub version: String,
    pub title: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Login {
    Chatgpt,
}

/// Where the package and its runtime are. The binding's loader knows; the app does not choose.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Installation {
    pub package_dir: PathBuf,
    pub guardian: PathBuf,
    pub exec_path: PathBuf,
    pub is_electron: bool,
    #[serde(default)]
    pub trace: crate::base::trace::Settings,
    /// `CODEX_HOST_RECORD`.
    pub record: Option<PathBuf>,
}

impl Options {
    pub fn parse(json: &str) -> Result<Self> {
        let options: Self = arguments::parse(json)?;
        options.capabilities.check()?;
        let client = &options.client_info;
        let checks = [
            // Codex puts both in an HTTP header.
            (is_header_text(&client.name), "clientInfo.name: expected printable ASCII such as 'my-app'"),
            (is_header_text(&client.version), "clientInfo.version: expected printable ASCII such as '1.0.0'"),
            (options.codex_home.as_ref().is_none_or(|home| *home != PathBuf::new()), "codexHome: expected a folder"),
            (options.grace() < FOREVER, "graceMs: expected a finite time, or nothing would ever be killed"),
            (!options.idle().is_zero(), "idleMs: expected more than 0; Infinity turns the idle stop off"),
            (!options.start_timeout().is_zero(), "startTimeoutMs: expected more than 0"),
            (!options.request_timeout().is_zero(), "requestTimeoutMs: expected more than 0"),
            (options.stderr_max_bytes() <= LARGEST_BUFFER, "stderrMaxBytes: expected at most 500 MiB"),
            (
                (1..=LARGEST_BUFFER).contains(&options.max_message_bytes()),
                "maxMessageBytes: expected 1 byte to 500 MiB",
            ),
        ];
        match checks.into_iter().find(|(holds, _)| !holds) {
            Some((_, problem)) => Err(Error::invalid(format!("Invalid {problem}."))),
            None => Ok(options),
        }
    }

    pub fn recording(&self, installation: &Installation) -> Option<PathBuf> {
        self.record.clone().or_else(|| installation.record.clone())
    }

    pub fn grace(&self) -> Duration {
        or_seconds(self.grace_ms, 3)
    }

    pub fn idle(&self) -> Duration {
        or_seconds(self.idle_ms, 600)
    }

    pub fn start_timeout(&self) -> Duration {
        or_seconds(self.start_timeout_ms, 30)
    }

    pub fn request_timeout(&self) -> Duration {
        or_seconds(self.request_timeout_ms, 120)
    }

    pub fn stderr_max_bytes(&self) -> usize {
        self.stderr_max_bytes.unwrap_or(64 << 10)
    }

    pub fn max_message_bytes(&self) -> usize {
        self.max_message_bytes.unwrap_or(128 << 20)
    }
}

fn or_seconds(chosen: Option<Millis>, default: u64) -> Duration {
    chosen.map_or(Duration::from_secs(default), |Millis(time)| time)
}

fn is_header_text(text: &str) -> bool {
    !text.trim().is_empty() && text.bytes().all(|byte| byte == b' ' || byte.is_ascii_graphic())
}
