//! Finds a history's reverts, from messages, from inverse patches and among nearby fixes.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::explicit;
use super::inverse::{self, Circumstance, Extent, Later, Taken};
use super::stated::Verifier;
use super::suspects::{self, Suspect};
use crate::engine::changes::commits::CommitChange;
use crate::engine::history::{History, NodeIndex, landed_request};
use crate::engine::ledger::Ledger;
use crate::engine::messages::{Lookup, Mentions, request_numbers, title};
use crate::model::time::DAY;
use crate::model::{Evidence, Name, ObjectId, Revert, RevertReason};
use crate::repo::config::FixWords;
use crate::repo::git::{Commit, Repository};

/// A fix this soon after a commit, to its lines, may be a revert by other means.
const CANDIDATE_DAYS: i64 = 7;
/// A file that is deleted this soon after it was added was withdrawn, and did not fall out of use.
const PROMPT_DAYS: i64 = 2;

/// Finds the reverts of one history.
pub struct Finder<'a> {
    pub repository: Name,
    pub repo: &'a Repository,
    pub history: &'a History,
    pub changes: &'a [CommitChange],
    pub fix_words: &'a FixWords,
}

/// What is known of reverts without the ledger.
pub struct Leads {
    stated: Vec<Revert>,
    /// By node.
    sizes: Vec<usize>,
}

/// One later commit, to be compared with each of its suspects.
struct Inquiry<'a> {
    node: NodeIndex,
    later: Later<'a>,
    is_titled_revert: bool,
    /// The commits that its message rightly names.
    stated: &'a [ObjectId],
    sizes: &'a [usize],
}

impl<'a> Finder<'a> {
    pub fn leads(&self) -> Leads {
        Leads {
            stated: self.stated(),
            sizes: self
                .changes
                .iter()
                .map(|change| inverse::size(&change.net))
                .collect(),
        }
    }

    /// Newest first. A revert and its original make one entry.
    pub fn find(&self, leads: Leads, ledger: &Ledger) -> Vec<Revert> {
        let Leads {
            stated: mut reverts,
            sizes,
        } = leads;
        let mut stated: FxHashMap<ObjectId, Vec<ObjectId>> = FxHashMap::default();
        for revert in &reverts {
            stated
                .entry(revert.commit)
                .or_default()
                .extend(&revert.undone);
        }
        let restorers = suspects::restorers(self.history, self.changes);
        let suspects = suspects::all(self.history, self.changes, ledger, restorers);
        let by_later = suspects.chunk_by(|a, b| a.later == b.later && a.shown_by == b.shown_by);
        // A few sweeps are most of the work, so any of them may go to an idle core.
        let by_later = Vec::from_iter(by_later).into_par_iter().with_max_len(1);
        reverts.par_extend(by_later.flat_map_iter(|suspects| {
            let Suspect {
                later, shown_by, ..
            } = suspects[0];
            let commit = &self.history.nodes[later].commit;
            let inquiry = Inquiry {
                node: later,
                later: Later::new(&self.changes[shown_by].net),
                is_titled_revert: explicit::is_titled_revert(&commit.message),
                stated: stated.get(&commit.id).map_or(&[], Vec::as_slice),
                sizes: &sizes,
            };
            self.unstated(&inquiry, suspects)
        }));
        reverts.sort_by_key(|revert| (self.history.find(revert.commit), revert.reverts));
        reverts.dedup_by_key(|revert| (revert.commit, revert.reverts));
        mark_relands(&mut reverts);
        reverts.reverse();
        reverts
    }

    fn stated(&self) -> Vec<Revert> {
        let Self {
            repo,
            history,
            changes,
            ..
        } = *self;
        let lookup = &Lookup::new(repo, history);
        let verifier = Verifier {
            repo,
            history,
            changes,
            lookup,
        };
        let stated = history.ordinary().flat_map(|node| verifier.stated_by(node));
        stated
            .map(|found| {
                self.entry(
                    found.revert,
                    &found.original,
                    Evidence::Message,
                    found.extent,
                )
            })
            .collect()
    }

