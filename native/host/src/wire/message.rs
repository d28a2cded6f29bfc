//! Decodes the envelope and what routing needs. Everything else stays as the server wrote it.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::Delta;
use crate::base::RpcError;

#[derive(Debug)]
pub enum Message<'a> {
    Response {
        id: u64,
        outcome: Result<&'a RawValue, NoResult>,
    },
    Request(Request<'a>),
    Notification(Notification<'a>),
    /// No message, such as a wrapper's banner.
    Stray,
}

#[derive(Debug)]
pub enum NoResult {
    Refused(RpcError),
    TooLarge,
}

#[derive(Debug)]
pub struct Request<'a> {
    pub line: &'a str,
    /// Kept as text, so that it goes back exactly, however wide.
    pub id: &'a RawValue,
    pub method: Cow<'a, str>,
    pub params: &'a RawValue,
    pub route: Route<'a>,
}

#[derive(Debug)]
pub struct Notification<'a> {
    pub line: &'a str,
    pub method: Cow<'a, str>,
    pub params: &'a RawValue,
    pub route: Route<'a>,
    pub delta: Option<Delta<'a>>,
    /// Milliseconds since 1970, by the server's clock.
    pub emitted_at_ms: Option<&'a RawValue>,
}

#[derive(Debug, Default)]
pub struct Route<'a> {
    pub thread_id: Option<Cow<'a, str>>,
    pub turn_id: Option<Cow<'a, str>>,
    pub item_id: Option<Cow<'a, str>>,
}

/// Fields are raw because a value of an unexpected type must not make the message unreadable.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Envelope<'a> {
    id: Option<&'a RawValue>,
    method: Option<&'a RawValue>,
    params: Option<&'a RawValue>,
    result: Option<&'a RawValue>,
    error: Option<&'a RawValue>,
    emitted_at_ms: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Params<'a> {
    thread_id: Option<&'a RawValue>,
    turn_id: Option<&'a RawValue>,
    item_id: Option<&'a RawValue>,
    thread: Option<&'a RawValue>,
    turn: Option<&'a RawValue>,
    delta: Option<&'a RawValue>,
}

impl<'a> Message<'a> {
    /// Fails for a line that starts like a message and cannot be read. It may have been a turn's end.
    pub fn parse(line: &'a [u8]) -> Result<Self, String> {
        let line = line.trim_ascii();
        if !line.starts_with(b"{") {
            return Ok(Self::Stray);
        }
        let line = str::from_utf8(line).map_err(|error| error.to_string())?;
        let envelope: Envelope = serde_json::from_str(line).map_err(|error| error.to_string())?;
        let Some(method) = envelope.method.and_then(text) else {
            return Ok(envelope.into_response());
        };
        let params = envelope.params.unwrap_or(RawValue::NULL);
        let fields: Params = decode(params).unwrap_or_default();
        let route = Route {
            thread_id: fields.thread_id.and_then(text).or_else(|| fields.thread.and_then(id_of)),
            turn_id: fields.turn_id.and_then(text).or_else(|| fields.turn.and_then(id_of)),
            item_id: fields.item_id.and_then(text),
        };
        Ok(match envelope.id {
            Some(id) => Self::Request(Request { line, id, method, params, route }),
            None => {
                let emitted_at_ms = envelope.emitted_at_ms;
                let delta = fields.delta.and_then(|text| Delta::locate(line, &method, text, emitted_at_ms));
                Self::Notification(Notification { line, method, params, route, delta, emitted_at_ms })
            }
        })
    }

