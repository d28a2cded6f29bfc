//! The login, and what the organisation and the user's own configuration permit.

use serde_json::{Value, json};

use super::guard::ThreadGuard;
use super::{Call, renewal, sandbox};
use crate::base::{Code, Error, Result};
use crate::codex::Refusal;
use crate::codex::requests::{Account, AccountRead, RequirementsRead};
use crate::launch::Login;
use crate::permissions::{self, Mode};
use crate::server::Connection;

/// How often a login that keeps changing is read, before the last reading is taken for this once.
const MAX_LOGIN_READS: usize = 4;

pub async fn account(call: &Call, (): ()) -> Result<Account> {
    match renewal::connect(&call.host).await {
        Err(error) if error.code == Code::LoginRequired => Ok(account_of(&Value::Null)),
        connection => read(&connection?).await,
    }
}

fn account_of(account: &Value) -> Account {
    Account(json!({ "account": account, "requiresOpenaiAuth": true, "userId": null, "workspaceRouting": null }))
}

pub async fn read(connection: &Connection) -> Result<Account> {
    let account = match connection.request(AccountRead {}).await {
        Err(error) if error.is_refusal(&[Refusal::LoginUnconfirmed]) => {
            json!({ "type": "chatgpt", "email": null, "planType": "unknown", "workspaceName": null })
        }
        Err(error) if error.is_refusal(&[Refusal::LoginRejected]) => Value::Null,
        reply => return reply,
    };
    Ok(account_of(&account))
}

/// Everything that has to hold before the thread runs in its mode.
pub async fn check_ready(thread: &ThreadGuard, connection: &Connection) -> Result<()> {
    let mode = thread.read_usable(|thread| thread.rights.mode())?;
    tokio::try_join!(check_login(connection), check_mode(thread, connection, mode)).map(drop)
}

pub async fn check_mode(thread: &ThreadGuard, connection: &Connection, mode: Mode) -> Result<()> {
    permissions::check_allowed(mode, &required_modes(connection).await?)?;
    thread.read_usable(|thread| {
        thread.spec.profile.iter().try_for_each(|profile| profile.check(mode, &thread.spec.workspace))
    })??;
    if mode == Mode::DangerFullAccess {
        Ok(())
    } else {
        permissions::check_sandbox(mode, &sandbox::status(connection).await?)
    }
}

pub async fn allowed_modes(call: &Call, (): ()) -> Result<Vec<Mode>> {
    let connection = renewal::connect_for_reading(&call.host).await?;
    let (mut modes, status) = tokio::try_join!(required_modes(&connection), sandbox::status(&connection))?;
    modes.retain(|&mode| permissions::check_sandbox(mode, &status).is_ok());
    Ok(modes)
}

async fn check_login(connection: &Connection) -> Result<()> {
    if connection.read(|server| server.login.is_checked()) {
        return Ok(());
    }
    let (mut changes, mut reply) = (0, Value::Null);
    for _ in 0..MAX_LOGIN_READS {
        changes = connection.read(|server| server.login.changes());
        reply = read(connection).await?.0;
        if connection.read(|server| server.login.changes()) == changes {
            break;
        }
    }
    let problem = match (reply["account"]["type"].as_str(), connection.host.options.require_login) {
        (Some("chatgpt"), _) | (Some(_), None) => None,
        (Some(other), Some(Login::Chatgpt)) => {
            Some(format!("This app needs a ChatGPT login, and Codex uses '{other}'."))
        }
        (None, None) if reply["requiresOpenaiAuth"] != true => None,
        (None, _) => Some("Codex has no ChatGPT login, or it is no longer accepted.".into()),
    };
    if let Some(problem) = problem {
        connection.update_quietly(|server| server.login.was_lacking = true);
        let remedy = "Sign in with signIn(), or run `codex login`.";
        return Err(Error::new(Code::LoginRequired, format!("{problem} {remedy}")));
    }
    connection.update_quietly(|server| server.login.checked(changes));
    Ok(())
}

async fn required_modes(connection: &Connection) -> Result<Vec<Mode>> {
    if let Some(known) = connection.read(|server| server.login.allowed_modes.clone()) {
        return Ok(known);
    }
    let allowed = match connection.request(RequirementsRead).await {
        Ok(reply) => permissions::allowed_modes(&reply.requirements),
        // This is only advance notice. What Codex adopts is checked in any case.
        Err(error) if error.refusal().is_some() || error.code == Code::ServerError => return Ok(Mode::ALL.into()),
        Err(error) => return Err(error),
    };
    connection.update_quietly(|server| server.login.allowed_modes = Some(allowed.clone()));
    Ok(allowed)
}
