//! The same question asked in other ways. A verdict that is real survives them.

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::Serialize;
use strum::VariantArray;

use super::design::{Design, Unit};
use super::estimate::{EMPTY_COHORT, Estimate, NamedEstimate, Verdict};
use super::matching::{Matching, Measurement, Within};
use crate::figures::stats::{Fit, Observation, Side, people_by_influence};
use crate::model::options::DEFAULT_WINDOW;
use crate::model::{Cause, Cohort, Loss, LossKind, PathClass, Role, Row, Rule};

const OTHER_WINDOWS: [u32; 5] = [7, 14, 30, 60, 90];
/// Each author is left out in turn while that takes no more than this many observations.
const LEAVE_OUT_BUDGET: usize = 2_000_000;
/// The most influential authors are left out whatever it costs.
const ALWAYS_LEFT_OUT: usize = 3;

/// Why a verdict should not be relied on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fragility {
    /// A control reverses it, with an interval clear of zero.
    Reversed,
    /// Most controls with enough data give another verdict.
    Unsupported,
    /// Leaving out one author changes it.
    OneAuthor,
}

/// The adjusted gap, with what it was made from.
pub(super) struct Headline<'a> {
    pub design: Design<'a>,
    pub units: &'a [Unit<'a>],
    pub observations: Vec<Observation>,
    pub fit: Fit,
    pub estimate: Estimate,
    /// The most influential first. An agent's identity stands for many people, so it is none.
    pub people: Vec<u32>,
}

impl<'a> Headline<'a> {
    pub fn new(design: Design<'a>, units: &'a [Unit<'a>]) -> Self {
        let observations = design.adjusted(units);
        let fit = design.fit(&observations);
        let estimate = Estimate::of(&fit);
        let identities: FxHashSet<_> = units.iter().filter_map(Unit::agent_identity).collect();
        let mut people = people_by_influence(&observations);
        people.retain(|person| !identities.contains(person));
        Self {
            design,
            units,
            observations,
            fit,
            estimate,
            people,
        }
    }

    pub fn controls(&self) -> Vec<NamedEstimate> {
        let window = self.units.first().map(|unit| unit.row.run.window);
        let controls = Control::all(window.unwrap_or(DEFAULT_WINDOW));
        controls
            .into_par_iter()
            .with_max_len(1)
            .map(|control| control.estimate(self))
            .collect()
    }

    pub fn fragility(&self, controls: &[NamedEstimate]) -> Option<Fragility> {
        let verdict = self.estimate.verdict;
        if !self.estimate.is_judged() {
            None
        } else if controls
            .iter()
            .any(|control| control.estimate.reverses(verdict))
        {
            Some(Fragility::Reversed)
        } else if 2 * count_agreeing(controls, verdict) < count_judged(controls) {
            Some(Fragility::Unsupported)
        } else {
            self.hinges_on_author().then_some(Fragility::OneAuthor)
        }
    }

    fn hinges_on_author(&self) -> bool {
        // Someone who works alone cannot be left out.
        if self.people.len() < 2 {
            return false;
        }
        let verdict = self.estimate.verdict;
        let affordable = (LEAVE_OUT_BUDGET / self.observations.len()).max(ALWAYS_LEFT_OUT);
        self.people.par_iter().take(affordable).any(|&person| {
            match Estimate::of(&self.design.fit(&self.without(person))).verdict {
                // Less data is no evidence against having found nothing.
                Verdict::TooLittleData => verdict != Verdict::NoClearDifference,
                other => other != verdict,
            }
        })
    }

    fn without(&self, person: u32) -> Vec<Observation> {
        let mut rest = self.observations.clone();
        rest.retain(|observation| observation.clusters.person != person);
        rest
    }
}

/// The controls that have enough data for a verdict.
pub(super) fn count_judged(controls: &[NamedEstimate]) -> usize {
    controls
        .iter()
        .filter(|control| control.estimate.is_judged())
        .count()
}

pub(super) fn count_agreeing(controls: &[NamedEstimate], verdict: Verdict) -> usize {
    let estimates = controls.iter().map(|control| &control.estimate);
    estimates
        .filter(|estimate| estimate.is_judged() && estimate.verdict == verdict)
        .count()
}

struct Control {
    name: String,
    description: String,
    variation: Variation,
}

/// How a control departs from the adjusted gap.
#[derive(Clone, Copy)]
enum Variation {
    Matched(Matching),
    WithoutTopAuthor,
    BotsAsHuman,
    AgentAuthoredOnly,
    PullRequestAuthor,
    Rule(Rule),
    Notes,
    /// Only these losses count.
    Counting(fn(&Loss) -> bool),
    CodeOnly,
    Window(u32),
}

impl Control {
    fn new(name: impl ToString, description: impl ToString, variation: Variation) -> Self {
        Self {
            name: name.to_string(),
            description: description.to_string(),
            variation,
        }
    }

