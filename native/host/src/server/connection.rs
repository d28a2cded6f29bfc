//! Requests to one particular server. None is ever carried over to the next, so no prompt is sent twice.

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::sync::{SetOnce, oneshot};
use tokio_util::sync::CancellationToken;

use super::Context;
use super::traced_request::TracedRequest;
use crate::base::{Code, Error, Reason, Result};
use crate::codex::Refusal;
use crate::codex::requests::{Page, Request};
use crate::recording::Stream;
use crate::state::{Server, ServerEnd, Settle, State, Unload};
use crate::wire::{Lane, NoResult};

const MAX_PAGES: usize = 1000;
/// After each refusal for overload in a row. They add up to about five seconds.
const OVERLOAD_PAUSES_MS: [u64; 9] = [10, 20, 40, 80, 160, 320, 640, 1280, 2560];

/// Takes a reply. Its type is erased, or the addon would hold a copy of the code that waits for every kind of request.
type Reader = Box<dyn FnOnce(&mut State, &RawValue) -> Result<Box<dyn Any + Send>> + Send>;

#[derive(Clone)]
pub struct Connection {
    pub host: Arc<Context>,
    generation: u64,
    end: Arc<SetOnce<ServerEnd>>,
}

#[derive(Debug)]
pub struct SendOptions {
    pub lane: Lane,
    pub timeout: Duration,
    pub cancelled: CancellationToken,
    /// Takes a result that comes after the timeout.
    pub on_late: Option<fn(&mut State, &RawValue)>,
}

impl Connection {
    pub fn to(host: &Arc<Context>, server: &Server) -> Self {
        Self { host: host.clone(), generation: server.generation, end: server.end.clone() }
    }

    /// The server that is there now, in whatever phase.
    pub fn current(host: &Arc<Context>) -> Option<Self> {
        host.read(|state| state.server().map(|server| Self::to(host, server)))
    }

    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// `None` unless the server is ready.
    pub fn codex_version(&self) -> Option<String> {
        self.read(|server| server.info().map(|info| info.codex_version.clone()))
    }

