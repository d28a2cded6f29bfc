//! Starting and stopping the one shared server.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use serde::Deserialize;
use serde_json::{Value, json};
use tracing::Instrument;

use super::{Call, archive, folders, indexing, lasting, login, replay, sandbox, watch};
use crate::approvals::Topic;
use crate::base::arguments::{FOREVER, parse};
use crate::base::{Code, Error, ExitReport, Reason, Result, ServerInfo};
use crate::codex::requests::{Initialize, Initialized, Request};
use crate::codex::version;
use crate::launch::{self, Environment, Launch, Overlay, Plan};
use crate::server::{Connection, Context, SendOptions, pump};
use crate::state::{Hold, Server};
use crate::wire::decode;

const LONGEST_STOP_DELAY: Duration = Duration::from_secs(1);

tokio::task_local! {
    /// A call that was made before a `stop()` must not undo it by starting the next server.
    pub static STOP_CALLS_BEFORE: u64;
}

/// A server that has completed its handshake. Callers share one start, and its failure.
pub async fn connect(host: &Arc<Context>) -> Result<Connection> {
    loop {
        let (connection, was_stopping) = host.update_quietly(|state| match state.server() {
            _ if state.is_closed() => Err(Error::closed()),
            Some(server) => Ok((Connection::to(host, server), server.is_stopping() || server.is_about_to_end)),
            None if STOP_CALLS_BEFORE.try_get().is_ok_and(|calls| calls != state.stop_calls()) => {
                Err(Error::stopped_early())
            }
            None => {
                let (server, back_off) = state.begin_server(host.options.stderr_max_bytes());
                let (connection, span) =
                    (Connection::to(host, server), tracing::info_span!("server", server = server.generation));
                host.spawn(serve(connection.clone(), back_off).instrument(span));
                Ok((connection, false))
            }
        })?;
        if was_stopping {
            connection.ended().await;
            continue;
        }
        connection.while_alive(connection.until(|server| server.info().is_some())).await?;
        return Ok(connection);
    }
}

pub async fn start(call: &Call, (): ()) -> Result<ServerInfo> {
    let connection = connect(&call.host).await?;
    match connection.read(|server| server.info().cloned()) {
        Some(info) => Ok(info),
        None => Err(connection.ended().await.error.clone()),
    }
}

pub async fn stop(call: &Call, (): ()) -> Result<Option<ExitReport>> {
    let host = &call.host;
    host.update_quietly(|state| state.count_stop_call());
    let Some(connection) = Connection::current(host) else { return Ok(None) };
    // By the wall clock: an app that is too busy to read must still be able to stop.
    let _ = tokio::time::timeout(LONGEST_STOP_DELAY, host.until(|state| !state.is_held(Hold::Stop))).await;
    connection.stop(Reason::Closed, None);
    Ok(connection.ended().await.report.clone())
}

pub async fn close(call: &Call, (): ()) -> Result<Option<ExitReport>> {
    call.host.update(|state| state.close());
    let report = stop(call, ()).await;
    call.host.until(|state| !state.is_held(Hold::Close)).await;
    if let Some(recorder) = &call.host.recorder {
        recorder.close().await;
    }
    report
}

/// One server's whole life.
async fn serve(connection: Connection, back_off: Duration) {
    let report = connection.host.catching(run(&connection, back_off)).await.unwrap_or_default();
    // Whoever hears of the end finds it in the recording.
    if let Some(recorder) = &connection.host.recorder {
        connection.stop(Reason::Exited, None);
        recorder.flush().await;
    }
    connection.host.update(|state| state.server_ended(report));
}

