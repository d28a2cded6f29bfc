//! Joins streamed text without decoding it, so every other field passes through as it came.

use std::sync::Arc;

use indexmap::IndexMap;

use super::Audience;
use crate::transcript::{Change, Field};
use crate::wire::{Delta, Notification};

/// The app keeps as many, so that it can be sent a delta as text and time alone.
const MAX_SHAPES: usize = 1024;
const MAX_SHAPE_BYTES: usize = 1024;

/// A delta without its text and time.
#[derive(Debug)]
pub struct Shape {
    before: Box<str>,
    after: Box<str>,
    end: Box<str>,
    audience: Audience,
    /// The item, and the part of it, that the text is added to.
    target: Option<(Box<str>, Field)>,
    /// Its place in the app's table. `None` if it always has to be sent whole.
    pub slot: Option<usize>,
}

/// The latest shapes, by what stands before their text.
#[derive(Debug, Default)]
pub struct Shapes(IndexMap<Box<str>, Arc<Shape>>);

/// Deltas of one shape. The first one's time stands for all.
#[derive(Debug)]
pub struct JoinedDeltas {
    pub shape: Arc<Shape>,
    time_and_text: String,
    time_bytes: usize,
}

impl Shape {
    fn fits(&self, audience: Audience, delta: &Delta<'_>) -> bool {
        (self.audience, &*self.before, &*self.after, &*self.end) == (audience, delta.before, delta.after, delta.end)
    }
}

impl Shapes {
    /// The delta's shape, and whether it is a new one.
    pub fn of(&mut self, audience: Audience, notification: &Notification<'_>, delta: &Delta<'_>) -> (Arc<Shape>, bool) {
        let known = self.0.get_full(delta.before);
        if let Some((_, _, shape)) = known.filter(|(_, _, shape)| shape.fits(audience, delta)) {
            return (shape.clone(), false);
        }
        let slot = known.map_or(self.0.len() % MAX_SHAPES, |(slot, ..)| slot);
        let shape = Arc::new(Shape {
            before: delta.before.into(),
            after: delta.after.into(),
            end: delta.end.into(),
            audience,
            target: match Change::read(notification) {
                Some(Change::Append { item_id, field, .. }) => Some((item_id.into(), field)),
                _ => None,
            },
            slot: is_easy_to_copy(delta).then_some(slot),
        });
        if shape.slot.is_some() {
            if known.is_none() && self.0.len() == MAX_SHAPES {
                self.0.clear();
            }
            self.0.insert(delta.before.into(), shape.clone());
        }
        (shape, true)
    }
}

/// The app copies the message and its `params`, and nothing below them.
fn is_easy_to_copy(delta: &Delta<'_>) -> bool {
    let bytes = [delta.before, delta.after, delta.end].into_iter().flat_map(str::bytes);
    bytes.clone().nth(MAX_SHAPE_BYTES).is_none() && bytes.filter(|byte| matches!(byte, b'{' | b'[')).count() == 2
}

impl JoinedDeltas {
    pub fn new(shape: Arc<Shape>, first: &Delta<'_>) -> Self {
        Self { shape, time_and_text: [first.time, first.text].concat(), time_bytes: first.time.len() }
    }

    pub fn join(&mut self, audience: Audience, next: &Delta<'_>) -> bool {
        let fits = self.shape.fits(audience, next);
        if fits {
            self.time_and_text += next.text;
        }
        fits
    }

    /// Still escaped.
    pub fn text(&self) -> &str {
        &self.time_and_text[self.time_bytes..]
    }

    /// Empty if it has none.
    pub fn time(&self) -> &str {
        &self.time_and_text[..self.time_bytes]
    }

    /// Together they are the message.
    pub fn pieces(&self) -> [&str; 5] {
        [&self.shape.before, self.text(), &self.shape.after, self.time(), &self.shape.end]
    }

    pub fn change(&self) -> Option<Change<'_>> {
        let (item_id, field) = self.shape.target.as_ref()?;
        Some(Change::Append { item_id, field: *field, text: self.text() })
    }
}
