//! The findings that follow from what a run recorded, and so from saved rows too.

use super::{Finding, FindingKind, REFETCH, cut_short};
use crate::model::bulk_files::exclusion;
use crate::model::run::{RULES, Workflow};
use crate::model::words::{count, number, shell_word};
use crate::model::{Name, Row, Run, Status, limits};

/// What one run's own counts say.
pub fn of_run<'a>(name: &Name, run: &Run, rows: impl IntoIterator<Item = &'a Row>) -> Vec<Finding> {
    let mut findings = Vec::from_iter(run.is_cut_short.then(|| cut_short(name)));
    findings.extend(of_workflow(name, run));
    if run.rules < RULES {
        findings.push(Finding::new(
            name,
            FindingKind::EarlierRules,
            "these rows were measured by an earlier release, whose rules call more lines lost and \
             more commits reverts",
            "Save them again with `git rework commits -o FILE`.",
        ));
    }
    findings.extend(of_sizes(name, run));
    let lacking_objects = run
        .incomplete_commits
        .saturating_sub(run.commits_past_limit);
    if lacking_objects > 0 {
        let unmeasurable = rows
            .into_iter()
            .filter(|row| row.status == Status::Unmeasurable)
            .count();
        let message = format!(
            "objects of {} are missing or damaged, which leaves {} unmeasurable",
            count(lacking_objects, "commit"),
            count(unmeasurable, "commit"),
        );
        findings.push(Finding::new(
            name,
            FindingKind::Partial,
            message,
            format!("{REFETCH} Saved rows give each one's reason."),
        ));
    }
    if run.unreadable_settings > 0 {
        let message =
            ".git-rework.toml, .mailmap, .gitattributes or .git-blame-ignore-revs cannot be read"
                .to_owned();
        let remedy =
            format!("{REFETCH} Give --config for a config that is a link out of the repository.");
        findings.push(Finding::new(
            name,
            FindingKind::UnreadableSettings,
            message,
            remedy,
        ));
    }
    if run.skipped_notes > 0 {
        let message = format!(
            "skipped {} that could not be read",
            count(run.skipped_notes, "git-ai note")
        );
        findings.push(Finding::new(
            name,
            FindingKind::SkippedNotes,
            message,
            "See them with `git log --notes=ai`; only version 3 is read.",
        ));
    }
    if run.repaired_dates > 0 {
        let message = format!(
            "repaired {} that went backwards or leapt ahead",
            count(run.repaired_dates, "commit date")
        );
        findings.push(Finding::new(
            name,
            FindingKind::DateReversals,
            message,
            "See them with `git log --first-parent --format='%h %ci'`.",
        ));
    }
    if run.lacks_notes {
        findings.push(Finding::new(
            name,
            FindingKind::NotesNotFetched,
            "git-ai seems to be in use, but a clone does not fetch its notes, so agents' work may \
             count as unmarked",
            "Run `git fetch origin refs/notes/ai:refs/notes/ai`.",
        ));
    }
    if run.editor_credits > 0 {
        let message = format!(
            "counted {} as Copilot's by copilot@github.com alone, a co-author that an editor \
             added by default for some weeks from 16 April 2026",
            count(run.editor_credits, "commit")
        );
        let remedy = "To ignore it, add a rule with `co_author = \"copilot@github.com\"` and \
                      `role = \"person\"` to .git-rework.toml.";
        findings.push(Finding::new(
            name,
            FindingKind::EditorCredits,
            message,
            remedy,
        ));
    }
    if run.unknown_markers > 0 {
        let message = format!(
            "found {} that may be an agent's",
            count(run.unknown_markers, "unknown marker")
        );
        findings.push(Finding::new(
            name,
            FindingKind::UnknownMarkers,
            message,
            "List them with `git rework survey`.",
        ));
    }
    findings
}

