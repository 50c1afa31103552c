//! The story of a file or folder: who changed it, what that lost, and what had to be corrected.

mod corrections;
mod files;
mod place;

use std::collections::{BTreeMap, BTreeSet};

use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

pub(super) use self::corrections::CorrectionIndex;
pub use self::corrections::{Origin, PathCorrection};
pub(super) use self::files::{FileIndex, Touch, commits_among};
pub(super) use self::place::candidates;
use crate::model::time::month_name;
use crate::model::{
    Cause, Cohort, CommitKind, Finding, LineCount, Name, ObjectId, Result, Role, Row, SCHEMA,
    Status, Time, finding,
};
use crate::pipeline::{Annotated, Measured, Request};

/// Why a file or folder keeps changing. Its counts are of lines written in it.
#[derive(Clone, Debug, Serialize)]
pub struct Story {
    pub schema: u32,
    pub repository: Name,
    /// From the repository's top, under its newest name. The top itself is `.`.
    pub path: String,
    pub is_folder: bool,
    /// Other paths at which its files stood inside the lookback.
    pub earlier_paths: BTreeSet<String>,
    pub as_of: Time,
    pub window: u32,
    pub lookback: u32,
    /// The roles to which it is limited. Empty means all.
    pub roles: Vec<Role>,
    /// Of the commits whose window is over.
    pub lines: LineCount,
    /// The same for the whole repository.
    pub repository_lines: LineCount,
    pub lost_by_cause: BTreeMap<Cause, u64>,
    /// By month of landing, oldest first. Months without a commit are left out.
    pub trend: Vec<Month>,
    pub cohorts: Vec<CohortStory>,
    /// Newest first.
    pub corrections: Vec<PathCorrection>,
    /// Newest first.
    pub commits: Vec<PathCommit>,
    pub findings: Vec<Finding>,
}

/// One month of a story.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Month {
    pub month: String,
    pub commits: usize,
    pub lines: LineCount,
    /// Those that landed in it.
    pub corrections: usize,
}

/// One cohort's part in a story.
#[derive(Clone, Debug, Serialize)]
pub struct CohortStory {
    pub cohort: Cohort,
    pub commits: usize,
    pub lines: LineCount,
    /// How many corrections of its commits each cohort made.
    pub corrected_by: BTreeMap<Cohort, usize>,
}

/// One commit's part in a story.
#[derive(Clone, Debug, Serialize)]
pub struct PathCommit {
    pub commit: ObjectId,
    pub subject: String,
    pub cohort: Cohort,
    pub landed_at: Time,
    pub kind: Option<CommitKind>,
    pub status: Status,
    /// `None` if it is unmeasurable.
    pub added: Option<u32>,
    /// `None` if it is unmeasurable or too young.
    pub lost: Option<u32>,
}

impl Story {
    /// The story of the first of `paths` that is at the tip or was changed inside the lookback.
    pub(super) fn of(
        annotated: &Annotated<'_>,
        paths: &[String],
        roles: &[Role],
    ) -> Result<Option<Self>> {
        let index = FileIndex::of(&annotated.history, &annotated.replayed().changes);
        let mut places = paths.iter();
        let Some(place) = places.find_map(|path| place::find(annotated.project, &index, path))
        else {
            return Ok(None);
        };
        let touches = index.following(index.paths().filter(|path| place.holds(path)));
        let mut request = Request::default();
        request.selection.roles = roles.to_vec();
        let measured = Measured::of(annotated, &request)?;
        let rows: FxHashMap<_, _> = measured.rows.iter().map(|row| (row.commit, row)).collect();
        let mut commits = Vec::new();
        let mut lost_by_cause = BTreeMap::new();
        for own in commits_among(&touches) {
            let id = annotated.history.nodes[own[0].node].commit.id;
            if let Some(row) = rows.get(&id) {
                commits.push(PathCommit::of(row, own, &mut lost_by_cause));
            }
        }
        let mut corrections = CorrectionIndex::of(annotated).among(&touches);
        if !roles.is_empty() {
            corrections.retain_mut(|correction| {
                let origins = &mut correction.origins;
                origins.retain(|origin| rows.contains_key(&origin.commit.commit));
                !origins.is_empty()
            });
        }
        let names = touches.iter().map(|touch| touch.file.old_path());
        let earlier = names.filter(|name| !place.holds(name));
        let project = annotated.project;
        Ok(Some(Self {
            schema: SCHEMA,
            repository: project.name.clone(),
            earlier_paths: earlier.map(ToString::to_string).collect(),
            path: place.name(),
            is_folder: place.is_folder,
            as_of: annotated.history.as_of,
            window: project.window,
            lookback: project.lookback,
            roles: roles.to_vec(),
            lines: line_count(&commits),
            repository_lines: LineCount::of(&measured.rows),
            lost_by_cause,
            trend: trend(&commits, &corrections),
            cohorts: cohorts(&commits, &corrections),
            corrections,
            commits,
            findings: finding::of_run(&project.name, &measured.run, &measured.rows),
        }))
    }
}

