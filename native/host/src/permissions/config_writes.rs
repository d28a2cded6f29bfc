//! Keeps permissions and trust out of what the app writes to the user's configuration, which holds for every Codex.

use serde_json::Value;

use super::overrides::{concerns_permissions, segments};
use crate::base::{Error, Result};

/// They decide what the agent may reach, or which folder's trust applies.
const TABLES: [&str; 4] = ["browser_use", "computer_use", "project_root_markers", "allow_symlinked_codex_home"];
/// Below an MCP server, an app or a plugin, these let its tools run unasked.
const KEY_ENDINGS: [&str; 5] =
    ["approval_mode", "approvals_reviewer", "destructive_enabled", "open_world_enabled", "trust_level"];
/// What may be imported from another agent. Its `CONFIG` includes its sandbox, and its `HOOKS` can answer approvals.
const IMPORTS: [&str; 8] =
    ["AGENTS_MD", "COMMANDS", "MCP_SERVER_CONFIG", "MEMORY", "PLUGINS", "SESSIONS", "SKILLS", "SUBAGENTS"];

pub fn check_config_write(method: &str, params: &Value) -> Result<()> {
    let each = |field: &str| params[field].as_array().into_iter().flatten();
    // Codex also reads an edit from an array, which would hide its key.
    if !each("edits").all(Value::is_object) {
        return Err(Error::invalid("Invalid edits: expected objects with keyPath, value and mergeStrategy."));
    }
    let refused = match method {
        "config/value/write" => permission_in_edit(params),
        "config/batchWrite" => each("edits").find_map(permission_in_edit),
        "experimentalFeature/enablement/set" => permission_in(&mut vec!["features".into()], &params["enablement"]),
        _ => each("migrationItems")
            .map(|item| &item["itemType"])
            .find(|kind| !IMPORTS.iter().any(|allowed| kind == allowed))
            .map(|kind| kind.as_str().map_or_else(|| kind.to_string(), String::from)),
    };
    refused.map_or(Ok(()), |key| {
        Err(Error::invalid(format!(
            "'{key}' concerns permissions or trust, so {method} changed nothing. Use the thread's mode, writableRoots, \
             networkAccess or trustProject."
        )))
    })
}

fn permission_in_edit(edit: &Value) -> Option<String> {
    let (mut path, value) = (segments(edit["keyPath"].as_str().unwrap_or_default()), &edit["value"]);
    // That would also remove the user's features that are permissions.
    if path == ["features"] && (edit["mergeStrategy"] != "upsert" || !value.is_object()) {
        return Some("features".into());
    }
    permission_in(&mut path, value)
}

/// The first permission at `path` or below it.
fn permission_in(path: &mut Vec<String>, value: &Value) -> Option<String> {
    let is_permission = concerns_permissions(path)
        || TABLES.contains(&path[0].as_str())
        || (path[0] == "features" && path.iter().any(|key| key.contains("network")))
        || path.last().is_some_and(|key| KEY_ENDINGS.iter().any(|ending| key.ends_with(ending)));
    if is_permission {
        return Some(path.join("."));
    }
    // The names of variables are the user's own.
    let table = value.as_object().filter(|_| path.last().is_some_and(|key| key != "env"));
    table.into_iter().flatten().find_map(|(key, inner)| {
        path.push(key.to_ascii_lowercase());
        let found = permission_in(path, inner);
        path.pop();
        found
    })
}
