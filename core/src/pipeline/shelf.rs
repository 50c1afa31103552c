//! Saved rows, packed away so that only a few repositories' are in memory at a time.
//!
//! Rows may come in any order, and from a pipe. So they are read once, sorted by run into compressed
//! blocks, and kept in a temporary file, which has no name and goes with the process.

use std::cmp::Reverse;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use tempfile::SpooledTempFile;

use super::census::{BatchIndex, Census, JoinedRepository, Joining};
use super::pool::{Origin, Pool};
use crate::model::{Error, ErrorKind, Finding, Result, Row, finding};

/// Up to this size the blocks stay in memory, and no file is made.
const BYTES_IN_MEMORY: usize = 8 << 20;
/// Packed rows wait until there are this many bytes of them.
const BYTES_PENDING: usize = 8 << 20;
/// Repositories are unpacked side by side until they have this many rows.
const ROWS_UNPACKED: usize = 1 << 13;

/// Takes rows for a [`Shelf`].
pub struct Shelving {
    census: Census,
    file: SpooledTempFile,
    bytes_written: u64,
    /// By batch, as is the next.
    blocks: Vec<Vec<Block>>,
    pending: Vec<Vec<u8>>,
    bytes_pending: usize,
}

/// Pooled rows, most of them on disk.
pub struct Shelf {
    file: Mutex<SpooledTempFile>,
    /// By batch.
    blocks: Vec<Vec<Block>>,
    joining: Joining,
    origins: Vec<Origin>,
    findings: Vec<Finding>,
}

/// Where some rows of one batch lie in the file.
#[derive(Clone)]
struct Block {
    start: u64,
    length: usize,
}

/// A row, and how many came before it.
struct NumberedRow {
    position: usize,
    row: Row,
}

impl Default for Shelving {
    fn default() -> Self {
        Self {
            census: Census::default(),
            file: SpooledTempFile::new(BYTES_IN_MEMORY),
            bytes_written: 0,
            blocks: Vec::new(),
            pending: Vec::new(),
            bytes_pending: 0,
        }
    }
}

impl Shelving {
    pub fn add(&mut self, rows: Vec<Row>) -> Result<()> {
        let first = self.census.count_rows();
        let batches: Vec<_> = rows.iter().map(|row| self.census.note(row)).collect();
        let packed: Vec<_> = rows
            .par_iter()
            .enumerate()
            .map(|(offset, row)| postcard::to_stdvec(&(first + offset, row.stored())))
            .collect();
        for (batch, bytes) in batches.into_iter().zip(packed) {
            let bytes = bytes.map_err(|error| failure(io::Error::other(error)))?;
            if batch == self.pending.len() {
                self.pending.push(Vec::new());
                self.blocks.push(Vec::new());
            }
            self.pending[batch].extend_from_slice(&bytes);
            self.bytes_pending += bytes.len();
            if self.bytes_pending >= BYTES_PENDING {
                self.write_pending().map_err(failure)?;
            }
        }
        Ok(())
    }

    fn write_pending(&mut self) -> io::Result<()> {
        let compressed: Vec<_> = self
            .pending
            .par_iter_mut()
            .enumerate()
            .filter(|(_, bytes)| !bytes.is_empty())
            .map(|(batch, bytes)| {
                let bytes = std::mem::take(bytes);
                (batch, snap::raw::Encoder::new().compress_vec(&bytes))
            })
            .collect();
        for (batch, bytes) in compressed {
            let bytes = bytes?;
            self.file.write_all(&bytes)?;
            self.blocks[batch].push(Block {
                start: self.bytes_written,
                length: bytes.len(),
            });
            self.bytes_written += bytes.len() as u64;
        }
        self.bytes_pending = 0;
        Ok(())
    }

