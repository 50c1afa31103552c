//! What conversations wrote, what of it landed and lasted, and what that cost.
//!
//! A landed line is *measured* once its commit's window is over. It has then *lasted* or been lost.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use git_rework_core::model::{Name, ObjectId, Row, Time, TranscriptShare};
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::transcript::{ModelUse, Tokens, Transcript};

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
    pub tokens: Tokens,
    pub cost_usd: Option<f64>,
    pub written: u64,
    pub landed: u64,
    pub measured: u64,
    /// `None` while none of the lines that it landed is measured.
    pub lost: Option<u64>,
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

/// The sums of some conversations, or of one model's part in them.
#[derive(Clone, Debug, Default)]
pub struct Totals {
    pub conversations: usize,
    pub written: u64,
    pub landed: u64,
    pub measured: u64,
    pub lost: u64,
    /// Of those whose cost is known. `None` if no one's is.
    pub cost_usd: Option<f64>,
    /// How many have no known cost.
    pub unpriced: usize,
    /// Of those whose cost is known: its share that falls to measured lines, and what lasted.
    measured_cost: f64,
    priced_lasted: u64,
}

/// All that the one screen says.
#[derive(Debug, Default)]
pub struct Summary {
    /// Newest first.
    pub records: Vec<TranscriptRecord>,
    pub all: Totals,
    /// Of the conversations that landed nothing. They may have been research.
    pub landed_nothing: Totals,
    /// Those that landed most come first. A model that is not known has no name.
    pub by_model: Vec<(Option<Name>, Totals)>,
    pub by_agent: Vec<(Name, Totals)>,
    /// The conversations whose work was mostly thrown away, those that wasted most first.
    pub thrown_away: Vec<TranscriptRecord>,
}

/// A row, and a transcript's share of it.
type Landing<'a> = (&'a Row, &'a TranscriptShare);

impl Summary {
    /// `rows` must have been measured with `transcripts`.
    pub fn of(transcripts: &[Transcript], rows: &[Row]) -> Self {
        let mut landings: FxHashMap<&Name, Vec<Landing<'_>>> = FxHashMap::default();
        for row in rows.iter().rev() {
            for share in row.transcripts.iter().flatten() {
                landings.entry(&share.id).or_default().push((row, share));
            }
        }
        let mut summary = Self::default();
        let mut by_model: BTreeMap<_, Totals> = BTreeMap::new();
        let mut by_agent: BTreeMap<_, Totals> = BTreeMap::new();
        for transcript in transcripts {
            let landings = landings.get(&transcript.id).map_or(&[][..], Vec::as_slice);
            let record = TranscriptRecord::of(transcript, landings);
            let totals = Totals::of_conversation(&record);
            summary.all.add(&totals);
            if record.landed == 0 {
                summary.landed_nothing.add(&totals);
            }
            by_agent
                .entry(record.agent.clone())
                .or_default()
                .add(&totals);
            for used in &transcript.models {
                by_model
                    .entry(used.model.clone())
                    .or_default()
                    .add(&Totals::of_model(used, &record, landings));
            }
            summary.records.push(record);
        }
        summary.by_model = most_landed_first(by_model);
        summary.by_agent = most_landed_first(by_agent);
        let settled_by = rows
            .iter()
            .map(|row| row.run.as_of.minus_days(row.run.window))
            .min();
        let thrown_away = summary
            .records
            .iter()
            .filter(|record| record.was_thrown_away(settled_by));
        summary.thrown_away = thrown_away.cloned().collect();
        summary.thrown_away.sort_by_key(|record| {
            Reverse(record.written - record.landed + record.lost.unwrap_or(0))
        });
        summary
    }
}

fn most_landed_first<K>(groups: BTreeMap<K, Totals>) -> Vec<(K, Totals)> {
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_key(|(_, totals)| Reverse(totals.landed));
    groups
}

