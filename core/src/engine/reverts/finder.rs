//! Finds a history's reverts, from messages, from inverse patches and among nearby fixes.

use bstr::BString;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::explicit;
use super::inverse::{self, Inversion};
use crate::engine::changes::FileChange;
use crate::engine::changes::commits::CommitChange;
use crate::engine::history::{History, NodeIndex};
use crate::engine::ledger::Ledger;
use crate::model::time::DAY;
use crate::model::{Evidence, Revert, RevertReason};
use crate::model::{Name, ObjectId};
use crate::repo::config::FixWords;
use crate::repo::git::{Commit, Repository};

/// A fix this soon after a commit, to its lines, may be a revert by other means.
const CANDIDATE_DAYS: i64 = 7;

pub struct Finder<'a> {
    pub repository: Name,
    pub repo: &'a Repository,
    pub history: &'a History,
    pub changes: &'a [CommitChange],
    pub fix_words: &'a FixWords,
}

/// A later and an earlier commit that touch the same lines, and some that the earlier one lost.
type Suspect = (NodeIndex, NodeIndex, usize);

/// What is known of reverts without the ledger.
pub struct Leads {
    explicit: Vec<Revert>,
    restorers: Vec<Suspect>,
    /// By node.
    sizes: Vec<usize>,
}

/// What judging a suspect needs to know of the whole history.
struct Known<'a> {
    /// Each revert with each commit that its message names.
    spoken: FxHashSet<(ObjectId, ObjectId)>,
    speakers: FxHashSet<ObjectId>,
    sizes: Vec<usize>,
    /// By remover, writer and the writer's path: the other path at which those lines were removed.
    renames: FxHashMap<(NodeIndex, NodeIndex, &'a BString), &'a BString>,
}

impl<'a> Finder<'a> {
    pub fn leads(&self) -> Leads {
        let sizes = self
            .changes
            .iter()
            .map(|change| inverse::extent(&change.net))
            .collect();
        Leads {
            explicit: self.explicit(),
            restorers: self.restorers(),
            sizes,
        }
    }

    /// Newest first. A revert and its original make one entry.
    pub fn find(&self, leads: Leads, ledger: &Ledger) -> Vec<Revert> {
        let Leads {
            explicit: mut reverts,
            restorers,
            sizes,
        } = leads;
        let spoken: FxHashSet<_> = reverts
            .iter()
            .flat_map(|revert| revert.undone.iter().map(|&undone| (revert.commit, undone)))
            .collect();
        let speakers: FxHashSet<_> = reverts.iter().map(|revert| revert.commit).collect();
        let known = Known {
            spoken,
            speakers,
            sizes,
            renames: self.renames(ledger),
        };
        let suspects = self.suspects(restorers, ledger);
        let unspoken = suspects
            .par_chunk_by(|a, b| a.0 == b.0)
            .flat_map_iter(|pairs| self.unspoken(pairs, &known));
        reverts.extend(unspoken.collect::<Vec<_>>());

        // A re-land undoes a revert. Undoing a re-land is a revert again.
        reverts.sort_by_key(|revert| (self.history.find(revert.commit), revert.reverts));
        let mut is_reland: FxHashMap<ObjectId, bool> = FxHashMap::default();
        for revert in reverts
            .iter_mut()
            .filter(|revert| revert.evidence != Evidence::Candidate)
        {
            revert.reland = is_reland
                .get(&revert.reverts)
                .map_or(revert.reland, |&undoes_reland| !undoes_reland);
            // A commit that undoes a part of another among other work is not itself a revert to be re-landed.
            if revert.evidence == Evidence::Message || revert.partial == Some(false) {
                is_reland.insert(revert.commit, revert.reland);
            }
        }
        reverts.reverse();
        reverts
    }

