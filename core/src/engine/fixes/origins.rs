//! Links each fix to its origins.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::declared::declared_origins;
use super::sense::is_fix;
use super::votes::{Ballot, Teller};
use crate::engine::changes::commits::CommitChange;
use crate::engine::history::{History, NodeIndex, landed_request};
use crate::engine::ledger::Ledger;
use crate::engine::messages::{Lookup, Topic, commit_ids, request_numbers, title};
use crate::model::time::DAY;
use crate::model::{CorrectionEvidence, FixLink, hours};
use crate::repo::git::Commit;
use crate::repo::project::Project;

/// A commit that drops this many counted lines is a sweep.
pub const SWEEP_LINES: usize = 500;
/// An inferred origin has at least this share of the evidence, so a fix has at most two.
const LEAST_SHARE: f64 = 0.35;
/// Votes are divided by the root of their writer's age in days, counted from this many.
const AGE_OFFSET_DAYS: f64 = 7.0;
/// What votes are multiplied by if the fix's message repeats all of their writer's title.
const SAME_TOPIC_FACTOR: f64 = 20.0;
/// The same if the message mentions their writer's id or pull request.
const MENTION_FACTOR: f64 = 4.0;
/// The same if their writer is a fix too, as a defect is often older than the last try at it.
const FIX_FACTOR: f64 = 0.6;

/// The fixes of one history.
pub struct Fixes {
    /// By node.
    pub is_fix: Vec<bool>,
    /// One for each fix and origin, newest fix first.
    pub links: Vec<FixLink>,
}

impl Fixes {
    /// `closes_defect` tells the commits that are known from elsewhere to be fixes.
    pub fn of(
        project: &Project,
        history: &History,
        changes: &[CommitChange],
        ledger: &Ledger,
        closes_defect: impl Fn(NodeIndex) -> bool + Sync,
    ) -> Self {
        let fix_words = &project.config.fix_words;
        let is_fix: Vec<_> = (0..history.nodes.len())
            .into_par_iter()
            .map(|node| closes_defect(node) || is_fix(history, node, &changes[node].net, fix_words))
            .collect();
        let lookup = &Lookup::new(&project.repo, history);
        let links = Linker {
            project,
            history,
            changes,
            ledger,
            lookup,
            is_fix: &is_fix,
        }
        .links();
        Self { is_fix, links }
    }
}

/// Finds the origins of one history's fixes.
struct Linker<'a> {
    project: &'a Project,
    history: &'a History,
    changes: &'a [CommitChange],
    ledger: &'a Ledger,
    lookup: &'a Lookup<'a>,
    /// By node.
    is_fix: &'a [bool],
}

/// A writer that may be a fix's origin.
struct Candidate {
    node: NodeIndex,
    evidence: CorrectionEvidence,
    /// Its share of the evidence.
    share: f64,
}

/// What a fix's message says that may point to a writer.
struct Hints<'a> {
    topic: Topic,
    ids: Vec<&'a str>,
    requests: FxHashSet<u32>,
}

