//! Tells whether anything has happened to a repository.

use std::fs;
use std::hash::Hash;
use std::path::Path;

use walkdir::WalkDir;
use xxhash_rust::xxh3::Xxh3;

use super::packs;
use super::repository::Repository;

/// The files and folders, as gitrepository-layout(5) names them, that say what a clone has.
const STATE: [&str; 8] = [
    "HEAD",
    "FETCH_HEAD",
    "config",
    "shallow",
    "packed-refs",
    "refs",
    "reftable/tables.list",
    "objects/info/alternates",
];
/// A mirror may have each of very many such refs in a file of its own.
const UNSTAMPED: [&str; 3] = ["refs/tags", "refs/pull", "refs/merge-requests"];

impl Repository {
    /// A hash that changes with the config, the packs, and every ref but tags and pull requests.
    pub fn stamp(&self) -> u128 {
        let mut hasher = Xxh3::new();
        for folder in [self.common_dir(), self.inner.git_dir()] {
            for name in STATE {
                hash_files(&mut hasher, folder, name);
            }
        }
        packs::files(&self.common_dir().join("objects"), "pack").hash(&mut hasher);
        hasher.digest128()
    }
}

fn hash_files(hasher: &mut Xxh3, folder: &Path, name: &str) {
    let unstamped = UNSTAMPED.map(|refs| folder.join(refs));
    let entries = WalkDir::new(folder.join(name)).sort_by_file_name();
    let entries = entries
        .into_iter()
        .filter_entry(|entry| !unstamped.iter().any(|refs| refs == entry.path()));
    for entry in entries.flatten().filter(|entry| entry.path().is_file()) {
        (entry.path(), fs::read(entry.path()).ok()).hash(hasher);
    }
}
