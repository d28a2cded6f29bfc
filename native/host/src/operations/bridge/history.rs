//! Reads what Codex has stored of a conversation. That needs no resume, whose time grows with the history's length, and
//! which needs a login, takes the thread's lock and starts its MCP servers.

use std::sync::Arc;

use futures_util::future::join_all;
use serde::Serialize;
use serde_json::json;
use serde_json::value::RawValue;

use super::handle::Handle;
use crate::base::{Code, Error, Key, Result};
use crate::bridge::Conversation;
use crate::codex::Refusal;
use crate::codex::requests::{Request, TurnsList};
use crate::operations::{lifecycle, queue};
use crate::server::Context;
use crate::state::State;
use crate::transcript::{Earlier, HistoryPage, PAGE_TURNS};
use crate::wire::{Lane, decode};

/// Turns can be large, and then fewer of them have to do.
const ENOUGH_BYTES: usize = 16 << 20;
const NOT_STORED: [Refusal; 3] = [Refusal::ThreadNotFound, Refusal::NoRollout, Refusal::ThreadArchived];
/// Ever less of each turn, for one that is too large for a reply.
const VIEWS: [&str; 3] = ["full", "summary", "notLoaded"];

#[derive(Clone, Copy)]
enum Wanted {
    Latest(i64),
    From(i64),
    /// Those that are shown, now that no other process can change them any more.
    Confirmed,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PageRequest<'a> {
    thread_id: &'a str,
    cursor: Option<String>,
    limit: i64,
    items_view: &'static str,
}

/// Has the latest `turns` in the transcript.
pub async fn refresh(conversation: &Handle, turns: i64) -> Result<()> {
    Box::pin(read(conversation, Wanted::Latest(turns))).await
}

/// Has the turns from the position `first` on in the transcript, as far as there are any.
pub async fn extend(conversation: &Handle, first: i64) -> Result<()> {
    Box::pin(read(conversation, Wanted::From(first))).await
}

/// For a thread that has just been resumed, before anything is done in it. Until then, another process may have had it.
pub async fn after_resume(host: &Arc<Context>, key: Key) -> Result<()> {
    let Some(address) = host.read(|state| state.address_of(key).cloned()) else { return Ok(()) };
    Box::pin(read(&Handle::new(host, address), Wanted::Confirmed)).await
}

/// Also replaces what another process has outdated.
async fn read(conversation: &Handle, wanted: Wanted) -> Result<()> {
    let turn = conversation.read(|it| it.turn_to_read.clone())?;
    let _turn = turn.lock().await;
    let Some(thread_id) = conversation.read(|it| it.record.thread_id().map(String::from))? else {
        return conversation.change(|it| it.transcript.add_page(HistoryPage::default(), true));
    };
    // Reading twice does no harm, and a window that opens just as the server is lost should not fail for that.
    match try_to_read(conversation, &thread_id, wanted).await {
        Err(error) if error.code == Code::ServerExited => try_to_read(conversation, &thread_id, wanted).await,
        outcome => outcome,
    }
}

async fn try_to_read(conversation: &Handle, thread_id: &str, wanted: Wanted) -> Result<()> {
    let Handle { host, address, .. } = conversation;
    // On an older Codex, a thread is archived for a moment as it is unloaded.
    host.until(|state| !state.is_leaving(thread_id)).await;
    // Only while the server has the thread loaded does Codex keep other processes out of it.
    let may_have_changed = matches!(wanted, Wanted::Confirmed) || !conversation.is_loaded();
    let read_turns = async {
        let mut first_shown = None;
        if may_have_changed && is_outdated(conversation, thread_id).await? {
            let replace = |it: &mut Conversation, page: HistoryPage<'_>| {
                it.transcript.replace_latest(page, it.thread.is_some());
                std::mem::take(&mut it.history_as_shown).cancel();
            };
            read_what_fits(conversation, &mut PageRequest::latest(thread_id, PAGE_TURNS), replace).await?;
            first_shown = host.read(|state| state.bridge(address.bridge).map(|it| it.first_shown(&address.id)))?;
        }
        let first = match wanted {
            Wanted::From(first) => first,
            Wanted::Latest(turns) => conversation.read(|it| it.transcript.end() - turns)?,
            Wanted::Confirmed => conversation.read(|it| it.transcript.start())?,
        };
        read_back_to(conversation, thread_id, first.min(first_shown.unwrap_or(first))).await?;
        read_agents(conversation).await
    };
    let read_queue = async { if may_have_changed { read_queue(conversation, thread_id).await } else { Ok(()) } };
    tokio::try_join!(read_turns, read_queue).map(drop)
}

