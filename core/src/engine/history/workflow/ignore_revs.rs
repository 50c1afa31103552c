//! Entries of `.git-blame-ignore-revs` that forgive nothing.

use crate::engine::history::landed::History;
use crate::model::Name;
use crate::repo::project::{IgnoreEntry, Project};

/// Each saved row repeats them, so only the last few are kept, and only their start.
const MOST_ENTRIES: usize = 5;
const MOST_CHARACTERS: usize = 12;
const MOST_CHARACTERS_OF_JUNK: usize = 100;

/// The entries that are malformed or name no commit of this history, last first.
pub(super) fn stale_entries(project: &Project, history: &History) -> Vec<Name> {
    let entries = project.ignore_entries.iter().rev();
    entries
        .filter(|entry| is_stale(project, history, entry))
        .take(MOST_ENTRIES)
        .map(|entry| {
            let length = match entry.commit {
                Some(_) => MOST_CHARACTERS,
                None => MOST_CHARACTERS_OF_JUNK,
            };
            let start: String = entry.word.chars().take(length).collect();
            start.as_str().into()
        })
        .collect()
}

fn is_stale(project: &Project, history: &History, entry: &IgnoreEntry) -> bool {
    let repo = &project.repo;
    let commit = entry
        .commit
        .and_then(|id| repo.read(|reader| reader.commit(id)).ok());
    let Some(commit) = commit else {
        // A shallow clone lacks old commits, and cannot tell what a short id stands for.
        let is_id = entry.word.len() <= 64 && entry.word.bytes().all(|b| b.is_ascii_hexdigit());
        return !(is_id && repo.is_shallow());
    };
    // Whether any other commit is in the history makes no difference to this run.
    let is_recent = commit.date >= history.as_of.minus_days(project.lookback);
    is_recent && history.as_of >= project.tip.date && !history.contains(repo, &commit)
}
