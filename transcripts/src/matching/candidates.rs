//! The edits that may have written a commit's lines: those of the same file, made in time.

use bstr::ByteSlice;
use git_rework_core::engine::changes::FileChange;
use git_rework_core::engine::evidence::{self, Evidence};
use git_rework_core::engine::history::NodeIndex;
use git_rework_core::model::Time;
use git_rework_core::model::time::DAY;
use git_rework_core::pipeline::Annotated;
use git_rework_core::repo::git::{Commit, Reader};
use git_rework_core::repo::text;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::checkouts::{Checkouts, Owner};
use crate::conversation::Conversation;
use crate::hashing::{HashKey, HashedLine};
use crate::paths;
use crate::recording::Edit;

/// How long before its commit was written an edit may have been made. A squash is dated by its
/// merge, so this must cover a pull request's time in review.
const LONGEST_WAIT: i64 = 30 * DAY;
/// The clocks of an agent's machine and a forge may differ by this much.
const CLOCK_SKEW: i64 = 60;

/// An edit, by its conversation's position and its own in that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct EditId {
    pub conversation: usize,
    pub edit: usize,
}

#[derive(Clone, Copy)]
pub(super) struct CandidateEdit<'a> {
    pub id: EditId,
    pub edit: &'a Edit,
    /// The top of the work tree in which it was made, once that is known.
    pub top: Option<&'a str>,
}

/// A counted line that a commit brought.
pub(super) struct LandedLine {
    pub number: u32,
    pub text: HashedLine,
    pub lost_at: Option<Time>,
}

pub(super) struct FileCandidates<'a> {
    pub path: String,
    pub lines: Vec<LandedLine>,
    /// The likeliest writer comes last.
    pub edits: Vec<CandidateEdit<'a>>,
    /// The lines of the file before the commit. Filled only if an edit is blind.
    pub before: FxHashSet<u64>,
}

pub(super) struct CommitCandidates<'a> {
    pub node: NodeIndex,
    pub landed_at: Time,
    pub files: Vec<FileCandidates<'a>>,
}

pub(super) struct EditIndex<'a, 's> {
    subject: &'s Annotated<'s>,
    /// By file name, oldest first.
    edits: FxHashMap<&'a str, Vec<CandidateEdit<'a>>>,
    at_home: &'s FxHashSet<usize>,
    checkouts: &'s Checkouts<'s>,
    key: &'s HashKey,
}

impl<'a, 's> EditIndex<'a, 's> {
    pub fn new(
        subject: &'s Annotated<'s>,
        conversations: &[Conversation<'a>],
        at_home: &'s FxHashSet<usize>,
        checkouts: &'s Checkouts<'s>,
        key: &'s HashKey,
    ) -> Self {
        let mut edits: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (conversation, one) in conversations.iter().enumerate() {
            for (position, &edit) in one.edits.iter().enumerate() {
                let id = EditId {
                    conversation,
                    edit: position,
                };
                edits
                    .entry(edit.file_name())
                    .or_default()
                    .push(CandidateEdit {
                        id,
                        edit,
                        top: None,
                    });
            }
        }
        for of_name in edits.values_mut() {
            of_name.sort_by_key(|candidate| candidate.edit.at);
        }
        Self {
            subject,
            edits,
            at_home,
            checkouts,
            key,
        }
    }

    pub fn candidates(&self, node: NodeIndex) -> CommitCandidates<'a> {
        let history = &self.subject.history;
        let evidence = evidence::from_ledger(history, self.subject.replayed(), node);
        let commit = &history.nodes[node].commit;
        let changed = self.subject.replayed().changes[node].net.files.iter();
        let present = changed.filter(|change| change.new.is_some());
        let changes: FxHashMap<_, _> = present.map(|change| (change.path(), change)).collect();
        let files = self.subject.project.repo.read(|reader| {
            let files = evidence.files.iter().enumerate();
            files
                .filter_map(|(position, file)| {
                    self.of_file(reader, commit, changes.get(file.path)?, &evidence, position)
                })
                .collect()
        });
        CommitCandidates {
            node,
            landed_at: history.nodes[node].landed_at,
            files,
        }
    }

