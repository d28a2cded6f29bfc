//! Joins streamed text without decoding it, so every other field passes through as it came.

use std::sync::Arc;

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
    before: &'a str,
    /// Still escaped, and without its quotes.
    pub text: &'a str,
    after: &'a str,
    time: &'a str,
    end: &'a str,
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

/// A delta without its text and time.
#[derive(Debug)]
pub struct Shape {
    before: String,
    after: String,
    end: String,
}

impl Shape {
    pub fn of(delta: &Delta<'_>) -> Self {
        Self { before: delta.before.into(), after: delta.after.into(), end: delta.end.into() }
    }

    pub fn fits(&self, delta: &Delta<'_>) -> bool {
        self.before == delta.before && self.after == delta.after && self.end == delta.end
    }
}

/// Deltas of one shape. The first one's time stands for all.
#[derive(Debug)]
pub struct JoinedDeltas {
    shape: Arc<Shape>,
    pub text: String,
    pub time: String,
}

impl JoinedDeltas {
    pub fn new(shape: Arc<Shape>, first: &Delta<'_>) -> Self {
        Self { shape, text: first.text.into(), time: first.time.into() }
    }

    pub fn join(&mut self, next: &Delta<'_>) -> bool {
        let fits = self.shape.fits(next);
        if fits {
            self.text += next.text;
        }
        fits
    }

    pub fn len(&self) -> usize {
        self.pieces().iter().map(|piece| piece.len()).sum()
    }

    pub fn without_text(&self) -> String {
        [&*self.shape.before, &self.shape.after, &self.time, &self.shape.end].concat()
    }

    pub fn pieces(&self) -> [&str; 5] {
        [&self.shape.before, &self.text, &self.shape.after, &self.time, &self.shape.end]
    }
}
