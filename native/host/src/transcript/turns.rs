//! A conversation's latest turns, stored and live alike, and the latest turn of each of its sub-agents.

use std::collections::{BTreeMap, HashSet, VecDeque};

use serde_json::Value;

use super::turn::Turn;
use super::{Earlier, HistoryPage, Item, Moment, Patch, Path, Seen, Status};
use crate::wire::Notification;

/// How many turns a window gets at first, and with each `loadEarlier()`.
pub const PAGE_TURNS: i64 = 25;
const MAX_BYTES: usize = 128 << 20;
/// Beyond this many, the oldest that have ended are left out.
const MAX_AGENTS: usize = 64;

#[derive(Debug, Default)]
pub struct Transcript {
    /// With no gap, and ending with the newest.
    turns: VecDeque<Turn>,
    /// The position after the newest turn. A turn keeps its position, whatever is added before it.
    end: i64,
    pub earlier: Earlier,
    /// By thread id, which is also the order in which they were started.
    agents: BTreeMap<String, Turn>,
    /// When something else happened to a list than an addition at its end.
    arranged_at: Moment,
    changed_at: Moment,
}

impl Transcript {
    pub fn changed_at(&self) -> Moment {
        self.changed_at
    }

    pub fn start(&self) -> i64 {
        self.end - self.turns.len() as i64
    }

    pub fn end(&self) -> i64 {
        self.end
    }

    pub fn latest_id(&self) -> Option<&str> {
        self.turns.back().map(|turn| turn.id.as_str())
    }

    pub fn size(&self) -> usize {
        self.all().map(Turn::size).sum()
    }

    /// Turns that no window shows are dropped, and read again when one wants them.
    pub fn begin_turn(&mut self, id: &str, first_shown: i64) {
        self.turns.push_back(Turn::new(id));
        (self.end, self.changed_at) = (self.end + 1, Moment::now());
        let mut size = self.size();
        while (self.start() < first_shown.min(self.end - PAGE_TURNS) || (size > MAX_BYTES && self.turns.len() > 1))
            && let Some(oldest) = self.turns.pop_front_if(|turn| size > MAX_BYTES || !turn.has_open_items())
        {
            (size, self.earlier) = (size - oldest.size(), Earlier::FromTheEnd);
            self.arranged();
        }
    }

    pub fn fold(&mut self, turn_id: &str, notification: &Notification<'_>) {
        self.change(turn_id, |turn| turn.fold(notification));
    }

    pub fn end_turn(&mut self, turn_id: &str, status: Status, error: &Value) {
        self.change(turn_id, |turn| turn.end(status, error));
    }

    pub fn begin_agent_turn(&mut self, agent_id: &str, turn_id: &str) {
        if self.agents.get(agent_id).is_none_or(|turn| turn.id != turn_id) {
            self.put_agent(agent_id, Turn::new(turn_id));
        }
    }

    pub fn fold_agent(&mut self, agent_id: &str, turn_id: &str, notification: &Notification<'_>) {
        if let Some(turn) = self.agents.get_mut(agent_id).filter(|turn| turn.id == turn_id) {
            turn.fold(notification);
            self.changed_at = Moment::now();
        }
    }

    /// The first ending counts. Without a `turn_id`, it ends whichever turn the sub-agent is in.
    pub fn end_agent_turn(&mut self, agent_id: &str, turn_id: Option<&str>, status: Status, error: &Value) {
        let is_meant = |turn: &&mut Turn| turn.status == Status::InProgress && turn_id.is_none_or(|id| id == turn.id);
        if let Some(turn) = self.agents.get_mut(agent_id).filter(is_meant) {
            turn.end(status, error);
            self.changed_at = Moment::now();
        }
    }

    /// Those that have not completed, each with the id of its turn.
    pub fn commands_of_ended_turns(&self) -> impl Iterator<Item = (&str, &Item)> {
        let ended = self.all().filter(|turn| turn.status != Status::InProgress);
        ended.flat_map(|turn| turn.items.iter().filter(|item| item.is_open).map(|item| (turn.id.as_str(), item)))
    }

    /// For open items that are known not to run. `is_meant` also gets the id of the item's turn.
    pub fn cut_short(&mut self, is_meant: impl Fn(&str, &Item) -> bool) {
        for Turn { id, items, .. } in self.turns.iter_mut().chain(self.agents.values_mut()) {
            items.cut_short(|item| is_meant(id, item));
            self.changed_at = self.changed_at.max(items.changed_at);
        }
    }

    /// Takes the page that `earlier` has led to. While the host has the thread, a running turn is left to notifications.
    pub fn add_page(&mut self, page: HistoryPage<'_>, is_bound: bool) {
        for stored in page.data {
            let is_live = is_bound && stored.is_running();
            if !is_live && !self.turns.iter().any(|turn| stored.is_part_of(turn)) {
                self.turns.push_front(stored.into_turn());
            }
        }
        self.earlier = page.next_cursor.map_or(Earlier::Nowhere, Earlier::At);
        self.arranged();
    }

