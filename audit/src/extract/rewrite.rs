//! What became of one revision's lines in a later one.
//!
//! The engine forgives white space, renamed files and moved blocks. Of what it still calls removed, this also
//! forgives renamed names, light edits, lines that were wrapped or joined, and lines that moved with an edit.

use std::collections::BTreeMap;
use std::ops::Range;

use bstr::{BString, ByteSlice};
use rustc_hash::{FxHashMap, FxHashSet};

use super::patch::{Differ, Patch};
use super::renames::{Renames, have_one_shape};
use git_rework_core::engine::changes::{Change, Side};
use git_rework_core::engine::diff::likeness::{self, Bag, LIGHT_EDIT, is_word};
use git_rework_core::engine::diff::{self};
use git_rework_core::repo::git::Bytes;

/// From this share of tokens up to a light edit, a person should decide.
const DOUBTFUL: f32 = 0.4;
/// Hunks with no more lines than this between them are one place: a diff may align on a lone bracket.
const PLACE_GAP: u32 = 2;
/// A line that is found again elsewhere has moved if it has more letters and digits than this.
const MOVED_WEIGHT: usize = 20;
/// How many places are tried for the start of a wrapped line.
const TRIES: usize = 64;
const QUOTED_CHARACTERS: usize = 200;

#[derive(Debug, PartialEq)]
pub(super) enum Fate {
    Removed,
    Replaced,
    Doubtful { old: String, new: String },
}

pub(super) struct Lost {
    pub path: BString,
    /// Counted from 0.
    pub line: u32,
    pub fate: Fate,
}

pub(super) struct Comparison {
    /// Of the earlier revision's own lines.
    pub lost: Vec<Lost>,
    /// The later revision's own lines that continue no line of the earlier one.
    pub fresh: FxHashSet<(BString, u32)>,
}

/// A file's position in the change, and a line of it.
type Spot = (usize, u32);

struct Line<'a> {
    spot: Spot,
    text: &'a [u8],
    tokens: Vec<&'a [u8]>,
    /// For an old line, whether it lives on. For a new one, whether it continues an old one.
    is_matched: bool,
}

/// The old and the new lines of one stretch of a file.
struct Place {
    old: Range<usize>,
    new: Range<usize>,
}

#[derive(Default)]
struct Lines<'a> {
    old: Vec<Line<'a>>,
    new: Vec<Line<'a>>,
    places: Vec<Place>,
    /// Where moved lines went.
    moves: BTreeMap<Spot, Spot>,
}

pub(super) fn compare(
    differ: &mut Differ<'_>,
    earlier: &Patch,
    later: &Patch,
) -> Result<Comparison, String> {
    let change = differ.between(earlier, later)?;
    let read = |side: &Option<Side>, is_needed: bool| match side.as_ref().filter(|_| is_needed) {
        Some(side) => differ.content(side),
        None => Ok(Bytes::default()),
    };
    let texts = change.files.iter().map(|file| {
        Ok([
            read(&file.old, !file.removed.is_empty())?,
            read(&file.new, !file.written.is_empty())?,
        ])
    });
    let texts = texts.collect::<Result<Vec<_>, String>>()?;

    let mut lines = Lines::of(&change, &texts);
    lines.undo_renames();
    lines.match_light_edits();
    lines.match_wrapped();
    lines.match_moved();
    let lost = lines.fates().into_iter().map(|((file, line), fate)| Lost {
        path: change.files[file].old_path().clone(),
        line,
        fate,
    });
    let unmatched = lines.new.iter().filter(|line| !line.is_matched);
    let fresh = unmatched.map(|line| (change.files[line.spot.0].path().clone(), line.spot.1));
    Ok(Comparison {
        lost: lost
            .filter(|lost| earlier.wrote(&lost.path, lost.line))
            .collect(),
        fresh: fresh
            .filter(|(path, line)| later.wrote(path, *line))
            .collect(),
    })
}

