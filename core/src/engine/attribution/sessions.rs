//! Claude Code's session store, as a cross-check. Only each record's time and folder are read.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::model::{Role, Time};

/// How many commits were made while a session in this repository was going on.
#[derive(Clone, Debug, Serialize)]
pub struct SessionCheck {
    /// Sessions in the whole store.
    pub sessions_in_store: usize,
    pub sessions: usize,
    pub first: Option<Time>,
    pub last: Option<Time>,
    /// `None` without a session: the store is pruned, so finding none corroborates nothing.
    pub marked_inside: Option<usize>,
    pub unmarked_inside: Option<usize>,
}

#[derive(Deserialize)]
struct SessionRecord {
    timestamp: Option<Time>,
    cwd: Option<PathBuf>,
}

/// `store` is the folder that holds `projects/`.
pub(crate) fn cross_check(
    store: &Path,
    work_tree: &Path,
    commits: &[(Time, Role)],
) -> SessionCheck {
    let folder_name = work_tree
        .to_string_lossy()
        .replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let mut sessions_in_store = 0;
    let mut spans = Vec::new();
    for folder in entries(&store.join("projects")) {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        for file in entries(&folder).filter(|file| file.extension() == Some("jsonl".as_ref())) {
            sessions_in_store += 1;
            if name.starts_with(&folder_name) {
                spans.extend(span(&file, work_tree, name == folder_name));
            }
        }
    }
    let mut marked = 0;
    let mut unmarked = 0;
    for (time, role) in commits {
        if spans.iter().any(|span| span.contains(time)) {
            marked += usize::from(role.is_agent());
            unmarked += usize::from(*role == Role::Human);
        }
    }
    SessionCheck {
        sessions_in_store,
        sessions: spans.len(),
        first: spans.iter().map(|span| *span.start()).min(),
        last: spans.iter().map(|span| *span.end()).max(),
        marked_inside: (!spans.is_empty()).then_some(marked),
        unmarked_inside: (!spans.is_empty()).then_some(unmarked),
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path())
}

/// When a session began and ended, if it ran in the work tree.
///
/// `shop/api` and `shop-api` share a folder name, so the name decides only if no record does.
fn span(file: &Path, work_tree: &Path, is_named_exactly: bool) -> Option<RangeInclusive<Time>> {
    let lines = BufReader::new(File::open(file).ok()?).split(b'\n');
    let mut times = Vec::new();
    let mut is_ours = None;
    for line in lines.map_while(Result::ok) {
        if let Ok(record) = serde_json::from_slice::<SessionRecord>(&line) {
            is_ours = is_ours.or(record.cwd.map(|folder| folder.starts_with(work_tree)));
            times.extend(record.timestamp);
        }
    }
    let span = *times.iter().min()?..=*times.iter().max()?;
    is_ours.unwrap_or(is_named_exactly).then_some(span)
}
