//! What to do next.

use git_rework_core::figures::compare::Verdict;
use git_rework_core::figures::period::is_narrowed;
use git_rework_core::figures::report::reading::Pick;
use git_rework_core::figures::report::{Report, ShorterWindow, Situation};
use git_rework_core::model::Preset;
use git_rework_core::model::options::{DEFAULT_WINDOW, default_lookback};
use git_rework_core::model::words::{count, shell_word, spoken_date};

use super::{scope, verdict};
use crate::render::{Style, Text};

const ADVICE: &str =
    "If two went wrong for one reason, change how such work is briefed or reviewed.";
/// A young repository is offered a window of so many days.
const SHORT_WINDOW: u32 = 7;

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

    /// This report again, with more flags.
    fn again(report: &Report, purpose: &str, flags: &str) -> Self {
        if is_plain(report) {
            Self::new(purpose, format!("git rework {flags}"))
        } else {
            Self::new(format!("{purpose}. Run again with"), flags)
        }
    }

    /// Another command on the same commits.
    fn beside(report: &Report, purpose: &str, command: &str) -> Self {
        let same = if is_plain(report) {
            ""
        } else {
            ", with the same arguments"
        };
        Self::new(format!("{purpose}{same}"), format!("git rework {command}"))
    }

    pub fn text(&self) -> Text {
        self.purpose.clone() + ": " + Style::Code.of(&self.command)
    }
}

/// Whether it is what `git rework` alone gives in one repository.
fn is_plain(report: &Report) -> bool {
    let [only] = &report.repositories[..] else {
        return false;
    };
    let run = &only.run;
    run.preset == Preset::Standard
        && run.window == DEFAULT_WINDOW
        && run.lookback == default_lookback(run.window)
        && run.filters.is_empty()
        && !is_narrowed(run)
}

/// The most useful first.
pub fn steps(report: &Report) -> Vec<Step> {
    let mut steps = towards_a_verdict(report);
    steps.extend(read(report));
    steps.extend(test_instructions(report));
    steps.extend(narrow_the_answer(report));
    steps
}

/// The step that makes the HTML page, for the other formats.
pub fn page(report: &Report) -> Step {
    Step::again(
        report,
        "Explore and share all this as a page",
        "-o rework.html",
    )
}

/// What would give a verdict where there is none, or a firmer one.
pub fn towards_a_verdict(report: &Report) -> Vec<Step> {
    let Some(run) = report.run() else {
        return Vec::new();
    };
    if let Some(shorter) = &report.shorter_window {
        return vec![ask_again(report, shorter, run.window)];
    }
    let is_unmarked = report.commits.marked == 0 && report.digest_days.is_none();
    let is_young = report.commits.too_young > report.commits.measured && run.window > SHORT_WINDOW;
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
        Situation::TooLittleData | Situation::NearlyAllAgents if is_young => {
            let purpose =
                format!("Take in newer commits, by following each for {SHORT_WINDOW} days");
            Step::again(report, &purpose, &format!("--window {SHORT_WINDOW}"))
        }
        Situation::TooLittleData if report.reaches_back() => older_commits(report, "Try"),
        Situation::TooLittleData => Step::new(
            "Ask again in a few weeks. Meanwhile, check that your agents' commits are recognised",
            "git rework survey",
        ),
        Situation::Answered if report.comparison.conclusion.fragile => Step::beside(
            report,
            "See the answer under each way of counting",
            "compare",
        ),
        Situation::Answered if report.comparison.conclusion.verdict == Verdict::AgentHigher => {
            Step::beside(report, "See where agents lose most", "map")
        }
        Situation::NearlyAllAgents if report.comparison.by_model.used.len() > 1 => {
            Step::beside(report, "See what each model lost", "map --by model")
        }
        Situation::Answered | Situation::NoMarkers | Situation::NearlyAllAgents => {
            return Vec::new();
        }
    };
    vec![step]
}

fn ask_again(report: &Report, shorter: &ShorterWindow, window: u32) -> Step {
    let period = shorter.comparison.period;
    let last = period.map_or(scope::as_of(report), |period| period.to);
    let purpose = format!(
        "Ask again on {}, when these commits have had {}. Until then, see the details",
        spoken_date(last.plus_days(window)),
        count(window, "day"),
    );
    Step::beside(
        report,
        &purpose,
        &format!("compare --window {}", shorter.days),
    )
}

fn older_commits(report: &Report, purpose: &str) -> Step {
    let days = 2 * report.run().map_or(0, |run| run.lookback);
    let purpose = format!("{purpose} with {} of history", count(days, "day"));
    Step::again(report, &purpose, &format!("--lookback {days}"))
}

fn narrow_the_answer(report: &Report) -> Option<Step> {
    let would_help = verdict::is_loose(&report.comparison.conclusion.adjusted)
        && report.digest_days.is_none()
        && report.reaches_back();
    would_help.then(|| older_commits(report, "Narrow the worst case"))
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
            (
                "Read the commits above.",
                &pick.repository,
                pick.commit.short(),
            )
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
    let date = spoken_date(change.landed_at);
    Some(Step::beside(
        report,
        &format!("Test whether the change to agents' instructions on {date} helped"),
        &format!("compare --split-at {}", change.commit.short()),
    ))
}
