use std::collections::HashMap;

use proptest::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::outbox::{BATCH_BYTES, UNHEARD_BYTES};
use super::{Audience, Batch, Event, Interest, Outbox, ToReply, TurnLog, Wake, WrittenEvent};
use crate::base::Key;
use crate::wire::Message;

/// Takes events as the JavaScript side does.
#[derive(Default)]
struct App {
    outbox: Outbox,
    shapes: HashMap<usize, Value>,
    heard: Vec<Value>,
    repeats: usize,
    /// The last `seq` of each thread that was skipped.
    seqs: HashMap<Key, u64>,
}

impl App {
    /// True if the app is woken at once.
    fn push(&self, thread: Key, in_turn: bool, message: &Value) -> bool {
        let line = message.to_string();
        let Ok(Message::Notification(notification)) = Message::parse(line.as_bytes()) else { panic!("{line}") };
        self.outbox.push_notification(Audience { thread, in_turn }, &notification);
        self.outbox.poll_wake(Instant::now()) == Some(Wake::Now)
    }

    fn begin_turn(&mut self, thread: Key) -> TurnLog {
        self.outbox.push(&Event::TurnBegan { thread, turn: "turn" });
        self.outbox.take_batch();
        self.outbox.claim_turn_log().unwrap()
    }

    /// True if there is more.
    fn read(&mut self, Batch { json, .. }: Batch) -> bool {
        let mut elements = serde_json::from_str::<Vec<Value>>(&json).unwrap().into_iter();
        while let Some(event) = elements.next() {
            if let Ok(slot) = usize::deserialize(&event) {
                let mut message = self.shapes[&slot].clone();
                message["emittedAtMs"] = elements.next().unwrap();
                message["params"]["delta"] = elements.next().unwrap();
                self.heard.push(message);
                self.repeats += 1;
                continue;
            }
            match WrittenEvent::deserialize(&event) {
                Ok(WrittenEvent::Notification { message, slot, .. }) => {
                    self.shapes.extend(slot.map(|slot| (slot, message.clone())));
                    self.heard.push(message);
                }
                Ok(WrittenEvent::Skipped { thread, seq, .. }) => drop(self.seqs.insert(thread, seq)),
                Ok(WrittenEvent::More { .. }) => return true,
                _ => assert!(event["type"] == "turnEnded" || event["type"] == "toWindow"),
            }
        }
        false
    }

    fn take(&mut self) -> Vec<Value> {
        while self.read(self.outbox.take_batch()) {}
        std::mem::take(&mut self.heard)
    }

    fn catch_up(&mut self) {
        assert!(!self.read(self.outbox.catch_up()) && self.heard.is_empty());
    }
}

/// The first item's deltas have a list in them, so that they are never sent as repeats.
fn delta(thread: Key, item: u32, text: &str, time: u32) -> Value {
    let later = if item == 0 { json!([item]) } else { json!(item) };
    let params = json!({ "threadId": thread.to_string(), "itemId": item, "delta": text, "later": later });
    json!({ "method": "item/agentMessage/delta", "params": params, "emittedAtMs": time })
}

fn other(thread: Key) -> Value {
    json!({ "method": "other", "params": { "threadId": thread.to_string() } })
}

fn logged(log: &TurnLog) -> Vec<Value> {
    let entries: Vec<(u64, Value)> = serde_json::from_str(&log.read(0, u64::MAX).unwrap()).unwrap();
    entries.into_iter().map(|(_, message)| message).collect()
}

/// One entry per character, with everything but the time: what joining has to preserve.
fn spelled_out(messages: &[Value], thread: Key) -> Vec<Value> {
    let own = messages.iter().filter(|message| message["params"]["threadId"] == json!(thread.to_string()));
    own.flat_map(|message| {
        let text = message["params"]["delta"].as_str().unwrap_or("-");
        text.chars().map(|letter| json!([message["method"], message["params"]["later"], letter]))
    })
    .collect()
}

proptest! {
    #![proptest_config(crate::seeded())]

    /// The app always listens to the first thread, and to the others now and then.
    #[test]
    fn a_listener_and_every_log_get_all_of_the_text_in_order(
        steps in prop::collection::vec((0..14u8, 1..4u64, 0..3u32, any::<String>(), any::<u32>()), 0..60),
    ) {
        let (mut app, mut sent, mut received) = (App::default(), Vec::new(), Vec::new());
        let logs = [1, 2, 3].map(|thread| (thread, app.begin_turn(thread)));
        for (action, thread, item, text, time) in steps {
            let message = match action {
                0 => { received.extend(app.take()); continue }
                1 => { app.catch_up(); continue }
                2 | 3 => {
                    app.outbox.set_interest(thread.max(2), [Interest::None, Interest::Turn, Interest::All][item as usize]);
                    continue
                }
                4 => other(thread),
                _ => delta(thread, item, &text, time),
            };
            app.push(thread, true, &message);
            sent.push(message);
        }
        app.outbox.push(&Event::TurnEnded { thread: 1 });
        received.extend(app.take());
        prop_assert_eq!(spelled_out(&received, 1), spelled_out(&sent, 1));
        for (thread, log) in logs {
            prop_assert_eq!(spelled_out(&logged(&log), thread), spelled_out(&sent, thread));
        }
    }
}

#[test]
fn deltas_join_across_other_threads() {
    let mut app = App::default();
    for message in [delta(1, 0, "a", 1), delta(2, 0, "x", 2), delta(1, 0, "\"b", 30)] {
        app.push(0, false, &message);
    }
    assert_eq!(app.take(), [delta(1, 0, "a\"b", 1), delta(2, 0, "x", 2)]);
}

