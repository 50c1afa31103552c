use std::path::PathBuf;

use clap::Args;
use git_rework_core::engine::explain::excerpt::{Excerpt, Quoted};
use git_rework_core::inspect::show::{Exchange, Shown};
use git_rework_core::model::Progress;
use git_rework_core::model::words::{age, count, number, percent};
use git_rework_core::model::{Cohort, Preset, Status};

use super::TextOrJson;
use super::report::parts::stopped_clock;
use crate::args::Shared;
use crate::failure::{Failure, Outcome};
use crate::output::{self, Output};
use crate::render::{Document, Style, Table, Text, cells};
use git_rework_core::pipeline::Sources;
use git_rework_core::pipeline::labels::Labels;

const LINES_OF_HUNK: usize = 20;
const HUNKS_OF_COMMIT: usize = 8;
const RANGES_LISTED: usize = 4;

/// Which of a commit's lines were lost, when and to which commit, and whose young lines it removed
#[derive(Args)]
pub struct ShowArgs {
    /// Any revision, a merge, or a pull request's number such as 418 or '#418'
    commit: String,
    /// A work tree or a bare repository [default: .]
    repo: Option<PathBuf>,
    /// [default: text]
    #[arg(long)]
    format: Option<TextOrJson>,
    #[command(flatten)]
    output: Output,
    /// Quote every line, also of losses after the window and of what this commit removed. JSON always does
    #[arg(long)]
    all: bool,
    /// Override roles from a CSV with the columns commit,role
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    #[command(flatten)]
    shared: Shared,
}

impl ShowArgs {
    pub fn run(&self) -> Outcome {
        let format = self.output.format(self.format)?;
        let (options, progress) = (self.shared.enter()?, Progress::default());
        if options.preset != Preset::Standard {
            output::tell(
                "note",
                "show follows lines by the standard preset, so its counts can differ from the published ones.",
            );
        }
        let limit = if self.all || matches!(format, TextOrJson::Json) {
            usize::MAX
        } else {
            LINES_OF_HUNK
        };
        let repo = self.shared.repository(self.repo.as_deref());
        let labels = self.labels.as_deref().map(Labels::read).transpose()?;
        let sources = Sources {
            labels,
            ..Sources::default()
        };
        let shown = output::with_progress("Diffing files", &progress, || {
            Shown::of(&repo, &self.commit, &options, &sources, limit, &progress)
        });
        let shown = shown.map_err(Failure::from)?;
        output::warn(&shown.findings);
        format.write(&self.output, &shown, || self.document(&shown))?;
        self.shared.conclude(&shown.findings)
    }

    fn document(&self, shown: &Shown) -> Document {
        let mut document = Document::default();
        document
            .heading(Style::Code.of(shown.commit.short()) + " " + Style::Foreign.of(&shown.subject))
            .paragraph(summary(shown));
        let (inside, after): (Vec<_>, Vec<_>) = shown
            .lost_to
            .iter()
            .partition(|exchange| exchange.in_window);
        if inside.len() > 1 {
            document.table(overview(&inside));
        }
        inside
            .iter()
            .for_each(|exchange| self.quote(&mut document, "Lost to ", exchange));
        self.list(
            &mut document,
            "Lost after the window, so not counted",
            "Later lost to ",
            &after,
        );
        if !shown.forgiven.is_empty() {
            let lines = shown.forgiven.iter().map(|forgiven| {
                let ranges = forgiven.ranges.iter().take(RANGES_LISTED).map(|range| {
                    if range.start() == range.end() {
                        range.start().to_string()
                    } else {
                        format!("{}-{}", range.start(), range.end())
                    }
                });
                let more = if forgiven.ranges.len() > RANGES_LISTED {
                    ",…"
                } else {
                    ""
                };
                let place = format!(
                    "{}:{}{more}",
                    forgiven.path,
                    ranges.collect::<Vec<_>>().join(",")
                );
                cells![
                    number(forgiven.lines),
                    forgiven.how,
                    Style::Code.of(forgiven.commit.short()),
                    Style::Foreign.of(place)
                ]
            });
            document
                .heading("Forgiven")
                .table(Table::new(&[">lines", "how", "at", "~as written"], lines));
        }
        self.list(
            &mut document,
            "Young lines that it removed",
            "Removed from ",
            &shown.removed_from.iter().collect::<Vec<_>>(),
        );
        if !self.all && after.len() + shown.removed_from.len() > 0 {
            document.paragraph(Style::Faint.of("--all quotes the lines behind these tables."));
        }
        document
    }

    fn list(&self, document: &mut Document, title: &str, lead: &str, exchanges: &[&Exchange]) {
        if self.all {
            exchanges
                .iter()
                .for_each(|exchange| self.quote(document, lead, exchange));
        } else if !exchanges.is_empty() {
            document.heading(title).table(overview(exchanges));
        }
    }

