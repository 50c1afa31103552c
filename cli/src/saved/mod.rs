//! Rows as files: JSON Lines and Parquet, which can be read back, and CSV for spreadsheets.

mod parquet;

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;

pub use self::parquet::write as write_parquet;
use git_rework_core::model::Row;
use git_rework_core::model::run::FORMAT;
use git_rework_core::model::{Error, Result, limits};
use git_rework_core::repo::typed_file::{error_at, inert_cell};

const BYTES_PER_BATCH: usize = 8 << 20;
const ROWS_PER_TASK: usize = 256;
const PARTS_PER_THREAD: usize = 8;
const REMEDY: &str =
    "Save rows with `git rework commits --format jsonl -o FILE`, or `--format parquet`.";

/// The JSON fields that have a column. The nested lists have none.
const CSV_COLUMNS: &str = "repository commit subject role agents status reason landing landed_at path_class added lost \
    lost_exact lost_before_landing lost_by_cause/revert lost_by_cause/sweep lost_by_cause/bump lost_by_cause/fix \
    lost_by_cause/other hours_to_first_rework reworked_by r0 r1 r2 r3 r4 r4_strict noted/agent_added noted/agent_lost \
    noted/person_added noted/person_lost author_key run/preset run/window run/lookback run/as_of";

pub fn write_jsonl(rows: &[Row], mut out: impl Write) -> io::Result<()> {
    let render = |rows: &[Row]| {
        rows.iter().try_fold(Vec::new(), |mut text, row| {
            serde_json::to_writer(&mut text, row)?;
            text.push(b'\n');
            io::Result::Ok(text)
        })
    };
    for batch in rows.chunks(64 * ROWS_PER_TASK) {
        let texts: Vec<_> = batch.par_chunks(ROWS_PER_TASK).map(render).collect();
        texts
            .into_iter()
            .try_for_each(|text| out.write_all(&text?))?;
    }
    Ok(())
}

pub fn write_csv(rows: &[Row], out: impl Write) -> io::Result<()> {
    fn cell(value: &Value) -> String {
        match value {
            Value::Null => String::new(),
            Value::String(text) => inert_cell(text),
            Value::Array(items) => items.iter().map(cell).collect::<Vec<_>>().join(" "),
            other => other.to_string(),
        }
    }
    let pointers: Vec<_> = CSV_COLUMNS
        .split_whitespace()
        .map(|column| format!("/{column}"))
        .collect();
    let mut table = csv::Writer::from_writer(out);
    table.write_record(
        pointers
            .iter()
            .map(|pointer| pointer[1..].replace("run/", "").replace('/', "_")),
    )?;
    for row in rows {
        let row = serde_json::to_value(row)?;
        table.write_record(
            pointers
                .iter()
                .map(|pointer| row.pointer(pointer).map(cell).unwrap_or_default()),
        )?;
    }
    table.flush()
}

/// Reads files of rows, and the `.jsonl` and `.parquet` files directly inside folders.
pub(crate) fn read(paths: &[PathBuf]) -> Result<Vec<Row>> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let entries = fs::read_dir(path)
            .map_err(|error| Error::reading(path, error))?
            .flatten()
            .map(|entry| entry.path());
        let holds_rows = |file: &PathBuf| {
            file.extension()
                .is_some_and(|end| end == "jsonl" || end == "parquet")
        };
        let mut inside: Vec<_> = entries.filter(holds_rows).collect();
        if inside.is_empty() {
            return Err(Error::input(
                format!("{} holds no .jsonl or .parquet file", path.display()),
                REMEDY,
            ));
        }
        inside.sort();
        files.extend(inside);
    }
    let mut rows = Vec::new();
    in_waves(&files, &mut rows, |file| read_file(file))?;
    Ok(rows)
}

