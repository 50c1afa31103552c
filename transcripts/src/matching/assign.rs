//! Gives a commit's lines to edits.
//!
//! A commit *bears out* an edit when the two share enough that chance cannot explain it. Only
//! conversations with such an edit get lines. Telling lines are given first, and the others go
//! with their neighbours.

use std::collections::BTreeMap;

use git_rework_core::model::Time;
use rustc_hash::{FxHashMap, FxHashSet};

use super::candidates::{CandidateEdit, CommitCandidates, EditId, FileCandidates, LandedLine};
use super::{EditMatch, Matches};

/// Shared characters that bear out an edit, however much else the two have.
const AMPLE_CHARACTERS: usize = 240;
/// Fewer shared characters bear out an edit only if they are all that the commit has in the file.
const FEWEST_CHARACTERS: usize = 24;
/// Lines are neighbours when no more than two blank ones can lie between them.
const NEIGHBOUR_DISTANCE: u32 = 3;

#[derive(Default)]
pub(super) struct Assigner<'a> {
    pub matches: Matches<'a>,
    /// By edit and line: for each copy that has landed, when it was lost. Then it can land again.
    spent: FxHashMap<(EditId, u64), Vec<Option<Time>>>,
}

/// The lines of a file that an edit could still have written, one entry for each copy.
type Offer = Vec<u64>;

impl<'a> Assigner<'a> {
    pub fn assign(&mut self, commit: &CommitCandidates<'a>) {
        let mut writers = FxHashSet::default();
        let mut offers_by_file = Vec::new();
        for file in &commit.files {
            let lines = LineTable::of(&file.lines);
            let mut offers = Vec::new();
            for candidate in &file.edits {
                let offer = self.offer(candidate, file, &lines, commit.landed_at);
                if lines.bear_out(candidate, &offer) {
                    writers.insert(candidate.id.conversation);
                }
                offers.push(offer);
            }
            offers_by_file.push(offers);
        }
        for (file, mut offers) in commit.files.iter().zip(offers_by_file) {
            for (candidate, offer) in file.edits.iter().zip(&mut offers) {
                if !writers.contains(&candidate.id.conversation) {
                    offer.clear();
                }
            }
            self.record(commit, file, &give_lines(file, &offers));
        }
    }

    fn offer(
        &self,
        candidate: &CandidateEdit<'_>,
        file: &FileCandidates<'_>,
        lines: &LineTable,
        now: Time,
    ) -> Offer {
        let mut to_pass_over: FxHashMap<u64, usize> = FxHashMap::default();
        let mut offer = Offer::new();
        for &hash in &candidate.edit.lines {
            let Some(line) = lines.by_hash.get(&hash) else {
                continue;
            };
            let copies = to_pass_over.entry(hash).or_insert_with(|| {
                let was_there =
                    candidate.edit.is_blind && line.is_telling && file.before.contains(&hash);
                self.copies_alive(candidate.id, hash, now)
                    .max(usize::from(was_there))
            });
            match copies.checked_sub(1) {
                Some(left) => *copies = left,
                None => offer.push(hash),
            }
        }
        offer
    }

    fn copies_alive(&self, edit: EditId, hash: u64, now: Time) -> usize {
        let copies = self.spent.get(&(edit, hash)).into_iter().flatten();
        copies
            .filter(|lost_at| lost_at.is_none_or(|lost_at| lost_at > now))
            .count()
    }

