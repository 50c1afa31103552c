//! Links each fix to its origins.

use bstr::ByteSlice;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::affinity::Affinity;
use super::declared::declared_origins;
use super::repeats::Repeats;
use super::sense::is_fix;
use super::votes::{Ballot, Teller};
use crate::engine::changes::LineSort;
use crate::engine::changes::commits::CommitChange;
use crate::engine::history::{History, NodeIndex, landed_request};
use crate::engine::ledger::Ledger;
use crate::engine::messages::{Lookup, title};
use crate::model::{CorrectionEvidence, FixLink, Landing, PathClass, hours};
use crate::repo::git::Commit;
use crate::repo::project::Project;

/// A commit that drops this many counted lines is a sweep.
pub const SWEEP_LINES: usize = 500;
/// A fix that writes this many lines of source code, and twice what it removes, builds something.
const BUILDING_LINES: usize = 100;
/// An inferred origin has at least this share of the evidence, so a fix has at most two.
const LEAST_SHARE: f64 = 0.35;
/// Midway through a branch, a fix often mends the branch's own work by way of lines that had
/// landed. Their writers keep this much of their share.
const MID_BRANCH_SHARE: f64 = 0.75;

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
            teller: Teller::new(project, history, changes, ledger),
            affinity: Affinity::new(history, changes, &is_fix),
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
    teller: Teller<'a>,
    affinity: Affinity<'a>,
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
        let claims = declared_origins(&nodes[fix].commit.message);
        let shows_its_origin = self.shows_its_origin(fix);
        if claims.is_empty() && !shows_its_origin {
            return Vec::new();
        }
        let candidates = self.candidates(fix);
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
        if links.is_empty() && shows_its_origin {
            for found in candidates.iter().filter(|found| found.share >= LEAST_SHARE) {
                links.push(self.link(fix, &nodes[found.node].commit, found.evidence, found.share));
            }
        }
        links
    }

    /// A sweep changes too much for its lines to tell what it repairs. A fix that mostly builds
    /// changes the lines that its new code attaches to, whether or not they were at fault.
    fn shows_its_origin(&self, fix: NodeIndex) -> bool {
        let change = &self.changes[fix].net;
        let paths = &self.project.config.paths;
        let mut written = 0;
        let mut removed = 0;
        for file in &change.files {
            if paths.class(&file.path().to_str_lossy()) == PathClass::Src {
                let lines = file.written.iter();
                written += lines.filter(|line| line.sort == LineSort::Code).count();
                removed += file.removed.len();
            }
        }
        let builds = written >= BUILDING_LINES && written > 2 * removed;
        !builds && change.lines_removed() < SWEEP_LINES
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
        let change = &self.changes[fix].net;
        let repeats = Repeats::of(&self.history.nodes[fix].commit.message, change);
        let places = self.ledger.surroundings(fix).places(change);
        let Ballot { writers, unknown } = self.teller.count(places, repeats);
        let Some(&youngest) = writers.keys().next_back() else {
            return Vec::new();
        };
        let mut candidates = Vec::new();
        for (node, votes) in writers {
            let evidence = if votes.lines > 0.0 {
                CorrectionEvidence::Lines
            } else {
                CorrectionEvidence::Context
            };
            candidates.push(Candidate {
                node,
                evidence,
                share: (votes.lines + votes.context) * self.affinity.factor(fix, node),
            });
        }
        // The unknown is not discounted for its age, or its blame would pass to any young bystander.
        let unknown = unknown * self.affinity.recency(fix, youngest);
        let total = unknown + candidates.iter().map(|found| found.share).sum::<f64>();
        for found in &mut candidates {
            found.share /= total;
            if self.is_outside_its_branch(fix, found.node) {
                found.share *= MID_BRANCH_SHARE;
            }
        }
        candidates.sort_by(|a, b| b.share.total_cmp(&a.share));
        candidates
    }

    /// Whether `fix` follows other commits on a merged branch, and `writer` is none of them.
    fn is_outside_its_branch(&self, fix: NodeIndex, writer: NodeIndex) -> bool {
        let entry = &self.history.nodes[fix];
        let first = *self.history.brought_in_by(entry.landing).start();
        entry.landed_by == Landing::Merge && first < fix && writer < first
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
