//! One commit in both directions: which of its lines were lost, and whose young lines it removed.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::Path;

use serde::Serialize;

use crate::engine::evidence::LostLine;
use crate::engine::explain::causes::Explainer;
use crate::engine::explain::excerpt::{self, Excerpt};
use crate::engine::history::{History, NodeIndex, Span};
use crate::engine::ledger::Fate;
use crate::engine::replay::Replayed;
use crate::engine::reverts::explicit::landed_request;
use crate::model::time::DAY;
use crate::model::{
    Cohort, Error, Finding, LineCount, Name, ObjectId, Options, Preset, Progress, Result, Row,
    SCHEMA, Time, finding, hours, limits,
};
use crate::pipeline::Annotated;
use crate::pipeline::{Dataset, Measured, Request, Sources};
use crate::repo::git::Commit;
use crate::repo::project::Project;

/// The lines that one commit removed of another.
#[derive(Clone, Debug, Serialize)]
pub struct Exchange {
    /// The other commit: the remover of this one's lines, or the writer of lines that this one removed.
    pub commit: ObjectId,
    pub subject: String,
    pub cohort: Cohort,
    pub lines: usize,
    /// The age of the lines when they went.
    pub hours: f64,
    pub in_window: bool,
    pub excerpts: Vec<Excerpt>,
}

/// Lines that a later landing changed without their being lost.
#[derive(Clone, Debug, Serialize)]
pub struct Forgiven {
    pub commit: ObjectId,
    pub subject: String,
    pub path: String,
    /// `moved`, or `reformatted` for white space and the edits of ignored commits.
    pub how: &'static str,
    pub lines: usize,
    /// From 1, in the file as its writer left it.
    pub ranges: Vec<RangeInclusive<u32>>,
}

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
    /// Its row or, for a merge, the rows of the commits that it brought in.
    pub rows: Vec<Row>,
    pub lost_to: Vec<Exchange>,
    pub forgiven: Vec<Forgiven>,
    pub removed_from: Vec<Exchange>,
    pub findings: Vec<Finding>,
}

impl Shown {
    /// `wanted` is a revision, or a pull request's number. Excerpts quote at most `excerpt_lines` lines of a hunk.
    pub fn of(
        path: &Path,
        wanted: &str,
        options: &Options,
        sources: &Sources,
        excerpt_lines: usize,
        progress: &Progress,
    ) -> Result<Self> {
        let mut project = Project::discover(path, options)?;
        let (id, landed_at, as_of) = locate(&project, wanted)?;
        // Its own lines are followed for as long as a lookback, and what it removed is at most a window old.
        let until = as_of.min(landed_at.plus_days(project.lookback.max(project.window)));
        (project.as_of, project.lookback) =
            (Some(until), days_between(landed_at, until) + project.window);
        project.preset = Preset::Standard;
        let annotated = Annotated::of(&project, sources, progress)?;
        if let Some(labels) = &sources.labels {
            labels.verify(|digits| !project.repo.commits_starting_with(digits).is_empty())?;
        }
        let history = &annotated.history;
        let node = history.find(id).ok_or_else(|| has_not_landed(id))?;
        let measured = Measured::of(&annotated, &Request::default())?;
        let run = measured.run.clone();
        let mut rows = Dataset::of_repositories(vec![measured], Vec::new())?.rows;

        let commit = &history.nodes[node].commit;
        let members = if commit.is_merge && history.is_mainline(node) {
            history.brought_in_by(node)
        } else {
            node..=node
        };
        rows.retain(|row| {
            history
                .find(row.commit)
                .is_some_and(|node| members.contains(&node))
        });
        let explainer =
            Explainer::new(annotated.ground(), annotated.method(), &annotated.reverts());
        let view = View {
            annotated: &annotated,
            replayed: annotated.replayed(),
            explainer,
            excerpt_lines,
        };
        let (lost_to, removed_from) = view.exchanges(&members);
        let mut so_far = LineCount::default();
        for row in rows.iter().filter(|row| row.lines() > 0) {
            so_far.add(
                row.lines(),
                row.losses
                    .iter()
                    .filter(|loss| loss.seconds <= row.window())
                    .map(|loss| loss.lines)
                    .sum(),
            );
        }
        let mut findings = finding::of_run(&project.name, &run, &rows);
        findings.retain(|finding| finding.is_doubt && rows.iter().any(|row| row.reason.is_some()));
        Ok(Self {
            schema: SCHEMA,
            repository: project.name.clone(),
            commit: id,
            subject: commit.subject().to_owned(),
            landed_at,
            as_of,
            window: project.window,
            followed_days: until.since(landed_at) / DAY,
            is_merge: commit.is_merge,
            so_far,
            rows,
            lost_to,
            forgiven: members.flat_map(|member| view.forgiven(member)).collect(),
            removed_from,
            findings,
        })
    }
}

fn days_between(start: Time, end: Time) -> u32 {
    (end.since(start).max(0) / DAY + 1) as u32
}

fn has_not_landed(id: ObjectId) -> Error {
    Error::repository(
        format!("{} has not landed on this mainline", id.short()),
        "Name its branch with --rev, or give a later --as-of.",
    )
}