async fn run(connection: &Connection, back_off: Duration) -> Option<ExitReport> {
    let host = &connection.host;
    let too_slow = async {
        host.clock.sleep(back_off + host.options.start_timeout()).await;
        let limit = host.options.start_timeout().as_millis();
        Error::new(
            Code::Timeout,
            format!("Codex was not ready within {limit} ms. Check launch and env, or raise startTimeoutMs."),
        )
    };
    tokio::pin!(too_slow);
    let give_up = |error| connection.stop(Reason::Failed, Some(error));
    let (transport, program, index_folder, launched) = if let Launch::Replay(settings) = &host.options.launch {
        (replay::start(connection, settings).await.map_err(give_up).ok()?, String::new(), None, SystemTime::now())
    } else {
        let planned = tokio::select! {
            biased;
            () = connection.until(Server::is_stopping) => return None,
            planned = async { host.clock.sleep(back_off).await; plan(connection).await } => planned,
            error = &mut too_slow => Err(error),
        };
        let launched = SystemTime::now();
        let Plan { command, program, index_folder } = planned.map_err(give_up).ok()?;
        tracing::info!(program, "spawning");
        let spawned = host.system.spawn(command).await;
        let transport = spawned.map_err(|error| give_up(launch::guardian_failed(&host.installation, &error))).ok()?;
        (transport, program, index_folder, launched)
    };

    let too_slow = async {
        let error = too_slow.await;
        indexing::finished(host, index_folder.as_ref(), launched).await;
        error
    };
    let attend = async {
        let ready = tokio::select! {
            biased;
            ready = handshake(connection) => ready,
            error = too_slow => Err(error),
            error = indexing::abandoned(connection, index_folder.as_ref()) => Err(error),
        };
        match ready {
            Ok(()) => drop(tokio::join!(watch::health(connection), watch::idleness(connection), folders::watch(host))),
            Err(error) => give_up(error),
        }
        std::future::pending::<Infallible>().await
    };
    tokio::select! {
        biased;
        never = attend => match never {},
        report = pump(connection, transport, &program) => report,
    }
}

async fn plan(connection: &Connection) -> Result<Plan> {
    /// The app reads its own environment: here that would race with its `setenv`, and miss a worker's copy.
    #[derive(Deserialize)]
    struct Variables {
        inherited: BTreeMap<String, String>,
        env: Option<Overlay>,
    }
    let (host, generation) = (&connection.host, connection.generation());
    let answer = host.ask_app(0, Topic::Environment, &Value::Null).await;
    if let Some(message) = answer.error {
        return Err(Error::new(Code::LaunchFailed, format!("The env function failed: {message}")));
    }
    let Variables { inherited, env } = parse(&answer.value.to_string())?;
    let own = host.clone();
    let plan = move || {
        let mut environment = Environment::cleaned(inherited, own.installation.is_electron);
        environment.apply(env.as_ref().unwrap_or(&own.options.env));
        own.recorder.iter().for_each(|recorder| recorder.learn_secrets(json!(environment.variables())));
        launch::plan(&own.options, &own.installation, environment, (own.number, generation))
    };
    host.blocking(plan).await
}

async fn handshake(connection: &Connection) -> Result<()> {
    let (host, client) = (&connection.host, &connection.host.options.client_info);
    let request = Initialize { client_info: json!(client), capabilities: host.options.capabilities.as_sent() };
    let options = SendOptions { timeout: FOREVER, ..connection.options(Initialize::LANE) };
    let Initialized { user_agent, codex_home, platform_family } = connection
        .send(Initialize::METHOD, &request, options, |_, reply| Ok(decode(reply).unwrap_or_default()))
        .await?;
    let codex_version = version::in_user_agent(&user_agent, &client.name);
    version::check(codex_version)?;

    connection.until(|server| server.pid.is_some()).await;
    host.update_quietly(|state| state.codex_home = Some(codex_home.clone()));
    connection.update(|server| server.requests.write(r#"{"method":"initialized"}"#));
    login::note_stored(connection).await;
    archive::restore_all(connection).await?;
    lasting::restore(connection, 0).await?;
    let is_windows = platform_family.as_deref().map_or(cfg!(windows), |family| family == "windows");
    connection.update_quietly(|server| server.is_windows = is_windows);
    // A server that does not name its system is no Codex, and may answer nothing else.
    if platform_family.is_some() {
        sandbox::read_setting(connection).await;
    }
    connection.update(|server| {
        let pid = server.pid.unwrap_or_default();
        server.handshake_completed(ServerInfo { pid, codex_version: codex_version.into(), codex_home });
    });
    Ok(())
}
