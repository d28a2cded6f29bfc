//! A model of the App Server, with the habits that make taking rights away hard. It does no I/O.
//!
//! A request takes effect when it is handled, but a thread's notifications lag behind. So a turn can run before it is
//! announced, and nobody hears of it once the thread is unsubscribed.

use std::collections::{BTreeMap, HashMap};

use codex_guardian::simulated::Simulated;
use codex_guardian::table::{ProcessTable, System};
use serde_json::{Value, json};

/// 0 to 3, from read-only to full access.
pub type Rank = usize;
pub type Reply = Result<Value, String>;

#[derive(Default)]
pub struct Stored {
    pub parent: Option<String>,
    pub goal: Option<&'static str>,
    pub queued: usize,
    pub is_archived: bool,
    pub has_rollout: bool,
}

pub struct Loaded {
    /// The three fields of a turn's policy.
    policy: Value,
    cwd: Value,
    pub turn: Option<Turn>,
    is_subscribed: bool,
    unloads_at_once: bool,
    has_goals: bool,
}

#[derive(Clone)]
pub struct Turn {
    pub id: String,
    /// The root thread's turn that it works for.
    pub cause: String,
    pub rank: Rank,
    /// What `turn/interrupt` takes.
    wire_id: String,
}

pub struct Process {
    pub pid: u32,
    pub thread_id: String,
    pub turn: Turn,
    item_id: String,
    is_listed: bool,
}

/// What the model hands to the transport.
pub enum Output {
    /// It waits behind the earlier ones of its thread.
    Notification { thread_id: String, message: Value },
    /// The thread looks for a goal or a queued message a moment from now.
    GoOn(String),
}

pub struct Codex {
    pub is_old: bool,
    pub family: &'static str,
    pub table: Simulated,
    pub stored: BTreeMap<String, Stored>,
    pub loaded: BTreeMap<String, Loaded>,
    pub processes: Vec<Process>,
    /// The decision for each approval request, once it has one.
    pub decisions: BTreeMap<u64, Option<Value>>,
    /// The next requests with these methods are refused in these words.
    pub refusals: HashMap<&'static str, Vec<&'static str>>,
    /// What replaces fields of the next echo. `Null` drops the echo.
    pub next_echo: Option<Value>,
    pub outputs: Vec<Output>,
    serial: u64,
}

fn rank_of(policy: &Value) -> Rank {
    match policy["sandboxPolicy"]["type"].as_str() {
        Some("readOnly") => 0,
        Some("workspaceWrite") => 1 + usize::from(policy["approvalsReviewer"] == "auto_review"),
        _ => 3,
    }
}

fn policy_in(params: &Value, sandbox: &Value) -> Value {
    json!({ "approvalPolicy": params["approvalPolicy"], "approvalsReviewer": params["approvalsReviewer"], "sandboxPolicy": sandbox })
}

impl Codex {
    pub fn new(is_old: bool) -> Self {
        Self {
            is_old,
            family: "unix",
            table: Simulated::new(System::Linux),
            stored: BTreeMap::new(),
            loaded: BTreeMap::new(),
            processes: Vec::new(),
            decisions: BTreeMap::new(),
            refusals: HashMap::new(),
            next_echo: None,
            outputs: Vec::new(),
            serial: 0,
        }
    }

    /// The server and its tree end. What is stored stays.
    pub fn end(&mut self) {
        let (stored, decisions) = (std::mem::take(&mut self.stored), std::mem::take(&mut self.decisions));
        *self = Self { stored, decisions, serial: self.serial, ..Self::new(self.is_old) };
    }

    pub fn root_of<'a>(&'a self, thread_id: &'a str) -> &'a str {
        self.stored[thread_id].parent.as_deref().map_or(thread_id, |parent| self.root_of(parent))
    }

    pub fn living(&self) -> impl Iterator<Item = &Process> {
        self.processes.iter().filter(|process| self.table.is_alive(process.pid))
    }

    pub fn turn(&self, thread_id: &str) -> Option<&Turn> {
        self.loaded.get(thread_id)?.turn.as_ref()
    }

    /// Status changes reach every client, and all else only subscribers.
    pub fn is_heard(&self, thread_id: &str, method: &str) -> bool {
        ["thread/status/changed", "thread/closed", "thread/archived", "thread/unarchived", "thread/deleted"]
            .contains(&method)
            || self.loaded.get(thread_id).is_some_and(|loaded| loaded.is_subscribed)
    }

