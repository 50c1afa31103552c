//! Commits that undo earlier ones, whether they say so or not.

pub(crate) mod explicit;
mod inverse;
mod summary;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use self::inverse::Inversion;
pub use self::summary::{RevertShare, RevertSummary, write_csv};
use crate::changes::FileChange;
use crate::changes::commits::CommitChange;
use crate::config::FixWords;
use crate::git::{Commit, Repository};
use crate::history::{History, NodeIndex};
use crate::ledger::Ledger;
use crate::time::DAY;
use crate::{Name, ObjectId, Role, Time};

/// A fix this soon after a commit, to its lines, may be a revert by other means.
const CANDIDATE_DAYS: i64 = 7;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Evidence {
    Message,
    InversePatch,
    /// A nearby fix. It counts as a revert only once a person says so.
    Candidate,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum RevertReason {
    Correctness,
    Operational,
    Business,
    #[default]
    Unclassified,
}

#[derive(Clone, Debug, Serialize)]
pub struct Revert {
    pub repository: Name,
    pub commit: ObjectId,
    pub reverts: ObjectId,
    pub evidence: Evidence,
    /// `None` when one of the two patches is unknown.
    pub partial: Option<bool>,
    pub reason: RevertReason,
    /// Whether the original is itself a revert, so that this brings work back.
    pub reland: bool,
    /// Whether both landed in one merge, so that the mainline never had the original.
    pub before_landing: bool,
    pub landed_at: Time,
    /// From the original's landing, or from its date if it is older than the lookback.
    pub days_to_revert: f64,
    pub subject: String,
    pub reverted_subject: String,
    /// `None` unless the original is a row.
    pub reverted_role: Option<Role>,
    /// The original, and the commits that it brought in if it is a merge.
    #[serde(skip)]
    pub(crate) undone: Vec<ObjectId>,
}

impl Revert {
    /// Whether it counts towards the revert share.
    pub(crate) fn counts(&self) -> bool {
        let is_confirmed = self.evidence != Evidence::Candidate || self.reason != RevertReason::Unclassified;
        is_confirmed && !self.reland && !self.before_landing
    }
}

pub(crate) struct Finder<'a> {
    pub repository: Name,
    pub repo: &'a Repository,
    pub history: &'a History,
    pub changes: &'a [CommitChange],
    pub fix_words: &'a FixWords,
}

/// A later and an earlier commit that touch the same lines, and some that the earlier one lost.
type Suspect = (NodeIndex, NodeIndex, usize);

/// What is known of reverts without the ledger.
pub(crate) struct Leads {
    explicit: Vec<Revert>,
    restorers: Vec<Suspect>,
    /// By node.
    sizes: Vec<usize>,
}

