//! A thread arrives on a server, and leaves it.

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::{Link, State};
use crate::approvals::Decision;
use crate::error::{Code, Error, Result};
use crate::event::{Event, Key};
use crate::permissions::{Echo, force_config};
use crate::threads::{History, Live, Meter, Origin};
use crate::wire::decode;

impl State {
    /// Returns the request to send.
    pub fn begin_opening(&mut self, key: Key, origin: &Origin) -> Result<(&'static str, Value)> {
        let thread = self.threads.usable(key)?;
        let (method, mut params, policy) = thread.spec.opening(origin);
        thread.live = Some(Live::new(policy));
        // Here the first generation of sub-agent tools can set any loaded thread to work, under that thread's rights.
        // This takes those tools away, and leaves the second generation.
        if !self.link.as_ref().is_some_and(Link::confines_agents) {
            force_config(&mut params, "agents", "max_depth", json!(0));
        }
        Ok((method, params))
    }

    /// Takes the response. A mode that was not kept leaves the thread open and in breach, for the caller to retire.
    pub fn opened(&mut self, key: Key, origin: &Origin, response: &RawValue) -> Result<()> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Opened {
            thread: Named,
            initial_turns_page: Option<Page>,
        }
        #[derive(Deserialize)]
        struct Page {
            data: Vec<Named>,
        }
        #[derive(Deserialize)]
        struct Named {
            id: String,
        }
        let is_expected =
            |opened: &Opened| !matches!(origin, Origin::Resume { thread_id } if *thread_id != opened.thread.id);
        let Some(Opened { thread: Named { id }, initial_turns_page }) = decode(response).filter(is_expected) else {
            return Err(Error::new(Code::ServerError, "Codex did not name the thread that it was asked to open."));
        };
        self.threads.bind(key, &id)?;
        let Some(thread) = self.threads.get_mut(key) else { return Ok(()) };
        let Some(live) = &mut thread.live else { return Ok(()) };
        live.is_open = true;
        let verdict = decode::<Echo>(response).unwrap_or_default().check(&live.sent);
        live.breach = live.breach.take().or(verdict.err());
        live.is_confirmed = live.breach.is_none();
        if matches!(origin, Origin::Start) {
            (thread.history, thread.latest_turn) = (History::Empty, None);
            live.meter = Meter::for_new_thread();
        } else {
            thread.history = History::Stored;
            let latest = initial_turns_page.and_then(|page| page.data.into_iter().next());
            if let Some(Named { id }) = latest.filter(|_| !live.has_had_turn()) {
                thread.latest_turn = Some(id);
            }
        }
        tracing::info!(parent: &thread.span, mode = %thread.spec.mode, "thread opened");
        self.announce(key);
        self.let_through(&id);
        Ok(())
    }

    /// An active turn fails with `loss`; without one it ends as interrupted.
    pub fn unload(&mut self, key: Key, loss: Option<&Error>) {
        self.withdraw(|prompt| prompt.owner == key, Some(&Decision::Decline));
        self.end_turn(key, loss.cloned().map_or(Ok(None), Err));
        self.finish_stopping(key, None);
        self.threads.unload(key);
    }

    pub fn forget(&mut self, key: Key) {
        self.unload(key, None);
        if let Some(thread) = self.threads.remove(key) {
            tracing::info!(parent: &thread.span, "thread released");
            self.mark_foreign(&thread.id);
        }
    }

    pub fn announce(&mut self, key: Key) {
        if let Some(thread) = self.threads.get(key) {
            let binding = thread.latest_turn.as_deref().map(|turn_id| thread.binding_at(turn_id));
            self.outbox.push(&Event::ThreadChanged { thread: key, id: &thread.id, mode: thread.spec.mode, binding });
        }
    }
}
