//! One commit as the script takes it. `templates/script/types.d.ts` describes the same fields.

use std::collections::{BTreeMap, HashMap};
use std::ops::Not;

use git_rework_core::model::time::DAY;
use git_rework_core::model::words::age;
use git_rework_core::model::{Cause, Correction, Loss, Name, ObjectId, Row, hours};
use serde::Serialize;

use super::links::cohort_id;
use crate::render::terminal::inert;

const SUBJECT_CHARACTERS: usize = 240;

/// What commits repeat is written once, and they give its position.
#[derive(Default, Serialize)]
pub struct Shared {
    paths: Vec<String>,
    others: Vec<Other>,
    #[serde(skip)]
    path_positions: HashMap<Name, usize>,
    #[serde(skip)]
    other_positions: HashMap<ObjectId, usize>,
}

/// The id and the subject of a commit that removed lines or corrected something.
#[derive(Serialize)]
struct Other(ObjectId, String);

impl Shared {
    fn path(&mut self, path: &Name) -> usize {
        *self.path_positions.entry(path.clone()).or_insert_with(|| {
            self.paths.push(inert(path));
            self.paths.len() - 1
        })
    }

    pub fn other(&mut self, id: ObjectId, subject: &str) -> usize {
        *self.other_positions.entry(id).or_insert_with(|| {
            self.others
                .push(Other(id, clipped(subject, SUBJECT_CHARACTERS)));
            self.others.len() - 1
        })
    }

    pub fn position_of_other(&self, id: ObjectId) -> Option<usize> {
        self.other_positions.get(&id).copied()
    }
}

/// Text as it is shown: harmless, and ending in a mark if it was cut.
pub fn clipped(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => inert(&text[..end]) + "…",
        None => inert(text),
    }
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Measured,
    /// Measured, and in the digest.
    Due,
    /// Its counts are those so far.
    Young,
}

impl Stage {
    /// Under a window of so many days. `None` for a commit that has nothing to show.
    pub fn of(row: &Row, days: u32) -> Option<Self> {
        if counts(row, days).is_some() {
            Some(Self::Measured)
        } else {
            (!row.is_window_over() && row.lines() > 0).then_some(Self::Young)
        }
    }
}

fn counts(row: &Row, days: u32) -> Option<(u32, u32)> {
    if days == row.run.window {
        row.counts()
    } else {
        row.counts_within(days)
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ListedCommit {
    id: ObjectId,
    subject: String,
    repository: usize,
    cohort: &'static str,
    pub stage: Stage,
    pub landed: i64,
    pub added: u32,
    pub lost: u32,
    /// The position of a path, and the lines written there.
    files: Vec<(usize, u32)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    removers: Vec<Remover>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    corrections: Vec<ListedCorrection>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    agents: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub models: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hot_spot: Option<String>,
    #[serde(skip_serializing_if = "Not::not")]
    changes_instructions: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    redone_because: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Remover {
    by: usize,
    age: String,
    #[serde(skip_serializing_if = "Not::not")]
    is_late: bool,
    /// The positions of a path and of a cause, and the lines.
    losses: Vec<(usize, usize, u32)>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ListedCorrection {
    by: usize,
    age: String,
    verb: &'static str,
    evidence: &'static str,
    #[serde(skip_serializing_if = "Not::not")]
    is_late: bool,
    #[serde(skip_serializing_if = "Not::not")]
    is_silent: bool,
}

/// Lists the rows of one repository.
pub struct Lister<'a> {
    pub shared: &'a mut Shared,
    pub repository: usize,
    /// The window of the page's answer, which may be shorter than that of the rows.
    pub days: u32,
}

impl Lister<'_> {
    pub fn list(&mut self, row: &Row, stage: Stage) -> ListedCommit {
        let losses = row.losses_so_far();
        let (added, lost) = counts(row, self.days).unwrap_or_else(|| {
            let lines = losses.iter().map(|loss| loss.lines);
            (row.lines(), lines.fold(0, u32::saturating_add))
        });

        // A file stands under its last name, as on the report's map.
        let mut positions = HashMap::new();
        let mut files: BTreeMap<usize, u32> = BTreeMap::new();
        for file in row.files.iter().filter(|file| file.added > 0) {
            let position = self.shared.path(file.current_path());
            positions.insert(&file.path, position);
            let lines = files.entry(position).or_default();
            *lines = lines.saturating_add(file.added);
        }
        let removers = losses
            .chunk_by(|a, b| a.by == b.by)
            .map(|losses| self.remover(losses, &positions))
            .collect();
        let corrections = row.corrections.iter().flatten();
        ListedCommit {
            id: row.commit,
            subject: clipped(&row.subject, SUBJECT_CHARACTERS),
            repository: self.repository,
            cohort: cohort_id(row.cohort()),
            stage,
            landed: row.landed_at.seconds(),
            added,
            lost,
            files: files.into_iter().collect(),
            removers,
            corrections: corrections.map(|own| self.correction(own)).collect(),
            agents: row.agents.iter().map(|agent| inert(agent)).collect(),
            models: row.models.iter().map(|model| inert(model)).collect(),
            cost: cost_of(row),
            hot_spot: None,
            changes_instructions: !row.instruction_files.is_empty(),
            redone_because: row.redone_because.as_deref().map(inert),
        }
    }

    /// `losses` are all to one commit, and there is at least one.
    fn remover(&mut self, losses: &[Loss], positions: &HashMap<&Name, usize>) -> Remover {
        let mut sums: BTreeMap<(usize, Cause), u32> = BTreeMap::new();
        for loss in losses {
            let path = match positions.get(&loss.path) {
                Some(&position) => position,
                None => self.shared.path(&loss.path),
            };
            let lines = sums.entry((path, loss.cause)).or_default();
            *lines = lines.saturating_add(loss.lines);
        }
        let first = &losses[0];
        Remover {
            by: self.shared.other(first.by, &first.subject),
            age: age(hours(first.seconds)),
            is_late: self.is_late(first.seconds),
            losses: sums
                .into_iter()
                .map(|((path, cause), lines)| (path, cause as usize, lines))
                .collect(),
        }
    }

    fn correction(&mut self, correction: &Correction) -> ListedCorrection {
        ListedCorrection {
            by: self.shared.other(correction.by, &correction.subject),
            age: age(hours(correction.seconds)),
            verb: correction.kind.verb(correction.said, correction.partial),
            evidence: correction.evidence.meaning(),
            is_late: self.is_late(correction.seconds),
            is_silent: !correction.said,
        }
    }

    fn is_late(&self, seconds: i64) -> bool {
        seconds > i64::from(self.days) * DAY
    }
}

/// The part of its conversations' cost that falls to a commit, if all of it is known.
fn cost_of(row: &Row) -> Option<f64> {
    let shares = row.transcripts.as_deref().filter(|own| !own.is_empty())?;
    shares.iter().map(|share| share.cost_usd).sum()
}
