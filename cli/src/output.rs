//! Where output goes: data to stdout or a file, and everything else to stderr.

use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anstream::{AutoStream, ColorChoice};
use clap::ValueEnum;
use git_rework_core::model::Progress;
use git_rework_core::model::{Finding, words};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use tracing_subscriber::fmt::format::FmtSpan;

use crate::failure::{Failure, Outcome};
use crate::render::terminal::{self, Screen};
use crate::render::{Document, html, markdown};
use git_rework_core::model::finding::Gravity;

const QUIET_START: Duration = Duration::from_millis(700);
const REDRAW: Duration = Duration::from_millis(100);
/// A file named for one of these must not get plain text by default.
const FILE_FORMATS: [&str; 12] = [
    "json", "jsonl", "csv", "tsv", "parquet", "markdown", "html", "svg", "png", "pdf", "xlsx",
    "xls",
];

#[derive(clap::Args, Default)]
pub struct Output {
    /// Write to FILE. Without --format, its extension chooses the format
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Output {
    /// The format asked for, else the one that the file's name suggests, else the command's usual one.
    pub fn format<F: ValueEnum + Default>(&self, asked: Option<F>) -> Outcome<F> {
        let extension = self
            .output
            .as_ref()
            .and_then(|path| path.extension()?.to_str())
            .map(str::to_lowercase);
        let suggested = match extension.as_deref() {
            Some("md") => "markdown",
            Some("htm") => "html",
            Some("ndjson") => "jsonl",
            name => name.unwrap_or_default(),
        };
        match asked.or(F::from_str(suggested, false).ok()) {
            None if FILE_FORMATS.contains(&suggested) => {
                let values = F::value_variants().iter().filter_map(F::to_possible_value);
                let names: Vec<_> = values.map(|value| value.get_name().to_owned()).collect();
                Err(Failure::usage(
                    format!("this command does not write {suggested}"),
                    format!(
                        "Change the file's extension, or give --format. It writes {}.",
                        names.join(", ")
                    ),
                ))
            }
            format => Ok(format.unwrap_or_default()),
        }
    }

    pub fn is_terminal(&self) -> bool {
        self.output.is_none() && io::stdout().is_terminal()
    }

    pub fn write(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome {
        let finish = |out: Box<dyn Write>| {
            let mut out = BufWriter::with_capacity(1 << 16, out);
            let written = write(&mut out);
            // Libraries wrap the error of a closed pipe, and flushing gives it again as it is.
            out.flush().and(written)
        };
        match self.output.as_ref().filter(|path| path.as_os_str() != "-") {
            Some(path) => File::create(path)
                .and_then(|file| finish(Box::new(file)))
                .map_err(|error| Failure::writing(path.display(), &error)),
            None => finish(Box::new(io::stdout().lock()))
                .map_err(|error| Failure::writing("the output", &error)),
        }
    }

    pub fn json(&self, value: &impl Serialize) -> Outcome {
        self.write(|out| {
            serde_json::to_writer_pretty(&mut *out, value)?;
            out.write_all(b"\n")
        })
    }

    pub fn jsonl<T: Serialize>(&self, values: &[T]) -> Outcome {
        self.write(|out| {
            values.iter().try_for_each(|value| {
                serde_json::to_writer(&mut *out, value)?;
                out.write_all(b"\n")
            })
        })
    }

    pub fn markdown(&self, document: &Document) -> Outcome {
        self.write(|out| out.write_all(markdown::render(document).as_bytes()))
    }

    pub fn html(&self, title: &str, document: &Document) -> Outcome {
        self.template(&html::Page {
            title,
            body: html::Blocks(document),
        })
    }

    pub fn template(&self, template: &impl askama::Template) -> Outcome {
        self.write(|out| askama::Template::write_into(template, out))
    }

    pub fn text(&self, document: &Document) -> Outcome {
        self.text_on(&self.screen(), document)
    }

    pub fn text_on(&self, screen: &Screen, document: &Document) -> Outcome {
        let text = terminal::render(document, screen);
        if screen.has_colour {
            // Old Windows consoles need colours translated.
            return anstream::stdout()
                .write_all(text.as_bytes())
                .map_err(|error| Failure::writing("the output", &error));
        }
        self.write(|out| out.write_all(text.as_bytes()))
    }

    pub fn screen(&self) -> Screen {
        let declared = std::env::var("COLUMNS")
            .ok()
            .and_then(|columns| columns.parse().ok())
            .filter(|&columns| columns > 0);
        let measured = || {
            terminal_size::terminal_size()
                .filter(|_| self.is_terminal())
                .map(|(width, _)| usize::from(width.0))
        };
        Screen {
            columns: declared.or_else(measured),
            has_colour: self.output.is_none()
                && AutoStream::choice(&io::stdout()) != ColorChoice::Never,
        }
    }
}

/// Prints one line on stderr. If stderr is closed there is nobody to tell.
pub fn tell(label: &str, message: &str) {
    let _ = writeln!(io::stderr(), "{label}: {}", terminal::inert(message));
}

/// From here on, tells each stage's time when it ends, and each request.
pub fn tell_stages() {
    tracing_subscriber::fmt()
        .with_writer(io::stderr)
        .with_span_events(FmtSpan::CLOSE)
        .with_timer(tracing_subscriber::fmt::time::uptime())
        .with_target(false)
        .with_level(false)
        // With stderr closed there is nobody to tell.
        .log_internal_errors(false)
        .init();
}

pub fn warn(findings: &[Finding]) {
    for finding in findings
        .iter()
        .filter(|finding| finding.kind.gravity() != Gravity::Advice)
    {
        tell(
            if finding.is_doubt { "warning" } else { "note" },
            &finding.to_string(),
        );
    }
}

/// Fails if there is a doubt about the data.
pub fn insist(findings: &[Finding]) -> Outcome {
    match findings.iter().filter(|finding| finding.is_doubt).count() {
        0 => Ok(()),
        doubts => Err(Failure::new(
            format!(
                "--strict found {} about the data",
                words::count(doubts, "doubt")
            ),
            "Each one above names its remedy.",
        )),
    }
}

/// Runs `work`, with a progress bar if it takes long and stderr is a terminal.
pub fn with_progress<T>(label: &str, progress: &Progress, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    let (working, finished) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let style = ProgressStyle::with_template(
                "{spinner} {msg} {bar:30} {human_pos}/{human_len} {elapsed}",
            );
            let bar = ProgressBar::hidden()
                .with_style(style.expect("the template is valid"))
                .with_message(label.to_owned());
            let mut pause = QUIET_START;
            while finished.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                if std::mem::replace(&mut pause, REDRAW) == QUIET_START {
                    bar.set_draw_target(indicatif::ProgressDrawTarget::stderr());
                }
                let (done, total) = progress.position();
                bar.set_length(total.max(1));
                bar.set_position(done);
            }
            bar.finish_and_clear();
        });
        let result = work();
        drop(working);
        result
    })
}
