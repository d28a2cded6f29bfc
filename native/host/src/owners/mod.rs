//! Knows who owns each process of a server's tree, and kills those whose rights have ended.
//!
//! Facts about threads, turns and commands go into the `ledger` and into `startups`, with no I/O. A look then takes
//! three steps:
//!
//! 1. `layout` finds the guardians, the server, the server's children and the orphans.
//! 2. `families` puts together the processes that are known to descend from the same command.
//! 3. `claims` decides which commands or turns each family may belong to.
//!
//! A family is killed when all that it may belong to have ended, and never if it belongs to nothing.

mod claims;
mod environment;
mod facts;
mod families;
mod layout;
mod ledger;
mod listing;
mod startups;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::io;

use codex_guardian::Report;
use codex_guardian::table::{KILL, Process, ProcessTable};
use codex_guardian::tree::SystemTable;

pub use self::facts::{Ended, Fact, Key, Owned, Role};
use self::families::{Families, Family, FamilyId};
use self::layout::Landmarks;
use self::ledger::Ledger;
use self::listing::Row;
use self::startups::Startups;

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
    table: Box<dyn ProcessTable + Send>,
    landmarks: Landmarks,
    ledger: Ledger,
    startups: Startups,
    families: Families,
    /// A sweep need not read these, or what is below them. A command cannot pass for one, as it has its own session.
    mcp_servers: Vec<Process>,
    /// What the last `look` showed, as its process ids may be in other use by now.
    listed: HashMap<u32, FamilyId>,
}

impl Owners {
    pub fn new(guardian_pid: u32, server_pid: u32) -> Self {
        Self::on(SystemTable, guardian_pid, server_pid)
    }

    pub fn on(table: impl ProcessTable + Send + 'static, guardian_pid: u32, server_pid: u32) -> Self {
        let system = table.system();
        Self {
            table: Box::new(table),
            landmarks: Landmarks::new(system, guardian_pid, server_pid),
            ledger: Ledger::default(),
            startups: Startups::default(),
            families: Families::default(),
            mcp_servers: Vec::new(),
            listed: HashMap::new(),
        }
    }

    pub fn note(&mut self, at: u64, fact: Fact) {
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
            Fact::McpStartup { thread, is_over, .. } => self.startups.note_mcp(at, thread, is_over),
            Fact::TurnBegan { thread, thread_id, turn } => self.ledger.begin_turn(early, thread, thread_id, turn),
            Fact::CommandStarted { thread, thread_id, item_id, turn, command, cwd } => {
                self.ledger.start_command(at, thread, thread_id, turn, item_id, (command, cwd));
            }
            Fact::CommandCompleted { thread, thread_id, item_id } => {
                self.ledger.complete_command(at, thread, &thread_id, &item_id);
            }
            Fact::OtherProcess { id, is_over } => self.startups.note_other(at, id, is_over),
            Fact::Guardian(Report::Orphan { process, ancestor }) => self.families.note_orphan(at, process, ancestor),
            Fact::Guardian(_) => {}
            Fact::Ended { thread, what } => self.end(at, thread, what),
        }
    }

    /// The whole tree, parents first. It is an error if the guardian is gone, since the tree is then out of sight.
    pub fn look(&mut self) -> io::Result<Vec<Owned>> {
        let (_, rows) = self.refresh(false)?;
        self.listed = rows.iter().filter_map(|row| Some((row.process.pid, row.family?))).collect();
        Ok(listing::describe(&rows, &self.families, &self.ledger))
    }

    /// Kills all whose rights have ended, and returns those that were still alive. Empty means that none is left.
    pub fn sweep(&mut self) -> io::Result<Vec<Owned>> {
        let (now, mut rows) = self.refresh(true)?;
        let family_of = |row: &Row| self.families.all.get(&row.family?);
        rows.retain(|row| family_of(row).is_some_and(|family| self.has_ended(family)));
        for row in rows.iter().filter(|row| family_of(row).is_some_and(|it| !self.may_change_owner(it, now))) {
            tracing::debug!(pid = row.process.pid, "killing a process whose rights have ended");
            self.table.signal(row.process, KILL);
        }
        Ok(listing::describe(&rows, &self.families, &self.ledger))
    }

    fn refresh(&mut self, skips_mcp_servers: bool) -> io::Result<(u64, Vec<Row>)> {
        let (table, now) = (&*self.table, self.table.now());
        let processes = table.list(self.landmarks.guardian, if skips_mcp_servers { &self.mcp_servers } else { &[] })?;
        let layout = self.landmarks.lay_out(table, &processes, |process| self.families.recognises(process))?;
        let rows = self.families.update(table, now, &layout, &self.ledger, &self.startups, skips_mcp_servers);
        claims::update(&mut self.families.all, now, &self.ledger, &self.startups);

        let living = self.families.all.values().filter(|family| family.gone.is_none());
        self.ledger.prune(now, &living.flat_map(|family| family.claims.iter().copied()).collect());
        self.startups.prune(now);
        self.mcp_servers = processes.into_iter().filter(|it| self.families.is_mcp_server(it.identity)).collect();
        Ok((now, rows))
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

    fn has_ended(&self, family: &Family) -> bool {
        let has_ended = |claim| self.ledger.get(claim).is_some_and(|work| work.ended.is_some());
        family.is_condemned || (!family.claims.is_empty() && family.claims.iter().copied().all(has_ended))
    }

    /// A new process that is known by its start time alone may be that of a command which has yet to be announced.
    fn may_change_owner(&self, family: &Family, now: u64) -> bool {
        let is_new = (family.started..family.started + USUAL_ANNOUNCEMENT_DELAY).contains(&now);
        is_new && family.ids.is_none() && !family.is_condemned && self.ledger.has_turn_with_rights()
    }
}
