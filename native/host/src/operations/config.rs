//! Reads the user's configuration. Codex starts on its defaults when that is invalid, and then seems merely signed out.

use std::sync::Arc;

use serde_json::Value;

use super::lifecycle;
use crate::base::{Code, Error, Result};
use crate::codex::Refusal;
use crate::codex::requests::{Config, ConfigRead, HooksList};
use crate::server::{Connection, Context};

pub async fn read(connection: &Connection, cwd: Option<String>, include_layers: bool) -> Result<Config> {
    match connection.request(ConfigRead { cwd: cwd.clone(), include_layers }).await {
        Err(error) if error.is_refusal(&[Refusal::UnknownMethod]) => Ok(Config::default()),
        Err(error) if error.code == Code::InvalidConfig => Err(with_place(connection, cwd, error).await),
        reply => reply,
    }
}

/// Fails until the configuration has once been valid on this server.
pub async fn check(connection: &Connection) -> Result<()> {
    if !connection.read(|server| server.has_read_config) {
        let store = read(connection, None, false).await?.config["cli_auth_credentials_store"].take();
        connection.update_quietly(|server| (server.has_read_config, server.login.store) = (true, store));
    }
    Ok(())
}

/// What the user's config.toml holds. Null if it is invalid, so that a write can still mend it.
pub async fn users_own(host: &Arc<Context>) -> Result<Value> {
    let layers = match read(&lifecycle::connect(host).await?, None, true).await {
        Err(error) if error.code == Code::InvalidConfig => None,
        config => config?.layers,
    };
    let own = layers.into_iter().flatten().find(|layer| layer["name"]["type"] == "user");
    Ok(own.map(|mut layer| layer["config"].take()).unwrap_or_default())
}

/// For a value of the wrong type, `config/read` names neither the file nor the line. The list of hooks does.
async fn with_place(connection: &Connection, cwd: Option<String>, error: Error) -> Error {
    let hooks = connection.request(HooksList { cwds: cwd.into_iter().collect() }).await;
    let problem = hooks.ok().and_then(|hooks| hooks["data"][0]["errors"][0]["message"].as_str().map(String::from));
    match problem {
        Some(problem) => {
            let message = format!("Codex's configuration is invalid: {problem}. Correct config.toml, and try again.");
            Error { message, ..error }
        }
        None => error,
    }
}
