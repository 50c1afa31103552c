//! The edits that may have written a commit's lines: those of the same file, made in time.

use bstr::ByteSlice;
use git_rework_core::engine::changes::{Content, FileChange};
use git_rework_core::engine::evidence::{self, Evidence};
use git_rework_core::engine::history::NodeIndex;
use git_rework_core::model::time::DAY;
use git_rework_core::model::{ObjectId, Time};
use git_rework_core::pipeline::Annotated;
use git_rework_core::repo::git::{Commit, Reader};
use git_rework_core::repo::text;
use rustc_hash::{FxHashMap, FxHashSet};

use super::landed::{self, LandedLine};
use crate::bag::LineBag;
use crate::checkouts::Checkouts;
use crate::conversation::Conversation;
use crate::hashing::HashKey;
use crate::paths;
use crate::recording::{Certainty, Edit};

/// How long before its commit was written an edit may have been made. A squash is dated by its
/// merge, so this must cover a pull request's time in review.
const LONGEST_WAIT: i64 = 30 * DAY;
/// The clocks of an agent's machine and a forge may differ by this much.
const CLOCK_SKEW: i64 = 60;

/// How long before its commit an edit may have been made under another name of the file.
const LONGEST_WAIT_FOR_A_NAME: i64 = 3 * DAY;
/// An edit under another name must share so many telling lines, and most of its own, with a file.
const FEWEST_RENAMED_LINES: usize = 8;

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

#[derive(Default)]
pub(super) struct FileCandidates<'a> {
    pub path: String,
    /// The likeliest writer comes last.
    pub edits: Vec<CandidateEdit<'a>>,
    /// False for a tool's output, and where the commit cannot be measured.
    pub is_counted: bool,
    pub lines: Vec<LandedLine>,
    pub moved_in: LineBag,
    /// The lines of the file before the commit. Filled only if an edit may repeat them.
    pub before: LineBag,
    pub is_renamed: bool,
}

impl FileCandidates<'_> {
    /// Whether an edit may hold lines that the file had already.
    pub fn may_be_repeated_by(&self, edit: &Edit) -> bool {
        self.is_renamed || edit.certainty != Certainty::Exact
    }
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
    /// Those of the repository's own conversations by their file's extension, oldest first.
    by_extension: FxHashMap<&'a str, Vec<CandidateEdit<'a>>>,
    at_home: &'s FxHashSet<usize>,
    checkouts: &'s Checkouts<'s>,
    key: &'s HashKey,
}

/// A commit whose candidates are being sought.
struct Searched<'a> {
    commit: &'a Commit,
    evidence: Evidence<'a>,
    /// By path, a position in the evidence.
    files: FxHashMap<&'a [u8], usize>,
    is_measurable: bool,
}

