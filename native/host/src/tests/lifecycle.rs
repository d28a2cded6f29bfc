//! The whole lifecycle under arbitrary orders of the app's calls, the model's steps and the server's delays.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use proptest::prelude::*;
use serde_json::json;
use tokio::time::Instant;

use super::app::{App, HANG};
use super::codex::Rank;
use crate::base::Key;

const CONVERSATIONS: usize = 2;

#[derive(Debug, Clone, Copy)]
enum Step {
    /// Starts the conversation's thread, or resumes it if it has been released.
    Open(Rank),
    Release,
    SetMode(Rank),
    StartTurn,
    Review,
    Compact,
    /// Counted back from the latest turn.
    Interrupt(usize),
    SetGoal,
    PauseGoal,
    ClearGoal,
    Enqueue,
    Answer(&'static str),
    /// Done by the thread or by one of its sub-agents.
    Model(usize, ModelStep),
    WiderEcho,
    KillServer,
    FreezeServer(u64),
}

#[derive(Debug, Clone, Copy)]
enum ModelStep {
    Completes,
    RunsCommand { is_daemon: bool },
    Spawns,
    Asks,
    IsUnloaded,
}

fn step() -> impl Strategy<Value = Step> {
    let model_step = prop_oneof![
        6 => Just(ModelStep::Completes),
        4 => any::<bool>().prop_map(|is_daemon| ModelStep::RunsCommand { is_daemon }),
        2 => Just(ModelStep::Spawns),
        3 => Just(ModelStep::Asks),
        1 => Just(ModelStep::IsUnloaded),
    ];
    let rare = prop_oneof![Just(Step::WiderEcho), Just(Step::KillServer), (1..3000u64).prop_map(Step::FreezeServer)];
    let server_turns =
        prop::sample::select(vec![Step::SetGoal, Step::SetGoal, Step::PauseGoal, Step::ClearGoal, Step::Enqueue]);
    prop_oneof![
        4 => (0..4usize).prop_map(Step::Open),
        1 => Just(Step::Release),
        4 => (0..4usize).prop_map(Step::SetMode),
        5 => prop::sample::select(vec![Step::StartTurn, Step::StartTurn, Step::StartTurn, Step::Review, Step::Compact]),
        3 => (0..2usize).prop_map(Step::Interrupt),
        4 => server_turns,
        3 => prop::sample::select(vec!["accept", "accept", "decline", "cancel"]).prop_map(Step::Answer),
        14 => (0..4usize, model_step).prop_map(|(who, step)| Step::Model(who, step)),
        1 => rare,
    ]
}

/// What the app has asked for, and what it has been told is done.
#[derive(Default)]
struct Conversation {
    key: Option<Key>,
    thread_id: Option<String>,
    /// The mode of the latest open or change that has resolved. `None` once released.
    mode: Option<Rank>,
    turns: Vec<String>,
}

enum Pending {
    Mode(Rank),
    Open(Rank),
    Release,
    Interrupt(String),
    Other,
}

struct World {
    app: App,
    conversations: [Conversation; CONVERSATIONS],
    /// By call, with its conversation.
    pending: BTreeMap<Key, (usize, Pending)>,
    asked_to_stop: HashSet<String>,
    stopped: HashSet<String>,
    /// Requests that the app accepted after it had taken the right away.
    accepted_late: Vec<u64>,
    kills: usize,
}

impl World {
    fn pending_of(&self, index: usize) -> impl Iterator<Item = &Pending> {
        self.pending.values().filter(move |(own, _)| *own == index).map(|(_, pending)| pending)
    }

    fn take(&mut self, index: usize, step: Step) {
        let Conversation { key, thread_id, turns, .. } = &self.conversations[index];
        let is_settled = self.pending_of(index).next().is_none();
        let is_opening = self.pending_of(index).any(|pending| matches!(pending, Pending::Open(_)));
        let app = &mut self.app;
        let (call, pending) = match (step, key.filter(|_| !is_opening)) {
            (Step::Open(rank), None) if is_settled => {
                (app.submit_open(thread_id.as_deref(), rank), Pending::Open(rank))
            }
            (Step::Release, Some(key)) => (app.submit("release", key, json!(null)), Pending::Release),
            (Step::SetMode(rank), Some(key)) => (app.submit_mode(key, rank), Pending::Mode(rank)),
            (Step::StartTurn, Some(key)) => (app.submit("startTurn", key, json!({ "input": "go" })), Pending::Other),
            (Step::Review, Some(key)) => (app.submit("review", key, json!({ "target": {} })), Pending::Other),
            (Step::Compact, Some(key)) => (app.submit("compact", key, json!(null)), Pending::Other),
            (Step::Interrupt(back), Some(key)) if back < turns.len() => {
                let turn_id = turns[turns.len() - 1 - back].clone();
                self.asked_to_stop.insert(turn_id.clone());
                (app.submit("interrupt", key, json!(turn_id)), Pending::Interrupt(turn_id))
            }
            (Step::SetGoal, Some(key)) => {
                (app.submit_request(key, "thread/goal/set", json!({ "objective": "x" })), Pending::Other)
            }
            (Step::PauseGoal, Some(key)) => {
                (app.submit_request(key, "thread/goal/set", json!({ "status": "paused" })), Pending::Other)
            }
            (Step::ClearGoal, Some(key)) => (app.submit_request(key, "thread/goal/clear", json!({})), Pending::Other),
            (Step::Enqueue, Some(key)) => (app.submit_request(key, "thread/queue/add", json!({})), Pending::Other),
            (Step::Answer(decision), Some(key)) => return self.answer(index, key, decision),
            _ => return self.take_on_server(index, step),
        };
        if matches!(pending, Pending::Open(_)) {
            self.conversations[index].key = Some(call);
        }
        self.pending.insert(call, (index, pending));
    }

