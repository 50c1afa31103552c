//! Claude Code's session store, as a cross-check. Only each record's time and folder are read, never its text.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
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
struct Record {
    timestamp: Option<Time>,
    cwd: Option<PathBuf>,
}

/// `store` is the folder that holds `projects/`.
pub fn cross_check(store: &Path, work_tree: &Path, commits: &[(Time, Role)]) -> SessionCheck {
    let folder_name: String = work_tree
        .to_string_lossy()
        .chars()
        .map(|c| if c.is_ascii_alphanumeric() { c } else { '-' })
        .collect();
    let entries = |folder: &Path| {
        fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
    };
    let (mut sessions_in_store, mut spans) = (0, Vec::new());
    for folder in entries(&store.join("projects")) {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        for file in
            entries(&folder).filter(|file| file.extension().is_some_and(|end| end == "jsonl"))
        {
            sessions_in_store += 1;
            if name.starts_with(&folder_name) {
                spans.extend(span(&file, work_tree, name == folder_name));
            }
        }
    }
    let inside = |is_cohort: fn(Role) -> bool| {
        let is_inside = |time: Time| {
            spans
                .iter()
                .any(|&(start, end)| (start..=end).contains(&time))
        };
        (!spans.is_empty()).then(|| {
            commits
                .iter()
                .filter(|&&(time, role)| is_cohort(role) && is_inside(time))
                .count()
        })
    };
    SessionCheck {
        sessions_in_store,
        sessions: spans.len(),
        first: spans.iter().map(|&(start, _)| start).min(),
        last: spans.iter().map(|&(_, end)| end).max(),
        marked_inside: inside(Role::is_agent),
        unmarked_inside: inside(|role| role == Role::Human),
    }
}

/// When a session began and ended, if it ran in the work tree. `shop/api` and `shop-api` share a folder name.
fn span(file: &Path, work_tree: &Path, is_named_exactly: bool) -> Option<(Time, Time)> {
    let lines = BufReader::new(File::open(file).ok()?)
        .split(b'\n')
        .map_while(Result::ok);
    let (mut span, mut is_ours): (Option<(Time, Time)>, _) = (None, None);
    for record in lines.filter_map(|line| serde_json::from_slice::<Record>(&line).ok()) {
        is_ours = is_ours.or(record.cwd.map(|folder| folder.starts_with(work_tree)));
        if let Some(time) = record.timestamp {
            span = Some(span.map_or((time, time), |(start, end)| {
                (start.min(time), end.max(time))
            }));
        }
    }
    span.filter(|_| is_ours.unwrap_or(is_named_exactly))
}
