//! The answer's figures as bars, each a link to its commits.

use git_rework_core::figures::compare::{Estimate, MonthLoss, NamedEstimate, TrendMonth, Verdict};
use git_rework_core::figures::report::Report;
use git_rework_core::model::Cohort;
use git_rework_core::model::words::{count, in_hundred, percent, spoken_month};

use super::AMOUNTS;
use super::links::{Choice, Links, cohort_id};
use crate::commands::report::changes;
use crate::commands::report::tables::cohort_name;
use crate::render::terminal::inert;
use crate::render::{Block, Document, Text};

/// One cohort's figure.
pub struct Bar {
    pub cohort: &'static str,
    pub name: &'static str,
    pub figure: String,
    /// In percent of the room.
    pub length: f64,
    pub link: String,
}

/// Makes bars that can be compared by eye.
struct Scale<'a> {
    longest: f64,
    wording: fn(f64) -> String,
    links: &'a Links<'a>,
}

impl<'a> Scale<'a> {
    fn of_percent(shares: impl IntoIterator<Item = Option<f64>>, links: &'a Links<'a>) -> Self {
        Self {
            longest: shares.into_iter().flatten().fold(f64::EPSILON, f64::max),
            wording: percent,
            links,
        }
    }

    fn bar(&self, cohort: Cohort, share: Option<f64>, choice: Option<Choice<'_>>) -> Option<Bar> {
        let choices = Vec::from_iter(choice.into_iter().chain([("cohort", cohort_id(cohort))]));
        Some(Bar {
            cohort: cohort_id(cohort),
            name: cohort_name(cohort),
            figure: (self.wording)(share?),
            length: (1000.0 * share? / self.longest).round() / 10.0,
            link: self.links.to_compared(&choices),
        })
    }

    /// Agents and the rest, or nothing without a verdict.
    fn pair(&self, estimate: &Estimate, choice: Option<Choice<'_>>) -> Vec<Bar> {
        let sides = [Cohort::Agent, Cohort::Human].into_iter();
        sides
            .zip(judged_rates(estimate))
            .filter_map(|(cohort, share)| self.bar(cohort, share, choice))
            .collect()
    }
}

fn judged_rates(estimate: &Estimate) -> [Option<f64>; 2] {
    [estimate.agent_loss, estimate.human_loss].map(|rate| rate.filter(|_| estimate.is_judged()))
}

/// Figures of the verdict's own sentences.
pub struct Headline {
    pub title: String,
    pub bars: Vec<Bar>,
    is_clear: bool,
}

impl Headline {
    /// Empty without a verdict, and in a digest.
    pub fn all(report: &Report, links: &Links<'_>) -> Vec<Self> {
        let conclusion = &report.answering().conclusion;
        let (lines, corrections) = (&conclusion.adjusted, &conclusion.corrections);
        if !lines.is_judged() || report.digest_days.is_some() {
            return Vec::new();
        }
        let window = count(report.answered_window().unwrap_or_default(), "day");
        let in_hundreds = Scale {
            wording: in_hundred,
            ..Scale::of_percent(judged_rates(corrections), links)
        };
        let mut all = vec![
            Self {
                title: format!("Lines lost within {window}"),
                bars: Scale::of_percent(judged_rates(lines), links).pair(lines, None),
                is_clear: lines.is_clear(),
            },
            Self {
                title: "Commits that needed a fix or a revert".to_owned(),
                bars: in_hundreds.pair(corrections, Some(("fate", "corrected"))),
                is_clear: corrections.is_clear(),
            },
        ];
        all.retain(|headline| !headline.bars.is_empty());
        all
    }

    /// Unequal figures would otherwise claim more than the verdict does.
    pub fn may_be_chance(&self) -> bool {
        !self.is_clear && matches!(&self.bars[..], [agent, rest] if agent.figure != rest.figure)
    }
}

/// Loss by month.
pub struct TrendChart {
    pub months: Vec<Month>,
    pub series: Vec<Series>,
    pub notes: Vec<Text>,
}

pub struct Month {
    pub name: String,
    /// Given where it changes.
    pub year: Option<String>,
    /// To the commits that changed agents' instructions, if some did.
    pub instructions: Option<String>,
}

