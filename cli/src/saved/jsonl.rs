//! Rows as JSON Lines.

use std::io::{self, BufRead, Read, Write};
use std::ops::Range;
use std::path::Path;

use git_rework_core::model::{Error, Result, Row, limits};
use git_rework_core::repo::typed_file::error_at;
use rayon::prelude::*;
use serde::Deserialize;

use super::batches::{Sink, collect_rows, in_waves};
use super::refusal::{REMEDY, check_format};

const BYTES_PER_BATCH: usize = 8 << 20;
const ROWS_PER_TASK: usize = 256;
const TASKS_PER_BATCH: usize = 64;

pub fn write(rows: &[Row], mut out: impl Write) -> io::Result<()> {
    for batch in rows.chunks(TASKS_PER_BATCH * ROWS_PER_TASK) {
        let texts: Vec<_> = batch.par_chunks(ROWS_PER_TASK).map(render).collect();
        for text in texts {
            out.write_all(&text?)?;
        }
    }
    Ok(())
}

fn render(rows: &[Row]) -> io::Result<Vec<u8>> {
    let mut text = Vec::new();
    for row in rows {
        serde_json::to_writer(&mut text, row)?;
        text.push(b'\n');
    }
    Ok(text)
}

pub(super) fn read(path: &Path, mut input: impl BufRead, sink: &mut Sink<'_>) -> Result<()> {
    let mut batch = LineBatch::default();
    while batch.refill(path, &mut input)? {
        let tasks: Vec<_> = batch.lines.chunks(ROWS_PER_TASK).collect();
        in_waves(&tasks, TASKS_PER_BATCH, sink, |lines| {
            let parse = |line: &NumberedLine| {
                parse_line(path, line.number, &batch.text[line.bytes.clone()])
            };
            collect_rows(lines.iter().map(parse))
        })?;
    }
    Ok(())
}

/// Some lines of a file, to be parsed side by side.
#[derive(Default)]
struct LineBatch {
    text: Vec<u8>,
    /// Those that are not blank.
    lines: Vec<NumberedLine>,
    lines_read: u64,
}

struct NumberedLine {
    /// From 1.
    number: u64,
    bytes: Range<usize>,
}

impl LineBatch {
    /// Takes the next lines in place of these, and says whether there were any.
    fn refill(&mut self, path: &Path, input: &mut impl BufRead) -> Result<bool> {
        self.text.clear();
        self.lines.clear();
        while self.text.len() < BYTES_PER_BATCH {
            let start = self.text.len();
            let length = input
                .take(limits::ROW_BYTES)
                .read_until(b'\n', &mut self.text)
                .map_err(|error| Error::reading(path, error))?;
            if length == 0 {
                break;
            }
            self.lines_read += 1;
            if length as u64 == limits::ROW_BYTES {
                let limit = limits::ROW_BYTES >> 20;
                let cause = format!("the line is over the limit of {limit} MiB");
                return Err(error_at(path, self.lines_read, cause, REMEDY));
            }
            let bytes = start..self.text.len();
            if !self.text[start..].trim_ascii().is_empty() {
                self.lines.push(NumberedLine {
                    number: self.lines_read,
                    bytes,
                });
            }
        }
        Ok(!self.text.is_empty())
    }
}

fn parse_line(path: &Path, number: u64, line: &[u8]) -> Result<Row> {
    let why = match str::from_utf8(line).map(serde_json::from_str) {
        Ok(Ok(row)) => return Ok(row),
        Ok(Err(error)) => error.to_string().replace(" at line 1 column", " at column"),
        Err(error) => error.to_string(),
    };
    if let Some(format) = declared_format(line) {
        check_format(path, format)?;
    }
    Err(error_at(
        path,
        number,
        format!("not a saved row: {why}"),
        REMEDY,
    ))
}

/// The one field that rows of every format have.
fn declared_format(line: &[u8]) -> Option<u32> {
    #[derive(Deserialize)]
    struct AnyRow {
        run: AnyRun,
    }
    #[derive(Deserialize)]
    struct AnyRun {
        format: u32,
    }

    let row: AnyRow = serde_json::from_slice(line).ok()?;
    Some(row.run.format)
}
