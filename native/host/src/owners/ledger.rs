//! The turns and commands that can own a process, and whether their rights have ended.

use std::collections::{BTreeMap, HashSet};
use std::ops::RangeInclusive;

use super::environment::Ids;
use super::{Key, MEMORY, SECOND};

/// Looks prune the ledger. This holds when many turns pass without one, and then the oldest work is forgotten.
const MAX_WORKS: usize = 4096;
/// A command's process may be older than its announcement by this much.
const MAX_ANNOUNCEMENT_DELAY: u64 = SECOND;

/// When a job is killed, its shell goes on to the rest of the line. That is still the stopped turn's.
const AFTERMATH: u64 = 300_000;

pub type WorkId = u64;

/// A command, or else the time for which one thread id works for one turn.
#[derive(Debug, Clone)]
pub struct Work {
    pub thread: Key,
    /// Empty if this only records that the thread was opened again, or that a turn ended before it began.
    pub thread_id: String,
    /// Absent before the thread's first turn.
    pub turn: Option<String>,
    /// No process that started before this is its own.
    pub opened: u64,
    /// When a later turn took over, or a look showed nothing left of a command that was over.
    pub closed: Option<u64>,
    pub ended: Option<Ending>,
    pub command: Option<Command>,
    /// For a turn, the commands that it has typed into, and since when.
    typed_into: BTreeMap<WorkId, u64>,
    /// The last look showed a process that may be its own.
    has_processes: bool,
}

#[derive(Debug, Clone)]
pub struct Command {
    pub item_id: String,
    /// Both are absent if the command was ended without ever being announced.
    pub announced: Option<u64>,
    pub line_and_cwd: Option<(String, String)>,
    pub turn_began: u64,
    pub completed: Option<u64>,
}

#[derive(Debug, Clone, Copy)]
pub struct Ending {
    pub at: u64,
    was_everything: bool,
}

impl Work {
    fn new(opened: u64, thread: Key, thread_id: String, turn: Option<String>) -> Self {
        Self {
            thread,
            thread_id,
            turn,
            opened,
            closed: None,
            ended: None,
            command: None,
            typed_into: BTreeMap::new(),
            has_processes: false,
        }
    }

    pub fn was_open_at(&self, time: u64) -> bool {
        self.opened <= time && self.closed.is_none_or(|closed| time <= closed)
    }

    fn ended_with_everything(&self) -> bool {
        self.ended.is_some_and(|ending| ending.was_everything)
    }
}

/// Ids rise with time, so the last match is the latest.
#[derive(Default)]
pub struct Ledger {
    works: BTreeMap<WorkId, Work>,
    next_id: WorkId,
}

impl Ledger {
    pub fn reopen(&mut self, at: u64, thread: Key) {
        if self.latest_turn(thread).is_some_and(Work::ended_with_everything) {
            self.add_turn(Work::new(at, thread, String::new(), None));
        }
    }

    /// Until its own turn begins, an id works for its thread's latest one.
    pub fn name(&mut self, at: u64, thread: Key, thread_id: &str) {
        let own = self.turns().rfind(|(_, work)| work.thread_id == thread_id);
        if !own.is_some_and(|(_, own)| own.thread == thread && own.closed.is_none()) {
            let (turn, ended) = self.latest_turn(thread).map_or((None, None), |last| (last.turn.clone(), last.ended));
            self.add_turn(Work { ended, ..Work::new(at, thread, thread_id.into(), turn) });
        }
    }

    pub fn close_agent(&mut self, at: u64, thread: Key, thread_id: &str) {
        for work in self.works_of(thread).filter(|work| work.thread_id == thread_id) {
            match &mut work.command {
                Some(command) => command.completed.get_or_insert(at),
                None => work.closed.get_or_insert(at),
            };
        }
    }

    pub fn begin_turn(&mut self, at: u64, thread: Key, thread_id: String, turn: String) {
        let ended = self.ending_of(thread, &turn);
        self.add_turn(Work { ended, ..Work::new(at, thread, thread_id, Some(turn)) });
    }

