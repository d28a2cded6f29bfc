//! Registry and broker against a plain model, under arbitrary interleavings of the app and the server.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::Instant;

use proptest::prelude::*;
use serde_json::value::to_raw_value;
use serde_json::{Value, json};

use super::State;
use crate::approvals::{Answer, Decision};
use crate::event::Key;
use crate::permissions::{Folder, Mode, Workspace};
use crate::threads::{Origin, Spec, Thread, ThreadOptions};
use crate::wire::Message;

/// Ids are few, so that they collide. Sub-agents draw from the same ones as threads.
type Id = u8;

#[derive(Debug, Clone)]
enum Step {
    Resume(Id),
    Release(Id),
    TurnStarts(Id),
    TurnCompletes(Id),
    Spawns {
        parent: Id,
        child: Id,
    },
    Asks {
        thread: Id,
        item: u8,
    },
    Resolves(usize),
    /// Any prompt that was ever shown, pending or not.
    Answers(usize, Decision),
    ServerExits,
}

fn step() -> impl Strategy<Value = Step> {
    let (id, decision) = (0..4u8, prop_oneof![Just(Decision::Accept), Just(Decision::Decline)]);
    prop_oneof![
        3 => id.clone().prop_map(Step::Resume),
        1 => id.clone().prop_map(Step::Release),
        4 => id.clone().prop_map(Step::TurnStarts),
        2 => id.clone().prop_map(Step::TurnCompletes),
        3 => (id.clone(), id.clone()).prop_map(|(parent, child)| Step::Spawns { parent, child }),
        8 => (id, 0..3u8).prop_map(|(thread, item)| Step::Asks { thread, item }),
        1 => any::<usize>().prop_map(Step::Resolves),
        5 => (any::<usize>(), decision).prop_map(|(which, decision)| Step::Answers(which, decision)),
        1 => Just(Step::ServerExits),
    ]
}

struct Asked {
    owner: Key,
    thread: Id,
    item: u8,
}

#[derive(Default)]
struct Model {
    roots: HashMap<Id, Key>,
    agents: HashMap<Id, Key>,
    loaded: HashSet<Key>,
    turns: HashMap<Id, String>,
    pending: BTreeMap<u64, Asked>,
    /// The one reply that each settled request must have had.
    replies: BTreeMap<u64, Value>,
    open_turns: usize,
}

impl Model {
    fn owner(&self, id: Id) -> Option<Key> {
        self.roots.get(&id).or(self.agents.get(&id)).copied()
    }

    fn loaded_owner(&self, id: Id) -> Option<Key> {
        self.owner(id).filter(|owner| self.loaded.contains(owner))
    }

    fn decline(&mut self, matches: impl Fn(&Asked) -> bool) {
        for (request, _) in self.pending.extract_if(.., |_, asked| matches(asked)) {
            self.replies.insert(request, json!("decline"));
        }
    }

    fn end_turn(&mut self, id: Id) {
        if self.turns.remove(&id).is_some() {
            self.open_turns -= usize::from(self.roots.contains_key(&id));
            self.decline(|asked| asked.thread == id);
        }
    }
}

struct World {
    state: State,
    model: Model,
    serial: u64,
    /// Prompt ids with their requests, in the order shown.
    shown: Vec<(String, u64)>,
    listed: HashMap<String, (u64, Key)>,
    replies: BTreeMap<u64, Value>,
    unsettled_turns: HashSet<String>,
}

impl World {
    fn hear(&mut self, message: Value) {
        self.state.receive(Message::parse(message.to_string().as_bytes()).unwrap());
        // No lookup finds a parent here.
        self.state.give_up_on_strangers();
    }

    fn resume(&mut self, id: Id) {
        let (known, thread_id) = (self.model.roots.get(&id).copied(), id.to_string());
        let reloads = known.is_some_and(|key| !self.model.loaded.contains(&key));
        let key = known.filter(|_| reloads).unwrap_or(self.serial);
        if !reloads {
            let workspace = Workspace { cwd: Folder::at("/w"), writable_roots: Vec::new(), network_access: false };
            self.state.threads.insert(key, Thread::new(Spec::new(Mode::ReadOnly, workspace, ThreadOptions::default())));
            let is_bound = self.state.threads.bind(key, &thread_id).is_ok();
            assert_eq!(is_bound, self.model.owner(id).is_none());
            if !is_bound {
                return self.state.forget(key);
            }
        }
        let origin = Origin::Resume { thread_id };
        let (_, mut echo) = self.state.begin_opening(key, &origin).unwrap();
        (echo["thread"], echo["sandbox"]) = (json!({ "id": id.to_string() }), json!({ "type": "readOnly" }));
        echo["initialTurnsPage"] = Value::Null;
        self.state.opened(key, &origin, &to_raw_value(&echo).unwrap()).unwrap();
        self.model.roots.insert(id, key);
        self.model.loaded.insert(key);
    }

