mod cards;
pub mod common;
mod exclusions;
mod gaps;
mod html;
mod lists;
mod measures;
mod page;
pub mod parts;

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use git_rework_audit::{AuditNote, CohortFilter, Division, Grouping, Summary};
use git_rework_core::model::Time;
use serde::Serialize;

use self::common::WorkspaceArgs;
use self::html::AuditHtml;
use self::lists::Room;
use self::page::AuditPage;
use crate::failure::Outcome;
use crate::output::{self, Output};
use crate::render::markdown;

/// Rewritten diffs, reverts, review rounds and reopened defects, by cohort
///
/// It reads what `git rework sync` stored. It stands at the last complete sync unless --as-of says
/// otherwise, and takes every stored change unless --lookback is given.
///
/// With --pulls it needs no token and no sync, and gives rewritten diffs and reverts from the
/// pull-request refs that the clone has.
#[derive(Args)]
pub struct AuditArgs {
    /// [default: text]
    #[arg(long)]
    format: Option<AuditFormat>,
    #[command(flatten)]
    output: Output,
    /// What divides the changes into cohorts [default: exposure]
    #[arg(long, value_parser = groupings())]
    by: Option<Grouping>,
    /// Compare changes merged before DATE with those from then on
    #[arg(long, value_name = "DATE")]
    split_at: Option<Time>,
    /// Take only one cohort, such as class=src or label=payments; repeatable
    #[arg(long, value_name = "KIND=NAME")]
    cohort: Vec<CohortFilter>,
    /// Declare exposure to an assistant in a CSV with the columns change,exposure
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    /// Also write an audit note to fill in: the definitions and figures, and room for one changed
    /// rule
    #[arg(long, value_name = "FILE")]
    write_note: Option<PathBuf>,
    /// Compare a filled-in note's cohort before and after its date
    #[arg(long, value_name = "FILE", conflicts_with_all = ["split_at", "cohort"])]
    note: Option<PathBuf>,
    #[command(flatten)]
    workspace: WorkspaceArgs,
}

fn groupings() -> impl TypedValueParser<Value = Grouping> {
    PossibleValuesParser::new(["exposure", "class", "area", "label"])
        .try_map(|name| name.parse::<Grouping>())
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum AuditFormat {
    #[default]
    Text,
    Json,
    Jsonl,
    Markdown,
    Html,
}

#[derive(Serialize)]
struct NotedSummary<'a> {
    #[serde(flatten)]
    summary: &'a Summary,
    note: Option<&'a AuditNote>,
}

impl AuditArgs {
    pub fn run(&self) -> Outcome {
        let format = self.output.format(self.format)?;
        let workspace = self.workspace.open()?;
        let note = self.note.as_deref().map(AuditNote::read).transpose()?;
        let note = note.as_ref();
        let audit = common::load(&workspace, self.labels.as_deref())?;
        output::warn(&audit.findings);
        if let Some(days) = note
            .and_then(|note| note.window)
            .filter(|&days| days != audit.window)
        {
            let advice = format!("Give --window {days}.");
            output::tell(
                "warning",
                &format!("the note was written under another window. {advice}"),
            );
        }
        let division = self.division(note);
        let summary = &division.summarise(&audit)?;
        let page = AuditPage {
            audit: &audit,
            summary,
            note,
        };
        if let Some(path) = &self.write_note {
            AuditNote::write(
                path,
                &audit,
                &markdown::render(&page.document(Room::Document)),
            )?;
            let advice = "Fill in the rule, its cohort and its date.";
            output::tell("note", &format!("wrote {}. {advice}", path.display()));
        }
        match format {
            AuditFormat::Text => self.output.text(&page.document(Room::Screen)),
            AuditFormat::Json => self.output.json(&NotedSummary { summary, note }),
            AuditFormat::Jsonl => self.output.jsonl(&division.records(&audit)),
            AuditFormat::Markdown => self.output.markdown(&page.document(Room::Document)),
            AuditFormat::Html => self.output.template(&AuditHtml::of(&page)),
        }?;
        self.workspace.shared.conclude(&audit.findings)
    }

    fn division(&self, note: Option<&AuditNote>) -> Division {
        match note {
            Some(note) => Division {
                by: self.by,
                ..note.division()
            },
            None => Division {
                only: self.cohort.clone(),
                by: self.by,
                split_at: self.split_at,
            },
        }
    }
}
