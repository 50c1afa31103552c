//! The report as one self-contained page.
//!
//! The answer, what to look at and the folded parts are written here, and need no script. The map,
//! the commits and their lines travel as JSON, and `templates/script` draws them.

mod cards;
mod commit;
mod cost;
mod data;
mod falls;
mod folds;
mod links;
mod quotes;
mod reading;
mod script;

use askama::Template;
use git_rework_core::figures::report::Report;
use git_rework_core::model::Result;
use git_rework_core::pipeline::Pool;

use self::cards::{Headline, Repositories, TrendChart};
use self::data::PageData;
use self::folds::Folds;
use self::links::Links;
use self::reading::ReadingList;
use self::script::Json;
use super::answer::{Amounts, Answer};
use super::next::{self, Step};
use super::statement::Statement;
use super::{pointers, scope};
use crate::render::{Document, Text};

/// The other pairs and findings are folded away.
const AMOUNTS: Amounts = Amounts {
    pairs: 2,
    findings: 2,
    ..Amounts::FULL
};

#[derive(Template)]
#[template(path = "report.html")]
pub struct Page {
    title: String,
    scope: Text,
    /// Which commits the answer rests on.
    basis: Option<String>,
    /// The answer first.
    statements: Vec<Statement>,
    /// Only a verdict gets large figures.
    headlines: Vec<Headline>,
    cautions: Vec<Text>,
    notes: Vec<Text>,
    /// They stand in for the large figures.
    first_steps: Vec<Step>,
    /// They follow what to look at.
    later_steps: Vec<Step>,
    trend: Option<TrendChart>,
    rivals: Document,
    cost: Document,
    repositories: Option<Repositories>,
    reading: Vec<ReadingList>,
    repeated_reasons: Vec<Text>,
    folds: Folds,
    has_commits: bool,
    data: Json,
    quotes: Json,
    modules: Json,
}

impl Page {
    pub fn of(report: &Report, pool: &dyn Pool) -> Result<Self> {
        let mut answer = Answer::of(report, AMOUNTS);
        let links = Links::of(report);
        let (data, quotes) = PageData::of(report, pool)?;
        let details = answer.statements.iter_mut().map(|own| &mut own.detail);
        for text in details.chain(&mut answer.cautions) {
            links.add_to(text);
        }
        links.add_throughout(&mut answer.rivals);
        let mut cost = cost::by_model(&data.commits, data.usual_stage);
        links.add_throughout(&mut cost);
        let headlines = Headline::all(report, &links);
        let mut first_steps = Vec::new();
        if headlines.is_empty() {
            first_steps = next::towards_a_verdict(report);
            let is_first = |step: &Step| first_steps.iter().any(|own| own.command == step.command);
            answer.steps.retain(|step| !is_first(step));
        }
        Ok(Self {
            title: format!("Rework in {}", scope::name(report)),
            headlines,
            trend: TrendChart::of(report, answer.trend, &links),
            repositories: Repositories::of(report, &links),
            reading: ReadingList::all(report, answer.pointers, &links),
            repeated_reasons: pointers::repeated_reasons(report).collect(),
            folds: Folds::of(report, &links),
            scope: answer.scope,
            basis: answer.commits,
            statements: answer.statements,
            cautions: answer.cautions,
            notes: answer.notes,
            first_steps,
            later_steps: answer.steps,
            rivals: answer.rivals,
            cost,
            has_commits: !data.commits.is_empty(),
            data: Json::of(&data),
            quotes: Json::of(&quotes),
            modules: script::import_map(),
        })
    }
}