    fn quote(&self, document: &mut Document, lead: &str, exchange: &Exchange) {
        document.heading(
            Text::from(lead)
                + Style::Code.of(exchange.commit.short())
                + " "
                + Style::Foreign.of(&exchange.subject),
        );
        document.paragraph(format!(
            "{}, {} after landing",
            count(exchange.lines, "line"),
            age(exchange.hours)
        ));
        let shown = if self.all {
            usize::MAX
        } else {
            HUNKS_OF_COMMIT
        };
        for excerpt in exchange.excerpts.iter().take(shown) {
            document.lines(diff(excerpt));
        }
        if let Some(more) = exchange
            .excerpts
            .len()
            .checked_sub(shown)
            .filter(|&more| more > 0)
        {
            document
                .paragraph(Style::Faint.of(format!("… and {} (--all)", count(more, "more place"))));
        }
    }
}

fn overview(exchanges: &[&Exchange]) -> Table {
    let line = |exchange: &&Exchange| {
        let (id, subject) = (
            Style::Code.of(exchange.commit.short()),
            Style::Foreign.of(&exchange.subject),
        );
        cells![
            id,
            number(exchange.lines),
            age(exchange.hours),
            exchange.cohort.to_string(),
            subject
        ]
    };
    Table::new(
        &["commit", ">lines", ">aged", "?by", "~subject"],
        exchanges.iter().map(line),
    )
}

fn summary(shown: &Shown) -> Text {
    let (date, window, lines) = (
        shown.landed_at.date(),
        count(shown.window, "day"),
        shown.so_far,
    );
    let who = match &shown.rows[..] {
        [row] if !shown.is_merge && row.role().is_agent() => {
            format!(
                "{} ({})",
                row.role(),
                row.agents().collect::<Vec<_>>().join(", ")
            )
        }
        [row] if !shown.is_merge => Cohort::of(row.role()).to_string(),
        rows => format!("a merge of {}", count(rows.len(), "commit")),
    };
    let lost = format!(
        "{} of {} ({})",
        number(lines.lost),
        count(lines.added, "line"),
        percent(lines.loss)
    );
    let is_young = lines.added > 0
        && shown
            .rows
            .iter()
            .any(|row| row.status() == Status::TooYoung);
    let state = match shown.rows.iter().find_map(|row| row.reason()) {
        Some(reason) => format!("It is unmeasurable: {reason}."),
        None if lines.added == 0 => "It brought no counted lines.".to_owned(),
        None if is_young => {
            format!(
                "It is too young: {lost} lost so far, after {} of {window}.",
                shown.followed_days
            )
        }
        None => format!("It lost {lost} within {window}."),
    };
    Text::from(format!("Landed {date} · {who}. {state}"))
        + if is_young {
            stopped_clock(shown.as_of)
        } else {
            Text::default()
        }
}

/// Lost lines above what replaced them.
pub fn diff(excerpt: &Excerpt) -> Vec<Text> {
    let quoted = || {
        excerpt
            .lost
            .iter()
            .map(|loss| &loss.quoted)
            .chain(&excerpt.replaced_by)
    };
    let margin = quoted()
        .map(|quoted| {
            quoted
                .text
                .bytes()
                .take_while(|byte| matches!(byte, b' ' | b'\t'))
                .count()
        })
        .min()
        .unwrap_or(0);
    let line = |style: Style, sign, quoted: &Quoted| {
        Style::Faint.of(format!("{:>6} ", quoted.line))
            + style.of(format!("{sign} {}", &quoted.text[margin..]))
    };
    let mut tags: Vec<_> = excerpt
        .lost
        .iter()
        .map(|loss| (loss.kind, loss.cause))
        .collect();
    tags.sort_unstable();
    let tags = tags
        .chunk_by(|a, b| a == b)
        .map(|run| format!("{} {} ({})", run.len(), run[0].0, run[0].1));
    let mut lines = vec![
        Text::from("  ")
            + Style::Foreign.of(&excerpt.path)
            + Style::Faint.of(format!(" · {}", tags.collect::<Vec<_>>().join(", "))),
    ];
    lines.extend(
        excerpt
            .lost
            .iter()
            .map(|loss| line(Style::Removed, '-', &loss.quoted)),
    );
    lines.extend((excerpt.more_lost > 0).then(|| {
        Style::Faint.of(format!(
            "       … and {}",
            count(excerpt.more_lost, "more lost line")
        ))
    }));
    lines.extend(
        excerpt
            .replaced_by
            .iter()
            .map(|quoted| line(Style::Added, '+', quoted)),
    );
    lines
}