    /// The inverse patches and candidates among the suspects of one later commit.
    fn unstated(&self, inquiry: &Inquiry<'_>, suspects: &[Suspect<'_>]) -> Vec<Revert> {
        let nodes = &self.history.nodes;
        let landing_of = |suspect: &Suspect<'_>| nodes[suspect.original].landing;
        let mut reverts = Vec::new();
        for landed in suspects.chunk_by(|a, b| landing_of(a) == landing_of(b)) {
            let mut found = Vec::new();
            let mut is_any_stated = false;
            for pair in landed.chunk_by(|a, b| a.original == b.original) {
                if inquiry.stated.contains(&nodes[pair[0].original].commit.id) {
                    is_any_stated = true;
                } else {
                    found.extend(self.judge(inquiry, pair));
                }
            }
            // Where a branch's commits rewrote each other, only the net change has an inverse.
            let merge = landing_of(&landed[0]);
            let is_whole = |revert: &Revert| revert.partial == Some(false);
            if nodes[merge].commit.is_merge
                && !is_any_stated
                && !found.iter().any(is_whole)
                && self.extent(inquiry, merge, &taken(landed)) == Some(Extent::Whole)
            {
                let whole = Some(Extent::Whole);
                found = vec![self.entry(
                    inquiry.node,
                    &nodes[merge].commit,
                    Evidence::InversePatch,
                    whole,
                )];
            }
            reverts.append(&mut found);
        }
        reverts
    }

    /// Judges the suspects of one later and one earlier commit.
    fn judge(&self, inquiry: &Inquiry<'_>, pair: &[Suspect<'_>]) -> Option<Revert> {
        let original = pair[0].original;
        let commit = &self.history.nodes[original].commit;
        let taken = taken(pair);
        if let Some(extent) = self.extent(inquiry, original, &taken) {
            return Some(self.entry(inquiry.node, commit, Evidence::InversePatch, Some(extent)));
        }
        (inquiry.stated.is_empty() && self.is_nearby_fix(inquiry.node, original, taken.len())).then(
            || {
                self.entry(
                    inquiry.node,
                    commit,
                    Evidence::Candidate,
                    Some(Extent::Partial),
                )
            },
        )
    }

    fn extent(
        &self,
        inquiry: &Inquiry<'_>,
        original: NodeIndex,
        taken: &[Taken<'_>],
    ) -> Option<Extent> {
        let later = &self.history.nodes[inquiry.node];
        let age = later
            .landed_at
            .since(self.history.nodes[original].landed_at);
        let circumstance = if later.commit.is_merge {
            Circumstance::Merge
        } else if inquiry.is_titled_revert && inquiry.stated.is_empty() {
            Circumstance::Titled
        } else if age <= PROMPT_DAYS * DAY {
            Circumstance::Prompt
        } else {
            Circumstance::Ordinary
        };
        let change = &self.changes[original].net;
        inquiry
            .later
            .undoing(change, inquiry.sizes[original], taken)
            .extent(circumstance)
    }

    fn is_nearby_fix(&self, node: NodeIndex, original: NodeIndex, lines_lost: usize) -> bool {
        let fix = &self.history.nodes[node];
        let earlier = &self.history.nodes[original];
        let takes_much = lines_lost >= inverse::LEAST_LINES
            && 4 * lines_lost >= self.changes[original].net.lines_written();
        lines_lost > 0
            && !fix.commit.is_merge
            && fix.landed_at.since(earlier.landed_at) <= CANDIDATE_DAYS * DAY
            && self.fix_words.is_in(title(&fix.commit.message))
            && (takes_much || share_a_reference(&fix.commit, &earlier.commit))
    }

    fn entry(
        &self,
        node: NodeIndex,
        original: &Commit,
        evidence: Evidence,
        extent: Option<Extent>,
    ) -> Revert {
        let nodes = &self.history.nodes;
        let revert = &nodes[node];
        let known = self.history.find(original.id);
        let since = known.map_or(original.date, |original| nodes[original].landed_at);
        let days = revert.landed_at.since(since).max(0) as f64 / DAY as f64;
        let undone =
            match known.filter(|&merge| original.is_merge && self.history.is_mainline(merge)) {
                Some(merge) => self
                    .history
                    .brought_in_by(merge)
                    .map(|node| nodes[node].commit.id)
                    .collect(),
                None => vec![original.id],
            };
        let is_confirmed = evidence != Evidence::Candidate;
        Revert {
            repository: self.repository.clone(),
            commit: revert.commit.id,
            reverts: original.id,
            evidence,
            partial: extent.map(|extent| extent == Extent::Partial),
            said: evidence != Evidence::InversePatch || self.is_said(node, original),
            reason: RevertReason::Unclassified,
            reland: is_confirmed && explicit::is_titled_revert(&original.message),
            before_landing: known.is_some_and(|original| nodes[original].landing == revert.landing),
            landed_at: revert.landed_at,
            days_to_revert: (days * 100.0).round() / 100.0,
            subject: title(&revert.commit.message).to_owned(),
            reverted_subject: title(&original.message).to_owned(),
            reverted_role: None,
            undone,
        }
    }

    /// Whether the commit at `node`, or the merge that lands it, owns up to undoing `original`.
    fn is_said(&self, node: NodeIndex, original: &Commit) -> bool {
        let nodes = &self.history.nodes;
        let landing = self
            .history
            .find(original.id)
            .map(|known| &nodes[nodes[known].landing].commit);
        let request = landed_request(landing.unwrap_or(original));
        [node, nodes[node].landing]
            .iter()
            .any(|&speaker| explicit::owns_up(&nodes[speaker].commit.message, original, request))
    }
}

fn taken<'a>(suspects: &[Suspect<'a>]) -> Vec<Taken<'a>> {
    suspects.iter().flat_map(Suspect::taken).collect()
}

/// A re-land undoes a revert. Undoing a re-land is a revert again. `reverts` are oldest first.
fn mark_relands(reverts: &mut [Revert]) {
    let mut is_reland: FxHashMap<ObjectId, bool> = FxHashMap::default();
    for revert in reverts
        .iter_mut()
        .filter(|revert| revert.evidence != Evidence::Candidate)
    {
        if let Some(&undoes_reland) = is_reland.get(&revert.reverts) {
            revert.reland = !undoes_reland;
        }
        if revert.is_whole_purpose() {
            is_reland.insert(revert.commit, revert.reland);
        }
    }
}

/// Whether `later` names `earlier`, or both name the same issue or pull request.
fn share_a_reference(later: &Commit, earlier: &Commit) -> bool {
    let theirs: FxHashSet<_> = request_numbers(&earlier.message).collect();
    request_numbers(&later.message).any(|number| theirs.contains(&number))
        || Mentions::of(&later.message).names(earlier.id, None)
}
