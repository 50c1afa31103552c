//! The main job for one repository: from its history to its rows.

pub(crate) mod evidence;
pub(crate) mod excerpt;
pub(crate) mod explain;
mod row;
mod sample;

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use self::explain::Explainer;
use self::row::RowMaker;
pub use self::sample::Sample;
use crate::attribution::Attribution;
use crate::attribution::notes::Notes;
use crate::changes::Content;
use crate::changes::commits::CommitChange;
use crate::findings::{self, Finding};
use crate::history::{History, NodeIndex};
use crate::ledger::Ledger;
use crate::paths::Globs;
use crate::project::Project;
use crate::reverts::{Finder, Revert};
use crate::rows::run::FORMAT;
use crate::rows::{RevertedBy, Row, Run};
use crate::{Options, Preset, Progress, Result, published};

/// What [`analyze`] found.
#[derive(Debug)]
#[non_exhaustive]
pub struct Analysis {
    /// One row for each commit that landed inside the lookback and is no merge, newest first.
    pub rows: Vec<Row>,
    /// Doubts about the data, such as a shallow clone, each with its remedy.
    pub warnings: Vec<String>,
}

/// Measures every commit of the repository at or above `path`, on all cores. The repository is only read.
///
/// # Errors
///
/// If there is no repository or no such revision, or the config is invalid. A missing object is no error: it makes
/// the commits that depend on it [unmeasurable](crate::Status::Unmeasurable).
pub fn analyze(path: impl AsRef<Path>, options: &Options) -> Result<Analysis> {
    let project = Project::discover(path.as_ref(), options)?;
    let measured = Attributed::of(&project).measure(options, &Extras::default(), &Progress::default())?;
    let warnings = findings::of_run(&project.name, &measured.run, &measured.rows);
    let warnings = warnings.iter().filter(|finding| finding.is_doubt).map(Finding::to_string).collect();
    Ok(Analysis { rows: measured.rows, warnings })
}

/// Settings that only the command line has.
#[derive(Clone, Debug, Default)]
pub struct Extras {
    pub sample: Option<Sample>,
    /// Recorded in [`Run::filters`].
    pub filters: Vec<String>,
    /// Whether rows should point to their lost lines, so that excerpts can be made.
    pub point_to_lines: bool,
}

/// A history whose commits have been attributed, which needs no tree or blob but notes.
pub(crate) struct Attributed<'a> {
    pub project: &'a Project,
    pub history: History,
    pub notes: Notes,
    /// By node, under the standard rules.
    pub attributions: Vec<Attribution>,
}

pub(crate) struct Measured {
    pub run: Arc<Run>,
    pub rows: Vec<Row>,
    pub reverts: Vec<Revert>,
}

/// A history's changes, and what replaying them showed.
pub(crate) struct Replayed {
    pub changes: Vec<CommitChange>,
    pub ledger: Ledger,
    pub reverts: Vec<Revert>,
    unreadable_attributes: usize,
}

impl<'a> Attributed<'a> {
    pub fn of(project: &'a Project) -> Self {
        Self::within(project, project.history())
    }

    pub fn within(project: &'a Project, history: History) -> Self {
        let notes = project.notes(&history);
        let commits = history.nodes.par_iter().map(|node| &node.commit);
        let attributions =
            commits.map(|commit| project.config.rules.attribute(commit, notes.agents(commit.id))).collect();
        Self { project, history, notes, attributions }
    }

    /// The commits that are no merges, newest first.
    pub fn ordinary(&self) -> impl Iterator<Item = NodeIndex> {
        (0..self.history.nodes.len()).rev().filter(|&node| !self.history.nodes[node].commit.is_merge)
    }

    pub fn replay(&self, progress: &Progress) -> Replayed {
        let (project, history) = (self.project, &self.history);
        let (changes, unreadable_attributes) = project.changes(history, progress);
        let (repository, fix_words) = (project.name.clone(), &project.config.fix_words);
        let finder = Finder { repository, repo: &project.repo, history, changes: &changes, fix_words };
        // The replay uses one core, so the others do what does not need it.
        let (ledger, (leads, ())) = rayon::join(
            || Ledger::replay(history, &changes),
            || rayon::join(|| finder.leads(), || project.cache.save()),
        );
        let reverts = finder.find(leads, &ledger);
        Replayed { changes, ledger, reverts, unreadable_attributes }
    }

    pub fn measure(&self, options: &Options, extras: &Extras, progress: &Progress) -> Result<Measured> {
        let replayed = self.replay(progress);
        let measured = self.measure_replayed(&replayed, options, extras, progress);
        // Freeing its many small lists need not hold up what follows.
        rayon::spawn(|| drop(replayed));
        measured
    }

