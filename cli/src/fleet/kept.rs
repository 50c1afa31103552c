//! What the cache folder holds, and clearing it.

use std::fs;
use std::path::{Path, PathBuf};

use git_rework_core::model::{Error, Result, SCHEMA};
use git_rework_core::repo::cache;
use serde::Serialize;
use walkdir::WalkDir;

use super::remote;

/// The contents of the cache folder.
#[derive(Debug, Serialize)]
pub struct Kept {
    pub schema: u32,
    pub folder: PathBuf,
    /// Repositories that have cached diffs.
    pub repositories: usize,
    pub diff_bytes: u64,
    pub clones: Vec<KeptClone>,
}

/// The folder of one URL's clone.
#[derive(Debug, Serialize)]
pub struct KeptClone {
    pub name: String,
    pub bytes: u64,
}

impl Kept {
    pub fn at(folder: &Path) -> Self {
        let diffs = diff_files(folder);
        let clones = entries(&folder.join(remote::FOLDER)).filter(|path| path.is_dir());
        Self {
            schema: SCHEMA,
            folder: folder.to_owned(),
            repositories: diffs.len(),
            diff_bytes: diffs.iter().map(|file| size(file)).sum(),
            clones: clones.map(|path| KeptClone::at(&path)).collect(),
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
        for clone in &self.clones {
            let folder = self.folder.join(remote::FOLDER).join(&clone.name);
            remote::remove(&folder).map_err(|error| Error::writing(&folder, error))?;
        }
        Ok(())
    }
}

impl KeptClone {
    fn at(folder: &Path) -> Self {
        let name = folder.file_name().unwrap_or_default();
        Self {
            name: name.to_string_lossy().into_owned(),
            bytes: size(folder),
        }
    }
}

fn diff_files(folder: &Path) -> Vec<PathBuf> {
    entries(&folder.join(cache::FOLDER))
        .filter(|file| cache::is_ours(file))
        .collect()
}

/// By name. A folder that is not there has none.
fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let walk = WalkDir::new(folder)
        .min_depth(1)
        .max_depth(1)
        .sort_by_file_name();
    walk.into_iter().flatten().map(|entry| entry.into_path())
}

fn size(path: &Path) -> u64 {
    WalkDir::new(path)
        .into_iter()
        .filter_map(|entry| entry.ok()?.metadata().ok())
        .filter(|metadata| metadata.is_file())
        .map(|metadata| metadata.len())
        .sum()
}
