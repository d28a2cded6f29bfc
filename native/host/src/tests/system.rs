//! The in-memory transport, with the model of Codex behind it and a guardian that does as it should.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use codex_guardian::simulated::{GUARDIAN, SERVER};
use codex_guardian::table::ProcessTable;
use codex_guardian::{Report, StopCause};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream, duplex};
use tokio::sync::{Notify, oneshot};
use tokio::time::Instant;

use super::codex::{Codex, Output};
use crate::owners::Owners;
use crate::process::{System, Transport};

const PIPE_BYTES: usize = 1 << 20;
/// Codex refuses a request when this many are waiting.
const OVERLOAD: usize = 128;

#[derive(Clone)]
pub struct InMemory(Arc<(Mutex<Machine>, Notify)>);

pub struct Machine {
    pub codex: Codex,
    /// Gives the time that each message takes, in either direction.
    pub lag: Box<dyn FnMut() -> Duration + Send>,
    /// A frozen server does nothing until then.
    pub frozen_until: Instant,
    /// Requests with these methods are never answered.
    pub ignored: Vec<&'static str>,
    /// Follows the next reply to this method, in the same write.
    pub after_reply: Option<(&'static str, Value)>,
    pub closes_input: bool,
    pub is_killed: bool,
    pub launches: usize,
    pub overloads: usize,
    /// The method of every request so far, with the thread that it names.
    pub requests: Vec<(String, String)>,
    /// In the order of their times, and then of their making.
    agenda: BTreeMap<(Instant, usize), Task>,
    tasks_made: usize,
    /// For the input and for each thread, the time of its latest message. None overtakes another.
    latest: HashMap<String, Instant>,
}

enum Task {
    Handle(Value),
    Write(Output),
}

impl InMemory {
    pub fn new(is_old: bool) -> Self {
        let machine = Machine {
            codex: Codex::new(is_old),
            lag: Box::new(|| Duration::from_millis(2)),
            frozen_until: Instant::now(),
            ignored: Vec::new(),
            after_reply: None,
            closes_input: false,
            is_killed: false,
            launches: 0,
            overloads: 0,
            requests: Vec::new(),
            agenda: BTreeMap::new(),
            tasks_made: 0,
            latest: HashMap::new(),
        };
        Self(Arc::new((Mutex::new(machine), Notify::new())))
    }

    pub fn with<T>(&self, change: impl FnOnce(&mut Machine) -> T) -> T {
        self.0.1.notify_one();
        change(&mut self.0.0.lock())
    }

    async fn serve(self, [input, mut output, mut reports]: [DuplexStream; 3], mut lifeline: oneshot::Receiver<()>) {
        let mut report =
            async |report: Report| drop(reports.write_all(format!("{}\n", json!(report)).as_bytes()).await);
        report(Report::Started { server_pid: SERVER }).await;
        let mut input = Some(BufReader::new(input).lines());
        loop {
            let (lines, next, is_killed) = {
                let mut machine = self.0.0.lock();
                input.take_if(|_| std::mem::take(&mut machine.closes_input));
                let lines = machine.do_what_is_due();
                (
                    lines,
                    machine.agenda.keys().next().map(|(time, _)| machine.frozen_until.max(*time)),
                    machine.is_killed,
                )
            };
            if is_killed || output.write_all(lines.as_bytes()).await.is_err() {
                break;
            }
            tokio::select! {
                biased;
                _ = &mut lifeline => break,
                Some(line) = async { input.as_mut()?.next_line().await.ok()? } => self.0.0.lock().schedule("", Task::Handle(serde_json::from_str(&line).unwrap())),
                () = self.0.1.notified() => {}
                Some(()) = async { tokio::time::sleep_until(next?).map(Some).await } => {}
            }
        }
        report(Report::Stopping { cause: StopCause::ProgramExited }).await;
        self.with(|machine| {
            machine.codex.end();
            machine.agenda.clear();
            (machine.is_killed, machine.frozen_until) = (false, Instant::now());
        });
        report(Report::Finished { empty: true, survivors: Vec::new() }).await;
    }
}

impl Machine {
    fn schedule(&mut self, stream: &str, task: Task) {
        let time = Instant::now() + (self.lag)();
        let time = *self.latest.entry(stream.into()).and_modify(|latest| *latest = time.max(*latest)).or_insert(time);
        self.tasks_made += 1;
        self.agenda.insert((time, self.tasks_made), task);
    }

