//! The diff of one file, before moves between files are known.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rustc_hash::FxHashMap;

use super::change::Content;
use super::load::SideLoader;
use super::renames::Pair;
use crate::engine::diff::{Differ, Hunk, Text};
use crate::engine::rewrite::{self, LineSort, Rewrap};
use crate::model::limits;
use crate::repo::git::Reader;

/// A diff of this many lines is heavy.
const HEAVY_LINES: usize = 500;
/// Once a round's heavy diffs hold this many lines, a chain that makes another waits for the next.
const HEAVY_LINES_PER_ROUND: usize = 600_000;

/// A line inside a hunk that is not blank and was not just wrapped anew.
///
/// A batch holds a million of these, so the fields are narrow.
pub(super) struct Line {
    pub hash: u64,
    pub number: u32,
    /// Its place in [`FileDiff::excerpts`].
    text_start: u32,
    text_length: u16,
    pub weight: u16,
    pub sort: LineSort,
    /// Whether it follows the previous `Line` with only blank lines between.
    pub continues: bool,
}

const _: () = assert!(limits::COMPARED_LINE_BYTES <= u16::MAX as usize);

/// One side of a [`FileDiff`].
pub(super) struct SideDiff {
    pub content: Content,
    pub length: u32,
    pub changed: Vec<Line>,
}

/// How the two sides of a pair differ.
pub(super) struct FileDiff {
    pub old: SideDiff,
    pub new: SideDiff,
    pub hunks: Vec<Hunk>,
    /// Old lines that differ when nothing is forgiven.
    pub touched: Vec<Range<u32>>,
    pub rewrapped: Vec<Rewrap>,
    /// The text of the changed lines, trimmed. Only the judge needs it.
    excerpts: Vec<u8>,
}

impl SideDiff {
    fn unread(content: Content) -> Self {
        Self {
            content,
            length: 0,
            changed: Vec::new(),
        }
    }

    fn leave_out(&mut self, rewrapped: &[Rewrap], number: fn(&Rewrap) -> u32) {
        if !rewrapped.is_empty() {
            self.changed.retain(|line| {
                rewrapped
                    .binary_search_by_key(&line.number, number)
                    .is_err()
            });
            if let Some(first) = self.changed.first_mut() {
                first.continues = false;
            }
        }
    }
}

impl FileDiff {
    fn unread(old: Content, new: Content) -> Self {
        Self {
            old: SideDiff::unread(old),
            new: SideDiff::unread(new),
            hunks: Vec::new(),
            touched: Vec::new(),
            rewrapped: Vec::new(),
            excerpts: Vec::new(),
        }
    }

    pub fn text(&self, line: &Line) -> &[u8] {
        &self.excerpts[line.text_start as usize..][..line.text_length.into()]
    }

    fn compare(&mut self, differ: &mut Differ, old: &Text, new: &Text, keeps_text: bool) {
        self.old.length = old.len();
        self.new.length = new.len();
        let exact = differ.anchored(old, new);
        let touched = exact.iter().map(|hunk| hunk.old.clone());
        self.touched = touched.filter(|range| !range.is_empty()).collect();
        self.hunks = differ.forgiving_space(old, new, &exact);
        if keeps_text {
            let bytes = |hunk: &Hunk| old.bytes_in(&hunk.old) + new.bytes_in(&hunk.new);
            self.excerpts
                .reserve_exact(self.hunks.iter().map(bytes).sum());
        }
        self.old.changed = self.changed_lines(differ, old, |hunk| &hunk.old, keeps_text);
        self.new.changed = self.changed_lines(differ, new, |hunk| &hunk.new, keeps_text);
        self.rewrapped = rewrite::rewraps(old, new, &self.hunks);
        self.old.leave_out(&self.rewrapped, |rewrap| rewrap.from);
        self.new.leave_out(&self.rewrapped, |rewrap| rewrap.to);
    }

