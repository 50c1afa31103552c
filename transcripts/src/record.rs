//! One conversation's figures: what it wrote, what of that landed and lasted, and what it cost.

use git_rework_core::model::{ModelShare, Name, ObjectId, Row, Time, TranscriptShare};
use serde::Serialize;

use crate::transcript::{Tokens, Transcript};

/// With fewer lines, a conversation is not worth reopening.
const FEWEST_LOST: u64 = 10;
const FEWEST_WRITTEN: u64 = 50;
/// Agents redo their own drafts, so only much less than half counts as little.
const LITTLE_ONE_IN: u64 = 5;

/// One conversation, as `git rework transcripts` prints it.
#[derive(Clone, Debug, Serialize)]
pub struct TranscriptRecord {
    pub id: Name,
    pub agent: Name,
    pub models: Vec<Name>,
    pub started_at: Time,
    pub ended_at: Time,
    pub tokens: Tokens,
    pub cost_usd: Option<f64>,
    pub written: u64,
    pub landed: u64,
    pub still_there: u64,
    /// The landed lines whose window is over.
    pub measured: u64,
    /// Of those. `None` while none of the lines that it landed is measured.
    pub lost: Option<u64>,
    /// The same with what young commits have lost already.
    #[serde(skip)]
    pub lost_so_far: u64,
    /// Oldest first.
    pub commits: Vec<ObjectId>,
    pub by_commit: Vec<CommitShare>,
}

/// A conversation's part in one commit.
#[derive(Clone, Debug, Serialize)]
pub struct CommitShare {
    pub commit: ObjectId,
    pub added: u32,
    pub lost: Option<u32>,
    /// Its share of the conversation's cost, by lines landed.
    pub cost_usd: Option<f64>,
}

/// A transcript's share of a row.
#[derive(Clone, Copy)]
pub(crate) struct Landing<'a> {
    pub row: &'a Row,
    pub share: &'a TranscriptShare,
}

/// Lines at each step of their way.
#[derive(Clone, Copy, Debug, Default)]
pub struct LineCounts {
    pub written: u64,
    pub landed: u64,
    pub still_there: u64,
    /// The landed lines whose window is over.
    pub measured: u64,
    /// The measured lines that were still there at its end.
    pub lasted: u64,
}

impl LineCounts {
    /// Of the landed lines for which `is_wanted` holds. What was written is still to be filled in.
    pub(crate) fn of(landings: &[Landing<'_>], is_wanted: impl Fn(&ModelShare) -> bool) -> Self {
        let mut lines = Self::default();
        for Landing { share, .. } in landings {
            for part in share.by_model.iter().filter(|part| is_wanted(part)) {
                lines.landed += u64::from(part.added);
                lines.still_there += u64::from(part.added - part.gone);
                if share.lost.is_some() {
                    lines.measured += u64::from(part.added);
                    lines.lasted += u64::from(part.added - part.lost);
                }
            }
        }
        lines
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.written += other.written;
        self.landed += other.landed;
        self.still_there += other.still_there;
        self.measured += other.measured;
        self.lasted += other.lasted;
    }

    /// Of the measured lines.
    pub fn lasted_share(&self) -> Option<f64> {
        (self.measured > 0).then(|| self.lasted as f64 / self.measured as f64)
    }
}

impl TranscriptRecord {
    /// `landings` come oldest first.
    pub(crate) fn of(transcript: &Transcript, landings: &[Landing<'_>]) -> Self {
        let cost = transcript.cost();
        let lines = LineCounts::of(landings, |_| true);
        let written: u64 = transcript
            .models
            .iter()
            .map(|used| u64::from(used.written))
            .sum();
        let mut models: Vec<_> = transcript
            .models
            .iter()
            .filter_map(|used| used.model.clone())
            .collect();
        models.sort();
        let mut by_commit = Vec::new();
        let mut lost_so_far = 0;
        for Landing { row, share } in landings {
            let part = f64::from(share.added) / lines.landed as f64;
            by_commit.push(CommitShare {
                commit: row.commit,
                added: share.added,
                lost: share.lost,
                cost_usd: cost.map(|cost| rounded(cost * part)),
            });
            lost_so_far += share
                .by_model
                .iter()
                .map(|part| u64::from(part.lost))
                .sum::<u64>();
        }
        Self {
            id: transcript.id.clone(),
            agent: transcript.agent.clone(),
            models,
            started_at: transcript.started_at,
            ended_at: transcript.ended_at,
            tokens: transcript.tokens(),
            cost_usd: cost.map(rounded),
            written: written.max(lines.landed),
            landed: lines.landed,
            still_there: lines.still_there,
            measured: lines.measured,
            lost: (lines.measured > 0 || lines.landed == 0)
                .then_some(lines.measured - lines.lasted),
            lost_so_far,
            commits: by_commit.iter().map(|share| share.commit).collect(),
            by_commit,
        }
    }

    pub(crate) fn lost_most(&self) -> bool {
        self.lost_so_far >= FEWEST_LOST && 2 * self.lost_so_far > self.landed
    }

    pub(crate) fn landed_little(&self) -> bool {
        self.written >= FEWEST_WRITTEN && LITTLE_ONE_IN * self.landed < self.written
    }
}

/// To a hundredth of a cent.
fn rounded(dollars: f64) -> f64 {
    (dollars * 1e4).round() / 1e4
}
