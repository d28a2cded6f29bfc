//! The file of `CODEX_HOST_TRACE`. The app and its guardians all append to it, so nobody keeps it open. The
//! guardians add the same lines to a recording.

use std::fs::{self, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::time::SystemTime;

use serde_json::{Map, Value};

/// At this size the file becomes `FILE.1`, in place of the last one.
const MAX_BYTES: u64 = 4 << 20;
/// A recording grows no further.
pub const MAX_RECORDING_BYTES: u64 = 64 << 20;

/// The fields that every record starts with.
pub fn new_record(level: &str, event: &str) -> Map<String, Value> {
    let since_epoch = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    let (time, pid) = (since_epoch.as_millis() as u64, std::process::id());
    let fields = [("time", time.into()), ("pid", pid.into()), ("level", level.into()), ("event", event.into())];
    fields.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}

pub fn append(path: &Path, record: &Value) -> io::Result<()> {
    let line = format!("{record}\n");
    if fs::symlink_metadata(path).is_ok_and(|file| file.is_file() && file.len() + line.len() as u64 > MAX_BYTES) {
        fs::rename(path, path.with_added_extension("1"))?;
    }
    open(path)?.write_all(line.as_bytes())
}

/// Only the app creates a recording, with the right permissions.
pub fn append_to_recording(path: &Path, record: &Value) -> io::Result<()> {
    let (line, mut file) = (format!("{record}\n"), OpenOptions::new().read(true).append(true).open(path)?);
    if file.metadata()?.len() + (line.len() as u64) < MAX_RECORDING_BYTES {
        finish_line(&mut file)?;
        file.write_all(line.as_bytes())?;
    }
    Ok(())
}

/// An app that was killed may have left half a line.
pub fn finish_line(file: &mut fs::File) -> io::Result<()> {
    let mut last = *b"\n";
    if file.seek(SeekFrom::End(-1)).is_ok() {
        file.read_exact(&mut last)?;
    }
    if last == *b"\n" { Ok(()) } else { file.write_all(b"\n") }
}

pub fn open(path: &Path) -> io::Result<fs::File> {
    OpenOptions::new().create(true).append(true).open(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_files_hold_the_latest_whole_lines() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("trace.jsonl");
        for serial in 0..100 {
            append(&path, &serde_json::json!([serial, "x".repeat(100_000)])).unwrap();
        }
        let [older, newer] =
            ["trace.jsonl.1", "trace.jsonl"].map(|name| fs::read_to_string(folder.path().join(name)).unwrap());
        assert!(older.len() as u64 <= MAX_BYTES && older.starts_with("[41,"));
        assert!(newer.starts_with("[82,") && newer.lines().count() == 18);
    }
}
