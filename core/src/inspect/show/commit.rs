//! One commit in both directions: which of its lines were lost, and whose young lines it removed.

use std::ops::RangeInclusive;

use serde::Serialize;

use super::exchange::{Exchange, Exchanges, ThrownAway};
use super::forgiven::{self, Forgiven};
use super::locate::{Located, landed_later};
use crate::engine::history::{History, NodeIndex};
use crate::model::time::DAY;
use crate::model::{Finding, LineCount, Loss, Name, ObjectId, Result, Row, SCHEMA, Time, finding};
use crate::pipeline::{Annotated, Dataset, Measured, Request};
use crate::repo::project::Project;

/// What became of one commit's lines, and what it did to those of others.
#[derive(Clone, Debug, Serialize)]
pub struct Shown {
    pub schema: u32,
    pub repository: Name,
    pub commit: ObjectId,
    pub subject: String,
    pub landed_at: Time,
    pub as_of: Time,
    pub window: u32,
    pub followed_days: i64,
    pub is_merge: bool,
    /// Counted lines, and those lost inside the window or, while it is open, so far.
    pub so_far: LineCount,
    /// The part of those lost lines that went to fixes and reverts.
    pub lost_to_corrections: u32,
    /// Lines that it wrote and that never landed. They are not among the counted lines.
    pub lost_before_landing: usize,
    /// How many commits its series has, if it landed in one.
    pub series_length: Option<usize>,
    /// Its row or, for a merge, the rows of the commits that it brought in.
    pub rows: Vec<Row>,
    pub lost_to: Vec<Exchange>,
    pub thrown_away: Vec<ThrownAway>,
    pub forgiven: Vec<Forgiven>,
    pub removed_from: Vec<Exchange>,
    pub findings: Vec<Finding>,
}

impl Shown {
    /// Excerpts quote at most `excerpt_lines` lines of a hunk.
    pub(super) fn of(
        annotated: &Annotated<'_>,
        located: &Located,
        excerpt_lines: usize,
    ) -> Result<Self> {
        let project = annotated.project;
        let history = &annotated.history;
        let node = history
            .find(located.id)
            .ok_or_else(|| landed_later(located.id))?;
        let members = members(history, node);

        let measured = Measured::of(annotated, &Request::default())?;
        let run = measured.run.clone();
        let mut rows = Dataset::of_repositories(vec![measured], Vec::new())?.rows;
        rows.retain(|row| {
            history
                .find(row.commit)
                .is_some_and(|node| members.contains(&node))
        });
        let mut findings = finding::of_run(&project.name, &run, &rows);
        findings.retain(|finding| finding.is_doubt && rows.iter().any(|row| row.reason.is_some()));

        let exchanges = Exchanges {
            annotated,
            explainer: annotated.explainer(),
            members: members.clone(),
            excerpt_lines,
        };
        let thrown_away = exchanges.thrown_away();
        let commit = &history.nodes[node].commit;
        Ok(Self {
            schema: SCHEMA,
            repository: project.name.clone(),
            commit: commit.id,
            subject: commit.subject().to_owned(),
            landed_at: located.landed_at,
            as_of: located.as_of,
            window: project.window,
            followed_days: history.as_of.since(located.landed_at).max(0) / DAY,
            is_merge: commit.is_merge,
            so_far: lost_so_far(&rows),
            lost_to_corrections: lost_to_corrections(&rows),
            lost_before_landing: thrown_away.iter().map(|part| part.lines).sum(),
            series_length: series_length(history, node),
            lost_to: exchanges.lost_to(&rows),
            thrown_away,
            forgiven: members
                .flat_map(|member| forgiven::of_writer(annotated, member))
                .collect(),
            removed_from: exchanges.removed_from(),
            rows,
            findings,
        })
    }
}

/// Makes the project's lookback hold the commit, and the window before it for what it removed.
///
/// The origins of fixes depend on the lookback. So it stays as it is where it can, and the commit
/// has the figures that it has in any other command. An older commit is followed for one lookback.
pub(super) fn focus(project: &mut Project, located: &Located) {
    let longest = project.lookback.max(project.window);
    let until = located.as_of.min(located.landed_at.plus_days(longest));
    let days = until.since(located.landed_at).max(0) / DAY;
    project.as_of = Some(until);
    project.lookback = project.lookback.max(days as u32 + 1 + project.window);
}

/// A merge on the mainline stands for all that it brought in.
fn members(history: &History, node: NodeIndex) -> RangeInclusive<NodeIndex> {
    if history.nodes[node].commit.is_merge && history.is_mainline(node) {
        history.brought_in_by(node)
    } else {
        node..=node
    }
}

fn series_length(history: &History, node: NodeIndex) -> Option<usize> {
    let last = history.nodes[node].landing;
    history.series_ended_by(last).map(|first| last - first + 1)
}

fn lost_so_far(rows: &[Row]) -> LineCount {
    let mut count = LineCount::default();
    for row in rows.iter().filter(|row| row.lines() > 0) {
        count.add(row.lines(), in_window(row).map(|loss| loss.lines).sum());
    }
    count
}

fn lost_to_corrections(rows: &[Row]) -> u32 {
    let losses = rows.iter().flat_map(in_window);
    let corrective = losses.filter(|loss| loss.cause.is_corrective());
    corrective.map(|loss| loss.lines).sum()
}

fn in_window(row: &Row) -> impl Iterator<Item = &Loss> {
    let losses = row.losses.iter();
    losses.filter(|loss| loss.seconds <= row.window())
}
