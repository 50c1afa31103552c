//! `--labels`: a CSV of commits and roles that overrides detection.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::{Error, Finding, FindingKind, ObjectId, Result, Role, Row};
use crate::repo::typed_file::{self, Sheet};

const SHORTEST_ID: usize = 4;
const IDS_NAMED: usize = 5;
const IDS_COUNTED: usize = 1000;
const LOST_ZEROS: &str = "A spreadsheet drops an id's leading zeros unless its column is text.";

#[derive(Debug)]
struct Label {
    line: u64,
    /// Lower-case hexadecimal, perhaps only the start of an id.
    digits: String,
    role: Role,
}

/// A labels file. One file serves all repositories of a run, so it is verified after the last.
#[derive(Debug)]
pub struct Labels {
    path: PathBuf,
    labels: Vec<Label>,
    /// By label: the commits that it has been found to name.
    named: Mutex<Vec<NamedCommits>>,
}

/// The commits that one label names. Two are enough to refuse it as ambiguous.
#[derive(Clone, Debug, Default)]
struct NamedCommits(Vec<ObjectId>);

impl NamedCommits {
    fn insert(&mut self, commit: ObjectId) {
        if self.0.len() < 2 && !self.0.contains(&commit) {
            self.0.reserve_exact(1);
            self.0.push(commit);
            self.0.sort_unstable();
        }
    }
}

/// A commit that a label names.
pub(super) struct Labelled {
    pub position: usize,
    pub role: Role,
}

impl Labels {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(path, &typed_file::read(path)?)
    }

    pub(crate) fn parse(path: &Path, text: &str) -> Result<Self> {
        let sheet = Sheet::parse(path, text, &["commit", "role"])?;
        let mut labels = Vec::new();
        for record in sheet.records() {
            let id = record.get("commit");
            let typed = record.get("role");
            let role = match &*typed_file::keyword(typed) {
                // A sample that has been read only in part.
                "" => continue,
                "agent" => Role::AgentAssisted,
                "unmarked" | "person" => Role::Human,
                known => known.parse().map_err(|_| {
                    let remedy = "Write agent-authored, agent-assisted, bot or human.";
                    record.error(format!("{typed:?} is not a role"), remedy)
                })?,
            };
            if id.len() < SHORTEST_ID || !id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
                return Err(record.error(
                    format!("{id:?} is not a commit id"),
                    "Give at least four of its digits. If a spreadsheet made a number of it, \
                     format the column as text.",
                ));
            }
            labels.push(Label {
                line: record.line,
                digits: id.to_ascii_lowercase(),
                role,
            });
        }
        let named = Mutex::new(vec![NamedCommits::default(); labels.len()]);
        Ok(Self {
            path: path.to_owned(),
            labels,
            named,
        })
    }

    /// Those of `commits` that have a label.
    pub(super) fn among(&self, commits: &[ObjectId]) -> Vec<Labelled> {
        let mut ids: Vec<_> = commits.iter().map(ObjectId::to_string).zip(0..).collect();
        ids.sort_unstable();
        let mut labelled = Vec::new();
        for (label, named) in self.labels.iter().zip(self.named().iter_mut()) {
            let from = &ids[ids.partition_point(|(id, _)| *id < label.digits)..];
            let starting = from
                .iter()
                .take_while(|(id, _)| id.starts_with(&label.digits));
            for &(_, position) in starting.take(2) {
                named.insert(commits[position]);
                labelled.push(Labelled {
                    position,
                    role: label.role,
                });
            }
        }
        labelled
    }

    /// Fails unless each label names one commit, and no commit has two roles.
    ///
    /// `exists` tells whether some commit outside the lookback starts with these digits.
    pub fn verify(&self, exists: impl Fn(&str) -> bool) -> Result<()> {
        let mut asked = FxHashSet::default();
        let mut unused = self.unused()?;
        unused.retain(|label| asked.insert(&label.digits));
        // A search that finds nothing is slow, so it stops at as many as an error can count.
        let unknown = unused.into_iter().filter(|label| !exists(&label.digits));
        let unknown: Vec<_> = unknown.take(IDS_COUNTED + 1).collect();
        if unknown.is_empty() {
            return Ok(());
        }
        Err(Error::input(
            format!(
                "{}: no commit is known as {}",
                self.path.display(),
                listed(&unknown)
            ),
            format!("Correct or remove those lines. {LOST_ZEROS}"),
        ))
    }

    /// Saved rows cannot tell a wrong id from an older commit, so such labels are only named.
    pub fn apply_to_saved(&self, rows: &mut [Row]) -> Result<Option<Finding>> {
        let commits: Vec<_> = rows.iter().map(|row| row.commit).collect();
        for labelled in self.among(&commits) {
            rows[labelled.position].relabel(labelled.role);
        }
        let unknown = self.unused()?;
        let file = self.path.file_name().unwrap_or_default().to_string_lossy();
        Ok((!unknown.is_empty()).then(|| {
            Finding::new(
                &(*file).into(),
                FindingKind::UnusedLabels,
                format!("no saved row is {}", listed(&unknown)),
                format!("Check those ids. {LOST_ZEROS}"),
            )
        }))
    }

    /// The labels that have named no commit. Fails on one that is ambiguous or contradicted.
    fn unused(&self) -> Result<Vec<&Label>> {
        let mut unused = Vec::new();
        let mut by_commit: FxHashMap<ObjectId, &Label> = FxHashMap::default();
        for (label, named) in self.labels.iter().zip(self.named().iter()) {
            let Label { line, digits, role } = label;
            let mut commits = named.0.iter();
            let Some(&commit) = commits.next() else {
                unused.push(label);
                continue;
            };
            if let Some(second) = commits.next() {
                let cause = format!("{digits} is ambiguous: it starts both {commit} and {second}");
                return Err(typed_file::error_at(
                    &self.path,
                    *line,
                    cause,
                    "Give more digits.",
                ));
            }
            if let Some(earlier) = by_commit.insert(commit, label)
                && earlier.role != *role
            {
                let cause = format!(
                    "{digits} is {role} here but {} on line {}",
                    earlier.role, earlier.line
                );
                return Err(typed_file::error_at(
                    &self.path,
                    *line,
                    cause,
                    "Keep one of the two.",
                ));
            }
        }
        Ok(unused)
    }

    fn named(&self) -> MutexGuard<'_, Vec<NamedCommits>> {
        self.named.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn listed(labels: &[&Label]) -> String {
    let named: Vec<_> = labels
        .iter()
        .take(IDS_NAMED)
        .map(|label| format!("{} (line {})", label.digits, label.line))
        .collect();
    match labels.len().saturating_sub(IDS_NAMED) {
        0 => named.join(", "),
        _ if labels.len() > IDS_COUNTED => format!("{} and many more", named.join(", ")),
        more => format!("{} and {more} more", named.join(", ")),
    }
}
