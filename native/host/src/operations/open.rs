//! Start, resume and fork, for the app and again whenever a thread has left the server.

use std::pin::pin;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;
use ts_rs::TS;

use super::guard::ThreadGuard;
use super::{
    Call, account, archive, bridge, ephemeral, fork, full_disk, goals, instructions, lasting, lifecycle, login,
    project, queue, renewal, settings, unload,
};
use crate::base::{Code, Error, Result};
use crate::bridge::Opening;
use crate::codex::Refusal;
use crate::owners::Fact;
use crate::permissions::{Folder, Mode, Workspace};
use crate::server::{Connection, SendOptions};
use crate::state::{FollowUp, State};
use crate::threads::{History, How, Origin, Settings, Spec, Thread, ThreadOptions, ThreadRef};
use crate::wire::Lane;

const RETRY_PAUSE: Duration = Duration::from_millis(100);
/// A start that takes longer is waiting for something of its own, such as an MCP server, and holds up no other.
const LONGEST_TURN_TO_START: Duration = Duration::from_millis(100);

#[derive(Deserialize, TS)]
pub struct OpenArguments {
    #[ts(inline)]
    how: How,
    #[serde(default)]
    #[ts(type = "unknown")]
    r#ref: Value,
    #[serde(default)]
    #[ts(type = "object")]
    options: ThreadOptions,
    /// If a bridge has asked for the thread.
    #[ts(optional)]
    conversation: Option<Opening>,
}

