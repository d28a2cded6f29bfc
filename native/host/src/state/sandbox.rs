//! What is known of one server's Windows sandbox.

use std::collections::HashMap;
use std::time::Duration;

use serde_json::Value;

#[derive(Default)]
pub struct Sandbox {
    /// `windows.sandbox` in the configuration, as the server started. Its readiness goes by this for good.
    at_start: Option<Value>,
    latest: Value,
    /// The latest `windowsSandbox/setupCompleted` for each of the two modes, with its time.
    completions: HashMap<bool, (Duration, Value)>,
}

impl Sandbox {
    pub fn setting(&self) -> &Value {
        &self.latest
    }

    pub fn setting_is(&mut self, setting: Value) {
        self.at_start.get_or_insert_with(|| setting.clone());
        self.latest = setting;
    }

    pub fn has_changed(&self) -> bool {
        self.at_start.as_ref().is_some_and(|at_start| *at_start != self.latest)
    }

    pub fn is_switched_off(&self) -> bool {
        self.has_changed() && self.latest.is_null()
    }

    pub fn completion_since(&self, time: Duration, mode: &Value) -> Option<&Value> {
        self.completions.get(&(mode == "elevated")).filter(|(at, _)| *at >= time).map(|(_, completion)| completion)
    }

    pub(super) fn completed(&mut self, at: Duration, completion: &Value) {
        self.completions.insert(completion["mode"] == "elevated", (at, completion.clone()));
    }
}
