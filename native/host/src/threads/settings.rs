//! A thread's model, effort and other choices, as Codex last confirmed them. Only a confirmation changes them, so what
//! Codex refuses has no effect, and it does not matter which request made the choice.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::base::{Error, Result};

/// From the reply that opens a thread, from `thread/settings/updated` or from `thread/read`. Not each has every field.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Settings {
    pub model: Option<String>,
    pub model_provider: Option<String>,
    #[serde(alias = "reasoningEffort")]
    pub effort: Option<String>,
    service_tier: Option<String>,
    summary: Option<String>,
    personality: Option<String>,
    disabled_plugin_ids: Option<Vec<String>>,
    collaboration_mode: Option<CollaborationMode>,
}

/// Its model and effort are always the thread's own.
#[derive(Debug, Clone, PartialEq, Deserialize)]
struct CollaborationMode {
    mode: String,
    settings: ModeSettings,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
struct ModeSettings {
    developer_instructions: Option<String>,
}

impl Settings {
    /// The app's choices for opening a thread.
    pub fn chosen(model: Option<String>, model_provider: Option<String>, effort: Option<String>) -> Self {
        Self { model, model_provider, effort, ..Self::default() }
    }

    pub fn has_choice(&self) -> bool {
        self.model.is_some() || self.model_provider.is_some() || self.effort.is_some()
    }

    /// Given one choice of model, provider or effort, Codex discards the others that it has stored. This keeps them.
    pub fn fill_from(&mut self, stored: Self) {
        // Another model is one of the provider that the user has now.
        if self.model.is_none() || self.model == stored.model {
            self.model_provider = self.model_provider.take().or(stored.model_provider);
        }
        self.model = self.model.take().or(stored.model);
        self.effort = self.effort.take().or(stored.effort);
    }

    /// A fork would otherwise leave plan mode.
    pub fn keep_collaboration_mode_of(&mut self, other: &Self) {
        self.collaboration_mode = self.collaboration_mode.take().or_else(|| other.collaboration_mode.clone());
    }

    /// For the request that opens the thread.
    pub(super) fn add_to_thread(&self, params: &mut Value, config: &mut Map<String, Value>) {
        let fields = [
            ("model", &self.model),
            ("modelProvider", &self.model_provider),
            ("serviceTier", &self.service_tier),
            ("personality", &self.personality),
        ];
        for (name, value) in fields.into_iter().filter(|(_, value)| value.is_some()) {
            params[name] = json!(value);
        }
        let keys = [("model_reasoning_effort", &self.effort), ("model_reasoning_summary", &self.summary)];
        config.extend(keys.into_iter().filter_map(|(key, value)| Some((key.into(), json!(value.as_ref()?)))));
    }

    /// The fields of a `thread/settings/update` that restores what opening the thread again has not.
    pub fn missing_from(&self, opened: &Self) -> Map<String, Value> {
        let mut update = Map::new();
        if self.tier() != opened.tier() {
            update.insert("serviceTier".into(), json!(self.service_tier));
        }
        if self.disabled_plugins() != opened.disabled_plugins() {
            update.insert("disabledPluginIds".into(), json!(self.disabled_plugins()));
        }
        // Only a collaboration mode can take the effort back to none.
        if (self.mode(), &self.model, &self.effort) != (opened.mode(), &opened.model, &opened.effort) {
            let (mode, instructions) = self.mode();
            let settings =
                json!({ "model": self.model, "reasoning_effort": self.effort, "developer_instructions": instructions });
            update.insert("collaborationMode".into(), json!({ "mode": mode, "settings": settings }));
        }
        update
    }

    /// Codex confirms only a change, so the caller must not wait for anything else.
    pub fn would_change(&self, update: &Value) -> bool {
        let differs = |field: &Value, now: Option<&str>| field.as_str().is_some_and(|new| Some(new) != now);
        let (mode, instructions) = self.mode();
        let changes_mode = |new: &Value| {
            let settings = &new["settings"];
            new["mode"] != mode
                || differs(&settings["model"], self.model.as_deref())
                || settings["reasoning_effort"].as_str() != self.effort.as_deref()
                || settings["developer_instructions"]
                    .as_str()
                    .map_or(instructions.is_empty(), |new| new != instructions)
        };
        let changes_model = match update.get("collaborationMode").filter(|mode| mode.is_object()) {
            Some(new) => changes_mode(new),
            None => {
                differs(&update["model"], self.model.as_deref()) || differs(&update["effort"], self.effort.as_deref())
            }
        };
        changes_model
            || differs(&update["summary"], self.summary.as_deref())
            || differs(&update["personality"], self.personality.as_deref())
            || update.get("serviceTier").is_some_and(|tier| tier.as_str().unwrap_or("default") != self.tier())
            || update["disabledPluginIds"].as_array().is_some_and(|ids| ids != self.disabled_plugins())
    }

    /// Codex wants a collaboration mode to name the model and the effort, and lets it overrule both. This fills in what
    /// the app has left out: from the same request, or else the thread's.
    pub fn complete_collaboration_mode(&self, params: &mut Value) -> Result<()> {
        let given = &params["collaborationMode"];
        if given.is_null() {
            return Ok(());
        }
        let Some(mode) = given["mode"].as_str() else {
            return Err(Error::invalid("Invalid collaborationMode: expected { mode: 'plan' } or { mode: 'default' }."));
        };
        let settings = &given["settings"];
        let model = settings["model"].as_str().or(params["model"].as_str()).or(self.model.as_deref());
        let effort = match settings.get("reasoning_effort") {
            Some(effort) => effort.clone(),
            None => json!(params["effort"].as_str().or(self.effort.as_deref())),
        };
        let instructions = &settings["developer_instructions"];
        let settings = json!({ "model": model, "reasoning_effort": effort, "developer_instructions": instructions });
        params["collaborationMode"] = json!({ "mode": mode, "settings": settings });
        Ok(())
    }

    fn tier(&self) -> &str {
        self.service_tier.as_deref().unwrap_or("default")
    }

    fn disabled_plugins(&self) -> &[String] {
        self.disabled_plugin_ids.as_deref().unwrap_or_default()
    }

    /// The collaboration mode and its instructions. Sent as null, those would become Codex's built-in ones, so none is the empty text.
    pub fn mode(&self) -> (&str, &str) {
        self.collaboration_mode.as_ref().map_or(("default", ""), |CollaborationMode { mode, settings }| {
            (mode, settings.developer_instructions.as_deref().unwrap_or_default())
        })
    }
}