#[test]
fn a_delta_of_a_known_shape_goes_out_as_text_and_time() {
    let mut app = App::default();
    let sent = [1, 2, 0, 1, 2, 0].map(|item| delta(1, item, "a\"", item));
    sent.iter().for_each(|message| _ = app.push(1, true, message));
    assert_eq!((app.take(), app.repeats), (sent.to_vec(), 2));
    // The same line for another audience is another shape.
    app.push(1, false, &sent[0]);
    assert_eq!((app.take().len(), app.repeats), (1, 2));
}

#[test]
fn more_shapes_than_the_table_holds_are_not_mixed_up() {
    let mut app = App::default();
    let sent: Vec<_> = (1..3000).flat_map(|item| [item + 1, item]).map(|item| delta(1, item, "a", item)).collect();
    sent.iter().for_each(|message| _ = app.push(1, true, message));
    assert_eq!(app.take(), sent);
    assert!(app.repeats > 2900 && app.shapes.len() == 1024);
}

#[tokio::test(start_paused = true)]
async fn events_and_whole_batches_are_not_held_back() {
    let mut app = App::default();
    for (text, wakes) in [("first", true), ("second", false), (&"x".repeat(BATCH_BYTES), true)] {
        assert_eq!(app.push(1, true, &delta(1, 0, text, 0)), wakes);
        app.take();
    }
    app.outbox.push(&Event::TurnEnded { thread: 1 });
    assert_eq!(app.outbox.poll_wake(Instant::now()), Some(Wake::Now));
}

#[test]
fn what_nobody_listens_to_wakes_nobody_until_it_has_piled_up() {
    let mut app = App::default();
    app.outbox.set_interest(1, Interest::Turn);
    let bytes = other(1).to_string().len();
    let quiet = (0..).take_while(|_| !app.push(1, false, &other(1))).count();
    assert_eq!(quiet, (UNHEARD_BYTES - 1) / bytes);
    assert_eq!((app.take(), app.seqs[&1]), (vec![], quiet as u64 + 1));
}

#[test]
fn a_new_listener_hears_what_came_after_the_app_last_caught_up() {
    let mut app = App::default();
    app.outbox.set_interest(1, Interest::None);
    app.push(1, true, &delta(1, 1, "before", 0));
    app.catch_up();
    app.push(1, true, &delta(1, 1, "after", 0));
    assert!(app.outbox.set_interest(1, Interest::All));
    assert_eq!(app.take(), [delta(1, 1, "after", 0)]);
}

/// The app still takes the turn for active, and may wait for its `turn/completed`.
#[test]
fn catching_up_leaves_what_came_with_a_change_that_the_app_has_not_learnt() {
    let mut app = App::default();
    app.outbox.set_interest(1, Interest::None);
    let line = other(1).to_string();
    let Ok(Message::Notification(completed)) = Message::parse(line.as_bytes()) else { panic!() };
    app.outbox.push_notification(Audience { thread: 1, in_turn: true }, &completed);
    app.catch_up();
    app.outbox.push(&Event::TurnEnded { thread: 1 });
    app.outbox.poll_wake(Instant::now());
    app.catch_up();
    app.outbox.set_interest(1, Interest::All);
    assert_eq!(app.take(), [other(1)]);
}

#[test]
fn a_listener_that_an_event_adds_hears_what_follows_that_event() {
    let mut app = App::default();
    app.outbox.set_interest(1, Interest::None);
    for text in ["before", "after"] {
        app.push(1, false, &delta(1, 1, text, 0));
        app.outbox.push(&Event::TurnEnded { thread: 1 });
    }
    assert!(app.read(app.outbox.take_batch()));
    app.outbox.set_interest(1, Interest::All);
    assert_eq!(app.take(), [delta(1, 1, "after", 0)]);
}

#[test]
fn a_frame_for_a_window_leaves_unheard_deltas_to_be_joined() {
    let mut app = App::default();
    let log = app.begin_turn(1);
    app.outbox.set_interest(1, Interest::None);
    for text in ["a", "b"] {
        app.push(1, true, &delta(1, 1, text, 0));
        app.outbox.push(&Event::ToWindow { bridge: 2, window: 3, message: text });
        assert_eq!(
            app.outbox.take_batch().json,
            json!([Event::ToWindow { bridge: 2, window: 3, message: text }]).to_string()
        );
    }
    app.outbox.poll_wake(Instant::now());
    app.catch_up();
    assert_eq!(logged(&log), [delta(1, 1, "ab", 0)]);
}

#[test]
fn catching_up_reaches_what_came_while_the_app_was_being_woken() {
    let mut app = App::default();
    app.outbox.set_interest(1, Interest::None);
    app.outbox.push(&Event::TurnEnded { thread: 2 });
    app.push(1, true, &other(1));
    assert!(app.take().is_empty());
    app.catch_up();
    assert_eq!(app.seqs[&1], 1);
}

#[test]
fn the_reply_for_a_window_does_not_fall_behind_a_flood() {
    let app = App::default();
    app.push(1, true, &delta(1, 1, &"x".repeat(BATCH_BYTES), 0));
    app.outbox.push(&Event::ToWindow { bridge: 2, window: 3, message: "" });
    app.outbox.push_reply_for_window(().to_reply(4).unwrap());
    let batch: Vec<Value> = serde_json::from_str(&app.outbox.take_batch().json).unwrap();
    assert_eq!(batch.iter().map(|event| &event["type"]).collect::<Vec<_>>(), ["toWindow", "reply", "notification"]);
}
