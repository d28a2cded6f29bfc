//! Reads and writes the stored file.

use std::convert::Infallible;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use super::tell_app;
use crate::base::{Code, Error, Key, Result};
use crate::bridge::{Contents, Saving};
use crate::server::Context;
use crate::state::State;

/// An app that is being relaunched, or a utility process that is being replaced, may not have gone yet.
const LOCK_TRIES: usize = 30;
const LOCK_PAUSE: Duration = Duration::from_millis(100);
const SAVE_PAUSE: Duration = Duration::from_secs(1);
const NOT_SAVED: &str = "Could not save";

/// Does nothing once it has succeeded.
pub async fn load(host: &Arc<Context>, key: Key) -> Result<()> {
    let is_loaded = |state: &State| state.bridge(key).map(|bridge| bridge.file_lock.is_some());
    if host.read(is_loaded)? {
        return Ok(());
    }
    let (path, turn) = host.read(|state| state.bridge(key).map(|it| (it.path.clone(), it.file_turn.clone())))?;
    let _turn = turn.lock().await;
    if host.read(is_loaded)? {
        return Ok(());
    }
    let outcome = read_locked(host, path).await;
    let (problem, outcome) = host.update(|state| {
        let bridge = state.bridge_mut(key)?;
        bridge.is_announced = true;
        let (lock, records, damage) = match outcome {
            Ok(read) => read,
            Err(error) => return Ok::<_, Error>((Some(error.clone()), Err(error))),
        };
        records.into_iter().rev().for_each(|record| bridge.add_stored(record));
        (bridge.file_lock, bridge.saving) = (Some(lock), if damage.is_some() { Saving::Now } else { Saving::No });
        bridge.fields.set("problem", ());
        Ok((damage, Ok(())))
    })?;
    problem.iter().for_each(|problem| report(host, key, problem));
    outcome
}

async fn read_locked(host: &Arc<Context>, path: String) -> Result<(File, Vec<crate::bridge::Record>, Option<Error>)> {
    for _ in 0..LOCK_TRIES {
        let path = path.clone();
        let attempt = move || {
            let unreadable = |error| failure(format!("Could not read {path}: {error}. Check it and its folder."));
            let Some(lock) = lock(&real(&path)).map_err(unreadable)? else { return Ok(None) };
            let bytes = match fs::read(&path) {
                Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Some((lock, Vec::new(), None))),
                bytes => bytes.map_err(unreadable)?,
            };
            let Contents::Records { records, damage } = Contents::read(&bytes) else {
                return Err(failure(format!("{path} is from a later release. Update the app to open it.")));
            };
            let damage = damage.map(|damage| keep_aside(&path, &bytes, &damage, records.len())).transpose();
            Ok(Some((lock, records, damage.map_err(unreadable)?)))
        };
        if let Some(read) = host.blocking(attempt).await? {
            return Ok(read);
        }
        tokio::time::sleep(LOCK_PAUSE).await;
    }
    Err(failure(format!("{path} is in use by another bridge, perhaps in another copy of the app. Close that one.")))
}

/// The system drops the lock when its process ends, however that happens.
fn lock(path: &Path) -> io::Result<Option<File>> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let file = File::options().create(true).append(true).read(true).open(path.with_added_extension("lock"))?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

fn keep_aside(path: &str, bytes: &[u8], damage: &str, readable: usize) -> io::Result<Error> {
    let kept = format!("{path}.damaged-{}", SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis());
    write_privately(Path::new(&kept), bytes)?;
    Ok(failure(format!(
        "{path} is damaged ({damage}), and was kept as {kept}. {readable} of its conversations could be read. Codex still \
         has the messages of the others."
    )))
}

/// Resolves when all changes so far are on the disk. A failure is also reported.
pub async fn save(host: &Arc<Context>, key: Key) -> Result<()> {
    let turn = host.read(|state| state.bridge(key).map(|bridge| bridge.file_turn.clone()))?;
    let turn = turn.lock_owned().await;
    let unsaved = host.update_quietly(|state| {
        let bridge = state.bridge_mut(key).ok().filter(|it| it.file_lock.is_some() && it.saving != Saving::No)?;
        bridge.saving = Saving::No;
        Some((bridge.path.clone(), bridge.contents()))
    });
    let Some((path, contents)) = unsaved else { return Ok(()) };
    let own = host.clone();
    let (sender, outcome) = tokio::sync::oneshot::channel();
    // A task of its own, so that a caller who gives up leaves no write running beside the next.
    host.spawn(async move {
        let write = move || {
            let not_saved = |error| failure(format!("{NOT_SAVED} {path}: {error}. It is tried again every second."));
            replace(&real(&path), &contents).map_err(not_saved)
        };
        let outcome = own.blocking(write).await;
        own.update(|state| {
            let Ok(bridge) = state.bridge_mut(key) else { return };
            if outcome.is_err() {
                bridge.saving = Saving::Now;
            } else if bridge.fields.json("problem").contains(NOT_SAVED) {
                bridge.fields.set("problem", ());
            }
        });
        outcome.as_ref().err().into_iter().for_each(|error| report(&own, key, error));
        drop((turn, sender.send(outcome)));
    });
    outcome.await.map_err(|_| Error::panicked())?
}

/// Reads the file as soon as that works, and from then on saves each change.
pub async fn keep_in_step(host: &Arc<Context>, key: Key) -> Infallible {
    while load(host, key).await.is_err() {
        tokio::time::sleep(SAVE_PAUSE).await;
    }
    let needs = |least| move |state: &State| state.bridge(key).is_ok_and(|bridge| bridge.saving >= least);
    loop {
        host.until(needs(Saving::Soon)).await;
        let _ = tokio::time::timeout(SAVE_PAUSE, host.until(needs(Saving::Now))).await;
        if save(host, key).await.is_err() {
            tokio::time::sleep(SAVE_PAUSE).await;
        }
    }
}

/// Tells the windows and the app, once for as long as the problem lasts.
fn report(host: &Arc<Context>, key: Key, error: &Error) {
    let is_news = host.update(|state| {
        let Ok(bridge) = state.bridge_mut(key) else { return false };
        let before = bridge.fields.changed_at;
        bridge.fields.set("problem", &error.message);
        bridge.fields.changed_at != before
    });
    is_news.then(|| tell_app(host, key, error));
}

/// A kill at any instant leaves the old file or the new one.
fn replace(path: &Path, contents: &str) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let new = path.with_added_extension("new");
    write_privately(&new, contents.as_bytes())?;
    fs::rename(new, path)
}

/// A title is the beginning of what the user wrote.
fn write_privately(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.write(true).create(true).truncate(true).open(path)?;
    file.write_all(bytes)?;
    file.sync_all()
}

/// Replacing a link would leave the file that it leads to behind.
fn real(path: &str) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| path.into())
}

fn failure(message: String) -> Error {
    Error::new(Code::StorageFailed, message)
}