impl<'a> Lines<'a> {
    fn of(change: &Change, texts: &'a [[Bytes; 2]]) -> Self {
        let mut lines = Self::default();
        for (index, (file, texts)) in change.files.iter().zip(texts).enumerate() {
            let [old_text, new_text] = texts
                .each_ref()
                .map(|text| diff::lines(text).collect::<Vec<_>>());
            let line = |all: &[&'a [u8]], number: u32| {
                let text = all.get(number as usize).copied().unwrap_or_default();
                Line {
                    spot: (index, number),
                    text,
                    tokens: likeness::tokens(text).collect(),
                    is_matched: false,
                }
            };
            for hunks in file
                .hunks
                .chunk_by(|before, after| after.old.start - before.old.end <= PLACE_GAP)
            {
                let (old_start, new_start) = (lines.old.len(), lines.new.len());
                for hunk in hunks {
                    lines.old.extend(
                        file.removed_in(hunk)
                            .iter()
                            .map(|removed| line(&old_text, removed.line)),
                    );
                    lines.new.extend(
                        file.written_in(hunk)
                            .iter()
                            .map(|written| line(&new_text, written.line)),
                    );
                }
                lines.places.push(Place {
                    old: old_start..lines.old.len(),
                    new: new_start..lines.new.len(),
                });
            }
            for block in &file.moved_in {
                let step = |step| {
                    (
                        (block.file as usize, block.from + step),
                        (index, block.to + step),
                    )
                };
                lines.moves.extend((0..block.length).map(step));
            }
        }
        lines
    }

    /// For each unmatched line of `old`, the unmatched line of `new` that took its place, and the share they have.
    fn pair(
        &self,
        old: Range<usize>,
        new: Range<usize>,
        least: f32,
    ) -> Vec<(usize, Option<(usize, f32)>)> {
        let unmatched = |lines: &[Line<'_>], range: Range<usize>| -> (Vec<_>, Vec<_>) {
            range
                .filter(|&index| !lines[index].is_matched)
                .map(|index| (index, lines[index].bag()))
                .unzip()
        };
        let ((old, old_bags), (new, new_bags)) =
            (unmatched(&self.old, old), unmatched(&self.new, new));
        let successors = likeness::successors(&old_bags, &new_bags, least)
            .into_iter()
            .zip(&old_bags);
        old.into_iter()
            .zip(successors.map(|(to, bag)| to.map(|to| (new[to], bag.share_in(&new_bags[to])))))
            .collect()
    }

    fn pairs_in_place(&self, least: f32) -> Vec<(usize, Option<(usize, f32)>)> {
        self.places
            .iter()
            .flat_map(|place| self.pair(place.old.clone(), place.new.clone(), least))
            .collect()
    }

    fn undo_renames(&mut self) {
        let is_telling = |&(old, new): &(usize, usize)| {
            have_one_shape(&self.old[old].tokens, &self.new[new].tokens)
        };
        let telling = |pairs: Vec<(usize, Option<(usize, f32)>)>, least: f32| -> Vec<_> {
            let alike = pairs
                .into_iter()
                .filter_map(|(old, new)| Some((old, new.filter(|new| new.1 >= least)?.0)));
            alike.filter(is_telling).collect()
        };
        let mut pairs = telling(self.pairs_in_place(DOUBTFUL), 0.0);
        // Code may be moved and renamed at once.
        let placed: FxHashSet<_> = pairs.iter().map(|&(old, _)| old).collect();
        let anywhere = telling(
            self.pair(0..self.old.len(), 0..self.new.len(), DOUBTFUL),
            DOUBTFUL,
        );
        pairs.extend(
            anywhere
                .into_iter()
                .filter(|(old, _)| !placed.contains(old)),
        );
        let renames = Renames::learn(
            pairs
                .iter()
                .map(|&(old, new)| (&*self.old[old].tokens, &*self.new[new].tokens)),
        );
        for line in &mut self.old {
            renames.apply(&mut line.tokens);
        }
    }

    fn match_light_edits(&mut self) {
        for (old, successor) in self.pairs_in_place(LIGHT_EDIT) {
            if let Some((new, _)) = successor.filter(|&(_, share)| share >= LIGHT_EDIT) {
                (self.old[old].is_matched, self.new[new].is_matched) = (true, true);
            }
        }
    }