impl Linker<'_> {
    fn links(&self) -> Vec<FixLink> {
        let fixes = (0..self.is_fix.len())
            .into_par_iter()
            .rev()
            .filter(|&node| self.is_fix[node]);
        fixes.flat_map_iter(|fix| self.links_of(fix)).collect()
    }

    fn links_of(&self, fix: NodeIndex) -> Vec<FixLink> {
        let nodes = &self.history.nodes;
        let candidates = self.candidates(fix);
        let claims = declared_origins(&nodes[fix].commit.message);
        let mut links = Vec::new();
        let mut seen = FxHashSet::default();
        for named in claims
            .iter()
            .filter_map(|claim| self.lookup.resolve(fix, claim))
        {
            let origin = self.commit_at_fault(&named, &candidates).unwrap_or(&named);
            if seen.insert(origin.id) {
                links.push(self.link(fix, origin, CorrectionEvidence::Declared, 1.0));
            }
        }
        // A sweep changes too much for its lines to show what it repairs.
        if links.is_empty() && self.changes[fix].net.lines_removed() < SWEEP_LINES {
            for found in candidates.iter().filter(|found| found.share >= LEAST_SHARE) {
                links.push(self.link(fix, &nodes[found.node].commit, found.evidence, found.share));
            }
        }
        links
    }

    /// If `named` is a merge: its only commit, or else the one that the fix's lines point to.
    fn commit_at_fault(&self, named: &Commit, candidates: &[Candidate]) -> Option<&Commit> {
        let nodes = &self.history.nodes;
        let merge = self.history.find(named.id).filter(|_| named.is_merge)?;
        let brought_in = self.history.brought_in_by(merge);
        let mut ordinary = brought_in
            .clone()
            .filter(|&node| !nodes[node].commit.is_merge);
        let only = ordinary.next().filter(|_| ordinary.next().is_none());
        let likeliest = candidates
            .iter()
            .map(|found| found.node)
            .find(|node| brought_in.contains(node));
        // A trailer that names the merge itself is taken at its word.
        only.or(likeliest)
            .filter(|_| landed_request(named).is_some())
            .map(|node| &nodes[node].commit)
    }

    /// The writers of the lines at the fix's hunks, the likeliest first.
    fn candidates(&self, fix: NodeIndex) -> Vec<Candidate> {
        let teller = Teller {
            project: self.project,
            ledger: self.ledger,
            has_older_commits: !self.history.older.is_empty() || self.history.nodes[0].is_cut,
        };
        let Ballot { writers, unknown } =
            teller.count(&self.changes[fix].net, self.ledger.surroundings(fix));
        let Some(&youngest) = writers.keys().next_back() else {
            return Vec::new();
        };
        let hints = Hints::of(&self.history.nodes[fix].commit.message);
        let mut candidates = Vec::new();
        for (node, votes) in writers {
            let evidence = if votes.lines > 0.0 {
                CorrectionEvidence::Lines
            } else {
                CorrectionEvidence::Context
            };
            let factor = self.recency(fix, node) * self.affinity(&hints, node);
            candidates.push(Candidate {
                node,
                evidence,
                share: (votes.lines + votes.context) * factor,
            });
        }
        // The unknown is not discounted for its age, or its blame would pass to any young bystander.
        let unknown = unknown * self.recency(fix, youngest);
        let total = unknown + candidates.iter().map(|found| found.share).sum::<f64>();
        for found in &mut candidates {
            found.share /= total;
        }
        candidates.sort_by(|a, b| b.share.total_cmp(&a.share));
        candidates
    }

    fn recency(&self, fix: NodeIndex, writer: NodeIndex) -> f64 {
        let nodes = &self.history.nodes;
        let days = nodes[fix].landed_at.since(nodes[writer].landed_at).max(0) as f64 / DAY as f64;
        (AGE_OFFSET_DAYS + days).sqrt().recip()
    }

    /// How much the two messages speak for `writer`.
    fn affinity(&self, hints: &Hints<'_>, writer: NodeIndex) -> f64 {
        let nodes = &self.history.nodes;
        let commit = &nodes[writer].commit;
        let shared_topic = Topic::of(title(&commit.message)).share_in(&hints.topic);
        let mut factor = SAME_TOPIC_FACTOR.powf(shared_topic);
        if hints.mention(commit, &nodes[nodes[writer].landing].commit) {
            factor *= MENTION_FACTOR;
        }
        if self.is_fix[writer] {
            factor *= FIX_FACTOR;
        }
        factor
    }

    fn link(
        &self,
        fix: NodeIndex,
        origin: &Commit,
        evidence: CorrectionEvidence,
        share: f64,
    ) -> FixLink {
        let fix = &self.history.nodes[fix];
        let known = self
            .history
            .find(origin.id)
            .map(|node| &self.history.nodes[node]);
        let since = known.map_or(origin.date, |origin| origin.landed_at);
        FixLink {
            repository: self.project.name.clone(),
            commit: fix.commit.id,
            fixes: origin.id,
            evidence,
            hours: hours(fix.landed_at.since(since).max(0)),
            share: (share * 100.0).round() / 100.0,
            before_landing: known.is_some_and(|origin| origin.landing == fix.landing),
            landed_at: fix.landed_at,
            subject: title(&fix.commit.message).to_owned(),
            fixed_subject: title(&origin.message).to_owned(),
            fixed_role: None,
        }
    }
}

impl<'a> Hints<'a> {
    fn of(message: &'a str) -> Self {
        Self {
            topic: Topic::of(message),
            ids: commit_ids(message).collect(),
            requests: request_numbers(message).collect(),
        }
    }

    fn mention(&self, commit: &Commit, landing: &Commit) -> bool {
        let id = commit.id.to_string();
        self.ids.iter().any(|digits| id.starts_with(digits))
            || landed_request(landing).is_some_and(|number| self.requests.contains(&number))
    }
}
