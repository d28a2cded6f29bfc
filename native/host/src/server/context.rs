//! What all of a host's tasks share, and how they change the state and wait for it.

use std::panic::AssertUnwindSafe;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use parking_lot::{Mutex, MutexGuard};
use serde_json::Value;
use tokio::runtime::Handle;
use tokio::sync::futures::Notified;
use tokio::sync::{Notify, OnceCell, Semaphore, oneshot};
use tokio::time::Instant;
use tracing::Dispatch;
use tracing::instrument::WithSubscriber;

use super::processes::Processes;
use super::start_queue::StartQueue;
use crate::approvals::{Answer, Topic};
use crate::base::clock::Clock;
use crate::base::trace::{self, ForApp, ToRecording};
use crate::base::{Error, Key, Reason, Result};
use crate::events::{Event, Outbox, Wake};
use crate::launch::{Installation, Options};
use crate::process::System;
use crate::recording::Recorder;
use crate::replay::Recording;
use crate::state::{FollowUp, Hold, State};
use crate::threads::Thread;

static HOSTS_MADE: AtomicU64 = AtomicU64::new(0);

pub struct Context {
    pub options: Options,
    pub installation: Installation,
    pub outbox: Outbox,
    pub clock: Arc<Clock>,
    pub system: Arc<dyn System>,
    pub trace_for_app: Arc<ForApp>,
    /// Among the hosts of this process.
    pub number: u64,
    pub recorder: Option<Arc<Recorder>>,
    /// It is read when the first server starts.
    pub replayed: OnceCell<Arc<Recording>>,
    pub starts: StartQueue,
    /// Writes to the configuration take turns, in the order of their calls.
    pub config_writes: Semaphore,
    /// One call at a time brings the login up to date.
    pub logins: Semaphore,
    pub(super) processes: Processes,
    /// Only the runtime's thread takes this lock, so the app's thread never waits for a large message.
    state: Mutex<State>,
    changed: Notify,
    wake_app: Box<dyn Fn() + Send + Sync>,
    /// The layer above knows how.
    start_follow_up: fn(&Arc<Self>, FollowUp),
    runtime: Handle,
    tracing: Dispatch,
}

impl Context {
    pub fn new(
        (options, installation): (Options, Installation),
        (system, runtime): (Arc<dyn System>, Handle),
        wake_app: Box<dyn Fn() + Send + Sync>,
        start_follow_up: fn(&Arc<Self>, FollowUp),
    ) -> Result<Arc<Self>> {
        let (outbox, clock, trace_for_app) = (Outbox::default(), Arc::<Clock>::default(), Arc::<ForApp>::default());
        let process_clock = system.clone();
        let number = HOSTS_MADE.fetch_add(1, Ordering::Relaxed) + 1;
        let recorder = options.recording(&installation).map(|file| start_recorder(&file, number)).transpose()?;
        let to_recording =
            recorder.clone().map(|recorder| -> ToRecording { Box::new(move |record| recorder.lifecycle(record)) });
        Ok(Arc::new(Self {
            state: Mutex::new(State::new(
                outbox.clone(),
                clock.clone(),
                Box::new(move |at| process_clock.process_time(at)),
            )),
            tracing: trace::dispatch(&installation.trace, number, trace_for_app.clone(), to_recording)?,
            number,
            recorder,
            replayed: OnceCell::new(),
            starts: StartQueue::default(),
            config_writes: Semaphore::new(1),
            logins: Semaphore::new(1),
            processes: Processes::default(),
            changed: Notify::new(),
            options,
            installation,
            outbox,
            clock,
            system,
            trace_for_app,
            wake_app,
            start_follow_up,
            runtime,
        }))
    }

    pub fn read<T>(&self, look: impl FnOnce(&State) -> T) -> T {
        look(&self.state.lock())
    }

    /// The default if the thread is gone.
    pub fn read_thread<T: Default>(&self, key: Key, look: impl FnOnce(&Thread) -> T) -> T {
        self.read(|state| state.threads.get(key).map(look).unwrap_or_default())
    }

    /// Changes the state, and wakes whoever that concerns.
    pub fn update<T>(self: &Arc<Self>, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state.lock();
        let value = change(&mut state);
        self.finish_update(state);
        value
    }

    /// Apart from `update`, of which the addon holds a copy for each caller.
    fn finish_update(self: &Arc<Self>, mut state: MutexGuard<'_, State>) {
        for record in std::mem::take(&mut *self.trace_for_app.records.lock()) {
            self.outbox.push(&Event::Trace { record: &record });
        }
        let follow_ups = state.finish_change();
        drop(state);
        self.wake_app_when_due();
        follow_ups.into_iter().for_each(|follow_up| (self.start_follow_up)(self, follow_up));
        self.changed.notify_waiters();
    }

