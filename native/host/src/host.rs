//! The handle that the app holds, and what its tasks share.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::runtime::Handle;
use tokio::sync::Notify;
use tokio::sync::futures::Notified;
use tokio_util::sync::CancellationToken;
use tracing::Dispatch;
use tracing::instrument::WithSubscriber;

use crate::approvals::Answer;
use crate::error::{Error, Result};
use crate::event::{Event, Key, Topic};
use crate::operations::{self, Call};
use crate::options::{Installation, Options};
use crate::process::Reason;
use crate::state::State;
use crate::trace::{self, ForApp};
use crate::{arguments, clock, runtime};

/// How often a deadline looks again while the clock stands still.
const PAUSED_POLL: Duration = Duration::from_millis(20);

/// No method blocks for longer than it takes to handle one read from the server. Dropping it closes the host.
pub struct Host(Arc<Shared>);

impl Host {
    /// Checks the options and starts no process. `ring` is called, from any thread, when there is a batch to take.
    pub fn new(options: &str, installation: &str, ring: impl Fn() + Send + Sync + 'static) -> Result<Self> {
        let (options, installation) = (Options::parse(options)?, arguments::parse::<Installation>(installation)?);
        let trace_for_app = Arc::<ForApp>::default();
        Ok(Self(Arc::new(Shared {
            tracing: trace::dispatch(&installation.trace, trace_for_app.clone())?,
            trace_for_app,
            options,
            installation,
            state: Mutex::new(State::new(clock::now())),
            changed: Notify::new(),
            ring: Box::new(ring),
            runtime: runtime::handle()?,
        })))
    }

    /// Turns `trace` events on or off.
    pub fn set_tracing(&self, is_wanted: bool) {
        self.0.trace_for_app.is_wanted.store(is_wanted, Ordering::Relaxed);
    }

    /// Calls start in the order submitted. Each ends in one `reply` or `failure` event that carries `call`.
    pub fn submit(&self, call: Key, name: String, thread: Key, arguments: String) {
        let cancelled = CancellationToken::new();
        self.0.peek(|state| state.calls.insert(call, cancelled.clone()));
        self.0.spawn(operations::run(Call { host: self.0.clone(), id: call, thread, cancelled }, name, arguments));
    }

    pub fn cancel(&self, call: Key) {
        if let Some(cancelled) = self.0.peek(|state| state.calls.get(&call).cloned()) {
            cancelled.cancel();
        }
    }

    /// Answers an `ask` event with `{ value }` or `{ error }`. False if it is unknown, settled or withdrawn.
    pub fn answer(&self, id: &str, answer: &str) -> bool {
        let answer = serde_json::from_str(answer)
            .unwrap_or_else(|error| Answer { value: Value::Null, error: Some(error.to_string()) });
        self.0.with(|state| state.answer(id, answer))
    }

    /// A JSON array of events.
    pub fn take_batch(&self) -> String {
        let (batch, was_paused) = self.0.peek(|state| (state.outbox.take_batch(), state.clock.is_paused()));
        if was_paused {
            self.0.with(|_| ());
        }
        batch
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        self.0.with(|state| {
            state.is_closed = true;
            state.stop_server(Reason::Closed, None);
            state.withdraw(|_| true, None);
        });
    }
}

pub(crate) struct Shared {
    pub options: Options,
    pub installation: Installation,
    state: Mutex<State>,
    changed: Notify,
    ring: Box<dyn Fn() + Send + Sync>,
    runtime: Handle,
    tracing: Dispatch,
    trace_for_app: Arc<ForApp>,
}

impl Shared {
    /// Changes the state, and wakes whoever that concerns.
    pub fn with<T>(self: &Arc<Self>, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state.lock();
        let value = tracing::dispatcher::with_default(&self.tracing, || change(&mut state));
        for record in self.trace_for_app.records.lock().drain(..) {
            state.outbox.push(&Event::Trace { record: &record });
        }
        state.settle(clock::now());
        let (should_ring, chores) = (state.outbox.bell.should_ring(Instant::now()), std::mem::take(&mut state.chores));
        drop(state);
        if should_ring {
            (self.ring)();
        }
        for chore in chores {
            self.spawn(operations::do_chore(self.clone(), chore));
        }
        self.changed.notify_waiters();
        value
    }

