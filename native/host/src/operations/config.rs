//! Reads the user's configuration. Codex starts on its defaults when that is invalid, and then seems merely signed out.

use crate::base::{Code, Error, Result};
use crate::codex::Refusal;
use crate::codex::requests::{Config, ConfigRead, HooksList};
use crate::server::Connection;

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
        read(connection, None, false).await?;
        connection.update_quietly(|server| server.has_read_config = true);
    }
    Ok(())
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