    pub fn handle(&mut self, method: &str, params: &Value) -> Reply {
        if let Some(words) = self.refusals.get_mut(method).and_then(Vec::pop) {
            return Err(words.into());
        }
        let id = params["threadId"].as_str().unwrap_or_default();
        match method {
            "initialize" => Ok(
                json!({ "userAgent": format!("test/{}", if self.is_old { "0.149.1" } else { "0.177.4" }), "platformFamily": self.family }),
            ),
            "account/read" => Ok(json!({ "account": { "type": "chatgpt" } })),
            "configRequirements/read" | "config/read" => Ok(json!({ "config": {} })),
            "thread/loaded/list" => Ok(json!({ "data": self.loaded.keys().collect::<Vec<_>>() })),
            "thread/start" => {
                let id = self.new_id("thread");
                self.stored.insert(id.clone(), Stored::default());
                Ok(self.open(&id, params))
            }
            _ if !self.stored.contains_key(id) => Err(format!("thread not found: {id}")),
            _ => self.handle_stored(method, id, params),
        }
    }

    fn handle_stored(&mut self, method: &str, id: &str, params: &Value) -> Reply {
        let (is_loaded, stored) = (self.loaded.contains_key(id), self.stored.get_mut(id).unwrap());
        match method {
            "thread/resume" | "thread/archive" if !stored.has_rollout => return Err("no rollout found".into()),
            "thread/resume" | "thread/archive" if stored.is_archived => return Err(format!("{id} is archived")),
            "thread/resume" => return Ok(self.open(id, params)),
            "thread/read" => {
                let status = json!({ "type": if is_loaded { "idle" } else { "notLoaded" } });
                return Ok(json!({ "thread": { "parentThreadId": stored.parent, "status": status } }));
            }
            "thread/archive" | "thread/delete" => {
                stored.is_archived = true;
                self.unload(id);
                self.notify(id, &format!("{method}d"), json!({}));
            }
            "thread/unarchive" if !std::mem::take(&mut stored.is_archived) => return Err("no archived rollout".into()),
            "thread/unarchive" => self.notify(id, "thread/unarchived", json!({})),
            "thread/goal/get" => return Ok(json!({ "goal": stored.goal.map(|status| json!({ "status": status })) })),
            "thread/goal/set" if stored.goal.is_none() && params["objective"].is_null() => {
                return Err("no goal exists".into());
            }
            "thread/goal/set" => {
                (stored.goal, stored.has_rollout) =
                    (Some(if params["status"] == "paused" { "paused" } else { "active" }), true);
                let goal = json!({ "goal": { "status": stored.goal } });
                self.notify(id, "thread/goal/updated", goal.clone());
                self.follow_goal(id);
                return Ok(goal);
            }
            "thread/goal/clear" => {
                stored.goal = None;
                self.notify(id, "thread/goal/cleared", json!({}));
            }
            "thread/queue/list" => return Ok(json!({ "data": vec![json!({ "id": "queued" }); stored.queued] })),
            "thread/queue/delete" => {
                let deleted = stored.queued > 0;
                stored.queued -= usize::from(deleted);
                return Ok(json!({ "deleted": deleted }));
            }
            "thread/turns/list" => return Ok(json!({ "data": [] })),
            "thread/queue/add" => {
                (stored.queued, stored.has_rollout) = (stored.queued + 1, true);
                self.notify(id, "thread/queue/changed", json!({}));
                self.outputs.push(Output::GoOn(id.into()));
            }
            "thread/unsubscribe" if !is_loaded => return Ok(json!({ "status": "notLoaded" })),
            _ if !is_loaded => return Err(format!("thread not found: {id}")),
            _ => return self.handle_loaded(method, id, params),
        }
        Ok(json!({}))
    }

    fn handle_loaded(&mut self, method: &str, id: &str, params: &Value) -> Reply {
        match (method, self.turn(id).cloned()) {
            ("thread/unsubscribe", _) => {
                self.loaded.get_mut(id).unwrap().is_subscribed = false;
                self.close_if_unused(id);
            }
            ("thread/settings/update", _) => self.adopt(id, params),
            ("turn/start", running) => {
                self.adopt(id, params);
                // During a turn it is taken as a steer.
                return Ok(json!({ "turn": { "id": running.unwrap_or_else(|| self.begin_turn(id, None, false)).id } }));
            }
            ("review/start" | "thread/compact/start", _) => {
                self.end_turn(id, "interrupted");
                let turn = self.begin_turn(id, None, method == "review/start");
                return Ok(if method == "review/start" { json!({ "turn": { "id": turn.id } }) } else { json!({}) });
            }
            ("turn/interrupt", _) if params["turnId"] == "" => self.end_turn(id, "interrupted"),
            ("turn/interrupt", None) => return Err("no active turn to interrupt".into()),
            ("turn/interrupt", Some(turn)) if params["turnId"] != turn.wire_id => {
                return Err("expected active turn id".into());
            }
            ("turn/interrupt", _) => self.end_turn(id, "interrupted"),
            ("thread/backgroundTerminals/list", _) => {
                let listed = self.living().filter(|process| process.thread_id == id && process.is_listed);
                let row =
                    |process: &Process| json!({ "processId": process.pid.to_string(), "itemId": process.item_id });
                return Ok(json!({ "data": listed.map(row).collect::<Value>() }));
            }
            ("thread/backgroundTerminals/terminate", _) => {
                self.table.exit(params["processId"].as_str().unwrap().parse().unwrap())
            }
            _ => return Err(format!("unknown method {method}")),
        }
        Ok(json!({}))
    }

