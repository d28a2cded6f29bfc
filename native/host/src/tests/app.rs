//! An app on the in-memory system. It makes calls and takes events as the JavaScript side does.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::Notify;
use tokio::time::{Instant, timeout_at};

use super::codex::{Codex, Rank};
use super::system::InMemory;
use crate::Host;
use crate::base::Key;

pub const MODES: [&str; 4] = ["read-only", "ask-for-approval", "approve-for-me", "danger-full-access"];
pub const REQUEST_TIMEOUT: Duration = Duration::from_secs(20);
/// Longer than any chain of deadlines.
pub const HANG: Duration = Duration::from_secs(300);

/// The result, or the error's code.
pub type Outcome = Result<Value, String>;

pub struct App {
    pub system: InMemory,
    pub host: Host,
    /// Of calls, by their ids.
    pub outcomes: HashMap<Key, Outcome>,
    pub thread_ids: HashMap<Key, String>,
    pub active_turns: BTreeMap<Key, String>,
    /// Every turn that has begun, with its status or its error's code once it is settled.
    pub turns: BTreeMap<String, Option<String>>,
    /// The open prompts by the server's request id, each with its own id, its thread and its turn.
    pub prompts: BTreeMap<u64, (String, Key, String)>,
    woken: Arc<Notify>,
    last_key: Key,
}

pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is no text")).to_owned()
}

impl App {
    pub fn new(is_old: bool) -> Self {
        let options = json!({
            "clientInfo": { "name": "test", "version": "1" },
            "launch": { "command": "/in/memory" },
            "requestTimeoutMs": REQUEST_TIMEOUT.as_millis(),
            "idleMs": "Infinity",
        });
        let installation = json!({ "packageDir": "", "guardian": "", "execPath": "", "isElectron": false });
        let (system, woken) = (InMemory::new(is_old), Arc::new(Notify::new()));
        let (on, wake) = ((Arc::new(system.clone()) as _, tokio::runtime::Handle::current()), woken.clone());
        Self {
            host: Host::on(on, &options.to_string(), &installation.to_string(), Box::new(move || wake.notify_one()))
                .unwrap(),
            system,
            outcomes: HashMap::new(),
            thread_ids: HashMap::new(),
            active_turns: BTreeMap::new(),
            turns: BTreeMap::new(),
            prompts: BTreeMap::new(),
            woken,
            last_key: 0,
        }
    }

    pub fn codex<T>(&self, act: impl FnOnce(&mut Codex) -> T) -> T {
        self.system.with(|machine| act(&mut machine.codex))
    }

    pub fn launches(&self) -> usize {
        self.system.with(|machine| machine.launches)
    }

    /// Returns the call's id.
    pub fn submit(&mut self, name: &str, thread: Key, arguments: Value) -> Key {
        self.last_key += 1;
        self.host.submit(self.last_key, name.into(), thread, arguments.to_string());
        self.last_key
    }

    /// Resumes `thread_id`, or starts a thread. The call's id is also the thread's key.
    pub fn submit_open(&mut self, thread_id: Option<&str>, mode: Rank) -> Key {
        let options = json!({ "cwd": std::env::temp_dir(), "mode": MODES[mode] });
        let (how, reference) =
            (if thread_id.is_some() { "resume" } else { "start" }, json!({ "threadId": thread_id, "cwd": "/" }));
        self.submit("openThread", self.last_key + 1, json!({ "how": how, "ref": reference, "options": options }))
    }

    pub fn submit_mode(&mut self, thread: Key, mode: Rank) -> Key {
        self.submit("setMode", thread, json!({ "mode": MODES[mode] }))
    }

    pub fn submit_request(&mut self, thread: Key, method: &str, params: Value) -> Key {
        self.submit("request", thread, json!({ "method": method, "params": params, "options": { "unchecked": true } }))
    }

    pub fn answer(&mut self, request_id: u64, decision: &str) -> bool {
        self.host.answer(self.prompts[&request_id].0.clone(), json!({ "value": decision }).to_string())
    }

    /// Takes one batch, unless the deadline comes first.
    pub async fn take_batch(&mut self, deadline: Instant) -> bool {
        let was_woken = timeout_at(deadline, self.woken.notified()).await.is_ok();
        if was_woken {
            serde_json::from_str::<Vec<Value>>(&self.host.take_batch())
                .unwrap()
                .iter()
                .for_each(|event| self.take(event));
        }
        was_woken
    }

    pub async fn run_for(&mut self, time: Duration) {
        let deadline = Instant::now() + time;
        while self.take_batch(deadline).await {}
    }

    pub async fn until(&mut self, holds: impl Fn(&Self) -> bool) {
        let deadline = Instant::now() + HANG;
        while !holds(self) {
            assert!(self.take_batch(deadline).await, "it hangs");
        }
    }

    pub async fn outcome(&mut self, call: Key) -> Outcome {
        self.until(|app| app.outcomes.contains_key(&call)).await;
        self.outcomes[&call].clone()
    }

    pub async fn call(&mut self, name: &str, thread: Key, arguments: Value) -> Outcome {
        let call = self.submit(name, thread, arguments);
        self.outcome(call).await
    }

    /// Returns the thread's key and id.
    pub async fn start(&mut self, mode: Rank) -> (Key, String) {
        let key = self.submit_open(None, mode);
        self.outcome(key).await.unwrap();
        (key, self.thread_ids[&key].clone())
    }

    pub async fn start_turn(&mut self, thread: Key) -> String {
        text(&self.call("startTurn", thread, json!({ "input": "go" })).await.unwrap())
    }

    /// The turn's status, or its error's code.
    pub async fn result(&mut self, turn_id: &str) -> String {
        self.until(|app| matches!(app.turns.get(turn_id), Some(Some(_)))).await;
        self.turns[turn_id].clone().unwrap()
    }

    fn take(&mut self, event: &Value) {
        let key = |field: &str| event[field].as_u64().unwrap();
        let mut settle = |outcome: &Value| {
            assert_eq!(self.turns.insert(text(&event["turn"]), Some(text(outcome))), Some(None), "a turn settles once");
        };
        match event["type"].as_str().unwrap_or("repeat") {
            "turnSettled" => settle(&event["result"]["status"]),
            "turnLost" => settle(&event["error"]["code"]),
            "reply" => assert!(self.outcomes.insert(key("call"), Ok(event["result"].clone())).is_none()),
            "failure" => assert!(self.outcomes.insert(key("call"), Err(text(&event["error"]["code"]))).is_none()),
            "threadChanged" => drop(self.thread_ids.insert(key("thread"), text(&event["id"]))),
            "turnBegan" => {
                assert_eq!(self.active_turns.insert(key("thread"), text(&event["turn"])), None, "two turns at once");
                assert_eq!(self.turns.insert(text(&event["turn"]), None), None, "a turn begins once");
            }
            "turnEnded" => assert!(self.active_turns.remove(&key("thread")).is_some()),
            "ask" if event["topic"] == "environment" => {
                self.host.answer(text(&event["id"]), r#"{"value":{"inherited":{}}}"#.into());
            }
            "ask" => {
                let prompt = (text(&event["id"]), key("owner"), text(&event["details"]["rootTurnId"]));
                self.prompts.insert(text(&event["details"]["reason"]).parse().unwrap(), prompt);
            }
            "dismissed" => self.prompts.retain(|_, (id, ..)| *id != event["id"]),
            "more" => self.woken.notify_one(),
            _ => {}
        }
    }
}
