//! Applies the rules: first within each place, then across the whole change.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::adapted::{self, Unexplained};
use super::places::{Place, Places, Stream};
use super::reflow;
use super::substitutions::Substitutions;
use super::successors::{LIGHT_EDIT, successors};
use super::syntax;
use super::thresholds::Thresholds;
use super::tokens::Renames;

/// A place with more lines on a side is compared line by line only.
const SMALL_PLACE: usize = 16;
/// Under this share, a successor of another length is no edit of a line.
const RELATED: f32 = 0.3;
/// A place that only drops more lines than this drops no argument.
const MOST_DROPPED: usize = 2;

/// How a line changed while its meaning stayed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Refactoring {
    /// All its edits are made on other lines too, as in a rename.
    Substitution,
    /// The same, but an edit is only made to text, only adds to code, or changes no name twice.
    /// That may change the meaning, so it is no refactoring where a fix makes it.
    Repeat,
    /// It follows a changed signature or import.
    CallSite,
    /// Its tokens stand as before, over other line breaks and with other punctuation.
    Reflow,
    /// It went elsewhere, with small edits at most.
    Move,
}

/// The line that took another's place.
#[derive(Clone, Copy)]
pub struct Successor {
    /// A position in [`Places::new`].
    pub line: usize,
    /// How much of the old line's tokens it has.
    pub share: f32,
    /// Whether it differs only in digits or a hash.
    pub is_bump: bool,
}

impl Successor {
    pub fn is_light_edit(self) -> bool {
        self.share >= LIGHT_EDIT
    }
}

/// What became of each old line that did not move unchanged.
pub struct Judgement<'p, 'a> {
    places: &'p Places<'a>,
    thresholds: Thresholds,
    /// By old line.
    pub successors: Vec<Option<Successor>>,
    /// By old line.
    pub refactorings: Vec<Option<Refactoring>>,
    /// By new line: whether it continues a refactored or a lightly edited one.
    is_heir: Vec<bool>,
    renames: Renames,
}

/// Both sides of the place at hand.
#[derive(Default)]
struct Streams<'a> {
    old: Stream<'a>,
    new: Stream<'a>,
}

impl<'p, 'a> Judgement<'p, 'a> {
    /// No line has a successor yet.
    fn blank(places: &'p Places<'a>, thresholds: Thresholds) -> Self {
        Self {
            places,
            thresholds,
            successors: vec![None; places.old.len()],
            refactorings: vec![None; places.old.len()],
            is_heir: vec![false; places.new.len()],
            renames: Renames::default(),
        }
    }

    pub fn of(places: &'p Places<'a>, thresholds: Thresholds) -> Self {
        let mut judgement = Self::blank(places, thresholds);
        let mut streams = Streams::default();
        let mut substitutions = Substitutions::default();
        for place in &places.list {
            judgement.read_place(place, &mut streams, &mut substitutions);
        }
        judgement.mark_substitutions(substitutions);
        judgement.mark_imports();
        judgement.mark_moves();
        judgement.mark_imports_of_moves();
        judgement.mark_brackets();
        judgement
    }

    /// Pairs the lines again that were neither refactored nor lightly edited, with renamed names
    /// taken as unchanged.
    pub fn pair_the_rest(&mut self) {
        for successor in &mut self.successors {
            successor.take_if(|successor| !successor.is_light_edit());
        }
        let mut streams = Streams::default();
        for place in &self.places.list {
            if self.read_unexplained(place, &mut streams) {
                for token in &mut streams.old.tokens {
                    *token = token.renamed(&self.renames);
                }
                self.pair(&streams);
            }
        }
        self.note_light_edits();
    }

    /// Whether an old line neither moved, nor was refactored or lightly edited.
    pub fn is_rewritten(&self, line: usize) -> bool {
        self.is_unexplained(line) && !self.successors[line].is_some_and(Successor::is_light_edit)
    }

    /// Whether a new line continues no old one.
    pub fn is_fresh(&self, line: usize) -> bool {
        self.places.new[line].partner.is_none() && !self.is_heir[line]
    }

    fn note_light_edits(&mut self) {
        for successor in self.successors.iter().flatten() {
            self.is_heir[successor.line] |= successor.is_light_edit();
        }
    }

    /// Fills `streams`, unless a side has no such line.
    fn read_unexplained(&self, place: &Place, streams: &mut Streams<'a>) -> bool {
        let old = place.old.clone().filter(|&line| self.is_rewritten(line));
        let new = place.new.clone().filter(|&line| self.is_fresh(line));
        let has_both = old.clone().next().is_some() && new.clone().next().is_some();
        if has_both {
            streams.old.read(&self.places.old, old);
            streams.new.read(&self.places.new, new);
        }
        has_both
    }

    fn is_unexplained(&self, line: usize) -> bool {
        self.places.old[line].partner.is_none() && self.refactorings[line].is_none()
    }

