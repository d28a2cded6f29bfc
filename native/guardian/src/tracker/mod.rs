//! Follows a tree on a system that will not hold one, by looking at the process table again and again.
//!
//! It errs on the side of leaving a process alone. What forks twice, leaves its session and clears its environment, all
//! between two looks, is lost.

#[cfg(test)]
mod tests;

use std::collections::HashSet;

/// Ids of dead members are kept to recognise their orphans, which show up at the next look.
const MAX_UNIQUE_IDS: usize = 65_536;

/// A process id can be used again; together with the start time it cannot.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Identity {
    pub pid: u32,
    pub started: u64,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Process {
    pub identity: Identity,
    pub parent: u32,
    pub session: u32,
    /// Where the system has them. The parent's stays when the parent dies.
    pub unique_id: Option<u64>,
    pub parent_unique_id: Option<u64>,
}

/// Of living processes only.
pub trait ProcessTable {
    fn list(&self) -> Vec<Process>;
    fn find(&self, pid: u32) -> Option<Process>;
    /// NUL-separated. Empty if it cannot be read.
    fn environment(&self, pid: u32) -> Vec<u8>;
    fn signal(&self, pid: u32, signal: i32);
}

pub struct Tracker<Table> {
    table: Table,
    /// `NAME=value`, which the program was started with.
    marker: String,
    /// Nothing older than this is a descendant.
    born: u64,
    members: HashSet<Identity>,
    /// Those that members made. A session can only be made or inherited, so all in these are descendants.
    sessions: HashSet<u32>,
    unique_ids: HashSet<u64>,
    /// Their environments have been read.
    unmarked: HashSet<Identity>,
}

impl<Table: ProcessTable> Tracker<Table> {
    /// `program` leads a session of its own. It may have exited already.
    pub fn new(table: Table, program: u32, marker: String) -> Self {
        let root = table.find(program);
        Self {
            born: root.as_ref().map_or(0, |root| root.identity.started),
            members: root.iter().map(|root| root.identity).collect(),
            sessions: HashSet::from([program]),
            unique_ids: root.and_then(|root| root.unique_id).into_iter().collect(),
            unmarked: HashSet::new(),
            table,
            marker,
        }
    }

    /// Returns the members that are new, for the caller to watch.
    pub fn look(&mut self) -> Vec<u32> {
        let (mut found, mut others): (Vec<_>, Vec<_>) =
            self.table.list().into_iter().partition(|process| self.members.contains(&process.identity));
        let known = found.len();
        // A session's id is its first leader's. A stranger with that id shows that the session had ended.
        let is_reused = |session: &u32| others.iter().any(|other| other.identity.pid == *session);
        self.sessions.retain(|session| !is_reused(session));

        let unmarked = std::mem::take(&mut self.unmarked);
        others.retain(|process| process.identity.started >= self.born);
        found.extend(others.extract_if(.., |process| !unmarked.contains(&process.identity) && self.is_marked(process)));
        loop {
            // Not every member's session: one that launchd started for the tree shares launchd's with the whole desktop.
            self.sessions.extend(
                found
                    .iter()
                    .map(|member| member.identity.pid)
                    .filter(|&pid| found.iter().any(|member| member.session == pid)),
            );
            self.unique_ids.extend(found.iter().filter_map(|member| member.unique_id));
            let children: Vec<_> = others.extract_if(.., |process| self.descends(process, &found)).collect();
            if children.is_empty() {
                break;
            }
            found.extend(children);
        }

        self.unmarked = others.iter().map(|process| process.identity).collect();
        self.sessions.retain(|&session| found.iter().any(|member| member.session == session));
        if self.unique_ids.len() > MAX_UNIQUE_IDS {
            self.unique_ids = found.iter().filter_map(|member| member.unique_id).collect();
        }
        self.members = found.iter().map(|member| member.identity).collect();
        found[known..].iter().map(|member| member.identity.pid).collect()
    }

    pub fn members(&self) -> Vec<u32> {
        self.members.iter().map(|member| member.pid).collect()
    }

    /// Each identity is checked just before, as its id may have passed to a stranger since the last look.
    pub fn signal_members(&self, signal: i32) {
        for member in &self.members {
            if self.table.find(member.pid).is_some_and(|now| now.identity == *member) {
                self.table.signal(member.pid, signal);
            }
        }
    }

    fn descends(&self, process: &Process, members: &[Process]) -> bool {
        let is_parent = |member: &Process| {
            member.identity.pid == process.parent && member.identity.started <= process.identity.started
        };
        members.iter().any(is_parent)
            || self.sessions.contains(&process.session)
            || process.parent_unique_id.is_some_and(|parent| self.unique_ids.contains(&parent))
    }

    fn is_marked(&self, process: &Process) -> bool {
        self.table
            .environment(process.identity.pid)
            .split(|&byte| byte == 0)
            .any(|entry| entry == self.marker.as_bytes())
    }
}
