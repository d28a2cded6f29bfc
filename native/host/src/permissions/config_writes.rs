//! Keeps what the app writes to the user's configuration, which holds for every Codex, from changing permissions or trust.

use serde_json::Value;

use super::overrides::{concerns_permissions, segments};
use crate::base::{Error, Result};

/// They decide what the agent may reach, or which folder's trust applies.
const TABLES: [&str; 4] = ["browser_use", "computer_use", "project_root_markers", "allow_symlinked_codex_home"];
const FEATURE_WORDS: [&str; 2] = ["network", "hooks"];
/// Below an MCP server, an app or a plugin, these let its tools run unasked.
const KEY_ENDINGS: [&str; 5] =
    ["approval_mode", "approvals_reviewer", "destructive_enabled", "open_world_enabled", "trust_level"];
/// What may be imported from another agent. Its `CONFIG` includes its sandbox, and its `HOOKS` can answer approvals.
const IMPORTS: [&str; 8] =
    ["AGENTS_MD", "COMMANDS", "MCP_SERVER_CONFIG", "MEMORY", "PLUGINS", "SESSIONS", "SKILLS", "SUBAGENTS"];

/// A dotted key, and its value.
type Permission<'a> = (String, &'a Value);

/// `present` is the content of the user's config.toml.
pub fn check_config_write(method: &str, params: &Value, present: &Value) -> Result<()> {
    let each = |field: &str| params[field].as_array().into_iter().flatten();
    // Codex also reads an edit from an array, which would hide its key.
    if !each("edits").all(Value::is_object) {
        return Err(Error::invalid("Invalid edits: expected objects with keyPath, value and mergeStrategy."));
    }
    let present = permissions_in(&[], present);
    let refused = match method {
        "config/value/write" => changed_by(params, &present),
        "config/batchWrite" => each("edits").find_map(|edit| changed_by(edit, &present)),
        "experimentalFeature/enablement/set" => {
            permissions_in(&["features".into()], &params["enablement"]).pop().map(|(key, _)| key)
        }
        _ => each("migrationItems")
            .map(|item| &item["itemType"])
            .find(|kind| !IMPORTS.iter().any(|allowed| kind == allowed))
            .map(|kind| kind.as_str().map_or_else(|| kind.to_string(), String::from)),
    };
    refused.map_or(Ok(()), |key| {
        Err(Error::invalid(format!(
            "{method} would change '{key}', which concerns permissions or trust, and so changed nothing. Use the \
             thread's mode, writableRoots, networkAccess or trustProject. To edit a table that has such a key, use \
             mergeStrategy: 'upsert'. If the user is editing that very key, pass {{ unchecked: true }}."
        )))
    })
}

/// A permission that the edit names, sets to another value, or removes by replacing the table around it.
fn changed_by(edit: &Value, present: &[Permission<'_>]) -> Option<String> {
    let (path, value) = (segments(edit["keyPath"].as_str().unwrap_or_default()), &edit["value"]);
    if is_permission(&path) {
        return Some(path.join("."));
    }
    let (written, prefix) = (permissions_in(&path, value), format!("{}.", path.join(".")));
    let keeps_the_rest = edit["mergeStrategy"] == "upsert" && value.is_object();
    // A server that is removed has no tools left to approve.
    let removes_server = value.is_null() && path[0] == "mcp_servers" && path.len() <= 2;
    let replaced = present.iter().filter(|(key, _)| key.starts_with(&prefix) && !keeps_the_rest && !removes_server);
    let mut changed =
        written.iter().filter(|new| !present.contains(new)).chain(replaced.filter(|old| !written.contains(old)));
    changed.next().map(|(key, _)| key.clone())
}

fn permissions_in<'a>(path: &[String], value: &'a Value) -> Vec<Permission<'a>> {
    if is_permission(path) {
        return vec![(path.join("."), value)];
    }
    let table = value.as_object().into_iter().flatten();
    table.flat_map(|(key, inner)| permissions_in(&[path, &segments(key)].concat(), inner)).collect()
}

fn is_permission(path: &[String]) -> bool {
    match path {
        _ if concerns_permissions(path) => true,
        [table, ..] if TABLES.contains(&table.as_str()) => true,
        [table, feature, ..] if table == "features" => FEATURE_WORDS.iter().any(|word| feature.contains(word)),
        // The names of variables are the user's own.
        [.., table, key] => table != "env" && KEY_ENDINGS.iter().any(|ending| key.ends_with(ending)),
        _ => false,
    }
}
