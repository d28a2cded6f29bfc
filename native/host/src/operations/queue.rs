//! Codex has no way to pause a queue. Unless the thread's last turn was interrupted, it begins the first message in the
//! instant of a resume, ahead of whatever the app has asked for. To hold a queue back, the host sets its messages aside while
//! the thread is loaded, and puts them back once it is in a turn, may begin one, or is unloaded again. They get new ids.
//!
//! A note has a copy of them meanwhile, in case the app ends. It stays, empty, for as long as the queue is held back.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::guard::ThreadGuard;
use super::notes::Note;
use super::{account, folders, lifecycle, policy, unload};
use crate::base::{Code, Error, Key, Result};
use crate::codex::requests::{QueueAdd, QueueDelete, QueueList, Queued, StoredTurn, TurnsList};
use crate::codex::{Refusal, turn_as_sent};
use crate::events::Audience;
use crate::server::Connection;
use crate::state::Hold;
use crate::threads::{Queue, Thread};

#[derive(Default, Serialize, Deserialize)]
struct HeldBack {
    messages: Vec<Value>,
}

pub async fn list(connection: &Connection, thread_id: String) -> Result<Vec<Queued>> {
    const NONE: [Refusal; 5] = [
        Refusal::NoQueue,
        Refusal::ThreadNotFound,
        Refusal::NoRollout,
        Refusal::ThreadArchived,
        Refusal::UnknownMethod,
    ];
    match connection.pages(QueueList { thread_id }).await {
        Err(error) if error.is_refusal(&NONE) => Ok(Vec::new()),
        messages => messages,
    }
}

/// `thread/queue/changed` does not say whether anything is left.
pub async fn look(connection: &Connection, key: Key, change: u64) -> Result<()> {
    let messages = list(connection, connection.host.read_thread(key, |thread| thread.id.clone())).await?;
    connection.host.update(|state| {
        let queue = &mut state.threads.get_mut(key)?.queue;
        messages.is_empty().then(|| queue.found_empty(change));
        let all = queue.take_look(change).then(|| queue.set_aside.iter().cloned().chain(messages).collect())?;
        state.conversation_of(key).map(|conversation| conversation.show_queue(all))
    });
    Ok(())
}

/// For a caller who has changed the queue, and cannot wait for Codex to say so.
pub async fn look_again(connection: &Connection, key: Key) -> Result<()> {
    let change =
        connection.host.update_quietly(|state| state.threads.usable_mut(key).map(|it| it.queue.number_look()))?;
    look(connection, key, change).await
}

/// Before a resume. A queue that may simply go on is left alone, since it may be another process's at this moment.
pub async fn before_resume(thread: &ThreadGuard, connection: &Connection) -> Result<()> {
    let (host, thread_id) = (&thread.host, thread.id());
    let (messages, note) = tokio::join!(list(connection, thread_id.clone()), Note::Queue.read(host, &thread_id));
    let (messages, note): (_, Option<HeldBack>) = (messages?, note);
    if let Some(HeldBack { messages: noted }) = &note {
        thread.update(|thread, _| thread.queue.recover(noted, &messages));
    }
    let is_empty = messages.is_empty() && !thread.read(has_set_aside);
    let is_paused = !is_empty
        && !thread.read(has_set_aside)
        && connection
            .request(TurnsList::latest(thread.id()))
            .await?
            .data
            .first()
            .is_some_and(StoredTurn::was_interrupted);
    let needs_setting_aside = thread.update(|thread, _| {
        thread.queue.found_before_resume(is_empty, is_paused, note.is_some());
        // With the user's own profile, a thread is opened read-only and gets its mode afterwards.
        thread.queue.is_ready() && (thread.queue.is_held_back || thread.spec.profile.is_some())
    });
    if needs_setting_aside {
        return set_aside(thread, connection, messages).await;
    }
    if note.is_some() {
        Note::Queue.remove(host, &thread_id).await;
    }
    Ok(())
}

pub async fn set_aside(thread: &ThreadGuard, connection: &Connection, messages: Vec<Queued>) -> Result<()> {
    if messages.is_empty() {
        return Ok(());
    }
    let all =
        thread.read(|thread| thread.queue.set_aside.iter().chain(&messages).map(|message| json!(message)).collect());
    Note::Queue.write(&thread.host, &thread.id(), HeldBack { messages: all }).await;
    for message in messages {
        let request = QueueDelete { thread_id: thread.id(), queued_submission_id: message.id.clone() };
        if connection.request(request).await?.deleted {
            thread.update(|thread, _| thread.queue.set_aside.push_back(message));
        }
    }
    Ok(())
}

