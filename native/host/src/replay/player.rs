//! Plays one server's script. What the server said is played in order, and each message that the host sent holds up the
//! rest until the host has sent it again.
//!
//! A request that only reads holds it up less: a test need not repeat all that a whole app has asked.

use std::collections::{HashMap, HashSet, VecDeque};
use std::time::Duration;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::matching::Renames;
use super::script::{Content, End, Line, Script};
use crate::base::RpcError;
use crate::codex::requests::{Initialize, Probe, Request};
use crate::recording::HIDDEN;
use crate::wire::{Message, decode};

/// How long a read is waited for.
const READ_PATIENCE: Duration = Duration::from_millis(500);
/// How long a call that has overtaken another waits for that one, and a prompt stays open where a recording is cut off.
const ORDER_PATIENCE: Duration = Duration::from_secs(2);
/// How long a turn stands still for a call that does not come.
const TURN_PATIENCE: Duration = Duration::from_secs(10);
const READ_ENDINGS: [&str; 6] = ["/read", "/list", "/get", "/readiness", "/status", "/search"];
/// How often the host sends these depends on timing, so their answers can be given again.
const HOSTS_OWN_READS: [&str; 7] = [
    "account/read",
    "config/read",
    "thread/backgroundTerminals/list",
    "thread/goal/get",
    "thread/loaded/list",
    "thread/queue/list",
    "thread/read",
];

pub enum Step {
    Output(String),
    Stderr(String),
    AwaitHandshake,
    /// For the host's next message, and at most this long.
    Wait(Option<Duration>),
    /// The server ends as it did in the recording.
    End(End),
    /// It cannot go on, for this reason.
    Fail(String),
}

pub struct Player<'a> {
    script: &'a Script,
    name: String,
    speed: Option<f64>,
    home: &'a str,
    renames: Renames,
    /// Without those that only reads have suggested, which come in no fixed order.
    firm_renames: Renames,
    /// The index of the next line to play.
    cursor: usize,
    /// The indices of the `Sent` lines that the host has not sent again yet, in order.
    awaited: Vec<usize>,
    /// The host's requests that await their replies, by their recorded ids.
    calls: HashMap<u64, Call>,
    /// The index of the reply to each recorded request.
    replies: HashMap<u64, usize>,
    /// The server's requests that the host has not answered, and whether a part of each is hidden.
    prompts: HashMap<String, bool>,
    /// Whether each is running.
    turns: HashMap<String, bool>,
    /// The methods of reads that were waited for in vain.
    left_out: HashSet<&'a str>,
    due: VecDeque<Step>,
    /// The present and the recorded time, when the two last agreed.
    origin: Option<(Duration, f64)>,
    waiting_since: Option<Duration>,
}

struct Call {
    index: usize,
    live: Value,
}

impl<'a> Player<'a> {
    /// `name` is the file's, for errors.
    pub fn new(script: &'a Script, name: String, speed: Option<f64>, home: &'a str) -> Self {
        let reply_id = |line: &Line| match &line.content {
            Content::Received(text) => match Message::parse(text.as_bytes()) {
                Ok(Message::Response { id, .. }) => Some(id),
                _ => None,
            },
            _ => None,
        };
        let lines = || script.lines.iter().enumerate();
        Self {
            awaited: lines().filter(|(_, line)| matches!(line.content, Content::Sent(_))).map(|(at, _)| at).collect(),
            replies: lines().filter_map(|(at, line)| Some((reply_id(line)?, at))).collect(),
            script,
            name,
            speed,
            home,
            renames: Renames::default(),
            firm_renames: Renames::default(),
            cursor: 0,
            calls: HashMap::new(),
            prompts: HashMap::new(),
            turns: HashMap::new(),
            left_out: HashSet::new(),
            due: VecDeque::new(),
            origin: None,
            waiting_since: None,
        }
    }

    /// The recorded server heard nothing more before it ended by itself, so a further call is meant for the next one.
    pub fn is_about_to_end(&self) -> bool {
        !matches!(self.script.end, End::Closed | End::CutOff) && self.ahead().all(|at| is_probe(self.sent(at)))
    }

    pub fn has_played_all(&self) -> bool {
        self.cursor == self.script.lines.len()
    }

    pub fn hear(&mut self, live: Value) {
        match live["method"].as_str() {
            None => self.hear_answer(&live),
            Some(method) => match self.find(method, &live["params"]) {
                Some(at) => self.accept(at, live),
                None if is_probe(&live) => self.reply(&live, "result", &json!({ "data": [], "nextCursor": null })),
                None => self.refuse(&live, &self.departure(method, &live["params"])),
            },
        }
    }