/// Appends each part's rows in order. Only a few parts are read at once, so that rows are not all in memory twice.
fn in_waves<T: Sync, E: Send>(
    parts: &[T],
    rows: &mut Vec<Row>,
    read: impl Fn(&T) -> Result<Vec<Row>, E> + Sync + Send,
) -> Result<(), E> {
    for wave in parts.chunks(PARTS_PER_THREAD * rayon::current_num_threads()) {
        for batch in wave
            .par_iter()
            .with_max_len(1)
            .map(&read)
            .collect::<Vec<_>>()
        {
            let mut batch = batch?;
            // The rows of one huge file stay where they are.
            if rows.is_empty() {
                *rows = batch
            } else {
                rows.append(&mut batch)
            }
        }
    }
    Ok(())
}

fn read_file(path: &Path) -> Result<Vec<Row>> {
    let unreadable = |error| Error::reading(path, error);
    let mut input = BufReader::new(File::open(path).map_err(unreadable)?);
    let rows = if input.fill_buf().map_err(unreadable)?.starts_with(b"PAR1") {
        parquet::read(path)?
    } else {
        // PowerShell's `>` writes UTF-16, with a byte order mark.
        let decoded = encoding_rs_io::DecodeReaderBytesBuilder::new()
            .strip_bom(true)
            .utf8_passthru(true)
            .build(input);
        read_lines(path, BufReader::with_capacity(1 << 16, decoded))?
    };
    match rows.iter().find(|row| row.run.format > FORMAT) {
        Some(row) => Err(too_new(path, row.run.format)),
        None => Ok(rows),
    }
}

fn too_new(path: &Path, format: u32) -> Error {
    Error::too_new(
        format!(
            "{} has rows of format {format}, from a newer git-rework",
            path.display()
        ),
        "Upgrade git-rework.",
    )
}

fn read_lines(path: &Path, mut input: impl BufRead) -> Result<Vec<Row>> {
    let (mut rows, mut text, mut lines_read) = (Vec::new(), Vec::new(), 0);
    loop {
        text.clear();
        let mut lines = Vec::new();
        while text.len() < BYTES_PER_BATCH {
            let start = text.len();
            let length = input
                .by_ref()
                .take(limits::ROW_BYTES)
                .read_until(b'\n', &mut text);
            lines_read += 1;
            match length.map_err(|error| Error::reading(path, error))? as u64 {
                0 => break,
                limits::ROW_BYTES => {
                    let cause = format!(
                        "the line is over the limit of {} MiB",
                        limits::ROW_BYTES >> 20
                    );
                    return Err(error_at(path, lines_read, cause, REMEDY));
                }
                _ if text[start..].trim_ascii().is_empty() => {}
                _ => lines.push((lines_read, start..text.len())),
            }
        }
        if text.is_empty() {
            return Ok(rows);
        }
        in_waves(
            &lines.chunks(ROWS_PER_TASK).collect::<Vec<_>>(),
            &mut rows,
            |lines| {
                collect_rows(
                    lines
                        .iter()
                        .map(|(number, range)| parse_line(path, *number, &text[range.clone()])),
                )
            },
        )?;
    }
}

fn parse_line(path: &Path, number: u64, line: &[u8]) -> Result<Row> {
    #[derive(Deserialize)]
    struct Versioned {
        run: Version,
    }
    #[derive(Deserialize)]
    struct Version {
        format: u32,
    }

    let not_a_row = |error: &dyn ToString| {
        error_at(
            path,
            number,
            format!("not a saved row: {}", error.to_string()),
            REMEDY,
        )
    };
    let line = str::from_utf8(line).map_err(|error| not_a_row(&error))?;
    serde_json::from_str(line).map_err(|error| match serde_json::from_str::<Versioned>(line) {
        Ok(Versioned { run }) if run.format > FORMAT => too_new(path, run.format),
        _ => not_a_row(&error.to_string().replace(" at line 1 column", " at column")),
    })
}

/// Collects rows, letting neighbours of the same run share its description.
fn collect_rows<E>(rows: impl ExactSizeIterator<Item = Result<Row, E>>) -> Result<Vec<Row>, E> {
    let mut collected: Vec<Row> = Vec::with_capacity(rows.len().min(1 << 16));
    for row in rows {
        let mut row = row?;
        if let Some(previous) = collected.last().filter(|previous| previous.run == row.run) {
            row.run = previous.run.clone();
        }
        collected.push(row);
    }
    Ok(collected)
}