    fn all(window: u32) -> Vec<Self> {
        use Variation::{Counting, Matched};

        let plain = Matching::default();
        let by_author = Matching {
            within: Within::Author,
            main_authors: true,
            ..plain
        };
        let mut controls = vec![
            Self::new(
                "raw",
                "nothing matched",
                Matched(Matching {
                    within: Within::All,
                    ..plain
                }),
            ),
            Self::new(
                "month-matched",
                "matched by month only",
                Matched(Matching {
                    within: Within::Month,
                    ..plain
                }),
            ),
            Self::new(
                "size-matched",
                "matched by size only",
                Matched(Matching {
                    size: true,
                    ..plain
                }),
            ),
            Self::new(
                "class-matched",
                "matched by class only",
                Matched(Matching {
                    class: true,
                    ..plain
                }),
            ),
            Self::new("within-author", "within each author", Matched(by_author)),
            Self::new(
                "without-top-author",
                "without the key author",
                Variation::WithoutTopAuthor,
            ),
            Self::new("bots-as-human", "bots counted in", Variation::BotsAsHuman),
            Self::new(
                "agent-authored-only",
                "agent-authored only",
                Variation::AgentAuthoredOnly,
            ),
            Self::new(
                "pull-request-author",
                "by pull request author",
                Variation::PullRequestAuthor,
            ),
        ];
        for &rule in Rule::VARIANTS {
            let description = format!("{rule}: {}", rule.meaning());
            controls.push(Self::new(rule, description, Variation::Rule(rule)));
        }
        controls.extend([
            Self::new("line-level-notes", "by agents' own lines", Variation::Notes),
            Self::new(
                "without-light-edits",
                "light edits left out",
                Counting(|loss| loss.kind != LossKind::Edited),
            ),
            Self::new(
                "without-refactorings",
                "refactorings left out",
                Counting(|loss| loss.cause != Cause::Refactor),
            ),
            Self::new(
                "without-sweeps-and-bumps",
                "sweeps and bumps left out",
                Counting(|loss| !matches!(loss.cause, Cause::Sweep | Cause::Bump)),
            ),
            Self::new(
                "fixes-and-reverts",
                "fixes and reverts only",
                Counting(|loss| loss.cause.is_corrective()),
            ),
            Self::new("src-and-tests", "src and tests only", Variation::CodeOnly),
        ]);
        for days in OTHER_WINDOWS.into_iter().filter(|&days| days != window) {
            let description = format!("window of {days} days");
            controls.push(Self::new(
                window_control(days),
                description,
                Variation::Window(days),
            ));
        }
        controls
    }

    fn estimate(self, headline: &Headline<'_>) -> NamedEstimate {
        if headline.design.is_by_date() && !self.variation.applies_by_date() {
            let why = "does not apply to a split by date";
            return NamedEstimate::new(&self.name, self.description, &Fit::default(), why);
        }
        let fit = headline.design.fit(&self.variation.observe(headline));
        NamedEstimate::new(
            &self.name,
            self.description,
            &fit,
            self.variation.why_empty(headline),
        )
    }
}

/// The name of the control that has this window.
pub(super) fn window_control(days: u32) -> String {
    format!("window-{days}")
}

impl Variation {
    fn applies_by_date(self) -> bool {
        match self {
            Self::Matched(matching) => matching.within != Within::Month,
            Self::AgentAuthoredOnly | Self::PullRequestAuthor | Self::Notes => false,
            _ => true,
        }
    }

