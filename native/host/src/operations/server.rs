//! Starting and stopping the one shared server.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use tracing::Instrument;

use super::{evict, watch};
use crate::arguments::{FOREVER, parse};
use crate::connection::{Connection, Terms};
use crate::error::{Code, Error, Result};
use crate::event::Topic;
use crate::host::Shared;
use crate::launch::{self, Environment, Overlay, Plan};
use crate::process::{ExitReport, Guardian, Reason, ServerInfo, pump};
use crate::runtime::on_disk;
use crate::state::{Link, Phase, State};
use crate::version;
use crate::wire::Lane;

const LONGEST_STOP_DELAY: Duration = Duration::from_secs(1);

tokio::task_local! {
    /// A call that was made before a `stop()` must not undo it by starting the next server.
    pub static STOPS_BEFORE_CALL: u64;
}

/// A server that has completed its handshake. Callers share one start, and its failure.
pub async fn connect(host: &Arc<Shared>) -> Result<Connection> {
    loop {
        let (connection, was_stopping) = host.peek(|state| match &state.link {
            _ if state.is_closed => Err(Error::closed()),
            Some(link) => Ok((Connection::to(host, link), link.is_stopping())),
            None if STOPS_BEFORE_CALL.try_get().is_ok_and(|stops| stops != state.stops) => Err(Error::stopped_early()),
            None => {
                let (link, back_off) = state.begin_server(host.options.stderr_max_bytes());
                let (connection, span) =
                    (Connection::to(host, link), tracing::info_span!("server", server = link.generation));
                host.spawn(serve(connection.clone(), back_off).instrument(span));
                Ok((connection, false))
            }
        })?;
        if was_stopping {
            connection.ended().await;
            continue;
        }
        let is_running = |state: &State| connection.is(state, |link| matches!(link.phase, Phase::Running(_)));
        connection.while_alive(host.until(is_running)).await?;
        return Ok(connection);
    }
}

pub async fn start(host: &Arc<Shared>) -> Result<ServerInfo> {
    let connection = connect(host).await?;
    let info = host.peek(|state| match connection.link(state).map(|link| &link.phase) {
        Some(Phase::Running(info)) => Some(info.clone()),
        _ => None,
    });
    match info {
        Some(info) => Ok(info),
        None => Err(connection.ended().await.error.clone()),
    }
}

/// Makes a stop wait a little for the guard. Cut short, an eviction leaves its thread archived, and a halt its goal active.
pub fn delay_stop(host: &Arc<Shared>) -> impl Drop + use<> {
    host.peek(|state| state.stop_delays += 1);
    host.finally(|state: &mut State| state.stop_delays -= 1)
}

pub async fn stop(host: &Arc<Shared>) -> Option<ExitReport> {
    host.peek(|state| state.stops += 1);
    let connection = Connection::current(host)?;
    host.within(LONGEST_STOP_DELAY, host.until(|state| state.stop_delays == 0)).await;
    connection.stop(Reason::Closed, None);
    connection.ended().await.report.clone()
}

pub async fn close(host: &Arc<Shared>) -> Option<ExitReport> {
    host.with(|state| {
        state.is_closed = true;
        state.withdraw(|_| true, None);
    });
    let report = stop(host).await;
    host.until(|state| state.own_approvals == 0).await;
    report
}

/// One server's whole life.
async fn serve(connection: Connection, back_off: Duration) {
    let report = connection.host.catching(run(&connection, back_off)).await.unwrap_or_default();
    connection.host.with(|state| state.server_gone(report));
}

async fn run(connection: &Connection, back_off: Duration) -> Option<ExitReport> {
    let host = &connection.host;
    let deadline = host.now() + back_off + host.options.start_timeout();
    let too_slow = || {
        let limit = host.options.start_timeout().as_millis();
        Error::new(
            Code::Timeout,
            format!("Codex was not ready within {limit} ms. Check launch and env, or raise startTimeoutMs."),
        )
    };
    let planned = tokio::select! {
        biased;
        () = host.until(|state| connection.is(state, Link::is_stopping)) => return None,
        planned = async { host.sleep(back_off).await; plan(host).await } => planned,
        () = host.sleep_until(deadline) => Err(too_slow()),
    };
    let give_up = |error| connection.stop(Reason::Failed, Some(error));
    let Plan { command, program } = planned.map_err(give_up).ok()?;
    tracing::info!(program, "spawning");
    let guardian = Guardian::spawn(command)
        .await
        .map_err(|error| give_up(launch::guardian_failed(&host.installation, &error)))
        .ok()?;

    let attend = async {
        match host.within(deadline.saturating_sub(host.now()), handshake(connection)).await {
            Some(Ok(())) => drop(tokio::join!(watch::health(connection), watch::idleness(connection))),
            Some(Err(error)) => connection.stop(Reason::Failed, Some(error)),
            None => connection.stop(Reason::Failed, Some(too_slow())),
        }
        std::future::pending::<Infallible>().await
    };
    tokio::select! {
        report = pump(connection, guardian, &program) => report,
        never = attend => match never {},
    }
}

async fn plan(host: &Arc<Shared>) -> Result<Plan> {
    /// The app reads its own environment: here that would race with its `setenv`, and miss a worker's copy.
    #[derive(Deserialize)]
    struct Variables {
        inherited: BTreeMap<String, String>,
        env: Option<Overlay>,
    }
    let answer = host.ask_app(0, Topic::Environment, &Value::Null).await;
    if let Some(message) = answer.error {
        return Err(Error::new(Code::LaunchFailed, format!("The env function failed: {message}")));
    }
    let Variables { inherited, env } = parse(&answer.value.to_string())?;
    let host = host.clone();
    on_disk(move || {
        let mut environment = Environment::cleaned(inherited, host.installation.is_electron);
        environment.apply(env.as_ref().unwrap_or(&host.options.env));
        launch::plan(&host.options, &host.installation, environment)
    })
    .await
}

async fn handshake(connection: &Connection) -> Result<()> {
    let (host, client) = (&connection.host, &connection.host.options.client_info);
    let params = json!({ "clientInfo": client, "capabilities": { "experimentalApi": true } });
    let terms = Terms { timeout: FOREVER, ..connection.terms(Lane::Urgent) };
    let reply: Value = connection
        .exchange("initialize", params, terms, |_, reply| Ok(serde_json::from_str(reply.get()).unwrap_or_default()))
        .await?;
    let codex_version = version::in_user_agent(reply["userAgent"].as_str().unwrap_or_default(), &client.name);
    version::check(codex_version)?;

    host.until(|state| connection.is(state, |link| link.server_pid.is_some())).await;
    let codex_home = reply["codexHome"].as_str().unwrap_or_default().to_owned();
    host.with(|state| {
        state.codex_home = Some(codex_home.clone());
        connection.link(state).map(|link| link.requests.write(r#"{"method":"initialized"}"#))
    });
    evict::finish_earlier(connection).await?;
    host.with(|state| {
        let link = connection.link(state).filter(|link| !link.is_stopping())?;
        tracing::info!(codexVersion = codex_version, "handshake complete");
        link.is_windows = reply["platformFamily"].as_str().map_or(cfg!(windows), |family| family == "windows");
        link.phase =
            Phase::Running(ServerInfo { pid: link.server_pid?, codex_version: codex_version.into(), codex_home });
        Some(())
    });
    Ok(())
}
