//! Puts together the processes that are known to descend from the same child of the server, or the same orphan.

use std::collections::{BTreeMap, HashMap, HashSet};

use codex_guardian::Ancestor;
use codex_guardian::table::{Identity, Process, ProcessTable, System};

use super::environment::{Environment, Ids};
use super::layout::{Layout, Place};
use super::ledger::{Ledger, WorkId};
use super::listing::Row;
use super::startups::Startups;
use super::{Key, MEMORY, Role, YOUNG};

/// Each look takes the reports in. Beyond this, the oldest is forgotten.
const MAX_REPORTS: usize = 16_384;

pub type FamilyId = u64;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    /// A command's, if it has ids or if its start time fits one.
    Work,
    McpServer,
    /// A terminal of the app's, or a hook.
    Terminal,
    Other,
}

#[derive(Debug)]
pub struct Family {
    pub kind: Kind,
    /// The child of the server that began it, if that is known.
    pub founder: Option<Identity>,
    /// When the founder was last seen alive.
    pub founder_seen: u64,
    /// When its oldest known member started.
    pub started: u64,
    /// The first look that showed no member.
    pub gone: Option<u64>,
    /// Those of its topmost member that has any.
    pub ids: Option<Ids>,
    /// In the Linux sandbox, whose pid namespace lets no orphan out.
    pub is_sandboxed: bool,
    /// All that it may belong to.
    pub claims: Vec<WorkId>,
    /// For an MCP server, the threads that may have started it.
    pub threads: Vec<Key>,
    /// It has been looked at since it stopped being young.
    pub is_settled: bool,
    /// It was ended by process id.
    pub is_condemned: bool,
    /// Of its first member's environment.
    fingerprint: Option<u64>,
}

#[derive(Clone, Copy)]
struct Member {
    identity: Identity,
    family: FamilyId,
    /// Its environment need not be read again.
    is_read: bool,
}

#[derive(Default)]
pub struct Families {
    pub all: BTreeMap<FamilyId, Family>,
    next_id: FamilyId,
    members: HashMap<u32, Member>,
    /// By session id, or within the server's session by group id. Either can only be made or inherited.
    circles: HashMap<u32, FamilyId>,
    /// What the guardian has said since the last look, and when.
    reports: HashMap<Identity, (u64, Option<Ancestor>)>,
    last_look: u64,
}

/// One look in progress.
struct Look<'a> {
    table: &'a dyn ProcessTable,
    now: u64,
    layout: &'a Layout<'a>,
    ledger: &'a Ledger,
    startups: &'a Startups,
    /// The circles that have a member whose family is known.
    circles: HashMap<u32, FamilyId>,
}

impl Families {
    pub fn note_orphan(&mut self, at: u64, process: Identity, ancestor: Option<Ancestor>) {
        if self.reports.len() >= MAX_REPORTS {
            let oldest = self.reports.values().map(|&(at, _)| at).min();
            self.reports.retain(|_, &mut (at, _)| Some(at) != oldest);
        }
        self.reports.insert(process, (at, ancestor));
    }

    pub fn is_mcp_server(&self, process: Identity) -> bool {
        let family = self.member(process).and_then(|member| self.all.get(&member.family));
        family.is_some_and(|it| it.kind == Kind::McpServer && it.is_settled && it.founder == Some(process))
    }

    /// Whether a process outside the tree came from it. Its session or its ids would not prove that: a session's id can
    /// be used again, and another Codex may have resumed the same thread.
    pub fn recognises(&self, process: &Process) -> bool {
        self.member(process.identity).is_some() || self.reports.contains_key(&process.identity)
    }