    /// `findings` are those of reading the rows. Fails if they were made with different settings.
    pub fn finish(mut self, findings: Vec<Finding>) -> Result<Shelf> {
        self.write_pending().map_err(failure)?;
        let mut shelf = Shelf {
            file: Mutex::new(self.file),
            blocks: self.blocks,
            joining: self.census.join()?,
            origins: Vec::new(),
            findings,
        };
        for joined in &shelf.joining.repositories {
            // Findings look at no other rows.
            let rows = if joined.has_unmeasurable_rows {
                shelf.unpack(joined).map_err(failure)?
            } else {
                Vec::new()
            };
            let rows = rows.iter().map(|numbered| &numbered.row);
            let own = finding::of_run(&joined.name, &joined.run, rows);
            shelf.findings.extend(own);
            shelf.origins.push(Origin {
                name: joined.name.clone(),
                run: joined.run.clone(),
                git_dir: None,
            });
        }
        shelf.findings.append(&mut shelf.joining.findings);
        Ok(shelf)
    }
}

impl Shelf {
    /// Newest first.
    fn unpack(&self, repository: &JoinedRepository) -> io::Result<Vec<NumberedRow>> {
        let mut rows = Vec::with_capacity(repository.rows);
        for &batch in &repository.batches {
            let blocks = self.blocks[batch].par_iter();
            let parts: Vec<_> = blocks
                .map(|block| self.unpack_block(block, batch))
                .collect();
            for part in parts {
                rows.append(&mut part?);
            }
        }
        rows.sort_unstable_by_key(|numbered| (Reverse(numbered.row.landed_at), numbered.position));
        Ok(rows)
    }

    fn unpack_block(&self, block: &Block, batch: BatchIndex) -> io::Result<Vec<NumberedRow>> {
        let bytes = snap::raw::Decoder::new().decompress_vec(&self.read(block)?)?;
        let mut rest = &bytes[..];
        let mut rows = Vec::new();
        while !rest.is_empty() {
            let ((position, mut row), after) =
                postcard::take_from_bytes::<(usize, Row)>(rest).map_err(io::Error::other)?;
            rest = after;
            if self.joining.is_kept[position] {
                self.joining.adopt(&mut row, batch);
                rows.push(NumberedRow { position, row });
            }
        }
        Ok(rows)
    }

    fn read(&self, block: &Block) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; block.length];
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(block.start))?;
        file.read_exact(&mut bytes)?;
        Ok(bytes)
    }
}

impl Pool for Shelf {
    fn origins(&self) -> &[Origin] {
        &self.origins
    }

    fn findings(&self) -> &[Finding] {
        &self.findings
    }

    fn most_rows(&self) -> usize {
        self.joining.is_kept.len()
    }

    fn each_repository(&self, visit: &mut dyn FnMut(&[&Row])) -> Result<()> {
        let mut waiting = &self.joining.repositories[..];
        while !waiting.is_empty() {
            let (wave, rest) = waiting.split_at(count_next_wave(waiting));
            waiting = rest;
            let unpacked: io::Result<Vec<_>> =
                wave.par_iter().map(|joined| self.unpack(joined)).collect();
            let unpacked = unpacked.map_err(failure)?;
            for rows in &unpacked {
                visit(&Vec::from_iter(rows.iter().map(|numbered| &numbered.row)));
            }
            unpacked.into_par_iter().for_each(drop);
        }
        Ok(())
    }
}

/// How many of the first repositories to unpack together.
fn count_next_wave(repositories: &[JoinedRepository]) -> usize {
    let mut rows = 0;
    let last = repositories.iter().position(|joined| {
        rows += joined.rows;
        rows >= ROWS_UNPACKED
    });
    last.map_or(repositories.len(), |last| last + 1)
}

fn failure(source: io::Error) -> Error {
    let folder = std::env::temp_dir();
    Error::new(
        ErrorKind::Io,
        format!(
            "cannot keep the saved rows in a temporary file in {}: {source}",
            folder.display()
        ),
        "Free some space there, or set TMPDIR to another folder.",
    )
    .with_source(source)
}
