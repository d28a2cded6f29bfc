use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::base::{Error, Result};

const VERSION: u8 = 1;

/// Plain JSON, which the app stores with its conversation. It holds no mode, so it can never bring back old rights.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Binding {
    #[ts(type = "1")]
    v: u8,
    thread_id: String,
    turn_id: String,
    cwd: String,
}

impl Binding {
    pub fn new(thread_id: &str, turn_id: &str, cwd: &str) -> Self {
        Self { v: VERSION, thread_id: thread_id.into(), turn_id: turn_id.into(), cwd: cwd.into() }
    }

    pub fn thread_id(&self) -> &str {
        &self.thread_id
    }

    pub fn names(&self, thread_id: &str, turn_id: &str) -> bool {
        self.thread_id == thread_id && self.turn_id == turn_id
    }
}

impl<'de> Deserialize<'de> for Binding {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        let read = ThreadRef::read(&Value::deserialize(deserializer)?).map_err(serde::de::Error::custom)?;
        Ok(Self::new(&read.thread_id, &read.turn_id.unwrap_or_default(), &read.cwd))
    }
}

/// A binding, or the same fields without a version.
#[derive(Debug)]
pub struct ThreadRef {
    pub thread_id: String,
    pub turn_id: Option<String>,
    pub cwd: String,
}

impl ThreadRef {
    pub fn read(value: &Value) -> Result<Self> {
        let damaged = |problem: &str| {
            Error::invalid(format!(
                "Invalid binding: {problem}. Pass thread.binding as it was stored, or {{ threadId, cwd }} from a row of \
                 thread/list."
            ))
        };
        let text = |field: &str| match value[field].as_str() {
            Some(text) if !text.is_empty() => Ok(text.to_owned()),
            _ => Err(damaged(&format!("{field} is {}", value.get(field).map_or("missing".into(), Value::to_string)))),
        };
        if !value.is_object() {
            return Err(damaged(if value.is_string() {
                "it is a string, not an object"
            } else {
                "it is not an object"
            }));
        }
        match value.get("v") {
            Some(version) if version.as_u64().is_some_and(|version| version > VERSION.into()) => Err(Error::invalid(
                format!("This binding has version {version}, from a later codex-host. Update codex-host to open it."),
            )),
            Some(version) if *version != VERSION => Err(damaged(&format!("its version is {version}"))),
            version => Ok(Self {
                thread_id: text("threadId")?,
                turn_id: (version.is_some() || !value["turnId"].is_null()).then(|| text("turnId")).transpose()?,
                cwd: text("cwd")?,
            }),
        }
    }
}
