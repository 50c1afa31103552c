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
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use encoding_rs_io::DecodeReaderBytesBuilder;
use git_rework_core::model::{Error, Finding, FindingKind, Result, Row};
use git_rework_core::pipeline::labels::Labels;
use git_rework_core::pipeline::{Selection, Shelf, Shelving};

use self::batches::Sink;
pub use self::csv::write as write_csv;
pub use self::jsonl::write as write_jsonl;
pub use self::parquet::write as write_parquet;
use self::refusal::{REMEDY, check_format};

const PARQUET_MAGIC: &[u8] = b"PAR1";
/// Smaller files are read whole and side by side. A larger one is read in parts.
const SMALL_FILE_BYTES: u64 = 1 << 20;
const SMALL_FILES_PER_THREAD: usize = 4;

/// A file of rows.
struct SavedFile {
    path: PathBuf,
    is_small: bool,
    has_rows: AtomicBool,
}

/// Pools the rows of files, and of the `.jsonl` and `.parquet` files directly inside folders.
pub fn pool(paths: &[PathBuf], labels: Option<&Labels>, selection: &Selection) -> Result<Shelf> {
    let mut shelving = Shelving::default();
    let mut findings = read(paths, &mut |mut rows| {
        if let Some(labels) = labels {
            labels.apply_to_saved(&mut rows);
        }
        selection.apply_to_saved(&mut rows);
        shelving.add(rows)
    })?;
    if let Some(labels) = labels {
        findings.extend(labels.verify_saved()?);
    }
    shelving.finish(findings)
}

/// Hands over the rows, and names the files that have none.
fn read(paths: &[PathBuf], sink: &mut Sink<'_>) -> Result<Vec<Finding>> {
    let mut files = Vec::new();
    for path in paths {
        if path.is_dir() {
            files.extend(files_in(path)?.into_iter().map(SavedFile::new));
        } else {
            files.push(SavedFile::new(path.clone()));
        }
    }
    for neighbours in files.chunk_by(|a, b| a.is_small && b.is_small) {
        match neighbours {
            [only] => only.read(sink)?,
            small => batches::in_waves(small, SMALL_FILES_PER_THREAD, sink, SavedFile::read_whole)?,
        }
    }
    files.retain(|file| !file.has_rows.load(Relaxed));
    Ok(files.iter().map(|file| empty_file(&file.path)).collect())
}

impl SavedFile {
    fn new(path: PathBuf) -> Self {
        let facts = fs::metadata(&path);
        Self {
            is_small: facts.is_ok_and(|facts| facts.is_file() && facts.len() < SMALL_FILE_BYTES),
            path,
            has_rows: AtomicBool::new(false),
        }
    }

    fn read(&self, sink: &mut Sink<'_>) -> Result<()> {
        read_file(&self.path, &mut |rows| {
            for row in &rows {
                check_format(&self.path, row.run.format)?;
            }
            self.has_rows.fetch_or(!rows.is_empty(), Relaxed);
            sink(rows)
        })
    }

    fn read_whole(&self) -> Result<Vec<Row>> {
        let mut all = Vec::new();
        self.read(&mut |rows| {
            all.extend(rows);
            Ok(())
        })?;
        Ok(all)
    }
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

fn read_file(path: &Path, sink: &mut Sink<'_>) -> Result<()> {
    let file = File::open(path).map_err(|error| Error::reading(path, error))?;
    let mut input = BufReader::new(file);
    let start = input
        .fill_buf()
        .map_err(|error| Error::reading(path, error))?;
    if start.starts_with(PARQUET_MAGIC) {
        parquet::read(path, sink)
    } else {
        // PowerShell's `>` writes UTF-16, with a byte order mark.
        let decoded = DecodeReaderBytesBuilder::new()
            .strip_bom(true)
            .utf8_passthru(true)
            .build(input);
        jsonl::read(path, BufReader::with_capacity(1 << 16, decoded), sink)
    }
}
