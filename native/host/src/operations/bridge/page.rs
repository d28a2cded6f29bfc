//! Takes a page's message to its operation, and the outcome back.

use serde::Deserialize;
use serde_json::{Value, json};
use ts_rs::TS;

use super::handle::Handle;
use super::{WindowAddress, actions, file, history, listing, messages, permission};
use crate::base::{Code, Error, Result};
use crate::bridge::{Address, Bridge, ClientCall, ConversationCall, PageCall, PageMessage, Saving, View, Window};
use crate::operations::{Call, account, requests};
use crate::permissions::Mode;
use crate::state::{Hold, State};
use crate::transcript::PAGE_TURNS;

#[derive(Deserialize, TS)]
pub struct FromPage {
    from: WindowAddress,
    message: String,
}

/// It ends once the page has been sent the reply, behind the patches that show the outcome.
pub async fn receive(call: &Call, FromPage { from, message }: FromPage) -> Result<()> {
    call.mark_for_window();
    let host = &call.host;
    let (id, outcome) = match PageMessage::read(&{ message }) {
        Ok(PageMessage { call: PageCall::Confirm, .. }) => {
            return host.update(|it| from.window(it).map(Window::confirm));
        }
        Ok(PageMessage { call: PageCall::Leave, .. }) => return super::detach(call, from).await,
        Ok(PageMessage { id, call: page_call }) => (id, perform(call, &from, page_call).await),
        Err((id, error)) => (id.ok_or_else(|| error.clone())?, Err(error)),
    };
    let reply = match outcome {
        Ok(result) => json!({ "id": id, "result": result }),
        Err(Error { code, message, .. }) => json!({ "id": id, "error": { "code": code, "message": message } }),
    };
    let is_stalled = |bridge: &Bridge| bridge.windows.get(&from.window).is_some_and(Window::is_stalled);
    host.until(|state| !state.bridge(from.bridge).is_ok_and(is_stalled)).await;
    host.update(|state| state.update_window(from.bridge, from.window, Some(&reply.to_string())));
    Ok(())
}

async fn perform(call: &Call, from: &WindowAddress, page_call: PageCall) -> Result<Value> {
    let host = &call.host;
    if host.read(|state| state.is_bridge_closing(from.bridge)) {
        return Err(Bridge::closed());
    }
    file::load(host, from.bridge).await?;
    let _in_use = host.hold(Hold::IdleStop);
    let outcome = match page_call {
        PageCall::Client(client_call) => Box::pin(on_client(call, from, client_call)).await,
        PageCall::Conversation { view, call: action } => Box::pin(on_conversation(call, from, view, action)).await,
        PageCall::Confirm | PageCall::Leave => Ok(Value::Null),
    };
    // What the page is told has happened survives a kill. A failure to save is reported, and does not undo it.
    if host.read(|state| state.bridge(from.bridge).is_ok_and(|it| it.saving == Saving::Now || it.is_being_saved())) {
        let _ = file::save(host, from.bridge).await;
    }
    outcome
}

async fn on_client(call: &Call, from: &WindowAddress, client_call: ClientCall) -> Result<Value> {
    let host = &call.host;
    let listed = |id: String| {
        host.read(|state| state.bridge(from.bridge)?.listed(&id).map(drop))?;
        Ok::<_, Error>(Handle::new(host, Address { bridge: from.bridge, id }))
    };
    Ok(match client_call {
        ClientCall::Create { cwd, mode, model } => {
            let wanted = (cwd.0, mode.unwrap_or(Mode::AskForApproval), model.map(|model| model.0).unwrap_or_default());
            json!(listing::create(host, from, wanted).await?)
        }
        ClientCall::Open { id, view, turns } => json!(open(&listed(id.0)?, from, view, turns.into()).await?),
        ClientCall::Archive { id } => json!(in_order(&listed(id.0)?, listing::archive).await?),
        ClientCall::Unarchive { id } => json!(in_order(&listed(id.0)?, listing::unarchive).await?),
        ClientCall::Delete { id } => json!(in_order(&listed(id.0)?, listing::delete).await?),
        ClientCall::Models => json!(requests::models(call, ()).await?),
        ClientCall::AllowedModes => json!(account::allowed_modes(call, ()).await?),
    })
}

