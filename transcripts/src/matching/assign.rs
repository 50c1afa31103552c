//! Gives a commit's lines to edits.
//!
//! A commit *bears out* an edit when the two share enough that chance cannot explain it. Only
//! conversations with such an edit get lines. Telling lines are given first, and the others go
//! with their neighbours.

use std::collections::BTreeMap;

use git_rework_core::model::Time;
use rustc_hash::{FxHashMap, FxHashSet};

use super::candidates::{CandidateEdit, CommitCandidates, EditId, FileCandidates};
use super::landed::LandedLine;
use super::{EditMatch, Matches};
use crate::bag::LineBag;
use crate::hashing::LineHash;

/// Shared characters that bear out an edit, however much else the two have.
const AMPLE_CHARACTERS: usize = 240;
/// Fewer shared characters bear out an edit only if they are all that the commit has in the file.
const FEWEST_CHARACTERS: usize = 24;
/// Lines are neighbours when no more than two blank ones can lie between them.
const NEIGHBOUR_DISTANCE: u32 = 3;

#[derive(Default)]
pub(super) struct Assigner<'a> {
    pub matches: Matches<'a>,
    spent: FxHashMap<EditId, Vec<SpentLine>>,
}

/// A line of an edit that has landed. Once it is lost, it can land again.
struct SpentLine {
    hash: LineHash,
    lost_at: Option<Time>,
}

/// The lines of a file that an edit could still have written, one entry for each copy.
type Offer = Vec<LineHash>;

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
            self.discount(file, &offers);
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
        let may_repeat = file.may_be_repeated_by(candidate.edit);
        let wanted = candidate
            .edit
            .lines
            .iter()
            .filter(|hash| lines.by_hash.contains_key(hash));
        let mut offer: Offer = wanted.copied().collect();
        if offer.is_empty() {
            return offer;
        }
        let spent = self.spent.get(&candidate.id).into_iter().flatten();
        let alive = spent.filter(|line| line.lost_at.is_none_or(|lost_at| lost_at > now));
        let mut to_pass_over: LineBag = alive.map(|line| line.hash).collect();
        for &hash in &offer {
            let was_there = may_repeat && hash.is_telling() && file.before.copies(hash) > 0;
            if was_there && to_pass_over.copies(hash) == 0 {
                to_pass_over.extend([hash]);
            }
        }
        offer.retain(|&hash| !to_pass_over.take(hash));
        offer
    }

    /// Notes the lines of edits that reached the file without counting as the commit's. They were
    /// not thrown away, so they must not count as written.
    fn discount(&mut self, file: &FileCandidates<'_>, offers: &[Offer]) {
        for (candidate, offer) in file.edits.iter().zip(offers) {
            let lines = &candidate.edit.lines;
            let mut not_new = 0;
            if !file.is_counted {
                not_new = candidate.top.map_or(0, |_| lines.len());
            } else if lines
                .iter()
                .any(|&line| line.is_telling() && file.moved_in.copies(line) > 0)
            {
                not_new = file.moved_in.shared_with(lines);
            }
            if file.may_be_repeated_by(candidate.edit) && !offer.is_empty() {
                not_new += file.before.shared_with(lines);
            }
            // Later commits find in the file what the edit itself brought.
            if not_new > 0 || !offer.is_empty() {
                self.matches
                    .not_new
                    .entry(candidate.id)
                    .or_insert(not_new.min(lines.len()));
            }
        }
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
            by_edit
                .entry(writer)
                .or_default()
                .extend(line.first..=line.last);
            self.spent
                .entry(file.edits[writer].id)
                .or_default()
                .push(SpentLine {
                    hash: line.hash,
                    lost_at: line.lost_at,
                });
        }
        for (writer, lines) in by_edit {
            let CandidateEdit { id, top, .. } = file.edits[writer];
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

/// The lines that a commit brought to a file.
struct LineTable {
    /// The length of each.
    by_hash: FxHashMap<LineHash, usize>,
    telling: LineBag,
    telling_count: usize,
}

impl LineTable {
    fn of(lines: &[LandedLine]) -> Self {
        let telling = lines
            .iter()
            .map(|line| line.hash)
            .filter(|hash| hash.is_telling());
        Self {
            by_hash: lines.iter().map(|line| (line.hash, line.length)).collect(),
            telling_count: telling.clone().count(),
            telling: telling.collect(),
        }
    }

    fn bear_out(&self, candidate: &CandidateEdit<'_>, offer: &Offer) -> bool {
        let shared = self.telling.shared_with(offer);
        if shared == 0 {
            return false;
        }
        let distinct: FxHashSet<_> = offer.iter().filter(|hash| hash.is_telling()).collect();
        let characters: usize = distinct.into_iter().map(|hash| self.by_hash[hash]).sum();
        let is_most_of_edit = 2 * shared >= candidate.edit.telling_lines();
        let is_most_of_change = 2 * shared >= self.telling_count;
        characters >= AMPLE_CHARACTERS
            || (characters >= FEWEST_CHARACTERS && (is_most_of_edit || is_most_of_change))
            || (shared == self.telling_count && is_most_of_edit)
    }
}

/// For each line of a file, the position of the edit that wrote it.
fn give_lines(file: &FileCandidates<'_>, offers: &[Offer]) -> Vec<Option<usize>> {
    let mut by_line: FxHashMap<LineHash, Vec<usize>> = FxHashMap::default();
    let mut by_conversation: FxHashMap<(usize, LineHash), Vec<usize>> = FxHashMap::default();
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
        if line.hash.is_telling() {
            *writer = by_line.get_mut(&line.hash).and_then(Vec::pop);
        }
    }
    let downwards = (1..writers.len()).map(|line| (line, line - 1));
    let upwards = (1..writers.len()).rev().map(|line| (line - 1, line));
    for (position, neighbour) in downwards.chain(upwards) {
        let line = &file.lines[position];
        let (upper, lower) = (position.min(neighbour), position.max(neighbour));
        let is_near = file.lines[lower].first - file.lines[upper].last <= NEIGHBOUR_DISTANCE;
        if let (None, Some(writer)) = (writers[position], writers[neighbour])
            && is_near
            && !line.hash.is_telling()
        {
            let conversation = file.edits[writer].id.conversation;
            let offered = by_conversation.get_mut(&(conversation, line.hash));
            writers[position] = offered.and_then(Vec::pop);
        }
    }
    writers
}