    fn take(&mut self, step: Step) {
        self.serial += 1;
        let (model, serial) = (&mut self.model, self.serial);
        match step {
            Step::Resume(id) => self.resume(id),
            Step::Release(id) => {
                let Some(&key) = model.roots.get(&id) else { return };
                let family: Vec<Id> = (0..4).filter(|&member| model.owner(member) == Some(key)).collect();
                family.into_iter().for_each(|member| model.end_turn(member));
                model.decline(|asked| asked.owner == key);
                model.roots.remove(&id);
                model.agents.retain(|_, owner| *owner != key);
                self.state.forget(key);
            }
            Step::TurnStarts(id) if !model.turns.contains_key(&id) => {
                if model.loaded_owner(id).is_some() {
                    model.turns.insert(id, serial.to_string());
                    model.open_turns += usize::from(model.roots.contains_key(&id));
                }
                let params = json!({ "threadId": id.to_string(), "turn": { "id": serial.to_string() } });
                self.hear(json!({ "method": "turn/started", "params": params }));
            }
            Step::TurnStarts(_) => {}
            Step::TurnCompletes(id) => {
                let turn = json!({ "id": model.turns.get(&id).map_or("stale", String::as_str), "status": "completed" });
                model.end_turn(id);
                self.hear(
                    json!({ "method": "turn/completed", "params": { "threadId": id.to_string(), "turn": turn } }),
                );
            }
            Step::Spawns { parent, child } => {
                if let Some(key) = model.loaded_owner(parent).filter(|_| model.owner(child).is_none()) {
                    model.agents.insert(child, key);
                }
                let item = json!({ "type": "subAgentActivity", "kind": "started", "agentThreadId": child.to_string() });
                self.hear(
                    json!({ "method": "item/started", "params": { "threadId": parent.to_string(), "item": item } }),
                );
            }
            Step::Asks { thread, item } => {
                model.decline(|asked| (asked.thread, asked.item) == (thread, item));
                match model.loaded_owner(thread) {
                    Some(owner) => drop(model.pending.insert(serial, Asked { owner, thread, item })),
                    None => drop(model.replies.insert(serial, json!("decline"))),
                }
                let (thread_id, item_id) = (thread.to_string(), item.to_string());
                let params =
                    json!({ "threadId": thread_id, "turnId": "t", "itemId": item_id, "reason": serial.to_string() });
                self.hear(json!({ "id": serial, "method": "item/commandExecution/requestApproval", "params": params }));
            }
            Step::Resolves(_) | Step::Answers(..) if self.shown.is_empty() => {}
            Step::Resolves(which) => {
                let request = self.shown[which % self.shown.len()].1;
                model.pending.remove(&request);
                self.hear(json!({ "method": "serverRequest/resolved", "params": { "requestId": request } }));
            }
            Step::Answers(which, decision) => {
                let (id, request) = &self.shown[self.shown.len() - 1 - which % self.shown.len().min(4)];
                let was_pending = model.pending.remove(request).is_some();
                assert_eq!(self.state.answer(id, Answer::of(&decision)), was_pending);
                if was_pending {
                    model.replies.insert(*request, json!(decision));
                }
            }
            Step::ServerExits => {
                let Model { roots, replies, .. } = std::mem::take(model);
                *model = Model { roots, replies, ..Model::default() };
                self.state.server_gone(None);
                self.state.begin_server(0);
            }
        }
    }

    fn check(&mut self) {
        for line in self.state.link.as_mut().unwrap().requests.take_unwritten().lines() {
            let reply: Value = serde_json::from_str(line).unwrap();
            let earlier = self.replies.insert(reply["id"].as_u64().unwrap(), reply["result"]["decision"].clone());
            assert_eq!(earlier, None, "a second reply");
        }
        for event in serde_json::from_str::<Vec<Value>>(&self.state.outbox.take_batch()).unwrap() {
            let text = |field: &str| event[field].as_str().unwrap().to_owned();
            match text("type").as_str() {
                "ask" => {
                    let request = event["details"]["reason"].as_str().unwrap().parse().unwrap();
                    assert!(self.shown.iter().all(|(id, _)| *id != text("id")), "an id was used twice");
                    self.shown.push((text("id"), request));
                    self.listed.insert(text("id"), (request, event["owner"].as_u64().unwrap()));
                }
                "dismissed" => assert!(self.listed.remove(&text("id")).is_some()),
                "turnBegan" => assert!(self.unsettled_turns.insert(text("turn"))),
                "turnSettled" | "turnLost" => assert!(self.unsettled_turns.remove(&text("turn"))),
                _ => {}
            }
        }
        let listed: BTreeMap<u64, Key> = self.listed.values().copied().collect();
        assert_eq!(listed, self.model.pending.iter().map(|(request, asked)| (*request, asked.owner)).collect());
        assert_eq!(self.replies, self.model.replies);
        assert_eq!(self.unsettled_turns.len(), self.model.open_turns);
        for id in 0..4 {
            assert_eq!(self.state.threads.owner(&id.to_string()), self.model.owner(id));
        }
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn owners_prompts_replies_and_turns_match_the_model(steps in prop::collection::vec(step(), 0..120)) {
        let mut state = State::new(Instant::now());
        state.begin_server(0);
        let mut world = World {
            state,
            model: Model::default(),
            serial: 0,
            shown: Vec::new(),
            listed: HashMap::new(),
            replies: BTreeMap::new(),
            unsettled_turns: HashSet::new(),
        };
        for step in steps {
            world.take(step);
            world.check();
        }
    }
}
