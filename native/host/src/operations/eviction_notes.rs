//! An empty file in Codex's home for each thread that is archived only to unload it, so that the next launch can restore it.
//!
//! A home that cannot be written, such as one inside WSL, costs only that: rights are taken away regardless.

use std::fs;
use std::io;
use std::path::PathBuf;

use super::home;
use crate::server::Context;

const PREFIX: &str = ".codex-host-unarchive-";

pub async fn write(host: &Context, thread_id: &str) {
    let Some(note) = path_of(host, thread_id) else { return };
    if let Ok(Err(error)) = host.blocking(move || Ok(fs::write(note, ""))).await {
        tracing::warn!(%error, "could not note an eviction");
    }
}

pub async fn remove(host: &Context, thread_id: &str) {
    let Some(note) = path_of(host, thread_id) else { return };
    if let Ok(Err(error)) = host.blocking(move || Ok(fs::remove_file(note))).await
        && error.kind() != io::ErrorKind::NotFound
    {
        tracing::warn!(%error, "could not remove the note of an eviction");
    }
}

pub async fn exists(host: &Context, thread_id: &str) -> bool {
    let Some(note) = path_of(host, thread_id) else { return false };
    host.blocking(move || Ok(note.exists())).await.unwrap_or_default()
}

/// The ids of the threads that have a note.
pub async fn list(host: &Context) -> Vec<String> {
    let Some(home) = home::path(host) else { return Vec::new() };
    let thread_id = |entry: fs::DirEntry| Some(entry.file_name().to_str()?.strip_prefix(PREFIX)?.to_owned());
    host.blocking(move || Ok(fs::read_dir(home).into_iter().flatten().flatten().filter_map(thread_id).collect()))
        .await
        .unwrap_or_default()
}

fn path_of(host: &Context, thread_id: &str) -> Option<PathBuf> {
    Some(home::path(host)?.join(format!("{PREFIX}{}", home::as_file_name(thread_id)?)))
}
