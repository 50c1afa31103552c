//! What a check could not see, so that an undo may have gone unnoticed.

use rustc_hash::FxHashSet;

use crate::engine::changes::{Change, Content, FileChange};
use crate::engine::history::NodeIndex;
use crate::model::finding::{self, FindingKind};
use crate::model::words::{count, number};
use crate::model::{Error, Finding, Name};
use crate::pipeline::Annotated;

/// What is unknown of the history of the files that the proposal at `node` changes.
pub(super) fn of_history(annotated: &Annotated<'_>, node: NodeIndex) -> Vec<Finding> {
    let Annotated {
        project, history, ..
    } = annotated;
    if history.is_cut_short(&project.repo) {
        return vec![finding::cut_short(&project.name)];
    }
    let changes = &annotated.replayed().changes;
    let files = changes[node].net.files.iter();
    let paths: FxHashSet<_> = files.map(FileChange::old_path).collect();
    let is_unknown = |change: &&Change| {
        let mut sides = change.sides();
        change.unknown.is_some()
            || sides.any(|side| side.content == Content::Missing && paths.contains(&side.path))
    };
    let unknown = changes.iter().map(|change| &change.net).filter(is_unknown);
    let (past_limit, lacking): (Vec<_>, Vec<_>) = unknown
        .map(Change::is_past_limit)
        .chain(history.gap.map(|why| why.is_past_limit()))
        .partition(|&is_past_limit| is_past_limit);
    let mut findings = Vec::new();
    if !lacking.is_empty() {
        let message = format!(
            "objects of {} are missing or damaged, so an undo may go unseen",
            count(lacking.len(), "commit")
        );
        let kind = FindingKind::Partial;
        findings.push(Finding::new(&project.name, kind, message, finding::REFETCH));
    }
    if !past_limit.is_empty() {
        let message = format!(
            "left out {} too large to measure, so an undo may go unseen",
            count(past_limit.len(), "commit")
        );
        let remedy = "`git rework commits --format jsonl` gives each reason.";
        let kind = FindingKind::Oversized;
        findings.push(Finding::new(&project.name, kind, message, remedy));
    }
    findings
}

pub(super) fn untracked_unread(repository: &Name, files: usize) -> Finding {
    let message = format!(
        "left out {} untracked files, so code that moved into one seems deleted",
        number(files)
    );
    let remedy = "Add them with `git add`, or list them in .gitignore.";
    Finding::new(repository, FindingKind::Oversized, message, remedy)
}

/// Refuses a proposal of which nothing is known.
pub(super) fn refusal(branch: &str, change: &Change) -> Option<Error> {
    let why = change.gap().filter(|_| change.unknown.is_some())?;
    let remedy = if change.is_past_limit() {
        "Check a part of it as a range."
    } else {
        finding::REFETCH
    };
    let cause = format!("{branch} cannot be checked: {why}");
    Some(Error::repository(cause, remedy))
}