impl PathCommit {
    /// Adds its lost lines to `by_cause`.
    fn of(row: &Row, own: &[Touch<'_>], by_cause: &mut BTreeMap<Cause, u64>) -> Self {
        let paths = own.iter().map(|touch| touch.file.path().to_str_lossy());
        let paths: FxHashSet<_> = paths.collect();
        let files = row.files.iter().filter(|file| paths.contains(&*file.path));
        let added = files.map(|file| file.added).sum();
        let mut lost = 0;
        for loss in row.losses_in_window() {
            if paths.contains(&*loss.path) {
                lost += loss.lines;
                *by_cause.entry(loss.cause).or_default() += u64::from(loss.lines);
            }
        }
        Self {
            commit: row.commit,
            subject: row.subject().to_owned(),
            cohort: row.cohort(),
            landed_at: row.landed_at,
            kind: row.kind,
            status: row.status,
            added: (row.status != Status::Unmeasurable).then_some(added),
            lost: matches!(row.status, Status::Measured | Status::NoLines).then_some(lost),
        }
    }

    fn add_to(&self, count: &mut LineCount) {
        if let (Some(added @ 1..), Some(lost)) = (self.added, self.lost) {
            count.add(added, lost);
        }
    }
}

fn line_count<'a>(commits: impl IntoIterator<Item = &'a PathCommit>) -> LineCount {
    let mut count = LineCount::default();
    for commit in commits {
        commit.add_to(&mut count);
    }
    count
}

fn trend(commits: &[PathCommit], corrections: &[PathCorrection]) -> Vec<Month> {
    let mut months = BTreeMap::new();
    for commit in commits {
        let month = month_of(&mut months, commit.landed_at);
        month.commits += 1;
        commit.add_to(&mut month.lines);
    }
    for landed_at in corrections.iter().filter_map(|it| it.by.landed_at) {
        month_of(&mut months, landed_at).corrections += 1;
    }
    months.into_values().collect()
}

fn month_of(months: &mut BTreeMap<String, Month>, moment: Time) -> &mut Month {
    let name = month_name(moment.month());
    months.entry(name.clone()).or_insert_with(|| Month {
        month: name,
        ..Month::default()
    })
}

fn cohorts(commits: &[PathCommit], corrections: &[PathCorrection]) -> Vec<CohortStory> {
    let mut stories = Vec::new();
    for cohort in Cohort::ALL {
        let own = commits.iter().filter(|commit| commit.cohort == cohort);
        let mut corrected_by = BTreeMap::from(Cohort::ALL.map(|corrector| (corrector, 0)));
        for correction in corrections {
            let mut origins = correction.origins.iter();
            if origins.any(|origin| origin.commit.cohort == Some(cohort))
                && let Some(corrector) = correction.by.cohort
            {
                *corrected_by.entry(corrector).or_default() += 1;
            }
        }
        stories.push(CohortStory {
            cohort,
            commits: own.clone().count(),
            lines: line_count(own),
            corrected_by,
        });
    }
    stories.retain(|story| story.commits > 0);
    stories
}