/// What is too large to measure, or so large that it decides the counts.
fn of_sizes(name: &Name, run: &Run) -> Vec<Finding> {
    let mut findings = Vec::new();
    if run.commits_past_limit > 0 {
        let verb = if run.commits_past_limit == 1 {
            "is"
        } else {
            "are"
        };
        let commits = count(run.commits_past_limit, "commit");
        findings.push(Finding::new(
            name,
            FindingKind::Oversized,
            format!("{commits} {verb} too large to measure"),
            "`git rework commits --format jsonl` gives each reason. A --lookback that starts later leaves them out.",
        ));
    }
    if run.oversized_files > 0 {
        let message = format!(
            "skipped {} of over {}",
            count(run.oversized_files, "file"),
            limits::largest_file()
        );
        findings.push(Finding::new(
            name,
            FindingKind::Oversized,
            message,
            "List what is data under `exclude` in .git-rework.toml.",
        ));
    }
    if let Some(file) = &run.dominant_file {
        let message = format!(
            "{} holds {} of all {}, and may be generated",
            file.path,
            number(file.lines),
            count(file.all_lines, "counted line"),
        );
        let remedy = exclusion(&file.path);
        findings.push(Finding::new(
            name,
            FindingKind::DominantFile,
            message,
            remedy,
        ));
    }
    findings
}

/// What a run noticed about its history's workflow.
fn of_workflow(name: &Name, run: &Run) -> Vec<Finding> {
    let workflow = &run.workflow;
    let mut findings = Vec::new();
    if let Some(why) = &workflow.unreadable_commit {
        let message = format!("the commits before one that cannot be read are left out: {why}");
        let remedy = "If it is missing or damaged, clone the repository again. Or give a \
                      --lookback that starts after it.";
        findings.push(Finding::new(
            name,
            FindingKind::BrokenHistory,
            message,
            remedy,
        ));
    }
    if workflow.replayed_commits > 0 {
        let message = format!(
            "{} got new committer dates in one go, so when they landed is unknown",
            count(workflow.replayed_commits, "commit")
        );
        let remedy = "Measure the original history, or run \
                      `git rebase --root -r --committer-date-is-author-date` in a spare clone.";
        findings.push(Finding::new(
            name,
            FindingKind::ReplayedHistory,
            message,
            remedy,
        ));
    }
    if let Some(branch) = &workflow.integration_branch {
        let message = format!(
            "most commits come in batches from {}, so what is rewritten between releases is not \
             counted",
            if &**branch == Workflow::UNNAMED {
                "one long-lived branch"
            } else {
                branch
            }
        );
        let remedy = format!("Measure that branch: {}.", command_at(branch));
        findings.push(Finding::new(
            name,
            FindingKind::ReleaseBranch,
            message,
            remedy,
        ));
    }
    if let Some(branch) = &workflow.default_branch {
        let message = format!(
            "HEAD is not on the default branch, {branch}, so its own commits count as landed"
        );
        let remedy = format!("Measure the default branch: {}.", command_at(branch));
        findings.push(Finding::new(
            name,
            FindingKind::FeatureBranch,
            message,
            remedy,
        ));
    }
    if let Some(last) = workflow.stale_ignore_revs.first() {
        let entries: Vec<_> = workflow.stale_ignore_revs.iter().map(|id| &**id).collect();
        let message = format!(
            ".git-blame-ignore-revs lists what is no commit of this history: {}",
            entries.join(", ")
        );
        let remedy = format!(
            "List the id that it landed under. After a squash, `git log --first-parent -S{} -- \
             .git-blame-ignore-revs` shows it.",
            shell_word(last)
        );
        findings.push(Finding::new(name, FindingKind::IgnoreRevs, message, remedy));
    }
    if workflow.is_as_of_ahead {
        let message = format!(
            "--as-of lies in the future, so the run stands at {}",
            run.as_of.date()
        );
        let remedy = "For an earlier answer, give a shorter --window.";
        findings.push(Finding::new(name, FindingKind::FutureAsOf, message, remedy));
    }
    findings
}

fn command_at(branch: &str) -> String {
    format!("`git rework --rev {}`", shell_word(branch))
}
