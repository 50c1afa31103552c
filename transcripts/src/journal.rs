//! The journal: what was read, kept beyond the day on which an agent deletes its transcript.
//!
//! It is one SQLite file. Each batch is a transaction, and reading a file twice changes nothing,
//! so neither a kill nor a second run at the same time can spoil it.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use git_rework_core::model::{Error, Result};
use rusqlite::{Connection, OptionalExtension, Transaction, TransactionBehavior, params};
use rustc_hash::FxHashMap;

use crate::hashing::HashKey;
use crate::readers::Readout;
use crate::recording::Recording;

const FILE_NAME: &str = "journal.sqlite";
const VERSION: u32 = 1;
/// How long another run that is writing is waited for.
const PATIENCE: Duration = Duration::from_secs(120);
const SCHEMA: &str = "
    CREATE TABLE secret (key BLOB NOT NULL);
    INSERT INTO secret VALUES (randomblob(16));
    CREATE TABLE files (
        key INTEGER PRIMARY KEY,
        stamp TEXT NOT NULL,
        skipped_records INTEGER NOT NULL,
        is_unknown INTEGER NOT NULL
    );
    CREATE TABLE recordings (
        file INTEGER PRIMARY KEY,
        id TEXT NOT NULL,
        parent TEXT,
        is_checkpoint INTEGER NOT NULL,
        content BLOB NOT NULL
    );
    CREATE TABLE forgotten (id INTEGER PRIMARY KEY);
";

pub(crate) struct Journal {
    path: PathBuf,
    database: Connection,
    pub key: HashKey,
}

/// How a file stood when it was last read.
pub(crate) struct FileState {
    pub stamp: String,
    pub skipped_records: usize,
    pub is_unknown: bool,
}

/// A file that has just been read.
pub(crate) struct JournalEntry {
    pub file: u64,
    pub stamp: String,
    /// Whether it is in a repository, and so no conversation of this user's.
    pub is_checkpoint: bool,
    pub readout: Readout,
}

impl Journal {
    /// Opens the journal in `folder`, or starts one that only this user can read.
    pub fn open(folder: &Path) -> Result<Self> {
        create_private_folder(folder).map_err(|error| Error::writing(folder, error))?;
        let path = folder.join(FILE_NAME);
        let (database, version) = prepare(&path).map_err(|error| failure(&path, &error))?;
        if version != VERSION {
            return Err(Error::too_new(
                format!(
                    "{} has version {version}, from a newer git-rework",
                    path.display()
                ),
                "Upgrade git-rework.",
            ));
        }
        let key = database.query_row("SELECT key FROM secret", [], |row| row.get(0));
        let key = HashKey(key.map_err(|error| failure(&path, &error))?);
        Ok(Self {
            path,
            database,
            key,
        })
    }

    /// Deletes the journal in `folder`, even one that is damaged.
    pub fn erase(folder: &Path) -> Result<()> {
        for name in [FILE_NAME.to_owned(), format!("{FILE_NAME}-journal")] {
            let path = folder.join(name);
            if path.exists() {
                fs::remove_file(&path).map_err(|error| Error::writing(&path, error))?;
            }
        }
        Ok(())
    }

    pub fn files(&self) -> Result<FxHashMap<u64, FileState>> {
        self.rows(
            "SELECT key, stamp, skipped_records, is_unknown FROM files",
            [],
            |row| {
                let state = FileState {
                    stamp: row.get(1)?,
                    skipped_records: row.get::<_, u32>(2)? as usize,
                    is_unknown: row.get(3)?,
                };
                Ok((row.get::<_, i64>(0)?.cast_unsigned(), state))
            },
        )
    }

    /// The recordings from this user's agents.
    pub fn own_recordings(&self) -> Result<Vec<Recording>> {
        self.rows(
            "SELECT content FROM recordings WHERE NOT is_checkpoint",
            [],
            decode,
        )
    }

    pub fn recording(&self, file: u64) -> Result<Option<Recording>> {
        stored(&self.database, file).map_err(|error| failure(&self.path, &error))
    }