/// The commit, when it landed, and as-of. History is read further back only as long as the commit is not found.
fn locate(project: &Project, wanted: &str) -> Result<(ObjectId, Time, Time)> {
    let digits = wanted
        .strip_prefix(['#', '!'])
        .or(Some(wanted).filter(|digits| digits.len() < ObjectId::LEAST_DIGITS));
    let number = digits.and_then(|digits| digits.parse::<u32>().ok());
    let search = |is_wanted: &dyn Fn(&Commit) -> bool| {
        let mut lookback_days = project.lookback;
        loop {
            let history = History::load(
                &project.repo,
                &project.tip,
                Span {
                    as_of: project.as_of,
                    lookback_days,
                },
            );
            if let Some(node) = history.nodes.iter().rfind(|node| is_wanted(&node.commit)) {
                return Some((node.commit.id, node.landed_at, history.as_of));
            }
            if history.older.is_empty() || lookback_days >= limits::DAYS {
                return None;
            }
            lookback_days *= 4;
        }
    };
    if let Some(number) = number {
        let found = search(&|commit| landed_request(commit) == Some(number));
        if found.is_some() || project.repo.find_commit(wanted).is_none() {
            return found.ok_or_else(|| {
                Error::repository(
                    format!("no commit on the mainline names pull request #{number}"),
                    "Give the commit's id.",
                )
            });
        }
    }
    let id = project.repo.resolve(wanted)?;
    search(&|commit| commit.id == id).ok_or_else(|| has_not_landed(id))
}

struct View<'a> {
    annotated: &'a Annotated<'a>,
    replayed: &'a Replayed,
    explainer: Explainer<'a>,
    excerpt_lines: usize,
}

impl View<'_> {
    /// What `members` lost, by remover, and what they removed inside others' windows, by writer.
    fn exchanges(&self, members: &RangeInclusive<NodeIndex>) -> (Vec<Exchange>, Vec<Exchange>) {
        let (mut lost, mut removed) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
        for loss in self.replayed.ledger.losses() {
            let (writer, remover) = (
                self.replayed.ledger.writer_of(loss.line),
                loss.remover as usize,
            );
            let at = self.annotated.history.nodes[remover].landed_at;
            let line = (
                writer,
                LostLine {
                    file: 0,
                    number: None,
                    remover,
                    at,
                    site: Some(loss.site),
                },
            );
            if members.contains(&writer) {
                lost.entry(remover).or_default().push(line);
            } else if members.contains(&remover) {
                removed.entry(writer).or_default().push(line);
            }
        }
        let exchange = |(other, lines): (NodeIndex, Vec<_>)| self.exchange(other, &lines);
        (
            lost.into_iter().map(exchange).collect(),
            removed
                .into_iter()
                .rev()
                .map(exchange)
                .filter(|exchange| exchange.in_window)
                .collect(),
        )
    }

    fn exchange(&self, other: NodeIndex, lines: &[(NodeIndex, LostLine)]) -> Exchange {
        let Annotated {
            project,
            history,
            credits,
            ..
        } = self.annotated;
        let seconds = lines[0].1.at.since(history.nodes[lines[0].0].landed_at);
        let pointers = excerpt::pointers(
            history,
            self.replayed,
            &self.explainer,
            lines.iter().map(|(writer, line)| (*writer, line)),
        );
        let commit = &history.nodes[other].commit;
        Exchange {
            commit: commit.id,
            subject: commit.subject().to_owned(),
            cohort: Cohort::of(credits[other].role),
            lines: lines.len(),
            hours: hours(seconds),
            in_window: seconds <= i64::from(project.window) * DAY,
            excerpts: project.repo.read(|reader| {
                pointers
                    .iter()
                    .filter_map(|pointer| pointer.quote(reader, self.excerpt_lines))
                    .collect()
            }),
        }
    }

    fn forgiven(&self, node: NodeIndex) -> Vec<Forgiven> {
        let (nodes, ledger) = (&self.annotated.history.nodes, &self.replayed.ledger);
        let lost_at: BTreeMap<_, _> = ledger
            .losses_of(node)
            .iter()
            .map(|loss| (loss.line, nodes[loss.remover as usize].landing))
            .collect();
        let written = self.replayed.changes[node]
            .net
            .files
            .iter()
            .flat_map(|file| {
                file.written
                    .iter()
                    .map(move |line| (file.path(), line.line + 1))
            });
        let mut groups: BTreeMap<_, Vec<u32>> = BTreeMap::new();
        for (line, (path, number)) in ledger.lines_of(node).zip(written) {
            if let Fate::Touched { landing, was_moved } = ledger.fates[line as usize]
                && lost_at.get(&line) != Some(&(landing as usize))
            {
                groups
                    .entry((landing as usize, path, was_moved))
                    .or_default()
                    .push(number);
            }
        }
        let describe = |((landing, path, was_moved), numbers): (
            (NodeIndex, &bstr::BString, bool),
            Vec<u32>,
        )| {
            let commit = &nodes[landing].commit;
            Forgiven {
                commit: commit.id,
                subject: commit.subject().to_owned(),
                path: path.to_string(),
                how: if was_moved && !self.annotated.project.ignored.contains(&commit.id) {
                    "moved"
                } else {
                    "reformatted"
                },
                lines: numbers.len(),
                ranges: numbers
                    .chunk_by(|a, b| a + 1 == *b)
                    .map(|run| run[0]..=run[run.len() - 1])
                    .collect(),
            }
        };
        groups.into_iter().map(describe).collect()
    }
}
