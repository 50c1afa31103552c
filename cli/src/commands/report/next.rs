//! What to do next.

use git_rework_core::figures::period::is_narrowed;
use git_rework_core::figures::report::reading::Pick;
use git_rework_core::figures::report::{Report, Situation};
use git_rework_core::model::words::{count, shell_word, spoken_date};

use crate::render::{Style, Text};

const ADVICE: &str = "Where two went wrong for one reason, change how such work is handed over.";

/// What to do, and the command that does it.
pub struct Step {
    pub purpose: Text,
    pub command: String,
}

impl Step {
    fn new(purpose: impl Into<Text>, command: impl Into<String>) -> Self {
        Self {
            purpose: purpose.into(),
            command: command.into(),
        }
    }

    pub fn text(&self) -> Text {
        self.purpose.clone() + ": " + Style::Code.of(&self.command)
    }
}

/// The most useful first.
pub fn steps(report: &Report) -> Vec<Step> {
    let mut steps = towards_a_verdict(report);
    steps.extend(read(report));
    steps.extend(test_instructions(report));
    steps
}

/// The step that makes the HTML page, for the other formats.
pub fn page() -> Step {
    Step::new(
        "Explore and share all this as a page",
        "git rework -o rework.html",
    )
}

/// What would give a verdict where there is none, or a firmer one.
fn towards_a_verdict(report: &Report) -> Vec<Step> {
    let Some(run) = report.run() else {
        return Vec::new();
    };
    if let Some(days) = report.shorter_window.as_ref().map(|shorter| shorter.days) {
        let purpose = format!("Get the whole report for {}", count(days, "day"));
        return vec![Step::new(purpose, format!("git rework --window {days}"))];
    }
    let is_unmarked = report.commits.marked == 0 && report.digest_days.is_none();
    let step = match report.situation() {
        Situation::NoCommits | Situation::NothingMeasurable => {
            Step::new("Check the history", "git rework doctor")
        }
        Situation::NoMarkers | Situation::TooLittleData if is_narrowed(run) => {
            Step::new("Compare all commits of the repository", "git rework")
        }
        _ if is_unmarked => return start_marking(),
        Situation::EarlyFigures | Situation::NothingOldEnough => Step::new(
            "See what each commit has lost so far",
            format!(
                "git rework commits --window {}",
                report.early_window.unwrap_or(1)
            ),
        ),
        Situation::TooLittleData if report.reaches_back() => Step::new(
            "Take in older commits",
            format!("git rework --lookback {}", 2 * run.lookback),
        ),
        Situation::TooLittleData => Step::new(
            "Ask again in a few weeks. Meanwhile, check that your agents' commits are recognised",
            "git rework survey",
        ),
        Situation::Answered if report.comparison.conclusion.fragile => Step::new(
            "See the answer under each way of counting",
            "git rework compare",
        ),
        Situation::NearlyAllAgents if report.comparison.by_model.used.len() > 1 => {
            Step::new("See what each model lost", "git rework map --by model")
        }
        Situation::Answered | Situation::NoMarkers | Situation::NearlyAllAgents => {
            return Vec::new();
        }
    };
    vec![step]
}

fn start_marking() -> Vec<Step> {
    vec![
        Step::new(
            "Find agents' past commits from their logs",
            "git rework --transcripts",
        ),
        Step::new(
            "Mark them from now on",
            "git commit --trailer \"Agent: NAME\"",
        ),
    ]
}

/// The first thing to look at.
fn read(report: &Report) -> Option<Step> {
    let (lead, repository, target) = match report
        .hot_spots
        .iter()
        .find(|spot| is_typeable(&spot.folder))
    {
        Some(spot) => (
            "Read that folder's fixes.",
            &spot.repository,
            spot.folder.to_string(),
        ),
        None => {
            let pick = first_pick(report)?;
            ("Read those commits.", &pick.repository, pick.commit.short())
        }
    };
    let mut purpose = Text::from(format!("{lead} {ADVICE} Start"));
    if report.repositories.len() > 1 {
        purpose = purpose + " in " + Style::Foreign.of(repository);
    }
    Some(Step::new(
        purpose + " with",
        format!("git rework show {target}"),
    ))
}

fn first_pick(report: &Report) -> Option<&Pick> {
    let reading = &report.reading;
    let corrections = [
        &reading.agent_corrections,
        &reading.silently_undone,
        &reading.other_corrections,
    ];
    let corrected = corrections
        .into_iter()
        .flatten()
        .map(|correction| &correction.origin);
    corrected.chain(&reading.lowest_survival).next()
}

/// Whether a folder can stand in a command as it is printed.
fn is_typeable(folder: &str) -> bool {
    !folder.starts_with('-') && shell_word(folder) == folder
}

fn test_instructions(report: &Report) -> Option<Step> {
    let trend = &report.comparison.trend;
    let is_testable = trend.agent.is_judged() && report.repositories.len() == 1;
    let change = trend.worth_testing.as_ref().filter(|_| is_testable)?;
    Some(Step::new(
        format!(
            "See whether the instructions of {} helped",
            spoken_date(change.landed_at)
        ),
        format!("git rework compare --split-at {}", change.commit.short()),
    ))
}
