//! The store: a folder with an append-only SQLite database and the git objects of every revision.
//!
//! Each write is one transaction, so a run may be killed at any moment.

pub(crate) mod objects;
mod tables;

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, OpenFlags, Transaction, TransactionBehavior};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

pub(crate) use self::tables::{Pass, Stored};
use git_rework_core::model::{Error, Result};
use git_rework_core::repo::project::Project;

/// The format that this release writes, and the newest that it reads.
const FORMAT: i64 = 1;
const DATABASE: &str = "store.sqlite";
/// "GRWK", by which the file is told from other databases.
const APPLICATION_ID: i64 = 0x4752_574b;
const TABLES: [&str; 7] = [
    "projects",
    "replies",
    "facts",
    "extractions",
    "passes",
    "lost_commits",
    "judgments",
];
const PATIENCE: Duration = Duration::from_secs(60);

/// Where a store is.
#[derive(Clone, Debug)]
pub enum Location {
    Given(PathBuf),
    /// The folder that holds one store for each repository.
    Under(PathBuf),
}

impl Location {
    pub(crate) fn folder(&self, project: &Project) -> PathBuf {
        match self {
            Self::Given(folder) => folder.clone(),
            Self::Under(root) => {
                // Clones of one project share a store.
                let place = project.repo.common_dir().as_os_str().as_encoded_bytes();
                let identity = project.url.as_ref().map_or(place, |url| url.as_bytes());
                let readable = project
                    .name
                    .chars()
                    .map(|c| if c.is_ascii_alphanumeric() { c } else { '-' });
                root.join(format!(
                    "{}-{:016x}",
                    readable.take(60).collect::<String>(),
                    xxh3_64(identity)
                ))
            }
        }
    }
}

pub(crate) struct Store {
    folder: PathBuf,
    database: Connection,
}

impl Store {
    /// Opens the store in `folder`, if there is one.
    pub fn find(folder: &Path) -> Result<Option<Self>> {
        if !folder.join(DATABASE).is_file() {
            return Ok(None);
        }
        let store = Self::connect(folder, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        Ok(store.is_set_up()?.then_some(store))
    }

    pub fn open(folder: &Path) -> Result<Self> {
        Self::find(folder)?.ok_or_else(|| {
            let cause = format!("there is no store in {}", folder.display());
            Error::store(
                cause,
                "Run `git rework sync` first, or name the store's folder with --store.",
            )
        })
    }

    pub fn open_or_create(folder: &Path) -> Result<Self> {
        if let Some(store) = Self::find(folder)? {
            return Ok(store);
        }
        let mut builder = fs::DirBuilder::new();
        // It will hold private code and reviews.
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder
            .recursive(true)
            .create(folder)
            .map_err(|error| Error::writing(folder, error))?;
        let store = Self::connect(
            folder,
            OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE,
        )?;
        store.write(|database| {
            // Another run may have come first.
            if database.pragma_query_value(None, "user_version", |row| row.get::<_, i64>(0))? != 0 {
                return Ok(());
            }
            database.execute_batch(include_str!("schema.sql"))?;
            for (table, action) in TABLES
                .iter()
                .flat_map(|table| [(table, "UPDATE"), (table, "DELETE")])
            {
                database.execute_batch(&format!(
                    "CREATE TRIGGER no_{action}_of_{table} BEFORE {action} ON {table}
                     BEGIN SELECT RAISE(ABORT, 'the store is append-only'); END"
                ))?;
            }
            database.pragma_update(None, "application_id", APPLICATION_ID)?;
            database.pragma_update(None, "user_version", FORMAT)
        })?;
        Ok(store)
    }

    fn connect(folder: &Path, flags: OpenFlags) -> Result<Self> {
        let opened = Connection::open_with_flags(folder.join(DATABASE), flags);
        let database =
            opened.and_then(|database| database.busy_timeout(PATIENCE).map(|()| database));
        Ok(Self {
            folder: folder.to_owned(),
            database: database.map_err(|error| failure(folder, &error))?,
        })
    }

    /// Whether it has its tables. Nothing has been written when this refuses a file.
    fn is_set_up(&self) -> Result<bool> {
        let query = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)
                     FROM pragma_application_id, pragma_user_version";
        let read = |row: &rusqlite::Row<'_>| Ok((row.get(0)?, row.get(1)?, row.get(2)?));
        let found: (i64, i64, i64) = self.read(|database| database.query_row(query, [], read))?;
        let folder = self.folder.display();
        match found {
            (0, 0, 0) => Ok(false),
            (APPLICATION_ID, FORMAT, _) => Ok(true),
            (APPLICATION_ID, format, _) if format > FORMAT => Err(Error::store(
                format!("the store in {folder} has format {format}, from a newer git-rework"),
                "Upgrade git-rework, or name another folder with --store.",
            )),
            _ => Err(Error::store(
                format!("{DATABASE} in {folder} is not a store of git-rework"),
                "Name another folder with --store.",
            )),
        }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Keeps other syncs out until the file is dropped. The system lets go of it when a process dies.
    pub fn lock(&self) -> Result<File> {
        let path = self.folder.join("sync.lock");
        let file = File::create(&path).map_err(|error| Error::writing(&path, error))?;
        match file.try_lock() {
            Ok(()) => Ok(file),
            Err(TryLockError::Error(error)) => Err(Error::writing(&path, error)),
            Err(TryLockError::WouldBlock) => Err(Error::store(
                format!("another sync is writing to {}", self.folder.display()),
                "Wait for it to end.",
            )),
        }
    }

    fn read<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        work(&self.database).map_err(|error| failure(&self.folder, &error))
    }

    fn write<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        self.read(|database| {
            let transaction = Transaction::new_unchecked(database, TransactionBehavior::Immediate)?;
            let result = work(&transaction)?;
            transaction.commit().map(|()| result)
        })
    }
}

fn failure(folder: &Path, error: &dyn std::fmt::Display) -> Error {
    Error::store(
        format!("cannot use the store in {}: {error}", folder.display()),
        "Check its permissions and the room on its disk. If it is damaged, restore it or sync into another --store.",
    )
}

pub(crate) fn digest(parts: &[&str]) -> String {
    format!("{:032x}", xxh3_128(parts.join("\0").as_bytes()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_can_be_changed_or_deleted() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open_or_create(folder.path()).unwrap();
        store
            .add_lost_commits(&["a".repeat(40).parse().unwrap()])
            .unwrap();
        for statement in [
            "DELETE FROM lost_commits",
            "UPDATE lost_commits SET id = 'b'",
        ] {
            let error = store
                .write(|database| database.execute(statement, []))
                .unwrap_err();
            assert!(error.cause().contains("append-only"), "{error}");
        }
    }

    #[test]
    fn a_second_sync_is_kept_out() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open_or_create(folder.path()).unwrap();
        let _held = store.lock().unwrap();
        assert!(store.lock().unwrap_err().cause().contains("another sync"));
    }
}
