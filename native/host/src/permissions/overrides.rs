//! Keeps permissions out of the options that pass through to Codex.

use serde_json::{Map, Value};

use crate::base::{Error, Result};

/// The fields of `turn/start` that are known to be no permission.
const TURN_OPTIONS: [&str; 18] = [
    "additionalContext",
    "clientUserMessageId",
    "collaborationMode",
    "disabledPluginIds",
    "effort",
    "model",
    "multiAgentMode",
    "outputSchema",
    "parentTurnId",
    "personality",
    "responsesapiClientMetadata",
    "responsesapiClientMetadataPatch",
    "rootTurnId",
    "serviceTier",
    "serviceTierForTurn",
    "summary",
    "toolOutput",
    "turnTrigger",
];

/// Matched within a key, so that keys which later versions add are caught too.
const PERMISSION_WORDS: [&str; 7] =
    ["sandbox", "approval", "permission", "guardian", "landlock", "trust", "auto_review"];
/// Profiles and projects hold policies, hooks can answer approvals, and `windows` chooses that system's sandbox.
const PERMISSION_TABLES: [&str; 6] = ["profile", "profiles", "projects", "hooks", "windows", "network"];
/// These let the model ask; the answer is still the app's.
const ASKING_KEYS: [&str; 3] =
    ["request_permissions_tool", "exec_permission_approvals", "include_permissions_instructions"];

pub fn check_turn_options(options: &Map<String, Value>) -> Result<()> {
    match options.keys().find(|name| !TURN_OPTIONS.contains(&name.as_str())) {
        None => Ok(()),
        Some(name) => Err(Error::invalid(format!(
            "'{name}' is no turn option. Permissions and folders belong to the thread: use setMode(), or the options \
             that open it. The turn options are signal, {}.",
            TURN_OPTIONS.join(", ")
        ))),
    }
}

/// Keys may be dotted paths, nested tables or a mix.
pub fn check_config(config: &Map<String, Value>) -> Result<()> {
    for (key, value) in config {
        let lower = key.to_ascii_lowercase();
        let mut path = lower.split('.').map(|segment| segment.trim_matches([' ', '"', '\'']));
        let first = path.next().unwrap_or_default();
        let is_permission = match (first, path.next(), value.as_object()) {
            ("features", Some(feature), _) => names_a_permission(feature),
            ("features", None, Some(features)) => features.keys().any(|feature| names_a_permission(feature)),
            _ => PERMISSION_TABLES.contains(&first) || names_a_permission(first),
        };
        if is_permission {
            return Err(Error::invalid(format!(
                "Invalid config: '{key}' concerns permissions. Use mode, writableRoots, networkAccess or trustProject."
            )));
        }
    }
    Ok(())
}

/// Sets a key of the `config` in a request that opens a thread. Codex applies a dotted key and the app's table of the
/// same name in no fixed order, so both get it.
pub fn force_config(params: &mut Value, table: &str, key: &str, value: Value) {
    if let Some(table) = params["config"].get_mut(table).and_then(Value::as_object_mut) {
        table.insert(key.into(), value.clone());
    }
    params["config"][format!("{table}.{key}")] = value;
}

fn names_a_permission(name: &str) -> bool {
    !ASKING_KEYS.contains(&name) && PERMISSION_WORDS.iter().any(|word| name.contains(word))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn permissions_are_refused_in_every_spelling() {
        for config in [
            json!({ "sandbox_mode": "danger-full-access" }),
            json!({ "sandbox_workspace_write.network_access": true }),
            json!({ "sandbox_workspace_write": { "network_access": true } }),
            json!({ " \"approval_policy\"": "never" }),
            json!({ "projects./w.trust_level": "trusted" }),
            json!({ "default_permissions": "wide" }),
            json!({ "profile": "wide" }),
            json!({ "features.use_legacy_landlock": true }),
            json!({ "features": { "guardian_approval": true } }),
        ] {
            assert!(check_config(config.as_object().unwrap()).is_err(), "{config}");
        }
    }

    #[test]
    fn an_apps_own_names_are_not_mistaken_for_permissions() {
        let config = json!({
            "mcp_servers.sandbox.command": "x",
            "mcp_servers": { "approvals": { "env": { "profile": "1" } } },
            "features.request_permissions_tool": true,
        });
        assert!(check_config(config.as_object().unwrap()).is_ok());
    }
}
