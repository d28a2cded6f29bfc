//! Knows who owns each process of a server's tree, and kills those whose rights have ended.
//!
//! Facts about threads, turns and commands go into the `ledger` and into `startups`, with no I/O. A look then takes
//! three steps:
//!
//! 1. `layout` finds the guardians, the server, the server's children and the orphans.
//! 2. `families` puts together the processes that are known to descend from the same command.
//! 3. `claims` decides which commands or turns each family may belong to.
//!
//! A family is killed when all that it may belong to have ended, and never if it belongs to nothing. A stopped turn
//! also takes along what it has started in the terminal of an earlier turn's command.

mod claims;
mod environment;
mod facts;
mod families;
mod layout;
mod ledger;
mod listing;
mod startups;
mod steady;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};
use std::io;

use codex_guardian::Ancestor;
use codex_guardian::table::{Identity, KILL, Process, ProcessTable};
use codex_guardian::tree::SystemTable;

use self::environment::Environment;
pub use self::facts::{Ended, Fact, Key, Owned, Role};
use self::families::{Families, Family, FamilyId};
use self::layout::Landmarks;
use self::ledger::{Ledger, WorkId};
use self::listing::Row;
use self::startups::Startups;
use self::steady::SteadyTable;

/// Times are microseconds on the clock of [`codex_guardian::tree::now`].
const SECOND: u64 = 1_000_000;
/// Until a process is this old it may be about to `exec`, and the facts about it may be on their way.
const YOUNG: u64 = 2 * SECOND;
/// How long something that is over is kept, since the guardian's report of an orphan can come after the look.
const MEMORY: u64 = 10 * SECOND;
/// Codex announces a command up to about 200 ms after it has started it.
const USUAL_ANNOUNCEMENT_DELAY: u64 = 300_000;

/// One for each server.
pub struct Owners {
    table: SteadyTable,
    landmarks: Landmarks,
    ledger: Ledger,
    startups: Startups,
    families: Families,
    /// A sweep need not read these, or what is below them. A command cannot pass for one, as it has its own session.
    mcp_servers: Vec<Process>,
    /// What the last `look` showed, as its process ids may be in other use by now.
    listed: HashMap<u32, FamilyId>,
    /// By the last sweep. The trace names each only once.
    killed: HashSet<Identity>,
}

impl Owners {
    pub fn new(guardian_pid: u32, server_pid: u32) -> Self {
        Self::on(SystemTable, guardian_pid, server_pid)
    }

    pub fn on(table: impl ProcessTable + Send + 'static, guardian_pid: u32, server_pid: u32) -> Self {
        let system = table.system();
        Self {
            table: SteadyTable::new(table),
            landmarks: Landmarks::new(system, guardian_pid, server_pid),
            ledger: Ledger::default(),
            startups: Startups::default(),
            families: Families::default(),
            mcp_servers: Vec::new(),
            listed: HashMap::new(),
            killed: HashSet::new(),
        }
    }

    pub fn note(&mut self, at: u64, fact: Fact) {
        let at = self.table.shift(at);
        // Start times are rounded down. What begins is dated back as far, so that no process seems older than its cause.
        let early = at.saturating_sub(self.table.system().clock_step() - 1);
        match fact {
            Fact::Opening { thread } => {
                self.landmarks.note_server_is_up(early);
                self.ledger.reopen(early, thread);
                self.startups.open(early, thread);
            }
            Fact::Named { thread, thread_id } => {
                self.landmarks.note_server_is_up(early);
                self.ledger.name(early, thread, &thread_id);
                self.startups.finish_opening(at, thread);
            }
            Fact::AgentClosed { thread, thread_id } => self.ledger.close_agent(at, thread, &thread_id),
            Fact::McpStartup { thread, is_over } => self.startups.note_mcp(at, thread, is_over),
            Fact::TurnBegan { thread, thread_id, turn } => self.ledger.begin_turn(early, thread, thread_id, turn),
            Fact::CommandStarted { thread, thread_id, item_id, turn, command, cwd } => {
                self.ledger.start_command(at, thread, thread_id, turn, item_id, (command, cwd));
            }
            Fact::CommandCompleted { thread, thread_id, item_id } => {
                self.ledger.complete_command(at, thread, &thread_id, &item_id);
            }
            Fact::Typed { thread, thread_id, item_id } => self.ledger.note_typing(at, thread, &thread_id, &item_id),
            Fact::HookStarted { thread_id, id } => self.startups.start_hook(early, thread_id, id),
            Fact::HookCompleted { thread_id, id, has_finished } => {
                self.startups.end_hooks(at, &thread_id, Some(&id), has_finished);
            }
            Fact::HooksCutOff { thread_id } => self.startups.end_hooks(at, &thread_id, None, false),
            Fact::OtherProcess { id, is_over } => {
                self.landmarks.note_server_is_up(early);
                self.startups.note_other(if is_over { at } else { early }, id, is_over);
            }
            Fact::Orphan { process, ancestor } => {
                let ancestor = ancestor.map(|it| Ancestor { process: self.table.shift_start(it.process), ..it });
                self.families.note_orphan(at, self.table.shift_start(process), ancestor);
            }
            Fact::Ended { thread, what } => self.end(at, thread, what),
        }
    }

    /// The whole tree, parents first. It is an error if the guardian is gone, since the tree is then out of sight.
    pub fn look(&mut self) -> io::Result<Vec<Owned>> {
        let (_, rows) = self.refresh(false)?;
        self.listed = rows.iter().filter_map(|row| Some((row.process.identity.pid, row.family?))).collect();
        Ok(listing::describe(&rows, &self.families, &self.ledger))
    }

