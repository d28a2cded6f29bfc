//! What the user's configuration says of a thread's folder: the permission profile, and whether the project is trusted.

use std::path::Path;

use serde_json::Value;

use super::config;
use super::guard::ThreadGuard;
use crate::base::Result;
use crate::codex::requests::Config;
use crate::permissions::{Folder, Profile};
use crate::server::{Connection, Context};

/// Read for each load, because a project can have its own and the user can edit it. Returns the whole configuration.
pub async fn read_profile(thread: &ThreadGuard, connection: &Connection) -> Result<Value> {
    let (cwd, is_trusted) =
        thread.read_usable(|thread| (thread.spec.workspace.cwd.clone(), thread.spec.trusts_project()))?;
    // As the app spelled it, since the user may have trusted the project under that name.
    let is_below_link = cwd.sent_path() != cwd.path;
    let Config { config, layers } = config::read(connection, Some(cwd.path), is_trusted || is_below_link).await?;
    let layers = layers.unwrap_or_default();
    let trusted_below_link = if is_below_link { trusted_folders(&thread.host, &layers).await? } else { Vec::new() };
    let config = if is_trusted { Profile::with_project_trusted(config, &layers) } else { config };
    thread.update(|thread, _| {
        thread.spec.profile = Profile::of(&config, &thread.spec.workspace);
        thread.spec.trusted_below_link = trusted_below_link;
    });
    Ok(config)
}

/// The real paths of the folders whose project configuration is in force among `layers`.
async fn trusted_folders(host: &Context, layers: &[Value]) -> Result<Vec<String>> {
    let in_force =
        layers.iter().filter(|layer| layer["name"]["type"] == "project" && layer["disabledReason"].is_null());
    let folders = in_force.filter_map(|layer| Path::new(layer["name"]["dotCodexFolder"].as_str()?).parent()?.to_str());
    let folders: Vec<String> = folders.map(String::from).collect();
    host.blocking(move || folders.iter().map(|folder| Ok(Folder::resolve("cwd", folder)?.real_path)).collect()).await
}