    fn wake_app_when_due(self: &Arc<Self>) {
        match self.outbox.poll_wake(Instant::now()) {
            Some(Wake::Now) => (self.wake_app)(),
            Some(Wake::At(time)) => {
                let host = self.clone();
                self.spawn(async move {
                    tokio::time::sleep_until(time).await;
                    host.wake_app_when_due();
                });
            }
            None => {}
        }
    }

    /// For a change that nobody waits for.
    pub fn update_quietly<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        change(&mut self.state.lock())
    }

    /// Makes a change when the returned guard goes, however that happens.
    pub fn finally<F: FnOnce(&mut State)>(self: &Arc<Self>, change: F) -> Finally<F> {
        Finally { host: self.clone(), change: Some(change) }
    }

    /// Until the returned guard goes.
    pub fn hold(self: &Arc<Self>, hold: Hold) -> impl Drop + use<> {
        self.update_quietly(|state| state.hold(hold));
        self.finally(move |state: &mut State| state.let_go(hold))
    }

    pub fn changed(&self) -> Notified<'_> {
        self.changed.notified()
    }

    pub async fn until(&self, holds: impl Fn(&State) -> bool) {
        loop {
            let changed = self.changed();
            if self.read(&holds) {
                return;
            }
            changed.await;
        }
    }

    /// Also ends if the thread is gone.
    pub async fn until_thread(&self, key: Key, holds: impl Fn(&Thread) -> bool) {
        self.until(|state| state.threads.get(key).is_none_or(&holds)).await;
    }

    /// `None` if the time runs out first.
    pub async fn within<T>(&self, time: Duration, work: impl Future<Output = T>) -> Option<T> {
        self.clock.within(time, work).await
    }

    /// For work that reads the disk or the process table.
    pub async fn blocking<T: Send + 'static>(&self, work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
        let (sender, outcome) = oneshot::channel();
        self.run_blocking(Box::new(move || drop(sender.send(work()))));
        outcome.await.map_err(|_| Error::panicked())?
    }

    fn run_blocking(&self, work: Box<dyn FnOnce() + Send>) {
        let tracing = self.tracing.clone();
        self.system.run_blocking(Box::new(move || tracing::dispatcher::with_default(&tracing, work)));
    }

    /// Asks one of the app's handlers. Dropping the future withdraws the question.
    pub async fn ask_app(self: &Arc<Self>, owner: Key, topic: Topic, details: &Value) -> Answer {
        let (id, answer) = self.update(|state| state.ask_app(owner, topic, details));
        let _withdraw = self.finally(move |state| state.withdraw_app_request(&id));
        answer.await.unwrap_or_default()
    }

    /// Tasks that one thread spawns take their first step in that order.
    pub fn spawn(self: &Arc<Self>, task: impl Future<Output = ()> + Send + 'static) {
        self.spawn_boxed(Box::pin(task));
    }

    /// Or the addon would hold a copy of the runtime's task code for each caller.
    fn spawn_boxed(self: &Arc<Self>, task: BoxFuture<'static, ()>) {
        let host = self.clone();
        self.runtime.spawn(async move { host.catching(task).await }.with_subscriber(self.tracing.clone()));
    }

    /// After a panic the state may be anything, so the server is replaced.
    pub async fn catching<T>(self: &Arc<Self>, work: impl Future<Output = T>) -> Result<T> {
        AssertUnwindSafe(work).catch_unwind().await.map_err(|_| {
            self.update(|state| state.stop_server(Reason::Failed, Some(Error::panicked())));
            Error::panicked()
        })
    }
}

fn start_recorder(file: &Path, host: u64) -> Result<Arc<Recorder>> {
    Recorder::start(file, host).map(Arc::new).map_err(|error| {
        Error::invalid(format!(
            "Cannot record to {}: {error}. For `record` or CODEX_HOST_RECORD, name a new file or an earlier recording, in a \
             folder that exists.",
            file.display()
        ))
    })
}

pub struct Finally<F: FnOnce(&mut State)> {
    host: Arc<Context>,
    change: Option<F>,
}

impl<F: FnOnce(&mut State)> Drop for Finally<F> {
    fn drop(&mut self) {
        if let Some(change) = self.change.take() {
            self.host.update(change);
        }
    }
}
