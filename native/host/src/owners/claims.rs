//! Decides which commands or turns each family may belong to.

use std::collections::BTreeMap;

use super::environment::Ids;
use super::families::{Family, FamilyId, Kind};
use super::ledger::{Command, Ledger, Work, WorkId};
use super::startups::{HookSpan, Startups};
use super::{SECOND, YOUNG};

/// A young family is decided afresh at each look, since its command may not have been announced before.
pub fn update(families: &mut BTreeMap<FamilyId, Family>, now: u64, ledger: &Ledger, startups: &Startups) {
    let mut open: Vec<(FamilyId, Vec<WorkId>)> = Vec::new();
    let mut of_hooks: Vec<FamilyId> = Vec::new();
    for (&id, family) in families.iter_mut() {
        if !family.is_settled || family.ids.is_some() {
            family.is_of_hook = false;
            of_hooks.extend((family.fits_hook && family.ids.is_none()).then_some(id));
        }
        match family.kind {
            _ if family.is_of_hook => drop_finished_hooks(family, startups),
            Kind::McpServer if !family.is_settled && family.founder.is_some() => {
                family.threads = startups.threads_starting_mcp_at(family.started);
            }
            Kind::Work if !family.is_settled || lacks_its_item(family, ledger) => {
                open.push((id, std::mem::take(&mut family.claims)));
            }
            Kind::Work => drop_completed(family, ledger),
            _ => family.claims.clear(),
        }
        family.is_settled = family.started + YOUNG <= now;
    }
    // The certain come first and the orphans last, as each narrows down the next.
    open.sort_by_key(|(id, _)| {
        let family = &families[id];
        (family.founder.is_none(), item_of(family).is_none(), family.started)
    });
    for (id, earlier) in open {
        let claims = Case { family: &families[&id], families, ledger, startups }.decide(earlier);
        families.entry(id).and_modify(|family| family.claims = claims);
    }
    for id in of_hooks {
        let claims = Case { family: &families[&id], families, ledger, startups }.by_hook();
        if let Some(family) = families.get_mut(&id).filter(|it| it.claims.is_empty() && !claims.is_empty()) {
            (family.claims, family.is_of_hook) = (claims, true);
            drop_finished_hooks(family, startups);
        }
    }
}

fn hooks_of<'a>(family: &Family, startups: &'a Startups) -> Vec<&'a HookSpan> {
    match family.founder {
        Some(_) => startups.hooks_starting_at(family.started, family.founder_seen).collect(),
        None => startups.hooks_running_at(family.started).collect(),
    }
}

/// What a hook leaves on purpose may serve every thread, so it belongs to none.
fn drop_finished_hooks(family: &mut Family, startups: &Startups) {
    let mut hooks = hooks_of(family, startups);
    // One that began later is a candidate only because announcements can be late.
    if hooks.iter().any(|hook| hook.from <= family.started) {
        hooks.retain(|hook| hook.from <= family.started);
    }
    if !hooks.is_empty() && hooks.iter().all(|hook| hook.has_finished) {
        family.claims.clear();
    }
}

fn item_of(family: &Family) -> Option<&String> {
    family.ids.as_ref()?.item.as_ref()
}

/// Its ids say more than its claims do, because they were read late or the item was announced late.
fn lacks_its_item(family: &Family, ledger: &Ledger) -> bool {
    let is_command = |&claim: &WorkId| ledger.get(claim).is_some_and(|work| work.command.is_some());
    family.gone.is_none()
        && family.ids.is_some()
        && (family.claims.is_empty() || (item_of(family).is_some() && !family.claims.iter().any(is_command)))
}

/// A command that has completed is not that of a first process which still runs.
fn drop_completed(family: &mut Family, ledger: &Ledger) {
    let fits = |claim: &WorkId| {
        let command = ledger.get(*claim).and_then(|work| work.command.as_ref());
        command.is_some_and(|command| was_running_at(command, family.founder_seen))
    };
    if family.founder.is_some() && family.claims.len() > 1 && family.claims.iter().any(fits) {
        family.claims.retain(fits);
    }
}

