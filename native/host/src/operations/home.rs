//! Codex's home, for the few files that the host reads or keeps there.

use std::path::{Path, PathBuf};

use crate::server::Context;

/// `None` before the first handshake, or if it is no path on this system.
pub fn path(host: &Context) -> Option<PathBuf> {
    host.read(|state| state.codex_home.as_deref().map(Path::new).filter(|home| home.is_absolute()).map(PathBuf::from))
}

pub fn as_file_name(thread_id: &str) -> Option<&str> {
    thread_id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-').then_some(thread_id)
}
