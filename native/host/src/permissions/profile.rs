//! The user's default permission profile. What it denies stays denied in the sandboxed modes.
//!
//! Codex discards the profile when a thread is opened with a sandbox. If the thread is opened with the profile instead,
//! its `deny` entries hold under each turn's sandbox. Nothing else of it does, so a profile that restricts in any other
//! way is refused.

use std::path::Path;

use serde_json::{Map, Value, json};

use super::policy::Sandbox;
use super::{Mode, Workspace};
use crate::base::{Code, Error, Result};

const MAX_ANCESTORS: usize = 32;
/// Codex keeps these read-only in every writable root.
const PROTECTED: [&str; 3] = [".git", ".codex", ".agents"];

/// With all that it inherits.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Profile {
    name: String,
    /// It extends one of Codex's own profiles, which read everywhere.
    has_built_in_base: bool,
    filesystem: Map<String, Value>,
    workspace_roots: Map<String, Value>,
}

impl Profile {
    /// `config` is from `config/read`. `None` if the user's own Codex restricts no more than the modes do.
    pub fn of(config: &Value, workspace: &Workspace) -> Option<Self> {
        let name = config["default_permissions"].as_str().filter(|name| !name.starts_with(':'))?;
        let mut profile = Self { name: name.into(), ..Self::default() };
        let parent_of = |name: &&str| config["permissions"][name]["extends"].as_str();
        let lineage: Vec<&str> = std::iter::successors(Some(name), parent_of).take(MAX_ANCESTORS).collect();
        for name in lineage.into_iter().rev() {
            profile.has_built_in_base |= name.starts_with(':');
            merge(&mut profile.filesystem, &config["permissions"][name]["filesystem"]);
            merge(&mut profile.workspace_roots, &config["permissions"][name]["workspace_roots"]);
        }
        let restricts = profile.rules().any(|(_, _, access)| is_denial(access))
            || profile.check(Mode::AskForApproval, workspace).is_err();
        restricts.then_some(profile)
    }

    /// `config/read` leaves out a project that is not trusted yet, and lists it among the `layers`, the nearest first.
    pub fn with_project_trusted(mut config: Value, layers: &[Value]) -> Value {
        let left_out = layers
            .iter()
            .rev()
            .filter(|layer| layer["name"]["type"] == "project" && !layer["disabledReason"].is_null());
        if let Some(config) = config.as_object_mut() {
            left_out.for_each(|layer| merge(config, &layer["config"]));
        }
        config
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn check(&self, mode: Mode, workspace: &Workspace) -> Result<()> {
        let problem = match (mode.sandbox(), self.read_only_path(workspace)) {
            (Sandbox::DangerFullAccess, _) => return Ok(()),
            _ if !self.reads_everywhere() => "lets Codex read only the folders that it lists".into(),
            (Sandbox::WorkspaceWrite, Some(path)) => format!("keeps {path} read-only inside the workspace"),
            _ => return Ok(()),
        };
        let message = format!(
            "The user's default permission profile '{}' {problem}. Codex cannot keep that in the mode '{mode}', which \
             would so be wider than the user's own Codex. Express it with \"deny\" entries in a profile that extends \
             \":workspace\", or give this app a codexHome of its own.",
            self.name
        );
        Err(Error::new(Code::PermissionMismatch, message))
    }

    /// Opens a thread with a read-only form of the profile, in place of a sandbox. It keeps the profile's name, because
    /// Codex stores that with the thread, and the user's own Codex has to find it on a resume.
    pub fn add_to_thread(&self, params: &mut Value) {
        let mut filesystem = Value::Object(self.filesystem.clone());
        take_writes_away(&mut filesystem);
        let roots: Map<_, _> = self.workspace_roots.keys().map(|root| (root.clone(), json!(false))).collect();
        params["config"]["permissions"] = json!({ &self.name: {
            "extends": ":read-only",
            "filesystem": filesystem,
            "workspace_roots": roots,
            "network": { "enabled": false },
        }});
        params["permissions"] = json!(self.name);
        if let Some(fields) = params.as_object_mut() {
            fields.shift_remove("sandbox");
        }
    }

    /// A path or a name such as `:root`, a path below it, and the access.
    fn rules(&self) -> impl Iterator<Item = (&str, &str, &str)> {
        self.filesystem.iter().flat_map(|(place, rule)| {
            let below = rule.as_object().into_iter().flatten().map(|(below, access)| (below.as_str(), access));
            [(".", rule)]
                .into_iter()
                .chain(below)
                .filter_map(|(below, access)| Some((&**place, below, access.as_str()?)))
        })
    }

    fn reads_everywhere(&self) -> bool {
        let of_root = self.rules().filter(|&(place, below, _)| [":root", "/"].contains(&place) && below == ".");
        of_root.map(|(_, _, access)| !is_denial(access)).min().unwrap_or(self.has_built_in_base)
    }

    /// A part of a writable root that the profile lets Codex read and not write.
    fn read_only_path(&self, workspace: &Workspace) -> Option<String> {
        let home = std::env::home_dir().unwrap_or_default();
        self.rules().filter(|&(_, _, access)| access == "read").find_map(|(place, below, _)| {
            let path = match (place, Path::new(place).strip_prefix("~")) {
                (":workspace_roots" | ":project_roots", _) => Path::new(&workspace.cwd.path).join(below),
                (_, Ok(within_home)) => home.join(within_home).join(below),
                _ => Path::new(place).join(below),
            };
            let mut names = workspace.roots().filter_map(|root| root.first_name_in(&path));
            let is_inside = names.any(|first| !PROTECTED.iter().any(|name| first == *name));
            is_inside.then(|| path.components().as_path().display().to_string())
        })
    }
}

/// An access that we do not know counts as one too.
fn is_denial(access: &str) -> bool {
    !["read", "write"].contains(&access)
}

/// Tables are merged key by key, as Codex merges a profile into its parent. TOML has no null.
fn merge(into: &mut Map<String, Value>, table: &Value) {
    for (key, value) in table.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
        match into.get_mut(key).and_then(Value::as_object_mut).filter(|_| value.is_object()) {
            Some(inner) => merge(inner, value),
            None => drop(into.insert(key.clone(), value.clone())),
        }
    }
}