impl Finder<'_> {
    pub fn leads(&self) -> Leads {
        let sizes = self.changes.iter().map(|change| inverse::extent(&change.net)).collect();
        Leads { explicit: self.explicit(), restorers: self.restorers(), sizes }
    }

    /// Newest first. A revert and its original make one entry.
    pub fn find(&self, leads: Leads, ledger: &Ledger) -> Vec<Revert> {
        let Leads { explicit: mut reverts, restorers, sizes } = leads;
        let spoken: FxHashSet<_> =
            reverts.iter().flat_map(|revert| revert.undone.iter().map(|&undone| (revert.commit, undone))).collect();
        let speakers: FxHashSet<_> = reverts.iter().map(|revert| revert.commit).collect();
        let nodes = &self.history.nodes;
        let suspects = self.suspects(restorers, ledger);
        let unspoken = suspects.par_chunk_by(|a, b| a.0 == b.0).flat_map_iter(|pairs| {
            let (node, spoken, speakers, sizes) = (pairs[0].0, &spoken, &speakers, &sizes);
            let (commit, later) = (nodes[node].commit.id, inverse::Later::new(&self.changes[node].net));
            pairs.chunk_by(|a, b| a.1 == b.1).filter_map(move |losses| {
                let (original, lines_lost) = (losses[0].1, losses.iter().map(|loss| loss.2).sum());
                if spoken.contains(&(commit, nodes[original].commit.id)) {
                    return None;
                }
                let (evidence, partial) = match later.inverts(&self.changes[original].net, sizes[original], lines_lost)
                {
                    Inversion::Whole => (Evidence::InversePatch, false),
                    Inversion::Partial => (Evidence::InversePatch, true),
                    Inversion::None
                        if !speakers.contains(&commit) && self.is_nearby_fix(node, original, lines_lost) =>
                    {
                        (Evidence::Candidate, true)
                    }
                    Inversion::None => return None,
                };
                Some(self.entry(node, &nodes[original].commit, evidence, Some(partial)))
            })
        });
        reverts.extend(unspoken.collect::<Vec<_>>());

        // A re-land undoes a revert. Undoing a re-land is a revert again.
        reverts.sort_by_key(|revert| (self.history.find(revert.commit), revert.reverts));
        let mut is_reland: FxHashMap<ObjectId, bool> = FxHashMap::default();
        for revert in reverts.iter_mut().filter(|revert| revert.evidence != Evidence::Candidate) {
            revert.reland = is_reland.get(&revert.reverts).map_or(revert.reland, |&undoes_reland| !undoes_reland);
            // A commit that undoes a part of another among other work is not itself a revert to be re-landed.
            if revert.evidence == Evidence::Message || revert.partial == Some(false) {
                is_reland.insert(revert.commit, revert.reland);
            }
        }
        reverts.reverse();
        reverts
    }

    fn explicit(&self) -> Vec<Revert> {
        let mut originals = explicit::Originals::new(self.repo, self.history);
        let mut reverts = Vec::new();
        for (node, entry) in self.history.nodes.iter().enumerate().filter(|(_, node)| !node.commit.is_merge) {
            for original in originals.of(node, &entry.commit) {
                let known = self.history.find(original.id).map(|original| &self.changes[original].net);
                let both = known.zip(Some(&self.changes[node].net)).filter(|(a, b)| a.gap().or(b.gap()).is_none());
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
            let runs = ledger.losses_of(original).chunk_by(|a, b| a.remover == b.remover);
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
        for (node, change) in
            self.changes.iter().enumerate().filter(|&(node, _)| !self.history.nodes[node].commit.is_merge)
        {
            change.net.files.iter().for_each(|file| by_path.entry(file.path()).or_default().push((node, file)));
        }
        let in_file = |(_, versions): (_, Vec<(NodeIndex, &FileChange)>)| {
            let (mut deleters, mut pairs) = (FxHashMap::default(), Vec::new());
            for (node, file) in versions {
                let written = file.written.iter().take_while(|_| !deleters.is_empty());
                pairs.extend(written.filter_map(|line| Some((node, *deleters.get(&line.fingerprint)?, 0))));
                let deletions = file.hunks.iter().filter(|hunk| file.written_in(hunk).is_empty());
                deleters.extend(deletions.filter_map(|hunk| Some((file.removed_in(hunk).first()?.fingerprint, node))));
            }
            pairs.dedup();
            pairs
        };
        by_path.into_par_iter().filter(|(_, versions)| versions.len() > 1).flat_map_iter(in_file).collect()
    }

    fn is_nearby_fix(&self, node: NodeIndex, original: NodeIndex, lines_lost: usize) -> bool {
        let (fix, earlier) = (&self.history.nodes[node], &self.history.nodes[original]);
        let takes_much =
            lines_lost >= inverse::LEAST_LINES && 4 * lines_lost >= self.changes[original].net.lines_written();
        lines_lost > 0
            && fix.landed_at.since(earlier.landed_at) <= CANDIDATE_DAYS * DAY
            && self.fix_words.is_in(fix.commit.subject())
            && (takes_much || explicit::share_a_reference(&fix.commit, &earlier.commit))
    }

    fn entry(&self, node: NodeIndex, original: &Commit, evidence: Evidence, partial: Option<bool>) -> Revert {
        let (history, revert) = (self.history, &self.history.nodes[node]);
        let known = history.find(original.id);
        let since = known.map_or(original.date, |original| history.nodes[original].landed_at);
        let undone = match known.filter(|&merge| original.is_merge && history.is_mainline(merge)) {
            Some(merge) => history.brought_in_by(merge).map(|node| history.nodes[node].commit.id).collect(),
            None => vec![original.id],
        };
        Revert {
            repository: self.repository.clone(),
            commit: revert.commit.id,
            reverts: original.id,
            evidence,
            partial,
            reason: RevertReason::Unclassified,
            reland: evidence != Evidence::Candidate && explicit::quoted_depth(original.subject()) % 2 == 1,
            before_landing: known.is_some_and(|original| history.nodes[original].landing == revert.landing),
            landed_at: revert.landed_at,
            days_to_revert: (revert.landed_at.since(since).max(0) as f64 / DAY as f64 * 100.0).round() / 100.0,
            subject: revert.commit.subject().to_owned(),
            reverted_subject: original.subject().to_owned(),
            reverted_role: None,
            undone,
        }
    }
}