    fn open(&mut self, id: &str, params: &Value) -> Value {
        let sandbox = match params["sandbox"].as_str() {
            Some("read-only") => json!({ "type": "readOnly", "networkAccess": false }),
            Some("workspace-write") => json!({ "type": "workspaceWrite", "writableRoots": [] }),
            _ => json!({ "type": "dangerFullAccess" }),
        };
        // A thread that is loaded already ignores the new policy.
        let loaded = self.loaded.entry(id.into()).or_insert(Loaded {
            policy: policy_in(params, &sandbox),
            cwd: params["cwd"].clone(),
            turn: None,
            is_subscribed: true,
            unloads_at_once: !self.is_old && params["config"]["thread_unload_delay_secs"] == 0,
            has_goals: params["config"]["features.goals"] != false,
        });
        loaded.is_subscribed = true;
        let mut reply = loaded.policy.clone();
        (reply["thread"], reply["cwd"], reply["runtimeWorkspaceRoots"]) =
            (json!({ "id": id }), loaded.cwd.clone(), json!([]));
        self.follow_goal(id);
        self.follow_queue(id);
        reply
    }

    fn adopt(&mut self, id: &str, params: &Value) {
        let (loaded, policy) = (self.loaded.get_mut(id).unwrap(), policy_in(params, &params["sandboxPolicy"]));
        let fields = |policy: &Value| (rank_of(policy), policy["approvalsReviewer"].clone());
        if fields(&std::mem::replace(&mut loaded.policy, policy)) != fields(&loaded.policy) {
            self.echo(id);
        }
    }

    pub fn echo(&mut self, id: &str) {
        let mut settings = self.loaded[id].policy.clone();
        settings["cwd"] = self.loaded[id].cwd.clone();
        match self.next_echo.take() {
            Some(Value::Object(fields)) => settings.as_object_mut().unwrap().extend(fields),
            Some(_) => return,
            None => {}
        }
        self.notify(id, "thread/settings/updated", json!({ "threadSettings": settings }));
    }

    fn begin_turn(&mut self, id: &str, cause: Option<String>, is_review: bool) -> Turn {
        let turn_id = self.new_id("turn");
        let wire_id = if is_review { self.new_id("reviewer") } else { turn_id.clone() };
        let cause = cause.unwrap_or(turn_id.clone());
        let turn = Turn { id: turn_id, cause, rank: rank_of(&self.loaded[id].policy), wire_id };
        self.loaded.get_mut(id).unwrap().turn = Some(turn.clone());
        self.stored.get_mut(id).unwrap().has_rollout = true;
        if is_review {
            self.notify(id, "item/started", json!({ "turnId": turn.id, "item": { "type": "enteredReviewMode" } }));
        }
        self.notify(id, "thread/status/changed", json!({ "status": { "type": "active" } }));
        self.notify(id, "turn/started", json!({ "turn": { "id": turn.wire_id } }));
        turn
    }

    pub fn end_turn(&mut self, id: &str, status: &str) {
        let Some(turn) = self.loaded.get_mut(id).and_then(|loaded| loaded.turn.take()) else { return };
        self.notify(id, "turn/completed", json!({ "turn": { "id": turn.id, "status": status } }));
        if status == "completed" {
            self.follow_goal(id);
            self.outputs.push(Output::GoOn(id.into()));
        }
        self.close_if_unused(id);
    }

    fn follow_goal(&mut self, id: &str) {
        let may_begin = self.loaded.get(id).is_some_and(|loaded| loaded.has_goals && loaded.turn.is_none());
        if may_begin && self.stored[id].goal == Some("active") {
            self.begin_turn(id, None, false);
        }
    }

