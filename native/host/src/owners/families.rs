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
    /// A terminal of the app's, or else a hook or the shell that reads the user's profile.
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
    /// Nothing about it rules out that a hook started it.
    pub fits_hook: bool,
    /// Its claims are the turns of the hooks that may have started it.
    pub is_of_hook: bool,
    /// For an MCP server, that of its first member.
    environment: Environment,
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
                    rows.push(Row { process: process.clone(), family: None, role });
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
            rows.push(Row { process: process.clone(), family: Some(family), role });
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
        // The guardian takes a wrapper that makes a group of its own, such as `timeout`, for a child of the server.
        if let Some(&(_, Some(Ancestor { process, leads_session }))) = self.reports.get(&orphan.identity)
            && !look.layout.servers.iter().any(|server| server.identity == process)
        {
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
        // On Windows these outlive the process that started them.
        if ids.is_none() && look.table.system() == System::Windows && is_part_of_codex(orphan) {
            return self.found(Kind::Other, None, started);
        }
        let kind = if ids.is_some() { Kind::Work } else { self.kind_of_stray(look, orphan, &environment) };
        let id = self.found(kind, None, started);
        // A daemon of a terminal that is open could be told from a hook's by nothing.
        let is_from_terminal = orphan.leads_session() && self.had_terminal_at(look, started);
        let is_from_notify = look.is_in_servers_session(orphan) && circle.is_none();
        self.all.entry(id).and_modify(|family| {
            family.fits_hook = kind == Kind::Other && !is_from_terminal && !is_from_notify;
            family.keep_if_mcp(environment);
        });
        id
    }

    /// An orphan with no ids and no kin is taken for a command's, unless it still has the environment of something else.
    fn kind_of_stray(&self, look: &Look, orphan: &Process, environment: &Environment) -> Kind {
        let (started, system, server) = (orphan.identity.started, look.table.system(), look.layout.server_environment);
        // The last look would have shown it, had it not been below an MCP server.
        if system == System::Linux && started + system.clock_step() <= self.last_look {
            return Kind::McpServer;
        }
        let is_source = |it: &Family| it.lived_at(started) && environment.extends(&it.environment);
        let has_marks = environment.has_marks_of_command(server);
        // Another Codex that runs in a terminal marks its commands too.
        let is_of_other_codex = environment.ids(server).is_some_and(|ids| ids.thread.is_some());
        match look.is_in_servers_session(orphan) {
            _ if !has_marks && !environment.has_all_names_of(server) && self.all.values().any(is_source) => {
                Kind::McpServer
            }
            true => Kind::Other,
            false if is_of_other_codex && self.had_terminal_at(look, started) => Kind::Terminal,
            false if !has_marks && environment.resembles(server) => Kind::Other,
            false => Kind::Work,
        }
    }

    fn had_terminal_at(&self, look: &Look, time: u64) -> bool {
        let is_hook = |it: &Family| look.startups.hooks_starting_at(it.started, it.founder_seen).next().is_some();
        let is_terminal = |it: &Family| it.kind == Kind::Terminal && !it.is_of_hook && (it.is_settled || !is_hook(it));
        look.startups.had_other_at(time) || self.all.values().any(|it| it.lived_at(time) && is_terminal(it))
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
            fits_hook: kind == Kind::Work && founder.is_some(),
            is_of_hook: false,
            environment: Environment::default(),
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

    fn keep_if_mcp(&mut self, environment: Environment) {
        self.environment = if self.kind == Kind::McpServer { environment } else { Environment::default() };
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
        if member.is_read || family.ids.is_some() || !(is_founder || family.kind == Kind::Work) {
            return;
        }
        let environment = self.environment_of(process);
        // Another Codex may run the same thread in a terminal of the app's, but our server has not announced its items.
        let may_be_terminal = !is_founder
            && family.founder.is_some()
            && self.startups.could_be_other(family.started, family.founder_seen);
        let is_announced = |ids: &Ids| self.ledger.commands().any(|(.., it)| ids.item.as_ref() == Some(&it.item_id));
        family.ids = self.ids_in(&environment).filter(|ids| !may_be_terminal || is_announced(ids));
        member.is_read = !environment.is_empty() && process.identity.started + YOUNG <= self.now;
        if is_founder {
            family.kind = if family.ids.is_some() { Kind::Work } else { self.kind_of_child(process, &environment) };
            let is_intact = environment.has_all_names_of(self.layout.server_environment);
            let is_hidden = environment.is_empty() && (family.kind == Kind::Work || self.is_hidden_hook(process));
            // The `notify` program has the same environment, and stays in the server's group.
            let has_own_group = process.leads_group() || self.table.system() == System::Windows;
            let fits_hook = is_hidden || (is_intact && has_own_group && family.kind != Kind::McpServer);
            family.fits_hook = fits_hook && !is_part_of_codex(process);
            family.keep_if_mcp(environment);
        }
    }

    /// For a child of the server that has no ids.
    fn kind_of_child(&self, child: &Process, environment: &Environment) -> Kind {
        if is_part_of_codex(child) {
            return Kind::Other;
        }
        // The elevated Windows sandbox hands a command its environment through a pipe, so only this one's child has ids.
        if child.name.starts_with("codex-command-r") {
            return Kind::Work;
        }
        // Older versions start a hook just as they start an MCP server, but with their whole environment.
        let is_hook = (environment.has_all_names_of(self.layout.server_environment) && self.starts_with_hook(child))
            || (environment.is_empty() && self.is_hidden_hook(child));
        if self.table.system() == System::Windows {
            // With no `exec`, a command's first process keeps its ids, unless it is another user's and cannot be read.
            let is_mcp_time = !self.startups.threads_starting_mcp_at(child.identity.started).is_empty();
            return match environment {
                _ if environment.is_empty() => Kind::Work,
                _ if is_mcp_time && !is_hook => Kind::McpServer,
                _ => Kind::Terminal,
            };
        }
        match child {
            _ if !child.leads_session() && child.leads_group() && !is_hook => Kind::McpServer,
            _ if !child.leads_session() => Kind::Other,
            _ if environment.resembles(self.layout.server_environment) => Kind::Terminal,
            _ => Kind::Work,
        }
    }

    fn starts_with_hook(&self, child: &Process) -> bool {
        self.startups.hooks_starting_at(child.identity.started, self.now).next().is_some()
    }

    /// A hook runs in the user's shell, whose environment macOS hides.
    fn is_hidden_hook(&self, child: &Process) -> bool {
        self.table.system() == System::MacOs
            && child.leads_group()
            && self.starts_with_hook(child)
            && self.startups.threads_starting_mcp_at(child.identity.started).is_empty()
    }

    fn environment_of(&self, process: &Process) -> Environment {
        Environment::parse(&self.table.environment(process.identity.pid))
    }

    fn ids_in(&self, environment: &Environment) -> Option<Ids> {
        environment.ids(self.layout.server_environment).filter(|ids| self.ledger.turn_at(ids, self.now).is_some())
    }

    fn is_in_servers_session(&self, process: &Process) -> bool {
        process.session != 0 && self.layout.servers.iter().any(|server| server.session == process.session)
    }

    fn circle_of(&self, process: &Process) -> Option<u32> {
        if self.is_in_servers_session(process) {
            return self.layout.servers.iter().all(|server| server.group != process.group).then_some(process.group);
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

/// Codex's own helpers, which belong to no command and no hook.
fn is_part_of_codex(Process { name, .. }: &Process) -> bool {
    name.starts_with("codex-code-mode")
        || name.starts_with("codex-windows-s")
        || name.eq_ignore_ascii_case("conhost.exe")
}
