//! Which folders on this disk are checkouts of the repository that is analysed.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use git_rework_core::model::ObjectId;
use git_rework_core::repo::git::Repository;
use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};

use crate::paths;
use crate::readers::gemini::HASHED_FOLDER;

/// Whose work tree a folder is the top of.
#[derive(Clone, Copy, PartialEq)]
enum Owner {
    /// This repository's, or that of another clone of it.
    Ours,
    Foreign,
    /// It is no work tree, or it has been deleted.
    Nobody,
}

pub(crate) struct Checkouts<'a> {
    repo: &'a Repository,
    /// A commit that any clone of the repository has.
    old_commit: ObjectId,
    top: String,
    hashed_top: String,
    owners: Mutex<FxHashMap<String, Owner>>,
}

impl<'a> Checkouts<'a> {
    pub fn new(repo: &'a Repository, old_commit: ObjectId) -> Self {
        let digest = Sha256::digest(repo.root().as_os_str().as_encoded_bytes());
        Self {
            repo,
            old_commit,
            top: paths::resolve("", &repo.root().to_string_lossy()),
            hashed_top: format!("{HASHED_FOLDER}{}", faster_hex::hex_string(&digest)),
            owners: Mutex::default(),
        }
    }

    fn owner(&self, folder: &str) -> Owner {
        if folder == self.top || folder == self.hashed_top {
            return Owner::Ours;
        }
        let mut owners = self.owners.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&owner) = owners.get(folder) {
            return owner;
        }
        let owner = self.inspect(Path::new(folder));
        owners.insert(folder.to_owned(), owner);
        owner
    }

    /// The top of the checkout of ours that `folder` is or lies in.
    pub fn top_of<'f>(&self, folder: &'f str) -> Option<&'f str> {
        self.nearest(folder)
            .filter(|top| self.owner(top) == Owner::Ours)
    }

    /// Whether a folder is part of another repository. One that is gone may have been a work tree
    /// of ours, whatever lies around it.
    pub fn is_foreign(&self, folder: &str) -> bool {
        self.nearest(folder)
            .is_some_and(|top| self.owner(top) == Owner::Foreign && Path::new(folder).is_dir())
    }

    fn nearest<'f>(&self, folder: &'f str) -> Option<&'f str> {
        let above = folder.rmatch_indices('/').map(|(at, _)| &folder[..at]);
        let mut outwards = std::iter::once(folder).chain(above);
        outwards.find(|folder| self.owner(folder) != Owner::Nobody)
    }

    fn inspect(&self, folder: &Path) -> Owner {
        if !folder.is_absolute() || !folder.join(".git").exists() {
            return Owner::Nobody;
        }
        let Ok(other) = Repository::open(folder) else {
            return Owner::Nobody;
        };
        let is_related = other.common_dir() == self.repo.common_dir()
            || has_commit(&other, self.old_commit)
            || other
                .find_commit("HEAD")
                .is_some_and(|head| has_commit(self.repo, head));
        if is_related {
            Owner::Ours
        } else {
            Owner::Foreign
        }
    }
}

fn has_commit(repo: &Repository, id: ObjectId) -> bool {
    repo.read(|reader| reader.commit(id).is_ok())
}
