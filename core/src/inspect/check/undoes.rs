//! The landed work that a proposal takes back.
//!
//! That is what the revert finder would report once the proposal had landed. Before a merge a
//! question costs little, so one file's part is enough where it is that of a fix or of a revert,
//! where a merge into the branch dropped it, and where the file goes back to an earlier version.

use std::cmp::Reverse;

use serde::Serialize;

use super::authorship;
use super::leads::{Lead, Leads};
use super::proposal::Proposal;
use super::quote::{Quoter, UndoneFile};
use super::said::{Deed, Testimony};
use super::weight::{Weight, is_substance};
use crate::engine::changes::Change;
use crate::engine::history::NodeIndex;
use crate::engine::reverts::explicit::is_titled_revert;
use crate::engine::reverts::inverse::{self, Circumstance, Extent, Later, Part, Undoing};
use crate::engine::reverts::suspects::Suspect;
use crate::inspect::Mention;
use crate::inspect::story::FileIndex;
use crate::model::{CommitKind, Evidence, ObjectId, Revert};
use crate::pipeline::Annotated;
use crate::repo::git::Commit;

/// A landed commit whose work a merge would take back.
#[derive(Clone, Debug, Serialize)]
pub struct Undo {
    #[serde(flatten)]
    pub original: Mention,
    /// Whether a message on the branch owns up to it.
    pub said: bool,
    /// Its lines that go or, in a file where those are more, the lines that come back.
    /// `None` if it is older than the lookback.
    pub lines: Option<usize>,
    /// `fix`, `revert` or `change`.
    pub kind: CommitKind,
    pub extent: UndoExtent,
    /// The commit of the branch that does it. `None` if it is not committed, or cannot be told.
    pub undone_by: Option<Undoer>,
    pub files: Vec<UndoneFile>,
}

/// How much of a commit is taken back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum UndoExtent {
    Whole,
    Part,
    /// Tests that it brought, and nothing else.
    Tests,
    /// It is older than the lookback, and known only from a message.
    Unknown,
}

/// A commit of the branch.
#[derive(Clone, Debug, Serialize)]
pub struct Undoer {
    pub commit: ObjectId,
    pub subject: String,
    pub is_merge: bool,
}

/// Judges one proposal, which is the last commit of a history.
pub(super) struct UndoSearch<'a> {
    annotated: &'a Annotated<'a>,
    proposal: &'a Proposal,
    change: &'a Change,
    later: Later<'a>,
}

impl<'a> UndoSearch<'a> {
    pub fn new(annotated: &'a Annotated<'a>, proposal: &'a Proposal, node: NodeIndex) -> Self {
        let change = &annotated.replayed().changes[node].net;
        Self {
            annotated,
            proposal,
            change,
            later: Later::new(change),
        }
    }

    /// The most important first.
    pub fn run(&self, suspects: &[Suspect<'a>], files: &FileIndex<'_>) -> Vec<Undo> {
        let history = &self.annotated.history;
        let Leads(mut leads) = Leads::of(
            self.change,
            &self.later,
            suspects,
            files,
            &self.annotated.project.config.paths,
        );
        for original in self.found().flat_map(|revert| &revert.undone) {
            if let Some(node) = history.find(*original) {
                leads.entry(node).or_default();
            }
        }
        leads.retain(|&node, _| !history.nodes[node].commit.is_merge);
        let mut undoes: Vec<_> = leads
            .iter()
            .rev()
            .filter_map(|(&original, lead)| self.judge(original, lead))
            .collect();
        for revert in self.found() {
            let is_listed = |undo: &Undo| revert.undone.contains(&undo.original.commit);
            if revert.evidence == Evidence::Message && !undoes.iter().any(is_listed) {
                undoes.push(self.known_by_message(revert));
            }
        }
        undoes.sort_by_key(|undo| (undo.said, undo.kind != CommitKind::Fix, Reverse(undo.lines)));
        undoes
    }

    /// The finder's verdicts on the proposal.
    fn found(&self) -> impl Iterator<Item = &'a Revert> {
        let reverts = self.annotated.replayed().reverts.iter();
        reverts.filter(|revert| revert.commit == self.proposal.squash.id && revert.is_confirmed())
    }

