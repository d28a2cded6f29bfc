//! The handle that the app holds. It only passes messages, so none of its methods waits for the host's work.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use parking_lot::Mutex;
use serde_json::Value;
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

use crate::approvals::Answer;
use crate::base::{Key, Reason, Result, arguments, runtime};
use crate::events::{Batch, Interest, TurnLog};
use crate::launch::Options;
use crate::operations::{self, Call};
use crate::process::{RealSystem, System};
use crate::server::Context;

/// Calls and answers take effect in the order in which they are made. Dropping it closes the host.
pub struct Host {
    context: Arc<Context>,
    /// The calls that are not finished.
    calls: Arc<Mutex<HashMap<Key, CancellationToken>>>,
}

impl Host {
    /// Checks the options and starts no process. `wake` is called, from another thread, when there is a batch to take.
    pub fn new(options: &str, installation: &str, wake: impl Fn() + Send + Sync + 'static) -> Result<Self> {
        Self::on((Arc::new(RealSystem), runtime::handle()?), options, installation, Box::new(wake))
    }

    pub(crate) fn on(
        system: (Arc<dyn System>, Handle),
        options: &str,
        installation: &str,
        wake: Box<dyn Fn() + Send + Sync>,
    ) -> Result<Self> {
        let settings = (Options::parse(options)?, arguments::parse(installation)?);
        Ok(Self { context: Context::new(settings, system, wake, operations::start_follow_up)?, calls: Arc::default() })
    }

    /// Turns `trace` events on or off.
    pub fn set_tracing(&self, is_wanted: bool) {
        self.context.trace_for_app.is_wanted.store(is_wanted, Ordering::Relaxed);
    }

    /// Each call ends in one `reply` or `failure` event that carries `id`.
    pub fn submit(&self, id: Key, name: String, thread: Key, arguments: String) {
        let (call, calls) = (Call::new(&self.context, id, thread), self.calls.clone());
        calls.lock().insert(id, call.cancelled.clone());
        self.context.spawn(async move {
            operations::run(call, name, arguments).await;
            calls.lock().remove(&id);
        });
    }

    pub fn cancel(&self, call: Key) {
        if let Some(cancelled) = self.calls.lock().get(&call) {
            cancelled.cancel();
        }
    }

    /// Answers an `ask` event with `{ value }` or `{ error }`. False if it is unknown, settled or withdrawn.
    pub fn answer(&self, id: String, answer: String) -> bool {
        let was_open = self.context.outbox.claim_ask(&id);
        if was_open {
            self.later(move |host| {
                let answer = serde_json::from_str(&answer)
                    .unwrap_or_else(|error| Answer { value: Value::Null, error: Some(error.to_string()) });
                host.update(|state| state.answer(&id, answer));
            });
        }
        was_open
    }

    /// Says which of a thread's notifications the app listens to.
    pub fn set_interest(&self, thread: Key, interest: Interest) {
        if self.context.outbox.set_interest(thread, interest) {
            self.later(|host| host.update(|_| ()));
        }
    }

    /// A JSON array of events.
    pub fn take_batch(&self) -> String {
        self.hand_over(self.context.outbox.take_batch())
    }

    /// A batch that only tells how far each thread has got while nobody listened.
    pub fn catch_up(&self) -> String {
        self.hand_over(self.context.outbox.catch_up())
    }

    /// For each `turnBegan` event in turn, before the next batch is taken.
    pub fn claim_turn_log(&self) -> TurnLog {
        self.context.outbox.claim_turn_log().unwrap_or_default()
    }

    /// The same for each `largeReply` event. It is JSON, all in ASCII.
    pub fn claim_result(&self) -> impl AsRef<[u8]> + use<> {
        self.context.outbox.claim_result().unwrap_or_default()
    }

    fn hand_over(&self, Batch { json, was_full }: Batch) -> String {
        if was_full {
            self.later(|host| host.update(|_| ()));
        }
        json
    }

    fn later(&self, step: impl FnOnce(&Arc<Context>) + Send + 'static) {
        let host = self.context.clone();
        self.context.spawn(async move { step(&host) });
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        self.later(|host| {
            host.update(|state| {
                if state.server().is_some_and(|server| !server.is_stopping()) {
                    tracing::info!("app ending");
                }
                state.close();
                state.stop_server(Reason::Closed, None);
            });
        });
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;
    use std::time::Duration;

    use serde_json::json;

    use super::*;
    use crate::base::Code;

    fn new_host() -> (Host, mpsc::Receiver<()>) {
        let options = json!({ "clientInfo": { "name": "test", "version": "1" } });
        let installation =
            json!({ "packageDir": "", "guardian": "", "execPath": "", "isElectron": false, "trace": {} });
        let (wake, woken) = mpsc::channel();
        (Host::new(&options.to_string(), &installation.to_string(), move || _ = wake.send(())).unwrap(), woken)
    }

    fn expect_stop_reply(host: &Host, woken: &mpsc::Receiver<()>) {
        woken.recv_timeout(Duration::from_secs(30)).unwrap();
        assert_eq!(host.take_batch(), r#"[{"type":"reply","call":1,"result":null}]"#);
    }

    #[test]
    fn a_panic_fails_its_work_and_the_host_goes_on() {
        let (host, woken) = new_host();
        let outcome: Result<()> = runtime::handle().unwrap().block_on(host.context.catching(async { panic!("a bug") }));
        assert_eq!(outcome.unwrap_err().code, Code::Internal);
        host.submit(1, "stop".into(), 0, "null".into());
        expect_stop_reply(&host, &woken);
    }

    /// The state is locked for as long as a huge message takes to handle. A method that took that lock would hang here.
    #[test]
    fn no_method_waits_for_the_state() {
        let (host, woken) = new_host();
        host.context.read(|_| {
            host.submit(1, "stop".into(), 0, "null".into());
            host.cancel(1);
            host.set_tracing(false);
            host.set_interest(1, Interest::None);
            assert_eq!(host.catch_up(), "[]");
            assert!(!host.answer("unknown".into(), "{}".into()));
            assert_eq!(host.take_batch(), "[]");
        });
        expect_stop_reply(&host, &woken);
    }
}
