//! What to look at, each entry a link to its evidence.

use git_rework_core::figures::report::Report;

use super::links::{self, Links, cohort_id};
use crate::commands::report::pointers::{PointerEntry, PointerList};
use crate::render::Text;

const MOST_ENTRIES: usize = 4;

pub struct ReadingList {
    pub title: &'static str,
    pub entries: Vec<Entry>,
}

pub struct Entry {
    pub subject: Text,
    pub link: String,
    pub facts: Text,
}

impl ReadingList {
    pub fn all(report: &Report, lists: Vec<PointerList<'_>>, links: &Links<'_>) -> Vec<Self> {
        let mut all = Vec::new();
        for list in lists {
            let entries = list.entries.into_iter().take(MOST_ENTRIES);
            all.push(Self {
                title: list.kind.title(),
                entries: entries
                    .map(|entry| Entry::of(report, entry, links))
                    .collect(),
            });
        }
        all
    }
}

impl Entry {
    fn of(report: &Report, entry: PointerEntry<'_>, links: &Links<'_>) -> Self {
        Self {
            link: link_of(report, &entry, links),
            subject: entry.subject,
            facts: entry.id + " " + entry.fate,
        }
    }
}

fn link_of(report: &Report, entry: &PointerEntry<'_>, links: &Links<'_>) -> String {
    if let Some(pick) = entry.pick {
        return links::to_commit(pick.commit);
    }
    if let Some(spot) = entry.hot_spot {
        let choices = [("spot", &*spot.folder), ("cohort", cohort_id(spot.cohort))];
        return links.to_counted(&spot.repository, &choices);
    }
    let cell: String = entry.subject.0.iter().map(|span| &*span.text).collect();
    let mut names = report.repositories.iter().map(|own| &*own.name);
    let placed = names.find_map(|name| Some((name, cell.strip_prefix(name)?.strip_prefix(": ")?)));
    let (repository, folder) = placed.unwrap_or(("", &cell));
    links.to_counted(repository, &[("path", &path_of(folder))])
}

/// A cell of the report's map is two folders deep. One that is less deep holds only its own files.
fn path_of(folder: &str) -> String {
    match folder.matches('/').count() {
        0 => "*".to_owned(),
        1 => format!("{folder}*"),
        _ => folder.to_owned(),
    }
}