    /// `writers` has, for each line, a position in the file's edits.
    fn record(
        &mut self,
        commit: &CommitCandidates<'a>,
        file: &FileCandidates<'a>,
        writers: &[Option<usize>],
    ) {
        let mut by_edit: BTreeMap<usize, Vec<u32>> = BTreeMap::new();
        for (line, writer) in file.lines.iter().zip(writers) {
            let Some(writer) = *writer else { continue };
            by_edit.entry(writer).or_default().push(line.number);
            let copies = self
                .spent
                .entry((file.edits[writer].id, line.text.hash))
                .or_default();
            copies.push(line.lost_at);
        }
        for (writer, lines) in by_edit {
            let CandidateEdit { id, edit, top } = file.edits[writer];
            if edit.is_blind {
                let known = edit
                    .lines
                    .iter()
                    .filter(|hash| file.before.contains(hash))
                    .count();
                let known = known.min(edit.lines.len() - lines.len());
                self.matches.already_there.entry(id).or_insert(known);
            }
            let path = file.path.clone();
            self.matches.found.push(EditMatch {
                node: commit.node,
                path,
                edit: id,
                top,
                lines,
            });
        }
    }
}

/// The distinct lines that a commit brought to a file.
struct LineTable {
    by_hash: FxHashMap<u64, LineFacts>,
    telling: usize,
}

struct LineFacts {
    length: usize,
    is_telling: bool,
    copies: usize,
}

impl LineTable {
    fn of(lines: &[LandedLine]) -> Self {
        let mut by_hash = FxHashMap::default();
        for LandedLine { text, .. } in lines {
            let facts = LineFacts {
                length: text.length,
                is_telling: text.is_telling(),
                copies: 0,
            };
            by_hash.entry(text.hash).or_insert(facts).copies += 1;
        }
        Self {
            by_hash,
            telling: lines.iter().filter(|line| line.text.is_telling()).count(),
        }
    }

    fn bear_out(&self, candidate: &CandidateEdit<'_>, offer: &Offer) -> bool {
        let mut copies: FxHashMap<u64, usize> = FxHashMap::default();
        for &hash in offer.iter().filter(|hash| self.by_hash[hash].is_telling) {
            *copies.entry(hash).or_default() += 1;
        }
        let mut shared = 0;
        let mut characters = 0;
        for (hash, offered) in copies {
            shared += offered.min(self.by_hash[&hash].copies);
            characters += self.by_hash[&hash].length;
        }
        let smaller_side = self.telling.min(candidate.edit.telling as usize);
        characters >= AMPLE_CHARACTERS
            || (characters >= FEWEST_CHARACTERS && 2 * shared >= smaller_side)
            || (shared > 0
                && shared == self.telling
                && 2 * shared >= candidate.edit.telling as usize)
    }
}

/// For each line of a file, the position of the edit that wrote it.
fn give_lines(file: &FileCandidates<'_>, offers: &[Offer]) -> Vec<Option<usize>> {
    let mut by_line: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
    let mut by_conversation: FxHashMap<(usize, u64), Vec<usize>> = FxHashMap::default();
    for (position, offer) in offers.iter().enumerate() {
        let conversation = file.edits[position].id.conversation;
        for &hash in offer {
            by_line.entry(hash).or_default().push(position);
            by_conversation
                .entry((conversation, hash))
                .or_default()
                .push(position);
        }
    }
    let mut writers = vec![None; file.lines.len()];
    for (line, writer) in file.lines.iter().zip(&mut writers) {
        if line.text.is_telling() {
            *writer = by_line.get_mut(&line.text.hash).and_then(Vec::pop);
        }
    }
    let downwards = (1..writers.len()).map(|line| (line, line - 1));
    let upwards = (1..writers.len()).rev().map(|line| (line - 1, line));
    for (position, neighbour) in downwards.chain(upwards) {
        let line = &file.lines[position];
        let is_near = line.number.abs_diff(file.lines[neighbour].number) <= NEIGHBOUR_DISTANCE;
        if let (None, Some(writer)) = (writers[position], writers[neighbour])
            && is_near
            && !line.text.is_telling()
        {
            let conversation = file.edits[writer].id.conversation;
            let offered = by_conversation.get_mut(&(conversation, line.text.hash));
            writers[position] = offered.and_then(Vec::pop);
        }
    }
    writers
}
