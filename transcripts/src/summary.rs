//! The sums over conversations: in all, by agent and by model.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use git_rework_core::model::{Name, Row};
use rustc_hash::FxHashMap;

use crate::record::{Landing, LineCounts, TranscriptRecord};
use crate::transcript::Transcript;

/// The sums of some conversations, or of one model's part in them.
#[derive(Clone, Debug, Default)]
pub struct Totals {
    pub conversations: usize,
    pub lines: LineCounts,
    /// As far as it is known. `None` if no part is.
    pub cost_usd: Option<f64>,
    /// Of how many the cost is not known whole.
    pub unpriced: usize,
    /// Of the others: their lines, and the cost that falls to the landed and the measured ones.
    priced_lines: LineCounts,
    landed_cost: f64,
    measured_cost: f64,
}

/// The sums of one agent or model. A model that is not known has no name.
#[derive(Debug)]
pub struct Group {
    pub name: Option<Name>,
    pub totals: Totals,
}

/// All that the one screen says.
#[derive(Debug, Default)]
pub struct Summary {
    /// Newest first.
    pub records: Vec<TranscriptRecord>,
    pub all: Totals,
    /// Of the conversations that landed nothing. They may have been research.
    pub landed_nothing: Totals,
    /// Those that landed most come first.
    pub by_model: Vec<Group>,
    pub by_agent: Vec<Group>,
    /// The conversations whose work was mostly thrown away, those that wasted most first.
    pub thrown_away: Vec<TranscriptRecord>,
}

impl Summary {
    /// `rows` must have been measured with `transcripts`, and come newest first.
    pub fn of(transcripts: &[Transcript], rows: &[Row]) -> Self {
        let mut landings: FxHashMap<&Name, Vec<Landing<'_>>> = FxHashMap::default();
        for row in rows.iter().rev() {
            for share in row.transcripts.iter().flatten() {
                landings
                    .entry(&share.id)
                    .or_default()
                    .push(Landing { row, share });
            }
        }
        let mut summary = Self::default();
        let mut by_model: BTreeMap<_, Totals> = BTreeMap::new();
        let mut by_agent: BTreeMap<_, Totals> = BTreeMap::new();
        for transcript in transcripts {
            let landings = landings.get(&transcript.id).map_or(&[][..], Vec::as_slice);
            let record = TranscriptRecord::of(transcript, landings);
            for used in &transcript.models {
                let mut lines = LineCounts::of(landings, |part| part.model == used.model);
                lines.written = lines.landed.max(used.written.into());
                let totals = Totals::of(lines, used.cost_usd, &record);
                by_model.entry(used.model.clone()).or_default().add(&totals);
            }
            let totals = Totals::of_conversation(transcript, landings, &record);
            summary.all.add(&totals);
            if record.landed == 0 {
                summary.landed_nothing.add(&totals);
            }
            by_agent
                .entry(Some(record.agent.clone()))
                .or_default()
                .add(&totals);
            summary.records.push(record);
        }
        summary.by_model = most_landed_first(by_model);
        summary.by_agent = most_landed_first(by_agent);
        summary.thrown_away = thrown_away(&summary.records, rows);
        summary
    }
}

fn most_landed_first(by_name: BTreeMap<Option<Name>, Totals>) -> Vec<Group> {
    let groups = by_name
        .into_iter()
        .map(|(name, totals)| Group { name, totals });
    let mut groups: Vec<_> = groups.collect();
    groups.sort_by_key(|group| Reverse(group.totals.lines.landed));
    groups
}

/// Earlier work may have landed before the lookback, and later work may still be on its way.
fn thrown_away(records: &[TranscriptRecord], rows: &[Row]) -> Vec<TranscriptRecord> {
    let runs = rows.iter().map(|row| &row.run);
    let seen_since = runs
        .clone()
        .map(|run| run.as_of.minus_days(run.lookback))
        .max();
    let settled_by = runs.map(|run| run.as_of.minus_days(run.window)).min();
    let mut found = Vec::new();
    for record in records {
        let is_settled =
            Some(record.started_at) >= seen_since && Some(record.ended_at) <= settled_by;
        if record.lost_most() || (is_settled && record.landed_little()) {
            found.push(record.clone());
        }
    }
    found.sort_by_key(|record| Reverse(record.written - record.landed + record.lost_so_far));
    found
}

impl Totals {
    fn of_conversation(
        transcript: &Transcript,
        landings: &[Landing<'_>],
        record: &TranscriptRecord,
    ) -> Self {
        let lines = LineCounts {
            written: record.written,
            ..LineCounts::of(landings, |_| true)
        };
        let known_costs = transcript.models.iter().filter_map(|used| used.cost_usd);
        Self {
            cost_usd: known_costs.reduce(|sum, cost| sum + cost),
            ..Self::of(lines, transcript.cost(), record)
        }
    }

    /// Of some lines of one conversation, and their cost.
    fn of(lines: LineCounts, cost_usd: Option<f64>, whole: &TranscriptRecord) -> Self {
        let landed_cost = cost_usd.filter(|_| whole.landed > 0).unwrap_or(0.0);
        Self {
            conversations: 1,
            lines,
            cost_usd,
            unpriced: usize::from(cost_usd.is_none()),
            priced_lines: cost_usd.map(|_| lines).unwrap_or_default(),
            landed_cost,
            measured_cost: landed_cost * whole.measured as f64 / whole.landed.max(1) as f64,
        }
    }

    fn add(&mut self, other: &Self) {
        self.conversations += other.conversations;
        self.lines.add(other.lines);
        if let Some(cost) = other.cost_usd {
            *self.cost_usd.get_or_insert(0.0) += cost;
        }
        self.unpriced += other.unpriced;
        self.priced_lines.add(other.priced_lines);
        self.landed_cost += other.landed_cost;
        self.measured_cost += other.measured_cost;
    }

    /// In US dollars, without young commits and the conversations that landed nothing.
    pub fn cost_per_hundred_lasted(&self) -> Option<f64> {
        per_hundred(self.measured_cost, self.priced_lines.lasted)
    }

    /// In US dollars, without the conversations that landed nothing.
    pub fn cost_per_hundred_still_there(&self) -> Option<f64> {
        per_hundred(self.landed_cost, self.priced_lines.still_there)
    }
}

fn per_hundred(cost: f64, lines: u64) -> Option<f64> {
    (lines > 0).then(|| 100.0 * cost / lines as f64)
}
