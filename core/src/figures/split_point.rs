//! Finds the moment that `--split-at` names.

use crate::model::{Error, Result, Time};
use crate::pipeline::{Dataset, Origin};

/// Fewer digits may be a year, or match by chance.
const SHORTEST_ID: usize = 6;

/// A date, or else when a commit landed. Saved rows know commits by their id alone.
pub fn find(dataset: &Dataset, name: &str) -> Result<Time> {
    let name = name.trim();
    // An id of eight digits can read as a date too.
    let mut landings = landings_by_id(dataset, name);
    if landings.is_empty() {
        if let Ok(date) = name.parse() {
            return Ok(date);
        }
        landings = dataset
            .origins
            .iter()
            .filter_map(|origin| landing_by_revision(dataset, origin, name))
            .collect();
    }
    landings.dedup();
    match landings[..] {
        [landing] => Ok(landing),
        [] => Err(Error::input(
            format!("{name:?} is neither a date nor a commit of the analysed history"),
            "Give a date such as 2026-03-01, or an id that `git rework commits` lists.",
        )),
        _ => Err(Error::input(
            format!("{name:?} names more than one commit"),
            "Give more digits of the id, or a date such as 2026-03-01.",
        )),
    }
}

/// Whether it can only be meant as a date, as `01/02/2026`. A tag may be called `1.2.3`.
pub fn is_written_as_date(name: &str) -> bool {
    let parts: Vec<_> = name.trim().split(['/', '-', '.']).collect();
    let is_numeric = parts.iter().all(|part| part.parse::<u16>().is_ok());
    matches!(parts[..], [_, _, last] if is_numeric && (last.len() == 4 || !name.contains('.')))
}

fn landings_by_id(dataset: &Dataset, digits: &str) -> Vec<Time> {
    if digits.len() < SHORTEST_ID || !digits.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Vec::new();
    }
    let digits = digits.to_ascii_lowercase();
    let rows = dataset
        .rows
        .iter()
        .filter(|row| row.commit.to_string().starts_with(&digits));
    rows.map(|row| row.landed_at).collect()
}

/// A commit that has no row, such as a merge, stands at its committer date.
fn landing_by_revision(dataset: &Dataset, origin: &Origin, revision: &str) -> Option<Time> {
    let repo = origin.open()?;
    let id = repo.find_commit(revision)?;
    match dataset.rows.iter().find(|row| row.commit == id) {
        Some(row) => Some(row.landed_at),
        None => repo
            .read(|reader| reader.commit(id))
            .ok()
            .map(|commit| commit.date),
    }
}
