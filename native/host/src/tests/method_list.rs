//! Generates the tables in `docs/methods.md` from the classes of the methods. `pnpm format` writes them.

use std::collections::HashSet;
use std::fs;

use super::generated::{check_up_to_date, path_of};
use crate::permissions::{Class, METHODS};

const PAGE: &str = "docs/methods.md";

fn heading_of(class: Class) -> &'static str {
    match class {
        Class::Open => "## Open",
        Class::Checked => "## Checked",
        Class::OwnAction => "## The app's own actions",
        Class::Reserved { .. } => "## Reserved",
    }
}

fn rows_under(heading: &str) -> String {
    let mut rows = String::new();
    for row in METHODS.iter().filter(|row| heading_of(row.class) == heading) {
        let methods: Vec<_> = row.methods.split_whitespace().map(|method| format!("`{method}`")).collect();
        let note = match row.class {
            Class::Reserved { takes_unchecked: true } => format!("`{}`, or `unchecked`", row.note),
            Class::Reserved { .. } => format!("`{}`", row.note),
            Class::Checked if row.handling.needs_thread() => format!("Through `thread.request()` only. {}", row.note),
            _ => row.note.into(),
        };
        rows += &format!("| {} | {note} |\n", methods.join(", "));
    }
    rows
}

#[test]
fn the_list_of_methods_is_up_to_date() {
    let (mut page, mut heading) = (String::new(), String::new());
    for line in fs::read_to_string(path_of(PAGE)).unwrap().lines().filter(|line| !line.starts_with("| `")) {
        page += &format!("{line}\n");
        if line.starts_with("## ") {
            heading = line.into();
        } else if line.starts_with("|---") {
            page += &rows_under(&heading);
        }
    }
    check_up_to_date(PAGE, &page);
}

#[test]
fn no_method_has_two_classes() {
    let mut seen = HashSet::new();
    assert_eq!(
        METHODS.iter().flat_map(|row| row.methods.split_whitespace()).find(|method| !seen.insert(*method)),
        None
    );
}
