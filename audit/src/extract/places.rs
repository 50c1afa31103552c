//! Lays the lines of a change out for the engine's judge.

use git_rework_core::engine::changes::{Change, FileChange, Side};
use git_rework_core::engine::diff::{self, Essence, Hunk};
use git_rework_core::engine::rewrite::{ChangedLine, Places};
use git_rework_core::repo::git::Bytes;
use rustc_hash::{FxHashMap, FxHashSet};

use super::patch::{Differ, Patch};

/// Hunks with no more lines than this between them are one place: a diff may align on a bracket.
const PLACE_GAP: u32 = 2;

/// A file's position in the change, and a line of it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Spot {
    file: u32,
    number: u32,
}

impl Spot {
    fn of(line: &ChangedLine<'_>) -> Self {
        Self {
            file: line.file,
            number: line.number,
        }
    }

    fn read<'a>(self, lines: &[&'a [u8]], scratch: &mut Vec<u8>) -> ChangedLine<'a> {
        let text = lines.get(self.number as usize).copied().unwrap_or_default();
        ChangedLine {
            file: self.file,
            number: self.number,
            text: text.trim_ascii(),
            weight: Essence::of(text, scratch).weight,
            partner: None,
        }
    }
}

/// The content of a changed file. A side with no line to judge is left empty.
struct BothSides {
    old: Bytes,
    new: Bytes,
}

/// A change together with the content of its files.
pub(super) struct ReadChange {
    pub change: Change,
    contents: Vec<BothSides>,
}

impl ReadChange {
    pub fn of(change: Change, differ: &Differ<'_>) -> Result<Self, String> {
        let mut contents = Vec::with_capacity(change.files.len());
        for file in &change.files {
            let has_new_lines = !file.written.is_empty() || !file.moved_in.is_empty();
            contents.push(BothSides {
                old: content_if(!file.removed.is_empty(), &file.old, differ)?,
                new: content_if(has_new_lines, &file.new, differ)?,
            });
        }
        Ok(Self { change, contents })
    }

    /// The lines that it removes, writes and moves. Of those that it writes, only `later`'s own can
    /// take another's place: the rest came from the target branch, or came back as it has them.
    pub fn places(&self, later: &Patch) -> Places<'_> {
        let origins = origins(&self.change);
        let moved_out: FxHashSet<Spot> = origins.values().copied().collect();
        let mut places = Places::default();
        let mut scratch = Vec::new();
        for ((file, changed), content) in (0..).zip(&self.change.files).zip(&self.contents) {
            let old: Vec<_> = diff::lines(&content.old).collect();
            let new: Vec<_> = diff::lines(&content.new).collect();
            for hunks in changed.hunks.chunk_by(are_one_place) {
                for number in hunks.iter().flat_map(|hunk| hunk.old.clone()) {
                    let spot = Spot { file, number };
                    if is_removed(changed, number) || moved_out.contains(&spot) {
                        places.old.push(spot.read(&old, &mut scratch));
                    }
                }
                for number in hunks.iter().flat_map(|hunk| hunk.new.clone()) {
                    let spot = Spot { file, number };
                    let is_own = is_written(changed, number) && later.wrote(changed.path(), number);
                    if is_own || origins.contains_key(&spot) {
                        places.new.push(spot.read(&new, &mut scratch));
                    }
                }
                places.close_place();
            }
        }
        link_moves(&mut places, &origins);
        places
    }
}

fn content_if(is_needed: bool, side: &Option<Side>, differ: &Differ<'_>) -> Result<Bytes, String> {
    match side {
        Some(side) if is_needed => differ.content(side),
        _ => Ok(Bytes::default()),
    }
}

/// For each line that moved in, where it came from.
fn origins(change: &Change) -> FxHashMap<Spot, Spot> {
    let mut origins = FxHashMap::default();
    for (file, changed) in (0..).zip(&change.files) {
        for block in &changed.moved_in {
            for step in 0..block.length {
                let to = Spot {
                    file,
                    number: block.to + step,
                };
                let from = Spot {
                    file: block.file,
                    number: block.from + step,
                };
                origins.insert(to, from);
            }
        }
    }
    origins
}

fn link_moves(places: &mut Places<'_>, origins: &FxHashMap<Spot, Spot>) {
    for (to, line) in (0..).zip(&mut places.new) {
        if let Some(origin) = origins.get(&Spot::of(line))
            && let Ok(from) = places.old.binary_search_by_key(origin, Spot::of)
        {
            line.partner = Some(from as u32);
            let source = &mut places.old[from];
            source.partner = Some(to);
            // Its own side was not read if nothing else left that file.
            source.text = line.text;
            source.weight = line.weight;
        }
    }
}

fn are_one_place(before: &Hunk, after: &Hunk) -> bool {
    after.old.start - before.old.end <= PLACE_GAP
}

fn is_removed(file: &FileChange, number: u32) -> bool {
    let found = file.removed.binary_search_by_key(&number, |it| it.line);
    found.is_ok()
}

fn is_written(file: &FileChange, number: u32) -> bool {
    let found = file.written.binary_search_by_key(&number, |it| it.line);
    found.is_ok()
}
