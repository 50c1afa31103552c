//! Lost lines and what replaced them, for as many commits as the page has room for.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use git_rework_core::engine::explain::excerpt::{Excerpt, Quoted};
use git_rework_core::model::{Cohort, LossKind, ObjectId, Pointer, Row};
use git_rework_core::pipeline::Origin;
use rayon::prelude::*;
use serde::Serialize;

use super::commit::{ListedCommit, Shared, Stage, clipped};
use crate::render::terminal::inert;

/// In bytes of JSON. With it, the page of a busy repository stays under 5 MB.
const ROOM: usize = 3_000_000;
/// This many of each cohort's commits that lost most are quoted at length, and first.
const FAVOURED: usize = 30;
const LINES_IF_FAVOURED: usize = 24;
const LINES: usize = 10;
const LINE_CHARACTERS: usize = 300;
/// So many hunks are read side by side, before the room is looked at again.
const BATCH: usize = 512;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Quotes {
    is_complete: bool,
    commits: BTreeMap<ObjectId, Vec<Quote>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Quote {
    by: usize,
    path: String,
    old: Vec<Line>,
    new: Vec<Line>,
    more_lost: usize,
    is_deleted: bool,
}

/// A line's number and its text.
#[derive(Serialize)]
struct Line(u32, String);

/// A commit whose lost hunks could be quoted.
struct Wish {
    repository: usize,
    commit: ObjectId,
    cohort: Cohort,
    stage: Stage,
    lost: u32,
    is_picked: bool,
    /// The most telling first.
    pointers: Box<[Pointer]>,
}

/// One hunk in the queue for room.
struct Turn<'a> {
    /// 0 for every hunk of a favoured commit. Then come the others' first hunks, and so on.
    round: usize,
    wish: &'a Wish,
    pointer: &'a Pointer,
}

impl Turn<'_> {
    /// Lines that nothing replaced tell little, however many are shown.
    fn lines(&self) -> usize {
        let mut kinds = self.pointer.lost.iter().map(|line| line.kind);
        if self.round == 0 && kinds.any(|kind| kind != LossKind::Deleted) {
            LINES_IF_FAVOURED
        } else {
            LINES
        }
    }
}

#[derive(Default)]
pub struct Wishes(Vec<Wish>);

impl Wishes {
    pub fn add(&mut self, repository: usize, row: &Row, listed: &ListedCommit, is_picked: bool) {
        if !row.pointers.is_empty() {
            self.0.push(Wish {
                repository,
                commit: row.commit,
                cohort: row.cohort(),
                stage: listed.stage,
                lost: listed.lost,
                is_picked,
                pointers: row.pointers.clone(),
            });
        }
    }

    pub fn grant(mut self, origins: &[Origin], shared: &Shared) -> Quotes {
        self.0.sort_by_key(|wish| {
            let is_due = wish.stage == Stage::Due;
            let is_measured = wish.stage != Stage::Young;
            Reverse((wish.is_picked, is_due, is_measured, wish.lost))
        });
        let mut quotes = Quotes {
            is_complete: true,
            commits: BTreeMap::new(),
        };
        let mut size = 0;
        for batch in self.turns().chunks(BATCH) {
            for (turn, quote) in batch.iter().zip(read(batch, origins, shared)) {
                let Some(quote) = quote else { continue };
                size += serde_json::to_vec(&quote).map_or(0, |json| json.len());
                if size > ROOM {
                    quotes.is_complete = false;
                    return quotes;
                }
                quotes
                    .commits
                    .entry(turn.wish.commit)
                    .or_default()
                    .push(quote);
            }
        }
        quotes
    }

    fn turns(&self) -> Vec<Turn<'_>> {
        let mut turns = Vec::new();
        let mut seen: BTreeMap<Cohort, usize> = BTreeMap::new();
        for wish in &self.0 {
            let rank = seen.entry(wish.cohort).or_default();
            *rank += 1;
            let is_favoured = wish.is_picked || (*rank <= FAVOURED && wish.cohort != Cohort::Bot);
            turns.extend(wish.pointers.iter().zip(1..).map(|(pointer, round)| Turn {
                round: if is_favoured { 0 } else { round },
                wish,
                pointer,
            }));
        }
        turns.sort_by_key(|turn| turn.round);
        turns
    }
}

/// One for each turn. `None` where the repository or a file is not at hand.
fn read(batch: &[Turn<'_>], origins: &[Origin], shared: &Shared) -> Vec<Option<Quote>> {
    let mut by_repository: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (position, turn) in batch.iter().enumerate() {
        by_repository
            .entry(turn.wish.repository)
            .or_default()
            .push(position);
    }
    let mut quotes = Vec::from_iter(batch.iter().map(|_| None));
    // One repository is open at a time, since there may be thousands.
    for (repository, positions) in by_repository {
        let Some(repo) = origins[repository].open() else {
            continue;
        };
        let excerpts: Vec<_> = positions
            .par_iter()
            .map(|&position| {
                let turn = &batch[position];
                repo.read(|reader| turn.pointer.quote(reader, turn.lines()))
            })
            .collect();
        for (position, excerpt) in positions.into_iter().zip(excerpts) {
            quotes[position] = excerpt.and_then(|excerpt| Quote::of(&excerpt, shared));
        }
    }
    quotes
}

impl Quote {
    fn of(excerpt: &Excerpt, shared: &Shared) -> Option<Self> {
        let old = excerpt.lost.iter().map(|loss| &loss.quoted);
        let new = excerpt.replaced_by.iter();
        let margin = old.clone().chain(new.clone()).map(indent).min()?;
        let mut kinds = excerpt.lost.iter().map(|loss| loss.kind);
        Some(Self {
            by: shared.position_of_other(excerpt.by)?,
            path: inert(&excerpt.path),
            old: old.map(|quoted| Line::of(quoted, margin)).collect(),
            new: new.map(|quoted| Line::of(quoted, margin)).collect(),
            more_lost: excerpt.more_lost,
            is_deleted: kinds.all(|kind| kind == LossKind::Deleted),
        })
    }
}

/// In bytes.
fn indent(quoted: &Quoted) -> usize {
    quoted.text.len() - quoted.text.trim_ascii_start().len()
}

impl Line {
    /// Without the `margin` that all lines of its hunk share.
    fn of(quoted: &Quoted, margin: usize) -> Self {
        Self(
            quoted.line,
            clipped(&quoted.text[margin..], LINE_CHARACTERS),
        )
    }
}
