//! Rows as files: JSON Lines and Parquet, which can be read back, and CSV for spreadsheets.
//!
//! No format lists the fields. Each takes them from the declaration of [`Row`].

mod batches;
mod csv;
mod jsonl;
mod parquet;
mod refusal;

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use encoding_rs_io::DecodeReaderBytesBuilder;
use git_rework_core::model::{Error, Finding, FindingKind, Result, Row};
use git_rework_core::pipeline::Dataset;

pub use self::csv::write as write_csv;
pub use self::jsonl::write as write_jsonl;
pub use self::parquet::write as write_parquet;
use self::refusal::{REMEDY, check_format};

const PARQUET_MAGIC: &[u8] = b"PAR1";

/// Pools files of rows, and the `.jsonl` and `.parquet` files directly inside folders.
pub fn read(paths: &[PathBuf]) -> Result<Dataset> {
    let mut files = Vec::new();
    for path in paths {
        if path.is_dir() {
            files.extend(files_in(path)?);
        } else {
            files.push(path.clone());
        }
    }
    let files: Vec<_> = files
        .into_iter()
        .map(|file| (file, OnceLock::new()))
        .collect();
    let mut rows = Vec::new();
    batches::in_waves(&files, &mut rows, |(file, finding)| {
        let rows = read_file(file)?;
        if rows.is_empty() {
            finding.get_or_init(|| empty_file(file));
        }
        Ok::<_, Error>(rows)
    })?;
    let findings = files
        .into_iter()
        .filter_map(|(_, finding)| finding.into_inner());
    Dataset::of_rows(rows, findings.collect())
}

/// A shell leaves such a file when the command that should fill it fails.
fn empty_file(file: &Path) -> Finding {
    Finding::new(
        &file.display().to_string().as_str().into(),
        FindingKind::EmptyFile,
        "holds no rows, so the result may be partial",
        "Save it again, or remove it if its repository has no commit in the lookback.",
    )
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = entries(folder).map_err(|error| Error::reading(folder, error))?;
    files.retain(|file| {
        file.extension()
            .is_some_and(|end| end == "jsonl" || end == "parquet")
    });
    if files.is_empty() {
        let cause = format!("{} holds no .jsonl or .parquet file", folder.display());
        return Err(Error::input(cause, REMEDY));
    }
    files.sort();
    Ok(files)
}

fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    fs::read_dir(folder)?
        .map(|entry| Ok(entry?.path()))
        .collect()
}

fn read_file(path: &Path) -> Result<Vec<Row>> {
    let file = File::open(path).map_err(|error| Error::reading(path, error))?;
    let mut input = BufReader::new(file);
    let start = input
        .fill_buf()
        .map_err(|error| Error::reading(path, error))?;
    let rows = if start.starts_with(PARQUET_MAGIC) {
        parquet::read(path)?
    } else {
        // PowerShell's `>` writes UTF-16, with a byte order mark.
        let decoded = DecodeReaderBytesBuilder::new()
            .strip_bom(true)
            .utf8_passthru(true)
            .build(input);
        jsonl::read(path, BufReader::with_capacity(1 << 16, decoded))?
    };
    for row in &rows {
        check_format(path, row.run.format)?;
    }
    Ok(rows)
}
