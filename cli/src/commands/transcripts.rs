//! `git rework transcripts`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use git_rework_core::model::Error;
use git_rework_core::model::words::{UNKNOWN, count, number, percent};
use git_rework_core::pipeline::Request;
use git_rework_core::repo::typed_file::inert_cell;
use git_rework_core::whole_file;
use git_rework_transcripts::{
    Archive, KeptConversation, Summary, Totals, TranscriptRecord, prices_date, write_export,
};

use crate::args::{Repositories, journal_dir};
use crate::failure::{Failure, Outcome};
use crate::output::{self, Output};
use crate::render::{Document, Style, Table, Text, cells};

/// So many conversations fit the screen, and so many commits a line.
const LISTED: usize = 5;
const COMMITS_LISTED: usize = 2;
const CSV_TITLES: &str = "id agent models started_at tokens_input tokens_output tokens_cache_read \
                          tokens_cache_write cost_usd written landed measured lost commits";

/// Each agent conversation: what it wrote, what landed and lasted, and what it cost
///
/// Reads what is new in the folders of Claude Code, Codex, Gemini CLI, OpenCode and Copilot CLI,
/// and Entire's checkpoints in the repository. A journal in your data folder keeps hashes of the
/// lines, never a prompt, a reply or code. Nothing is sent anywhere.
#[derive(Args)]
pub struct TranscriptsArgs {
    /// [default: text]
    #[arg(long)]
    format: Option<TranscriptsFormat>,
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

#[derive(Clone, Copy, Default, ValueEnum)]
enum TranscriptsFormat {
    #[default]
    Text,
    Jsonl,
    Csv,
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
            TranscriptsFormat::Text => self.output.text(&self.document(&summary)),
            TranscriptsFormat::Jsonl => self.output.jsonl(&summary.records),
            TranscriptsFormat::Csv => self.output.write(|out| write_csv(&summary.records, out)),
        }?;
        self.repositories.shared.conclude(&dataset.findings)
    }

    fn list_journal(&self, format: TranscriptsFormat) -> Outcome {
        let folder = journal_dir()?;
        let kept = Archive::open(&folder)?.list()?;
        match format {
            TranscriptsFormat::Jsonl => self.output.jsonl(&kept),
            TranscriptsFormat::Csv => Err(Failure::usage(
                "the journal is not listed as csv",
                "Give --format text or jsonl.",
            )),
            TranscriptsFormat::Text => {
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

    fn document(&self, summary: &Summary) -> Document {
        let mut document = Document::default();
        if summary.records.is_empty() {
            document.paragraph(
                "No conversation of Claude Code, Codex, Gemini CLI, OpenCode or Copilot CLI ran in \
                 this repository or wrote its lines inside the lookback, and no checkpoint has one.",
            );
            return document;
        }
        document.paragraph(lines_sentence(&summary.all));
        document.paragraph(cost_sentence(summary));
        document.table(totals_table(summary));
        let listed = if self.all { usize::MAX } else { LISTED };
        if !summary.thrown_away.is_empty() {
            let heading = format!(
                "{} lost most of what landed, or landed under a fifth of what was written",
                count(summary.thrown_away.len(), "conversation")
            );
            document.heading(heading);
            document.table(conversations_table(summary.thrown_away.iter().take(listed)));
        }
        if self.all {
            document.heading("All conversations");
            document.table(conversations_table(summary.records.iter()));
        }
        document.paragraph(Style::Faint.of(format!(
            "Costs are API list prices of {}. Lines that match no edit are unknown, not \
             a person's. --all lists every conversation.",
            prices_date()
        )));
        document
    }
}

fn lines_sentence(all: &Totals) -> String {
    let landed = format!(
        "{} wrote {}, and {} landed.",
        count(all.conversations, "conversation"),
        count(all.written, "line"),
        number(all.landed)
    );
    match (all.landed, all.measured) {
        (0, _) => landed,
        (_, 0) => format!("{landed} None is old enough to tell whether it lasts: try --window 7."),
        (_, measured) => format!(
            "{landed} Of the {} whose window is over, {} ({}) were still there at its end.",
            number(measured),
            number(all.lasted()),
            percent(all.lasted_share())
        ),
    }
}

fn cost_sentence(summary: &Summary) -> String {
    let all = &summary.all;
    let mut sentences = Vec::new();
    if all.cost_usd.is_some() {
        sentences.push(format!("They cost {}.", cost(all)));
    }
    if let Some(rate) = all.cost_per_hundred_lasted() {
        sentences.push(format!(
            "Each 100 lines that lasted cost {}.",
            dollars(Some(rate))
        ));
    }
    let idle = &summary.landed_nothing;
    if idle.conversations > 0 {
        sentences.push(format!(
            "{} ({}) landed nothing and may have been research, so no line bears that cost.",
            count(idle.conversations, "conversation"),
            cost(idle)
        ));
    }
    if all.unpriced > 0 {
        sentences.push(format!(
            "The cost of {} is unknown: tokens were not recorded, or a model needs a price under \
             [prices] in .git-rework.toml.",
            count(all.unpriced, "conversation")
        ));
    }
    sentences.join(" ")
}

fn totals_table(summary: &Summary) -> Table {
    let agents = summary
        .by_agent
        .iter()
        .map(|(agent, totals)| totals_line("agent", agent, totals));
    let models = summary.by_model.iter().map(|(model, totals)| {
        totals_line("model", model.as_deref().unwrap_or("not named"), totals)
    });
    let titles = [
        "",
        "~",
        ">?conversations",
        ">written",
        ">landed",
        ">lasted",
        ">cost",
        ">per 100 lasted",
    ];
    Table::new(&titles, agents.chain(models))
}

fn totals_line(kind: &str, name: &str, totals: &Totals) -> Vec<Text> {
    cells![
        Style::Faint.of(kind),
        Style::Foreign.of(name),
        number(totals.conversations),
        number(totals.written),
        number(totals.landed),
        format!("{} of {}", number(totals.lasted()), number(totals.measured)),
        cost(totals),
        dollars(totals.cost_per_hundred_lasted()),
    ]
}

fn conversations_table<'a>(records: impl Iterator<Item = &'a TranscriptRecord>) -> Table {
    let titles = [
        "conversation",
        "?agent",
        "started",
        ">written",
        ">landed",
        ">lost",
        ">?cost",
        "~commits",
    ];
    Table::new(&titles, records.map(conversation_line))
}

fn conversation_line(record: &TranscriptRecord) -> Vec<Text> {
    let mut commits: Vec<_> = record
        .commits
        .iter()
        .take(COMMITS_LISTED)
        .map(|id| id.short())
        .collect();
    if record.commits.len() > COMMITS_LISTED {
        commits.push("…".to_owned());
    }
    cells![
        Style::Foreign.of(&record.id),
        Style::Foreign.of(&record.agent),
        record.started_at.date(),
        number(record.written),
        number(record.landed),
        record.lost.map_or(UNKNOWN.to_owned(), number),
        dollars(record.cost_usd),
        Style::Code.of(commits.join(" ")),
    ]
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

/// A sum that lacks some of its parts is a lower bound.
fn cost(totals: &Totals) -> String {
    let is_partial = totals.unpriced > 0 && totals.cost_usd.is_some();
    format!(
        "{}{}",
        if is_partial { "over " } else { "" },
        dollars(totals.cost_usd)
    )
}

fn dollars(amount: Option<f64>) -> String {
    amount.map_or(UNKNOWN.to_owned(), |amount| format!("${amount:.2}"))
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
            record.started_at,
            [
                tokens.input,
                tokens.output,
                tokens.cache_read,
                tokens.cache_write,
            ],
            record.cost_usd,
            [record.written, record.landed, record.measured],
            record.lost,
            commits.join(" "),
        ))?;
    }
    table.flush()
}
