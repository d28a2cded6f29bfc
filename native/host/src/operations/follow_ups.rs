//! Carries out what the state asks for.

use std::sync::Arc;
use std::time::Duration;

use super::guard::ThreadGuard;
use super::{folders, identify, login, policy, queue, stop, unload};
use crate::base::{Result, trace};
use crate::server::{Connection, Context};
use crate::state::{FollowUp, Hold};

/// A goal or the queue begins its next turn within a few milliseconds. No guarantee rests on this wait being enough.
const EXPECTATION: Duration = Duration::from_secs(1);

pub fn start_follow_up(host: &Arc<Context>, follow_up: FollowUp) {
    let Some(connection) = Connection::current(host) else { return };
    host.spawn(async move {
        // No call waits for this. What could not be done is tried again, and reported, by the thread's next stop.
        if let Err(error) = carry_out(&connection, follow_up).await {
            tracing::warn!(error = trace::word(error.code), "a follow-up failed");
        }
    });
}

async fn carry_out(connection: &Connection, follow_up: FollowUp) -> Result<()> {
    let host = &connection.host;
    // An expected turn holds off the idle stop by itself, and only until it comes.
    let _in_use = (!matches!(follow_up, FollowUp::StopExpecting(..))).then(|| host.hold(Hold::IdleStop));
    match follow_up {
        FollowUp::Identify(thread_id) => identify::identify(connection, &thread_id).await,
        FollowUp::FinishStop(key) => stop::finish_stop(host, key).await?,
        FollowUp::Unload(key) => {
            if let Some(thread) = ThreadGuard::lock(host, key).await {
                unload::finish_if_unloading(&thread).await?;
            }
        }
        FollowUp::UnloadAbandoned(thread_id) => unload::unload_abandoned(connection, thread_id).await?,
        FollowUp::StopExpecting(key, number) => {
            host.clock.sleep(EXPECTATION).await;
            host.update(|state| {
                state.threads.get_mut(key).map(|thread| thread.rights.turns_mut().stop_expecting(number))
            });
        }
        FollowUp::AwaitEcho(key) => policy::await_echo(connection, key).await,
        FollowUp::CheckFolder(key) => folders::check_for_server_turn(host, key).await,
        FollowUp::LookAtQueue(key, change) => queue::look(connection, key, change).await?,
        FollowUp::NoteStoredLogin => login::note_stored(connection).await,
        FollowUp::RefreshTokens(request_id, request) => login::refresh(connection, &request_id, &request).await,
        FollowUp::CheckSystem => {
            connection.update_quietly(|server| server.begin_check());
            folders::check_working_threads(host).await;
            connection.sweep().await?;
        }
    }
    Ok(())
}
