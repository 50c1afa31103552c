//! The report's answer in plain words, for every format to lay out.
//!
//! Its reader has no glossary. Unmarked work is "the rest", a lost line is "lost", and a correction
//! is "a fix or a revert". Terms of art stay in `compare`.

use git_rework_core::figures::report::Report;

use super::next::{self, Step};
use super::pointers::{self, PointerList};
use super::statement::Statement;
use super::{changes, scope, trust, verdict};
use crate::render::{Document, Text};

/// How much of each open-ended part to show.
#[derive(Clone, Copy)]
pub struct Amounts {
    pub months: usize,
    /// Pairs of models, and of agents.
    pub pairs: usize,
    pub repositories: usize,
    pub findings: usize,
}

impl Amounts {
    /// For a format that scrolls.
    pub const FULL: Self = Self {
        months: 12,
        pairs: 6,
        repositories: 30,
        findings: 10,
    };
}

/// Every sentence of the answer, in the order of reading.
pub struct Answer<'a> {
    /// Which repositories, as of when.
    pub scope: Text,
    /// Which commits, with their dates.
    pub commits: Option<String>,
    /// The answer first. A digest, and a team whose work is nearly all an agent's, get a second.
    pub statements: Vec<Statement>,
    /// What may make the answer wrong, each with its remedy.
    pub cautions: Vec<Text>,
    /// Each of these three has its own heading, and is empty when there is nothing to say.
    pub trend: Document,
    pub rivals: Document,
    pub repositories: Document,
    /// The lists that have an entry, the most telling first.
    pub pointers: Vec<PointerList<'a>>,
    /// What the words mean, and what the figures leave out.
    pub notes: Vec<Text>,
    /// The most useful first.
    pub steps: Vec<Step>,
}

impl<'a> Answer<'a> {
    pub fn of(report: &'a Report, amounts: Amounts) -> Self {
        Self {
            scope: scope::describe(report),
            commits: scope::commits(report),
            statements: verdict::statements(report),
            cautions: trust::cautions(report, amounts.findings),
            trend: changes::trend(report, amounts.months),
            rivals: changes::rivals(report, amounts.pairs),
            repositories: changes::repositories(report, amounts.repositories),
            pointers: pointers::lists(report),
            notes: trust::notes(report),
            steps: next::steps(report),
        }
    }

    /// The scope, the answer and what bears on it: all that comes before what to look at.
    pub fn opening(&self) -> Document {
        let mut document = Document::default();
        let scope = [
            self.scope.clone(),
            self.commits.clone().unwrap_or_default().into(),
        ];
        document.list(scope.into_iter().filter(|line| !line.is_empty()));
        for statement in &self.statements {
            document.paragraph(statement.text());
        }
        document
            .list(self.cautions.clone())
            .append(self.trend.clone())
            .append(self.rivals.clone())
            .append(self.repositories.clone());
        document
    }
}
