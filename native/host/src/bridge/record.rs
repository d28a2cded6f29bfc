//! The stored file. Codex keeps the messages; this keeps each conversation's binding, and the mode that the user chose.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

use crate::permissions::{Folder, Mode};
use crate::threads::Binding;

const VERSION: u64 = 1;
/// What the workbench of release 0.1.0 stored as the title of a conversation that had none.
const UNTITLED: &str = "New conversation";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    pub id: String,
    #[serde(default)]
    pub title: String,
    /// With its links resolved, as the app has allowed it.
    pub cwd: String,
    #[serde(default = "narrowest", deserialize_with = "known_or_narrowest")]
    pub mode: Mode,
    /// Empty for the user's default.
    #[serde(default)]
    pub model: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub effort: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub collaboration_mode: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub binding: Option<Binding>,
    /// Its first turn has begun, and Codex may have ended before it stored anything.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_unconfirmed: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_archived: bool,
    /// Codex's latest `tokenUsage`, which it tells only to those who resume the thread.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub usage: Value,
}

#[derive(Debug, PartialEq)]
pub enum Contents {
    /// Newest first. With `damage`, they are those that could be read.
    Records {
        records: Vec<Record>,
        damage: Option<String>,
    },
    FromLaterRelease,
}

pub fn random_id() -> String {
    let random = || RandomState::new().hash_one(());
    format!("{:016x}{:016x}", random(), random())
}

fn narrowest() -> Mode {
    Mode::ReadOnly
}

fn known_or_narrowest<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Mode, D::Error> {
    let value = Value::deserialize(deserializer)?;
    Ok(Mode::deserialize(&value).ok().filter(|_| value.is_string()).unwrap_or_else(narrowest))
}

impl Record {
    pub fn new(cwd: String, mode: Mode, model: String) -> Self {
        Self {
            id: random_id(),
            title: String::new(),
            cwd,
            mode,
            model,
            effort: None,
            collaboration_mode: None,
            binding: None,
            is_unconfirmed: false,
            is_archived: false,
            usage: Value::Null,
        }
    }

    /// The same folder, mode and settings, for a conversation of its own.
    pub fn for_fork(&self) -> Self {
        let (effort, collaboration_mode) = (self.effort.clone(), self.collaboration_mode.clone());
        let fork = Self::new(self.cwd.clone(), self.mode, self.model.clone());
        Self { title: self.title.clone(), effort, collaboration_mode, ..fork }
    }

    pub fn thread_id(&self) -> Option<&str> {
        self.binding.as_ref().map(Binding::thread_id)
    }

    /// The workbench of release 0.1.0 kept a folder as it was spelled. This reads the disk.
    fn upgrade_from_workbench(&mut self) {
        if let Ok(folder) = Folder::resolve("cwd", &self.cwd) {
            self.cwd = folder.real_path;
        }
        if self.binding.is_none() && self.title == UNTITLED {
            self.title.clear();
        }
    }
}

impl Contents {
    pub fn read(bytes: &[u8]) -> Self {
        let damaged = |problem: String| Self::Records { records: Vec::new(), damage: Some(problem) };
        let file: Value = match serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)) {
            Ok(file) => file,
            Err(error) => return damaged(error.to_string()),
        };
        // The workbench of release 0.1.0 stored the bare list.
        let entries = match (file.as_array(), file["v"].as_u64(), file["conversations"].as_array()) {
            (Some(entries), ..) | (_, Some(VERSION), Some(entries)) => entries,
            (_, Some(version), _) if version > VERSION => return Self::FromLaterRelease,
            _ => return damaged("it is no list of conversations".into()),
        };
        let (mut records, mut ids, mut damage) = (Vec::new(), HashSet::new(), None);
        for (number, entry) in (1..).zip(entries) {
            match Record::deserialize(entry) {
                Ok(record) if !ids.insert(record.id.clone()) => {
                    damage = damage.or(Some(format!("conversation {number} has the id of another")));
                }
                Ok(mut record) => {
                    file.is_array().then(|| record.upgrade_from_workbench());
                    records.push(record);
                }
                Err(error) => damage = damage.or(Some(format!("conversation {number}: {error}"))),
            }
        }
        Self::Records { records, damage }
    }

    pub fn write<'a>(records: impl Iterator<Item = &'a Record>) -> String {
        let lines: Vec<String> = records.map(|record| format!("\n{}", json!(record))).collect();
        format!("{{\"v\":{VERSION},\"conversations\":[{}\n]}}\n", lines.join(","))
    }
}
