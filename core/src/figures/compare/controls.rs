//! The same question asked in other ways. A verdict that is real survives them.

use strum::VariantArray;

use super::design::{Design, estimate_each};
use super::estimate::{EMPTY_COHORT, NamedEstimate};
use super::headline::Headline;
use super::matching::{Matching, Measurement, Within};
use super::unit::{Counting, OTHER_WINDOWS, Unit};
use crate::figures::stats::{Fit, Observation, Side};
use crate::model::{Cohort, Role, Rule};

/// Every control of a gap whose window has so many days.
pub(super) fn all(headline: &Headline<'_>, window: u32) -> Vec<NamedEstimate> {
    estimate_each(headline.units, &Control::all(window), |control| {
        control.estimate(headline)
    })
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
    Only(Counting),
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
        use Variation::{Matched, Only};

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
                "without the top author",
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
                Only(Counting::WithoutLightEdits),
            ),
            Self::new(
                "without-refactorings",
                "refactorings left out",
                Only(Counting::WithoutRefactorings),
            ),
            Self::new(
                "without-sweeps-and-bumps",
                "sweeps and bumps left out",
                Only(Counting::WithoutSweepsAndBumps),
            ),
            Self::new(
                "fixes-and-reverts",
                "fixes and reverts only",
                Only(Counting::Corrections),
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

    fn estimate(&self, headline: &Headline<'_>) -> NamedEstimate {
        if headline.design.is_by_date() && !self.variation.applies_by_date() {
            let why = "does not apply to a split by date";
            return NamedEstimate::new(&self.name, self.description.clone(), &Fit::default(), why);
        }
        let fit = headline.design.fit(&self.variation.observe(headline));
        NamedEstimate::new(
            &self.name,
            self.description.clone(),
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
            Self::BotsAsHuman => {
                design.matched(units, |unit| design.with_lines(unit, unit.counted))
            }
            Self::AgentAuthoredOnly => design.matched(units, |unit| {
                design
                    .line_loss(unit)
                    .filter(|_| unit.role != Role::AgentAssisted)
            }),
            Self::PullRequestAuthor => design.matched(units, |unit| {
                let side = Side::first_if(unit.pull_request_by_agent?);
                Some(Measurement {
                    side,
                    ..design.line_loss(unit)?
                })
            }),
            Self::Rule(rule) => design.matched(units, |unit| {
                Some(design.line_loss(unit)?.with_flag(unit.meets(rule)?))
            }),
            Self::Notes => design.matched(units, |unit| {
                noted_sides(design, unit).into_iter().flatten()
            }),
            Self::Only(counting) => design.matched(units, |unit| {
                let lines = unit.counting(counting);
                design.line_loss(unit)?.with_lines(lines.added, lines.lost)
            }),
            Self::CodeOnly => design.matched(units, |unit| {
                let whole = Measurement {
                    class: Some(unit.code_class),
                    ..design.line_loss(unit)?
                };
                whole.with_lines(unit.code.added, unit.code.lost)
            }),
            Self::Window(days) => design.matched(units, |unit| {
                let lines = unit.within(days).filter(|_| unit.cohort() != Cohort::Bot)?;
                design.with_lines(unit, lines)
            }),
        }
    }

    /// Why a side would have no commit under this variation.
    fn why_empty(self, headline: &Headline<'_>) -> &'static str {
        let mut units = headline.units.iter();
        match self {
            Self::WithoutTopAuthor if !headline.people.is_empty() => {
                "one author holds a whole cohort"
            }
            Self::AgentAuthoredOnly if headline.fit.commits[1] > 0 => "no agent is an author",
            Self::PullRequestAuthor if units.any(|unit| unit.pull_request_by_agent.is_some()) => {
                "agents opened none, or all"
            }
            Self::PullRequestAuthor => "needs sync and --store",
            Self::Notes if units.any(|unit| unit.noted.is_some()) => {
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
fn noted_sides(design: &Design<'_>, unit: &Unit) -> [Option<Measurement>; 2] {
    let Some((whole, noted)) = design.line_loss(unit).zip(unit.noted.as_deref()) else {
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
