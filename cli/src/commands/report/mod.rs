mod answer;
mod changes;
mod digest;
mod next;
mod no_verdict;
mod page;
pub mod pointers;
pub mod scope;
mod screen;
mod statement;
mod tables;
pub mod trust;
mod verdict;

use clap::Args;
use git_rework_core::figures::report::Report;
use git_rework_core::model::Time;

use super::PageFormat;
use crate::args::Rows;
use crate::failure::Outcome;
use crate::output::Output;

/// The one-screen answer, and what to read (the default command)
#[derive(Args)]
pub struct ReportArgs {
    /// [default: text]
    #[arg(long)]
    format: Option<PageFormat>,
    #[command(flatten)]
    output: Output,
    /// Report on the commits whose window closed in the last DAYS, as of now
    #[arg(long, value_name = "DAYS", value_parser = crate::args::days())]
    digest: Option<u32>,
    /// Quote lost lines in the JSON too, as the page does
    #[arg(long)]
    excerpts: bool,
    #[command(flatten)]
    rows: Rows,
}

impl ReportArgs {
    pub fn run(mut self) -> Outcome {
        let format = self.output.format(self.format)?;
        if self.digest.is_some() {
            self.rows
                .commits
                .repositories
                .shared
                .as_of
                .get_or_insert_with(Time::now);
        }
        let has_excerpts = format == PageFormat::Html || self.excerpts;
        let pool = self.rows.load(has_excerpts)?;
        let mut report = Report::of(&*pool, self.digest)?;
        if self.excerpts {
            report.add_excerpts(&*pool)?;
        }
        match format {
            PageFormat::Text => {
                let (screen, document) = screen::fit(&report, self.output.screen());
                self.output.text_on(&screen, &document)
            }
            PageFormat::Json => self.output.json(&report),
            PageFormat::Markdown => self.output.markdown(&digest::document(&report)),
            PageFormat::Html => self.output.template(&page::Page::of(&report, &*pool)?),
        }?;
        self.rows.conclude(pool)
    }
}