    /// For another process than the app, which has heard no facts. It knows the threads that the environments name.
    pub fn look_from_outside(mut self) -> io::Result<Vec<Owned>> {
        let server = Environment::parse(&self.table.environment(self.landmarks.guardian));
        for process in self.table.list(self.landmarks.guardian, &[])? {
            let ids = Environment::parse(&self.table.environment(process.identity.pid)).ids(&server);
            if let Some(thread_id) = ids.and_then(|ids| ids.thread) {
                self.ledger.name(0, 0, &thread_id);
            }
        }
        self.look()
    }

    /// Kills all whose rights have ended, and returns those that were still alive. Empty means that none is left.
    pub fn sweep(&mut self) -> io::Result<Vec<Owned>> {
        let (now, mut rows) = self.refresh(true)?;
        let family_of = |row: &Row| self.families.all.get(&row.family?);
        let (typing, mut ended) = (self.ledger.ended_typing(), HashSet::new());
        let jobs = rows.iter().map(|row| &row.process).filter(|it| it.leads_group() && !it.leads_session());
        let background_jobs: HashMap<u32, u64> =
            jobs.filter(|job| !job.is_foreground).map(|job| (job.group, job.identity.started)).collect();
        rows.retain(|row| {
            let Some(family) = family_of(row) else { return false };
            let Identity { pid, started } = row.process.identity;
            // A job in the background gets no input, so its workers count as being as old as it is.
            let started = background_jobs.get(&row.process.group).copied().unwrap_or(started);
            let has_ended = |claim: &WorkId| {
                self.ledger.get(*claim).is_some_and(|work| work.ended.is_some())
                    || typing.iter().any(|(command, times)| command == claim && times.contains(&started))
            };
            let is_over = !family.claims.is_empty() && family.claims.iter().all(has_ended);
            let follows_parent = ended.contains(&(row.process.parent, row.family));
            (family.is_condemned || is_over || follows_parent) && ended.insert((pid, row.family))
        });
        let mut killed = HashSet::new();
        for row in rows.iter().filter(|row| family_of(row).is_some_and(|it| !self.may_change_owner(it, now))) {
            if !self.killed.contains(&row.process.identity) {
                tracing::info!(processId = row.process.identity.pid, name = row.process.name, "process killed");
            }
            killed.insert(row.process.identity);
            self.table.signal(row.process.identity, KILL);
        }
        self.killed = killed;
        Ok(listing::describe(&rows, &self.families, &self.ledger))
    }

    fn refresh(&mut self, skips_mcp_servers: bool) -> io::Result<(u64, Vec<Row>)> {
        let (table, now) = (&self.table, self.table.now());
        let processes = table.list(self.landmarks.guardian, if skips_mcp_servers { &self.mcp_servers } else { &[] })?;
        let layout = self.landmarks.lay_out(table, &processes, |process| self.families.recognises(process))?;
        let rows = self.families.update(table, now, &layout, &self.ledger, &self.startups, skips_mcp_servers);
        claims::update(&mut self.families.all, now, &self.ledger, &self.startups);
        self.note_foreground_jobs(&rows);

        let living = self.families.all.values().filter(|family| family.gone.is_none());
        self.ledger.prune(now, &living.flat_map(|family| family.claims.iter().copied()).collect());
        self.startups.prune(now);
        if self.landmarks.is_server_up() {
            self.mcp_servers = processes.into_iter().filter(|it| self.families.is_mcp_server(it.identity)).collect();
        }
        Ok((now, rows))
    }

    /// Codex never reports a write that is interrupted while it waits for output. The job that a shell has put in the
    /// foreground of its terminal shows that a line was typed.
    fn note_foreground_jobs(&mut self, rows: &[Row]) {
        for Row { process, family, .. } in rows {
            if process.is_foreground
                && process.leads_group()
                && !process.leads_session()
                && let Some(family) = family.and_then(|id| self.families.all.get(&id)).filter(|it| !it.is_of_hook)
                && let [command] = family.claims[..]
                && family.started < process.identity.started
            {
                self.ledger.note_typing_since(process.identity.started, command);
            }
        }
    }

    fn end(&mut self, at: u64, thread: Key, what: Ended) {
        match what {
            Ended::Turn(turn) => self.ledger.end_turn(at, thread, turn),
            Ended::Command { thread_id, item_id } => self.ledger.end_command(at, thread, thread_id, item_id),
            Ended::Process(pid) => self.end_process(at, thread, pid),
            Ended::Everything => {
                self.ledger.end_everything(at, thread);
                self.startups.close(at, thread);
            }
        }
    }

    fn end_process(&mut self, at: u64, thread: Key, pid: u32) {
        let Some(family) = self.listed.get(&pid).and_then(|family| self.families.all.get_mut(family)) else { return };
        let owner = listing::owner_of(family, &self.ledger);
        if family.claims.is_empty() || !owner.could_be.contains(&thread) {
            return;
        }
        family.is_condemned = true;
        if let (Some(thread_id), Some(item_id)) = (owner.thread_id, owner.item_id) {
            self.ledger.end_command(at, thread, thread_id, item_id);
        }
    }

    /// A new process that is known by its start time alone may be that of a command which has yet to be announced.
    fn may_change_owner(&self, family: &Family, now: u64) -> bool {
        let is_new = (family.started..family.started + USUAL_ANNOUNCEMENT_DELAY).contains(&now);
        is_new && family.ids.is_none() && !family.is_condemned && self.ledger.has_turn_with_rights()
    }
}
