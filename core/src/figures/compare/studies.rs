//! The published preset's tables: shares of reworked commits, with their own samples and intervals.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;
use strum::VariantArray;

use crate::figures::stats::median;
use crate::figures::stats::proportions::{self, Fraction};
use crate::model::time::{DAY, month_name};
use crate::model::{Name, PathClass, Row, Rule};
use crate::pipeline::Sample;

const NEWEST: usize = 400;
const PER_CLASS: usize = 100;
const LEAST_IN_MONTH: u64 = 10;
const LEAST_IN_CLASS: u64 = 5;
/// Gaps up to this size count as neither positive nor negative.
const NEAR_ZERO: f64 = 0.05;

/// The share of each class's commits that meet a rule.
#[derive(Clone, Debug, Serialize)]
pub struct Contrast {
    pub name: String,
    pub agent: Fraction,
    pub human: Fraction,
    pub gap: Option<f64>,
    pub two_proportion: Option<[f64; 2]>,
    pub bootstrap: Option<[f64; 2]>,
}

/// Cells that have both classes, and their mean gap weighted by size.
#[derive(Clone, Debug, Serialize)]
pub struct MatchedCells {
    pub gap: Option<f64>,
    pub cells: usize,
    pub agent_higher: usize,
    pub agent_lower: usize,
    pub agent_commits: u64,
    pub human_commits: u64,
}

/// One repository's tables.
#[derive(Clone, Debug, Serialize)]
pub struct RepositoryStudy {
    pub repository: Name,
    /// `r1` over every commit, the two samples, and every commit but the bots'.
    pub samples: Vec<Contrast>,
    /// How much later the per-class sample's median agent commit is than its median other commit.
    pub calendar_offset_days: Option<f64>,
    pub month_matched: MatchedCells,
    pub months: Vec<Contrast>,
    pub within_author: MatchedCells,
    /// The two classes, of those with five agent commits or more, where agents' `r1` is highest.
    pub top_classes: Vec<Contrast>,
}

/// How many repositories have a gap of each sign under a rule.
#[derive(Clone, Debug, Serialize)]
pub struct Signs {
    pub rule: Rule,
    pub positive: usize,
    pub negative: usize,
    pub within_5_points: usize,
}

/// Every table of the published preset.
#[derive(Clone, Debug, Serialize)]
pub struct Studies {
    /// Measured commits, of those sampled: agents', then others'.
    pub measured_of_sampled: [Fraction; 2],
    pub median_hours_to_rework: [Option<f64>; 2],
    pub rules: Vec<Contrast>,
    pub path_classes: Vec<Contrast>,
    pub signs: Vec<Signs>,
    pub repositories: Vec<RepositoryStudy>,
}

/// Gathers [`Studies`], a repository at a time. Pairs are agents', then others'.
#[derive(Default)]
pub(super) struct StudiesTally {
    measured_of_sampled: [Fraction; 2],
    hours_to_rework: [Vec<f64>; 2],
    rules: Vec<Contrast>,
    path_classes: BTreeMap<PathClass, Contrast>,
    /// By rule: each repository's.
    gaps: [Vec<f64>; Rule::VARIANTS.len()],
    repositories: Vec<RepositoryStudy>,
}

impl StudiesTally {
    pub fn add(&mut self, repository: &Name, rows: &[&Row]) {
        let mut rows = rows.to_vec();
        rows.retain(|row| row.is_window_over());
        for (side, is_agent) in [true, false].into_iter().enumerate() {
            self.measured_of_sampled[side] +=
                Fraction::of(class(&rows, is_agent).map(Row::is_measured));
            self.hours_to_rework[side]
                .extend(class(&rows, is_agent).filter_map(Row::hours_to_first_rework));
        }
        let earlier = std::mem::replace(&mut self.rules, by_rule(&rows));
        for (contrast, earlier) in self.rules.iter_mut().zip(&earlier) {
            contrast.add(earlier);
        }
        for (class, rows) in grouped(&rows, |row| row.path_class) {
            let empty = Contrast::r1(class, &[]);
            let pooled = self.path_classes.entry(class).or_insert(empty);
            pooled.add(&Contrast::r1(class, &rows));
        }
        for (&rule, gaps) in Rule::VARIANTS.iter().zip(&mut self.gaps) {
            gaps.extend(Contrast::of(rule, &rows, |row| row.meets(rule)).gap);
        }
        if !rows.is_empty() {
            self.repositories
                .push(RepositoryStudy::of(repository, &rows));
        }
    }