    fn rows<T, C: FromIterator<T>>(
        &self,
        query: &str,
        parameters: impl rusqlite::Params,
        read: impl FnMut(&rusqlite::Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<C> {
        let rows = self
            .database
            .prepare(query)
            .and_then(|mut query| query.query_map(parameters, read)?.collect());
        rows.map_err(|error| failure(&self.path, &error))
    }

    pub fn add(&mut self, entries: Vec<JournalEntry>) -> Result<()> {
        self.change(|transaction, key| {
            entries
                .into_iter()
                .try_for_each(|entry| insert(transaction, key, entry))
        })
    }

    /// Drops conversations with their subagents, and never takes them in again.
    pub fn forget(&mut self, ids: &[String]) -> Result<()> {
        for id in ids {
            let query = "SELECT 1 FROM recordings WHERE id = ?1 OR parent = ?1";
            let found: Vec<()> = self.rows(query, [id], |_| Ok(()))?;
            if found.is_empty() {
                return Err(Error::input(
                    format!("the journal has no conversation {id:?}"),
                    "Give a whole id, as `git rework transcripts --journal` lists them.",
                ));
            }
        }
        self.change(|transaction, key| {
            let mut pending = ids.to_vec();
            while let Some(id) = pending.pop() {
                transaction.execute(
                    "INSERT OR IGNORE INTO forgotten VALUES (?1)",
                    [tombstone(key, &id)],
                )?;
                let mut delete = transaction
                    .prepare("DELETE FROM recordings WHERE id = ?1 OR parent = ?1 RETURNING id")?;
                for deleted in delete.query_map([&id], |row| row.get(0))? {
                    pending.push(deleted?);
                }
            }
            Ok(())
        })
    }

    fn change(
        &mut self,
        work: impl FnOnce(&Transaction<'_>, &HashKey) -> rusqlite::Result<()>,
    ) -> Result<()> {
        let begun = self
            .database
            .transaction_with_behavior(TransactionBehavior::Immediate);
        let done = begun.and_then(|transaction| {
            work(&transaction, &self.key)?;
            transaction.commit()
        });
        done.map_err(|error| failure(&self.path, &error))
    }
}

/// Opens the database, gives a new one its tables, and returns its version.
fn prepare(path: &Path) -> rusqlite::Result<(Connection, u32)> {
    let mut database = Connection::open(path)?;
    database.busy_timeout(PATIENCE)?;
    // What is forgotten must not stay behind in free pages.
    database.pragma_update(None, "secure_delete", true)?;
    if version_of(&database)? == 0 {
        let transaction = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
        // Another run may have come first.
        if version_of(&transaction)? == 0 {
            transaction.execute_batch(SCHEMA)?;
            transaction.pragma_update(None, "user_version", VERSION)?;
        }
        transaction.commit()?;
    }
    let version = version_of(&database)?;
    Ok((database, version))
}

fn version_of(database: &Connection) -> rusqlite::Result<u32> {
    database.pragma_query_value(None, "user_version", |row| row.get(0))
}

fn insert(
    transaction: &Transaction<'_>,
    key: &HashKey,
    entry: JournalEntry,
) -> rusqlite::Result<()> {
    let JournalEntry {
        file,
        stamp,
        is_checkpoint,
        readout,
    } = entry;
    let skipped = u32::try_from(readout.skipped_records).unwrap_or(u32::MAX);
    transaction
        .prepare_cached("INSERT OR REPLACE INTO files VALUES (?1, ?2, ?3, ?4)")?
        .execute(params![
            file.cast_signed(),
            stamp,
            skipped,
            readout.is_unknown
        ])?;
    let Some(mut recording) = readout.recording else {
        return Ok(());
    };
    let mut forgotten = transaction.prepare_cached("SELECT 1 FROM forgotten WHERE id = ?1")?;
    for id in recording.parent.iter().chain([&recording.id]) {
        if forgotten.exists([tombstone(key, id)])? {
            return Ok(());
        }
    }
    if let Some(earlier) = stored(transaction, file)? {
        recording.keep_from(earlier);
    }
    let content = postcard::to_stdvec(&recording)
        .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?;
    transaction
        .prepare_cached("INSERT OR REPLACE INTO recordings VALUES (?1, ?2, ?3, ?4, ?5)")?
        .execute(params![
            file.cast_signed(),
            recording.id,
            recording.parent,
            is_checkpoint,
            content
        ])
        .map(drop)
}

fn stored(database: &Connection, file: u64) -> rusqlite::Result<Option<Recording>> {
    let mut query = database.prepare_cached("SELECT content FROM recordings WHERE file = ?1")?;
    query.query_row([file.cast_signed()], decode).optional()
}

fn decode(row: &rusqlite::Row<'_>) -> rusqlite::Result<Recording> {
    postcard::from_bytes(row.get_ref(0)?.as_blob()?).map_err(|error| {
        rusqlite::Error::FromSqlConversionFailure(0, rusqlite::types::Type::Blob, error.into())
    })
}

fn tombstone(key: &HashKey, id: &str) -> i64 {
    key.hash(&[id.as_bytes()]).cast_signed()
}

fn create_private_folder(folder: &Path) -> std::io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

fn failure(path: &Path, error: &rusqlite::Error) -> Error {
    use rusqlite::ErrorCode::{CannotOpen, DatabaseBusy, DiskFull, ReadOnly, SystemIoFailure};
    let remedy = match error.sqlite_error_code() {
        Some(DatabaseBusy) => "Wait for the other run of git-rework to end.",
        Some(CannotOpen | DiskFull | ReadOnly | SystemIoFailure) => {
            "Check that its folder is writable and the disk has room."
        }
        _ => "Restore it from a backup, or start anew with `git rework transcripts --forget all`.",
    };
    Error::store(
        format!("cannot use the journal {}: {error}", path.display()),
        remedy,
    )
}
