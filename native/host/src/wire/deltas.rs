//! Finds the streamed text in a line, without decoding it.

use serde_json::value::RawValue;

/// Those whose `delta` is plain text. Others, such as base64 audio, would be damaged by joining.
const TEXT_DELTAS: [&str; 6] = [
    "item/agentMessage/delta",
    "item/reasoning/summaryTextDelta",
    "item/reasoning/textDelta",
    "item/commandExecution/outputDelta",
    "item/fileChange/outputDelta",
    "item/plan/delta",
];

/// A line cut around its text and its time: `before`, `text`, `after`, `time`, `end`.
#[derive(Debug)]
pub struct Delta<'a> {
    pub before: &'a str,
    /// Still escaped, and without its quotes.
    pub text: &'a str,
    pub after: &'a str,
    pub time: &'a str,
    pub end: &'a str,
}

impl<'a> Delta<'a> {
    /// `text` and `time` are values within `line`.
    pub fn locate(line: &'a str, method: &str, text: &'a RawValue, time: Option<&'a RawValue>) -> Option<Self> {
        let text = text.get().strip_prefix('"')?.strip_suffix('"').filter(|_| TEXT_DELTAS.contains(&method))?;
        let (before, rest) = split_around(line, text)?;
        let time = time.map_or("", RawValue::get);
        Some(match split_around(rest, time) {
            Some((after, end)) => Self { before, text, after, time, end },
            None => Self { before, text, after: rest, time: "", end: "" },
        })
    }
}

fn split_around<'a>(whole: &'a str, part: &str) -> Option<(&'a str, &'a str)> {
    let start = part.as_ptr().addr().checked_sub(whole.as_ptr().addr())?;
    Some((whole.get(..start)?, whole.get(start + part.len()..)?))
}