    pub fn finish(mut self) -> Studies {
        let samples = self
            .repositories
            .par_iter_mut()
            .flat_map(|study| &mut study.samples);
        samples.chain(&mut self.rules).for_each(Contrast::bootstrap);
        let gaps = Rule::VARIANTS.iter().zip(&self.gaps);
        Studies {
            measured_of_sampled: self.measured_of_sampled,
            median_hours_to_rework: self.hours_to_rework.map(median),
            rules: self.rules,
            path_classes: self.path_classes.into_values().collect(),
            signs: gaps.map(|(&rule, gaps)| Signs::of(rule, gaps)).collect(),
            repositories: self.repositories,
        }
    }
}

impl Signs {
    fn of(rule: Rule, gaps: &[f64]) -> Self {
        let positive = gaps.iter().filter(|&&gap| gap > NEAR_ZERO).count();
        let negative = gaps.iter().filter(|&&gap| gap < -NEAR_ZERO).count();
        Self {
            rule,
            positive,
            negative,
            within_5_points: gaps.len() - positive - negative,
        }
    }
}

impl RepositoryStudy {
    fn of(repository: &Name, rows: &[&Row]) -> Self {
        let per_class = sampled(rows, Sample::PerClass(PER_CLASS));
        let months: Vec<_> = grouped(rows, |row| Some(row.landed_at.month()))
            .iter()
            .map(|(&month, rows)| Contrast::r1(month_name(month), rows))
            .collect();
        let authors: Vec<_> = grouped(rows, |row| Some(row.author_key))
            .values()
            .map(|rows| Contrast::r1("", rows))
            .collect();
        Self {
            repository: repository.clone(),
            samples: by_sample(rows, &per_class),
            calendar_offset_days: calendar_offset_days(&per_class),
            month_matched: MatchedCells::of(&months, LEAST_IN_MONTH),
            within_author: MatchedCells::of(&authors, 1),
            months,
            top_classes: top_path_classes(rows),
        }
    }
}

impl Contrast {
    fn of(name: impl ToString, rows: &[&Row], meets: impl Fn(&Row) -> Option<bool>) -> Self {
        let [agent, human] = [true, false].map(|is_agent| {
            Fraction::of(
                class(rows, is_agent)
                    .filter(|row| row.is_measured())
                    .filter_map(&meets),
            )
        });
        Self::new(name.to_string(), agent, human)
    }

    fn new(name: String, agent: Fraction, human: Fraction) -> Self {
        Self {
            name,
            agent,
            human,
            gap: agent
                .share
                .zip(human.share)
                .map(|(agent, human)| agent - human),
            two_proportion: proportions::two_proportion(agent, human),
            bootstrap: None,
        }
    }

    fn r1(name: impl ToString, rows: &[&Row]) -> Self {
        Self::of(name, rows, |row| row.meets(Rule::R1))
    }

    /// The commits that meet `r3` by exactly these of its clauses.
    fn part_of_r3(name: &str, rows: &[&Row], touches_tests: bool, has_fix_word: bool) -> Self {
        Self::of(name, rows, |row| {
            Some(
                row.losses_in_window().any(|loss| loss.touches_tests) == touches_tests
                    && row.losses_in_window().any(|loss| loss.fix_word) == has_fix_word,
            )
        })
    }

    fn add(&mut self, other: &Self) {
        self.agent += other.agent;
        self.human += other.human;
        *self = Self::new(std::mem::take(&mut self.name), self.agent, self.human);
    }

    fn bootstrap(&mut self) {
        self.bootstrap = proportions::bootstrap(self.agent, self.human);
    }
}

