//! Whether agents' work can be told from other work.

use crate::figures::compare::LEAST_COMMITS;
use crate::model::words::{count, number};
use crate::model::{Finding, FindingKind, Name, Row};
use crate::repo::config::FILE_NAME;

pub(super) fn few_markers(name: &Name, rows: &[Row]) -> Option<Finding> {
    let marked = rows.iter().filter(|row| row.role.is_agent()).count();
    if marked >= LEAST_COMMITS {
        return None;
    }
    let message = format!(
        "agents' markers are on {} of {}, and a verdict needs {LEAST_COMMITS}",
        number(marked),
        count(rows.len(), "commit")
    );
    let remedy = format!(
        "Mark agents' work with `git commit --trailer \"Agent: NAME\"`, or add a rule to \
         {FILE_NAME}."
    );
    Some(Finding::new(name, FindingKind::FewMarkers, message, remedy))
}
