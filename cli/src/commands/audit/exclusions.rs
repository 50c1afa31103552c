//! What the audit left out, or had to estimate.

use git_rework_audit::{ChangeSource, ExcludedChange, Summary};
use git_rework_core::model::words::count;

use super::lists::Lists;
use crate::render::{Document, Style, Text};

pub(super) fn add_exclusions(document: &mut Document, summary: &Summary, lists: &Lists<'_>) {
    let left_out = &summary.exclusions;
    let mut items = Vec::new();

    let reasons = left_out.excluded.iter();
    let reasons =
        reasons.map(|it| lists.change(&it.change_id) + " " + Style::Foreign.of(&it.reason));
    let excluded = changes(
        &ids(&left_out.excluded),
        "excluded from every measure",
        lists,
    );
    items.extend(excluded.map(|words| words + ": " + lists.some(reasons)));

    let unmeasurable = ids(&left_out.unmeasurable);
    let words = changes(
        &unmeasurable,
        "unmeasurable, so not in rewriting or rounds",
        lists,
    );
    items.extend(words.map(|words| words + ": " + lists.changes(&unmeasurable)));

    let words = "with no meaningful lines, so not in rewriting or rounds";
    items.extend(changes(&left_out.no_lines, words, lists));
    let words = "too recent for the revert share";
    items.extend(changes(&left_out.window_not_over, words, lists));
    // From pull refs, all are.
    if summary.source == ChangeSource::Store {
        let words = "counted with an estimated first revision";
        items.extend(changes(&left_out.first_review_estimated, words, lists));
    }
    let words = "not on the default branch, so a revert may be missed";
    items.extend(changes(&left_out.off_default_branch, words, lists));

    if !left_out.paths.is_empty() {
        let paths = lists.some(left_out.paths.iter().map(|path| Style::Foreign.of(path)));
        let files = count(left_out.paths.len(), "file");
        items.push(Text::from(format!("{files} not counted: ")) + paths);
    }
    if !items.is_empty() {
        document.heading("Left out or estimated").list(items);
    }
}

fn ids(changes: &[ExcludedChange]) -> Vec<String> {
    changes.iter().map(|it| it.change_id.clone()).collect()
}

/// `None` if there are none to speak of.
fn changes(ids: &[String], words: &str, lists: &Lists<'_>) -> Option<Text> {
    let lead = lists.to_changes(format!("Changes {words}").into(), ids);
    (!ids.is_empty()).then(|| lead.on(count(ids.len(), "change")) + format!(" {words}"))
}
