//! Turns families and their claims into the answer that a caller gets.

use std::collections::HashMap;

use codex_guardian::table::{Identity, Process};

use super::families::{Families, Family, FamilyId, Kind};
use super::ledger::{Ledger, Work, WorkId};
use super::{Owned, Role};

pub struct Row {
    pub process: Process,
    /// The guardians and the server have none.
    pub family: Option<FamilyId>,
    /// For a member of a family, the role that it has if the family is a command's.
    pub role: Role,
}

/// Several families can be of one command.
#[derive(PartialEq, Eq, Hash)]
enum Group<'a> {
    Command(WorkId),
    /// A turn's item that was never announced.
    Item(WorkId, &'a str),
    Family(FamilyId),
    Alone(u32),
}

pub fn describe(rows: &[Row], families: &Families, ledger: &Ledger) -> Vec<Owned> {
    let family_of = |row: &Row| families.all.get(&row.family?);
    let group_of = |row: &Row| {
        let (Some(id), Some(family)) = (row.family, family_of(row)) else {
            return Group::Alone(row.process.identity.pid);
        };
        match (&family.claims[..], family.ids.as_ref().and_then(|ids| ids.item.as_deref())) {
            (&[only], _) if ledger.get(only).is_some_and(|work| work.command.is_some()) => Group::Command(only),
            (&[only], Some(item)) => Group::Item(only, item),
            _ => Group::Family(id),
        }
    };
    let mut oldest: HashMap<Group, Identity> = HashMap::new();
    for row in rows {
        let so_far = oldest.entry(group_of(row)).or_insert(row.process.identity);
        if row.process.identity.started < so_far.started {
            *so_far = row.process.identity;
        }
    }
    let describe = |row: &Row| {
        let owner = family_of(row).map_or_else(|| unowned(row.role), |family| owner_of(family, ledger));
        let role = if owner.role == Role::Command { row.role } else { owner.role };
        Owned { pid: row.process.identity.pid, role, group: oldest[&group_of(row)].pid, ..owner }
    };
    rows.iter().map(describe).collect()
}

/// What all members of a family have in common.
pub fn owner_of(family: &Family, ledger: &Ledger) -> Owned {
    if family.kind == Kind::McpServer {
        let could_be = family.threads.clone();
        return Owned { thread: the_only(could_be.iter().copied()), could_be, ..unowned(Role::McpServer) };
    }
    let works: Vec<&Work> = family.claims.iter().filter_map(|&claim| ledger.get(claim)).collect();
    let command = if let [only] = works[..] { only.command.as_ref() } else { None };
    let mut could_be: Vec<_> = works.iter().map(|work| work.thread).collect();
    could_be.sort_unstable();
    could_be.dedup();
    Owned {
        thread: the_only(could_be.iter().copied()),
        thread_id: the_only(works.iter().map(|work| &work.thread_id)).cloned(),
        item_id: command.map(|command| command.item_id.clone()).or_else(|| family.ids.as_ref()?.item.clone()),
        command: command.and_then(|command| command.line_and_cwd.clone()),
        could_be,
        ..unowned(if works.is_empty() || family.is_of_hook { Role::Other } else { Role::Command })
    }
}

fn unowned(role: Role) -> Owned {
    Owned { pid: 0, role, thread: None, thread_id: None, item_id: None, command: None, could_be: Vec::new(), group: 0 }
}

fn the_only<T: PartialEq>(mut values: impl Iterator<Item = T>) -> Option<T> {
    values.next().filter(|first| values.all(|value| value == *first))
}
