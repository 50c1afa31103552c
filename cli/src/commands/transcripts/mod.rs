//! `git rework transcripts`.

mod screen;

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use git_rework_core::model::Error;
use git_rework_core::model::words::{UNKNOWN, count, number};
use git_rework_core::pipeline::Request;
use git_rework_core::repo::typed_file::inert_cell;
use git_rework_core::whole_file;
use git_rework_transcripts::{Archive, KeptConversation, Summary, TranscriptRecord, write_export};

use super::formats::TextJsonlOrCsv;
use crate::args::{Repositories, journal_dir};
use crate::failure::{Failure, Outcome};
use crate::output::{self, Output};
use crate::render::{Document, Style, Table, Text, cells};

const CSV_TITLES: &str = "id agent models started_at ended_at tokens_input tokens_output \
                          tokens_cache_read tokens_cache_write cost_usd written landed \
                          still_there measured lost commits";

/// Each agent conversation: what it wrote, what landed and lasted, and what it cost
///
/// Reads what is new in the folders of Claude Code, Codex, Gemini CLI, OpenCode and Copilot CLI,
/// and Entire's checkpoints in the repository. A journal in your data folder keeps hashes of the
/// lines, never a prompt, a reply or code. Nothing is sent anywhere.
#[derive(Args)]
pub struct TranscriptsArgs {
    /// [default: text]
    #[arg(long)]
    format: Option<TextJsonlOrCsv>,
    #[command(flatten)]
    output: Output,
    /// List every conversation in the text form too. The other forms always do
    #[arg(long)]
    all: bool,
    /// Also write the matches of landed commits to FILE, for someone's --transcripts-from
    #[arg(long, value_name = "FILE")]
    export: Option<PathBuf>,
    /// Only list what the journal holds, of all repositories
    #[arg(long, conflicts_with_all = ["export", "forget", "repos"])]
    journal: bool,
    /// Only drop these conversations from the journal for good; `all` deletes the journal
    #[arg(long, value_name = "ID", num_args = 1.., conflicts_with_all = ["export", "repos"])]
    forget: Vec<String>,
    #[command(flatten)]
    repositories: Repositories,
}

impl TranscriptsArgs {
    pub fn run(&self) -> Outcome {
        let format = self.output.format(self.format)?;
        if self.journal || !self.forget.is_empty() {
            self.repositories.shared.enter()?;
            return if self.journal {
                self.list_journal(format)
            } else {
                self.forget()
            };
        }
        let mut fleet = self.repositories.fleet_without_sources()?;
        let annotator = self.repositories.shared.transcript_annotator(true)?;
        fleet.sources.annotators.push(Box::new(annotator.clone()));
        let dataset = output::with_progress("Diffing files", &fleet.progress, || {
            fleet.measure(&Request::default())
        })?;
        output::warn(&dataset.findings);
        let transcripts = annotator.transcripts();
        if let Some(path) = &self.export {
            whole_file::replace(path, |out| write_export(&transcripts, out))
                .map_err(|error| Error::writing(path, error))?;
        }
        let summary = Summary::of(&transcripts, &dataset.rows);
        match format {
            TextJsonlOrCsv::Text => {
                self.output
                    .text(&screen::document(&summary, &dataset.rows, self.all))
            }
            TextJsonlOrCsv::Jsonl => self.output.jsonl(&summary.records),
            TextJsonlOrCsv::Csv => self.output.write(|out| write_csv(&summary.records, out)),
        }?;
        self.repositories.shared.conclude(&dataset.findings)
    }

    fn list_journal(&self, format: TextJsonlOrCsv) -> Outcome {
        let folder = journal_dir()?;
        let kept = Archive::open(&folder)?.list()?;
        match format {
            TextJsonlOrCsv::Jsonl => self.output.jsonl(&kept),
            TextJsonlOrCsv::Csv => Err(Failure::usage(
                "the journal is not listed as csv",
                "Give --format text or jsonl.",
            )),
            TextJsonlOrCsv::Text => {
                let mut document = Document::default();
                let lead = format!("{} in ", count(kept.len(), "conversation"));
                document.paragraph(Text::from(lead) + Style::Foreign.of(folder.display()));
                if !kept.is_empty() {
                    let titles = ["conversation", "agent", "started", ">written", "~folder"];
                    document.table(Table::new(&titles, kept.iter().map(kept_line)));
                }
                self.output.text(&document)
            }
        }
    }

    fn forget(&self) -> Outcome {
        let folder = journal_dir()?;
        if self.forget == ["all"] {
            Archive::erase(&folder)?;
            output::tell(
                "note",
                "deleted the journal. What agents still keep can be read again.",
            );
        } else {
            Archive::open(&folder)?.forget(&self.forget)?;
            output::tell(
                "note",
                &format!("forgot {}.", count(self.forget.len(), "conversation")),
            );
        }
        Ok(())
    }
}

fn kept_line(kept: &KeptConversation) -> Vec<Text> {
    cells![
        Style::Foreign.of(&kept.id),
        Style::Foreign.of(&kept.agent),
        kept.started_at.date(),
        number(kept.written),
        Style::Foreign.of(kept.folder.as_deref().unwrap_or(UNKNOWN)),
    ]
}

fn write_csv(records: &[TranscriptRecord], out: &mut dyn Write) -> io::Result<()> {
    let mut table = csv::Writer::from_writer(out);
    table.write_record(CSV_TITLES.split(' '))?;
    for record in records {
        let commits: Vec<_> = record.commits.iter().map(ToString::to_string).collect();
        let tokens = record.tokens;
        table.serialize((
            inert_cell(&record.id),
            &record.agent,
            inert_cell(&record.models.join(" ")),
            [record.started_at, record.ended_at],
            [
                tokens.input,
                tokens.output,
                tokens.cache_read,
                tokens.cache_write,
            ],
            record.cost_usd,
            [
                record.written,
                record.landed,
                record.still_there,
                record.measured,
            ],
            record.lost,
            commits.join(" "),
        ))?;
    }
    table.flush()
}
