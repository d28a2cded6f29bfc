//! What a process's environment says about where it came from.

use std::collections::BTreeSet;

/// Shells change these by themselves.
const VOLATILE: [&str; 5] = ["_=", "PWD=", "OLDPWD=", "SHLVL=", "="];

/// Codex adds these to each command besides its ids, and to nothing else.
const COMMAND_MARK: &str = "CODEX_CI=1";
/// A user's profile may set one or two of these as well.
const COMMAND_SETTINGS: [&str; 6] =
    ["COLORTERM=", "GH_PAGER=cat", "GIT_PAGER=cat", "NO_COLOR=1", "PAGER=cat", "TERM=dumb"];

/// What Codex gives each command.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Ids {
    pub root_thread: Option<String>,
    /// In a review this is an id that the host is never told.
    pub thread: Option<String>,
    /// Older versions leave it out.
    pub item: Option<String>,
}

#[derive(Debug, Default, Clone)]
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

    /// Whether it has every one of the server's variables, as a hook does and an MCP server does not. A login shell
    /// changes some values.
    pub fn has_all_names_of(&self, server: &Self) -> bool {
        !server.is_empty() && server.0.iter().all(|entry| self.value_of(name_of(entry)).is_some())
    }

    /// Whether it is that of an MCP server with something added. A launcher such as `npx` also lengthens `PATH`.
    pub fn extends(&self, source: &Self) -> bool {
        // `env -i PATH="$PATH" HOME="$HOME"` in a command would pass for a longer form of just these two.
        let may_lengthen = source.0.len() > 2;
        let is_lengthened = |entry: &[u8]| {
            let (name, old) = entry.split_at(name_of(entry).len());
            name.eq_ignore_ascii_case(b"PATH=") && self.value_of(name).is_some_and(|new| new.ends_with(old))
        };
        !source.is_empty() && source.0.iter().all(|it| self.0.contains(it) || (may_lengthen && is_lengthened(it)))
    }

    /// Whether it came through a command, even if the ids were taken out on the way.
    pub fn has_marks_of_command(&self, server: &Self) -> bool {
        let is_added = |entry: &str| self.0.contains(entry.as_bytes()) && !server.0.contains(entry.as_bytes());
        // If the app runs under a Codex, the server has all the marks itself, and then only the ids differ.
        let ids = self.ids(server);
        let has_other_ids = ids.is_some_and(|ids| ids.thread.is_some() || self.0.contains(COMMAND_MARK.as_bytes()));
        is_added(COMMAND_MARK) || has_other_ids || COMMAND_SETTINGS.into_iter().filter(|it| is_added(it)).count() > 2
    }

    fn value_of(&self, name: &[u8]) -> Option<&[u8]> {
        self.0.range(name.to_vec()..).next()?.strip_prefix(name)
    }

    fn all_ids(&self) -> Ids {
        let value = |name: &str| Some(String::from_utf8_lossy(self.value_of(name.as_bytes())?).into_owned());
        Ids {
            root_thread: value("CODEX_SESSION_ID="),
            thread: value("CODEX_THREAD_ID="),
            item: value("CODEX_TOOL_CALL_ID="),
        }
    }
}

/// With its equals sign.
fn name_of(entry: &[u8]) -> &[u8] {
    entry.split_inclusive(|&byte| byte == b'=').next().unwrap_or(entry)
}