/// Where an edited file is in a commit's tree.
#[derive(Clone, Copy)]
enum Place<'a> {
    /// It is the file in question, in a work tree with this top.
    Here(&'a str),
    /// The tree lacks it, so it may have been moved before it was committed.
    Nowhere,
    Elsewhere,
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
        let mut by_extension: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (conversation, one) in conversations.iter().enumerate() {
            for (position, &edit) in one.edits.iter().enumerate() {
                let id = EditId {
                    conversation,
                    edit: position,
                };
                let candidate = CandidateEdit {
                    id,
                    edit,
                    top: None,
                };
                edits.entry(edit.file_name()).or_default().push(candidate);
                if at_home.contains(&conversation) {
                    by_extension
                        .entry(paths::extension(&edit.path))
                        .or_default()
                        .push(candidate);
                }
            }
        }
        for list in edits.values_mut().chain(by_extension.values_mut()) {
            list.sort_by_key(|candidate| candidate.edit.at);
        }
        Self {
            subject,
            edits,
            by_extension,
            at_home,
            checkouts,
            key,
        }
    }

    pub fn candidates(&self, node: NodeIndex) -> CommitCandidates<'a> {
        let history = &self.subject.history;
        let replayed = self.subject.replayed();
        let change = &replayed.changes[node].net;
        let evidence = evidence::from_ledger(history, replayed, node);
        let paths = evidence.files.iter().map(|file| file.path.as_slice());
        let searched = Searched {
            commit: &history.nodes[node].commit,
            files: paths.zip(0..).collect(),
            is_measurable: change.gap().is_none(),
            evidence,
        };
        let files = self.subject.project.repo.read(|reader| {
            let files = change.files.iter();
            files
                .filter_map(|file| self.of_file(reader, &searched, file))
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
        searched: &Searched<'_>,
        change: &FileChange,
    ) -> Option<FileCandidates<'a>> {
        let new = change.new.as_ref()?;
        let path = new.path.to_str().ok()?;
        let is_counted = searched.is_measurable && new.content == Content::Counted;
        let old_path = change.old.as_ref().map(|old| &old.path);
        let mut edits = Vec::new();
        if is_counted && old_path != Some(&new.path) {
            edits = self.edits_under_other_names(reader, searched.commit, path, new.blob);
        }
        edits.extend(self.edits_of(reader, searched.commit, path));
        let mut file = (!edits.is_empty()).then(|| FileCandidates {
            path: path.to_owned(),
            edits,
            is_counted,
            is_renamed: old_path.is_some_and(|old| *old != new.path),
            ..FileCandidates::default()
        })?;
        if !file.is_counted {
            return Some(file);
        }
        let text = text::read(reader, &new.path, new.blob).ok()?;
        let text: Vec<_> = text.split_str("\n").collect();
        file.moved_in.extend(landed::moved(&text, change, self.key));
        if let Some(&position) = searched.files.get(new.path.as_slice()) {
            let offered = file.edits.iter().flat_map(|one| &one.edit.lines);
            let offered = offered.copied().collect();
            file.lines = landed::lines(&text, &searched.evidence, position, &offered, self.key);
        }
        if let Some(old) = &change.old
            && file
                .edits
                .iter()
                .any(|one| file.may_be_repeated_by(one.edit))
        {
            let old_text = text::read(reader, &old.path, old.blob).ok()?;
            file.before.extend(self.key.lines(&old_text));
        }
        Some(file)
    }

    /// The edits to a file that were made in time for a commit, the likeliest last.
    fn edits_of(&self, reader: &mut Reader, commit: &Commit, path: &str) -> Vec<CandidateEdit<'a>> {
        let mut places = FxHashMap::default();
        let mut edits = Vec::new();
        for &candidate in in_time(self.edits.get(paths::file_name(path)), commit, LONGEST_WAIT) {
            let edited = candidate.edit.path.as_str();
            let is_at_home = self.at_home.contains(&candidate.id.conversation);
            if !is_at_home && !edited.ends_with(path) {
                continue;
            }
            let place = places
                .entry(edited)
                .or_insert_with(|| self.locate(reader, commit, edited, path));
            match *place {
                Place::Here(top) => edits.push(CandidateEdit {
                    top: Some(top),
                    ..candidate
                }),
                Place::Nowhere if is_at_home => edits.push(candidate),
                Place::Nowhere | Place::Elsewhere => {}
            }
        }
        // What was edited after the commit was written can only have come in by an amendment.
        let written_at = commit.author_date.seconds() + CLOCK_SKEW;
        edits.sort_by_key(|CandidateEdit { edit, .. }| {
            let is_sure = edit.certainty != Certainty::Guess;
            (
                is_sure,
                edit.at <= written_at,
                -(edit.at - written_at).abs(),
            )
        });
        edits
    }

    /// The edits that made a new file before it got its name, oldest first.
    fn edits_under_other_names(
        &self,
        reader: &mut Reader,
        commit: &Commit,
        path: &str,
        blob: ObjectId,
    ) -> Vec<CandidateEdit<'a>> {
        let alike = self.by_extension.get(paths::extension(path));
        let name = paths::file_name(path);
        let recent = in_time(alike, commit, LONGEST_WAIT_FOR_A_NAME)
            .iter()
            .copied();
        let mut edits: Vec<_> = recent.filter(|one| one.edit.file_name() != name).collect();
        if edits.is_empty() {
            return edits;
        }
        let Ok(text) = text::read(reader, path.as_bytes(), blob) else {
            return Vec::new();
        };
        let lines: LineBag = self
            .key
            .lines(&text)
            .filter(|line| line.is_telling())
            .collect();
        let mut earlier_paths = FxHashSet::default();
        for CandidateEdit { edit, .. } in &edits {
            let shared = lines.shared_with(&edit.lines);
            if shared >= FEWEST_RENAMED_LINES && 2 * shared > edit.telling_lines() {
                earlier_paths.insert(edit.path.as_str());
            }
        }
        earlier_paths
            .retain(|edited| matches!(self.locate(reader, commit, edited, path), Place::Nowhere));
        edits.retain(|one| earlier_paths.contains(one.edit.path.as_str()));
        edits
    }

    /// Goes by the longest end of `edited` that is a file of the commit, as its work tree may be
    /// long gone. `path` is the file in question.
    fn locate(
        &self,
        reader: &mut Reader,
        commit: &Commit,
        edited: &'a str,
        path: &str,
    ) -> Place<'a> {
        for (top, inside) in paths::splits(edited) {
            if inside == path && !self.checkouts.is_foreign(top) {
                return Place::Here(top);
            }
            if matches!(reader.file_at(commit.tree, inside.as_bytes()), Ok(Some(_))) {
                return Place::Elsewhere;
            }
        }
        Place::Nowhere
    }
}

/// Those of `edits`, oldest first, that were made at most `wait` seconds before a commit.
fn in_time<'e, 'a>(
    edits: Option<&'e Vec<CandidateEdit<'a>>>,
    commit: &Commit,
    wait: i64,
) -> &'e [CandidateEdit<'a>] {
    let edits = edits.map_or(&[][..], Vec::as_slice);
    let earliest = commit.author_date.min(commit.date).seconds() - wait;
    let latest = commit.author_date.max(commit.date).seconds() + CLOCK_SKEW;
    let start = edits.partition_point(|candidate| candidate.edit.at < earliest);
    let end = edits.partition_point(|candidate| candidate.edit.at <= latest);
    &edits[start..end]
}