    pub fn update(
        &mut self,
        table: &dyn ProcessTable,
        now: u64,
        layout: &Layout,
        ledger: &Ledger,
        startups: &Startups,
        skipped_mcp_servers: bool,
    ) -> Vec<Row> {
        let mut look = Look { table, now, layout, ledger, startups, circles: HashMap::new() };
        for (process, _) in &layout.places {
            match self.member(process.identity) {
                Some(member) => look.enter_circle(process, member.family),
                // A circle has its first leader's id, so a new process with that id shows that the circle had ended.
                None => drop(self.circles.remove(&process.identity.pid)),
            }
        }

        let (mut members, mut rows) = (HashMap::<u32, Member>::new(), Vec::new());
        let mut is_below_server = true;
        for &(process, place) in &layout.places {
            let identity = process.identity;
            let known = self.member(identity);
            is_below_server &= place != Place::Orphan;
            let family = match (place, known) {
                (Place::Trunk(role), _) => {
                    rows.push(Row { process: identity, family: None, role });
                    continue;
                }
                (_, Some(known)) => known.family,
                (Place::ChildOfServer, None) => self.found(Kind::Other, Some(identity), identity.started),
                (Place::Orphan, None) => self.trace(&look, process),
                (Place::Below(parent), None) => members[&parent].family,
            };
            let mut member = known.unwrap_or(Member { identity, family, is_read: false });
            if let Some(family) = self.all.get_mut(&family) {
                look.examine(process, &mut member, family);
            }
            look.enter_circle(process, family);
            members.insert(identity.pid, member);
            let role = if is_below_server { Role::Command } else { Role::Detached };
            rows.push(Row { process: identity, family: Some(family), role });
        }
        self.remember(look, members, skipped_mcp_servers);
        rows
    }

    /// Finds the family of an orphan that no look has shown before.
    fn trace(&mut self, look: &Look, orphan: &Process) -> FamilyId {
        let started = orphan.identity.started;
        let circle = look.circle_of(orphan);
        if let Some(&family) = circle.and_then(|circle| look.circles.get(&circle)) {
            return family;
        }
        if let Some(&(_, Some(Ancestor { process, leads_session }))) = self.reports.get(&orphan.identity) {
            let known = self.all.iter().find(|(_, family)| family.founder == Some(process)).map(|(&id, _)| id);
            let kind = if leads_session { Kind::Work } else { Kind::Other };
            return known.unwrap_or_else(|| self.found(kind, Some(process), process.started));
        }

        // A dead process's id may have been used again between two looks, so ids that say otherwise count for more.
        let environment = look.environment_of(orphan);
        let ids = look.ids_in(&environment);
        let dead_parent = self.members.get(&orphan.parent).filter(|parent| parent.identity.started <= started);
        let earlier = circle.and_then(|circle| self.circles.get(&circle).copied());
        let earlier = earlier.or(dead_parent.map(|parent| parent.family));
        let agrees = |id: &FamilyId| self.all.get(id).is_some_and(|family| ids.is_none() || family.ids == ids);
        if let Some(family) = earlier.filter(agrees) {
            return family;
        }
        let kind = if ids.is_some() { Kind::Work } else { self.kind_of_stray(look, orphan, &environment) };
        let id = self.found(kind, None, started);
        self.all.entry(id).and_modify(|family| family.fingerprint = environment.fingerprint());
        id
    }

    /// An orphan with no ids and no kin is taken for a command's, unless something speaks against that.
    fn kind_of_stray(&self, look: &Look, orphan: &Process, environment: &Environment) -> Kind {
        let (started, system) = (orphan.identity.started, look.table.system());
        let fingerprint = environment.fingerprint();
        let had = |test: &dyn Fn(&Family) -> bool| self.all.values().any(|it| it.lived_at(started) && test(it));
        // The last look would have shown it, had it not been below an MCP server.
        let was_skipped = system == System::Linux && started + system.clock_step() <= self.last_look;
        if was_skipped
            || had(&|it| it.kind == Kind::McpServer && fingerprint.is_some() && it.fingerprint == fingerprint)
        {
            return Kind::McpServer;
        }
        let is_from_terminal = environment.resembles(look.layout.server_environment)
            && (had(&|it| it.kind == Kind::Terminal) || look.startups.had_other_at(started));
        match look.is_in_servers_session(orphan) {
            true => Kind::Other,
            false if is_from_terminal => Kind::Terminal,
            false => Kind::Work,
        }
    }

    fn remember(&mut self, look: Look, mut members: HashMap<u32, Member>, skipped_mcp_servers: bool) {
        let (now, mut circles) = (look.now, look.circles);
        let living: HashSet<FamilyId> = members.values().map(|member| member.family).collect();
        if skipped_mcp_servers && look.table.system() == System::Linux {
            let was_skipped = |id: FamilyId| living.contains(&id) && self.all[&id].kind == Kind::McpServer;
            let is_founder_alive = |id: FamilyId| self.all[&id].founder_seen == now;
            let is_kept = |id: FamilyId| was_skipped(id) && is_founder_alive(id);
            for (&pid, &member) in self.members.iter().filter(|(_, member)| is_kept(member.family)) {
                members.entry(pid).or_insert(member);
            }
            for (&circle, &family) in self.circles.iter().filter(|&(_, &family)| is_kept(family)) {
                circles.entry(circle).or_insert(family);
            }
        }
        for (id, family) in &mut self.all {
            family.gone = if living.contains(id) { None } else { family.gone.or(Some(now)) };
        }
        self.all.retain(|_, family| family.gone.is_none_or(|gone| now <= gone + MEMORY));
        (self.members, self.circles, self.last_look) = (members, circles, now);
        self.reports.clear();
    }