pub async fn open(call: &Call, OpenArguments { how, r#ref, mut options, conversation }: OpenArguments) -> Result<()> {
    let (host, key) = (&call.host, call.thread);
    let source = (how != How::Start).then(|| ThreadRef::read(&r#ref)).transpose()?;
    let mode = options.mode.or((how == How::Start).then_some(Mode::AskForApproval)).ok_or_else(|| {
        Error::invalid(
            "Resume and fork need options.mode. A binding holds none, so that it cannot bring back old rights.",
        )
    })?;
    options.check(how)?;
    let _place = (how != How::Resume).then(|| host.starts.join(key));
    let workspace = resolve_workspace(call, &mut options, source.as_ref(), mode, conversation.is_some()).await?;

    let before_turn_id = options.before_turn_id.take();
    let mut thread = Thread::new(mode, options.take_settings(), Spec::new(workspace, options));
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
    if let Some(conversation) = conversation {
        // A page has asked for something else than the queue, also one that was running when the app was killed.
        matches!(origin, Origin::Resume { .. }).then(|| thread.queue.changed());
        host.update_quietly(|state| state.show_thread(key, conversation))?;
    }
    host.update(|state| state.threads.insert(key, thread));
    let thread = ThreadGuard::lock_usable(host, key).await?;
    let outcome = bind_and_load(&thread, &origin).await;
    if outcome.is_err() {
        // The caller needs the first failure, not this one.
        let _ = unload::unload(&thread).await;
        host.update(|state| state.remove_thread(key, &thread.lock));
    }
    outcome
}

/// With `was_resolved`, `cwd` had no link in it when the user chose it.
async fn resolve_workspace(
    call: &Call,
    options: &mut ThreadOptions,
    source: Option<&ThreadRef>,
    mode: Mode,
    was_resolved: bool,
) -> Result<Workspace> {
    let cwd = options.cwd.take().or(source.map(|source| source.cwd.clone()));
    let cwd = cwd.ok_or_else(|| Error::invalid("startThread() needs options.cwd, the absolute path of a folder."))?;
    let (roots, network_access) =
        (options.writable_roots.take().unwrap_or_default(), options.network_access == Some(true));
    let earlier =
        source.and_then(|source| call.host.read(|state| state.threads.workspace_of(&source.thread_id).cloned()));
    let resolve = move || {
        let writable_roots = roots.iter().map(|root| Folder::resolve("writableRoots", root)).collect::<Result<_>>()?;
        let mut workspace = Workspace { cwd: Folder::resolve("cwd", &cwd)?, writable_roots, network_access };
        if let Some(earlier) = &earlier {
            workspace = workspace.with_choices_of(earlier);
        }
        if was_resolved {
            workspace.cwd.real_path = cwd;
        }
        if earlier.is_some() || was_resolved {
            workspace.check_unmoved(mode)?;
        }
        Ok(workspace)
    };
    call.host.blocking(resolve).await
}

async fn bind_and_load(thread: &ThreadGuard, origin: &Origin) -> Result<()> {
    let host = &thread.host;
    if let Origin::Resume { thread_id } = origin {
        host.until(|state| !state.is_leaving(thread_id)).await;
        host.update(|state| state.threads.bind(thread.key, thread_id))?;
    }
    renewal::connect(host).await?;
    let (connection, loaded) = match load(thread, origin).await {
        Err(error) if error.is_refusal(&[Refusal::TurnUnfinished]) => {
            let same_fork = fork::by_next_turn(&lifecycle::connect(host).await?, origin).await;
            load(thread, &same_fork.ok_or(error)?).await?
        }
        loaded => loaded?,
    };
    match (origin, loaded) {
        (_, Loaded::WithGoalPaused) => goals::reactivate(thread, &connection).await?,
        (Origin::Fork { last_turn_id: None, .. }, _) => drop(fork::learn_latest_turn(thread, &connection).await),
        _ => {}
    }
    queue::after_resume(thread, &connection).await
}

/// A goal that was active stays paused: the app asked for something else. For the same reason the queue may be set
/// aside, and the caller has to put it back.
pub async fn ensure_loaded(thread: &ThreadGuard) -> Result<Connection> {
    unload::finish_if_unloading(thread).await?;
    if thread.read(|thread| thread.rights.is_unloading() && thread.work.has_failed_to_save) {
        return Err(full_disk::no_space());
    }
    let connection = lifecycle::connect(&thread.host).await?;
    let (is_unloaded, history) = thread.read_usable(|thread| (thread.rights.is_unloaded(), thread.history))?;
    if !is_unloaded {
        return Ok(connection);
    }
    if history != History::Empty {
        thread.read_usable(ephemeral::check_not_lost)??;
        match load(thread, &Origin::Resume { thread_id: thread.id() }).await {
            Err(error) if error.is_refusal(&[Refusal::NoRollout]) && history == History::Unconfirmed => {}
            Err(error) => return queue::keep_waiting(thread).await.and(Err(error)),
            Ok((connection, _)) => return Ok(connection),
        }
    }
    load(thread, &Origin::Start).await.map(|(connection, _)| connection)
}

#[derive(Clone, Copy, PartialEq)]
enum Loaded {
    AsItWas,
    WithGoalPaused,
}

async fn load(thread: &ThreadGuard, origin: &Origin) -> Result<(Connection, Loaded)> {
    let mut connection = lifecycle::connect(&thread.host).await?;
    let mut loaded = Box::pin(load_on(thread, &connection, origin)).await;
    if loaded.as_ref().is_err_and(|error| error.is_refusal(&[Refusal::WriterLeaked]))
        && full_disk::replace_if_unused(thread, &connection).await
    {
        connection = lifecycle::connect(&thread.host).await?;
        loaded = Box::pin(load_on(thread, &connection, origin)).await;
    }
    Ok((connection, loaded?))
}

async fn load_on(thread: &ThreadGuard, connection: &Connection, origin: &Origin) -> Result<Loaded> {
    ephemeral::check_supported(thread, connection)?;
    let (config, is_first) =
        (project::read_profile(thread, connection).await?, thread.read(|thread| thread.confirmations == 0));
    login::bring_up_to_date(connection).await?;
    account::check_ready(thread, connection).await?;
    if is_first {
        settings::inherit(thread, connection, origin, &config).await?;
    }
    let (loaded, opened) = load_patiently(thread, connection, origin).await?;
    let restored = async {
        settings::restore(thread, connection, opened).await?;
        instructions::deliver(thread, connection, origin).await?;
        if matches!(origin, Origin::Resume { .. }) {
            bridge::after_resume(&thread.host, thread.key).await?;
        }
        lasting::restore(connection, thread.key).await
    };
    match restored.await {
        Ok(()) => Ok(loaded),
        // Left loaded, it would run without them.
        Err(error) => unload::unload(thread).await.and(Err(error)),
    }
}

async fn load_patiently(thread: &ThreadGuard, connection: &Connection, origin: &Origin) -> Result<(Loaded, Settings)> {
    let host = &thread.host;
    // A relaunched app can meet its own old server, which has the grace to go.
    let (mut for_lock, mut for_unload) = (host.options.grace() + RETRY_PAUSE, host.options.request_timeout());
    loop {
        let (began, archivings) = (host.clock.now(), connection.read(|server| server.archivings));
        let error = match try_load(thread, connection, origin).await {
            Err(error) => error,
            loaded => return loaded,
        };
        // The source of a fork may have been archived for a moment, in order to unload it.
        let met_archiving =
            matches!(origin, Origin::Fork { .. }) && connection.read(|server| server.archivings) != archivings;
        let patience = match error.refusal() {
            Some(Refusal::ThreadLocked) => &mut for_lock,
            Some(Refusal::ThreadClosing) => &mut for_unload,
            Some(_) if met_archiving => &mut for_unload,
            _ => return Err(error.explained()),
        };
        *patience = patience.checked_sub(host.clock.now() - began + RETRY_PAUSE).ok_or_else(|| error.explained())?;
        tokio::time::sleep(RETRY_PAUSE).await;
    }
}

async fn try_load(thread: &ThreadGuard, connection: &Connection, origin: &Origin) -> Result<(Loaded, Settings)> {
    let (host, key) = (&thread.host, thread.key);
    let codex_version = connection.codex_version().unwrap_or_default();
    let (method, params, policy) = thread
        .read_usable(|thread| thread.spec.opening(origin, thread.rights.mode(), &thread.settings, &codex_version))?;
    let mut loaded = Loaded::AsItWas;
    if let Origin::Resume { thread_id } | Origin::Fork { thread_id, .. } = origin {
        connection.until(|server| !server.unloads.contains_key(thread_id)).await;
    }
    if let Origin::Resume { thread_id } = origin {
        archive::restore(connection, thread_id).await?;
        queue::before_resume(thread, connection).await?;
        // An active goal would begin a turn before the mode has been checked.
        if goals::pause_before_resume(thread, connection, &params).await? {
            loaded = Loaded::WithGoalPaused;
        }
    }
    let is_new = !matches!(origin, Origin::Resume { .. });
    let turn_to_start =
        connection.while_alive(async { if is_new { host.starts.take_turn(key).await } else { None } }).await?;
    thread.update(|thread, lock| thread.rights.begin_opening(lock, policy));
    host.update_quietly(|state| state.note(Fact::Opening { thread: key }));

    let opening = origin.clone();
    let on_reply = move |state: &mut State, reply: &_| state.opened(key, &opening, reply);
    let options = SendOptions { on_late: Some(State::opened_too_late), ..connection.options(Lane::Normal) };
    let mut sent = pin!(connection.send(method, &params, options, on_reply));
    let quick_reply = tokio::time::timeout(LONGEST_TURN_TO_START, &mut sent).await;
    drop(turn_to_start);
    let reply = match quick_reply {
        Ok(reply) => reply,
        Err(_) => sent.await,
    };
    let error = match reply {
        Ok(opened) => {
            let breach = thread.read(|thread| thread.rights.breach().cloned());
            return unload::finish_if_unloading(thread).await.and(breach.map_or(Ok((loaded, opened)), Err));
        }
        Err(error) => error,
    };
    host.update(|state| {
        state.finish_unloading(key, &thread.lock, Some(&error));
        // The server has loaded the thread, but its reply could not be read.
        if let (Origin::Resume { thread_id }, Code::MessageTooLarge) = (origin, error.code) {
            state.follow_up(FollowUp::UnloadAbandoned(thread_id.clone()));
        }
    });
    // The caller needs the first failure, not these.
    if error.is_refusal(&[Refusal::ThreadLocked]) {
        let _ = queue::give_up(thread).await;
    }
    if loaded == Loaded::WithGoalPaused && error.refusal().is_some() {
        let _ = goals::set_active(thread, connection, true).await;
    }
    Err(error)
}
