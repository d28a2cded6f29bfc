//! The app's options for opening a thread.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use ts_rs::TS;

use super::Settings;
use crate::base::{Error, Result};
use crate::permissions::{Mode, check_config};

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum How {
    Start,
    Resume,
    Fork,
}

const ALWAYS: &[How] = &[How::Start, How::Resume, How::Fork];
const START_AND_FORK: &[How] = &[How::Start, How::Fork];
const START: &[How] = &[How::Start];

/// The further fields of `thread/start`, which are known to be no permission, and the requests that take each. The others
/// leave it out, so that an app can open all its threads with the same options.
const PASSED_ON: [(&str, &[How]); 17] = [
    ("allowProviderModelFallback", START),
    ("baseInstructions", ALWAYS),
    ("daybreakEnabled", START),
    ("daybreakProgramPropagationEnrolled", START),
    ("ephemeral", START_AND_FORK),
    ("experimentalRawEvents", START),
    ("historyMode", START),
    ("mockExperimentalField", START),
    ("multiAgentMode", START),
    ("personality", &[How::Start, How::Resume]),
    ("projectId", START),
    ("selectedCapabilityRoots", START),
    ("serviceName", START),
    ("serviceTier", ALWAYS),
    ("sessionStartSource", START),
    ("threadSource", START_AND_FORK),
    ("useSearchMcp", ALWAYS),
];

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an options object")]
pub struct ThreadOptions {
    pub cwd: Option<String>,
    pub mode: Option<Mode>,
    pub writable_roots: Option<Vec<String>>,
    pub network_access: Option<bool>,
    pub trust_project: Option<bool>,
    model: Option<String>,
    model_provider: Option<String>,
    effort: Option<String>,
    pub developer_instructions: Option<String>,
    pub config: Option<Map<String, Value>>,
    pub tools: Option<Vec<Tool>>,
    pub before_turn_id: Option<String>,
    #[serde(flatten)]
    pub(super) passed_on: Map<String, Value>,
}

#[derive(Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase", tag = "type", rename = "function")]
pub struct Tool {
    name: String,
    description: String,
    input_schema: Map<String, Value>,
}

impl How {
    pub(super) fn takes(self, field: &str) -> bool {
        PASSED_ON.iter().any(|(name, requests)| *name == field && requests.contains(&self))
    }
}

impl ThreadOptions {
    pub fn check(&self, how: How) -> Result<()> {
        self.config.as_ref().map(check_config).transpose()?;
        if let Some(name) = self.passed_on.keys().find(|name| !How::Start.takes(name)) {
            return Err(Error::invalid(format!(
                "'{name}' is no thread option. Permissions are set by mode, writableRoots, networkAccess and \
                 trustProject. The other options are cwd, model, modelProvider, effort, developerInstructions, config, \
                 tools, onApproval, onQuestion, onElicitation, {}.",
                PASSED_ON.map(|(name, _)| name).join(", ")
            )));
        }
        if how != How::Fork && self.before_turn_id.is_some() {
            return Err(Error::invalid("beforeTurnId is an option of forkThread() only."));
        }
        if how == How::Resume && self.passed_on.get("ephemeral") == Some(&Value::Bool(true)) {
            return Err(Error::invalid("A stored thread cannot become ephemeral. Use forkThread() for such a copy."));
        }
        let mut names = HashSet::new();
        match self.tools.iter().flatten().find(|tool| !names.insert(&tool.name)) {
            Some(tool) => Err(Error::invalid(format!("Invalid tools: two are named '{}'.", tool.name))),
            None => Ok(()),
        }
    }

    /// Takes the model, the provider and the effort out, whether they were given as options or in `config`.
    pub fn take_settings(&mut self) -> Settings {
        let mut take = |option: Option<String>, key| {
            let in_config = self.config.as_mut().filter(|config| config.get(key).is_some_and(Value::is_string));
            option.or(in_config.and_then(|config| config.shift_remove(key)?.as_str().map(String::from)))
        };
        Settings::chosen(
            take(self.model.take(), "model"),
            take(self.model_provider.take(), "model_provider"),
            take(self.effort.take(), "model_reasoning_effort"),
        )
    }
}
