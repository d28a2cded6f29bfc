//! Small files about a thread, in Codex's home, for what has to outlast the app and has no place in Codex's own records.
//! A home that cannot be written, such as one inside WSL, costs only that.

use std::fs;
use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::home;
use crate::server::Context;

const VERSION: u8 = 1;

#[derive(Clone, Copy)]
pub enum Note {
    Instructions,
    Queue,
}

impl Note {
    /// `None` also for one that is damaged, or that a later release has written.
    pub async fn read<T: DeserializeOwned>(self, host: &Context, thread_id: &str) -> Option<T> {
        let path = self.path(host, thread_id)?;
        let bytes = host.blocking(move || Ok(fs::read(path))).await.ok()?.ok()?;
        let fields = serde_json::from_slice::<Value>(&bytes).ok().filter(|fields| fields["v"] == VERSION)?;
        serde_json::from_value(fields).ok()
    }

    /// Replaces the file in one step.
    pub async fn write(self, host: &Context, thread_id: &str, fields: impl Serialize) {
        let Some(path) = self.path(host, thread_id) else { return };
        let mut fields = json!(fields);
        fields["v"] = json!(VERSION);
        let write = move || -> std::io::Result<()> {
            let folder = path.parent().unwrap_or(&path);
            fs::create_dir_all(folder)?;
            let file = tempfile::NamedTempFile::new_in(folder)?;
            fs::write(&file, fields.to_string())?;
            Ok(file.persist(&path).map(drop)?)
        };
        if let Ok(Err(error)) = host.blocking(move || Ok(write())).await {
            tracing::warn!(%error, "could not write a note about a thread");
        }
    }

    pub async fn remove(self, host: &Context, thread_id: &str) {
        if let Some(path) = self.path(host, thread_id) {
            // Most threads have none.
            let _ = host.blocking(move || Ok(fs::remove_file(path))).await;
        }
    }

    fn path(self, host: &Context, thread_id: &str) -> Option<PathBuf> {
        let folder = match self {
            Self::Instructions => "instructions",
            Self::Queue => "queues",
        };
        Some(home::path(host)?.join("codex-host").join(folder).join(format!("{}.json", home::as_file_name(thread_id)?)))
    }
}

pub async fn remove_all(host: &Context, thread_id: &str) {
    Note::Instructions.remove(host, thread_id).await;
    Note::Queue.remove(host, thread_id).await;
}