    pub fn next(&mut self, now: Duration) -> Step {
        loop {
            if let Some(step) = self.due.pop_front() {
                return step;
            }
            let Some(line) = self.script.lines.get(self.cursor) else { return self.at_the_end(now) };
            let pause = match &line.content {
                Content::Sent(message) => self.hold_up(message, now),
                _ => self.time_until(line, now).map(|time| Step::Wait(Some(time))),
            };
            if let Some(step) = pause {
                return self.due.pop_front().unwrap_or(step);
            }
            (self.cursor, self.waiting_since) = (self.cursor + 1, None);
            match &line.content {
                Content::Sent(_) => self.origin = Some((now, line.time)),
                Content::Received(text) => self.play(text),
                Content::Stderr(text) => return Step::Stderr(text.clone()),
                Content::HandshakeComplete if self.is_about_to_end() => return Step::AwaitHandshake,
                Content::HandshakeComplete | Content::End => {}
            }
        }
    }

    fn sent(&self, at: usize) -> &'a Value {
        if let Content::Sent(message) = &self.script.lines[at].content { message } else { &Value::Null }
    }

    /// The awaited lines that have not been passed over.
    fn ahead(&self) -> impl Iterator<Item = usize> {
        self.awaited[self.awaited.partition_point(|&at| at < self.cursor)..].iter().copied()
    }

    /// The recorded request that this one repeats.
    fn find(&mut self, method: &str, params: &Value) -> Option<usize> {
        let next_change = self.ahead().find(|&at| !is_read(self.sent(at))).unwrap_or(usize::MAX);
        let may_repeat = HOSTS_OWN_READS.contains(&method);
        let is_open = |at: &usize| may_repeat || self.awaited.binary_search(at).is_ok();
        // A read is best answered as it was between the same two changes.
        let near = self.ahead().take_while(|&at| at <= next_change);
        let later = self.cursor..self.script.lines.len();
        let candidates = near.chain((0..self.cursor).rev().chain(later).filter(is_open));
        let candidates: Vec<usize> = candidates.filter(|&at| self.sent(at)["method"] == method).collect();
        if method == Initialize::METHOD {
            return candidates.first().copied();
        }
        let is_firm = !is_read_method(method);
        let recorded = |at: usize| &self.sent(at)["params"];
        let under = |known: &Renames| {
            let as_it_is = candidates.iter().find(|&&at| known.difference(recorded(at), params).is_none());
            as_it_is.into_iter().chain(&candidates).find_map(|&at| {
                let renames = known.extended(recorded(at), params);
                renames.difference(recorded(at), params).is_none().then_some((at, renames))
            })
        };
        // What earlier reads have suggested may have been a wrong guess.
        let guessed = if is_firm { None } else { under(&self.renames) };
        let (at, renames) = guessed.or_else(|| under(&self.firm_renames))?;
        self.renames = renames.before(&self.renames);
        if is_firm {
            self.firm_renames = renames;
        }
        Some(at)
    }

    fn accept(&mut self, at: usize, live: Value) {
        self.awaited.retain(|&other| other != at);
        let Some(id) = self.sent(at)["id"].as_u64() else { return };
        // The same read may be waiting for this reply already.
        self.answer_out_of_turn(id);
        self.calls.insert(id, Call { index: at, live });
        if self.replies.get(&id).is_some_and(|&reply| reply < self.cursor) {
            self.answer_out_of_turn(id);
        }
    }

    fn answer_out_of_turn(&mut self, id: u64) {
        let reply = self.replies.get(&id).map(|&at| &self.script.lines[at].content);
        if let Some(Content::Received(text)) = reply {
            self.play(text);
        }
    }

    fn hear_answer(&mut self, live: &Value) {
        // A tool that gets other arguments cannot give the same result.
        let was_altered =
            self.prompts.remove(&live["id"].to_string()) == Some(true) && live["result"].get("decision").is_none();
        let is_its = |&at: &usize| self.sent(at).get("method").is_none() && self.sent(at)["id"] == live["id"];
        // The recorded app may never have answered.
        let Some(at) = self.ahead().find(is_its) else { return };
        self.awaited.retain(|&other| other != at);
        if let Some(difference) =
            self.renames.difference(&self.sent(at)["result"], &live["result"]).filter(|_| !was_altered)
        {
            let problem = format!("in the answer to Codex's request, {difference}");
            self.due.push_back(Step::Fail(self.departs_at(at, &problem)));
        }
    }

    fn departure(&self, method: &str, params: &Value) -> String {
        let next_change = self.ahead().find(|&at| !is_read(self.sent(at)));
        let same_method = || self.ahead().filter(|&at| self.sent(at)["method"] == method);
        let of_same_thread = same_method().find(|&at| self.sent(at)["params"]["threadId"] == params["threadId"]);
        if let Some(at) = of_same_thread.or_else(|| same_method().next()) {
            let recorded = &self.sent(at)["params"];
            let difference = self.renames.extended(recorded, params).difference(recorded, params);
            return self.departs_at(at, &format!("in {method}, {}", difference.unwrap_or_default()));
        }
        let (at, instead) = match (next_change, &self.script.end) {
            (Some(at), _) => (at, format!("has {} next", self.describe(at))),
            (None, End::Closed) => (usize::MAX, "has only stop() or close() left".into()),
            (None, _) => (usize::MAX, "ends there".into()),
        };
        self.departs_at(at, &format!("{method} was sent, and the recording {instead}"))
    }

    fn departs_at(&self, at: usize, problem: &str) -> String {
        format!(
            "The replay departs from {} at line {}: {problem}. Make the recorded calls in their order, or record again.",
            self.name,
            self.line_number(at)
        )
    }

    fn line_number(&self, at: usize) -> usize {
        self.script.lines.get(at).or(self.script.lines.last()).map_or(1, |line| line.number)
    }

    fn describe(&self, at: usize) -> &'a str {
        self.sent(at)["method"].as_str().unwrap_or("the answer to a request of Codex's")
    }

    /// What to do at a line that the host sent. `None` to go on.
    fn hold_up(&mut self, message: &'a Value, now: Duration) -> Option<Step> {
        if self.awaited.binary_search(&self.cursor).is_err() || is_probe(message) {
            return None;
        }
        let waited = now - *self.waiting_since.get_or_insert(now);
        let wait_up_to = |patience: Duration| patience.checked_sub(waited).map(|left| Step::Wait(Some(left)));
        if is_read(message) {
            let method = self.describe(self.cursor);
            let is_overtaken = self.calls.values().any(|call| call.index > self.cursor && !is_read(&call.live));
            let wait = wait_up_to(READ_PATIENCE).filter(|_| !is_overtaken && !self.left_out.contains(method));
            self.left_out.extend((waited > READ_PATIENCE).then_some(method));
            return wait.inspect(|_| self.answer_reads());
        }
        self.answer_reads();
        if let Some((&id, _)) = self.calls.iter().find(|(_, call)| call.index > self.cursor) {
            return wait_up_to(ORDER_PATIENCE).or_else(|| self.refuse_as_early(id));
        }
        Some(self.wait_for(self.describe(self.cursor), now))
    }

    /// The app may take its time, unless it is itself waiting for the server.
    fn wait_for(&mut self, call: &str, now: Duration) -> Step {
        if !self.prompts.is_empty() || !self.is_busy() {
            self.waiting_since = None;
            return Step::Wait(None);
        }
        let problem = format!("the recording goes on only after {call}, and that did not come");
        match TURN_PATIENCE.checked_sub(now - *self.waiting_since.get_or_insert(now)) {
            Some(left) => Step::Wait(Some(left)),
            None => Step::Fail(self.departs_at(self.cursor, &problem)),
        }
    }

    /// The message that is being waited for may itself be waiting for one of these.
    fn answer_reads(&mut self) {
        let mut reads: Vec<u64> =
            self.calls.iter().filter(|(_, call)| is_read(&call.live)).map(|(&id, _)| id).collect();
        reads.sort_unstable();
        reads.into_iter().for_each(|id| self.answer_out_of_turn(id));
    }

    fn refuse_as_early(&mut self, id: u64) -> Option<Step> {
        let Call { index, live } = self.calls.remove(&id)?;
        self.awaited.insert(self.awaited.partition_point(|&at| at < index), index);
        let problem = format!("{} was sent before {}", self.describe(index), self.describe(self.cursor));
        self.refuse(&live, &self.departs_at(self.cursor, &problem));
        self.waiting_since = None;
        self.due.pop_front()
    }

    /// The host is waiting for more.
    fn is_busy(&self) -> bool {
        self.turns.values().any(|&is_running| is_running) || !self.calls.is_empty()
    }

    fn time_until(&mut self, line: &Line, now: Duration) -> Option<Duration> {
        let (began, recorded) = *self.origin.get_or_insert((now, line.time));
        let offset = Duration::try_from_secs_f64((line.time - recorded) / 1000.0 / self.speed?).ok()?;
        began.saturating_add(offset).checked_sub(now).filter(|left| !left.is_zero())
    }

    fn at_the_end(&mut self, now: Duration) -> Step {
        match &self.script.end {
            End::CutOff if self.is_busy() => {
                let patience = if self.prompts.is_empty() { Duration::ZERO } else { ORDER_PATIENCE };
                let left = patience.saturating_sub(now - *self.waiting_since.get_or_insert(now));
                let (name, line) = (&self.name, self.line_number(usize::MAX));
                match left {
                    Duration::ZERO => Step::Fail(format!(
                        "The recording {name} is cut off after line {line}, and has been played that far."
                    )),
                    _ => Step::Wait(Some(left)),
                }
            }
            End::CutOff => Step::Wait(None),
            End::Closed => self.wait_for("stop() or close()", now),
            end => Step::End(end.clone()),
        }
    }

    fn play(&mut self, text: &str) {
        match Message::parse(text.as_bytes()) {
            Ok(Message::Response { id, outcome }) => return self.play_reply(id, outcome.ok(), text),
            Ok(Message::Request(request)) => drop(self.prompts.insert(request.id.get().into(), text.contains(HIDDEN))),
            Ok(Message::Notification(notification)) => match (&*notification.method, notification.route.turn_id) {
                ("turn/started", Some(turn)) => drop(self.turns.insert(turn.into(), true)),
                ("turn/completed", Some(turn)) => drop(self.turns.insert(turn.into(), false)),
                ("serverRequest/resolved", _) => {
                    let params: Value = decode(notification.params).unwrap_or_default();
                    self.prompts.remove(&params["requestId"].to_string());
                }
                _ => {}
            },
            _ => {}
        }
        self.due.push_back(Step::Output(self.renames.apply(text)));
    }

    fn play_reply(&mut self, id: u64, result: Option<&RawValue>, text: &str) {
        #[derive(Deserialize)]
        struct WithTurn {
            turn: Value,
        }
        let Some(Call { index, live }) = self.calls.remove(&id) else { return };
        let Some(result) = result else {
            return self.reply(&live, "error", &serde_json::from_str::<Value>(text).unwrap_or_default()["error"]);
        };
        if live["method"] == Initialize::METHOD {
            let result = self.as_initialized(result, self.sent(index), &live);
            return self.reply(&live, "result", &result);
        }
        // The recording may be cut off before the turn is announced.
        if let Some(WithTurn { turn }) = decode(result).filter(|_| live["method"] == "turn/start") {
            self.turns.entry(turn["id"].as_str().unwrap_or_default().into()).or_insert(true);
        }
        self.reply(&live, "result", &result);
    }

    /// The reply to the handshake names the home, and the client before Codex's version.
    fn as_initialized(&mut self, result: &RawValue, recorded: &Value, live: &Value) -> Value {
        let mut result: Value = decode(result).unwrap_or_else(|| json!({}));
        self.firm_renames.add(result["codexHome"].as_str().unwrap_or_default(), self.home);
        self.renames = self.firm_renames.clone();
        result["codexHome"] = json!(self.home);
        let [old, new] = [recorded, live].map(|it| it["params"]["clientInfo"]["name"].as_str().unwrap_or_default());
        if let Some(rest) = result["userAgent"].as_str().and_then(|agent| agent.strip_prefix(old)) {
            result["userAgent"] = json!(format!("{new}{rest}"));
        }
        result
    }

    fn reply(&mut self, live: &Value, field: &str, value: &impl std::fmt::Display) {
        let value = self.renames.apply(&value.to_string());
        self.due.push_back(Step::Output(format!(r#"{{"id":{},"{field}":{value}}}"#, live["id"])));
    }

    fn refuse(&mut self, live: &Value, message: &str) {
        if let Some(id) = live.get("id") {
            let refusal = json!({ "id": id, "error": { "code": RpcError::OF_REPLAY, "message": message } });
            self.due.push_back(Step::Output(refusal.to_string()));
        }
    }
}

fn is_read(message: &Value) -> bool {
    message["method"].as_str().is_some_and(is_read_method)
}

fn is_read_method(method: &str) -> bool {
    READ_ENDINGS.iter().any(|ending| method.ends_with(ending))
}

/// The host asks whether a silent server is alive.
fn is_probe(message: &Value) -> bool {
    message["method"] == Probe::METHOD && message["params"]["limit"] == 1
}
