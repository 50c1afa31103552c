//! git-ai's line-level notes.
//!
//! Only line numbers and the names of tools and models are read, never conversations.

mod format;

use std::borrow::Cow;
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

/// Each commit that has a note, with the note's blob.
pub struct Listing(Result<Vec<(ObjectId, ObjectId)>, Unreadable>);

impl Listing {
    pub fn of(repo: &Repository) -> Self {
        Self(list(repo))
    }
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
    /// their trees, so they are read together. `at_hand` gives the commits that need no reading.
    pub fn load<'a>(
        repo: &Repository,
        cache: &Cache,
        listing: Listing,
        rank: impl Fn(ObjectId) -> Option<usize>,
        at_hand: impl Fn(ObjectId) -> Option<&'a Commit> + Sync,
    ) -> Self {
        let Listing(Ok(listing)) = listing else {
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
                let note = read(repo, cache, blob)?;
                let checked = repo.read(|reader| {
                    let trees = Trees::of(reader, commit, &at_hand).ok();
                    check(reader, note, trees)
                });
                Some((commit, checked))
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
fn check(reader: &mut Reader, note: Note, trees: Option<Trees>) -> CheckedNote {
    let contributors = note
        .contributors(|path| trees.is_none_or(|trees| trees.change(reader, path).unwrap_or(true)));
    let agents = contributors.iter().map(|one| one.agent.clone()).collect();
    CheckedNote {
        note,
        agents: distinct_agents(agents),
        contributors,
    }
}

/// A commit's tree and its first parent's.
#[derive(Clone, Copy)]
struct Trees {
    own: ObjectId,
    parent: Result<Option<ObjectId>, Unreadable>,
}

impl Trees {
    fn of<'a>(
        reader: &mut Reader,
        commit: ObjectId,
        at_hand: impl Fn(ObjectId) -> Option<&'a Commit>,
    ) -> Result<Self, Unreadable> {
        let mut find = |id| match at_hand(id) {
            Some(commit) => Ok(Cow::Borrowed(commit)),
            None => reader.commit(id).map(Cow::Owned),
        };
        let commit = find(commit)?;
        let parent = commit.parents.first().map(|&id| Ok(find(id)?.tree));
        Ok(Self {
            own: commit.tree,
            parent: parent.transpose(),
        })
    }

    /// Whether the commit adds or alters the file at `path`.
    fn change(self, reader: &mut Reader, path: &[u8]) -> Result<bool, Unreadable> {
        let Some(file) = reader.file_at(self.own, path)? else {
            return Ok(false);
        };
        let Some(parent) = self.parent? else {
            return Ok(true);
        };
        Ok(reader.file_at(parent, path)? != Some(file))
    }
}
