//! The diff of one file, before moves between files are known.

use std::ops::Range;
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Content;
use super::by_path::Versions;
use super::renames::{Pair, Version};
use crate::engine::diff::{Differ, Hunk, Text};
use crate::model::limits;
use crate::repo::git::{Reader, Unreadable};
use crate::repo::paths::skip::has_generated_header;

/// A non-blank line inside a hunk.
#[derive(Clone)]
pub(super) struct Line {
    pub hash: u64,
    pub number: u32,
    pub weight: u32,
    pub hunk: u32,
    /// Whether it follows the previous `Line` with only blank lines between.
    pub continues: bool,
    /// Its place in [`FileDiff::excerpts`]. Empty unless its hunk has two sides.
    pub text: Range<u32>,
}

#[derive(Clone)]
pub(super) struct SideDiff {
    pub content: Content,
    pub length: u32,
    pub changed: Vec<Line>,
}

#[derive(Clone)]
pub(super) struct FileDiff {
    pub old: SideDiff,
    pub new: SideDiff,
    pub hunks: Vec<Hunk>,
    pub touched: Vec<Range<u32>>,
    pub excerpts: Vec<u8>,
}

impl FileDiff {
    fn unread(old: Content, new: Content) -> Self {
        let side = |content| SideDiff {
            content,
            length: 0,
            changed: Vec::new(),
        };
        Self {
            old: side(old),
            new: side(new),
            hunks: Vec::new(),
            touched: Vec::new(),
            excerpts: Vec::new(),
        }
    }

    pub fn text(&self, line: &Line) -> &[u8] {
        &self.excerpts[line.text.start as usize..line.text.end as usize]
    }
}

/// A pair, and the count of lines that its change has been found to add and remove.
pub(super) type Task<'a> = (&'a Pair, &'a AtomicUsize);

pub(super) fn diff_chain(reader: &mut Reader, tasks: &[Task<'_>]) -> Vec<FileDiff> {
    let mut versions = Versions::default();
    let mut diffs: Vec<FileDiff> = Vec::with_capacity(tasks.len());
    // A merge often repeats the diff of the commit that it brings in.
    let mut seen = FxHashMap::default();
    for (position, &(pair, lines)) in tasks.iter().enumerate() {
        // The change will be given up, so the rest of it must not fill the memory.
        if lines.load(Relaxed) > limits::LINES_PER_COMMIT {
            diffs.push(FileDiff::unread(Content::TooLarge, Content::TooLarge));
            continue;
        }
        let key = |side: &Option<Version>| {
            side.as_ref()
                .map(|version| (version.blob, version.is_skipped))
        };
        let first = *seen
            .entry((key(&pair.old), key(&pair.new)))
            .or_insert(position);
        let diff = diffs
            .get(first)
            .cloned()
            .unwrap_or_else(|| diff_pair(reader, &mut versions, pair));
        lines.fetch_add(diff.old.changed.len() + diff.new.changed.len(), Relaxed);
        diffs.push(diff);
    }
    diffs
}

fn diff_pair(reader: &mut Reader, versions: &mut Versions, pair: &Pair) -> FileDiff {
    if pair.is_skipped() {
        return FileDiff::unread(Content::SkippedByPath, Content::SkippedByPath);
    }
    let (new_content, new) = load(reader, versions, pair.new.as_ref());
    let (old_content, old) = load(reader, versions, pair.old.as_ref());
    let mut diff = FileDiff::unread(old_content, new_content);
    let contents = [old_content, new_content];
    if !contents.contains(&Content::Counted)
        || contents.contains(&Content::Missing)
        || new_content == Content::TooLarge
    {
        return diff;
    }
    let differ = &mut versions.differ;
    let nothing = Rc::new(Text::empty());
    let (old, new) = (old.unwrap_or(nothing.clone()), new.unwrap_or(nothing));
    (diff.old.length, diff.new.length) = (old.len(), new.len());

    let exact = differ.exact(&old, &new);
    diff.touched = exact
        .iter()
        .map(|hunk| hunk.old.clone())
        .filter(|range| !range.is_empty())
        .collect();
    fill(&mut diff, differ, exact, &old, &new);
    if let Some(span) = span_with_look_alikes(&diff) {
        let loose = differ.ignoring_space_within(&old, &new, &span);
        fill(&mut diff, differ, loose, &old, &new);
    }
    diff
}

/// What a side holds, and its lines if it has any. An absent side is like a binary one: it has none.
fn load(
    reader: &mut Reader,
    versions: &mut Versions,
    version: Option<&Version>,
) -> (Content, Option<Rc<Text>>) {
    let Some(version) = version else {
        return (Content::Binary, None);
    };
    let text = match versions.known(version.blob) {
        Some(text) => Ok(text),
        None => match reader.blob(version.blob) {
            Ok(bytes) if memchr::memchr(0, &bytes).is_some() => Err(Content::Binary),
            Ok(bytes) => versions
                .add(version.blob, bytes)
                .map_err(|_| Content::TooLarge),
            Err(Unreadable::TooLarge(_)) => Err(Content::TooLarge),
            Err(_) => return (Content::Missing, None),
        },
    };
    let content = match &text {
        _ if version.is_skipped => Content::SkippedByPath,
        Ok(text) if has_generated_header(text.bytes()) => Content::Generated,
        Ok(_) => Content::Counted,
        Err(content) => *content,
    };
    (content, text.ok())
}

fn fill(diff: &mut FileDiff, differ: &mut Differ, hunks: Vec<Hunk>, old: &Text, new: &Text) {
    diff.excerpts.clear();
    let mut collect = |text: &Text, side: fn(&Hunk) -> &Range<u32>| {
        let mut lines: Vec<Line> =
            Vec::with_capacity(hunks.iter().map(|hunk| side(hunk).len()).sum());
        for (index, hunk) in hunks.iter().enumerate() {
            let is_replacement = !hunk.old.is_empty() && !hunk.new.is_empty();
            for number in side(hunk).clone() {
                let line = text.line(number);
                let essence = differ.essence(text, number);
                if essence.is_blank {
                    continue;
                }
                let start = diff.excerpts.len() as u32;
                if is_replacement {
                    diff.excerpts
                        .extend_from_slice(&line[..line.len().min(limits::COMPARED_LINE_BYTES)]);
                }
                let continues = lines.last().is_some_and(|previous| {
                    previous.hunk == index as u32
                        || (previous.number + 1..number)
                            .all(|between| text.line(between).trim_ascii().is_empty())
                });
                let (hash, weight, hunk) = (essence.hash, essence.weight, index as u32);
                lines.push(Line {
                    hash,
                    number,
                    weight,
                    hunk,
                    continues,
                    text: start..diff.excerpts.len() as u32,
                });
            }
        }
        lines
    };
    diff.old.changed = collect(old, |hunk| &hunk.old);
    diff.new.changed = collect(new, |hunk| &hunk.new);
    diff.hunks = hunks;
}

/// The stretch that holds all hunks, if ignoring white space could align it better.
fn span_with_look_alikes(diff: &FileDiff) -> Option<Hunk> {
    let (mut fewer, mut more) = (&diff.old.changed, &diff.new.changed);
    if fewer.len() > more.len() {
        (fewer, more) = (more, fewer);
    }
    let hashes: FxHashSet<u64> = fewer.iter().map(|line| line.hash).collect();
    let (first, last) = (diff.hunks.first()?, diff.hunks.last()?);
    (!hashes.is_empty() && more.iter().any(|line| hashes.contains(&line.hash))).then_some(Hunk {
        old: first.old.start..last.old.end,
        new: first.new.start..last.new.end,
    })
}
