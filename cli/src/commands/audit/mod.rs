pub mod page;
pub mod site;

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use git_rework_audit::{Division, Filter, Grouping, Note, Summary};
use git_rework_core::model::Time;
use serde::Serialize;

use self::page::Page;
use self::site::Site;
use crate::failure::Outcome;
use crate::output::{self, Output};
use crate::render::terminal::Screen;
use crate::render::{Block, Document, markdown};

/// Rewritten diffs, reverts, review rounds and reopened defects, by cohort
///
/// It reads what `git rework sync` stored. It stands at the last complete sync unless --as-of says otherwise,
/// and takes every stored change unless --lookback is given.
#[derive(Args)]
pub struct AuditArgs {
    /// [default: text]
    #[arg(long)]
    format: Option<Format>,
    #[command(flatten)]
    output: Output,
    /// What divides the changes into cohorts [default: exposure]
    #[arg(long, value_parser = PossibleValuesParser::new(["exposure", "class", "area", "label"]).try_map(|name| name.parse::<Grouping>()))]
    by: Option<Grouping>,
    /// Compare changes merged before DATE with those from then on
    #[arg(long, value_name = "DATE")]
    split_at: Option<Time>,
    /// Take only one cohort, such as class=src or label=payments; repeatable
    #[arg(long, value_name = "KIND=NAME")]
    cohort: Vec<Filter>,
    /// Declare exposure to an assistant in a CSV with the columns change,exposure
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    /// Also write an audit note to fill in: the definitions and figures, and room for one changed rule
    #[arg(long, value_name = "FILE")]
    write_note: Option<PathBuf>,
    /// Compare a filled-in note's cohort before and after its date
    #[arg(long, value_name = "FILE", conflicts_with_all = ["split_at", "cohort"])]
    note: Option<PathBuf>,
    #[command(flatten)]
    site: Site,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Jsonl,
    Markdown,
    Html,
}

#[derive(Serialize)]
struct Noted<'a> {
    #[serde(flatten)]
    summary: &'a Summary,
    note: Option<&'a Note>,
}

impl AuditArgs {
    pub fn run(&self) -> Outcome {
        let format = self.output.format(self.format)?;
        let workspace = self.site.open()?;
        let note = self.note.as_deref().map(Note::read).transpose()?;
        let audit = site::load(&workspace, self.labels.as_deref())?;
        output::warn(&audit.findings);
        if let Some(days) = note
            .as_ref()
            .and_then(|note| note.window)
            .filter(|&days| days != audit.window)
        {
            output::tell(
                "warning",
                &format!("the note was written under another window. Give --window {days}."),
            );
        }
        let asked = || Division {
            only: self.cohort.clone(),
            by: None,
            split_at: self.split_at,
        };
        let division = Division {
            by: self.by,
            ..note.as_ref().map_or_else(asked, Note::division)
        };
        let summary = division.summarise(&audit)?;
        let page = |is_brief| Page::new(&audit, &summary, note.as_ref(), is_brief).document();
        if let Some(path) = &self.write_note {
            Note::write(path, &audit, &markdown::render(&page(false)))?;
            output::tell(
                "note",
                &format!(
                    "wrote {}. Fill in the rule, its cohort and its date.",
                    path.display()
                ),
            );
        }
        match format {
            Format::Text => self.output.text(&page(true)),
            Format::Json => self.output.json(&Noted {
                summary: &summary,
                note: note.as_ref(),
            }),
            Format::Jsonl => self.output.jsonl(&division.records(&audit)),
            Format::Markdown => self.output.markdown(&page(false)),
            Format::Html => html(&self.output, page(false)),
        }?;
        self.site.shared.conclude(&audit.findings)
    }
}

/// A page whose title is the document's first heading.
pub fn html(output: &Output, mut document: Document) -> Outcome {
    let Block::Heading(title) = document.0.remove(0) else {
        unreachable!("the document starts with its title")
    };
    output.html(
        &title
            .0
            .into_iter()
            .map(|span| span.text)
            .collect::<String>(),
        &document,
    )
}

/// Prints evidence, of which no line may be cut off at the edge of the screen.
pub fn uncut_text(output: &Output, document: &Document) -> Outcome {
    output.text_on(
        &Screen {
            columns: None,
            ..output.screen()
        },
        document,
    )
}
