//! Links to selections, in the form that `templates/script/address.js` reads.

use std::collections::HashMap;

use git_rework_core::figures::report::Report;
use git_rework_core::model::{Cohort, ObjectId};
use url::form_urlencoded;

use crate::render::terminal::inert;
use crate::render::{Block, Document, Span, Style, Text};

/// A facet and its value.
pub type Choice<'a> = (&'static str, &'a str);

/// Makes a report's figures and names lead to their commits.
pub struct Links<'a> {
    is_digest: bool,
    has_many_repositories: bool,
    /// The facet of each repository, agent and model, by its name.
    facets: HashMap<&'a str, &'static str>,
}

impl<'a> Links<'a> {
    pub fn of(report: &'a Report) -> Self {
        let comparison = report.answering();
        let mut facets = HashMap::new();
        for (facet, rivals) in [
            ("model", &comparison.by_model),
            ("agent", &comparison.by_agent),
        ] {
            facets.extend(rivals.used.iter().map(|rival| (&*rival.name, facet)));
        }
        let repositories = comparison.repositories.iter();
        facets.extend(repositories.map(|entry| (&*entry.name, "repository")));
        Self {
            is_digest: report.digest_days.is_some(),
            has_many_repositories: report.repositories.len() > 1,
            facets,
        }
    }

    /// To commits of the comparison, which takes more than a digest lists.
    pub fn to_compared(&self, choices: &[Choice<'_>]) -> String {
        let stage = self.is_digest.then_some(("stage", "measured"));
        address(choices.iter().copied().chain(stage))
    }

    /// To counted commits of one repository.
    pub fn to_counted(&self, repository: &str, choices: &[Choice<'_>]) -> String {
        let repository = self
            .has_many_repositories
            .then_some(("repository", repository));
        address(repository.into_iter().chain(choices.iter().copied()))
    }

    /// Links the names of repositories, agents and models, and ids that no forge shows.
    pub fn add_to(&self, text: &mut Text) {
        for span in text.0.iter_mut().filter(|span| span.link.is_none()) {
            span.link = self.link_of(span);
        }
    }

    pub fn add_throughout(&self, document: &mut Document) {
        for block in &mut document.0 {
            let texts = match block {
                Block::Paragraph(text) => vec![text],
                Block::List(items) => items.iter_mut().collect(),
                Block::Table(table) => table.rows.iter_mut().flatten().collect(),
                _ => continue,
            };
            for text in texts {
                self.add_to(text);
            }
        }
    }

    fn link_of(&self, span: &Span) -> Option<String> {
        let text = span.text.as_str();
        let facet = match span.style {
            Style::Foreign => self.facets.get(text)?,
            Style::Code if text.bytes().all(|byte| byte.is_ascii_hexdigit()) => "q",
            _ => return None,
        };
        Some(self.to_compared(&[(facet, text)]))
    }
}

/// Opens a commit over the page.
pub fn to_commit(commit: ObjectId) -> String {
    format!("#commit={commit}")
}

/// How addresses, the script and the style know a cohort.
pub fn cohort_id(cohort: Cohort) -> &'static str {
    match cohort {
        Cohort::Agent => "agent",
        Cohort::Human => "unmarked",
        Cohort::Bot => "bots",
    }
}

fn address<'a>(choices: impl Iterator<Item = Choice<'a>>) -> String {
    // The script knows names only as they are shown.
    let pairs = choices.map(|(facet, value)| (facet, inert(value)));
    let mut query = form_urlencoded::Serializer::new(String::new());
    format!("#{}", query.extend_pairs(pairs).finish())
}
