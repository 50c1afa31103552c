//! `--labels`: a CSV of commits and roles that overrides detection.

use std::path::{Path, PathBuf};

use crate::findings::Finding;
use crate::rows::Row;
use crate::typed_file::{self, Sheet};
use crate::{Error, ObjectId, Result, Role};

const SHORTEST_ID: usize = 4;
const IDS_NAMED: usize = 5;
const LOST_ZEROS: &str = "A spreadsheet drops an id's leading zeros unless its column is text.";

#[derive(Debug)]
struct Label {
    line: u64,
    /// Lower-case hexadecimal, perhaps only the start of an id.
    digits: String,
    role: Role,
}

#[derive(Debug)]
pub(crate) struct Labels {
    path: PathBuf,
    labels: Vec<Label>,
}

impl Labels {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(path, &typed_file::read(path)?)
    }

    pub fn parse(path: &Path, text: &str) -> Result<Self> {
        let sheet = Sheet::parse(path, text, &["commit", "role"])?;
        let mut labels = Vec::new();
        for record in sheet.records() {
            let (id, role) = (record.get("commit"), record.get("role"));
            let role = match &*typed_file::keyword(role) {
                // A sample that has been read only in part.
                "" => continue,
                "agent" => Role::AgentAssisted,
                "unmarked" | "person" => Role::Human,
                known => known.parse().map_err(|_| {
                    record
                        .error(format!("{role:?} is not a role"), "Write agent-authored, agent-assisted, bot or human.")
                })?,
            };
            if id.len() < SHORTEST_ID || !id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
                return Err(record.error(
                    format!("{id:?} is not a commit id"),
                    "Give at least four of its digits. If a spreadsheet made a number of it, format the column as text.",
                ));
            }
            labels.push(Label { line: record.line, digits: id.to_ascii_lowercase(), role });
        }
        Ok(Self { path: path.to_owned(), labels })
    }

    /// Overrides roles. `other_commits` finds the commits, rows or not, whose id starts with some digits.
    pub fn apply(&self, rows: &mut [Row], other_commits: impl Fn(&str) -> Vec<ObjectId>) -> Result<()> {
        let unknown = self.relabel(rows, other_commits)?;
        if unknown.is_empty() {
            return Ok(());
        }
        Err(Error::new(
            format!("{}: no commit is known as {}", self.path.display(), listed(&unknown)),
            format!("Correct or remove those lines. {LOST_ZEROS}"),
        ))
    }

    /// Saved rows cannot tell a wrong id from a commit outside their lookback, so such labels are only named.
    pub fn apply_to_saved(&self, rows: &mut [Row]) -> Result<Option<Finding>> {
        let unknown = self.relabel(rows, |_| Vec::new())?;
        Ok((!unknown.is_empty()).then(|| {
            let (file, message) =
                (self.path.file_name().unwrap_or_default(), format!("no saved row is {}", listed(&unknown)));
            Finding::advice(
                &(*file.to_string_lossy()).into(),
                "unused-labels",
                message,
                format!("Check those ids. {LOST_ZEROS}"),
            )
        }))
    }

    /// Returns the labels that name no commit.
    fn relabel(&self, rows: &mut [Row], other_commits: impl Fn(&str) -> Vec<ObjectId>) -> Result<Vec<&Label>> {
        let mut ids: Vec<_> = rows.iter().enumerate().map(|(index, row)| (row.commit.to_string(), index)).collect();
        ids.sort_unstable();
        let mut labelled: Vec<Option<&Label>> = vec![None; rows.len()];
        let mut unknown = Vec::new();
        for label in &self.labels {
            let from = &ids[ids.partition_point(|(id, _)| *id < label.digits)..];
            let found = &from[..from.partition_point(|(id, _)| id.starts_with(&label.digits))];
            let complain = |cause: String, remedy| Err(typed_file::error_at(&self.path, label.line, cause, remedy));
            match found {
                [] if other_commits(&label.digits).is_empty() => unknown.push(label),
                [] => {}
                [(_, index)] => {
                    if let Some(earlier) = labelled[*index].replace(label).filter(|earlier| earlier.role != label.role)
                    {
                        let cause = format!(
                            "{} is {} here but {} on line {}",
                            label.digits, label.role, earlier.role, earlier.line
                        );
                        return complain(cause, "Keep one of the two.");
                    }
                    rows[*index].relabel(label.role);
                }
                [(first, _), (second, _), ..] => {
                    let cause = format!("{} is ambiguous: it starts both {first} and {second}", label.digits);
                    return complain(cause, "Give more digits.");
                }
            }
        }
        Ok(unknown)
    }
}

fn listed(labels: &[&Label]) -> String {
    let named: Vec<_> =
        labels.iter().take(IDS_NAMED).map(|label| format!("{} (line {})", label.digits, label.line)).collect();
    let more = labels.len().checked_sub(IDS_NAMED + 1).map(|more| format!(" and {} more", more + 1));
    named.join(", ") + &more.unwrap_or_default()
}
