//! Counts what became of the first reviewable revision's lines.

use std::collections::BTreeSet;

use super::extraction::{Doubt, FirstLines, Revision};
use super::patch::{Differ, Patch};
use super::rewrite::{self, Fate};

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
        match lost.fate {
            Fate::Removed => lines.removed += 1,
            Fate::Replaced => lines.replaced += 1,
            Fate::Doubtful { old, new } => {
                lines.replaced += 1;
                lines.doubtful += 1;
                if lines.doubts.len() < DOUBTS_QUOTED {
                    let path = lost.path.to_string();
                    lines.doubts.push(Doubt {
                        path,
                        line: lost.line + 1,
                        old,
                        new,
                    });
                }
            }
        }
    }
    let before_last = revisions[..revisions.len() - 1].windows(2);
    lines.added_later_and_dropped = before_last
        .map(|pair| added_and_dropped(differ, &pair[0], &pair[1], last))
        .sum();
    Ok(lines)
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
