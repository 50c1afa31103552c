//! The evidence for one change, for a person to read.

use std::collections::BTreeSet;

use bstr::ByteSlice;
use serde::Serialize;

use super::defects::Defect;
use super::extract::{Doubt, Revision};
use super::load::Audit;
use super::record::Record;
use super::reversals::Reversal;
use super::rounds::Round;
use super::store::Store;
use super::store::objects::Objects;
use super::workspace::Workspace;
use git_rework_core::model::{ObjectId, Result, limits};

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

#[derive(Debug, Serialize)]
pub struct Packet<'a> {
    pub record: &'a Record,
    pub revisions: &'a [Revision],
    pub rounds: &'a [Round],
    pub doubts: &'a [Doubt],
    pub reverts: &'a [Reversal],
    pub defects: Vec<&'a Defect>,
    /// The first reviewable revision against its merge base. `None` if it cannot be had.
    pub first_review: Option<Listing>,
    /// From that revision to the last, in the files that the change itself revised.
    pub word_diff: Option<Listing>,
    pub range_diff: Option<Listing>,
    /// Rows of the store: the extraction, and the raw replies behind it.
    pub extraction: i64,
    pub replies: BTreeSet<i64>,
}

impl<'a> Packet<'a> {
    pub fn of(workspace: &Workspace, audit: &'a Audit, change: &str) -> Result<Self> {
        let (record, store) = (audit.record(change)?, Store::open(&workspace.folder)?);
        let (details, objects) = (&record.details, Objects::of(&store));
        let first = record.base_sha.zip(record.first_review_sha);
        let both = first.zip(
            details
                .revisions
                .last()
                .and_then(|last| Some((last.base?, last.head))),
        );
        let revised = details
            .revisions
            .iter()
            .flat_map(|revision| &revision.changed);
        let revised: BTreeSet<_> = revised
            .filter(|path| !record.excluded_paths.contains(path))
            .collect();
        let range_diff = |(old, new): ((ObjectId, ObjectId), (ObjectId, ObjectId))| {
            if old == new || old.0 == old.1 || new.0 == new.1 {
                return Ok(Listing::default());
            }
            let ranges = [old, new].map(|(base, head)| format!("{base}..{head}"));
            let printed = objects
                .git()
                .arg("range-diff")
                .args(PLAIN)
                .args(ranges)
                .output()?;
            // A packet is about the work, not about who did it.
            let is_author = |line: &[u8]| {
                line.get(5..)
                    .is_some_and(|rest| rest.starts_with(b"Author: "))
            };
            Ok(Listing::of(printed.lines().filter(|line| !is_author(line))))
        };
        let word_diff =
            |((_, first), (_, last))| diff(&objects, "--word-diff=plain", (first, last), &revised);
        Ok(Self {
            record,
            revisions: &details.revisions,
            rounds: &details.rounds,
            doubts: &details.doubts,
            reverts: &details.reversals,
            defects: audit
                .defects
                .iter()
                .filter(|defect| record.linked_issue_ids.contains(&defect.issue_id))
                .collect(),
            first_review: first
                .map(|ends| diff(&objects, "--patch", ends, &details.paths.iter().collect()))
                .transpose()?,
            word_diff: both.map(word_diff).transpose()?,
            range_diff: both.map(range_diff).transpose()?,
            extraction: details.extraction,
            replies: store.replies_behind(&details.handle)?,
        })
    }
}

fn diff(
    objects: &Objects,
    form: &str,
    (old, new): (ObjectId, ObjectId),
    paths: &BTreeSet<&String>,
) -> Result<Listing> {
    let (mut printed, mut paths) = (Vec::new(), paths.iter().peekable());
    while paths.peek().is_some() {
        let mut git = objects
            .git()
            .args(["--literal-pathspecs", "diff", "--find-renames", form])
            .args(PLAIN);
        git = git.args([old.to_string(), new.to_string()]).arg("--");
        let mut bytes = 0;
        while let Some(path) = paths.next_if(|_| bytes < PATH_BYTES_PER_CALL) {
            (git, bytes) = (git.arg(path), bytes + path.len() + 1);
        }
        printed.extend(git.output()?);
    }
    Ok(Listing::of(printed.lines()))
}

impl Listing {
    fn of<'a>(mut lines: impl Iterator<Item = &'a [u8]>) -> Self {
        let shown = lines
            .by_ref()
            .take(limits::PACKET_LINES)
            .map(|line| line.to_str_lossy().into_owned());
        Self {
            lines: shown.collect(),
            lines_left_out: lines.count(),
        }
    }
}
