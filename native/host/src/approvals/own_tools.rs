//! Approvals for the app's own tools. For Codex's tools, the server keeps the cache and the amendments.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;
use serde_json::Value;

use super::{Kind, Question};
use crate::base::Key;
use crate::base::{Error, Result};

/// A full cache only means that the user is asked again.
const MAX_KEYS: usize = 10_000;

/// Reads the parameters of a command approval, as Codex would type them.
pub fn check_own_request(raw_json: &str) -> Result<Question> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase", expecting = "an object with threadId and itemId")]
    #[expect(dead_code, reason = "only the types are checked")]
    struct Shape {
        thread_id: String,
        item_id: String,
        turn_id: Option<String>,
        approval_id: Option<String>,
        started_at_ms: Option<i64>,
        command: Option<String>,
        cwd: Option<String>,
        reason: Option<String>,
        proposed_execpolicy_amendment: Option<Vec<String>>,
        available_decisions: Option<Vec<super::Decision>>,
    }
    let params: Value = crate::base::arguments::parse(raw_json)?;
    crate::base::arguments::parse::<Shape>(raw_json)?;
    if !params.is_object() || overflows(&params) {
        return Err(Error::invalid("Invalid approval request: expected an object whose integers fit in 64 bits."));
    }
    let kind = if params["kind"] == "writeStdin" { Kind::Stdin } else { Kind::Command };
    Ok(Question { kind, params, is_once_only: false })
}

/// An integer that fits neither `i64` nor `u64` is parsed as a float.
fn overflows(value: &Value) -> bool {
    match value {
        Value::Number(number) => number.is_f64() && number.as_f64().is_some_and(|float| float.abs() >= 2f64.powi(63)),
        Value::Array(items) => items.iter().any(overflows),
        Value::Object(fields) => fields.values().any(overflows),
        _ => false,
    }
}

/// What `acceptForSession` has granted, for each live session. Nothing here is ever stored.
#[derive(Debug, Default)]
pub struct SessionCaches(HashMap<Key, HashSet<String>>);

impl SessionCaches {
    pub fn open(&mut self, cache: Key) {
        self.0.insert(cache, HashSet::new());
    }

    pub fn close(&mut self, cache: Key) {
        self.0.remove(&cache);
    }

    /// True only if every key was granted.
    pub fn covers(&self, cache: Key, keys: &[String], question: &Question) -> Result<bool> {
        let Some(granted) = self.0.get(&cache) else {
            return Err(Error::invalid(
                "This approval cache is closed. Call createApprovalCache() for each live session.",
            ));
        };
        if !keys.is_empty() && !question.params["networkApprovalContext"].is_null() {
            return Err(Error::invalid("A network approval cannot use the session cache. Leave cacheKeys out."));
        }
        Ok(!keys.is_empty() && keys.iter().all(|key| granted.contains(key)))
    }

    pub fn remember(&mut self, cache: Key, keys: Vec<String>) {
        if let Some(granted) = self.0.get_mut(&cache).filter(|granted| granted.len() + keys.len() <= MAX_KEYS) {
            granted.extend(keys);
        }
    }
}
