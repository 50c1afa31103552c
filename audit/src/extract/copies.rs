//! The copies that a forge lands when it rebases a change and does not say what became of it.

use git_rework_core::engine::history::{History, Node, Span};
use git_rework_core::model::{ObjectId, Preset, Time, limits};
use git_rework_core::repo::git::Commit;
use rustc_hash::FxHashMap;

use super::graph::CommitGraph;

/// How far apart the clocks of a forge's own machines may be.
const CLOCK_SLACK_SECONDS: i64 = 3600;

/// What a rebase leaves unchanged of a commit.
#[derive(PartialEq, Eq, Hash)]
struct Authorship {
    address: String,
    date: Time,
    subject: String,
}

impl Authorship {
    fn of(commit: &Commit) -> Self {
        Self {
            address: commit.author_address.clone(),
            date: commit.author_date,
            subject: commit.subject().to_owned(),
        }
    }
}

/// A landed commit that may be a copy.
#[derive(Clone, Copy)]
pub(crate) struct LandedCopy {
    pub id: ObjectId,
    committed_at: Time,
}

impl LandedCopy {
    /// A copy from after a change was merged is somebody's cherry-pick.
    pub fn was_made_by(&self, merged_at: Time) -> bool {
        self.committed_at.since(merged_at) <= CLOCK_SLACK_SECONDS
    }
}

/// The commits that have landed, to be found by their originals.
pub(crate) struct Copies(FxHashMap<Authorship, LandedCopy>);

impl Copies {
    pub fn in_history(history: &History) -> Self {
        let mut copies = FxHashMap::default();
        // Of twins, the oldest stays.
        for Node { commit, .. } in &history.nodes {
            copies.entry(Authorship::of(commit)).or_insert(LandedCopy {
                id: commit.id,
                committed_at: commit.date,
            });
        }
        Self(copies)
    }

    pub fn in_whole_history(graph: &CommitGraph<'_>) -> Self {
        let span = Span {
            as_of: None,
            lookback_days: limits::DAYS,
            preset: Preset::Standard,
        };
        Self::in_history(&History::load(graph.repo, graph.tip, span))
    }

    /// The copy of a branch's last commit. A rebase drops merges, so those are passed over.
    pub fn of_branch(&self, graph: &CommitGraph<'_>, head: ObjectId) -> Option<LandedCopy> {
        let last = graph.first_parents(head).find(|commit| !commit.is_merge)?;
        let copy = self.0.get(&Authorship::of(&last))?;
        (copy.id != last.id).then_some(*copy)
    }
}