async fn read_queue(conversation: &Handle, thread_id: &str) -> Result<()> {
    let connection = lifecycle::connect(&conversation.host).await?;
    if let Some(key) = conversation.thread() {
        return match queue::look_again(&connection, key).await {
            Err(error) if error.code == Code::ThreadReleased => Ok(()),
            outcome => outcome,
        };
    }
    let queue = queue::list(&connection, thread_id.into()).await?;
    conversation.change(|it| it.thread.is_none().then(|| it.show_queue(queue))).map(drop)
}

async fn is_outdated(conversation: &Handle, thread_id: &str) -> Result<bool> {
    if conversation.read(|it| it.transcript.latest_id().is_none() && it.transcript.earlier != Earlier::Nowhere)? {
        return Ok(true);
    }
    let request = PageRequest { items_view: "notLoaded", ..PageRequest::latest(thread_id, 1) };
    let compare = |it: &mut Conversation, page: HistoryPage<'_>| it.transcript.is_outdated_by(&page);
    Ok(read_page(conversation, &request, compare).await?.unwrap_or(false))
}

async fn read_back_to(conversation: &Handle, thread_id: &str, first: i64) -> Result<()> {
    let mut request = PageRequest::latest(thread_id, PAGE_TURNS);
    let size_before = conversation.read(|it| it.transcript.size())?;
    loop {
        let (earlier, missing, size) = conversation
            .read(|it| (it.transcript.earlier.clone(), it.transcript.start() - first, it.transcript.size()))?;
        request.cursor = match &earlier {
            _ if missing <= 0 || size > size_before + ENOUGH_BYTES => return Ok(()),
            Earlier::Nowhere => return Ok(()),
            Earlier::FromTheEnd => None,
            Earlier::At(cursor) => Some(cursor.clone()),
        };
        let asked_at = earlier.clone();
        // The oldest turns may have been dropped meanwhile, and the page would then leave a gap.
        let add = move |it: &mut Conversation, page: HistoryPage<'_>| {
            (it.transcript.earlier == asked_at).then(|| it.transcript.add_page(page, it.thread.is_some()));
        };
        read_what_fits(conversation, &mut request, add).await?;
        if request.cursor.is_some() && conversation.read(|it| it.transcript.earlier == earlier)? {
            return Err(Error::new(Code::ServerError, "Codex gave the same page of the history twice."));
        }
    }
}

async fn read_agents(conversation: &Handle) -> Result<()> {
    let read_agent = async |agent_id: String| {
        let id = agent_id.clone();
        let add = move |it: &mut Conversation, page: HistoryPage<'_>| it.transcript.add_agent_page(&id, page);
        read_what_fits(conversation, &mut PageRequest::latest(&agent_id, 1), add).await
    };
    // The conversation is of use without them.
    join_all(conversation.read(|it| it.transcript.unknown_agents())?.into_iter().map(read_agent)).await;
    Ok(())
}

/// If the reply is too large, it lowers the request's `limit`, and then asks for less of the one turn.
async fn read_what_fits(
    conversation: &Handle,
    request: &mut PageRequest<'_>,
    add: impl FnOnce(&mut Conversation, HistoryPage<'_>) + Clone + Send + 'static,
) -> Result<()> {
    let mut view = 0;
    loop {
        request.items_view = VIEWS[view];
        match read_page(conversation, request, add.clone()).await {
            Ok(Some(())) => return Ok(()),
            Ok(None) => return conversation.change(|it| add(it, HistoryPage::default())),
            Err(error) if error.code != Code::MessageTooLarge || error.exit.is_some() => return Err(error),
            Err(_) if request.limit > 1 => request.limit = (request.limit / 4).max(1),
            Err(_) if view + 1 < VIEWS.len() => view += 1,
            Err(error) => return Err(error),
        }
    }
}

/// `None` if Codex has nothing of the thread.
async fn read_page<T: Send + 'static>(
    conversation: &Handle,
    request: &PageRequest<'_>,
    take: impl FnOnce(&mut Conversation, HistoryPage<'_>) -> T + Clone + Send + 'static,
) -> Result<Option<T>> {
    let (connection, address) = (lifecycle::connect(&conversation.host).await?, conversation.address.clone());
    // As the reply is read, so that it falls in its place among the notifications.
    let on_reply = move |state: &mut State, reply: &RawValue| {
        let page = decode(reply).ok_or_else(|| Error::new(Code::ServerError, "Codex's history cannot be read."))?;
        Ok(state.change_conversation(&address, |conversation| take(conversation, page)))
    };
    match connection.send(TurnsList::METHOD, &json!(request), connection.options(Lane::Normal), on_reply).await {
        Err(error) if error.is_refusal(&NOT_STORED) => Ok(None),
        outcome => outcome,
    }
}

impl<'a> PageRequest<'a> {
    fn latest(thread_id: &'a str, limit: i64) -> Self {
        Self { thread_id, cursor: None, limit, items_view: VIEWS[0] }
    }
}