/// Another process has the thread, so the queue is that one's to run.
pub async fn give_up(thread: &ThreadGuard) -> Result<()> {
    if thread.read(has_set_aside) {
        put_back(thread).await?;
        Note::Queue.remove(&thread.host, &thread.id()).await;
    }
    thread.update(|thread, _| thread.queue = Queue::default());
    Ok(())
}

fn has_set_aside(thread: &Thread) -> bool {
    !thread.queue.set_aside.is_empty()
}

/// A thread that is loaded and idle begins a turn at once.
pub async fn put_back(thread: &ThreadGuard) -> Result<()> {
    if !thread.read(has_set_aside) {
        return Ok(());
    }
    let _unfinished = thread.host.hold(Hold::Stop);
    // A host that is closing starts no server, and can still use the one that it has.
    let connection = match Connection::current(&thread.host).filter(|current| current.codex_version().is_some()) {
        Some(connection) => connection,
        None => lifecycle::connect(&thread.host).await?,
    };
    while let Some(message) = thread.read(|thread| thread.queue.set_aside.front().cloned()) {
        connection.request(QueueAdd { thread_id: thread.id(), message }).await?;
        thread.update(|thread, _| thread.queue.set_aside.pop_front());
    }
    note_change(thread);
    if thread.read(|thread| thread.rights.is_unloaded()) {
        Note::Queue.write(&thread.host, &thread.id(), HeldBack::default()).await;
    } else {
        Note::Queue.remove(&thread.host, &thread.id()).await;
    }
    Ok(())
}

/// After a request that has changed the queue. Codex says so only later, and only if it has the thread loaded.
pub fn note_change(thread: &ThreadGuard) {
    let (key, thread_id, is_unloaded) = (thread.key, thread.id(), thread.read(|thread| thread.rights.is_unloaded()));
    thread.host.update(|state| {
        state.queue_changed(key);
        if is_unloaded {
            let audience = Audience { thread: key, in_turn: false };
            state.notify_app(audience, "thread/queue/changed", &json!({ "threadId": thread_id }));
        }
    });
}

/// After the app's resume: the queue goes on under the thread's mode, unless it was being held back.
pub async fn after_resume(thread: &ThreadGuard, connection: &Connection) -> Result<()> {
    if thread.read(|thread| thread.queue.is_held_back && !thread.rights.turns().has_active_goal()) {
        return keep_waiting(thread).await;
    }
    if thread.read(has_set_aside) {
        folders::check(thread).await?;
        account::check_ready(thread, connection).await?;
        policy::sync(thread, connection).await?;
    }
    put_back(thread).await
}

/// After a call that has loaded the thread and begun no turn.
pub async fn keep_waiting(thread: &ThreadGuard) -> Result<()> {
    if thread.read(has_set_aside) { unload::unload(thread).await.map(drop) } else { Ok(()) }
}

/// Does the work of `thread/queue/start` if its messages are set aside, and gives its reply.
pub async fn start_set_aside(
    thread: &ThreadGuard,
    connection: &Connection,
    message_id: Option<&str>,
) -> Result<Option<Value>> {
    let is_first = thread.update(|thread, _| {
        let messages = &mut thread.queue.set_aside;
        let index = messages.iter().position(|message| message_id.is_none_or(|id| id == message.id));
        index.map(|index| messages.make_contiguous()[..=index].rotate_right(1)).is_some()
    });
    if !is_first {
        return Ok(None);
    }
    let earlier = thread.read(|thread| thread.latest_turn.clone());
    put_back(thread).await?;
    let timeout = thread.host.options.request_timeout();
    let begun = thread.until(|thread| thread.latest_turn != earlier || !thread.rights.is_loaded());
    connection.while_alive(thread.host.within(timeout, begun)).await?;
    match thread.read(|thread| thread.latest_turn.clone()).filter(|latest| Some(latest) != earlier.as_ref()) {
        Some(turn_id) => Ok(Some(json!({ "turn": turn_as_sent(&turn_id, "inProgress", None) }))),
        None => Err(Error::new(Code::ServerError, "Codex did not begin the queued message. It is still queued.")),
    }
}