    pub fn measure_replayed(
        &self,
        replayed: &Replayed,
        options: &Options,
        extras: &Extras,
        progress: &Progress,
    ) -> Result<Measured> {
        let (project, history) = (self.project, &self.history);
        let paths = Globs::rooted(&options.paths)?;
        let run = Arc::new(self.describe(replayed, options, extras));
        let explainer = Explainer::new(project, history, replayed, options.preset);
        let maker = RowMaker { attributed: self, replayed, explainer, run: &run, paths: &paths, extras };
        let is_row = |&node: &NodeIndex| {
            let change = &replayed.changes[node].net;
            paths.is_empty()
                || change.unknown.is_some()
                || change.sides().any(|side| paths.matches(&side.path.to_string()))
        };
        let rows = || -> Vec<_> {
            if options.preset == Preset::Standard {
                let nodes: Vec<_> = self.ordinary().filter(is_row).collect();
                let nodes = sample::take(extras.sample, nodes, |node| maker.class_if_old(node));
                return nodes
                    .into_par_iter()
                    .map(|node| maker.row(node, evidence::from_ledger(history, replayed, node)))
                    .collect();
            }
            let is_recent = |&node: &NodeIndex| {
                let commit = &history.nodes[node].commit;
                !commit.is_merge && commit.date >= history.as_of.minus_days(run.lookback)
            };
            let nodes: Vec<_> = published::newest_first(history).into_iter().filter(is_recent).filter(is_row).collect();
            let nodes = sample::take(extras.sample, nodes, |node| maker.class_if_old(node));
            let old: Vec<_> = nodes.iter().copied().filter(|&node| maker.class_if_old(node).is_some()).collect();
            let traces = published::trace(&project.repo, history, &old, run.window, &project.cache, progress);
            project.cache.save();
            let traces: FxHashMap<_, _> = old.into_iter().zip(traces).collect();
            let evidence = |node| evidence::from_trace(history, replayed, node, run.window, traces.get(&node));
            nodes.into_par_iter().map(|node| maker.row(node, evidence(node))).collect()
        };
        let mut rows = rows();
        let mut reverts = replayed.reverts.clone();
        attach_reverts(&mut rows, &mut reverts);
        Ok(Measured { run: run.clone(), rows, reverts })
    }

    fn describe(&self, replayed: &Replayed, options: &Options, extras: &Extras) -> Run {
        let (project, history) = (self.project, &self.history);
        let hints: FxHashSet<_> = self.attributions.iter().flat_map(|attribution| &attribution.hints).collect();
        let sides = replayed.changes.iter().flat_map(|change| change.net.sides());
        let oversized: FxHashSet<_> =
            sides.filter(|side| side.content == Content::TooLarge).map(|side| &side.path).collect();
        let is_incomplete = |node: &NodeIndex| {
            !history.nodes[*node].is_cut && replayed.changes[*node].all().any(|change| change.gap().is_some())
        };
        Run {
            format: FORMAT,
            tip: project.tip.id,
            as_of: history.as_of,
            url: project.url.clone(),
            preset: options.preset,
            window: project.window,
            lookback: project.lookback,
            paths: options.paths.iter().map(|path| path.as_str().into()).collect(),
            sample: extras.sample.map(|sample| sample.to_string().as_str().into()),
            filters: extras.filters.iter().map(|filter| filter.as_str().into()).collect(),
            is_cut_short: history.is_cut_short(&project.repo),
            incomplete_commits: (0..history.nodes.len()).filter(is_incomplete).count() as u32,
            unreadable_settings: (project.unreadable_settings + replayed.unreadable_attributes) as u32,
            oversized_files: oversized.len() as u32,
            repaired_dates: history.repaired_dates as u32,
            skipped_notes: self.notes.skipped as u32,
            unknown_markers: hints.len() as u32,
        }
    }
}

/// Tells each row which reverts undo it, and each revert its original's role. Call it again when either changes.
pub(crate) fn attach_reverts(rows: &mut [Row], reverts: &mut [Revert]) {
    let mut by_original: FxHashMap<_, Vec<usize>> = FxHashMap::default();
    for (index, revert) in reverts.iter().enumerate().rev() {
        revert.undone.iter().for_each(|&original| by_original.entry(original).or_default().push(index));
    }
    for row in rows {
        let Some(indices) = by_original.get(&row.commit) else { continue };
        for &index in indices {
            reverts[index].reverted_role =
                reverts[index].reverted_role.filter(|_| reverts[index].reverts != row.commit).or(Some(row.role));
        }
        let counted = indices.iter().map(|&index| &reverts[index]).filter(|revert| revert.counts());
        let entry = |revert: &Revert| RevertedBy {
            by: revert.commit,
            seconds: revert.landed_at.since(row.landed_at),
            reason: revert.reason,
        };
        row.reverts = counted.map(entry).collect();
    }
}