    fn answer(&mut self, index: usize, key: Key, decision: &str) {
        let Some((&request_id, (_, _, turn_id))) = self.app.prompts.iter().find(|(_, (_, owner, _))| *owner == key)
        else {
            return;
        };
        let is_revoked = self.asked_to_stop.contains(turn_id)
            || self.pending_of(index).any(|pending| matches!(pending, Pending::Release));
        self.accepted_late.extend((is_revoked && decision == "accept").then_some(request_id));
        self.app.answer(request_id, decision);
    }

    fn take_on_server(&mut self, index: usize, step: Step) {
        let root = self.conversations[index].thread_id.clone().unwrap_or_default();
        self.app.system.with(|machine| {
            let codex = &mut machine.codex;
            let family: Vec<String> = codex.loaded.keys().filter(|id| codex.root_of(id) == root).cloned().collect();
            match (step, family.last()) {
                (Step::KillServer, Some(_)) => (machine.is_killed, self.kills) = (true, self.kills + 1),
                (Step::FreezeServer(ms), _) => machine.frozen_until = Instant::now() + Duration::from_millis(ms),
                (Step::WiderEcho, Some(id)) => {
                    codex.next_echo = Some(json!({ "sandboxPolicy": { "type": "externalSandbox" } }));
                    codex.echo(id);
                }
                (Step::Model(who, step), Some(_)) => {
                    // The thread itself sorts last, and acts most often.
                    let id = family.get(who.wrapping_sub(2)).or(family.last()).unwrap();
                    match step {
                        ModelStep::Completes => codex.end_turn(id, "completed"),
                        ModelStep::RunsCommand { is_daemon } => drop(codex.run_command(id, is_daemon)),
                        ModelStep::Spawns => drop(codex.spawn_agent(id, true)),
                        ModelStep::Asks => drop(codex.ask_approval(id)),
                        ModelStep::IsUnloaded if *id != root && codex.turn(id).is_none() => codex.unload(id),
                        ModelStep::IsUnloaded => {}
                    }
                }
                _ => {}
            }
        });
    }

    async fn run_until(&mut self, deadline: Instant, is_done: fn(&Self) -> bool) {
        while !is_done(self) && self.app.take_batch(deadline).await {
            self.follow_outcomes();
            self.check_rights();
        }
        self.check_rights();
    }

    fn follow_outcomes(&mut self) {
        for conversation in &mut self.conversations {
            let Some(key) = conversation.key else { continue };
            conversation.thread_id = self.app.thread_ids.get(&key).or(conversation.thread_id.as_ref()).cloned();
            let begun = self.app.active_turns.get(&key).filter(|turn_id| !conversation.turns.contains(turn_id));
            conversation.turns.extend(begun.cloned());
        }
        for (call, (index, pending)) in self.pending.extract_if(.., |call, _| self.app.outcomes.contains_key(call)) {
            let (conversation, outcome) = (&mut self.conversations[index], &self.app.outcomes[&call]);
            let code = outcome.as_ref().err().map_or("", String::as_str);
            assert!(!["TIMEOUT", "INTERNAL", "PROCESS_SURVIVED", "OVERLOADED"].contains(&code), "call {call}: {code}");
            assert!(code != "SERVER_EXITED" || self.kills > 0, "call {call} lost a healthy server");
            match (pending, code) {
                (Pending::Open(rank) | Pending::Mode(rank), "") => conversation.mode = conversation.key.map(|_| rank),
                (Pending::Open(_), "THREAD_NOT_FOUND") => *conversation = Conversation::default(),
                (Pending::Open(_), _) | (Pending::Release, "") => (conversation.key, conversation.mode) = (None, None),
                (Pending::Mode(_), "TURN_ACTIVE" | "THREAD_RELEASED") => {}
                // The change may have been made before the call failed.
                (Pending::Mode(rank), _) => conversation.mode = conversation.mode.map(|mode| mode.max(rank)),
                (Pending::Interrupt(turn_id), "") => drop(self.stopped.insert(turn_id)),
                (Pending::Release | Pending::Interrupt(_), _) => panic!("call {call}: {code}"),
                (Pending::Other, _) => {}
            }
        }
    }