    fn of_file(
        &self,
        reader: &mut Reader,
        commit: &Commit,
        change: &FileChange,
        evidence: &Evidence<'_>,
        file: usize,
    ) -> Option<FileCandidates<'a>> {
        let path = evidence.files[file].path;
        let in_time = self.in_time(path.rsplit_str("/").next()?.to_str().ok()?, commit)?;
        let text = text::read(reader, path, change.new.as_ref()?.blob).ok()?;
        let lines = self.landed_lines(&text, evidence, file);
        let hashes: FxHashSet<_> = lines.iter().map(|line| line.text.hash).collect();

        let path = path.to_str_lossy().into_owned();
        let mut places = FxHashMap::default();
        let mut edits = Vec::new();
        for candidate in in_time {
            if candidate
                .edit
                .lines
                .iter()
                .any(|hash| hashes.contains(hash))
            {
                let edited = candidate.edit.path.as_str();
                let place = *places
                    .entry(edited)
                    .or_insert_with(|| locate(reader, commit, edited));
                edits.extend(self.if_same_file(*candidate, place, &path));
            }
        }
        // What was edited after the commit was written can only have come in by an amendment.
        let written_at = commit.author_date.seconds() + CLOCK_SKEW;
        edits.sort_by_key(|one| (one.edit.at <= written_at, -(one.edit.at - written_at).abs()));

        let mut before = FxHashSet::default();
        if let Some(old) = change
            .old
            .as_ref()
            .filter(|_| edits.iter().any(|one| one.edit.is_blind))
        {
            let old_text = text::read(reader, &old.path, old.blob).unwrap_or_default();
            before.extend(self.key.lines(&old_text).map(|line| line.hash));
        }
        (!edits.is_empty()).then_some(FileCandidates {
            path,
            lines,
            edits,
            before,
        })
    }

    /// The edits to files of this name that were made in time for a commit, if there are any.
    fn in_time(&self, name: &str, commit: &Commit) -> Option<&[CandidateEdit<'a>]> {
        let edits = self.edits.get(name)?;
        let earliest = commit.author_date.min(commit.date).seconds() - LONGEST_WAIT;
        let latest = commit.author_date.max(commit.date).seconds() + CLOCK_SKEW;
        let start = edits.partition_point(|candidate| candidate.edit.at < earliest);
        let end = edits.partition_point(|candidate| candidate.edit.at <= latest);
        (start < end).then(|| &edits[start..end])
    }

    fn landed_lines(&self, text: &[u8], evidence: &Evidence<'_>, file: usize) -> Vec<LandedLine> {
        let from = &evidence.lost[evidence.lost.partition_point(|line| line.file < file)..];
        let lost = from.iter().take_while(|line| line.file == file);
        let lost_at: FxHashMap<_, _> = lost.map(|line| (line.number, line.at)).collect();
        let text: Vec<_> = text.split_str("\n").collect();
        let mut lines = Vec::new();
        for &number in &evidence.files[file].numbers {
            if let Some(text) = text
                .get(number as usize)
                .and_then(|line| self.key.line(line))
            {
                lines.push(LandedLine {
                    number,
                    text,
                    lost_at: lost_at.get(&Some(number)).copied(),
                });
            }
        }
        lines
    }

    /// `place` is where the edited file is in the commit's tree.
    fn if_same_file(
        &self,
        candidate: CandidateEdit<'a>,
        place: Option<Place<'a>>,
        path: &str,
    ) -> Option<CandidateEdit<'a>> {
        match place {
            Some(Place { top, inside }) => {
                let is_same = inside == path && self.checkouts.owner(top) != Owner::Foreign;
                is_same.then_some(CandidateEdit {
                    top: Some(top),
                    ..candidate
                })
            }
            // It was moved to another folder before it was committed.
            None => self
                .at_home
                .contains(&candidate.id.conversation)
                .then_some(candidate),
        }
    }
}

/// A path, cut at the top of its work tree.
#[derive(Clone, Copy)]
struct Place<'a> {
    top: &'a str,
    inside: &'a str,
}

/// Finds the longest end of a path that is a file of the commit. Its work tree may be long gone.
fn locate<'a>(reader: &mut Reader, commit: &Commit, path: &'a str) -> Option<Place<'a>> {
    let mut places = paths::splits(path).map(|(top, inside)| Place { top, inside });
    places.find(|place| {
        matches!(
            reader.file_at(commit.tree, place.inside.as_bytes()),
            Ok(Some(_))
        )
    })
}
