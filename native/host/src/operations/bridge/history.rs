//! Reads what Codex has stored of a conversation. That needs no resume, whose time grows with the history's length, and
//! which needs a login, takes the thread's lock and starts its MCP servers.

use futures_util::future::join_all;
use serde_json::json;
use serde_json::value::RawValue;

use super::handle::Handle;
use crate::base::{Code, Error, Result};
use crate::bridge::Conversation;
use crate::codex::Refusal;
use crate::codex::requests::{Request, TurnsList};
use crate::operations::{lifecycle, queue};
use crate::state::State;
use crate::transcript::{Earlier, HistoryPage, PAGE_TURNS};
use crate::wire::{Lane, decode};

/// Turns can be large, and then fewer of them have to do.
const ENOUGH_BYTES: usize = 16 << 20;
const NOT_STORED: [Refusal; 3] = [Refusal::ThreadNotFound, Refusal::NoRollout, Refusal::ThreadArchived];

#[derive(Clone, Copy)]
enum Wanted {
    Latest(i64),
    From(i64),
}

/// Has the latest `turns` in the transcript, and forgets what another process has outdated.
pub async fn refresh(conversation: &Handle, turns: i64) -> Result<()> {
    Box::pin(read(conversation, Wanted::Latest(turns))).await
}

/// Has the turns from the position `first` on in the transcript, as far as there are any.
pub async fn extend(conversation: &Handle, first: i64) -> Result<()> {
    Box::pin(read(conversation, Wanted::From(first))).await
}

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
    // On an older Codex, a thread is archived for a moment as it is unloaded.
    conversation.host.until(|state| !state.is_leaving(thread_id)).await;
    let turns = match wanted {
        Wanted::From(first) => return read_back_to(conversation, thread_id, first).await,
        Wanted::Latest(turns) => turns,
    };
    let read_turns = async {
        if conversation.thread().is_none() && is_outdated(conversation, thread_id).await? {
            conversation.change(|it| it.thread.is_none().then(|| it.transcript.clear()))?;
        }
        read_back_to(conversation, thread_id, conversation.read(|it| it.transcript.end() - turns)?).await
    };
    tokio::try_join!(read_turns, read_queue(conversation, thread_id)).map(drop)
}

/// While the conversation has a thread, notifications keep its queue up to date.
async fn read_queue(conversation: &Handle, thread_id: &str) -> Result<()> {
    if conversation.thread().is_none() {
        let queue = queue::list(&lifecycle::connect(&conversation.host).await?, thread_id.into()).await?;
        conversation.change(|it| it.thread.is_none().then(|| it.show_queue(queue)))?;
    }
    Ok(())
}

async fn is_outdated(conversation: &Handle, thread_id: &str) -> Result<bool> {
    let Some(known) = conversation.read(|it| it.transcript.latest_id().map(String::from))? else { return Ok(true) };
    match lifecycle::connect(&conversation.host).await?.request(TurnsList::latest(thread_id.into())).await {
        Err(error) if error.is_refusal(&NOT_STORED) => Ok(false),
        page => Ok(page?.data.first().is_none_or(|latest| latest.id != known)),
    }
}

async fn read_back_to(conversation: &Handle, thread_id: &str, first: i64) -> Result<()> {
    let (mut limit, size_before) = (PAGE_TURNS, conversation.read(|it| it.transcript.size())?);
    loop {
        let (earlier, missing, size) = conversation
            .read(|it| (it.transcript.earlier.clone(), it.transcript.start() - first, it.transcript.size()))?;
        let cursor = match &earlier {
            _ if missing <= 0 || size > size_before + ENOUGH_BYTES => break,
            Earlier::Nowhere => break,
            Earlier::FromTheEnd => None,
            Earlier::At(cursor) => Some(cursor.clone()),
        };
        let asked_at = earlier.clone();
        // The oldest turns may have been dropped meanwhile, and the page would then leave a gap.
        let add = move |it: &mut Conversation, page: HistoryPage<'_>| {
            (it.transcript.earlier == asked_at).then(|| it.transcript.add_page(page, it.thread.is_some()));
        };
        match read_page(conversation, (thread_id, cursor.clone(), limit), add).await {
            Err(error) if error.code == Code::MessageTooLarge && error.exit.is_none() && limit > 1 => limit /= 4,
            Ok(()) if cursor.is_some() && conversation.read(|it| it.transcript.earlier == earlier)? => {
                return Err(Error::new(Code::ServerError, "Codex gave the same page of the history twice."));
            }
            outcome => outcome?,
        }
        limit = limit.max(1);
    }
    let read_agent = async |agent_id: String| {
        let id = agent_id.clone();
        let add = move |it: &mut Conversation, page: HistoryPage<'_>| it.transcript.add_agent_page(&id, page);
        read_page(conversation, (&agent_id, None, 1), add).await
    };
    // The conversation is of use without them.
    join_all(conversation.read(|it| it.transcript.unknown_agents())?.into_iter().map(read_agent)).await;
    Ok(())
}

async fn read_page(
    conversation: &Handle,
    (thread_id, cursor, limit): (&str, Option<String>, i64),
    add: impl FnOnce(&mut Conversation, HistoryPage<'_>) + Clone + Send + 'static,
) -> Result<()> {
    let connection = lifecycle::connect(&conversation.host).await?;
    let params = json!({ "threadId": thread_id, "cursor": cursor, "limit": limit, "itemsView": "full" });
    let (address, add_nothing) = (conversation.address.clone(), add.clone());
    // As the reply is read, so that it falls in its place among the notifications.
    let on_reply = move |state: &mut State, reply: &RawValue| {
        let page = decode(reply).ok_or_else(|| Error::new(Code::ServerError, "Codex's history cannot be read."))?;
        state.change_conversation(&address, |conversation| add(conversation, page));
        Ok(())
    };
    match connection.send(TurnsList::METHOD, &params, connection.options(Lane::Normal), on_reply).await {
        Err(error) if error.is_refusal(&NOT_STORED) => {
            conversation.change(|it| add_nothing(it, HistoryPage::default()))
        }
        outcome => outcome,
    }
}