fn take_writes_away(rule: &mut Value) {
    match rule {
        Value::Object(table) => table.values_mut().for_each(take_writes_away),
        _ if rule == "write" => *rule = json!("read"),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::permissions::Folder;

    fn workspace() -> Workspace {
        Workspace { cwd: Folder::at("/w"), writable_roots: vec![Folder::at("/x")], network_access: false }
    }

    fn profile(own: Value, parent: Value) -> Option<Profile> {
        Profile::of(
            &json!({ "default_permissions": "own", "permissions": { "own": own, "parent": parent } }),
            &workspace(),
        )
    }

    fn allowed(own: Value) -> [bool; 4] {
        let profile = profile(own, Value::Null);
        Mode::ALL.map(|mode| profile.as_ref().is_none_or(|profile| profile.check(mode, &workspace()).is_ok()))
    }

    #[test]
    fn inherited_denials_are_kept_and_writes_are_not() {
        let own =
            json!({ "extends": "parent", "filesystem": { "/out": "write", ":workspace_roots": { ".": "write" } } });
        let denials =
            json!({ "glob_scan_max_depth": null, "/vault": "deny", ":workspace_roots": { "**/*.env": "deny" } });
        let mut params = json!({ "sandbox": "read-only", "config": {} });
        profile(own, json!({ "extends": ":workspace", "filesystem": denials })).unwrap().add_to_thread(&mut params);
        assert_eq!((params.get("sandbox"), &params["permissions"]), (None, &json!("own")));
        assert_eq!(
            params["config"]["permissions"]["own"]["filesystem"],
            json!({ "/vault": "deny", ":workspace_roots": { "**/*.env": "deny", ".": "read" }, "/out": "read" })
        );
    }

    #[test]
    fn a_profile_that_only_grants_is_left_out() {
        assert_eq!(profile(json!({ "filesystem": { ":root": "read", "/out": "write" } }), Value::Null), None);
        assert_eq!(Profile::of(&json!({ "default_permissions": ":read-only" }), &workspace()), None);
    }

    #[test]
    fn what_a_turns_sandbox_would_undo_is_refused() {
        let only_full_access = [false, false, false, true];
        assert_eq!(allowed(json!({ "filesystem": { ":minimal": "read" } })), only_full_access);
        assert_eq!(allowed(json!({ "extends": ":workspace", "filesystem": { ":root": "deny" } })), only_full_access);
        assert_eq!(allowed(json!({ "extends": "own" })), only_full_access);
        assert_eq!(allowed(Value::Null), only_full_access);

        let with = |filesystem| allowed(json!({ "extends": ":workspace", "filesystem": filesystem }));
        assert_eq!(with(json!({ ":workspace_roots": { "docs": "read" } })), [true, false, false, true]);
        assert_eq!(with(json!({ "/private/x/docs": "read" })), [true, false, false, true]);
        assert_eq!(
            with(json!({ ":workspace_roots": { ".": "read", ".git": "read" }, "/": "read", "/w2": "read" })),
            [true; 4]
        );
    }
}