    pub fn start_command(
        &mut self,
        at: u64,
        thread: Key,
        thread_id: String,
        turn: String,
        item_id: String,
        line_and_cwd: (String, String),
    ) {
        if !self.turns().any(|(_, work)| work.thread_id == thread_id) {
            self.name(at, thread, &thread_id);
        }
        let is_of_turn = |work: &Work| work.thread == thread && work.turn.as_ref() == Some(&turn);
        let turn_began = self.turns().find(|(_, work)| is_of_turn(work)).map_or(0, |(_, work)| work.opened);
        let ended_early = self.command_mut(thread, &thread_id, &item_id).and_then(|work| {
            let is_unannounced = work.command.as_ref()?.announced.is_none();
            work.ended.filter(|_| is_unannounced)
        });
        let (announced, line_and_cwd) = (Some(at), Some(line_and_cwd));
        self.add(Work {
            ended: ended_early.or_else(|| self.ending_of(thread, &turn)),
            command: Some(Command { item_id, announced, line_and_cwd, turn_began, completed: None }),
            ..Work::new(at.saturating_sub(MAX_ANNOUNCEMENT_DELAY).max(turn_began), thread, thread_id, Some(turn))
        });
    }

    pub fn complete_command(&mut self, at: u64, thread: Key, thread_id: &str, item_id: &str) {
        if let Some(command) = self.command_mut(thread, thread_id, item_id).and_then(|work| work.command.as_mut()) {
            command.completed.get_or_insert(at);
        }
    }

    /// Codex reports a write after it has waited for the output, so only the turn's beginning is sure to be before it.
    pub fn note_typing(&mut self, at: u64, thread: Key, thread_id: &str, item_id: &str) {
        let command = self.commands().rfind(|(_, work, command)| {
            work.thread == thread && work.thread_id == thread_id && command.item_id == item_id
        });
        if let Some(((command, ..), (_, turn))) = command.zip(self.turn_of(thread_id, at)) {
            self.note_typing_since(turn.opened, command);
        }
    }

    /// What the command starts from then on also belongs to the turn of that time.
    pub fn note_typing_since(&mut self, since: u64, command: WorkId) {
        let turn = self.get(command).and_then(|command| self.turn_of(&command.thread_id, since)).map(|(id, _)| id);
        if let Some(turn) = turn.and_then(|id| self.works.get_mut(&id)) {
            turn.typed_into.entry(command).and_modify(|known| *known = since.min(*known)).or_insert(since);
        }
    }

    /// The commands that a stopped turn has typed into, each with the start times of that turn's processes in it.
    pub fn ended_typing(&self) -> Vec<(WorkId, RangeInclusive<u64>)> {
        let ends = self
            .turns()
            .filter_map(|(_, turn)| Some((turn, (turn.ended?.at + AFTERMATH).min(turn.closed.unwrap_or(u64::MAX)))));
        ends.flat_map(|(turn, end)| turn.typed_into.iter().map(move |(&id, &since)| (id, since..=end))).collect()
    }

    pub fn end_turn(&mut self, at: u64, thread: Key, turn: String) {
        let ending = Ending { at, was_everything: false };
        if !self.turns().any(|(_, work)| work.thread == thread && work.turn.as_ref() == Some(&turn)) {
            // It comes first in the thread's history, so that nothing takes it for the latest turn.
            self.add(Work { closed: Some(at), ..Work::new(0, thread, String::new(), Some(turn.clone())) });
        }
        for work in self.works_of(thread).filter(|work| work.turn.as_ref() == Some(&turn)) {
            work.ended.get_or_insert(ending);
        }
    }

    pub fn end_command(&mut self, at: u64, thread: Key, thread_id: String, item_id: String) {
        let ending = Ending { at, was_everything: false };
        if let Some(work) = self.command_mut(thread, &thread_id, &item_id) {
            work.ended.get_or_insert(ending);
            return;
        }
        let command = Command { item_id, announced: None, line_and_cwd: None, turn_began: 0, completed: None };
        self.add(Work { ended: Some(ending), command: Some(command), ..Work::new(0, thread, thread_id, None) });
    }

    pub fn end_everything(&mut self, at: u64, thread: Key) {
        for work in self.works_of(thread) {
            work.ended.get_or_insert(Ending { at, was_everything: true }).was_everything = true;
            if work.command.is_none() {
                work.closed.get_or_insert(at);
            }
        }
    }

