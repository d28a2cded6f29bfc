//! A call's result, as the event that carries it. It may be huge, so it is copied once at most and never moved to grow.

use std::fmt::Write;

use bstr::ByteSlice;
use bytes::Bytes;
use serde_json::value::RawValue;

use super::outbox::BATCH_BYTES;
use crate::base::{Error, Key, Result};

/// Escapes may add one part in this many, which keeps the largest message within V8's longest string.
const ESCAPE_SHARE: usize = 50;
const ENVELOPE_BYTES: usize = 64;

#[derive(ts_rs::TS)]
#[ts(type = "unknown", rename = "CodexResult")]
pub struct Reply {
    pub(super) event: String,
    /// A large result of pure ASCII stays in the line that brought it, and the app claims it apart from the event.
    pub(super) large: Option<Bytes>,
}

pub trait ToReply {
    fn to_reply(self, call: Key) -> Result<Reply>;
}

impl<T: serde::Serialize> ToReply for T {
    fn to_reply(self, call: Key) -> Result<Reply> {
        Ok(Reply::new(call, &serde_json::value::to_raw_value(&self).map_err(|_| Error::panicked())?))
    }
}

impl ToReply for Reply {
    fn to_reply(self, _: Key) -> Result<Reply> {
        Ok(self)
    }
}

impl Reply {
    pub fn new(call: Key, result: &RawValue) -> Self {
        let (json, room) = (result.get(), result.get().len() / ESCAPE_SHARE);
        let mut event = String::with_capacity(json.len() + room + ENVELOPE_BYTES);
        let _ = write!(event, r#"{{"type":"reply","call":{call},"result":"#);
        push_as_ascii(&mut event, json, room);
        Self { event: event + "}", large: None }
    }

    /// `line` holds `result`. It is empty if the line has no buffer of its own.
    pub fn within(line: &Bytes, call: Key, result: &RawValue) -> Self {
        let json = result.get().as_bytes();
        if json.len() < BATCH_BYTES || line.is_empty() || !json.is_ascii() {
            return Self::new(call, result);
        }
        Self { event: format!(r#"{{"type":"largeReply","call":{call}}}"#), large: Some(line.slice_ref(json)) }
    }
}

/// A single emoji would make V8 decode, store and parse the whole text at two bytes a character. Text that has many
/// such characters runs out of `room`, and stays as it is.
fn push_as_ascii(out: &mut String, mut json: &str, mut room: usize) {
    while let Some(start) = json.as_bytes().find_non_ascii_byte() {
        let (ascii, rest) = json.split_at(start);
        let (wide, rest) = rest.split_at(rest.bytes().position(|byte| byte.is_ascii()).unwrap_or(rest.len()));
        let Some(left) = room.checked_sub(2 * wide.len()) else { break };
        *out += ascii;
        for unit in wide.encode_utf16() {
            let _ = write!(out, "\\u{unit:04x}");
        }
        (json, room) = (rest, left);
    }
    *out += json;
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::*;

    fn event_for(result: &Value) -> String {
        let event = result.to_reply(7).unwrap().event;
        serde_json::from_str::<crate::events::WrittenEvent>(&event).unwrap();
        event
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_result_is_kept_and_barely_grows(texts in any::<Vec<String>>(), filler in 0..10_000usize) {
            let result = json!([texts, "x".repeat(filler), texts]);
            let (event, size) = (event_for(&result), result.to_string().len());
            prop_assert!(event.len() <= size + size / ESCAPE_SHARE + ENVELOPE_BYTES);
            prop_assert_eq!(serde_json::from_str::<Value>(&event)?, json!({ "type": "reply", "call": 7, "result": result }));
        }
    }

    #[test]
    fn only_a_large_result_of_pure_ascii_stays_in_its_line() {
        let long = "x".repeat(BATCH_BYTES);
        for (text, stays) in [(long.clone(), true), (long + "é", false), ("x".into(), false)] {
            let line = Bytes::from(json!([text]).to_string());
            let [result]: [&RawValue; 1] = serde_json::from_slice(&line).unwrap();
            let Reply { event, large } = Reply::within(&line, 7, result);
            serde_json::from_str::<crate::events::WrittenEvent>(&event).unwrap();
            assert_eq!(large.as_deref(), stays.then_some(result.get().as_bytes()));
        }
    }

    #[test]
    fn a_few_wide_characters_become_escapes() {
        assert!(event_for(&json!(["é\\汉😀", "x".repeat(2000)])).contains(r"\u00e9\\\u6c49\ud83d\ude00"));
    }
}
