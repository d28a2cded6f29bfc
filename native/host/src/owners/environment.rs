//! What a process's environment says about where it came from.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

/// Shells change these by themselves.
const VOLATILE: [&str; 5] = ["_=", "PWD=", "OLDPWD=", "SHLVL=", "="];

/// What Codex gives each command.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Ids {
    pub root_thread: Option<String>,
    /// In a review this is an id that the host is never told.
    pub thread: Option<String>,
    /// Older versions leave it out.
    pub item: Option<String>,
}

#[derive(Debug, Default)]
pub struct Environment(BTreeSet<Vec<u8>>);

impl Environment {
    pub fn parse(bytes: &[u8]) -> Self {
        let is_kept =
            |entry: &&[u8]| entry.contains(&b'=') && !VOLATILE.iter().any(|it| entry.starts_with(it.as_bytes()));
        Self(bytes.split(|&byte| byte == 0).filter(is_kept).map(<[u8]>::to_vec).collect())
    }

    /// Cleared, overwritten, hidden, or read during `exec`.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The app may itself run under a Codex. Ids that come down from the server's own environment do not count.
    pub fn ids(&self, server: &Self) -> Option<Ids> {
        let (own, inherited) = (self.all_ids(), server.all_ids());
        (own != inherited).then(|| Ids { item: own.item.filter(|item| Some(item) != inherited.item.as_ref()), ..own })
    }

    /// Whether it has most of the server's variables, as a terminal or a hook does.
    pub fn resembles(&self, server: &Self) -> bool {
        self.0.intersection(&server.0).count() * 2 > server.0.len()
    }

    pub fn fingerprint(&self) -> Option<u64> {
        let mut hasher = DefaultHasher::new();
        self.0.hash(&mut hasher);
        (!self.is_empty()).then(|| hasher.finish())
    }

    fn all_ids(&self) -> Ids {
        let value = |prefix: &str| {
            let value = self.0.iter().find_map(|entry| entry.strip_prefix(prefix.as_bytes()))?;
            Some(String::from_utf8_lossy(value).into_owned())
        };
        Ids {
            root_thread: value("CODEX_SESSION_ID="),
            thread: value("CODEX_THREAD_ID="),
            item: value("CODEX_TOOL_CALL_ID="),
        }
    }
}