    pub fn follow_queue(&mut self, id: &str) {
        if self.loaded.get(id).is_some_and(|loaded| loaded.turn.is_none()) && self.stored[id].queued > 0 {
            self.stored.get_mut(id).unwrap().queued -= 1;
            self.notify(id, "thread/queue/changed", json!({}));
            self.begin_turn(id, None, false);
        }
    }

    fn close_if_unused(&mut self, id: &str) {
        if self
            .loaded
            .get(id)
            .is_some_and(|loaded| loaded.unloads_at_once && !loaded.is_subscribed && loaded.turn.is_none())
        {
            self.unload(id);
            self.notify(id, "thread/closed", json!({}));
        }
    }

    /// Its sub-agents and daemons go on.
    pub fn unload(&mut self, id: &str) {
        if self.loaded.remove(id).is_some() {
            let own = self.processes.iter().filter(|process| process.thread_id == id && process.is_listed);
            own.for_each(|process| self.table.exit(process.pid));
            self.notify(id, "thread/status/changed", json!({ "status": { "type": "notLoaded" } }));
        }
    }

    fn notify(&mut self, thread_id: &str, method: &str, params: Value) {
        self.send(thread_id, json!({ "method": method, "params": params }));
    }

    fn send(&mut self, thread_id: &str, mut message: Value) {
        message["params"]["threadId"] = json!(thread_id);
        message["emittedAtMs"] = json!(self.table.now() / 1000);
        self.outputs.push(Output::Notification { thread_id: thread_id.into(), message });
    }

    fn new_id(&mut self, kind: &str) -> String {
        self.serial += 1;
        format!("{kind}-{}", self.serial)
    }
}

/// What the model does in a running turn. Without one, these do nothing.
impl Codex {
    /// A daemon's command ends at once, and Codex loses sight of what it leaves.
    pub fn run_command(&mut self, id: &str, is_daemon: bool) -> Option<u32> {
        let (turn, item_id) = (self.turn(id)?.clone(), self.new_id("item"));
        let ids = [("CODEX_SESSION_ID", self.root_of(id)), ("CODEX_THREAD_ID", id), ("CODEX_TOOL_CALL_ID", &item_id)];
        let shell = self.table.start_command(&ids[..if self.is_old { 2 } else { 3 }]);
        let item = json!({ "turnId": turn.id, "item": { "type": "commandExecution", "id": item_id } });
        self.notify(id, "item/started", item.clone());
        let pid = if is_daemon { self.table.fork(shell) } else { shell };
        if is_daemon {
            self.table.setsid(pid);
            self.table.exit(shell);
            self.notify(id, "item/completed", item);
        }
        self.processes.push(Process { pid, thread_id: id.into(), turn, item_id, is_listed: !is_daemon });
        Some(pid)
    }

    /// With `is_named` false, no item names the sub-agent, as when its parent is interrupted at that moment.
    pub fn spawn_agent(&mut self, parent: &str, is_named: bool) -> Option<String> {
        let (turn, id) = (self.turn(parent)?.clone(), self.new_id("agent"));
        self.stored.insert(id.clone(), Stored { parent: Some(parent.into()), ..Stored::default() });
        let Loaded { policy, cwd, unloads_at_once, .. } = &self.loaded[parent];
        let mut loaded = Loaded {
            policy: policy.clone(),
            cwd: cwd.clone(),
            turn: None,
            is_subscribed: true,
            unloads_at_once: *unloads_at_once,
            has_goals: false,
        };
        // It has the rights of its parent's turn, which may be older than the thread's.
        if turn.rank == 2 {
            loaded.policy["approvalsReviewer"] = json!("auto_review");
        }
        self.loaded.insert(id.clone(), loaded);
        self.begin_turn(&id, Some(turn.cause), false);
        if is_named {
            let item = json!({ "type": "subAgentActivity", "kind": "started", "agentThreadId": id });
            self.notify(parent, "item/started", json!({ "turnId": turn.id, "item": item }));
        }
        Some(id)
    }

    /// Returns the request's id, which the app sees as the reason.
    pub fn ask_approval(&mut self, id: &str) -> Option<u64> {
        let (turn_id, item_id) = (self.turn(id)?.id.clone(), self.new_id("item"));
        let params = json!({ "turnId": turn_id, "itemId": item_id, "reason": self.serial.to_string() });
        self.decisions.insert(self.serial, None);
        self.send(
            id,
            json!({ "id": self.serial, "method": "item/commandExecution/requestApproval", "params": params }),
        );
        Some(self.serial)
    }
}
