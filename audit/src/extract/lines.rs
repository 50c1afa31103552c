//! Counts what became of the first reviewable revision's lines.

use std::collections::BTreeSet;

use super::extraction::{Doubt, FirstLines, Revision};
use super::patch::{CommitRange, Differ, Patch};
use super::rewrite::{self, Fate, RewrittenLine};

const DOUBTS_QUOTED: usize = 20;

/// A revision with its patch, or why that cannot be had.
pub(super) struct DiffedRevision {
    pub revision: Revision,
    pub patch: Result<Patch, String>,
}

/// The error says why the change is unmeasurable.
pub(super) fn measure(
    differ: &mut Differ<'_>,
    revisions: &[DiffedRevision],
) -> Result<FirstLines, String> {
    let first = needed_patch("first reviewable", revisions.first())?;
    let last = needed_patch("last", revisions.last())?;
    let excluded: BTreeSet<_> = first.excluded.union(&last.excluded).cloned().collect();
    let mut lines = FirstLines {
        files: first.counts(),
        excluded_paths: excluded.into_iter().collect(),
        ..FirstLines::default()
    };
    for lost in rewrite::compare(differ, first, last)?.lost {
        lines.count(lost);
    }
    let before_last = revisions[..revisions.len() - 1].windows(2);
    lines.added_later_and_dropped = before_last
        .map(|pair| added_and_dropped(differ, &pair[0], &pair[1], last))
        .sum();
    Ok(lines)
}

/// The lines behind a change's count, for a person to check.
pub(crate) fn rewritten_lines(
    differ: &mut Differ<'_>,
    first: CommitRange,
    last: CommitRange,
) -> Result<Vec<RewrittenLine>, String> {
    let first = differ.patch(first)?;
    let last = differ.patch(last)?;
    Ok(rewrite::compare(differ, &first, &last)?.lost)
}

impl FirstLines {
    fn count(&mut self, lost: RewrittenLine) {
        match lost.fate {
            Fate::Removed => self.removed += 1,
            Fate::Replaced | Fate::Doubtful => self.replaced += 1,
        }
        if lost.fate != Fate::Doubtful {
            return;
        }
        self.doubtful += 1;
        if self.doubts.len() < DOUBTS_QUOTED {
            self.doubts.push(Doubt {
                path: lost.path,
                line: lost.line,
                old: lost.old,
                new: lost.new.unwrap_or_default(),
            });
        }
    }
}

fn needed_patch<'a>(name: &str, revision: Option<&'a DiffedRevision>) -> Result<&'a Patch, String> {
    let revision = revision.ok_or_else(|| format!("its {name} revision is unknown"))?;
    revision
        .patch
        .as_ref()
        .map_err(|why| format!("its {name} revision cannot be had: {why}"))
}

/// How many lines `adding` was the first to have, and the last revision lacks.
fn added_and_dropped(
    differ: &mut Differ<'_>,
    before: &DiffedRevision,
    adding: &DiffedRevision,
    last: &Patch,
) -> Option<u32> {
    let earlier = before.patch.as_ref().ok()?;
    let patch = adding.patch.as_ref().ok()?;
    if adding.revision.changed.is_empty() {
        return Some(0);
    }
    let fresh = rewrite::compare(differ, earlier, patch).ok()?.fresh;
    let lost = rewrite::compare(differ, patch, last).ok()?.lost;
    let places = lost.into_iter().map(|lost| (lost.path, lost.line));
    Some(places.filter(|place| fresh.contains(place)).count() as u32)
}
