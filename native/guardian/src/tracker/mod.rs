//! Follows a tree on a system that will not hold one, by looking at the process table again and again.
//!
//! It errs on the side of leaving a process alone. A process is lost if, between two looks, its parent is born and dies,
//! and it leaves its session, and its environment does not show the marker. That is so for a system program, whose
//! environment macOS hides, and for whatever an MCP server starts, since Codex does not pass the marker on to those.

mod pace;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};

pub use self::pace::Pace;
use crate::table::{Identity, Lineage, Process, ProcessTable};
use crate::{Ancestor, Report};

/// Ids of dead members are kept to recognise their orphans, which show up at the next look.
const MAX_PARENT_KEYS: usize = 131_072;

/// What a child's `Lineage` says of its parent.
#[derive(PartialEq, Eq, Hash)]
enum ParentKey {
    Id(u64),
    Version(u32),
}

/// Where a member stands in the tree.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Descent {
    /// In the program's process group, as the server and its wrappers are, and its children are not.
    Server,
    From(Ancestor),
    Unknown,
}

struct Member {
    process: Process,
    descent: Descent,
}

impl Member {
    /// Those by which a child that it forks now would name it.
    fn parent_keys(&self) -> impl Iterator<Item = (ParentKey, Descent)> {
        let keys =
            self.process.lineage.into_iter().flat_map(|it| [ParentKey::Id(it.id), ParentKey::Version(it.version)]);
        keys.map(|key| (key, self.descent))
    }
}

pub struct Tracker<Table> {
    table: Table,
    program: u32,
    /// `NAME=value`, which the program was started with.
    marker: String,
    /// Nothing before this in `Process::birth_order` is a descendant.
    born: u64,
    members: HashMap<u32, Member>,
    /// Those that members made. A session can only be made or inherited, so all in these are descendants.
    sessions: HashMap<u32, Descent>,
    parents: HashMap<ParentKey, Descent>,
    /// Their environments have been read.
    unmarked: HashSet<Identity>,
    reported: HashSet<Identity>,
}

impl<Table: ProcessTable> Tracker<Table> {
    /// `program` leads a session of its own. It may have exited already.
    pub fn new(table: Table, program: u32, marker: String) -> Self {
        let all = table.list(program, &[]).unwrap_or_default();
        let root = all.into_iter().find(|process| process.identity.pid == program);
        let mut tracker = Self {
            born: root.as_ref().map_or(0, Process::birth_order),
            members: HashMap::new(),
            sessions: HashMap::from([(program, Descent::Server)]),
            parents: HashMap::new(),
            unmarked: HashSet::new(),
            reported: HashSet::new(),
            table,
            program,
            marker,
        };
        if let Some(root) = root {
            tracker.admit(root, Descent::Server);
        }
        tracker
    }

    /// Returns the members that are new, for the caller to watch. A look that fails changes nothing.
    pub fn look(&mut self) -> Vec<u32> {
        let Ok(all) = self.table.list(self.program, &[]) else { return Vec::new() };
        let before = std::mem::take(&mut self.members);
        let mut others = Vec::new();
        for process in all {
            match before.get(&process.identity.pid).filter(|member| member.process.identity == process.identity) {
                Some(member) => self.admit(process, member.descent),
                None => others.push(process),
            }
        }
        // A session's id is its first leader's. A stranger with that id shows that the session had ended.
        self.sessions.retain(|session, _| !others.iter().any(|other| other.identity.pid == *session));

        others.retain(|process| process.birth_order() >= self.born);
        others.sort_by_key(Process::birth_order);
        let mut new = Vec::new();
        loop {
            let traced = others.iter().enumerate().find_map(|(index, other)| Some((index, self.descent_of(other)?)));
            // The marker comes last, as it does not tell whose descendant a process is.
            let next = traced.or_else(|| Some((others.iter().position(|it| self.is_marked(it))?, Descent::Unknown)));
            let Some((index, descent)) = next else { break };
            new.push(others[index].identity.pid);
            self.admit(others.remove(index), descent);
        }

        self.unmarked = others.iter().map(|process| process.identity).collect();
        let sessions: HashSet<u32> = self.members.values().map(|member| member.process.session).collect();
        self.sessions.retain(|session, _| sessions.contains(session));
        if self.parents.len() > MAX_PARENT_KEYS {
            self.parents = self.members.values().flat_map(Member::parent_keys).collect();
        }
        new
    }

    /// The members that have lost their parents, each of them once.
    pub fn new_orphans(&mut self) -> Vec<Report> {
        let before = std::mem::take(&mut self.reported);
        let is_orphan =
            |it: &&Member| it.process.identity.pid != self.program && !self.members.contains_key(&it.process.parent);
        let mut reports = Vec::new();
        for Member { process, descent } in self.members.values().filter(is_orphan) {
            self.reported.insert(process.identity);
            if !before.contains(&process.identity) {
                let ancestor = if let Descent::From(ancestor) = *descent { Some(ancestor) } else { None };
                reports.push(Report::Orphan { process: process.identity, ancestor });
            }
        }
        reports
    }

    pub fn members(&self) -> Vec<u32> {
        self.members.keys().copied().collect()
    }

    pub fn signal_members(&self, signal: i32) {
        self.members.values().for_each(|member| self.table.signal(member.process.identity, signal));
    }

    /// `descent` is its own so far, or its parent's.
    fn admit(&mut self, process: Process, descent: Descent) {
        // A child of the server may have been seen before it left the server's group, or its session.
        let is_child_of_server = match descent {
            Descent::Server => process.group != self.program,
            Descent::From(ancestor) => ancestor.process == process.identity,
            Descent::Unknown => false,
        };
        let own = Ancestor { process: process.identity, leads_session: process.leads_session() };
        let descent = if is_child_of_server { Descent::From(own) } else { descent };
        // Not every member's session: one that launchd started for the tree shares launchd's with the whole desktop.
        if process.leads_session() {
            self.sessions.insert(process.session, descent);
        }
        let member = Member { process, descent };
        self.parents.extend(member.parent_keys());
        self.members.insert(member.process.identity.pid, member);
    }

    fn descent_of(&self, process: &Process) -> Option<Descent> {
        let parent = self.members.get(&process.parent);
        if let Some(parent) = parent.filter(|parent| parent.process.birth_order() <= process.birth_order()) {
            return Some(parent.descent);
        }
        let by_id = process.lineage.and_then(|Lineage { parent_id, parent_version, .. }| {
            let by_version = || self.parents.get(&ParentKey::Version(parent_version?));
            self.parents.get(&ParentKey::Id(parent_id)).or_else(by_version)
        });
        // An orphan is no child of the server, whatever its parent was when last seen.
        match *by_id.or_else(|| self.sessions.get(&process.session))? {
            Descent::Server => Some(Descent::Unknown),
            descent => Some(descent),
        }
    }

    fn is_marked(&mut self, process: &Process) -> bool {
        self.unmarked.insert(process.identity)
            && self
                .table
                .environment(process.identity.pid)
                .split(|&byte| byte == 0)
                .any(|entry| entry == self.marker.as_bytes())
    }
}
