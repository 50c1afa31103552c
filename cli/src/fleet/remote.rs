//! Repositories named by URL, cloned into the cache with the user's own git and credentials.
//!
//! A killed run's git lives on, and keeps writing to the folder that it was given. So while git
//! works, a clone has a name that no other run uses, and only then takes its lasting name again.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use git_rework_core::model::{Error, Options, Result};
use git_rework_core::repo::address::Address;
use git_rework_core::repo::project::Project;
use xxhash_rust::xxh3::xxh3_64;

use super::fetch::Fetcher;
pub use super::fetch::Need;

/// The folder, inside the cache folder, that holds clones.
pub(super) const FOLDER: &str = "clones";
/// How much of a repository's name its folder's name shows.
const READABLE_LETTERS: usize = 60;

/// Our clone of a URL. Another run cannot change it while this is held.
pub(super) struct CachedClone {
    _lock: File,
}

impl CachedClone {
    /// Clones or updates, only as deep as `options` need.
    pub fn sync(
        address: &Address,
        clones: &Path,
        need: Need,
        options: &Options,
    ) -> Result<(Self, Project)> {
        let folder = clones.join(folder_name(address, need));
        let lock = lock(clones, &folder).map_err(|error| Error::writing(clones, error))?;
        remove_abandoned(clones, &folder);

        let draft = draft_name(&folder);
        rename_if_there(&folder, &draft)?;
        let updated = Fetcher {
            folder: &draft,
            address,
            need,
        }
        .update(options);
        rename_if_there(&draft, &folder)?;
        updated.map_err(|error| address.redact(error))?;

        let project = Fetcher {
            folder: &folder,
            address,
            need,
        }
        .open(options)?;
        Ok((Self { _lock: lock }, project))
    }
}

/// Removes a clone or a draft once no run is using it. A folder without our lock file is not ours.
pub(super) fn remove(folder: &Path) -> io::Result<()> {
    let Ok(lock) = File::open(lock_name(folder)) else {
        return Ok(());
    };
    lock.lock()?;
    // A draft may have taken its lasting name during the wait.
    for name in [folder, &folder.with_extension("")] {
        if name.is_dir() {
            fs::remove_dir_all(name)?;
        }
    }
    Ok(())
}

/// It has no dot, so that its lock and its drafts differ from it only by an extension.
fn folder_name(address: &Address, need: Need) -> String {
    let readable: String = address
        .name()
        .chars()
        .map(|c| if c.is_ascii_alphanumeric() { c } else { '-' })
        .take(READABLE_LETTERS)
        .collect();
    let hash = xxh3_64(address.public().as_bytes());
    let kind = match need {
        Need::Commits => "commits",
        Need::Files => "files",
    };
    format!("{readable}-{hash:016x}-{kind}")
}

fn lock_name(folder: &Path) -> PathBuf {
    folder.with_extension("lock")
}

fn draft_name(folder: &Path) -> PathBuf {
    let now = UNIX_EPOCH.elapsed().unwrap_or_default();
    folder.with_extension(format!("{:x}", now.as_nanos()))
}

fn lock(clones: &Path, folder: &Path) -> io::Result<File> {
    fs::create_dir_all(clones)?;
    let file = File::create(lock_name(folder))?;
    file.lock()?;
    Ok(file)
}

/// Removes the drafts of killed runs. One that its git is still filling may last until next time.
fn remove_abandoned(clones: &Path, folder: &Path) {
    for entry in fs::read_dir(clones).into_iter().flatten().flatten() {
        let path = entry.path();
        if path != folder && path.with_extension("") == folder && path.is_dir() {
            let _ = fs::remove_dir_all(path);
        }
    }
}

fn rename_if_there(from: &Path, to: &Path) -> Result<()> {
    match fs::rename(from, to) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(Error::writing(to, error)),
        _ => Ok(()),
    }
}