    /// The silent reverts and candidates among the suspects of one later commit.
    fn unspoken(&self, suspects: &[Suspect], known: &Known<'a>) -> Vec<Revert> {
        let (nodes, node) = (&self.history.nodes, suspects[0].0);
        let (commit, later) = (
            nodes[node].commit.id,
            inverse::Later::new(&self.changes[node].net),
        );
        let lines_lost = |suspects: &[Suspect]| suspects.iter().map(|suspect| suspect.2).sum();
        let inversion = |original: NodeIndex, suspects: &[Suspect]| {
            let renamed = |path| known.renames.get(&(node, original, path)).copied();
            later.inverts(
                &self.changes[original].net,
                known.sizes[original],
                lines_lost(suspects),
                renamed,
            )
        };
        let is_spoken =
            |suspect: &Suspect| known.spoken.contains(&(commit, nodes[suspect.1].commit.id));
        let of_commit = |suspects: &[Suspect]| {
            let original = suspects[0].1;
            let is_candidate = || {
                !known.speakers.contains(&commit)
                    && self.is_nearby_fix(node, original, lines_lost(suspects))
            };
            let (evidence, partial) = match inversion(original, suspects) {
                Inversion::Whole => (Evidence::InversePatch, false),
                Inversion::Partial => (Evidence::InversePatch, true),
                Inversion::None => is_candidate().then_some((Evidence::Candidate, true))?,
            };
            Some(self.entry(node, &nodes[original].commit, evidence, Some(partial)))
        };
        let of_landing = |suspects: &[Suspect]| {
            let commits = suspects
                .chunk_by(|a, b| a.1 == b.1)
                .filter(|suspects| !is_spoken(&suspects[0]));
            let found: Vec<_> = commits.filter_map(of_commit).collect();
            // Where a branch's commits rewrote each other, only the merge's net change has an inverse.
            let merge = nodes[suspects[0].1].landing;
            let undoes_merge = nodes[merge].commit.is_merge
                && !suspects.iter().any(is_spoken)
                && !found.iter().any(Revert::is_confirmed)
                && inversion(merge, suspects) == Inversion::Whole;
            if undoes_merge {
                vec![self.entry(
                    node,
                    &nodes[merge].commit,
                    Evidence::InversePatch,
                    Some(false),
                )]
            } else {
                found
            }
        };
        suspects
            .chunk_by(|a, b| nodes[a.1].landing == nodes[b.1].landing)
            .flat_map(of_landing)
            .collect()
    }

