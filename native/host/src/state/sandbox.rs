//! What is known of one server's Windows sandbox.

use std::collections::HashMap;

use serde_json::Value;

#[derive(Default)]
pub struct Sandbox {
    /// `windows.sandbox` in the configuration, as the server started. Its readiness goes by this for good.
    at_start: Option<Value>,
    latest: Value,
    /// The latest `windowsSandbox/setupCompleted` for each of the two modes.
    completions: HashMap<bool, Value>,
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

    pub fn completion(&self, mode: &Value) -> Option<&Value> {
        self.completions.get(&(mode == "elevated"))
    }

    pub(super) fn completed(&mut self, completion: &Value) {
        self.completions.insert(completion["mode"] == "elevated", completion.clone());
    }
}