    /// Returns the lines to write.
    fn do_what_is_due(&mut self) -> String {
        let mut messages = Vec::new();
        loop {
            for output in std::mem::take(&mut self.codex.outputs) {
                let (Output::Notification { thread_id, .. } | Output::GoOn(thread_id)) = &output;
                self.schedule(&thread_id.clone(), Task::Write(output));
            }
            let Some(due) =
                self.agenda.first_entry().filter(|entry| entry.key().0.max(self.frozen_until) <= Instant::now())
            else {
                return messages.iter().map(|message| format!("{message}\n")).collect();
            };
            match due.remove() {
                Task::Handle(message) => self.handle(&message, &mut messages),
                Task::Write(Output::GoOn(thread_id)) => self.codex.follow_queue(&thread_id),
                Task::Write(Output::Notification { thread_id, message }) => {
                    messages.extend(
                        self.codex.is_heard(&thread_id, message["method"].as_str().unwrap()).then_some(message),
                    );
                }
            }
        }
    }

    fn handle(&mut self, message: &Value, replies: &mut Vec<Value>) {
        let (Some(id), params) = (message["id"].as_u64(), &message["params"]) else { return };
        let Some(method) = message["method"].as_str() else {
            let earlier = self.codex.decisions.insert(id, Some(message["result"]["decision"].clone()));
            return assert_eq!(earlier, Some(None), "a second reply");
        };
        let thread_id = params["threadId"].as_str().unwrap_or_default();
        self.requests.push((method.into(), thread_id.into()));
        let waiting = self.agenda.values().filter(|task| matches!(task, Task::Handle(_))).count();
        if self.ignored.contains(&method) {
            return;
        }
        self.overloads += usize::from(waiting >= OVERLOAD);
        if method == "thread/resume" && !self.codex.loaded.contains_key(thread_id) {
            // What an earlier copy of the thread had to say has all been said by the time that it is gone.
            let is_late = |task: &Task| matches!(task, Task::Write(Output::Notification { thread_id: own, .. }) if own == thread_id);
            self.agenda.retain(|_, task| !is_late(task));
        }
        replies.push(match self.codex.handle(method, params) {
            Ok(result) => json!({ "id": id, "result": result }),
            Err(words) => json!({ "id": id, "error": { "code": if words == "overloaded" { -32001 } else { -32600 }, "message": words } }),
        });
        replies.extend(self.after_reply.take_if(|(after, _)| *after == method).map(|(_, message)| message));
    }
}

impl System for InMemory {
    fn spawn(&self, _: Command) -> BoxFuture<'_, io::Result<Transport>> {
        let [(input, far_input), (output, far_output), (reports, far_reports)] = [(); 3].map(|()| duplex(PIPE_BYTES));
        let (lifeline, far_lifeline) = oneshot::channel();
        self.with(|machine| machine.launches += 1);
        tokio::spawn(self.clone().serve([far_input, far_output, far_reports], far_lifeline));
        let transport = Transport {
            input: Box::new(input),
            output: Box::new(output),
            errors: Box::new(tokio::io::empty()),
            reports: Box::new(reports),
            lifeline: Box::new(lifeline),
            far_ends: Box::new(()),
            guardian_pid: Some(GUARDIAN),
            guardian_exit: async {}.boxed(),
        };
        async { Ok(transport) }.boxed()
    }

    fn owners(&self, guardian_pid: u32, server_pid: u32) -> Owners {
        Owners::on(self.0.0.lock().codex.table.clone(), guardian_pid, server_pid)
    }

    fn process_time(&self, emitted_at_ms: Option<u64>) -> u64 {
        emitted_at_ms.map_or_else(|| self.0.0.lock().codex.table.now(), |ms| ms * 1000)
    }

    fn run_blocking(&self, work: Box<dyn FnOnce() + Send>) {
        work();
    }
}