    fn judge(&self, original: NodeIndex, lead: &Lead<'_>) -> Option<Undo> {
        let history = &self.annotated.history;
        let id = history.nodes[original].commit.id;
        let found = self.found().find(|revert| revert.undone.contains(&id));
        let earlier = &self.annotated.replayed().changes[original].net;
        let undoing = self
            .later
            .undoing(earlier, inverse::size(earlier), &lead.taken);
        let extent = undoing.extent(Circumstance::Merge);
        let paths = &self.annotated.project.config.paths;
        let weight = Weight::of(earlier, self.change, &undoing.parts, paths);
        let commits = &self.proposal.commits;
        let testimony = Testimony::of(history, original, commits);
        let is_certain = found.is_some()
            || !lead.rolled_back.is_empty()
            || (weight.is_mostly_gone() && testimony.announces_an_undo());
        let is_swapped_back = undoing.parts.iter().any(Part::is_swapped_back);
        if !is_certain && extent.is_none() && !weight.is_cut_out() && !is_swapped_back {
            return None;
        }
        let files = self.quote(original, &undoing, lead, &weight);
        if files.is_empty() {
            return None;
        }
        let undoer = authorship::undoer(&self.annotated.project.repo, commits, &files);
        let kind = self.kind_of(original);
        let is_dropped = extent.is_some() && undoer.is_some_and(|undoer| undoer.is_merge);
        let is_correction = kind != CommitKind::Change && weight.is_borne_by(&files);
        if !is_certain && !is_dropped && !is_correction {
            return None;
        }
        let is_stated = found.map(|found| found.evidence) == Some(Evidence::Message);
        let undone: usize = files.iter().map(UndoneFile::lines).sum();
        let deed = Deed {
            undoer,
            files: &files,
            is_of_a_fix: kind == CommitKind::Fix,
            is_main_work: 2 * undone >= inverse::size(self.change),
        };
        let has_code = earlier.files.iter().any(|file| is_substance(file, paths));
        Some(Undo {
            original: Mention::of(self.annotated, original),
            said: is_stated || testimony.owns_up(&deed),
            lines: Some(files.iter().map(size_of).sum()),
            kind,
            extent: match extent {
                _ if has_code && files.iter().all(|file| file.is_test) => UndoExtent::Tests,
                Some(Extent::Whole) => UndoExtent::Whole,
                _ => UndoExtent::Part,
            },
            undone_by: undoer.and_then(|undoer| self.describe(undoer)),
            files,
        })
    }

    fn kind_of(&self, original: NodeIndex) -> CommitKind {
        let commit = &self.annotated.history.nodes[original].commit;
        let mut reverts = self.annotated.replayed().reverts.iter();
        if is_titled_revert(&commit.message)
            || reverts.any(|it| it.commit == commit.id && it.counts() && it.is_whole_purpose())
        {
            CommitKind::Revert
        } else if self.annotated.fixes().is_fix[original] {
            CommitKind::Fix
        } else {
            CommitKind::Change
        }
    }

    /// The files that are taken back cleanly, or else all that the two share.
    fn quote(
        &self,
        original: NodeIndex,
        undoing: &Undoing,
        lead: &Lead<'_>,
        weight: &Weight,
    ) -> Vec<UndoneFile> {
        let project = self.annotated.project;
        let quoter = Quoter {
            project,
            proposal: self.proposal,
            later: self.change,
            original: &self.annotated.history.nodes[original].commit,
            earlier: &self.annotated.replayed().changes[original].net,
        };
        let is_back = |part: &Part| part.is_taken_back() || lead.rolled_back.contains(&part.file);
        let is_all_told = weight.is_cut_out() || !undoing.parts.iter().any(is_back);
        let parts = undoing.parts.iter();
        let parts = parts.filter(|part| is_all_told || is_back(part));
        let mut files: Vec<_> = project
            .repo
            .read(|reader| parts.filter_map(|part| quoter.file(reader, part)).collect());
        files.sort_by_key(|file| (file.is_test, Reverse(file.lines())));
        files
    }

    fn describe(&self, undoer: &Commit) -> Option<Undoer> {
        let branch = &self.proposal.branch;
        (branch.is_committed || undoer.id != branch.head.id).then(|| Undoer {
            commit: undoer.id,
            subject: undoer.subject().to_owned(),
            is_merge: undoer.is_merge,
        })
    }

    /// A revert that says so, of a commit whose lines the ledger does not have.
    fn known_by_message(&self, revert: &Revert) -> Undo {
        Undo {
            original: Mention::by_id(self.annotated, revert.reverts, &revert.reverted_subject),
            said: true,
            lines: None,
            kind: if revert.reland {
                CommitKind::Revert
            } else {
                CommitKind::Change
            },
            extent: UndoExtent::Unknown,
            undone_by: None,
            files: Vec::new(),
        }
    }
}

/// A line that is put back in place of another counts once.
fn size_of(file: &UndoneFile) -> usize {
    file.removed.len().max(file.restored.len())
}