    /// `now` is from before the look that found the processes which these `claims` are about.
    pub fn prune(&mut self, now: u64, claims: &HashSet<WorkId>) {
        for (id, work) in &mut self.works {
            work.has_processes = claims.contains(id);
            if let Some(command) = work.command.as_ref().filter(|_| !work.has_processes)
                && command.completed.or(work.ended.map(|ending| ending.at)).is_some_and(|over| over <= now)
            {
                work.closed.get_or_insert(now);
            }
        }
        let is_stale = |work: &Work| !work.has_processes && work.closed.is_some_and(|closed| closed + MEMORY < now);
        if !self.works.values().any(is_stale) {
            return;
        }
        // An id stays known while a process has it, since that process can leave an orphan with it.
        let in_use = self.works.values().filter(|work| work.has_processes);
        let in_use: HashSet<&str> = in_use.map(|work| work.thread_id.as_str()).collect();
        let latest: BTreeMap<&str, WorkId> = self.turns().map(|(id, work)| (work.thread_id.as_str(), id)).collect();
        let kept: HashSet<WorkId> = in_use.iter().filter_map(|thread_id| latest.get(thread_id).copied()).collect();
        self.works.retain(|id, work| !is_stale(work) || kept.contains(id));
    }

    pub fn get(&self, id: WorkId) -> Option<&Work> {
        self.works.get(&id)
    }

    pub fn commands(&self) -> impl DoubleEndedIterator<Item = (WorkId, &Work, &Command)> {
        self.works.iter().filter_map(|(&id, work)| Some((id, work, work.command.as_ref()?)))
    }

    /// The turn that was the latest for these ids at that time. `None` if no fact has named them.
    pub fn turn_at(&self, ids: &Ids, time: u64) -> Option<(WorkId, &Work)> {
        let named = [&ids.thread, &ids.root_thread].into_iter().flatten();
        named.filter(|id| !id.is_empty()).find_map(|thread_id| self.turn_of(thread_id, time))
    }

    pub fn turn_of(&self, thread_id: &str, time: u64) -> Option<(WorkId, &Work)> {
        let own = || self.turns().filter(|(_, work)| work.thread_id == thread_id);
        own().rfind(|(_, work)| work.opened <= time).or_else(|| own().next())
    }

    /// Whether a command with rights could still be announced.
    pub fn has_turn_with_rights(&self) -> bool {
        self.turns().any(|(_, work)| work.turn.is_some() && work.closed.is_none() && work.ended.is_none())
    }

    #[cfg(test)]
    pub fn size(&self) -> usize {
        self.works.len()
    }

    fn turns(&self) -> impl DoubleEndedIterator<Item = (WorkId, &Work)> {
        self.works.iter().filter(|(_, work)| work.command.is_none()).map(|(&id, work)| (id, work))
    }

    fn latest_turn(&self, thread: Key) -> Option<&Work> {
        self.turns().map(|(_, work)| work).filter(|work| work.thread == thread).max_by_key(|work| work.opened)
    }

    /// What joins a turn that has ended has ended too, unless the thread has been opened again since.
    fn ending_of(&self, thread: Key, turn: &str) -> Option<Ending> {
        let (_, work) = self.turns().rfind(|(_, work)| work.thread == thread && work.turn.as_deref() == Some(turn))?;
        let is_open = !self.latest_turn(thread).is_some_and(Work::ended_with_everything);
        work.ended.filter(|ending| !(ending.was_everything && is_open))
    }

    fn works_of(&mut self, thread: Key) -> impl DoubleEndedIterator<Item = &mut Work> {
        self.works.values_mut().filter(move |work| work.thread == thread)
    }

    fn command_mut(&mut self, thread: Key, thread_id: &str, item_id: &str) -> Option<&mut Work> {
        let is_item = |work: &Work| work.command.as_ref().is_some_and(|command| command.item_id == item_id);
        self.works_of(thread).rfind(|work| work.thread_id == thread_id && is_item(work))
    }

    fn add_turn(&mut self, mut turn: Work) {
        let is_replaced = |work: &Work| match work.thread_id.as_str() {
            "" => work.thread == turn.thread,
            thread_id => thread_id == turn.thread_id,
        };
        for earlier in self.works.values_mut().filter(|work| work.command.is_none() && is_replaced(work)) {
            earlier.closed.get_or_insert(turn.opened);
        }
        turn.closed = turn.ended_with_everything().then_some(turn.opened);
        self.add(turn);
    }

    fn add(&mut self, work: Work) {
        if self.works.len() >= MAX_WORKS {
            let spare = self.works.iter().find(|(_, work)| work.closed.is_some() && !work.has_processes);
            let oldest = spare.or(self.works.first_key_value()).map_or(0, |(&id, _)| id);
            self.works.remove(&oldest);
        }
        self.works.insert(self.next_id, work);
        self.next_id += 1;
    }
}
