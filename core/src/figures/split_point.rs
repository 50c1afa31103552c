//! Finds the moment that `--split-at` names.

use crate::model::{Error, Result, Row, Time};
use crate::pipeline::{Origin, Pool};

/// Fewer digits may be a year, or match by chance.
const SHORTEST_ID: usize = 6;

/// A date, or else when a commit landed. Saved rows know commits by their id alone.
pub fn find(pool: &dyn Pool, name: &str) -> Result<Time> {
    let name = name.trim();
    // An id of eight digits can read as a date too.
    let mut landings = landings_by_id(pool, name)?;
    if landings.is_empty() {
        if let Ok(date) = name.parse() {
            return Ok(date);
        }
        for origin in pool.origins() {
            landings.extend(landing_by_revision(pool, origin, name)?);
        }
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

fn landings_by_id(pool: &dyn Pool, digits: &str) -> Result<Vec<Time>> {
    if digits.len() < SHORTEST_ID || !digits.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Ok(Vec::new());
    }
    let digits = digits.to_ascii_lowercase();
    landings(pool, |row| row.commit.to_string().starts_with(&digits))
}

/// A commit that has no row, such as a merge, stands at its committer date.
fn landing_by_revision(pool: &dyn Pool, origin: &Origin, revision: &str) -> Result<Option<Time>> {
    let Some(repo) = origin.open() else {
        return Ok(None);
    };
    let Some(id) = repo.find_commit(revision) else {
        return Ok(None);
    };
    let of_row = landings(pool, |row| row.commit == id)?.pop();
    Ok(of_row.or_else(|| Some(repo.read(|reader| reader.commit(id)).ok()?.date)))
}

fn landings(pool: &dyn Pool, is_meant: impl Fn(&Row) -> bool) -> Result<Vec<Time>> {
    let mut landings = Vec::new();
    pool.each_repository(&mut |rows| {
        let meant = rows.iter().filter(|row| is_meant(row));
        landings.extend(meant.map(|row| row.landed_at));
    })?;
    Ok(landings)
}
