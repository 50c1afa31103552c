//! Keeps a repository's latest rows, so that the next question about it need not replay anything.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::annotate::Sources;
use super::measure::{Measured, Request};
use crate::model::{FixLink, ObjectId, Revert, Row, Run, Time};
use crate::repo::cache::Key;
use crate::repo::project::Project;

/// The cache's place for the rows of one run.
pub(super) struct Memo<'a> {
    project: &'a Project,
    /// All that the rows depend on.
    inputs: Key,
}

#[derive(Serialize, Deserialize)]
struct Remembered<R> {
    inputs: Key,
    run: Arc<Run>,
    rows: Vec<R>,
    reverts: Vec<Revert>,
    /// By revert. A revert's printed form leaves it out.
    undone: Vec<Vec<ObjectId>>,
    fixes: Vec<FixLink>,
}

impl<'a> Memo<'a> {
    /// `None` unless the rows would follow from the repository and its settings alone.
    pub fn of(project: &'a Project, sources: &Sources, request: &Request) -> Option<Self> {
        let now = Time::now();
        let is_plain = sources.annotators.is_empty()
            && sources.labels.is_none()
            && request.selection.takes_all()
            && request.sample.is_none()
            && !request.point_to_lines
            && !project.reads_pulls
            && project.as_of.is_none_or(|as_of| as_of < now.minus_days(1));
        (is_plain && project.cache.is_on()).then(|| {
            let Project { repo, config, .. } = project;
            let state = (repo.stamp(), project.tip.id, project.is_rev_given);
            let periods = (project.window, project.lookback, project.as_of);
            let settings = (config.digest, project.preset, &project.paths);
            // Whether a commit's date is absurd depends on today's.
            let inputs = Key::of(&(&project.name, state, periods, settings, now.date()));
            Self { project, inputs }
        })
    }

    pub fn recall(&self) -> Option<Measured> {
        let cache = &self.project.cache;
        // It starts with its inputs, so a stale one is not read any further.
        cache.get(place()).filter(|inputs| self.inputs == *inputs)?;
        let mut kept: Remembered<Row> = cache.get(place())?;
        for row in &mut kept.rows {
            row.run = kept.run.clone();
        }
        for (revert, undone) in kept.reverts.iter_mut().zip(kept.undone) {
            revert.undone = undone;
        }
        cache.save();
        Some(Measured {
            name: self.project.name.clone(),
            run: kept.run,
            rows: kept.rows,
            reverts: kept.reverts,
            findings: Vec::new(),
            fixes: kept.fixes,
            git_dir: self.project.repo.common_dir().to_owned(),
        })
    }

    pub fn keep(&self, measured: &Measured) {
        let Measured { run, reverts, .. } = measured;
        // What is missing today may be fetched tomorrow.
        let is_whole = run.incomplete_commits == 0
            && run.unreadable_settings == 0
            && run.workflow.unreadable_commit.is_none();
        if !is_whole || !measured.findings.is_empty() {
            return;
        }
        let remembered = Remembered {
            inputs: self.inputs,
            run: run.clone(),
            rows: measured.rows.iter().map(Row::stored).collect(),
            reverts: reverts.clone(),
            undone: reverts.iter().map(|revert| revert.undone.clone()).collect(),
            fixes: measured.fixes.clone(),
        };
        self.project.cache.put(place(), &remembered);
    }
}

/// There is one, so that the rows of earlier tips do not pile up.
fn place() -> Key {
    Key::of(&"latest rows")
}