    /// Sets the successors, and returns them as positions in the streams.
    fn pair(&mut self, streams: &Streams<'a>) -> Vec<Option<usize>> {
        let old = streams.old.bags();
        let new = streams.new.bags();
        let pairs = successors(&old, &new, self.thresholds.alike);
        for (from, &to) in pairs.iter().enumerate() {
            self.successors[streams.old.lines[from].index] = to.map(|to| Successor {
                line: streams.new.lines[to].index,
                share: old[from].share_in(&new[to]),
                is_bump: old[from].is_bumped_to(&new[to]),
            });
        }
        pairs
    }

    fn read_place(
        &mut self,
        place: &Place,
        streams: &mut Streams<'a>,
        substitutions: &mut Substitutions,
    ) {
        if !self.read_unexplained(place, streams) {
            if place.old.len() <= MOST_DROPPED {
                for line in place.old.clone().filter(|&line| self.is_unexplained(line)) {
                    substitutions.note_dropped(line, self.places.old[line].text);
                }
            }
            return;
        }
        let pairs = self.pair(streams);
        let Streams { old, new } = streams;
        for (from, to) in old.lines.iter().zip(pairs) {
            if let (Some(successor), Some(to)) = (self.successors[from.index], to) {
                let to = &new.lines[to];
                let is_as_long = from.tokens.len() == to.tokens.len();
                let is_related =
                    successor.share >= RELATED || (successor.share > 0.0 && is_as_long);
                if is_related && !successor.is_bump {
                    substitutions.note_pair(old, from, new, to);
                }
            }
        }
        if old.lines.len() + new.lines.len() > 2 {
            self.read_across_lines(streams, substitutions);
        }
    }

    fn read_across_lines(&mut self, streams: &mut Streams<'a>, substitutions: &mut Substitutions) {
        let Streams { old, new } = streams;
        old.drop_layout();
        new.drop_layout();
        if old.lines.len() != new.lines.len() && old.lines.len().max(new.lines.len()) <= SMALL_PLACE
        {
            substitutions.note_place(old, new);
        }
        for found in reflow::reflowed(old, new) {
            if found.is_undisturbed || self.thresholds.allows_additions {
                self.mark(found.line, found.heirs, Refactoring::Reflow);
            }
        }
    }

    fn mark(&mut self, line: usize, heirs: Range<usize>, refactoring: Refactoring) {
        if self.refactorings[line].is_none() {
            self.refactorings[line] = Some(refactoring);
            self.is_heir[heirs].fill(true);
        }
    }

    fn mark_substitutions(&mut self, substitutions: Substitutions) {
        let repeats = substitutions.count(self.thresholds);
        for found in repeats.lines {
            let refactoring = if found.is_call_site {
                Refactoring::CallSite
            } else if found.is_doubtful {
                Refactoring::Repeat
            } else {
                Refactoring::Substitution
            };
            self.mark(found.line, found.heirs, refactoring);
        }
        self.renames = repeats.renames;
    }

    /// An import that is edited follows the rest of the change. With no rest, it is the change.
    fn mark_imports(&mut self) {
        let Places { old, new, .. } = self.places;
        if old
            .iter()
            .chain(new)
            .all(|line| syntax::is_import(line.text))
        {
            return;
        }
        for (index, line) in old.iter().enumerate() {
            if let Some(successor) = self.successors[index]
                && successor.is_light_edit()
                && !successor.is_bump
                && syntax::is_import(line.text)
                && syntax::is_import(new[successor.line].text)
            {
                let heirs = successor.line..successor.line + 1;
                self.mark(index, heirs, Refactoring::CallSite);
            }
        }
    }

    fn mark_moves(&mut self) {
        self.note_light_edits();
        let old_lines = 0..self.places.old.len();
        let lines = Unexplained {
            is_source: old_lines.map(|line| self.is_rewritten(line)).collect(),
            is_free: self.is_heir.iter().map(|is_heir| !is_heir).collect(),
            renames: &self.renames,
        };
        for link in adapted::moved(self.places, &lines, self.thresholds.lone_move) {
            self.mark(link.line, link.target..link.target + 1, Refactoring::Move);
        }
    }

    /// A file that most of its lost code moved out of no longer needs that code's imports.
    fn mark_imports_of_moves(&mut self) {
        let mut start = 0;
        for file in self.places.old.chunk_by(|a, b| a.file == b.file) {
            let lines = start..start + file.len();
            start = lines.end;
            let moved = lines.clone().filter(|&line| self.has_moved(line)).count();
            if 2 * moved <= file.len() {
                continue;
            }
            for line in lines {
                if self.is_unexplained(line) && syntax::is_import(self.places.old[line].text) {
                    self.mark(line, 0..0, Refactoring::Move);
                }
            }
        }
    }

    fn has_moved(&self, line: usize) -> bool {
        self.places.old[line].partner.is_some()
            || self.refactorings[line] == Some(Refactoring::Move)
    }

    /// A line with no letter or digit goes the way of the line before it.
    fn mark_brackets(&mut self) {
        for place in &self.places.list {
            for line in place.old.clone().skip(1) {
                if self.places.old[line].weight == 0 && self.is_unexplained(line) {
                    self.refactorings[line] = self.refactorings[line - 1];
                }
            }
        }
    }
}
