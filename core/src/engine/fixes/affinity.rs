//! How much speaks for a writer's being a fix's origin, apart from its lines.
//!
//! Each rule multiplies the writer's votes. The factors were fitted to developers' own `Fixes:`
//! trailers and then rounded. docs/corrections.md says on which.

use std::sync::OnceLock;

use bstr::BString;
use rustc_hash::FxHashSet;

use crate::engine::changes::Change;
use crate::engine::changes::commits::CommitChange;
use crate::engine::history::{History, NodeIndex, landed_request};
use crate::engine::messages::{Mentions, Topic, title};
use crate::model::time::DAY;

/// Votes are divided by this power of their writer's age in days, counted from the offset.
const AGE_POWER: f64 = 0.75;
const AGE_OFFSET_DAYS: f64 = 7.0;
/// If one's message has all the words of the other's title. It applies in both directions.
const SAME_TOPIC: f64 = 12.0;
/// If the fix's message mentions the writer's id or pull request.
const MENTIONED: f64 = 4.0;
/// If the writer changed all of the fix's files.
const COVERS_THE_FIX: f64 = 4.0;
/// If the writer changed no other files, as a small edit more often inherits a defect than makes it.
const WITHIN_THE_FIX: f64 = 1.0 / 3.0;
/// If the writer is a fix too, as a defect is often older than the last try at it.
const EARLIER_FIX: f64 = 0.5;
/// If the writer did nothing but refactor.
const REFACTORING: f64 = 0.25;
/// Keeps a few renamed lines from making a small commit a refactoring.
const REFACTORING_OFFSET_LINES: usize = 5;

/// What is compared of a commit.
struct Profile<'a> {
    title: Topic,
    message: Topic,
    mentions: Mentions<'a>,
    paths: FxHashSet<&'a BString>,
    /// How much of it is a refactoring, from 0 to 1.
    refactored: f64,
}

impl<'a> Profile<'a> {
    fn of(message: &'a str, change: &'a Change) -> Self {
        let removed = change.files.iter().flat_map(|file| &file.removed);
        let refactored = removed.filter(|line| line.refactoring.is_some()).count();
        let written = change.lines_written() + REFACTORING_OFFSET_LINES;
        Self {
            title: Topic::of(title(message)),
            message: Topic::of(message),
            mentions: Mentions::of(message),
            paths: change.files.iter().map(|file| file.path()).collect(),
            refactored: ratio(refactored, written).min(1.0),
        }
    }
}

/// Compares the fixes of one history with earlier commits.
pub(super) struct Affinity<'a> {
    history: &'a History,
    changes: &'a [CommitChange],
    /// By node.
    is_fix: &'a [bool],
    /// By node, filled on demand.
    profiles: Vec<OnceLock<Profile<'a>>>,
}

impl<'a> Affinity<'a> {
    pub fn new(history: &'a History, changes: &'a [CommitChange], is_fix: &'a [bool]) -> Self {
        Self {
            history,
            changes,
            is_fix,
            profiles: changes.iter().map(|_| OnceLock::new()).collect(),
        }
    }

    /// The factor for the writer's age alone.
    pub fn recency(&self, fix: NodeIndex, writer: NodeIndex) -> f64 {
        let nodes = &self.history.nodes;
        let days = nodes[fix].landed_at.since(nodes[writer].landed_at).max(0) as f64 / DAY as f64;
        (AGE_OFFSET_DAYS + days).powf(-AGE_POWER)
    }

    /// The product of all factors.
    pub fn factor(&self, fix: NodeIndex, writer: NodeIndex) -> f64 {
        let ours = self.profile(fix);
        let theirs = self.profile(writer);
        let topic = theirs.title.share_in(&ours.message) + ours.title.share_in(&theirs.message);
        let shared_paths = ours.paths.intersection(&theirs.paths).count();
        let mut factor = self.recency(fix, writer)
            * SAME_TOPIC.powf(topic)
            * COVERS_THE_FIX.powf(ratio(shared_paths, ours.paths.len()))
            * WITHIN_THE_FIX.powf(ratio(shared_paths, theirs.paths.len()))
            * REFACTORING.powf(theirs.refactored);
        if self.is_mentioned(fix, writer) {
            factor *= MENTIONED;
        }
        if self.is_fix[writer] {
            factor *= EARLIER_FIX;
        }
        factor
    }

    fn profile(&self, node: NodeIndex) -> &Profile<'a> {
        let message = &self.history.nodes[node].commit.message;
        self.profiles[node].get_or_init(|| Profile::of(message, &self.changes[node].net))
    }

    fn is_mentioned(&self, fix: NodeIndex, writer: NodeIndex) -> bool {
        let nodes = &self.history.nodes;
        let request = landed_request(&nodes[nodes[writer].landing].commit);
        self.profile(fix)
            .mentions
            .names(nodes[writer].commit.id, request)
    }
}

fn ratio(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}
