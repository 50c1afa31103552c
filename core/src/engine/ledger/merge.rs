//! Merges and landings.
//!
//! A merge is judged by its net diff against the first parent. The branch's states say who wrote each line that it
//! adds, and the branch's removals say who removed each line that it loses. The rest is the merge's own doing.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Fate, LineId, Loss, Removal, Replay, Site, State, UNOWNED, removals};
use crate::engine::changes::Fingerprint;
use crate::engine::history::{History, NodeIndex};

/// Bounds the search through a run of equal lines.
const MOST_REALIGNMENTS: usize = 16;

/// What the commits that are waiting to land have removed.
#[derive(Default)]
pub(super) struct Branch {
    /// Each line's first remover, with the site unless that is a merge dropping it from a further parent.
    removers: FxHashMap<LineId, (u32, Option<Site>)>,
}

impl Branch {
    pub fn note_removals(&mut self, history: &History, node: NodeIndex, removals: Vec<Removal>) {
        let is_merge = |node: u32| history.nodes[node as usize].commit.is_merge;
        for (line, site) in removals {
            let known = self
                .removers
                .entry(line)
                .or_insert((node as u32, Some(site)));
            // A merge seems to drop a line that moves into a file which it adopts whole.
            if is_merge(known.0) && !is_merge(node as u32) {
                *known = (node as u32, Some(site));
            }
        }
    }
}

impl<'a> Replay<'a> {
    /// Gives the lines that a merge adds the numbers that they have in its `further` parents.
    pub(super) fn merge(
        &mut self,
        node: NodeIndex,
        further: &[State<'a>],
        files: &mut [Vec<LineId>],
        lost: &mut Vec<Removal>,
    ) {
        let change = &self.changes[node];
        let is_mainline = self.history.is_mainline(node);
        let first_waiting = self.first_waiting_line(node);
        let mut displaced: FxHashSet<LineId> = lost.iter().map(|&(line, _)| line).collect();

        for (position, parent) in further.iter().enumerate() {
            let Some(other) = change
                .others
                .get(position)
                .filter(|other| other.unknown.is_none())
            else {
                self.lose_track(node, parent.files(), first_waiting);
                continue;
            };
            let unread = other
                .files
                .iter()
                .filter(|file| file.loses_track())
                .map(|file| parent.old_lines(file));
            let unjudged = change
                .net
                .files
                .iter()
                .filter(|file| file.loses_track())
                .map(|file| parent.lines(file.path()));
            self.lose_track(node, unread.chain(unjudged), first_waiting);
            let deleted = change.net.files.iter().filter(|file| file.new.is_none());
            let deleted = deleted
                .flat_map(|file| parent.old_lines(file))
                .copied()
                .filter(|&line| line != UNOWNED);
            for line in removals(node, other, parent)
                .into_iter()
                .map(|(line, _)| line)
                .chain(deleted)
            {
                self.branch
                    .removers
                    .entry(line)
                    .or_insert((node as u32, None));
            }
            let mut carried: FxHashMap<_, _> = other
                .files
                .iter()
                .map(|file| file.path())
                .zip(parent.carry(other))
                .collect();
            for (file, lines) in change.net.files.iter().zip(files.iter_mut()) {
                let theirs = carried
                    .remove(file.path())
                    .map_or(Cow::Borrowed(parent.lines(file.path())), Cow::Owned);
                if theirs.len() != lines.len() {
                    continue;
                }
                let mut standing: Option<FxHashMap<LineId, usize>> = None;
                for place in file.written.iter().map(|written| written.line as usize) {
                    if lines[place] != UNOWNED {
                        continue;
                    }
                    // Where equal lines stand close together, two diffs may align them differently. If ours kept
                    // this number somewhere else, theirs has the number that we need in that place.
                    let mut line = theirs[place];
                    for _ in 0..MOST_REALIGNMENTS {
                        if !is_mainline || line >= first_waiting || displaced.contains(&line) {
                            break;
                        }
                        let standing = standing
                            .get_or_insert_with(|| lines.iter().copied().zip(0..).collect());
                        line = standing
                            .get(&line)
                            .map_or(UNOWNED, |&elsewhere| theirs[elsewhere]);
                    }
                    if displaced.remove(&line)
                        || !is_mainline
                        || (line >= first_waiting && self.admit(line))
                    {
                        lines[place] = line;
                    }
                }
            }
        }
        lost.retain(|(line, _)| displaced.contains(line));
    }

    /// Lets a waiting line onto the mainline, once.
    fn admit(&mut self, line: LineId) -> bool {
        let fate = self
            .ledger
            .fates
            .get_mut(line as usize)
            .filter(|fate| **fate == Fate::NotLanded);
        fate.map(|fate| *fate = Fate::Untouched).is_some()
    }

    /// Records what the mainline loses at `landing`, and closes the books of the branches that it brings in.
    pub(super) fn land(&mut self, landing: NodeIndex, lost: Vec<Removal>) {
        let branch = std::mem::take(&mut self.branch);
        let first_waiting = self.first_waiting_line(landing);
        for &line in branch
            .removers
            .keys()
            .filter(|&&line| line >= first_waiting)
        {
            if let fate @ Fate::NotLanded = &mut self.ledger.fates[line as usize] {
                *fate = Fate::LostBeforeLanding;
            }
        }
        let mut by_content = None;
        for (line, net_site) in lost {
            self.touch(landing, [line].iter(), false);
            let (remover, site) = match branch.removers.get(&line) {
                Some(&(remover, site)) => (remover, site.unwrap_or(net_site)),
                None => {
                    // The branch may have known this line under a twin's number.
                    let by_content =
                        by_content.get_or_insert_with(|| self.removals_by_content(landing));
                    let (file, removed) = net_site.resolve(self.changes);
                    match by_content.get(&(file.old_path(), removed.fingerprint)) {
                        Some(&site) => (site.node, site),
                        None => (self.merge_that_dropped(line, landing) as u32, net_site),
                    }
                }
            };
            if site.resolve(self.changes).1.kind.is_some() {
                self.ledger.losses.push(Loss {
                    line,
                    remover,
                    site,
                });
            }
        }
    }

    fn removals_by_content(
        &self,
        landing: NodeIndex,
    ) -> FxHashMap<(&'a bstr::BString, Fingerprint), Site> {
        let sites = Site::all(
            self.history,
            self.changes,
            *self.history.brought_in_by(landing).start()..landing,
        );
        sites
            .map(|(file, removed, site)| ((file.old_path(), removed.fingerprint), site))
            .collect()
    }

    /// The merge that first showed the branch this line's landing, and so must have turned the line down.
    /// If the branch never saw it, or forked after it, that is the landing itself.
    fn merge_that_dropped(&self, line: LineId, landing: NodeIndex) -> NodeIndex {
        let nodes = &self.history.nodes;
        let arrival = nodes[self.ledger.writer_of(line)].landing;
        let sees = |parent: &Option<NodeIndex>| {
            parent.is_some_and(|parent| parent >= arrival && self.history.is_mainline(parent))
        };
        let first_to_see = self
            .history
            .brought_in_by(landing)
            .find(|&node| nodes[node].parents.iter().any(sees));
        first_to_see
            .filter(|&node| nodes[node].commit.is_merge)
            .unwrap_or(landing)
    }
}
