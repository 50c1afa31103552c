//! Selects, samples and measures the commits of one annotated history.

use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use tracing::info_span;

use super::annotate::Annotated;
use super::corrections;
use super::renames::Renames;
use super::row::RowMaker;
use super::sample::Sample;
use super::select::{Selection, Selector};
use crate::engine::attribution::doubts;
use crate::engine::changes::Content;
use crate::engine::changes::commits::CommitChange;
use crate::engine::history::{NodeIndex, workflow};
use crate::model::bulk_files::DominantFile;
use crate::model::run::{FORMAT, RULES};
use crate::model::{Finding, FixLink, Name, Result, Revert, Row, Run};

/// What to measure.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub selection: Selection,
    pub sample: Option<Sample>,
    /// Whether rows should point to their lost lines, so that excerpts can be made.
    pub point_to_lines: bool,
}

/// One repository's rows, before they are pooled.
pub struct Measured {
    pub name: Name,
    pub run: Arc<Run>,
    /// Newest first.
    pub rows: Vec<Row>,
    /// Those that undo a selected commit, newest first.
    pub reverts: Vec<Revert>,
    /// Those of the annotators.
    pub findings: Vec<Finding>,
    /// Those whose origin is selected, newest first.
    pub fixes: Vec<FixLink>,
    pub(super) git_dir: PathBuf,
}

impl Measured {
    pub fn of(annotated: &Annotated<'_>, request: &Request) -> Result<Self> {
        let project = annotated.project;
        let method = annotated.method();
        let selector = Selector::new(annotated, &request.selection)?;
        let ground = annotated.ground();
        let _stage = info_span!("measure").entered();

        let mut nodes = method.candidates(project, &annotated.history);
        nodes.retain(|&node| selector.takes_commit(node));
        if let Some(sample) = request.sample {
            nodes.retain(|&node| is_window_over(annotated, node));
            nodes = sample.of(nodes, |node| annotated.credits[node].role.is_agent());
        }

        let mut reverts = annotated.reverts();
        let run = Arc::new(describe(annotated, request));
        let followed = method.follow(ground, &nodes);
        let maker = RowMaker {
            annotated,
            explainer: annotated.explainer(),
            selector: &selector,
            run: &run,
            point_to_lines: request.point_to_lines,
        };
        let renames = Renames::of(&annotated.history, &annotated.replayed().changes);
        let mut rows: Vec<_> = nodes
            .into_par_iter()
            .map(|node| renames.follow(node, maker.row(node, followed.evidence(node))))
            .collect();
        corrections::classify(&mut rows, annotated, &reverts);
        reverts.retain(|revert| selector.takes_correction(revert.commit, &revert.undone));
        let mut fixes = annotated.fixes().links.clone();
        fixes.retain(|link| selector.takes_correction(link.commit, &[link.fixes]));
        corrections::attach(&mut rows, &reverts, &fixes);
        Ok(Self {
            name: project.name.clone(),
            run,
            rows,
            reverts,
            findings: annotated.findings().to_vec(),
            fixes,
            git_dir: project.repo.common_dir().to_owned(),
        })
    }
}

fn is_window_over(annotated: &Annotated<'_>, node: NodeIndex) -> bool {
    let start = annotated
        .method()
        .window_start(&annotated.history.nodes[node]);
    start.plus_days(annotated.project.window) <= annotated.history.as_of
}

/// The settings of a run, and what limits the trust in it.
fn describe(annotated: &Annotated<'_>, request: &Request) -> Run {
    let Annotated {
        project, history, ..
    } = annotated;
    let unreadable_settings =
        project.unreadable_settings + annotated.replayed().unreadable_attributes;
    let mut filters: Vec<Name> = request
        .selection
        .flags()
        .iter()
        .map(|flag| flag.as_str().into())
        .collect();
    filters.extend(annotated.flags.iter().map(|&flag| Name::from(flag)));
    Run {
        format: FORMAT,
        rules: RULES,
        tip: project.tip.id,
        as_of: history.as_of,
        url: project.url.clone(),
        preset: project.preset,
        window: project.window,
        lookback: project.lookback,
        paths: project
            .paths
            .iter()
            .map(|path| path.as_str().into())
            .collect(),
        sample: request
            .sample
            .map(|sample| sample.to_string().as_str().into()),
        filters,
        is_cut_short: history.is_cut_short(&project.repo),
        incomplete_commits: incomplete_commits(annotated).count() as u32,
        commits_past_limit: incomplete_commits(annotated)
            .filter(|change| is_only_too_large(change))
            .count() as u32,
        dominant_file: dominant_file(annotated),
        unreadable_settings: unreadable_settings as u32,
        oversized_files: oversized_files(annotated) as u32,
        workflow: workflow::examine(project, history),
        repaired_dates: history.repaired_dates as u32,
        skipped_notes: annotated.notes.skipped as u32,
        unknown_markers: unknown_markers(annotated) as u32,
        lacks_notes: doubts::lacks_notes(project, history),
        editor_credits: doubts::editor_credits(history, &annotated.attributions) as u32,
    }
}

fn incomplete_commits<'a>(annotated: &'a Annotated<'_>) -> impl Iterator<Item = &'a CommitChange> {
    let commits = annotated
        .history
        .nodes
        .iter()
        .zip(&annotated.replayed().changes);
    commits
        .filter(|(node, change)| !node.is_cut && change.all().any(|change| change.gap().is_some()))
        .map(|(_, change)| change)
}

fn is_only_too_large(change: &CommitChange) -> bool {
    change
        .all()
        .all(|change| change.is_past_limit() || change.gap().is_none())
}

/// Under `--path`, the whole repository's lines say nothing of the rows.
fn dominant_file(annotated: &Annotated<'_>) -> Option<DominantFile> {
    if !annotated.project.paths.is_empty() {
        return None;
    }
    let changes = &annotated.replayed().changes;
    let files = annotated
        .history
        .ordinary()
        .flat_map(|node| &changes[node].net.files);
    DominantFile::among(files.map(|file| (file.path(), file.written.len() as u64)))
}

fn oversized_files(annotated: &Annotated<'_>) -> usize {
    let sides = annotated
        .replayed()
        .changes
        .iter()
        .flat_map(|change| change.net.sides());
    let oversized = sides.filter(|side| side.content == Content::TooLarge);
    oversized
        .map(|side| &side.path)
        .collect::<FxHashSet<_>>()
        .len()
}

fn unknown_markers(annotated: &Annotated<'_>) -> usize {
    let hints = annotated
        .attributions
        .iter()
        .flat_map(|attribution| &attribution.hints);
    hints.collect::<FxHashSet<_>>().len()
}
