//! At its first start on a home, Codex indexes the whole history before it answers. If it is ended meanwhile, it leaves the
//! index claimed, and every Codex on that home waits in vain for the next 15 minutes.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::base::{Code, Error};
use crate::codex::says_index_is_claimed;
use crate::server::{Connection, Context};

const CLAIM: Duration = Duration::from_secs(15 * 60);
const POLL: Duration = Duration::from_millis(500);
/// The index is written after each thread. One very long thread can take this long.
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
/// Giving up on another process's indexing harms nothing, so that gets less.
const LONGEST_PAUSE_OF_ANOTHER: Duration = Duration::from_secs(2);

/// Returns when no indexing is under way that began after `launched`.
pub async fn finished(host: &Context, folder: Option<&PathBuf>, launched: SystemTime) {
    let until_quiet = async {
        while last_write(host, folder).await.is_some_and(|(_, at)| at > launched && age(at) < LONGEST_PAUSE) {
            host.clock.sleep(POLL).await;
        }
    };
    host.within(CLAIM, until_quiet).await;
}

/// Returns only if the server waits for an indexing that nobody is doing.
pub async fn abandoned(connection: &Connection, folder: Option<&PathBuf>) -> Error {
    let host = &connection.host;
    loop {
        host.clock.sleep(POLL).await;
        if connection.update_quietly(|server| says_index_is_claimed(&server.stderr.text())) == Some(true)
            && let Some((file, at)) = last_write(host, folder).await
            && age(at) > LONGEST_PAUSE_OF_ANOTHER
        {
            let minutes = CLAIM.saturating_sub(age(at)).as_secs() / 60 + 1;
            let message = format!(
                "Codex's first indexing of its history was cut short, and Codex will not start until it takes that up \
                 again, in {minutes} minutes at most. Wait for that, and keep the app open while it indexes. Or quit every \
                 Codex and delete the unfinished index, {}*; the conversations are not in it.",
                file.with_extension("sqlite").display()
            );
            return Error::new(Code::LaunchFailed, message);
        }
    }
}

fn age(at: SystemTime) -> Duration {
    at.elapsed().unwrap_or_default()
}

async fn last_write(host: &Context, folder: Option<&PathBuf>) -> Option<(PathBuf, SystemTime)> {
    let folder = folder?.clone();
    host.blocking(move || Ok(newest_index_file(&folder))).await.ok()?
}

fn newest_index_file(folder: &Path) -> Option<(PathBuf, SystemTime)> {
    let is_index =
        |name: &str| name.starts_with("state_") && (name.ends_with(".sqlite") || name.ends_with(".sqlite-wal"));
    let files = fs::read_dir(folder).ok()?.flatten().filter(|entry| entry.file_name().to_str().is_some_and(is_index));
    // Windows does not keep a folder's entry up to date while the file is open.
    files
        .filter_map(|entry| Some((entry.path(), fs::metadata(entry.path()).ok()?.modified().ok()?)))
        .max_by_key(|(_, at)| *at)
}