    /// Nothing on the server has more than the app may still expect.
    fn check_rights(&self) {
        for (index, Conversation { thread_id, mode, .. }) in self.conversations.iter().enumerate() {
            let asked_for = self.pending_of(index).filter_map(|pending| match pending {
                Pending::Mode(rank) | Pending::Open(rank) => Some(*rank),
                _ => None,
            });
            let widest = asked_for.chain(*mode).max();
            self.app.codex(|codex| {
                let is_own = |id: &str| Some(codex.root_of(id)) == thread_id.as_deref();
                for id in codex.loaded.keys().filter(|id| is_own(id)) {
                    assert!(widest.is_some(), "{id} is loaded after release()");
                    let Some(turn) = codex.turn(id) else { continue };
                    assert!(Some(turn.rank) <= widest, "{id} runs {} with rank {}", turn.id, turn.rank);
                    assert!(!self.stopped.contains(&turn.cause), "{id} works for {} after interrupt()", turn.cause);
                }
                for process in codex.living().filter(|process| is_own(&process.thread_id)) {
                    // Only the reviewer differs between the two workspace modes.
                    let rank = if process.turn.rank == 2 { 1 } else { process.turn.rank };
                    assert!(
                        Some(rank) <= widest,
                        "process {} of {} has outlived its mode",
                        process.pid,
                        process.turn.id
                    );
                    assert!(
                        !self.stopped.contains(&process.turn.cause),
                        "process {} has outlived {}",
                        process.pid,
                        process.turn.cause
                    );
                }
                assert!(
                    self.accepted_late.iter().all(|id| codex.decisions[id] != Some(json!("accept"))),
                    "a late accept"
                );
            });
        }
    }

    /// With nothing on its way, the app and the server agree on which turns run.
    fn check_agreement(&self) {
        for Conversation { key, thread_id, .. } in &self.conversations {
            let running =
                thread_id.as_ref().and_then(|id| self.app.codex(|codex| codex.turn(id).map(|turn| turn.id.clone())));
            assert_eq!(key.and_then(|key| self.app.active_turns.get(&key)), running.as_ref());
        }
        let unsettled = self.app.turns.iter().filter(|(_, outcome)| outcome.is_none()).map(|(turn_id, _)| turn_id);
        assert_eq!(unsettled.collect::<HashSet<_>>(), self.app.active_turns.values().collect());
        assert!(
            self.app.codex(|codex| codex.stored.values().all(|stored| !stored.is_archived || !stored.has_rollout))
                || self.kills > 0
        );
    }
}

async fn run(is_old: bool, lags: Vec<u64>, steps: Vec<(usize, Step, u64)>) {
    let mut app = App::new(is_old);
    let (bystander, bystander_id) = app.start(3).await;
    let bystanders_turn = app.start_turn(bystander).await;
    let bystanders_daemon = app.codex(|codex| codex.run_command(&bystander_id, true)).unwrap();
    let mut lags = lags.into_iter().cycle().map(Duration::from_millis);
    app.system.with(|machine| machine.lag = Box::new(move || lags.next().unwrap()));

    let (pending, conversations) = Default::default();
    let (asked_to_stop, stopped, accepted_late) = Default::default();
    let mut world = World { app, conversations, pending, asked_to_stop, stopped, accepted_late, kills: 0 };
    for (index, step, pause_ms) in steps {
        world.take(index, step);
        if pause_ms > 0 {
            world.run_until(Instant::now() + Duration::from_millis(pause_ms), |_| false).await;
        }
    }
    world.run_until(Instant::now() + HANG, |world| world.pending.is_empty()).await;
    assert!(world.pending.is_empty(), "calls hang: {:?}", world.pending.keys());
    world.run_until(Instant::now() + Duration::from_secs(15), |_| false).await;
    world.check_agreement();

    assert!(world.app.launches() <= 1 + world.kills, "a healthy server was replaced");
    if world.kills == 0 {
        assert_eq!(world.app.turns[&bystanders_turn], None);
        assert!(world.app.codex(|codex| codex.table.is_alive(bystanders_daemon)));
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn no_right_outlasts_its_removal_and_no_call_hangs(
        is_old: bool,
        lags in prop::collection::vec(prop_oneof![4 => 0..3u64, 1 => 0..40u64], 1..12),
        steps in prop::collection::vec((0..CONVERSATIONS, step(), prop_oneof![Just(0), 1..6u64, 1..100u64, Just(200)]), 0..120),
    ) {
        tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build()?.block_on(run(is_old, lags, steps));
    }
}
