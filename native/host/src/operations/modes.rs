//! Changing a thread's rights: its mode, or its folder.

use serde::Deserialize;
use ts_rs::TS;

use super::guard::ThreadGuard;
use super::{Call, account, ephemeral, goals, open, policy, queue, stop, unload};
use crate::base::{Code, Error, Result};
use crate::codex::version;
use crate::permissions::{Folder, Mode, Workspace};
use crate::server::Connection;
use crate::threads::{History, Thread};

#[derive(Deserialize, TS)]
pub struct SetModeArguments {
    pub mode: Mode,
}

#[derive(Deserialize, TS)]
pub struct SetCwdArguments {
    cwd: String,
}

pub async fn set_mode(call: &Call, SetModeArguments { mode }: SetModeArguments) -> Result<()> {
    between_turns(call, |thread| mode.restricts(thread.rights.mode()), async |thread| change(thread, mode).await).await
}

pub async fn set_cwd(call: &Call, SetCwdArguments { cwd }: SetCwdArguments) -> Result<()> {
    between_turns(call, |_| true, async move |thread| move_to(thread, cwd).await).await
}

/// If the change `restricts`, nothing is granted from the moment of the call. It gives whether it has paused a goal.
async fn between_turns(
    call: &Call,
    restricts: impl FnOnce(&Thread) -> bool,
    change: impl AsyncFnOnce(&ThreadGuard) -> Result<bool>,
) -> Result<()> {
    let (host, key) = (&call.host, call.thread);
    let restricts = host.update(|state| {
        let thread = state.threads.usable_mut(key)?;
        thread.check_between_turns()?;
        Ok::<_, Error>(restricts(thread).then(|| thread.rights.begin_restriction()))
    })?;
    let restriction = restricts.map(|()| {
        host.finally(move |state| {
            state.threads.get_mut(key).into_iter().for_each(|thread| thread.rights.end_restriction())
        })
    });

    let thread = ThreadGuard::lock_usable(host, key).await?;
    let had_goal = change(&thread).await?;
    drop(restriction);
    if had_goal {
        let reactivated = goals::reactivate(&thread, &open::ensure_loaded(&thread).await?).await;
        let queued =
            if reactivated.is_ok() { queue::put_back(&thread).await } else { queue::keep_waiting(&thread).await };
        reactivated.and(queued)?;
    }
    Ok(())
}

/// The thread's next use loads it in the new folder.
async fn move_to(thread: &ThreadGuard, cwd: String) -> Result<bool> {
    let (mode, earlier) = thread.read_usable(|thread| (thread.rights.mode(), thread.spec.workspace.clone()))?;
    let resolve = move || {
        let workspace = Workspace { cwd: Folder::resolve("cwd", &cwd)?, ..earlier.clone() }.with_choices_of(&earlier);
        workspace.check_unmoved(mode).map(|()| (workspace != earlier).then_some(workspace))
    };
    let Some(workspace) = thread.host.blocking(resolve).await? else { return Ok(false) };
    thread.read_usable(ephemeral::check_movable)??;
    let unloaded = unload::unload(thread).await;
    thread.update(|thread, _| (thread.spec.workspace, thread.spec.profile) = (workspace, None));
    thread.host.update(|state| state.announce(thread.key));
    unloaded
}

/// True if that paused a goal.
async fn change(thread: &ThreadGuard, mode: Mode) -> Result<bool> {
    unload::finish_if_unloading(thread).await?;
    if let Some(connection) = thread.connection() {
        match account::check_mode(thread, &connection, mode).await {
            // The server exited. Its replacement checks the mode when it loads this thread.
            Err(error) if error.exit.is_some() && error.code != Code::Closed => {}
            outcome => outcome?,
        }
    }
    let earlier = thread.update_usable(|thread, lock| {
        // The server may have begun a turn meanwhile. A restriction stops it; nothing else may change under it.
        if !mode.restricts(thread.rights.mode()) && thread.turn().is_some() {
            return Err(Error::turn_active());
        }
        tracing::info!(parent: &thread.span, %mode, narrows = mode.is_narrower_than(thread.rights.mode()), "mode set");
        Ok(thread.rights.set_mode(lock, mode))
    })?;
    thread.host.update(|state| state.announce(thread.key));

    // A thread that has never run holds no rights, and every way to begin a turn sends the mode first.
    let has_run = thread.read(|thread| thread.history != History::Empty);
    let Some(connection) = thread.connection().filter(|_| has_run) else { return Ok(false) };
    let in_place = match (mode.is_narrower_than(earlier), mode.restricts(earlier)) {
        (is_narrower, true) if thread.read(|thread| thread.spec.is_ephemeral()) => {
            return ephemeral::restrict(thread, &connection, is_narrower).await.map(|()| false);
        }
        // Only an unloading ends session grants. The thread's next use resumes it under the new mode.
        (true, _) => None,
        (false, true) => take_reviewer_away(thread, &connection).await?,
        (false, false) => policy::sync(thread, &connection).await.ok().map(|()| false),
    };
    match in_place {
        Some(had_goal) => Ok(had_goal),
        None => unload::unload(thread).await,
    }
}

/// From `approve-for-me` to `ask-for-approval`: ends all that has Codex's reviewer, and leaves earlier commands running.
/// Gives whether that paused a goal, or `None` if it takes an unloading.
async fn take_reviewer_away(thread: &ThreadGuard, connection: &Connection) -> Result<Option<bool>> {
    // Neither the queue nor a voice session can be paused, so they could set off a turn at any moment.
    let thread_id = thread.id();
    let has_voice = thread.host.read(|state| state.has_voice_session(&thread_id));
    if has_voice || has_queue(thread, connection).await.unwrap_or(true) {
        return Ok(None);
    }
    // An older Codex lets the model type, unasked, into a terminal that the reviewer has let out of the sandbox.
    let asks_about_input = connection.codex_version().as_deref().is_some_and(version::asks_about_input);
    let may_have_terminal =
        |thread: &Thread| thread.work.has_used_reviewer && thread.work.command_causes(&thread.id).next().is_some();
    if !asks_about_input && thread.read(may_have_terminal) {
        return Ok(None);
    }
    let Ok(had_goal) = goals::pause_if_active(thread, connection).await else { return Ok(None) };
    if stop::change_policy_in_place(thread, connection).await.is_err() {
        return unload::unload(thread).await.map(|paused| Some(paused || had_goal));
    }
    stop::end_stopped_work(thread, connection).await?;
    if thread.read(|thread| thread.rights.is_loaded())
        && unload::are_all_agents_loaded(thread, connection).await.unwrap_or(false)
    {
        unload::unload_agents(thread, connection).await;
    } else {
        unload::unload(thread).await?;
    }
    Ok(Some(had_goal))
}

async fn has_queue(thread: &ThreadGuard, connection: &Connection) -> Result<bool> {
    let is_waiting = !queue::list(connection, thread.id()).await?.is_empty();
    Ok(is_waiting || thread.read(|thread: &Thread| thread.rights.turns().has_queue()))
}
