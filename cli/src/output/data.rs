//! A command's result, on stdout or in a file.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anstream::{AutoStream, ColorChoice};
use clap::ValueEnum;
use git_rework_core::whole_file;
use serde::Serialize;

use crate::failure::{Failure, Outcome};
use crate::render::terminal::{self, Screen};
use crate::render::{Document, html, markdown};

/// A file named for one of these must not get plain text by default.
const FILE_FORMATS: [&str; 12] = [
    "json", "jsonl", "csv", "tsv", "parquet", "markdown", "html", "svg", "png", "pdf", "xlsx",
    "xls",
];

// The default is stdout. A doc comment here would become the help of the commands that hold it.
#[derive(clap::Args, Default)]
pub struct Output {
    /// Write to FILE. Without --format, its extension chooses the format
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Output {
    /// The format asked for, else the one that the file's name suggests, else the usual one.
    pub fn format<F: ValueEnum + Default>(&self, asked: Option<F>) -> Outcome<F> {
        if let Some(format) = asked {
            return Ok(format);
        }
        let suggested = self
            .output
            .as_deref()
            .map(suggested_format)
            .unwrap_or_default();
        match F::from_str(&suggested, false) {
            Ok(format) => Ok(format),
            Err(_) if FILE_FORMATS.contains(&suggested.as_str()) => {
                Err(not_offered::<F>(&suggested))
            }
            Err(_) => Ok(F::default()),
        }
    }

    pub fn is_terminal(&self) -> bool {
        self.output.is_none() && io::stdout().is_terminal()
    }

    /// A file is replaced only once all of it is written.
    pub fn write(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome {
        match &self.output {
            Some(path) if path.as_os_str() != "-" => whole_file::replace(path, write)
                .map_err(|error| Failure::writing(path.display(), &error)),
            _ => whole_file::write_buffered(io::stdout().lock(), write).map_err(stdout_failure),
        }
    }

    pub fn json(&self, value: &impl Serialize) -> Outcome {
        self.write(|out| {
            // JSON comes in tiny pieces, which only a buffer of a known type takes without a call.
            let mut out = BufWriter::new(out);
            serde_json::to_writer_pretty(&mut out, value)?;
            out.write_all(b"\n")?;
            out.flush()
        })
    }

    pub fn jsonl<T: Serialize>(&self, values: &[T]) -> Outcome {
        self.write(|out| {
            for value in values {
                serde_json::to_writer(&mut *out, value)?;
                out.write_all(b"\n")?;
            }
            Ok(())
        })
    }

    pub fn markdown(&self, document: &Document) -> Outcome {
        self.write(|out| out.write_all(markdown::render(document).as_bytes()))
    }

    pub fn html(&self, title: &str, document: &Document) -> Outcome {
        self.template(&html::Page {
            title,
            body: document.html(),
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
                .map_err(stdout_failure);
        }
        self.write(|out| out.write_all(text.as_bytes()))
    }

    pub fn screen(&self) -> Screen {
        let wants_colour = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
        Screen {
            columns: declared_columns().or_else(|| self.terminal_columns()),
            has_colour: self.output.is_none() && wants_colour,
        }
    }

    fn terminal_columns(&self) -> Option<usize> {
        let (width, _) = terminal_size::terminal_size().filter(|_| self.is_terminal())?;
        Some(width.0.into())
    }
}

fn declared_columns() -> Option<usize> {
    let columns = std::env::var("COLUMNS").ok()?.parse().ok()?;
    (columns > 0).then_some(columns)
}

/// The name of the format that a file's extension stands for.
fn suggested_format(path: &Path) -> String {
    let extension = path
        .extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    match extension.as_str() {
        "md" => "markdown".to_owned(),
        "htm" => "html".to_owned(),
        "ndjson" => "jsonl".to_owned(),
        _ => extension,
    }
}

fn not_offered<F: ValueEnum>(format: &str) -> Failure {
    let values = F::value_variants().iter().filter_map(F::to_possible_value);
    let names: Vec<_> = values.map(|value| value.get_name().to_owned()).collect();
    Failure::usage(
        format!("this command does not write {format}"),
        format!(
            "Change the file's extension, or give --format. It writes {}.",
            names.join(", ")
        ),
    )
}

fn stdout_failure(error: io::Error) -> Failure {
    Failure::writing("the output", &error)
}