/// One cohort over the months.
pub struct Series {
    pub cohort: &'static str,
    pub name: &'static str,
    pub direction: &'static str,
    /// One for each month. A month of too few commits has none.
    pub bars: Vec<Option<Bar>>,
}

impl TrendChart {
    pub fn has_marks(&self) -> bool {
        self.months.iter().any(|month| month.instructions.is_some())
    }

    /// `told` is what the other formats say of the trend. Its table becomes the chart.
    pub fn of(report: &Report, mut told: Document, links: &Links<'_>) -> Option<Self> {
        if told.0.is_empty() {
            return None;
        }
        links.add_throughout(&mut told);
        let trend = &report.answering().trend;
        let months = &trend.months[trend.months.len().saturating_sub(AMOUNTS.months)..];
        let losses = months.iter().flat_map(|month| [month.agent, month.human]);
        let scale = Scale::of_percent(losses.map(|own| own.loss), links);

        let mut series = Vec::new();
        for (cohort, drift) in [(Cohort::Agent, &trend.agent), (Cohort::Human, &trend.human)] {
            let bars = months.iter().map(|month| {
                let choice = ("month", month.name.as_str());
                scale.bar(cohort, loss_of(cohort, month).loss, Some(choice))
            });
            series.push(Series {
                cohort: cohort_id(cohort),
                name: cohort_name(cohort),
                direction: changes::direction(drift),
                bars: bars.collect(),
            });
        }
        series.retain(|own| own.bars.iter().any(Option::is_some));
        Some(Self {
            months: Month::all(report, months, links),
            series,
            notes: told.0.into_iter().flat_map(sentences).collect(),
        })
    }
}

fn loss_of(cohort: Cohort, month: &TrendMonth) -> MonthLoss {
    match cohort {
        Cohort::Agent => month.agent,
        _ => month.human,
    }
}

fn sentences(block: Block) -> Vec<Text> {
    match block {
        Block::List(items) => items,
        Block::Paragraph(text) => vec![text],
        _ => Vec::new(),
    }
}

impl Month {
    fn all(report: &Report, months: &[TrendMonth], links: &Links<'_>) -> Vec<Self> {
        // One repository's instructions say little of a trend over several.
        let has_marks = report.repositories.len() == 1;
        let mut all = Vec::new();
        let mut last_year = None;
        for month in months {
            let year = month.name.split('-').next();
            let link = links.to_compared(&[("month", &month.name), ("fate", "instructions")]);
            all.push(Self {
                name: spoken_month(&month.name),
                year: year.filter(|_| year != last_year).map(str::to_owned),
                instructions: (has_marks && month.instructions_changed).then_some(link),
            });
            last_year = year;
        }
        all
    }
}

/// Each repository's own verdict, those that stand out first.
pub struct Repositories {
    pub lines: Vec<RepositoryLine>,
    pub left_out: usize,
}

pub struct RepositoryLine {
    pub name: String,
    pub link: String,
    pub bars: Vec<Bar>,
    pub meaning: &'static str,
    /// The class of its colour.
    pub leaning: &'static str,
}

impl Repositories {
    pub fn of(report: &Report, links: &Links<'_>) -> Option<Self> {
        let all = &report.answering().repositories;
        let shown = changes::leading(all, AMOUNTS.repositories);
        let rates = shown.iter().flat_map(|entry| judged_rates(&entry.estimate));
        let scale = Scale::of_percent(rates, links);
        let lines = shown.iter().map(|entry| RepositoryLine::of(entry, &scale));
        (!shown.is_empty()).then(|| Self {
            lines: lines.collect(),
            left_out: all.len() - shown.len(),
        })
    }
}

impl RepositoryLine {
    fn of(entry: &NamedEstimate, scale: &Scale<'_>) -> Self {
        let choice = ("repository", &*entry.name);
        Self {
            name: inert(&entry.name),
            link: scale.links.to_compared(&[choice]),
            bars: scale.pair(&entry.estimate, Some(choice)),
            meaning: changes::repository_verdict(entry),
            leaning: match (entry.stands_out, entry.estimate.verdict) {
                (Some(true), Verdict::AgentHigher) => "worse",
                (Some(true), Verdict::AgentLower) => "better",
                _ => "faint",
            },
        }
    }
}