    /// For a line that is too large to read. `None` unless its first bytes show that it is a reply.
    pub fn too_large(head: &[u8]) -> Option<Self> {
        let head: String = String::from_utf8_lossy(head).split_ascii_whitespace().collect();
        let (id, rest) = head
            .split_once(r#""id":"#)
            .filter(|(before, _)| ["{", r#"{"jsonrpc":"2.0","#].contains(before))?
            .1
            .split_once(',')?;
        let is_reply = rest.starts_with(r#""result":"#) || rest.starts_with(r#""error":"#);
        Some(Self::Response { id: id.parse().ok().filter(|_| is_reply)?, outcome: Err(NoResult::TooLarge) })
    }
}

impl<'a> Envelope<'a> {
    fn into_response(self) -> Message<'a> {
        let Some(id) = self.id.and_then(|id| id.get().parse().ok()) else { return Message::Stray };
        let outcome = match self.error {
            Some(error) => {
                let unreadable = || RpcError { code: 0, message: error.to_string(), data: None };
                Err(NoResult::Refused(decode(error).unwrap_or_else(unreadable)))
            }
            None => Ok(self.result.unwrap_or(RawValue::NULL)),
        };
        Message::Response { id, outcome }
    }
}

/// The fields that `T` names, if the value is an object that has them in that shape.
pub fn decode<'a, T: Deserialize<'a>>(value: &'a RawValue) -> Option<T> {
    value.get().starts_with('{').then(|| serde_json::from_str(value.get()).ok())?
}

fn text(value: &RawValue) -> Option<Cow<'_, str>> {
    let inner = value.get().strip_prefix('"')?.strip_suffix('"')?;
    if inner.contains('\\') { serde_json::from_str(value.get()).ok().map(Cow::Owned) } else { Some(inner.into()) }
}

fn id_of(value: &RawValue) -> Option<Cow<'_, str>> {
    #[derive(Deserialize)]
    struct Identified<'a> {
        #[serde(borrow)]
        id: &'a RawValue,
    }
    text(decode::<Identified>(value)?.id)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn parse(line: &str) -> Message<'_> {
        Message::parse(line.as_bytes()).unwrap()
    }

    #[test]
    fn a_method_tells_a_request_from_a_response_with_the_same_id() {
        assert!(matches!(parse(r#"{"id":0,"result":null}"#), Message::Response { id: 0, outcome: Ok(_) }));
        assert!(matches!(parse(r#"{"id":0,"error":"odd"}"#), Message::Response { id: 0, outcome: Err(_) }));
        let Message::Request(request) = parse(r#"{"id":18446744073709551617,"method":"a\/b"}"#) else { panic!() };
        assert_eq!((request.id.get(), &*request.method), ("18446744073709551617", "a/b"));
    }

    #[test]
    fn only_a_reply_is_known_by_its_first_bytes() {
        let id_of = |head: &str| match Message::too_large(head.as_bytes()) {
            Some(Message::Response { id, outcome: Err(NoResult::TooLarge) }) => Some(id),
            _ => None,
        };
        assert_eq!(id_of(r#"{"id":12,"result":{"dataBase64":"AA"#), Some(12));
        assert_eq!(id_of(r#"{"jsonrpc": "2.0", "id": 3, "error": {"#), Some(3));
        for head in [r#"{"id":1,"method":"item/"#, r#"{"method":"m","params":{"id":1,"result":"#, r#"{"id":1"#, "xx"] {
            assert_eq!(id_of(head), None, "{head}");
        }
    }

    #[test]
    fn lines_that_are_no_messages_are_stray() {
        for line in ["", "\r", "npm warn", "[1]", r#"{"level":"info"}"#, r#"{"id":"x"}"#] {
            assert!(matches!(parse(line), Message::Stray), "{line}");
        }
    }

    #[test]
    fn broken_objects_are_unreadable() {
        for line in [&b"{\"method\":"[..], b"{} {}", b"{\"method\":\"\xff\"}"] {
            assert!(Message::parse(line).is_err());
        }
    }

    #[test]
    fn routing_survives_values_of_other_types() {
        let line = r#"{"method":"m","params":{"threadId":7,"thread":{"id":"t"},"turn":[],"delta":{}}}"#;
        let Message::Notification(notification) = parse(line) else { panic!() };
        assert_eq!((notification.route.thread_id.as_deref(), notification.route.turn_id), (Some("t"), None));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn whatever_is_passed_on_is_json(cuts in prop::collection::vec((0..110usize, any::<u8>()), 0..3)) {
            let mut line = r#"{"method":"item/plan/delta","params":{"threadId":"t","turnId":"u","delta":"é\n\"x"},"emittedAtMs":1234567890123}"#
                .as_bytes()
                .to_vec();
            for (position, byte) in cuts {
                line[position] = byte;
            }
            if let Ok(Message::Notification(notification)) = Message::parse(&line) {
                prop_assert!(serde_json::from_str::<serde::de::IgnoredAny>(notification.line).is_ok());
                if let Some(Delta { before, text, after, time, end }) = notification.delta {
                    prop_assert_eq!([before, text, after, time, end].concat(), notification.line);
                }
            }
        }
    }
}
