//! The patches that `js/client/patch.ts` applies. A path names an element of a list by its `id`.

use std::collections::HashMap;
use std::fmt::{Display, Write};
use std::sync::atomic::{AtomicU64, Ordering};

use serde::Serialize;
use serde_json::json;

/// Orders changes and looks. The default is before all of them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Moment(u64);

impl Moment {
    pub fn now() -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(1);
        Self(COUNT.fetch_add(1, Ordering::Relaxed))
    }
}

/// What one reader has.
#[derive(Debug, Default)]
pub struct Seen {
    pub at: Moment,
    /// For each item that is streaming, how many bytes of each of its texts.
    pub(super) lengths: HashMap<Moment, Vec<usize>>,
}

#[derive(Debug, Default)]
pub struct Path(String);

impl Path {
    pub fn to(&self, step: impl Serialize) -> Self {
        Self(format!("{}{}{}", self.0, if self.0.is_empty() { "" } else { "," }, json!(step)))
    }
}

/// Shown as a JSON array of operations.
#[derive(Debug, Default)]
pub struct Patch(String);

impl Patch {
    /// An element that its list does not have yet goes to the end.
    pub fn set(&mut self, path: &Path, json: impl Display) {
        self.push("set", path, json);
    }

    /// `text` is escaped as in JSON.
    pub fn append(&mut self, path: &Path, text: &str) {
        self.push("append", path, format_args!("\"{text}\""));
    }

    /// Leaves only these elements in a list, in this order.
    pub fn arrange<'a>(&mut self, path: &Path, ids: impl Iterator<Item = &'a str>) {
        self.push("arrange", path, json!(ids.collect::<Vec<_>>()));
    }

    pub fn set_list<'a>(&mut self, path: &Path, elements: impl Iterator<Item = &'a str>) {
        self.set(path, format_args!("[{}]", elements.collect::<Vec<_>>().join(",")));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn push(&mut self, operation: &str, Path(path): &Path, value: impl Display) {
        let comma = if self.is_empty() { "" } else { "," };
        // Writing to a string cannot fail.
        let _ = write!(self.0, r#"{comma}["{operation}",[{path}],{value}]"#);
    }
}

impl Display for Patch {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "[{}]", self.0)
    }
}