    /// True if another process has added, ended or reverted turns. `latest` is the newest page.
    pub fn is_outdated_by(&self, latest: &HistoryPage<'_>) -> bool {
        let newest = self.turns.iter().rfind(|turn| turn.status != Status::InProgress);
        match (latest.data.first(), newest) {
            (Some(stored), _) if stored.is_running() && self.latest_id() == Some(&stored.id) => false,
            (Some(stored), Some(turn)) => !stored.is_part_of(turn) || (turn.was_read_unfinished && stored.has_end()),
            (stored, turn) => stored.is_some() || turn.is_some(),
        }
    }

    /// Makes it end as the newest page does. The turns that both have stay, since they hold more than Codex stores.
    pub fn replace_latest(&mut self, mut page: HistoryPage<'_>, is_bound: bool) {
        let is_settled = |turn: &Turn| turn.status != Status::InProgress && !turn.was_read_unfinished;
        let common = page.data.iter().enumerate().find_map(|(newer, stored)| {
            Some((newer, self.turns.iter().rposition(|turn| turn.id == stored.id && is_settled(turn))?))
        });
        let Some((newer, index)) = common else {
            self.clear();
            return self.add_page(page, is_bound);
        };
        let (start, is_whole) = (self.start(), self.earlier == Earlier::Nowhere);
        let kept: Vec<Turn> = self.turns.drain(..=index).collect();
        self.turns.retain(|turn| turn.status == Status::InProgress);
        page.data.truncate(newer);
        self.add_page(page, is_bound);
        kept.into_iter().rev().for_each(|turn| self.turns.push_front(turn));
        self.end = start + self.turns.len() as i64;
        self.history_changed(is_whole);
    }

    /// The latest sub-agents that its turns have started, and that nothing is known of.
    pub fn unknown_agents(&self) -> Vec<String> {
        let spawned: Vec<String> = self.turns.iter().flat_map(Turn::spawned_agents).collect();
        spawned.into_iter().rev().take(MAX_AGENTS).filter(|id| !self.agents.contains_key(id)).collect()
    }

    pub fn add_agent_page(&mut self, agent_id: &str, page: HistoryPage<'_>) {
        let latest = page.data.into_iter().next().filter(|turn| !turn.is_running());
        if let Some(stored) = latest.filter(|_| !self.agents.contains_key(agent_id)) {
            self.put_agent(agent_id, stored.into_turn());
        }
    }

    /// Codex has removed this turn and all later ones.
    pub fn revert(&mut self, before_turn_id: &str) {
        let Some(index) = self.turns.iter().position(|turn| turn.id == before_turn_id) else { return self.clear() };
        self.end -= (self.turns.len() - index) as i64;
        self.turns.truncate(index);
        self.history_changed(self.earlier == Earlier::Nowhere);
    }

    /// Forgets all that can be read again.
    pub fn clear(&mut self) {
        self.turns.retain(|turn| turn.status == Status::InProgress);
        self.agents.retain(|_, turn| turn.status == Status::InProgress);
        self.earlier = Earlier::FromTheEnd;
        self.arranged();
    }

    /// Writes the turns from the position `first` on, for a reader that has those from `known_first` on.
    pub fn write(&self, patch: &mut Patch, seen: &mut Seen, first: i64, known_first: i64) {
        let (turns, agents) = (Path::default().to("turns"), Path::default().to("subAgents"));
        let shown = || (self.start()..).zip(&self.turns).filter(|(position, _)| *position >= first);
        for (position, turn) in shown() {
            turn.write(patch, (&turns, &turn.id), seen, position >= known_first);
        }
        self.agents.iter().for_each(|(id, turn)| turn.write(patch, (&agents, id), seen, true));
        if self.arranged_at > seen.at || first != known_first {
            patch.arrange(&turns, shown().map(|(_, turn)| turn.id.as_str()));
            patch.arrange(&agents, self.agents.keys().map(String::as_str));
            patch.set(&Path::default().to("hasEarlier"), first > self.start() || self.earlier != Earlier::Nowhere);
        }
    }

    fn history_changed(&mut self, is_whole: bool) {
        // A cursor may not outlast the history that it was made for.
        self.earlier = if is_whole { Earlier::Nowhere } else { Earlier::FromTheEnd };
        let spawned: HashSet<String> = self.turns.iter().flat_map(Turn::spawned_agents).collect();
        self.agents.retain(|id, _| spawned.contains(id));
        self.arranged();
    }

    fn all(&self) -> impl Iterator<Item = &Turn> {
        self.turns.iter().chain(self.agents.values())
    }

    fn change(&mut self, turn_id: &str, change: impl FnOnce(&mut Turn)) {
        if let Some(turn) = self.turns.iter_mut().rfind(|turn| turn.id == turn_id) {
            change(turn);
            self.changed_at = Moment::now();
        }
    }

    fn put_agent(&mut self, agent_id: &str, turn: Turn) {
        self.agents.insert(agent_id.into(), turn);
        let ended = self.agents.iter().find(|(_, turn)| turn.status != Status::InProgress);
        if let Some(oldest) = ended.map(|(id, _)| id.clone()).filter(|_| self.agents.len() > MAX_AGENTS) {
            self.agents.remove(&oldest);
        }
        self.arranged();
    }

    fn arranged(&mut self) {
        self.arranged_at = Moment::now();
        self.changed_at = self.arranged_at;
    }
}
