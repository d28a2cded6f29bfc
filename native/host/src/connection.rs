//! Requests to one particular server. None is ever carried over to the next, so no prompt is sent twice.

use std::sync::Arc;
use std::time::Duration;

use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::sync::{SetOnce, oneshot};
use tokio_util::sync::CancellationToken;

use crate::error::{Code, Error, Result};
use crate::host::Shared;
use crate::process::Reason;
use crate::state::{Fate, Link, Settle, State};
use crate::wire::Lane;

const MAX_PAGES: usize = 1000;

#[derive(Clone)]
pub struct Connection {
    pub host: Arc<Shared>,
    generation: u64,
    fate: Arc<SetOnce<Fate>>,
}

#[derive(Debug)]
pub struct Terms {
    pub lane: Lane,
    pub timeout: Duration,
    pub cancelled: CancellationToken,
}

impl Connection {
    pub fn to(host: &Arc<Shared>, link: &Link) -> Self {
        Self { host: host.clone(), generation: link.generation, fate: link.fate.clone() }
    }

    /// The server that is there now, in whatever phase.
    pub fn current(host: &Arc<Shared>) -> Option<Self> {
        host.peek(|state| state.link.as_ref().map(|link| Self::to(host, link)))
    }

    pub fn link<'a>(&self, state: &'a mut State) -> Option<&'a mut Link> {
        state.link.as_mut().filter(|link| link.generation == self.generation)
    }

    /// False once this server is gone.
    pub fn is(&self, state: &State, holds: impl FnOnce(&Link) -> bool) -> bool {
        state.link.as_ref().is_some_and(|link| link.generation == self.generation && holds(link))
    }

    pub async fn ended(&self) -> &Fate {
        self.fate.wait().await
    }

    /// Fails with the server's loss, if that comes first.
    pub async fn while_alive<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        tokio::select! {
            biased;
            value = work => Ok(value),
            fate = self.ended() => Err(fate.error.clone()),
        }
    }

    pub fn stop(&self, reason: Reason, cause: Option<Error>) {
        self.host.with(|state| {
            if self.link(state).is_some() {
                state.stop_server(reason, cause);
            }
        });
    }

    /// The server can no longer be trusted to do as it is told.
    pub fn replace(&self, because: &str) {
        let cause = Error::new(Code::ServerExited, format!("Codex was stopped because {because}."));
        self.stop(Reason::Failed, Some(cause));
    }

    pub fn terms(&self, lane: Lane) -> Terms {
        Terms { lane, timeout: self.host.options.request_timeout(), cancelled: CancellationToken::new() }
    }

    pub async fn request(&self, method: &str, params: Value) -> Result<Value> {
        self.request_in(Lane::Normal, method, params).await
    }

    pub async fn request_in(&self, lane: Lane, method: &str, params: Value) -> Result<Value> {
        let parse = |_: &mut State, result: &RawValue| Ok(serde_json::from_str(result.get()).unwrap_or_default());
        self.exchange(method, params, self.terms(lane), parse).await
    }

    /// The `data` of every page.
    pub async fn pages(&self, lane: Lane, method: &str, mut params: Value) -> Result<Vec<Value>> {
        let mut rows = Vec::new();
        for _ in 0..MAX_PAGES {
            let page = self.request_in(lane, method, params.clone()).await?;
            rows.extend(page["data"].as_array().into_iter().flatten().cloned());
            match page["nextCursor"].as_str() {
                None => return Ok(rows),
                Some(cursor) if params["cursor"] == cursor => break,
                Some(cursor) => params["cursor"] = json!(cursor),
            }
        }
        Err(Error::new(Code::ServerError, format!("Codex never reached the last page of {method}.")))
    }

    /// `on_result` runs as the response is read, before the next line.
    ///
    /// A cancelled request that was sent keeps its place in the window, and its reply is still awaited for a while.
    pub async fn exchange<T: Send + 'static>(
        &self,
        method: &str,
        params: Value,
        Terms { lane, timeout, cancelled }: Terms,
        on_result: impl FnOnce(&mut State, &RawValue) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        if cancelled.is_cancelled() {
            return Err(Error::aborted());
        }
        let (sender, mut reply) = oneshot::channel();
        let name = method.to_owned();
        let settle: Settle = Box::new(move |state, outcome| {
            let outcome = outcome.map_err(|rpc| Error::refused(&name, rpc));
            let _ = sender.send(outcome.and_then(|result| on_result(state, result)));
        });
        let id = match self
            .host
            .with(|state| self.link(state).map(|link| link.requests.send(lane, method, &params, settle)))
        {
            Some(Some(id)) => id,
            Some(None) => return Err(Error::new(Code::Overloaded, "Too many requests are queued. Await some first.")),
            None => return Err(self.ended().await.error.clone()),
        };
        drop(params);
        tracing::debug!(method, id, "request");
        let _forget = self.host.finally(|state| {
            if let Some(link) = self.link(state) {
                drop(link.requests.recall(id).or_else(|| link.requests.settle(id)));
            }
        });

        let outcome = tokio::select! {
            biased;
            outcome = self.host.within(timeout, &mut reply) => outcome,
            () = cancelled.cancelled() => {
                if self.host.peek(|state| self.link(state).and_then(|link| link.requests.recall(id))).is_some() {
                    return Err(Error::aborted());
                }
                self.host.within(self.host.options.request_timeout(), &mut reply).await
            }
        };
        match outcome {
            Some(Ok(outcome)) => outcome,
            Some(Err(_)) => Err(self.ended().await.error.clone()),
            None => {
                self.host.with(|state| self.link(state).map(|link| link.needs_probe = true));
                Err(Error::timeout(method, timeout))
            }
        }
    }
}

impl Error {
    pub(crate) fn timeout(method: &str, time: Duration) -> Self {
        let message = format!(
            "Codex did not answer {method} within {} ms. It may still act on it. If it needs longer, raise \
             requestTimeoutMs.",
            time.as_millis()
        );
        Self::new(Code::Timeout, message)
    }
}
