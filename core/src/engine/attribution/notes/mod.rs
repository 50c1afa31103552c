//! git-ai's line-level notes.
//!
//! Only line numbers and the names of tools and models are read, never conversations.

mod format;

use std::cmp::Reverse;

use bstr::ByteSlice;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use self::format::{Note, Writer};
use super::found::Contributor;
use crate::model::agents::distinct_agents;
use crate::model::{Name, ObjectId, limits};
use crate::repo::cache::{Cache, Key};
use crate::repo::git::{Commit, Reader, Repository, Unreadable};

pub const REFERENCE: &str = "refs/notes/ai";
const NOTES_PER_TASK: usize = 64;

/// A note, and those whom it makes markers for.
struct CheckedNote {
    note: Note,
    /// Those with a line in a file that the commit changes.
    contributors: Vec<Contributor>,
    agents: Vec<Name>,
}

/// The notes of some commits.
#[derive(Default)]
pub struct Notes {
    by_commit: FxHashMap<ObjectId, CheckedNote>,
    /// The commits that have a note, and were not wanted.
    pub(super) passed_over: Vec<ObjectId>,
    /// Notes that are missing, too large or in no known form.
    pub skipped: usize,
}

impl Notes {
    /// `rank` gives the place in history of each commit that is wanted. Neighbours there share
    /// their trees, so they are read together.
    pub fn load(
        repo: &Repository,
        cache: &Cache,
        rank: impl Fn(ObjectId) -> Option<usize>,
    ) -> Self {
        let Ok(listing) = list(repo) else {
            return Self {
                skipped: 1,
                ..Self::default()
            };
        };
        let (mut wanted, passed_over): (Vec<_>, Vec<_>) = listing
            .into_iter()
            .partition(|&(commit, _)| rank(commit).is_some());
        wanted.sort_by_cached_key(|&(commit, _)| Reverse(rank(commit)));
        let by_commit: FxHashMap<_, _> = wanted
            .par_iter()
            .with_max_len(NOTES_PER_TASK)
            .filter_map(|&(commit, blob)| {
                Some((commit, check(repo, read(repo, cache, blob)?, commit)))
            })
            .collect();
        Self {
            skipped: wanted.len() - by_commit.len(),
            passed_over: passed_over.into_iter().map(|(commit, _)| commit).collect(),
            by_commit,
        }
    }

    pub fn of(&self, commit: ObjectId) -> Option<&Note> {
        Some(&self.by_commit.get(&commit)?.note)
    }

    /// The agents for which a commit's note is a marker.
    pub fn agents(&self, commit: ObjectId) -> &[Name] {
        self.by_commit
            .get(&commit)
            .map_or(&[], |checked| &checked.agents)
    }

    pub(super) fn contributors(&self, commit: ObjectId) -> &[Contributor] {
        self.by_commit
            .get(&commit)
            .map_or(&[], |checked| &checked.contributors)
    }

    /// How many were read.
    pub fn count(&self) -> usize {
        self.by_commit.len()
    }
}

/// Each commit that has a note, with the note's blob.
fn list(repo: &Repository) -> Result<Vec<(ObjectId, ObjectId)>, Unreadable> {
    let Some(head) = repo.find_commit(REFERENCE) else {
        return Ok(Vec::new());
    };
    let files = repo.read(|reader| {
        reader
            .commit(head)
            .and_then(|head| reader.deltas(None, head.tree))
    })?;
    let named = files.iter().filter_map(|file| {
        let commit = ObjectId::from_hex(&file.path.replace("/", ""))?;
        Some((commit, file.new?.id))
    });
    Ok(named.collect())
}

fn read(repo: &Repository, cache: &Cache, blob: ObjectId) -> Option<Note> {
    cache.get_or_put(Key::of(&("note", blob)), || {
        let text = repo.read(|reader| reader.blob(blob)).ok()?;
        Some(
            (text.len() <= limits::NOTE_BYTES)
                .then(|| Note::parse(&text))
                .flatten(),
        )
    })?
}

/// A rebase can leave a note on the wrong commit. Without trees to tell by, it is believed.
fn check(repo: &Repository, note: Note, commit: ObjectId) -> CheckedNote {
    let contributors = repo.read(|reader| match reader.commit(commit) {
        Ok(commit) => note.contributors(|path| changes(reader, &commit, path).unwrap_or(true)),
        Err(_) => note.contributors(|_| true),
    });
    let agents = contributors.iter().map(|one| one.agent.clone()).collect();
    CheckedNote {
        note,
        agents: distinct_agents(agents),
        contributors,
    }
}

/// Whether a commit adds or alters the file at `path`.
fn changes(reader: &mut Reader, commit: &Commit, path: &[u8]) -> Result<bool, Unreadable> {
    let Some(file) = reader.file_at(commit.tree, path)? else {
        return Ok(false);
    };
    let Some(&parent) = commit.parents.first() else {
        return Ok(true);
    };
    let parent = reader.commit(parent)?;
    Ok(reader.file_at(parent.tree, path)? != Some(file))
}
