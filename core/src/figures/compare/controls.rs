//! The same question asked in other ways. A verdict that is real survives them.

use rayon::prelude::*;
use strum::VariantArray;

use super::design::{Design, Matching, Reading, Unit, Within, observe};
use super::{EMPTY_COHORT, Named, without_author};
use crate::figures::stats::gap::{Gap, Observation};
use crate::model::{Cause, Loss, LossKind, PathClass, Role, Rule};

const OTHER_WINDOWS: [u32; 5] = [7, 14, 30, 60, 90];
const NOT_BY_DATE: &str = "does not apply to a split by date";

#[derive(Clone, Copy)]
enum Control {
    Matched(&'static str, &'static str, Matching),
    WithoutTopAuthor,
    BotsAsHuman,
    AgentAuthoredOnly,
    PullRequestAuthor,
    Rule(Rule),
    Notes,
    Counting(&'static str, &'static str, fn(&Loss) -> bool),
    CodeOnly,
    Window(u32),
}

pub(super) fn all(
    design: Design,
    units: &[Unit<'_>],
    gap: &Gap,
    adjusted: &[Observation],
) -> Vec<Named> {
    let plain = Matching::default();
    let mut controls = vec![
        Control::Matched(
            "raw",
            "nothing matched",
            Matching {
                within: Within::All,
                ..plain
            },
        ),
        Control::Matched(
            "month-matched",
            "matched by month only",
            Matching {
                within: Within::Month,
                ..plain
            },
        ),
        Control::Matched(
            "size-matched",
            "matched by size only",
            Matching {
                size: true,
                ..plain
            },
        ),
        Control::Matched(
            "class-matched",
            "matched by class only",
            Matching {
                class: true,
                ..plain
            },
        ),
        Control::Matched(
            "within-author",
            "within each author",
            Matching {
                within: Within::Author,
                ..plain
            },
        ),
        Control::WithoutTopAuthor,
        Control::BotsAsHuman,
        Control::AgentAuthoredOnly,
        Control::PullRequestAuthor,
    ];
    controls.extend(Rule::VARIANTS.iter().map(|&rule| Control::Rule(rule)));
    controls.extend([
        Control::Notes,
        Control::Counting("without-light-edits", "light edits left out", |loss| {
            loss.kind != LossKind::Edited
        }),
        Control::Counting(
            "without-sweeps-and-bumps",
            "sweeps and bumps left out",
            |loss| !matches!(loss.cause, Cause::Sweep | Cause::Bump),
        ),
        Control::Counting("fixes-and-reverts", "fixes and reverts only", |loss| {
            loss.cause.is_corrective()
        }),
        Control::CodeOnly,
    ]);
    let window = units
        .first()
        .map_or(crate::model::options::DEFAULT_WINDOW, |unit| {
            unit.row.run.window
        });
    controls.extend(
        OTHER_WINDOWS
            .into_iter()
            .filter(|&days| days != window)
            .map(Control::Window),
    );
    controls
        .into_par_iter()
        .with_max_len(1)
        .map(|control| control.estimate(design, units, gap, adjusted))
        .collect()
}

impl Control {
    fn estimate(
        self,
        design: Design,
        units: &[Unit<'_>],
        gap: &Gap,
        adjusted: &[Observation],
    ) -> Named {
        let matched = |read: &dyn Fn(&Unit<'_>) -> Option<Reading>| {
            observe(units, design.full_matching(), read)
        };
        let by_role =
            |name, description, observe: &dyn Fn() -> Vec<Observation>, if_empty| match design
                .split_at
            {
                Some(_) => Named::new(name, description, &[], NOT_BY_DATE),
                None => Named::new(name, description, &observe(), if_empty),
            };
        match self {
            Self::Matched(name, description, matching) => {
                let observe = || observe(units, matching, |unit| design.reading(unit));
                if matching.within == Within::Month {
                    by_role(name, description, &observe, EMPTY_COHORT)
                } else {
                    Named::new(name, description, &observe(), EMPTY_COHORT)
                }
            }
            Self::WithoutTopAuthor => {
                let rest = gap
                    .authors
                    .first()
                    .map(|&author| without_author(adjusted, author))
                    .unwrap_or_default();
                let why = if gap.authors.is_empty() {
                    EMPTY_COHORT
                } else {
                    "one author holds a whole cohort"
                };
                Named::new("without-top-author", "without the key author", &rest, why)
            }
            Self::BotsAsHuman => {
                let read = |unit: &Unit<'_>| {
                    design
                        .side(unit, true)?
                        .with_lines(unit.row.added?, unit.row.lost?)
                };
                Named::new(
                    "bots-as-human",
                    "bots counted in",
                    &matched(&read),
                    EMPTY_COHORT,
                )
            }
            Self::AgentAuthoredOnly => {
                let read = |unit: &Unit<'_>| {
                    design
                        .reading(unit)
                        .filter(|_| unit.row.role != Role::AgentAssisted)
                };
                let why = if gap.commits[1] == 0 {
                    EMPTY_COHORT
                } else {
                    "no agent is an author"
                };
                by_role(
                    "agent-authored-only",
                    "agent-authored only",
                    &|| matched(&read),
                    why,
                )
            }
            Self::PullRequestAuthor => {
                let read = |unit: &Unit<'_>| {
                    Some(Reading {
                        is_first: unit.row.pull_request_by_agent?,
                        ..design.reading(unit)?
                    })
                };
                let is_known = units
                    .iter()
                    .any(|unit| unit.row.pull_request_by_agent.is_some());
                let why = if is_known {
                    "agents opened none, or all"
                } else {
                    "needs sync and --store"
                };
                by_role(
                    "pull-request-author",
                    "by pull request author",
                    &|| matched(&read),
                    why,
                )
            }
            Self::Rule(rule) => {
                let read = |unit: &Unit<'_>| {
                    Some(Reading {
                        weight: 1,
                        loss: f64::from(u8::from(unit.row.meets(rule)?)),
                        ..design.reading(unit)?
                    })
                };
                Named::new(
                    &rule.to_string(),
                    format!("{rule}: {}", rule.meaning()),
                    &matched(&read),
                    EMPTY_COHORT,
                )
            }
            Self::Notes => {
                let read = |unit: &Unit<'_>| {
                    let sides = design
                        .reading(unit)
                        .zip(unit.row.noted)
                        .map(|(reading, noted)| {
                            let agent = Reading {
                                is_first: true,
                                ..reading
                            }
                            .with_lines(noted.agent_added, noted.agent_lost);
                            [
                                agent,
                                Reading {
                                    is_first: false,
                                    ..reading
                                }
                                .with_lines(noted.person_added, noted.person_lost),
                            ]
                        });
                    sides.into_iter().flatten().flatten()
                };
                let why = if units.iter().any(|unit| unit.row.noted.is_some()) {
                    "notes mark only one side"
                } else {
                    "no git-ai notes"
                };
                by_role(
                    "line-level-notes",
                    "by git-ai line notes",
                    &|| observe(units, design.full_matching(), read),
                    why,
                )
            }
            Self::Counting(name, description, counts) => {
                let read = |unit: &Unit<'_>| {
                    design
                        .reading(unit)?
                        .with_lines(unit.row.added?, unit.row.lost_where(counts))
                };
                Named::new(name, description, &matched(&read), EMPTY_COHORT)
            }
            Self::CodeOnly => {
                let read = |unit: &Unit<'_>| {
                    let reading = design.reading(unit)?;
                    let [src, tests] = [PathClass::Src, PathClass::Tests].map(|class| {
                        let files = unit.row.files.iter().filter(|file| file.class == class);
                        files.fold((0u32, 0u32), |(added, lost), file| {
                            (
                                added.saturating_add(file.added),
                                lost.saturating_add(file.lost.unwrap_or(0)),
                            )
                        })
                    });
                    let class = Some(if tests.0 >= src.0 {
                        PathClass::Tests
                    } else {
                        PathClass::Src
                    });
                    Reading { class, ..reading }
                        .with_lines(src.0.saturating_add(tests.0), src.1.saturating_add(tests.1))
                };
                Named::new(
                    "src-and-tests",
                    "src and tests only",
                    &matched(&read),
                    "a cohort has no such line",
                )
            }
            Self::Window(days) => {
                let read = |unit: &Unit<'_>| {
                    unit.row
                        .counts_within(days)
                        .and_then(|(added, lost)| design.side(unit, false)?.with_lines(added, lost))
                };
                let why = if gap.commits.contains(&0) {
                    EMPTY_COHORT
                } else {
                    "not followed for that long"
                };
                Named::new(
                    &format!("window-{days}"),
                    format!("window of {days} days"),
                    &matched(&read),
                    why,
                )
            }
        }
    }
}
