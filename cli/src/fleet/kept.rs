//! What the cache folder holds, and clearing it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use serde::Serialize;
use walkdir::WalkDir;

use super::remote;
use git_rework_core::model::{Error, Result, SCHEMA};
use git_rework_core::repo::cache;

#[derive(Debug, Serialize)]
pub struct Kept {
    pub schema: u32,
    pub folder: PathBuf,
    /// Repositories that have cached diffs.
    pub repositories: usize,
    pub diff_bytes: u64,
    pub clones: Vec<KeptClone>,
}

#[derive(Debug, Serialize)]
pub struct KeptClone {
    pub name: String,
    pub bytes: u64,
}

impl Kept {
    pub fn at(folder: &Path) -> Self {
        let clone = |path: PathBuf| KeptClone {
            name: path
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
            bytes: size(&path),
        };
        let diffs = diff_files(folder);
        Self {
            schema: SCHEMA,
            folder: folder.to_owned(),
            repositories: diffs.len(),
            diff_bytes: diffs.iter().map(|file| size(file)).sum(),
            clones: entries(&folder.join(remote::FOLDER))
                .into_iter()
                .filter(|path| path.is_dir())
                .map(clone)
                .collect(),
        }
    }

    pub fn bytes(&self) -> u64 {
        self.diff_bytes + self.clones.iter().map(|clone| clone.bytes).sum::<u64>()
    }

    /// Removes only what git-rework put there, waiting for any run that is using a clone.
    pub fn clear(&self) -> Result<()> {
        for file in diff_files(&self.folder) {
            fs::remove_file(&file).map_err(|error| Error::writing(&file, error))?;
        }
        for clone in self
            .clones
            .iter()
            .map(|clone| self.folder.join(remote::FOLDER).join(&clone.name))
        {
            let Ok(lock) = File::open(clone.with_extension("lock")) else {
                continue;
            };
            lock.lock()
                .and_then(|()| fs::remove_dir_all(&clone))
                .map_err(|error| Error::writing(&clone, error))?;
        }
        Ok(())
    }
}

fn diff_files(folder: &Path) -> Vec<PathBuf> {
    entries(&folder.join(cache::FOLDER))
        .into_iter()
        .filter(|file| cache::is_ours(file))
        .collect()
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    WalkDir::new(folder)
        .min_depth(1)
        .max_depth(1)
        .sort_by_file_name()
        .into_iter()
        .flatten()
        .map(|entry| entry.into_path())
        .collect()
}

fn size(path: &Path) -> u64 {
    let files = WalkDir::new(path)
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    files
        .filter_map(|file| file.metadata().ok())
        .map(|metadata| metadata.len())
        .sum()
}