    /// One side's lines inside the hunks.
    fn changed_lines(
        &mut self,
        differ: &mut Differ,
        text: &Text,
        side: fn(&Hunk) -> &Range<u32>,
        keeps_text: bool,
    ) -> Vec<Line> {
        let most = self.hunks.iter().map(|hunk| side(hunk).len()).sum();
        let mut lines: Vec<Line> = Vec::with_capacity(most);
        for hunk in &self.hunks {
            let before_hunk = lines.len();
            for number in side(hunk).clone() {
                let essence = differ.essence(text, number);
                if essence.is_blank {
                    continue;
                }
                let line = text.trimmed(number);
                let line = &line[..line.len().min(limits::COMPARED_LINE_BYTES)];
                let kept = if keeps_text { line } else { b"" };
                let continues = lines.last().is_some_and(|previous| {
                    lines.len() > before_hunk || are_blank(text, previous.number + 1..number)
                });
                lines.push(Line {
                    hash: essence.hash,
                    number,
                    text_start: self.excerpts.len() as u32,
                    text_length: kept.len() as u16,
                    weight: essence.weight.try_into().unwrap_or(u16::MAX),
                    sort: LineSort::of(line, essence.weight),
                    continues,
                });
                self.excerpts.extend_from_slice(kept);
            }
        }
        lines
    }
}

fn are_blank(text: &Text, mut lines: Range<u32>) -> bool {
    lines.all(|number| text.trimmed(number).is_empty())
}

/// A pair to be diffed.
#[derive(Clone, Copy)]
pub(super) struct DiffTask<'a> {
    pub pair: &'a Pair,
    /// The lines that its change has been found to add and remove.
    pub lines: &'a AtomicUsize,
    pub is_judged: bool,
}

/// The diff of all tasks with one pair.
#[derive(Default)]
struct SharedDiff {
    diff: Option<Arc<FileDiff>>,
    is_judged: bool,
}

/// One diff for each of a path's tasks, or `None` for those that are put off.
///
/// `heavy_lines` counts the lines of this round's heavy diffs.
pub(super) fn diff_chain(
    reader: &mut Reader,
    tasks: &[DiffTask<'_>],
    heavy_lines: &AtomicUsize,
) -> Vec<Option<Arc<FileDiff>>> {
    let mut loader = SideLoader::new(reader);
    let mut diffs = Vec::with_capacity(tasks.len());
    // A merge often repeats the diff of the commit that it brings in.
    let mut shared: FxHashMap<&Pair, SharedDiff> = FxHashMap::default();
    for task in tasks {
        shared.entry(task.pair).or_default().is_judged |= task.is_judged;
    }
    for task in tasks {
        // The change will be given up, so the rest of it must not fill the memory.
        if task.lines.load(Relaxed) > limits::LINES_PER_COMMIT {
            diffs.push(Some(
                FileDiff::unread(Content::TooLarge, Content::TooLarge).into(),
            ));
            continue;
        }
        let SharedDiff { diff, is_judged } = shared.entry(task.pair).or_default();
        let diff = diff.get_or_insert_with(|| diff_pair(&mut loader, task.pair, *is_judged).into());
        let lines = diff.old.changed.len() + diff.new.changed.len();
        task.lines.fetch_add(lines, Relaxed);
        diffs.push(Some(diff.clone()));
        if lines >= HEAVY_LINES
            && heavy_lines.fetch_add(lines, Relaxed) + lines > HEAVY_LINES_PER_ROUND
        {
            break;
        }
    }
    diffs.resize(tasks.len(), None);
    diffs
}

fn diff_pair<'a>(loader: &mut SideLoader<'a>, pair: &'a Pair, keeps_text: bool) -> FileDiff {
    if pair.is_skipped() {
        return FileDiff::unread(Content::SkippedByPath, Content::SkippedByPath);
    }
    let new = loader.load(pair.new.as_ref());
    let old = loader.load(pair.old.as_ref());
    let mut diff = FileDiff::unread(old.content, new.content);
    let contents = [old.content, new.content];
    let is_needed = contents.contains(&Content::Counted)
        || pair.versions().any(|version| version.standing.is_followed);
    let is_possible = !contents.contains(&Content::Missing)
        && !matches!(new.content, Content::TooLarge | Content::LfsPointer);
    if !is_needed || !is_possible {
        return diff;
    }
    let Some(new) = loader.lines(new) else {
        return FileDiff::unread(old.content, Content::TooLarge);
    };
    let old = loader.lines(old).unwrap_or_else(|| Text::empty().into());
    diff.compare(loader.differ(), &old, &new, keeps_text);
    diff
}