    fn observe(self, headline: &Headline<'_>) -> Vec<Observation> {
        let Headline { design, units, .. } = headline;
        match self {
            Self::Matched(matching) => {
                design.observe(units, matching, |unit| design.line_loss(unit))
            }
            Self::WithoutTopAuthor => headline
                .people
                .first()
                .map(|&person| headline.without(person))
                .unwrap_or_default(),
            Self::BotsAsHuman => design.matched(units, |unit| {
                design.with_lines(unit, unit.row.added?, unit.row.lost?)
            }),
            Self::AgentAuthoredOnly => design.matched(units, |unit| {
                design
                    .line_loss(unit)
                    .filter(|_| unit.row.role != Role::AgentAssisted)
            }),
            Self::PullRequestAuthor => design.matched(units, |unit| {
                let side = Side::first_if(unit.row.pull_request_by_agent?);
                Some(Measurement {
                    side,
                    ..design.line_loss(unit)?
                })
            }),
            Self::Rule(rule) => design.matched(units, |unit| {
                Some(design.line_loss(unit)?.with_flag(unit.row.meets(rule)?))
            }),
            Self::Notes => design.matched(units, |unit| {
                noted_sides(design, unit).into_iter().flatten()
            }),
            Self::Counting(counts) => design.matched(units, |unit| {
                design
                    .line_loss(unit)?
                    .with_lines(unit.row.added?, unit.row.lost_where(counts))
            }),
            Self::CodeOnly => {
                design.matched(units, |unit| code_only(design.line_loss(unit)?, unit.row))
            }
            Self::Window(days) => design.matched(units, |unit| {
                let (added, lost) = unit
                    .row
                    .counts_within(days)
                    .filter(|_| unit.cohort != Cohort::Bot)?;
                design.with_lines(unit, added, lost)
            }),
        }
    }

    /// Why a side would have no commit under this variation.
    fn why_empty(self, headline: &Headline<'_>) -> &'static str {
        let mut rows = headline.units.iter().map(|unit| unit.row);
        match self {
            Self::WithoutTopAuthor if !headline.people.is_empty() => {
                "one author holds a whole cohort"
            }
            Self::AgentAuthoredOnly if headline.fit.commits[1] > 0 => "no agent is an author",
            Self::PullRequestAuthor if rows.any(|row| row.pull_request_by_agent.is_some()) => {
                "agents opened none, or all"
            }
            Self::PullRequestAuthor => "needs sync and --store",
            Self::Notes if rows.any(|row| row.noted.is_some()) => {
                "lines of only one side are known"
            }
            Self::Notes => "needs git-ai notes or --transcripts",
            Self::CodeOnly => "a cohort has no such line",
            Self::Window(_) if !headline.fit.commits.contains(&0) => "not followed for that long",
            _ => EMPTY_COHORT,
        }
    }
}

/// A commit whose lines' writers are known counts on both sides, each with its own lines.
fn noted_sides(design: &Design<'_>, unit: &Unit<'_>) -> [Option<Measurement>; 2] {
    let Some((whole, noted)) = design.line_loss(unit).zip(unit.row.noted) else {
        return [None, None];
    };
    let agent = Measurement {
        side: Side::First,
        ..whole
    };
    let person = Measurement {
        side: Side::Second,
        ..whole
    };
    [
        agent.with_lines(noted.agent_added, noted.agent_lost),
        person.with_lines(noted.person_added, noted.person_lost),
    ]
}

fn code_only(whole: Measurement, row: &Row) -> Option<Measurement> {
    let mut added = 0u32;
    let mut lost = 0u32;
    let mut in_tests = 0u32;
    for file in &row.files {
        if matches!(file.class, PathClass::Src | PathClass::Tests) {
            added = added.saturating_add(file.added);
            lost = lost.saturating_add(file.lost.unwrap_or(0));
        }
        if file.class == PathClass::Tests {
            in_tests = in_tests.saturating_add(file.added);
        }
    }
    let class = if in_tests >= added - in_tests {
        PathClass::Tests
    } else {
        PathClass::Src
    };
    Measurement {
        class: Some(class),
        ..whole
    }
    .with_lines(added, lost)
}