impl MatchedCells {
    fn of(contrasts: &[Contrast], least: u64) -> Self {
        let cells: Vec<_> = contrasts
            .iter()
            .filter(|cell| cell.agent.of.min(cell.human.of) >= least)
            .collect();
        let agent_commits: u64 = cells.iter().map(|cell| cell.agent.of).sum();
        let human_commits: u64 = cells.iter().map(|cell| cell.human.of).sum();
        let weighted: f64 = cells
            .iter()
            .filter_map(|cell| Some(cell.gap? * (cell.agent.of + cell.human.of) as f64))
            .sum();
        Self {
            gap: (agent_commits > 0).then(|| weighted / (agent_commits + human_commits) as f64),
            cells: cells.len(),
            agent_higher: cells.iter().filter(|cell| cell.gap > Some(0.0)).count(),
            agent_lower: cells.iter().filter(|cell| cell.gap < Some(0.0)).count(),
            agent_commits,
            human_commits,
        }
    }
}

/// The agents' commits, or everyone else's.
fn class<'a>(rows: &[&'a Row], is_agent: bool) -> impl Iterator<Item = &'a Row> {
    rows.iter()
        .copied()
        .filter(move |row| row.role.is_agent() == is_agent)
}

fn by_rule(rows: &[&Row]) -> Vec<Contrast> {
    let mut contrasts = Vec::new();
    for &rule in Rule::VARIANTS {
        contrasts.push(Contrast::of(rule, rows, |row| row.meets(rule)));
        if rule == Rule::R3 {
            contrasts.push(Contrast::part_of_r3(
                "r3, test path only",
                rows,
                true,
                false,
            ));
            contrasts.push(Contrast::part_of_r3("r3, fix word only", rows, false, true));
            contrasts.push(Contrast::part_of_r3("r3, both", rows, true, true));
        }
    }
    contrasts
}

fn sampled<'a>(rows: &[&'a Row], sample: Sample) -> Vec<&'a Row> {
    sample.of(rows.to_vec(), |row| row.role.is_agent())
}

fn by_sample(rows: &[&Row], per_class: &[&Row]) -> Vec<Contrast> {
    // No sample can be drawn from rows that are a sample already.
    let mut contrasts = match rows.first().and_then(|row| row.run.sample.as_ref()) {
        Some(taken) => vec![Contrast::r1(taken, rows)],
        None => vec![
            Contrast::r1("every commit", rows),
            Contrast::r1(
                format!("newest {NEWEST}"),
                &sampled(rows, Sample::Newest(NEWEST)),
            ),
            Contrast::r1(format!("newest {PER_CLASS} per class"), per_class),
        ],
    };
    let mut without_bots = rows.to_vec();
    without_bots.retain(|row| row.role.is_agent() || !row.automated);
    contrasts.push(Contrast::r1("bots excluded", &without_bots));
    contrasts
}

fn calendar_offset_days(rows: &[&Row]) -> Option<f64> {
    let [agent, human] = [true, false].map(|is_agent| {
        median(
            class(rows, is_agent)
                .map(|row| row.landed_at.seconds() as f64)
                .collect(),
        )
    });
    Some((agent? - human?) / DAY as f64)
}

fn by_path_class(rows: &[&Row]) -> Vec<Contrast> {
    grouped(rows, |row| row.path_class)
        .iter()
        .map(|(class, rows)| Contrast::r1(class, rows))
        .collect()
}

fn top_path_classes(rows: &[&Row]) -> Vec<Contrast> {
    let mut classes = by_path_class(rows);
    classes.retain(|class| class.agent.of >= LEAST_IN_CLASS);
    classes.sort_by(|a, b| {
        b.agent
            .share
            .unwrap_or(0.0)
            .total_cmp(&a.agent.share.unwrap_or(0.0))
    });
    classes.truncate(2);
    classes
}

fn grouped<'a, K: Ord>(
    rows: &[&'a Row],
    key_of: impl Fn(&Row) -> Option<K>,
) -> BTreeMap<K, Vec<&'a Row>> {
    let mut groups: BTreeMap<K, Vec<&Row>> = BTreeMap::new();
    for &row in rows {
        if let Some(key) = key_of(row) {
            groups.entry(key).or_default().push(row);
        }
    }
    groups
}