    fn found(&mut self, kind: Kind, founder: Option<Identity>, started: u64) -> FamilyId {
        let family = Family {
            kind,
            founder,
            founder_seen: started,
            started,
            gone: None,
            ids: None,
            is_sandboxed: false,
            claims: Vec::new(),
            threads: Vec::new(),
            is_settled: false,
            is_condemned: false,
            fingerprint: None,
        };
        self.next_id += 1;
        self.all.insert(self.next_id, family);
        self.next_id
    }

    fn member(&self, process: Identity) -> Option<Member> {
        self.members.get(&process.pid).copied().filter(|member| member.identity == process)
    }
}

impl Family {
    pub fn lived_at(&self, time: u64) -> bool {
        self.started <= time && self.gone.is_none_or(|gone| time <= gone)
    }
}

impl Look<'_> {
    /// Learns what a member can tell about its family.
    fn examine(&self, process: &Process, member: &mut Member, family: &mut Family) {
        let is_founder = family.founder == Some(process.identity);
        if is_founder {
            family.founder_seen = self.now;
            family.is_sandboxed |= process.name.starts_with("codex-linux-san");
        }
        let may_be_other =
            || family.founder.is_some() && self.startups.could_be_other(family.started, family.founder_seen);
        if member.is_read || family.ids.is_some() || !(is_founder || (family.kind == Kind::Work && !may_be_other())) {
            return;
        }
        let environment = self.environment_of(process);
        family.ids = self.ids_in(&environment);
        if is_founder {
            family.kind = if family.ids.is_some() { Kind::Work } else { self.kind_of_child(process, &environment) };
            family.fingerprint = environment.fingerprint();
        }
        member.is_read = !environment.is_empty() && process.identity.started + YOUNG <= self.now;
    }

    /// For a child of the server that has no ids.
    fn kind_of_child(&self, child: &Process, environment: &Environment) -> Kind {
        let is_part_of_codex =
            child.name.starts_with("codex-code-mode") || child.name.eq_ignore_ascii_case("conhost.exe");
        if is_part_of_codex {
            return Kind::Other;
        }
        if self.table.system() == System::Windows {
            // With no `exec`, a command's first process keeps its ids, unless it is another user's and cannot be read.
            let is_mcp_time = !self.startups.threads_starting_mcp_at(child.identity.started).is_empty();
            return match environment {
                _ if environment.is_empty() => Kind::Work,
                _ if is_mcp_time => Kind::McpServer,
                _ => Kind::Terminal,
            };
        }
        match child {
            _ if !child.leads_session() && child.group == child.identity.pid => Kind::McpServer,
            _ if !child.leads_session() => Kind::Other,
            _ if environment.resembles(self.layout.server_environment) => Kind::Terminal,
            _ => Kind::Work,
        }
    }

    fn environment_of(&self, process: &Process) -> Environment {
        Environment::parse(&self.table.environment(process.identity.pid))
    }

    fn ids_in(&self, environment: &Environment) -> Option<Ids> {
        environment.ids(self.layout.server_environment).filter(|ids| self.ledger.turn_at(ids, self.now).is_some())
    }

    fn is_in_servers_session(&self, process: &Process) -> bool {
        process.session != 0 && self.layout.server.is_some_and(|server| server.session == process.session)
    }

    fn circle_of(&self, process: &Process) -> Option<u32> {
        if self.is_in_servers_session(process) {
            return self.layout.server.is_some_and(|server| server.group != process.group).then_some(process.group);
        }
        // Windows has no sessions, and on macOS the first is that of the whole desktop.
        (process.session > 1).then_some(process.session)
    }

    fn enter_circle(&mut self, process: &Process, family: FamilyId) {
        if let Some(circle) = self.circle_of(process) {
            self.circles.entry(circle).or_insert(family);
        }
    }
}