    fn renames(
        &self,
        ledger: &Ledger,
    ) -> FxHashMap<(NodeIndex, NodeIndex, &'a BString), &'a BString> {
        let mut renames = FxHashMap::default();
        for (writer, change) in self.changes.iter().enumerate() {
            let (mut losses, mut end) = (ledger.losses_of(writer), ledger.lines_of(writer).start);
            for file in &change.net.files {
                end += file.written.len() as u32;
                let (own, rest) = losses.split_at(losses.partition_point(|loss| loss.line < end));
                losses = rest;
                for run in own.chunk_by(|a, b| a.remover == b.remover) {
                    let path = run[0].site.resolve(self.changes).0.old_path();
                    if path != file.path() {
                        renames.insert((run[0].remover as usize, writer, file.path()), path);
                    }
                }
            }
        }
        renames
    }

    fn explicit(&self) -> Vec<Revert> {
        let mut originals = explicit::Originals::new(self.repo, self.history);
        let mut reverts = Vec::new();
        for (node, entry) in self
            .history
            .nodes
            .iter()
            .enumerate()
            .filter(|(_, node)| !node.commit.is_merge)
        {
            for original in originals.of(node, &entry.commit) {
                let known = self
                    .history
                    .find(original.id)
                    .map(|original| &self.changes[original].net);
                let both = known
                    .zip(Some(&self.changes[node].net))
                    .filter(|(a, b)| a.gap().or(b.gap()).is_none());
                let partial = both.map(|(original, revert)| !inverse::undoes_all(original, revert));
                reverts.push(self.entry(node, &original, Evidence::Message, partial));
            }
        }
        reverts
    }

    /// Adds each remover of each commit's lines, and sorts.
    fn suspects(&self, mut pairs: Vec<Suspect>, ledger: &Ledger) -> Vec<Suspect> {
        let nodes = &self.history.nodes;
        for original in 0..self.changes.len() {
            let runs = ledger
                .losses_of(original)
                .chunk_by(|a, b| a.remover == b.remover);
            pairs.extend(runs.map(|run| (run[0].remover as usize, original, run.len())));
        }
        pairs.retain(|&(node, original, _)| {
            !nodes[node].commit.is_merge && nodes[node].landing != nodes[original].landing
        });
        pairs.par_sort_unstable();
        pairs
    }

    /// A commit that only deleted has no lines to lose, so this looks for what it deleted coming back.
    fn restorers(&self) -> Vec<Suspect> {
        let mut by_path: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (node, change) in self
            .changes
            .iter()
            .enumerate()
            .filter(|&(node, _)| !self.history.nodes[node].commit.is_merge)
        {
            change
                .net
                .files
                .iter()
                .for_each(|file| by_path.entry(file.path()).or_default().push((node, file)));
        }
        let in_file = |(_, versions): (_, Vec<(NodeIndex, &FileChange)>)| {
            let (mut deleters, mut pairs) = (FxHashMap::default(), Vec::new());
            for (node, file) in versions {
                let written = file.written.iter().take_while(|_| !deleters.is_empty());
                pairs.extend(
                    written.filter_map(|line| Some((node, *deleters.get(&line.fingerprint)?, 0))),
                );
                let deletions = file
                    .hunks
                    .iter()
                    .filter(|hunk| file.written_in(hunk).is_empty());
                deleters.extend(
                    deletions.filter_map(|hunk| {
                        Some((file.removed_in(hunk).first()?.fingerprint, node))
                    }),
                );
            }
            pairs.dedup();
            pairs
        };
        by_path
            .into_par_iter()
            .filter(|(_, versions)| versions.len() > 1)
            .flat_map_iter(in_file)
            .collect()
    }

    fn is_nearby_fix(&self, node: NodeIndex, original: NodeIndex, lines_lost: usize) -> bool {
        let (fix, earlier) = (&self.history.nodes[node], &self.history.nodes[original]);
        let takes_much = lines_lost >= inverse::LEAST_LINES
            && 4 * lines_lost >= self.changes[original].net.lines_written();
        lines_lost > 0
            && fix.landed_at.since(earlier.landed_at) <= CANDIDATE_DAYS * DAY
            && self.fix_words.is_in(fix.commit.subject())
            && (takes_much || explicit::share_a_reference(&fix.commit, &earlier.commit))
    }

    fn entry(
        &self,
        node: NodeIndex,
        original: &Commit,
        evidence: Evidence,
        partial: Option<bool>,
    ) -> Revert {
        let (history, revert) = (self.history, &self.history.nodes[node]);
        let known = history.find(original.id);
        let since = known.map_or(original.date, |original| history.nodes[original].landed_at);
        let undone = match known.filter(|&merge| original.is_merge && history.is_mainline(merge)) {
            Some(merge) => history
                .brought_in_by(merge)
                .map(|node| history.nodes[node].commit.id)
                .collect(),
            None => vec![original.id],
        };
        Revert {
            repository: self.repository.clone(),
            commit: revert.commit.id,
            reverts: original.id,
            evidence,
            partial,
            reason: RevertReason::Unclassified,
            reland: evidence != Evidence::Candidate
                && explicit::quoted_depth(original.subject()) % 2 == 1,
            before_landing: known
                .is_some_and(|original| history.nodes[original].landing == revert.landing),
            landed_at: revert.landed_at,
            days_to_revert: (revert.landed_at.since(since).max(0) as f64 / DAY as f64 * 100.0)
                .round()
                / 100.0,
            subject: revert.commit.subject().to_owned(),
            reverted_subject: original.subject().to_owned(),
            reverted_role: None,
            undone,
        }
    }
}
