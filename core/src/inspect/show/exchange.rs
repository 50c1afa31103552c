//! The lines that commits took from each other, with quotations.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use serde::Serialize;

use crate::engine::evidence::LostLine;
use crate::engine::explain::causes::Explainer;
use crate::engine::explain::excerpt::{self, Excerpt};
use crate::engine::history::NodeIndex;
use crate::engine::ledger::{LineId, Site};
use crate::model::time::DAY;
use crate::model::{Cohort, ObjectId, Row, hours};
use crate::pipeline::Annotated;

/// The lines that one commit removed of another.
#[derive(Clone, Debug, Serialize)]
pub struct Exchange {
    /// The other commit: the remover of this one's lines, or the writer of lines that this one
    /// removed.
    pub commit: ObjectId,
    pub subject: String,
    pub cohort: Cohort,
    pub lines: usize,
    /// The age of the lines when they went.
    pub hours: f64,
    pub in_window: bool,
    pub excerpts: Vec<Excerpt>,
}

/// Lines that a commit removed before they could land, on a branch or inside a series.
#[derive(Clone, Debug, Serialize)]
pub struct ThrownAway {
    /// The remover.
    pub commit: ObjectId,
    pub subject: String,
    pub cohort: Cohort,
    pub lines: usize,
    /// What a merge drops has none.
    pub excerpts: Vec<Excerpt>,
}

/// A removed line with its writer.
struct Taken {
    writer: NodeIndex,
    line: LostLine,
}

/// Removed lines, by the other commit of their exchange.
type Groups = BTreeMap<NodeIndex, Vec<Taken>>;

/// Tells the exchanges of some commits.
pub(super) struct Exchanges<'a> {
    pub annotated: &'a Annotated<'a>,
    pub explainer: Explainer<'a>,
    pub members: RangeInclusive<NodeIndex>,
    /// How many lines of a hunk are quoted.
    pub excerpt_lines: usize,
}

impl Exchanges<'_> {
    /// What the members lost, by remover, oldest first. It lists what their `rows` count, and so
    /// nothing from after the fate of some line became unknown.
    pub fn lost_to(&self, rows: &[Row]) -> Vec<Exchange> {
        let ledger = &self.annotated.replayed().ledger;
        let mut groups = Groups::new();
        for row in rows.iter().filter(|row| row.lines() > 0) {
            let writer = self.annotated.history.find(row.commit);
            for loss in writer.into_iter().flat_map(|node| ledger.losses_of(node)) {
                let taken = self.taken(loss.line, loss.remover, Some(loss.site));
                if taken.line.at <= row.followed_until {
                    groups.entry(taken.line.remover).or_default().push(taken);
                }
            }
        }
        self.describe_all(&groups)
    }

    /// What the members wrote that never landed, by remover, oldest first.
    pub fn thrown_away(&self) -> Vec<ThrownAway> {
        let ledger = &self.annotated.replayed().ledger;
        let mut groups = Groups::new();
        for discard in self
            .members
            .clone()
            .flat_map(|node| ledger.discards_of(node))
        {
            let taken = self.taken(discard.line, discard.remover, discard.site);
            groups.entry(taken.line.remover).or_default().push(taken);
        }
        let exchanges = self.describe_all(&groups).into_iter();
        exchanges
            .map(|exchange| ThrownAway {
                commit: exchange.commit,
                subject: exchange.subject,
                cohort: exchange.cohort,
                lines: exchange.lines,
                excerpts: exchange.excerpts,
            })
            .collect()
    }

    /// What the members removed inside others' windows, by writer, newest first.
    pub fn removed_from(&self) -> Vec<Exchange> {
        let mut groups = Groups::new();
        for loss in self.annotated.replayed().ledger.losses() {
            if self.members.contains(&(loss.remover as usize)) {
                let taken = self.taken(loss.line, loss.remover, Some(loss.site));
                if !self.members.contains(&taken.writer) && self.is_in_window(&taken) {
                    groups.entry(taken.writer).or_default().push(taken);
                }
            }
        }
        let mut exchanges = self.describe_all(&groups);
        exchanges.reverse();
        exchanges
    }

    fn taken(&self, line: LineId, remover: u32, site: Option<Site>) -> Taken {
        let remover = remover as usize;
        Taken {
            writer: self.annotated.replayed().ledger.writer_of(line),
            line: LostLine {
                file: 0,
                number: None,
                remover,
                at: self.annotated.history.nodes[remover].landed_at,
                site,
            },
        }
    }

    fn age_in_seconds(&self, taken: &Taken) -> i64 {
        let writer = &self.annotated.history.nodes[taken.writer];
        taken.line.at.since(writer.landed_at)
    }

    fn is_in_window(&self, taken: &Taken) -> bool {
        self.age_in_seconds(taken) <= i64::from(self.annotated.project.window) * DAY
    }

    fn describe_all(&self, groups: &Groups) -> Vec<Exchange> {
        groups
            .iter()
            .map(|(&other, lines)| self.describe(other, lines))
            .collect()
    }

    fn describe(&self, other: NodeIndex, lines: &[Taken]) -> Exchange {
        let commit = &self.annotated.history.nodes[other].commit;
        Exchange {
            commit: commit.id,
            subject: commit.subject().to_owned(),
            cohort: Cohort::of(self.annotated.credits[other].role),
            lines: lines.len(),
            hours: hours(self.age_in_seconds(&lines[0])),
            in_window: self.is_in_window(&lines[0]),
            excerpts: self.quote(lines),
        }
    }

    fn quote(&self, lines: &[Taken]) -> Vec<Excerpt> {
        let pointers = excerpt::pointers(
            &self.annotated.history,
            self.annotated.replayed(),
            &self.explainer,
            lines.iter().map(|taken| (taken.writer, &taken.line)),
        );
        self.annotated.project.repo.read(|reader| {
            pointers
                .iter()
                .filter_map(|pointer| pointer.quote(reader, self.excerpt_lines))
                .collect()
        })
    }
}