async fn on_conversation(call: &Call, from: &WindowAddress, view: u32, action: ConversationCall) -> Result<Value> {
    use ConversationCall as Action;
    let host = &call.host;
    let id = host.update_quietly(|state| from.view(state, view).map(|view| view.conversation.clone()))?;
    let it = &Handle::new(host, Address { bridge: from.bridge, id });
    if matches!(action, Action::Close) {
        return host.update(|state| from.close_view(state, view)).map(|()| Value::Null);
    }
    let _in_use = it.count(|conversation| &mut conversation.calls)?;
    // These wait for no other call, or take their turn by themselves.
    let action = match action {
        Action::Send { input, options, number } => {
            let it = &it.interruptible()?;
            let send = (number, it.interrupted.clone());
            host.update_quietly(|state| from.view(state, view).map(|view| view.sends.insert(call.id, send)))?;
            let _listed = host.finally(|state| drop(from.view(state, view).map(|view| view.sends.remove(&call.id))));
            return Ok(json!(messages::send(it, call, input, options.into_map()).await?));
        }
        Action::AbortSend { number } => {
            return Ok(json!(host.update(|state| from.view(state, view).map(|view| view.abort_send(number)))?));
        }
        Action::Queue { input } => return Ok(json!(messages::enqueue(&it.interruptible()?, input).await?)),
        Action::StartQueue => return Ok(json!(messages::start_queue(&it.interruptible()?).await?)),
        Action::InterruptTurn { id } => return Ok(json!(messages::interrupt_turn(it, id.0).await?)),
        Action::Interrupt => return Ok(json!(messages::interrupt(it).await?)),
        Action::SetMode { mode } => return Ok(json!(permission::set_mode(it, from, mode).await?)),
        Action::StopCommand { process_id } => return Ok(json!(actions::stop_command(it, process_id.0).await?)),
        Action::LoadEarlier => return Ok(json!(load_earlier(it, from, view).await?)),
        Action::AnswerApproval { id, decision } => {
            let is_open = it.read(|conversation| conversation.check_decision(&id.0, &decision))??;
            return Ok(json!(is_open && host.update(|state| state.answer_for_page(&id.0, decision))));
        }
        Action::AnswerQuestion { id, answer } => {
            let is_open = it.read(|conversation| conversation.has_question(&id.0))?;
            return Ok(json!(is_open && host.update(|state| state.answer_for_page(&id.0, answer))));
        }
        action => action,
    };
    let _turn = it.turn_to_change().await?;
    Ok(match action {
        Action::Steer { input } => json!(messages::steer(it, input).await?),
        Action::Unqueue { id } => json!(messages::unqueue(it, &id.0).await?),
        Action::SetModel { model, effort } => {
            json!(actions::change_settings(it, json!({ "model": model, "effort": effort })).await?)
        }
        Action::SetCollaborationMode { mode } => {
            json!(actions::change_settings(it, json!({ "collaborationMode": { "mode": mode } })).await?)
        }
        Action::Fork { before_turn_id } => json!(listing::fork(it, before_turn_id.map(|id| id.0)).await?),
        Action::Revert { before_turn_id } => json!(actions::revert(it, before_turn_id.0).await?),
        Action::Rename { title } => json!(listing::rename(it, title.0).await?),
        Action::Archive => json!(listing::archive(it).await?),
        _ => Value::Null,
    })
}

async fn in_order<T>(conversation: &Handle, change: impl AsyncFnOnce(&Handle) -> Result<T>) -> Result<T> {
    let _turn = conversation.turn_to_change().await?;
    change(conversation).await
}

async fn open(conversation: &Handle, from: &WindowAddress, view: u32, turns: i64) -> Result<()> {
    let (host, turns) = (&conversation.host, turns.max(PAGE_TURNS));
    host.update(|state| from.window(state)?.add_view(view, &conversation.address.id))?;
    if let Err(error) = history::refresh(conversation, turns).await {
        return host.update(|state| from.close_view(state, view)).and(Err(error));
    }
    let first = conversation.read(|conversation| conversation.transcript.end() - turns)?;
    host.update_quietly(|state| from.view(state, view).map(|view| (view.first, view.is_ready) = (first, true)))
}

async fn load_earlier(conversation: &Handle, from: &WindowAddress, view: u32) -> Result<()> {
    let (host, (start, end)) =
        (&conversation.host, conversation.read(|it| (it.transcript.start(), it.transcript.end()))?);
    let first =
        host.update_quietly(|state| from.view(state, view).map(|view| view.first))?.clamp(start, end) - PAGE_TURNS;
    history::extend(conversation, first).await?;
    host.update_quietly(|state| from.view(state, view).map(|view| view.first = view.first.min(first)))
}

impl WindowAddress {
    fn window<'a>(&self, state: &'a mut State) -> Result<&'a mut Window> {
        state.bridge_mut(self.bridge)?.windows.get_mut(&self.window).ok_or_else(Bridge::closed)
    }

    fn view<'a>(&self, state: &'a mut State, number: u32) -> Result<&'a mut View> {
        let message = "This conversation is not open in this window. Open it again with client.open().";
        self.window(state)?.views.get_mut(&number).ok_or_else(|| Error::new(Code::ThreadReleased, message))
    }

    fn close_view(&self, state: &mut State, number: u32) -> Result<()> {
        if let Some(view) = self.window(state)?.views.shift_remove(&number) {
            state.bridge_mut(self.bridge)?.remember(&view.conversation);
        }
        Ok(())
    }
}
