//! `--labels`: a CSV of commits and roles that overrides detection.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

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
    digits: Box<str>,
    role: Role,
}

/// A labels file. One file serves all repositories of a run, so it is verified after the last.
#[derive(Debug)]
pub struct Labels {
    path: PathBuf,
    /// By their digits. Of lines that say the same, only the first.
    labels: Vec<Label>,
    /// The numbers of digits that occur.
    lengths: BTreeSet<usize>,
    /// By a label's position: the commits that it has been found to name.
    named: Mutex<FxHashMap<usize, NamedCommits>>,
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
                digits: id.to_ascii_lowercase().into(),
                role,
            });
        }
        labels
            .sort_unstable_by(|a, b| (&a.digits, a.role, a.line).cmp(&(&b.digits, b.role, b.line)));
        labels.dedup_by(|a, b| a.digits == b.digits && a.role == b.role);
        let mut lengths = BTreeSet::new();
        lengths.extend(labels.iter().map(|label| label.digits.len()));
        Ok(Self {
            path: path.to_owned(),
            labels,
            lengths,
            named: Mutex::default(),
        })
    }

    /// Those of `commits` that have a label.
    pub(super) fn among(&self, commits: &[ObjectId]) -> Vec<Labelled> {
        let mut labelled = Vec::new();
        for (position, &commit) in commits.iter().enumerate() {
            let id = commit.to_string();
            for &length in self.lengths.range(..=id.len()) {
                for index in self.positions_of(&id[..length]) {
                    self.named().entry(index).or_default().insert(commit);
                    let role = self.labels[index].role;
                    labelled.push(Labelled { position, role });
                }
            }
        }
        labelled
    }

    fn positions_of(&self, digits: &str) -> impl Iterator<Item = usize> {
        let first = self.labels.partition_point(|label| *label.digits < *digits);
        (first..self.labels.len()).take_while(move |&index| *self.labels[index].digits == *digits)
    }

    /// Fails unless each label names one commit, and no commit has two roles.
    ///
    /// `exists` tells whether some commit outside the lookback starts with these digits.
    pub fn verify(&self, exists: impl Fn(&str) -> bool) -> Result<()> {
        let unused = self.unused()?;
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

    /// Overrides the roles of some saved rows.
    pub fn apply_to_saved(&self, rows: &mut [Row]) {
        let commits: Vec<_> = rows.iter().map(|row| row.commit).collect();
        for labelled in self.among(&commits) {
            rows[labelled.position].relabel(labelled.role);
        }
    }

    /// Like [`Self::verify`], after the last saved rows. Those cannot tell a wrong id from an older
    /// commit, so such labels are only named.
    pub fn verify_saved(&self) -> Result<Option<Finding>> {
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
        let named = self.named();
        let mut by_line: Vec<_> = self.labels.iter().enumerate().collect();
        by_line.sort_unstable_by_key(|(_, label)| label.line);
        for (index, label) in by_line {
            let Label { line, digits, role } = label;
            let mut commits = named.get(&index).into_iter().flat_map(|named| &named.0);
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

    fn named(&self) -> MutexGuard<'_, FxHashMap<usize, NamedCommits>> {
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
