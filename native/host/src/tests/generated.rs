//! Files that are generated from the core and checked in.

use std::fs;
use std::path::{Path, PathBuf};

pub fn path_of(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(file)
}

/// Under `pnpm format` it writes the file first.
pub fn check_up_to_date(file: &str, generated: &str) {
    if std::env::var_os("WRITE_GENERATED").is_some() {
        fs::write(path_of(file), generated).unwrap();
    }
    let found = fs::read_to_string(path_of(file)).unwrap();
    assert!(found.lines().eq(generated.lines()), "{file} is out of date: run `pnpm format`");
}