impl TranscriptRecord {
    fn of(transcript: &Transcript, landings: &[Landing<'_>]) -> Self {
        let cost = transcript.cost();
        let mut record = Self {
            id: transcript.id.clone(),
            agent: transcript.agent.clone(),
            models: transcript
                .models
                .iter()
                .filter_map(|used| used.model.clone())
                .collect(),
            started_at: transcript.started_at,
            tokens: transcript.tokens(),
            cost_usd: cost.map(rounded),
            written: transcript
                .models
                .iter()
                .map(|used| u64::from(used.written))
                .sum(),
            landed: landings
                .iter()
                .map(|(_, share)| u64::from(share.added))
                .sum(),
            measured: 0,
            lost: landings.is_empty().then_some(0),
            commits: landings.iter().map(|(row, _)| row.commit).collect(),
            by_commit: Vec::new(),
        };
        record.models.sort();
        record.written = record.written.max(record.landed);
        for (row, share) in landings {
            if let Some(lost) = share.lost {
                record.measured += u64::from(share.added);
                *record.lost.get_or_insert(0) += u64::from(lost);
            }
            let part = f64::from(share.added) / record.landed as f64;
            record.by_commit.push(CommitShare {
                commit: row.commit,
                added: share.added,
                lost: share.lost,
                cost_usd: cost.map(|cost| rounded(cost * part)),
            });
        }
        record
    }

    /// Work that began after `settled_by` may still be on its way to the mainline.
    fn was_thrown_away(&self, settled_by: Option<Time>) -> bool {
        let lost = self.lost.unwrap_or(0);
        let is_mostly_lost = lost >= FEWEST_LOST && 2 * lost > self.landed;
        let landed_little =
            self.written >= FEWEST_WRITTEN && LITTLE_ONE_IN * self.landed < self.written;
        is_mostly_lost || (landed_little && Some(self.started_at) <= settled_by)
    }

    /// The share of its cost that falls to measured lines.
    fn measured_part(&self) -> f64 {
        self.measured as f64 / self.landed.max(1) as f64
    }
}

/// To a hundredth of a cent.
fn rounded(dollars: f64) -> f64 {
    (dollars * 1e4).round() / 1e4
}

impl Totals {
    fn of_conversation(record: &TranscriptRecord) -> Self {
        let lines = Self {
            written: record.written,
            landed: record.landed,
            measured: record.measured,
            lost: record.lost.unwrap_or(0),
            ..Self::default()
        };
        lines.costing(record.cost_usd, record.measured_part())
    }

    fn of_model(used: &ModelUse, record: &TranscriptRecord, landings: &[Landing<'_>]) -> Self {
        let mut lines = Self {
            written: used.written.into(),
            ..Self::default()
        };
        for (_, share) in landings {
            for part in share
                .by_model
                .iter()
                .filter(|part| part.model == used.model)
            {
                lines.landed += u64::from(part.added);
                if share.lost.is_some() {
                    lines.measured += u64::from(part.added);
                    lines.lost += u64::from(part.lost);
                }
            }
        }
        lines.costing(used.cost_usd, record.measured_part())
    }

    /// Makes these lines those of one conversation that had this cost.
    fn costing(self, cost_usd: Option<f64>, measured_part: f64) -> Self {
        Self {
            conversations: 1,
            cost_usd,
            unpriced: usize::from(cost_usd.is_none()),
            measured_cost: cost_usd.unwrap_or(0.0) * measured_part,
            priced_lasted: cost_usd.map_or(0, |_| self.lasted()),
            ..self
        }
    }

    fn add(&mut self, other: &Self) {
        self.conversations += other.conversations;
        self.written += other.written;
        self.landed += other.landed;
        self.measured += other.measured;
        self.lost += other.lost;
        if let Some(cost) = other.cost_usd {
            *self.cost_usd.get_or_insert(0.0) += cost;
        }
        self.unpriced += other.unpriced;
        self.measured_cost += other.measured_cost;
        self.priced_lasted += other.priced_lasted;
    }

    pub fn lasted(&self) -> u64 {
        self.measured - self.lost
    }

    /// Of the measured lines.
    pub fn lasted_share(&self) -> Option<f64> {
        (self.measured > 0).then(|| self.lasted() as f64 / self.measured as f64)
    }

    /// In US dollars, without the conversations that landed nothing.
    pub fn cost_per_hundred_lasted(&self) -> Option<f64> {
        (self.priced_lasted > 0).then(|| 100.0 * self.measured_cost / self.priced_lasted as f64)
    }
}