    /// A formatter splits and joins lines, but leaves their tokens in order.
    fn match_wrapped(&mut self) {
        for place in &self.places {
            let (old, new) = (
                &mut self.old[place.old.clone()],
                &mut self.new[place.new.clone()],
            );
            let with_words = new
                .iter()
                .enumerate()
                .filter(|(_, line)| !line.is_brackets());
            let (owners, stream): (Vec<_>, Vec<&[u8]>) = with_words
                .flat_map(|(index, line)| line.tokens.iter().map(move |&token| (index, token)))
                .unzip();
            let mut starts: FxHashMap<&[u8], Vec<usize>> = FxHashMap::default();
            stream
                .iter()
                .enumerate()
                .for_each(|(at, token)| starts.entry(token).or_default().push(at));
            let (mut cursor, mut follows_kept) = (0, false);
            for line in old {
                let ahead = line
                    .tokens
                    .first()
                    .and_then(|first| starts.get(first))
                    .map_or(&[][..], |all| {
                        &all[all.partition_point(|&at| at < cursor)..]
                    });
                // One or two tokens turn up anywhere by chance, unless they go on where the line before ended.
                let is_telling = |at: usize| {
                    line.is_matched
                        || line.tokens.len() > 2
                        || (at == cursor && follows_kept)
                        || at
                            .checked_sub(1)
                            .is_none_or(|before| owners[before] != owners[at])
                            && new[owners[at]].is_matched
                };
                let found = ahead
                    .iter()
                    .take(TRIES)
                    .find(|&&at| stream[at..].starts_with(&line.tokens) && is_telling(at));
                if let Some(&at) = found {
                    cursor = at + line.tokens.len();
                    owners[at..cursor]
                        .iter()
                        .for_each(|&owner| new[owner].is_matched = true);
                }
                follows_kept = found.is_some() || (follows_kept && line.is_brackets());
                line.is_matched |= follows_kept;
            }
        }
    }

    /// Finds whole lines again elsewhere, and then the lightly edited neighbours of all that moved.
    fn match_moved(&mut self) {
        let mut copies: FxHashMap<Vec<&[u8]>, Vec<usize>> = FxHashMap::default();
        for (index, line) in self
            .new
            .iter()
            .enumerate()
            .rev()
            .filter(|(_, line)| !line.is_matched)
        {
            copies.entry(line.tokens.clone()).or_default().push(index);
        }
        for line in self
            .old
            .iter_mut()
            .filter(|line| !line.is_matched && line.weight() > MOVED_WEIGHT)
        {
            if let Some(copy) = copies.get_mut(&line.tokens).and_then(Vec::pop) {
                (line.is_matched, self.new[copy].is_matched) = (true, true);
                self.moves.insert(line.spot, self.new[copy].spot);
            }
        }
        let new_at: FxHashMap<_, _> = self
            .new
            .iter()
            .enumerate()
            .map(|(index, line)| (line.spot, index))
            .collect();
        for index in (0..self.old.len()).chain((0..self.old.len()).rev()) {
            let line = &self.old[index];
            let beside = |offset: i32| {
                let &(file, to) = self
                    .moves
                    .get(&(line.spot.0, line.spot.1.checked_add_signed(offset)?))?;
                let &new = new_at.get(&(file, to.checked_add_signed(-offset)?))?;
                (!self.new[new].is_matched
                    && line.bag().share_in(&self.new[new].bag()) >= LIGHT_EDIT)
                    .then_some(new)
            };
            if let Some(new) = [-1, 1, -2, 2]
                .into_iter()
                .filter(|_| !line.is_matched)
                .find_map(beside)
            {
                self.moves.insert(line.spot, self.new[new].spot);
                (self.old[index].is_matched, self.new[new].is_matched) = (true, true);
            }
        }
    }

    fn fates(&self) -> Vec<(Spot, Fate)> {
        let fate = |old: usize, successor| match successor {
            Some((_, share)) if share >= LIGHT_EDIT => None,
            Some((new, share)) if share >= DOUBTFUL => Some(Fate::Doubtful {
                old: self.old[old].quoted(),
                new: Line::quoted(&self.new[new]),
            }),
            Some(_) => Some(Fate::Replaced),
            None => Some(Fate::Removed),
        };
        let pairs = self.pairs_in_place(DOUBTFUL).into_iter();
        pairs
            .filter_map(|(old, successor)| Some((self.old[old].spot, fate(old, successor)?)))
            .collect()
    }
}

impl Line<'_> {
    fn bag(&self) -> Bag {
        Bag::of_tokens(self.tokens.iter().copied())
    }

    fn weight(&self) -> usize {
        self.text.chars().filter(|c| c.is_alphanumeric()).count()
    }

    fn is_brackets(&self) -> bool {
        self.tokens.iter().all(|token| {
            !is_word(token) && token.iter().all(|byte| b"()[]{}\"'`,;.".contains(byte))
        })
    }

    fn quoted(&self) -> String {
        self.text.trim().chars().take(QUOTED_CHARACTERS).collect()
    }
}
