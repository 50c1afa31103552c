//! The lines that are to be judged.

use std::ops::Range;

use super::bag::Bag;
use super::syntax;
use super::tokens::{Token, tokens};

/// A line that a change takes out or puts in. It is not blank.
#[derive(Clone, Copy)]
pub struct ChangedLine<'a> {
    /// The position of its file in the change.
    pub file: u32,
    /// From 0.
    pub number: u32,
    pub text: &'a [u8],
    /// Its letters and digits.
    pub weight: u32,
    /// If it moved unchanged, its position among the other side's lines.
    pub partner: Option<u32>,
}

/// Positions in [`Places::old`] and [`Places::new`].
pub(super) struct Place {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// The changed lines of all files, in order.
#[derive(Default)]
pub struct Places<'a> {
    pub old: Vec<ChangedLine<'a>>,
    pub new: Vec<ChangedLine<'a>>,
    pub(super) list: Vec<Place>,
}

impl Places<'_> {
    /// Makes a place of the lines that were pushed since the last one.
    pub fn close_place(&mut self) {
        let last = self.list.last();
        self.list.push(Place {
            old: last.map_or(0, |last| last.old.end)..self.old.len(),
            new: last.map_or(0, |last| last.new.end)..self.new.len(),
        });
    }
}

/// The tokens of some lines of one side of a place, end to end.
#[derive(Default)]
pub(super) struct Stream<'a> {
    pub tokens: Vec<Token<'a>>,
    pub lines: Vec<StreamLine<'a>>,
}

pub(super) struct StreamLine<'a> {
    /// Its position among its side's lines.
    pub index: usize,
    pub text: &'a [u8],
    /// Positions in [`Stream::tokens`].
    pub tokens: Range<usize>,
}

impl<'a> Stream<'a> {
    /// Starts over with the lines of `side` that `chosen` names.
    pub fn read(&mut self, side: &[ChangedLine<'a>], chosen: impl Iterator<Item = usize>) {
        self.tokens.clear();
        self.lines.clear();
        for index in chosen {
            let text = side[index].text.trim_ascii();
            let start = self.tokens.len();
            self.tokens.extend(tokens(text));
            self.lines.push(StreamLine {
                index,
                text,
                tokens: start..self.tokens.len(),
            });
        }
    }

    /// Takes out what comes and goes with line breaks: lone brackets and the leaders of comments.
    pub fn drop_layout(&mut self) {
        let mut end = 0;
        for line in &mut self.lines {
            let leader = syntax::leader(line.text).len();
            let start = end;
            for position in line.tokens.clone() {
                let token = self.tokens[position];
                self.tokens[end] = token;
                end += usize::from(!token.is_filler() && token.offset as usize >= leader);
            }
            line.tokens = start..end;
        }
        self.tokens.truncate(end);
    }

    pub fn tokens_of(&self, line: &StreamLine<'a>) -> &[Token<'a>] {
        &self.tokens[line.tokens.clone()]
    }

    pub fn bags(&self) -> Vec<Bag> {
        self.lines
            .iter()
            .map(|line| Bag::of_tokens(self.tokens_of(line).iter().copied()))
            .collect()
    }

    /// Where the lines that have some of these tokens stand among their side's lines.
    pub fn indices_at(&self, tokens: &Range<usize>) -> Range<usize> {
        let lines = self.lines_at(tokens);
        let ends = lines.first().zip(lines.last());
        ends.map_or(0..0, |(first, last)| first.index..last.index + 1)
    }

    /// The lines that have some of these tokens. For no tokens, the lines on either side.
    pub fn lines_at(&self, tokens: &Range<usize>) -> &[StreamLine<'a>] {
        let margin = usize::from(tokens.is_empty());
        let start = self
            .lines
            .partition_point(|line| line.tokens.end + margin <= tokens.start);
        let end = self
            .lines
            .partition_point(|line| line.tokens.start < tokens.end + margin);
        &self.lines[start..end]
    }
}
