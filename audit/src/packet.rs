//! The evidence for one change, for a person to read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use git_rework_core::model::{Error, Evidence, ObjectId, Result, Revert, limits};
use git_rework_core::repo::git::Repository;
use git_rework_core::repo::git::command::Git;
use serde::{Serialize, Serializer};
use tempfile::TempDir;

use crate::extract::{CommitRange, Differ, Doubt, Revision, RewrittenLine, rewritten_lines};
use crate::records::{Audit, ChangeRecord, Defect, Round};
use crate::store::Store;
use crate::store::objects::{Objects, create_repository, mainline_tip};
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
    /// The lines that its count rests on. `None` if a revision cannot be had.
    pub rewritten: Option<Vec<RewrittenLine>>,
    pub rewritten_left_out: usize,
    #[serde(serialize_with = "spell_out")]
    pub reverts: &'a [Revert],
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
            rewritten: None,
            rewritten_left_out: 0,
            reverts: &details.reverts,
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
        let project = &workspace.project;
        match audit.source {
            ChangeSource::Store => {
                let store = Store::open(&workspace.folder)?;
                packet.replies = store.replies_behind(&details.handle)?;
                let repo = Objects::of(&store).open()?;
                packet.add_rewritten(Differ::new(
                    &repo,
                    mainline_tip(&repo)?.tree,
                    &project.config,
                ));
                packet.add_diffs(&repo)?;
            }
            ChangeSource::Pulls => {
                packet.add_rewritten(Differ::new(
                    &project.repo,
                    project.tip.tree,
                    &project.config,
                ));
                packet.add_diffs(&project.repo)?;
            }
        }
        Ok(packet)
    }

    fn first_revision(&self) -> Option<CommitRange> {
        self.record.first_review_sha?;
        own_commits(self.revisions.first()?)
    }

    fn last_revision(&self) -> Option<CommitRange> {
        own_commits(self.revisions.last()?)
    }

    fn add_rewritten(&mut self, mut differ: Differ<'_>) {
        if self.record.reason.is_none()
            && let Some((first, last)) = self.first_revision().zip(self.last_revision())
            && let Ok(mut lines) = rewritten_lines(&mut differ, first, last)
        {
            self.rewritten_left_out = lines.len().saturating_sub(limits::PACKET_LINES);
            lines.truncate(limits::PACKET_LINES);
            self.rewritten = Some(lines);
        }
    }

    fn add_diffs(&mut self, repo: &Repository) -> Result<()> {
        let record = self.record;
        let Some(first) = self.first_revision() else {
            return Ok(());
        };
        let viewer = DiffViewer::of(repo, first.head)?;
        let counted = record.details.paths.iter().collect();
        self.first_review = viewer.diff("--patch", first, &counted).ok();

        let Some(last) = self.last_revision() else {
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

fn own_commits(revision: &Revision) -> Option<CommitRange> {
    Some(CommitRange {
        base: revision.base?,
        head: revision.head,
    })
}

/// A packet's JSON has two fields that a revert's own leaves out.
fn spell_out<S: Serializer>(reverts: &[Revert], serializer: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct SpeltOut<'a> {
        #[serde(flatten)]
        revert: &'a Revert,
        is_candidate: bool,
        undone: &'a [ObjectId],
    }

    serializer.collect_seq(reverts.iter().map(|revert| SpeltOut {
        revert,
        is_candidate: revert.evidence == Evidence::Candidate,
        undone: &revert.undone,
    }))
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
        if old == new || old.base == old.head || new.base == new.head {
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
