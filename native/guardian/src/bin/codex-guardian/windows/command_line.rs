//! `std::process::Command` cannot start a process inside a Job, so its quoting is not at hand either.

use std::ffi::OsStr;
use std::iter::repeat_n;
use std::os::windows::ffi::OsStrExt;

const QUOTE: u16 = b'"' as u16;
const BACKSLASH: u16 = b'\\' as u16;

/// By the rules of `CommandLineToArgvW`, and with a final NUL.
pub fn command_line<'a>(words: impl IntoIterator<Item = &'a OsStr>) -> Vec<u16> {
    let mut line = Vec::new();
    for word in words {
        // Unneeded quotes confuse programs that read their command line themselves.
        let needs_quotes = word.is_empty() || word.as_encoded_bytes().iter().any(|byte| b" \t\"".contains(byte));
        line.extend(needs_quotes.then_some(QUOTE));
        let mut backslashes = 0;
        for unit in word.encode_wide() {
            if unit == QUOTE {
                line.extend(repeat_n(BACKSLASH, backslashes + 1));
            }
            backslashes = if unit == BACKSLASH { backslashes + 1 } else { 0 };
            line.push(unit);
        }
        if needs_quotes {
            line.extend(repeat_n(BACKSLASH, backslashes).chain([QUOTE]));
        }
        line.push(b' '.into());
    }
    line.pop();
    line.push(0);
    line
}
