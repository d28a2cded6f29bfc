//! Start, resume and fork, for the app and again whenever a thread has left the server.

use std::collections::HashSet;
use std::path::{Component, Path};
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;
use tokio::sync::OwnedMutexGuard;

use super::{Call, account, evict, fork, goals, halt, server};
use crate::connection::Connection;
use crate::error::{Code, Error, Result};
use crate::event::Key;
use crate::host::Shared;
use crate::permissions::{Folder, Mode, Workspace, check_config};
use crate::runtime::on_disk;
use crate::state::State;
use crate::threads::{History, Origin, Spec, Thread, ThreadOptions, ThreadRef};
use crate::wire::Lane;

const LOCK_RETRY: Duration = Duration::from_millis(100);

#[derive(Deserialize)]
pub struct Open {
    how: How,
    #[serde(default)]
    r#ref: Value,
    #[serde(default)]
    options: ThreadOptions,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum How {
    Start,
    Resume,
    Fork,
}

pub async fn open(call: &Call, Open { how, r#ref, mut options }: Open) -> Result<()> {
    let (host, key) = (&call.host, call.thread);
    let source = (how != How::Start).then(|| ThreadRef::read(&r#ref)).transpose()?;
    let mode = options.mode.or((how == How::Start).then_some(Mode::AskForApproval)).ok_or_else(|| {
        Error::invalid(
            "Resume and fork need options.mode. A binding holds none, so that it cannot bring back old rights.",
        )
    })?;
    check_options(how, &options)?;
    let cwd = options.cwd.take().or(source.as_ref().map(|source| source.cwd.clone()));
    let cwd = cwd.ok_or_else(|| Error::invalid("startThread() needs options.cwd, the absolute path of a folder."))?;
    let (roots, network_access) =
        (options.writable_roots.take().unwrap_or_default(), options.network_access == Some(true));
    let workspace = on_disk(move || {
        let writable_roots = roots.iter().map(|root| folder("writableRoots", root)).collect::<Result<_>>()?;
        Ok(Workspace { cwd: folder("cwd", &cwd)?, writable_roots, network_access })
    })
    .await?;

    let before_turn_id = options.before_turn_id.take();
    let mut thread = Thread::new(Spec::new(mode, workspace, options));
    let origin = match source {
        None => Origin::Start,
        Some(ThreadRef { thread_id, turn_id, .. }) => {
            thread.latest_turn = turn_id.filter(|_| before_turn_id.is_none());
            match how {
                How::Fork => Origin::Fork { thread_id, last_turn_id: thread.latest_turn.clone(), before_turn_id },
                _ => Origin::Resume { thread_id },
            }
        }
    };
    let _gate = thread.gate.clone().lock_owned().await;
    host.with(|state| state.threads.insert(key, thread));
    let outcome = bind_and_load(host, key, &origin).await;
    if outcome.is_err() {
        host.with(|state| state.forget(key));
    }
    outcome
}

fn check_options(how: How, options: &ThreadOptions) -> Result<()> {
    options.config.as_ref().map(check_config).transpose()?;
    if how != How::Fork && options.before_turn_id.is_some() {
        return Err(Error::invalid("beforeTurnId is an option of forkThread() only."));
    }
    let mut names = HashSet::new();
    match options.tools.iter().flatten().find(|tool| !names.insert(&tool.name)) {
        Some(tool) => Err(Error::invalid(format!("Invalid tools: two are named '{}'.", tool.name))),
        None => Ok(()),
    }
}

fn folder(option: &str, path: &str) -> Result<Folder> {
    let invalid = |problem: &str| Error::invalid(format!("Invalid {option} '{path}': {problem}."));
    if !Path::new(path).is_absolute() {
        return Err(invalid("expected an absolute path"));
    }
    let real_path = dunce::canonicalize(path)
        .map_err(|error| invalid(&format!("{error}. Create the folder, or pass the place that it has moved to")))?;
    let real_path = real_path.to_str().filter(|_| real_path.is_dir()).ok_or_else(|| invalid("expected a folder"))?;
    // Codex drops `..` without looking at links, and could so arrive in another folder.
    let climbs = Path::new(path).components().any(|component| component == Component::ParentDir);
    Ok(Folder { path: if climbs { real_path } else { path }.into(), real_path: real_path.into() })
}

async fn bind_and_load(host: &Arc<Shared>, key: Key, origin: &Origin) -> Result<()> {
    if let Origin::Resume { thread_id } = origin {
        let is_leaving = |state: &State| {
            state
                .threads
                .owner(thread_id)
                .and_then(|owner| state.threads.get(owner))
                .is_some_and(|owner| owner.is_released)
        };
        host.until(|state| !is_leaving(state)).await;
        host.with(|state| state.threads.bind(key, thread_id))?;
    }
    let connection = server::connect(host).await?;
    let loaded = match load(&connection, key, origin).await {
        Err(error) if error.server_says("in-progress turn") => {
            load(&connection, key, &fork::by_next_turn(&connection, origin).await.ok_or(error)?).await
        }
        loaded => loaded,
    };
    match (origin, loaded?) {
        (Origin::Resume { thread_id }, Loaded::WithGoalPaused) => {
            goals::set_active(&connection, key, thread_id, true).await?
        }
        (Origin::Fork { last_turn_id: None, .. }, _) => drop(fork::learn_latest_turn(&connection, key).await),
        _ => {}
    }
    Ok(())
}

/// Takes the thread's gate, for a call of the app's.
pub async fn enter(host: &Arc<Shared>, key: Key) -> Result<OwnedMutexGuard<()>> {
    let gate = || host.peek(|state| state.threads.usable(key).map(|thread| thread.gate.clone()));
    let guard = gate()?.lock_owned().await;
    gate().map(|_| guard)
}

/// The caller holds the gate. A goal that was active stays paused: the app asked for something else.
pub async fn ensure_loaded(host: &Arc<Shared>, key: Key) -> Result<Connection> {
    halt::retire_if_in_breach(host, key).await;
    let connection = server::connect(host).await?;
    let (is_loaded, history, thread_id) = host.peek(|state| {
        state.threads.usable(key).map(|thread| (thread.live.is_some(), thread.history, thread.id.clone()))
    })?;
    if is_loaded {
        return Ok(connection);
    }
    if history != History::Empty {
        match load(&connection, key, &Origin::Resume { thread_id }).await {
            Err(error) if error.server_says("no rollout found") && history == History::Unconfirmed => {}
            outcome => return outcome.map(|_| connection),
        }
    }
    load(&connection, key, &Origin::Start).await.map(|_| connection)
}

#[derive(Clone, Copy, PartialEq)]
enum Loaded {
    AsItWas,
    WithGoalPaused,
}

async fn load(connection: &Connection, key: Key, origin: &Origin) -> Result<Loaded> {
    let host = &connection.host;
    let mode = host.peek(|state| state.threads.usable(key).map(|thread| thread.spec.mode))?;
    account::check_ready(connection, mode).await?;
    // A relaunched app can meet its own old server, which has this long to go.
    let last_try = host.now() + host.options.grace() + LOCK_RETRY;
    loop {
        match try_load(connection, key, origin).await {
            Err(error) if error.server_says("active writer") && host.now() < last_try => host.sleep(LOCK_RETRY).await,
            Err(error) if error.code == Code::Timeout && matches!(origin, Origin::Resume { .. }) => {
                // A server that opened the thread late, and kept it, would ignore the policy of the next resume.
                connection.replace("it did not resume a thread in time");
                return Err(error);
            }
            outcome => return outcome.map_err(explain),
        }
    }
}

async fn try_load(connection: &Connection, key: Key, origin: &Origin) -> Result<Loaded> {
    let host = &connection.host;
    let mut paused_goal = None;
    if let Origin::Resume { thread_id } = origin {
        evict::clear_the_way(connection, thread_id).await?;
        // An active goal would begin a turn before the mode has been checked.
        paused_goal = goals::pause_before_resume(connection, key, thread_id).await?.then_some(thread_id);
    }
    let (method, params) = host.with(|state| state.begin_opening(key, origin))?;
    let opening = origin.clone();
    let on_response = move |state: &mut State, response: &_| state.opened(key, &opening, response);
    let Err(error) = connection.exchange(method, params, connection.terms(Lane::Normal), on_response).await else {
        let loaded = if paused_goal.is_some() { Loaded::WithGoalPaused } else { Loaded::AsItWas };
        return halt::retire_if_in_breach(host, key).await.map_or(Ok(loaded), Err);
    };
    host.with(|state| state.unload(key, Some(&error)));
    if let Some(thread_id) = paused_goal.filter(|_| error.code == Code::ServerError) {
        // The caller needs the first failure, not this one.
        let _ = goals::set_active(connection, key, thread_id, true).await;
    }
    Err(error)
}

fn explain(error: Error) -> Error {
    if error.server_says("active writer") {
        let remedy =
            "Another process has this thread open, or released it only lately. Stop that Codex, or fork the thread.";
        error.recast(Code::ThreadLocked, remedy)
    } else if error.server_says("is archived") {
        error.recast(Code::ThreadNotFound, "Restore it with host.request('thread/unarchive', { threadId }).")
    } else if error.server_says_any(&[
        "no rollout found",
        "invalid session id",
        "invalid thread id",
        "thread not found",
    ]) {
        error.recast(Code::ThreadNotFound, "It was deleted, never had a turn, or belongs to another codexHome.")
    } else if error.server_says_any(&["turn not found", "was not found in the source thread"]) {
        error.recast(Code::ThreadNotFound, "The thread has no such turn; thread/turns/list gives those it has.")
    } else if error.server_says("not a persisted canonical turn") {
        error
            .recast(Code::ThreadNotFound, "This Codex cannot fork at a review. Leave turnId out, or name another turn.")
    } else {
        error.or_forbidden()
    }
}

impl Error {
    /// Requirements can change while a server runs.
    pub(super) fn or_forbidden(self) -> Self {
        if self.server_says("requirements") {
            self.recast(Code::PermissionMismatch, "Choose one of allowedModes().")
        } else {
            self
        }
    }
}
