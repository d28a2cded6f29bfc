use proptest::prelude::*;
use serde_json::value::to_raw_value;
use serde_json::{Value, json};

use super::*;
use crate::wire::Message;

/// A window, with a plain reading of what a patch means.
struct Reader {
    state: Value,
    seen: Seen,
    first: i64,
}

impl Reader {
    fn new() -> Self {
        Self { state: json!({ "turns": [], "subAgents": [] }), seen: Seen::default(), first: i64::MAX }
    }

    /// Returns the patch's length.
    fn catch_up(&mut self, transcript: &Transcript, first: i64) -> usize {
        let mut patch = Patch::default();
        transcript.write(&mut patch, &mut self.seen, first, std::mem::replace(&mut self.first, first));
        self.seen.at = Moment::now();
        let operations: Vec<(String, Vec<Value>, Value)> = serde_json::from_str(&patch.to_string()).unwrap();
        for (operation, path, value) in operations {
            let place = path.iter().fold(&mut self.state, step_into);
            *place = match operation.as_str() {
                "set" => value,
                "append" => json!(format!("{}{}", place.as_str().unwrap_or_default(), value.as_str().unwrap())),
                _ => {
                    let named =
                        |id: &Value| place.as_array().unwrap().iter().find(|it| it["id"] == *id).unwrap().clone();
                    value.as_array().unwrap().iter().map(named).collect()
                }
            };
        }
        patch.to_string().len()
    }
}

fn step_into<'a>(node: &'a mut Value, step: &Value) -> &'a mut Value {
    let Value::Array(list) = node else { return &mut node[step.as_str().unwrap()] };
    let index = step.as_u64().map(|index| index as usize).or(list.iter().position(|element| element["id"] == *step));
    let index = index.unwrap_or(list.len());
    list.resize(list.len().max(index + 1), json!(""));
    &mut list[index]
}

fn fold(transcript: &mut Transcript, turn_id: &str, method: &str, params: Value) {
    let line = json!({ "method": method, "params": params }).to_string();
    let Ok(Message::Notification(notification)) = Message::parse(line.as_bytes()) else { panic!("{line}") };
    transcript.fold(turn_id, &notification);
}

fn item(number: u8) -> Value {
    let id = number.to_string();
    match number % 3 {
        0 => json!({ "id": id, "type": "agentMessage", "text": "" }),
        1 => json!({ "id": id, "type": "reasoning", "summary": [], "content": [] }),
        _ => json!({ "id": id, "type": "commandExecution", "status": "inProgress", "aggregatedOutput": null }),
    }
}

fn shown(transcript: &Transcript, first: i64) -> Value {
    let mut reader = Reader::new();
    reader.catch_up(transcript, first);
    reader.state
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_reader_that_looks_at_any_moments_ends_with_what_a_new_one_gets(
        steps in prop::collection::vec((0..21u8, 0..6u8, 0..3usize, "[a\"\\\\\né😀]{0,4}"), 0..120),
    ) {
        let (mut transcript, mut reader, mut first) = (Transcript::default(), Reader::new(), 0);
        let mut turn_ids = vec!["first".to_owned()];
        transcript.begin_turn("first", first);
        for (serial, (action, number, index, text)) in steps.into_iter().enumerate() {
            let turn_id = turn_ids[turn_ids.len().saturating_sub(1 + index / 2)].clone();
            let delta = json!({ "itemId": number.to_string(), "delta": text, "summaryIndex": index });
            match action {
                0 => {
                    turn_ids.push(serial.to_string());
                    transcript.begin_turn(&serial.to_string(), first);
                }
                1 => transcript.end_turn(&turn_id, Status::Lost, &json!({ "message": text })),
                2 => transcript.cut_short(|_, item| item.is_command()),
                3 if index == 0 => transcript.revert(&turn_id),
                3 => first -= 1,
                4 => {
                    let stored = json!({ "id": format!("stored {serial}"), "status": "completed", "items": [item(number)] });
                    let page = to_raw_value(&json!({ "data": [stored], "nextCursor": (index > 0).then_some("more") }))?;
                    transcript.add_page(serde_json::from_str(page.get())?, true);
                }
                5..=7 => fold(&mut transcript, &turn_id, "item/started", json!({ "item": item(number) })),
                8 => fold(&mut transcript, &turn_id, "item/completed", json!({ "item": item(number) })),
                9..=11 => fold(&mut transcript, &turn_id, "item/agentMessage/delta", delta),
                12..=13 => fold(&mut transcript, &turn_id, "item/reasoning/summaryTextDelta", delta),
                14..=15 => fold(&mut transcript, &turn_id, "item/commandExecution/outputDelta", delta),
                16 => {
                    let known = turn_ids.iter().rev().skip(index).take(2).cloned();
                    let ids = (0..number % 3).map(|newer| format!("elsewhere {serial} {newer}")).chain(known);
                    let data: Vec<_> = ids.map(|id| json!({ "id": id, "status": "completed", "items": [] })).collect();
                    transcript.replace_latest(serde_json::from_str(&json!({ "data": data }).to_string())?, true);
                }
                _ => drop(reader.catch_up(&transcript, first)),
            }
        }
        reader.catch_up(&transcript, first);
        prop_assert_eq!(reader.state, shown(&transcript, first));
    }
}

#[test]
fn a_turn_beyond_the_limit_loses_its_oldest_items_and_its_patches_stay_small() {
    let (mut transcript, mut reader) = (Transcript::default(), Reader::new());
    transcript.begin_turn("turn", 0);
    for number in 0..9 {
        let item = json!({ "id": number.to_string(), "type": "agentMessage", "text": "x".repeat(4 << 20) });
        fold(&mut transcript, "turn", "item/started", json!({ "item": item }));
        reader.catch_up(&transcript, 0);
    }
    fold(&mut transcript, "turn", "item/agentMessage/delta", json!({ "itemId": "8", "delta": "end" }));
    assert!(reader.catch_up(&transcript, 0) < 100);
    let turn = &reader.state["turns"][0];
    assert_eq!((&turn["truncated"], &turn["items"][0]["id"]), (&json!(true), &json!("2")));
    assert!(turn["items"][6]["text"].as_str().unwrap().ends_with("xend"));
}

#[test]
fn an_item_that_is_cut_short_keeps_each_part_that_was_streamed() {
    let mut transcript = Transcript::default();
    transcript.begin_turn("turn", 0);
    fold(&mut transcript, "turn", "item/started", json!({ "item": item(1) }));
    for (method, index, text) in
        [("summaryTextDelta", 1, "b\n"), ("textDelta", 0, "raw"), ("summaryTextDelta", usize::MAX, "no")]
    {
        let params = json!({ "itemId": "1", "delta": text, "summaryIndex": index, "contentIndex": index });
        fold(&mut transcript, "turn", &format!("item/reasoning/{method}"), params);
    }
    let streaming = shown(&transcript, 0)["turns"][0]["items"].take();
    transcript.end_turn("turn", Status::Lost, &Value::Null);
    assert_eq!(streaming, json!([{ "id": "1", "type": "reasoning", "summary": ["", "b\n"], "content": ["raw"] }]));
    assert_eq!(shown(&transcript, 0)["turns"][0]["items"], streaming);
}