    /// For reading, and for changes that nobody waits on.
    pub fn peek<T>(&self, look: impl FnOnce(&mut State) -> T) -> T {
        look(&mut self.state.lock())
    }

    pub fn changed(&self) -> Notified<'_> {
        self.changed.notified()
    }

    pub async fn until(&self, holds: impl Fn(&State) -> bool) {
        loop {
            let changed = self.changed();
            if self.peek(|state| holds(state)) {
                return;
            }
            changed.await;
        }
    }

    pub fn now(&self) -> Duration {
        self.peek(|state| state.clock.read(clock::now()))
    }

    pub async fn sleep_until(&self, deadline: Duration) {
        while let Some(left) = deadline.checked_sub(self.now()).filter(|left| !left.is_zero()) {
            let is_paused = self.peek(|state| state.clock.is_paused());
            tokio::time::sleep(if is_paused { left.max(PAUSED_POLL) } else { left }).await;
        }
    }

    pub async fn sleep(&self, time: Duration) {
        self.sleep_until(self.now() + time).await;
    }

    /// `None` if the time runs out first.
    pub async fn within<T>(&self, time: Duration, work: impl Future<Output = T>) -> Option<T> {
        tokio::select! {
            biased;
            value = work => Some(value),
            () = self.sleep(time) => None,
        }
    }

    /// Asks one of the app's handlers. Dropping the future withdraws the question.
    pub async fn ask_app(self: &Arc<Self>, owner: Key, topic: Topic, details: &Value) -> Answer {
        let (id, answer) = self.with(|state| state.send_errand(owner, topic, details));
        let _withdraw = self.finally(move |state| state.drop_errand(&id));
        answer.await.unwrap_or_default()
    }

    /// Makes a change when the returned guard goes, however that happens.
    pub fn finally<F: FnOnce(&mut State)>(self: &Arc<Self>, change: F) -> Finally<F> {
        Finally { host: self.clone(), change: Some(change) }
    }

    pub fn spawn(self: &Arc<Self>, task: impl Future<Output = ()> + Send + 'static) {
        let host = self.clone();
        self.runtime.spawn(async move { host.catching(task).await }.with_subscriber(self.tracing.clone()));
    }

    /// After a panic the state may be anything, so the server is replaced.
    pub async fn catching<T>(self: &Arc<Self>, work: impl Future<Output = T>) -> Result<T> {
        AssertUnwindSafe(work).catch_unwind().await.map_err(|_| {
            self.with(|state| state.stop_server(Reason::Failed, Some(Error::panicked())));
            Error::panicked()
        })
    }
}

pub(crate) struct Finally<F: FnOnce(&mut State)> {
    host: Arc<Shared>,
    change: Option<F>,
}

impl<F: FnOnce(&mut State)> Drop for Finally<F> {
    fn drop(&mut self) {
        if let Some(change) = self.change.take() {
            self.host.with(change);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use serde_json::json;

    use super::*;
    use crate::error::Code;

    #[test]
    fn a_panic_fails_its_work_and_the_host_goes_on() {
        let options = json!({ "clientInfo": { "name": "test", "version": "1" } });
        let installation =
            json!({ "packageDir": "", "guardian": "", "execPath": "", "isElectron": false, "trace": {} });
        let (ring, rung) = mpsc::channel();
        let host = Host::new(&options.to_string(), &installation.to_string(), move || _ = ring.send(())).unwrap();

        let outcome: Result<()> = host.0.runtime.block_on(host.0.catching(async { panic!("a bug") }));
        assert_eq!(outcome.unwrap_err().code, Code::Internal);

        host.submit(1, "stop".into(), 0, "null".into());
        rung.recv_timeout(Duration::from_secs(30)).unwrap();
        assert_eq!(host.take_batch(), r#"[{"type":"reply","call":1,"result":null}]"#);
    }
}