    /// `None` once this server is gone.
    pub fn server<'a>(&self, state: &'a State) -> Option<&'a Server> {
        state.server().filter(|server| server.generation == self.generation)
    }

    pub fn server_mut<'a>(&self, state: &'a mut State) -> Option<&'a mut Server> {
        state.server_mut().filter(|server| server.generation == self.generation)
    }

    /// The default once this server is gone.
    pub fn read<T: Default>(&self, look: impl FnOnce(&Server) -> T) -> T {
        self.host.read(|state| self.server(state).map(look).unwrap_or_default())
    }

    pub fn update<T>(&self, change: impl FnOnce(&mut Server) -> T) -> Option<T> {
        self.host.update(|state| self.server_mut(state).map(change))
    }

    pub fn update_quietly<T>(&self, change: impl FnOnce(&mut Server) -> T) -> Option<T> {
        self.host.update_quietly(|state| self.server_mut(state).map(change))
    }

    /// Also ends once this server is gone.
    pub async fn until(&self, holds: impl Fn(&Server) -> bool) {
        self.host.until(|state| self.server(state).is_none_or(&holds)).await;
    }

    pub async fn ended(&self) -> &ServerEnd {
        self.end.wait().await
    }

    /// Fails with the server's loss, if that comes first.
    pub async fn while_alive<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        tokio::select! {
            biased;
            end = self.ended() => Err(end.error.clone()),
            value = work => Ok(value),
        }
    }

    /// Meanwhile the state follows whether these threads have been closed, and nothing else resumes or unloads them.
    pub async fn while_unloading<T>(&self, ids: &[String], work: impl Future<Output = T>) -> T {
        self.until(|server| !ids.iter().any(|id| server.unloads.contains_key(id))).await;
        self.update_quietly(|server| server.unloads.extend(ids.iter().map(|id| (id.clone(), Unload::Awaited))));
        let _over = self.host.finally(|state| {
            self.server_mut(state).into_iter().for_each(|server| server.unloads.retain(|id, _| !ids.contains(id)));
        });
        work.await
    }

    pub fn stop(&self, reason: Reason, cause: Option<Error>) {
        self.host.update(|state| {
            if self.server(state).is_some() {
                state.stop_server(reason, cause);
            }
        });
    }

    /// The last resort, since it ends every thread's turn: the server is dead, or will not give up a thread's rights.
    pub fn replace(&self, because: &str) {
        if self.read(|server| !server.is_stopping()) {
            // What stands in brackets is quoted from Codex, and has no place in a trace.
            tracing::warn!(server = self.generation, because = because.split(" (").next(), "server given up");
        }
        let cause = Error::new(Code::ServerExited, format!("Codex was stopped because {because}."));
        self.stop(Reason::Failed, Some(cause));
    }

    pub fn record(&self, stream: Stream, bytes: &[u8]) {
        if let Some(recorder) = &self.host.recorder {
            recorder.bytes(self.generation, stream, bytes);
        }
    }

    pub fn options(&self, lane: Lane) -> SendOptions {
        let timeout = self.host.options.request_timeout();
        SendOptions { lane, timeout, cancelled: CancellationToken::new(), on_late: None }
    }

    pub async fn request<R: Request>(&self, request: R) -> Result<R::Reply> {
        self.send(R::METHOD, &request, self.options(R::LANE), |_, reply| read_reply(R::METHOD, reply)).await
    }

    /// The rows of every page.
    pub async fn pages<T, R>(&self, request: R) -> Result<Vec<T>>
    where
        T: DeserializeOwned + Send + 'static,
        R: Request<Reply = Page<T>>,
    {
        let (mut rows, mut params) = (Vec::new(), json!(request));
        for _ in 0..MAX_PAGES {
            let page: Page<T> =
                self.send(R::METHOD, &params, self.options(R::LANE), |_, reply| read_reply(R::METHOD, reply)).await?;
            rows.extend(page.data);
            match page.next_cursor {
                None => return Ok(rows),
                Some(cursor) if params["cursor"] == cursor => break,
                Some(cursor) => params["cursor"] = Value::String(cursor),
            }
        }
        Err(Error::new(Code::ServerError, format!("Codex never reached the last page of {}.", R::METHOD)))
    }

    /// `on_result` runs as the reply is read, before the next line. A request that Codex turns away for overload has
    /// done nothing, and is sent again.
    pub async fn send<T: Send + 'static>(
        &self,
        method: &str,
        params: &impl Serialize,
        options: SendOptions,
        on_result: impl FnOnce(&mut State, &RawValue) -> Result<T> + Clone + Send + 'static,
    ) -> Result<T> {
        let params = serde_json::to_string(params).map_err(|_| Error::panicked())?;
        let new_reader = move || -> Reader {
            let on_result = on_result.clone();
            Box::new(move |state, result| Ok(Box::new(on_result(state, result)?)))
        };
        let value = self.send_until_taken(method, &params, &options, Box::new(new_reader)).await?;
        value.downcast().map(|value| *value).map_err(|_| Error::panicked())
    }

    async fn send_until_taken(
        &self,
        method: &str,
        params: &str,
        options: &SendOptions,
        new_reader: Box<dyn Fn() -> Reader + Send>,
    ) -> Result<Box<dyn Any + Send>> {
        let mut pauses = OVERLOAD_PAUSES_MS.into_iter().map(Duration::from_millis);
        loop {
            let reader = new_reader();
            let outcome = self.send_once(method, params, options, reader).await;
            match pauses
                .next()
                .filter(|_| outcome.as_ref().is_err_and(|error| error.is_refusal(&[Refusal::Overloaded])))
            {
                Some(pause) => tokio::time::sleep(pause).await,
                None => return outcome,
            }
        }
    }

    /// A cancelled request that was sent keeps its place in the window, and its reply is still awaited for a while.
    async fn send_once(
        &self,
        method: &str,
        params: &str,
        &SendOptions { lane, timeout, ref cancelled, on_late }: &SendOptions,
        on_result: Reader,
    ) -> Result<Box<dyn Any + Send>> {
        if cancelled.is_cancelled() {
            return Err(Error::aborted());
        }
        let (sender, mut reply) = oneshot::channel();
        let (name, limit) = (method.to_owned(), self.host.options.max_message_bytes());
        let settle: Settle = Box::new(move |state, outcome| match outcome {
            Ok(result) if sender.is_closed() => on_late.into_iter().for_each(|on_late| on_late(state, result)),
            Ok(result) => drop(sender.send(on_result(state, result))),
            Err(NoResult::Refused(rpc)) => drop(sender.send(Err(Error::refused(&name, rpc)))),
            Err(NoResult::TooLarge) => drop(sender.send(Err(too_large(&name, limit)))),
        });
        let id = match self.update(|server| server.requests.send(lane, method, params, settle)) {
            Some(Some(id)) => id,
            Some(None) => return Err(Error::new(Code::Overloaded, "Too many requests are queued. Await some first.")),
            None => return Err(self.ended().await.error.clone()),
        };
        let mut traced = TracedRequest::new(self.generation, id, method, params);
        let _give_up = self
            .host
            .finally(|state| self.server_mut(state).into_iter().for_each(|server| server.requests.give_up(id)));

        let outcome = tokio::select! {
            biased;
            outcome = self.host.within(timeout, &mut reply) => outcome,
            never = traced.tell_if_slow() => match never {},
            () = cancelled.cancelled() => {
                if self.update_quietly(|server| server.requests.recall(id)) == Some(true) {
                    return Err(Error::aborted());
                }
                self.host.within(self.host.options.request_timeout(), &mut reply).await
            }
        };
        traced.end(match &outcome {
            Some(Ok(Ok(_))) => "answered",
            Some(Ok(Err(_))) => "refused",
            Some(Err(_)) => "lost",
            None => "timed out",
        });
        match outcome {
            Some(Ok(outcome)) => outcome,
            Some(Err(_)) => Err(self.ended().await.error.clone()),
            None => {
                self.update(|server| server.needs_probe = true);
                Err(Error::timeout(method, timeout))
            }
        }
    }
}

fn read_reply<T: DeserializeOwned>(method: &str, reply: &RawValue) -> Result<T> {
    serde_json::from_str(reply.get())
        .map_err(|error| Error::new(Code::ServerError, format!("Codex's reply to {method} cannot be read: {error}.")))
}

fn too_large(method: &str, limit: usize) -> Error {
    let message = format!(
        "The reply to {method} has more than {limit} bytes, and was dropped. Ask for less, as by reading a long history \
         page by page, or raise maxMessageBytes."
    );
    Error::new(Code::MessageTooLarge, message)
}
