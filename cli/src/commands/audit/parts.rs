//! Pieces that the audit and a packet both show.

use git_rework_audit::{ChangeSource, Defect};

use crate::render::{Style, Table, Text, cells};

/// `#12`, or a key such as `PAY-12` as it is.
pub fn issue(id: &str) -> Text {
    let mark = if id.bytes().all(|byte| byte.is_ascii_digit()) {
        "#"
    } else {
        ""
    };
    Style::Code.of(format!("{mark}{id}"))
}

pub fn with_commas(items: impl IntoIterator<Item = Text>) -> Text {
    items
        .into_iter()
        .reduce(|list, item| list + ", " + item)
        .unwrap_or_default()
}

/// One of the audit's commands, as it must be typed to read from the same source.
pub fn command(words: &str, source: ChangeSource) -> Text {
    let flag = if source == ChangeSource::Pulls {
        " --pulls"
    } else {
        ""
    };
    Style::Code.of(format!("git rework {words}{flag}"))
}

pub fn defect_table<'a>(defects: impl Iterator<Item = &'a Defect>) -> Table {
    let titles = [
        "issue",
        "fixed by",
        "resolved",
        "back",
        "corrected by",
        "?same fault",
        "~reason or title",
    ];
    Table::new(&titles, defects.map(defect_row))
}

fn defect_row(defect: &Defect) -> Vec<Text> {
    let changes = defect.fixing_changes.iter().map(|id| format!("#{id}"));
    let fixing: Vec<_> = changes
        .chain(defect.fixing_commit.map(|id| id.short()))
        .collect();
    let mut back = Text::from(defect.reopened_at.map(|at| at.date()).unwrap_or_default());
    if let Some(id) = &defect.recurrence {
        back = back + " as " + issue(id);
    }
    let correcting = defect.correcting_change.as_ref().map(|id| format!("#{id}"));
    let same_fault = match defect.same_behaviour {
        Some(true) => "yes",
        Some(false) => "no",
        None => "",
    };
    cells![
        issue(&defect.issue_id),
        Style::Code.of(fixing.join(" ")),
        defect.resolved_at.date(),
        back,
        Style::Code.of(correcting.unwrap_or_default()),
        same_fault,
        Style::Foreign.of(defect.reason.as_ref().unwrap_or(&defect.title)),
    ]
}
