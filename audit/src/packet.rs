//! The evidence for one change, for a person to read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use git_rework_core::model::{Error, ObjectId, Result, limits};
use git_rework_core::repo::git::Repository;
use git_rework_core::repo::git::command::Git;
use serde::Serialize;
use tempfile::TempDir;

use crate::changes::RevertEntry;
use crate::extract::{Doubt, Revision};
use crate::records::{Audit, ChangeRecord, Defect, Round};
use crate::store::Store;
use crate::store::objects::{Objects, create_repository};
use crate::workspace::{ChangeSource, Workspace};

/// Whatever the user's git config says, the output is plain and no program is run.
const PLAIN: [&str; 3] = ["--no-color", "--no-ext-diff", "--no-textconv"];
/// Paths go on a command line, whose length Windows limits.
const PATH_BYTES_PER_CALL: usize = 16_000;

/// What git printed.
#[derive(Debug, Default, Serialize)]
pub struct Listing {
    pub lines: Vec<String>,
    pub lines_left_out: usize,
}

impl Listing {
    fn of<'a>(mut lines: impl Iterator<Item = &'a [u8]>) -> Self {
        let shown = lines.by_ref().take(limits::PACKET_LINES);
        Self {
            lines: shown.map(|line| line.to_str_lossy().into_owned()).collect(),
            lines_left_out: lines.count(),
        }
    }
}

#[derive(Debug, Serialize)]
pub struct Packet<'a> {
    pub record: &'a ChangeRecord,
    pub source: ChangeSource,
    pub revisions: &'a [Revision],
    /// Pull refs tell nothing of rounds, nor of defects.
    pub rounds: Option<&'a [Round]>,
    pub doubts: &'a [Doubt],
    pub reverts: Vec<RevertEntry>,
    pub defects: Option<Vec<&'a Defect>>,
    /// The first reviewable revision against its merge base. `None` if it cannot be had.
    pub first_review: Option<Listing>,
    /// From that revision to the last, in the files that the change itself revised.
    pub word_diff: Option<Listing>,
    pub range_diff: Option<Listing>,
    /// Rows of the store: the extraction, and the raw replies behind it.
    pub extraction: Option<i64>,
    pub replies: BTreeSet<i64>,
}

impl<'a> Packet<'a> {
    pub fn of(workspace: &Workspace, audit: &'a Audit, change: &str) -> Result<Self> {
        let record = audit.record(change)?;
        let details = &record.details;
        let mut packet = Self {
            record,
            source: audit.source,
            revisions: &details.revisions,
            rounds: details.rounds.as_deref(),
            doubts: &details.doubts,
            reverts: details
                .reverts
                .iter()
                .cloned()
                .map(RevertEntry::from)
                .collect(),
            defects: record.linked_issue_ids.as_ref().map(|linked| {
                audit
                    .defects
                    .iter()
                    .filter(|defect| linked.contains(&defect.issue_id))
                    .collect()
            }),
            first_review: None,
            word_diff: None,
            range_diff: None,
            extraction: details.extraction_row,
            replies: BTreeSet::new(),
        };
        match audit.source {
            ChangeSource::Store => {
                let store = Store::open(&workspace.folder)?;
                packet.replies = store.replies_behind(&details.handle)?;
                packet.add_diffs(&Objects::of(&store).open()?)?;
            }
            ChangeSource::Pulls => packet.add_diffs(&workspace.project.repo)?,
        }
        Ok(packet)
    }

    fn add_diffs(&mut self, repo: &Repository) -> Result<()> {
        let record = self.record;
        let first = self
            .revisions
            .first()
            .filter(|_| record.first_review_sha.is_some());
        let Some(first) = first.and_then(CommitRange::of) else {
            return Ok(());
        };
        let viewer = DiffViewer::of(repo, first.head)?;
        let counted = record.details.paths.iter().collect();
        self.first_review = viewer.diff("--patch", first, &counted).ok();

        let Some(last) = self.revisions.last().and_then(CommitRange::of) else {
            return Ok(());
        };
        let revised = self.revisions.iter().flat_map(|revision| &revision.changed);
        let revised = revised
            .filter(|path| !record.excluded_paths.contains(path))
            .collect();
        let between = CommitRange {
            base: first.head,
            head: last.head,
        };
        // A partial clone may lack a file that one of these needs.
        self.word_diff = viewer.diff("--word-diff=plain", between, &revised).ok();
        self.range_diff = viewer.range_diff(first, last).ok();
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq)]
struct CommitRange {
    base: ObjectId,
    head: ObjectId,
}

impl CommitRange {
    fn of(revision: &Revision) -> Option<Self> {
        Some(Self {
            base: revision.base?,
            head: revision.head,
        })
    }

    fn is_empty(self) -> bool {
        self.base == self.head
    }
}

/// Runs git on a repository's objects from an empty repository of our own. The other's config,
/// which may name programs to run, is thus never read.
struct DiffViewer {
    git_dir: TempDir,
    objects: PathBuf,
}

impl DiffViewer {
    fn of(repo: &Repository, like: ObjectId) -> Result<Self> {
        let git_dir =
            tempfile::tempdir().map_err(|error| Error::writing(&std::env::temp_dir(), error))?;
        create_repository(git_dir.path(), like)?;
        if repo.is_shallow() {
            let cuts = Path::new("shallow");
            std::fs::copy(repo.common_dir().join(cuts), git_dir.path().join(cuts))
                .map_err(|error| Error::writing(git_dir.path(), error))?;
        }
        Ok(Self {
            git_dir,
            objects: repo.common_dir().join("objects"),
        })
    }

    fn git(&self) -> Git {
        Git::reading(self.git_dir.path()).env("GIT_OBJECT_DIRECTORY", &self.objects)
    }

    fn diff(&self, form: &str, range: CommitRange, paths: &BTreeSet<&String>) -> Result<Listing> {
        let mut printed = Vec::new();
        let mut paths = paths.iter().peekable();
        while paths.peek().is_some() {
            let mut git = self
                .git()
                .args(["--literal-pathspecs", "diff", "--find-renames", form])
                .args(PLAIN)
                .args([range.base.to_string(), range.head.to_string()])
                .arg("--");
            let mut bytes = 0;
            while let Some(path) = paths.next_if(|_| bytes < PATH_BYTES_PER_CALL) {
                git = git.arg(path);
                bytes += path.len() + 1;
            }
            printed.extend(git.output()?);
        }
        Ok(Listing::of(printed.lines()))
    }

    fn range_diff(&self, old: CommitRange, new: CommitRange) -> Result<Listing> {
        if old == new || old.is_empty() || new.is_empty() {
            return Ok(Listing::default());
        }
        let ranges = [old, new].map(|range| format!("{}..{}", range.base, range.head));
        let printed = self
            .git()
            .arg("range-diff")
            .args(PLAIN)
            .args(ranges)
            .output()?;
        // A packet is about the work, not about who did it.
        Ok(Listing::of(
            printed.lines().filter(|line| !names_author(line)),
        ))
    }
}

/// A range-diff indents a commit's header by five columns.
fn names_author(line: &[u8]) -> bool {
    line.get(5..)
        .is_some_and(|rest| rest.starts_with(b"Author: "))
}
