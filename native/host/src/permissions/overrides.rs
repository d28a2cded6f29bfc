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

/// The same for `thread/settings/update` and `turn/settings/update`.
const SETTINGS: [&str; 10] = [
    "collaborationMode",
    "disabledPluginIds",
    "effort",
    "model",
    "multiAgentMode",
    "personality",
    "serviceTier",
    "summary",
    "threadId",
    "turnId",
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

pub fn check_settings(method: &str, params: &Value) -> Result<()> {
    let fields = params.as_object().into_iter().flatten();
    match fields.filter(|(_, value)| !value.is_null()).find(|(name, _)| !SETTINGS.contains(&name.as_str())) {
        None => Ok(()),
        Some((name, _)) => Err(Error::invalid(format!(
            "'{name}' cannot be set with {method}. For permissions and folders, use setMode() or setCwd(). The other \
             fields are {}.",
            SETTINGS.join(", ")
        ))),
    }
}

/// Keys may be dotted paths, nested tables or a mix.
pub fn check_config(config: &Map<String, Value>) -> Result<()> {
    for (key, value) in config {
        let path = segments(key);
        let mut below =
            value.as_object().into_iter().flatten().map(|(inner, _)| [&path[..], &segments(inner)].concat());
        if concerns_permissions(&path) || below.any(|path| concerns_permissions(&path)) {
            return Err(Error::invalid(format!(
                "Invalid config: '{key}' concerns permissions. Use mode, writableRoots, networkAccess or trustProject."
            )));
        }
    }
    Ok(())
}

/// At least one. Quotes and escapes are dropped, so that no spelling hides a name.
pub(super) fn segments(key_path: &str) -> Vec<String> {
    let bare = key_path.to_ascii_lowercase().replace(['"', '\'', '\\'], "");
    bare.split('.').map(|segment| segment.trim().into()).collect()
}

pub(super) fn concerns_permissions(path: &[String]) -> bool {
    match path {
        [table, feature, ..] if table == "features" => names_a_permission(feature),
        [first, ..] => PERMISSION_TABLES.contains(&first.as_str()) || names_a_permission(first),
        [] => false,
    }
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