fn began_just_before(started: u64, end: u64) -> bool {
    (end.saturating_sub(SECOND)..=end).contains(&started)
}

fn was_running_at(command: &Command, time: u64) -> bool {
    command.completed.is_none_or(|completed| time <= completed)
}

/// The question about one family.
struct Case<'a> {
    family: &'a Family,
    families: &'a BTreeMap<FamilyId, Family>,
    ledger: &'a Ledger,
    startups: &'a Startups,
}

impl Case<'_> {
    fn decide(&self, earlier: Vec<WorkId>) -> Vec<WorkId> {
        let family = self.family;
        let turn = family.ids.as_ref().and_then(|ids| Some((ids, self.ledger.turn_at(ids, family.started)?)));
        let Some((ids, (turn_id, turn))) = turn else {
            return match family.founder {
                None => self.all_at_work(),
                Some(_) if self.startups.could_be_other(family.started, family.founder_seen) => Vec::new(),
                Some(_) => or_else(self.commands_by_start_time(|_| true), earlier),
            };
        };
        let is_of_turn = |work: &Work| work.thread_id == turn.thread_id && work.turn == turn.turn;
        let claims = match (&ids.item, family.founder) {
            (Some(item), _) => self.by_item(ids, item, turn),
            (None, Some(_)) => self.commands_by_start_time(is_of_turn),
            // A command that had only just started when its turn was stopped is never announced.
            (None, None) if turn.ended.is_some_and(|end| began_just_before(family.started, end.at)) => Vec::new(),
            (None, None) => {
                // If nothing of the latest turn was at work, this is the worker of something that an earlier one left.
                let of_thread = self.select(self.all_at_work(), |work| work.thread_id == turn.thread_id);
                or_else(self.select(of_thread.clone(), is_of_turn), of_thread)
            }
        };
        or_else(claims, vec![turn_id])
    }

    /// A model may use an item id twice, so the time has to fit as well.
    fn by_item(&self, ids: &Ids, item: &str, turn: &Work) -> Vec<WorkId> {
        let started = self.family.started;
        // The ids may not name the thread that announced the item, as in a review.
        let is_named = ids.thread.as_ref() == Some(&turn.thread_id);
        let fitting = || {
            self.ledger.commands().filter(|(_, work, command)| {
                command.item_id == item
                    && (work.thread_id == turn.thread_id || (!is_named && work.thread == turn.thread))
                    && command.turn_began <= started
                    && work.closed.is_none_or(|closed| started <= closed)
                    && (self.family.founder.is_none() || was_running_at(command, started))
            })
        };
        if let Some((id, ..)) = fitting().rfind(|(_, work, _)| work.opened <= started).or_else(|| fitting().next()) {
            return vec![id];
        }
        let is_kin =
            |it: &&Family| self.family.founder.is_none() && it.ids.as_ref() == Some(ids) && it.lived_at(started);
        self.others().filter(is_kin).map(|kin| kin.claims.clone()).rfind(|it| !it.is_empty()).unwrap_or_default()
    }

    /// For a child of the server. Each running command has exactly one, which starts around its announcement, or
    /// any time later if it waits for an approval.
    fn commands_by_start_time(&self, is_possible: impl Fn(&Work) -> bool) -> Vec<WorkId> {
        let started = self.family.started;
        let founded = || self.others().filter(|other| other.kind == Kind::Work && other.founder.is_some());
        let mut candidates: Vec<(WorkId, u64)> = Vec::new();
        for (id, work, command) in self.ledger.commands() {
            let Some(announced) = command.announced else { continue };
            let has_child =
                |other: &Family| other.claims == [id] || (other.claims.contains(&id) && announced < started);
            if is_possible(work)
                && work.was_open_at(started)
                && was_running_at(command, self.family.founder_seen)
                && !founded().any(has_child)
            {
                candidates.push((id, announced));
            }
        }
        // A command that was announced after a younger child had started is better explained by that child.
        let has_other_ids =
            |other: &Family| other.ids.as_ref().zip(self.family.ids.as_ref()).is_some_and(|(a, b)| a != b);
        let is_rival = |other: &&Family| other.claims.is_empty() && other.started > started && !has_other_ids(other);
        let Some(next_start) = founded().filter(is_rival).map(|rival| rival.started).min() else {
            return candidates.into_iter().map(|(id, _)| id).collect();
        };
        let (before, after): (Vec<_>, Vec<_>) = candidates.into_iter().partition(|&(_, at)| at < next_start);
        let last_announced = after.iter().map(|&(_, at)| at).max().unwrap_or(0);
        let rivals = founded().filter(is_rival).filter(|rival| rival.started <= last_announced).count();
        let kept = if before.is_empty() && rivals < after.len() { after } else { before };
        kept.into_iter().map(|(id, _)| id).collect()
    }

    /// The turns of the hooks that may have started it.
    fn by_hook(&self) -> Vec<WorkId> {
        let (family, mut hooks) = (self.family, hooks_of(self.family, self.startups));
        if family.founder.is_some() {
            // Each hook has one child of the server, and the nearest in time explains it best.
            let count = hooks.len();
            hooks.retain(|hook| {
                let distance = |it: &Family| it.started.abs_diff(hook.from);
                let is_rival = |it: &&Family| it.fits_hook && it.founder.is_some() && it.ids.is_none();
                let is_its = |it: &&Family| hooks_of(it, self.startups).iter().any(|its| std::ptr::eq(*its, *hook));
                let nearer = self.others().filter(is_rival).filter(|it| distance(it) < distance(family));
                nearer.filter(is_its).count() < count && !self.startups.had_other_at(family.started)
            });
        }
        let turn_of = |hook: &&HookSpan| Some(self.ledger.turn_of(&hook.thread_id, hook.from)?.0);
        let mut claims: Vec<WorkId> = hooks.iter().filter_map(turn_of).collect();
        // Its environment is hidden, so it may as well be a command that started at the same time.
        if family.kind == Kind::Work && !claims.is_empty() {
            claims.extend(self.commands_by_start_time(|_| true));
        }
        claims
    }

    /// For an orphan: whatever was running, or still had a process, when it started.
    fn all_at_work(&self) -> Vec<WorkId> {
        let started = self.family.started;
        let is_sandboxed = |id: WorkId| {
            let mut own = self.others().filter(|other| other.claims == [id] && other.founder.is_some()).peekable();
            own.peek().is_some() && own.all(|family| family.is_sandboxed)
        };
        let open = self.ledger.commands().filter(|(_, work, it)| it.announced.is_some() && work.was_open_at(started));
        let mut claims: Vec<WorkId> = open.map(|(id, ..)| id).filter(|&id| !is_sandboxed(id)).collect();
        let living = self.others().filter(|other| other.lived_at(started) && !other.is_sandboxed);
        claims.extend(living.flat_map(|other| &other.claims).filter(|&&id| self.ledger.get(id).is_some()));
        claims.sort_unstable();
        claims.dedup();
        claims
    }

    fn select(&self, mut claims: Vec<WorkId>, test: impl Fn(&Work) -> bool) -> Vec<WorkId> {
        claims.retain(|&claim| self.ledger.get(claim).is_some_and(&test));
        claims
    }

    fn others(&self) -> impl DoubleEndedIterator<Item = &Family> {
        self.families.values().filter(|&other| !std::ptr::eq(other, self.family))
    }
}

fn or_else(claims: Vec<WorkId>, fallback: Vec<WorkId>) -> Vec<WorkId> {
    if claims.is_empty() { fallback } else { claims }
}
