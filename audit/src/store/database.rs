//! Opening, creating and locking a store's database.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use git_rework_core::model::{Error, Result};
use rusqlite::{Connection, OpenFlags, Transaction, TransactionBehavior};

/// The format that this release writes, and the newest that it reads.
pub(super) const FORMAT: i64 = 2;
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

pub(crate) struct Store {
    folder: PathBuf,
    database: Connection,
}

/// What a database says of itself.
struct Header {
    application: i64,
    format: i64,
    tables: i64,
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
            Error::store(
                format!("there is no store in {}", folder.display()),
                "Run `git rework sync` first, or name the store's folder with --store. \
                 `git rework audit --pulls` needs neither.",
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
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE;
        let store = Self::connect(folder, flags)?;
        store.write(set_up)?;
        Ok(store)
    }

    fn connect(folder: &Path, flags: OpenFlags) -> Result<Self> {
        let database = Connection::open_with_flags(folder.join(DATABASE), flags)
            .map_err(|error| unusable(folder, error))?;
        let store = Self {
            folder: folder.to_owned(),
            database,
        };
        store.read(|database| database.busy_timeout(PATIENCE))?;
        Ok(store)
    }

    /// Whether it has its tables. Nothing has been written when this refuses a file.
    fn is_set_up(&self) -> Result<bool> {
        let folder = self.folder.display();
        match self.read(header)? {
            Header {
                application: 0,
                format: 0,
                tables: 0,
            } => Ok(false),
            Header {
                application: APPLICATION_ID,
                format: 1..=FORMAT,
                ..
            } => Ok(true),
            Header {
                application: APPLICATION_ID,
                format,
                ..
            } if format > FORMAT => Err(Error::too_new(
                format!("the store in {folder} has format {format}, from a newer git-rework"),
                "Upgrade git-rework, or name another folder with --store.",
            )),
            _ => Err(Error::store(
                format!("{DATABASE} in {folder} is not a store of git-rework"),
                "Name another folder with --store.",
            )),
        }
    }

    /// Raises it to the newest format, which only a sync needs. Returns whether it had an older one.
    pub fn upgrade(&self) -> Result<bool> {
        self.write(upgrade)
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Keeps other syncs out until the file is dropped, or the process dies.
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

    pub(super) fn read<T>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T> {
        work(&self.database).map_err(|error| unusable(&self.folder, error))
    }

    pub(super) fn write<T>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T> {
        self.read(|database| {
            let transaction = Transaction::new_unchecked(database, TransactionBehavior::Immediate)?;
            let result = work(&transaction)?;
            transaction.commit()?;
            Ok(result)
        })
    }
}

fn header(database: &Connection) -> rusqlite::Result<Header> {
    let query = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)
                 FROM pragma_application_id, pragma_user_version";
    database.query_row(query, [], |row| {
        Ok(Header {
            application: row.get(0)?,
            format: row.get(1)?,
            tables: row.get(2)?,
        })
    })
}

fn set_up(database: &Connection) -> rusqlite::Result<()> {
    // Another run may have come first.
    if header(database)?.format != 0 {
        return Ok(());
    }
    database.execute_batch(include_str!("schema.sql"))?;
    for table in TABLES {
        for action in ["UPDATE", "DELETE"] {
            database.execute_batch(&format!(
                "CREATE TRIGGER no_{action}_of_{table} BEFORE {action} ON {table}
                 BEGIN SELECT RAISE(ABORT, 'the store is append-only'); END"
            ))?;
        }
    }
    database.pragma_update(None, "application_id", APPLICATION_ID)?;
    upgrade(database).map(drop)
}

fn upgrade(database: &Connection) -> rusqlite::Result<bool> {
    if header(database)?.format == FORMAT {
        return Ok(false);
    }
    database.execute_batch(include_str!("format_2.sql"))?;
    database.pragma_update(None, "user_version", FORMAT)?;
    Ok(true)
}

pub(super) fn unusable(
    folder: &Path,
    source: impl std::error::Error + Send + Sync + 'static,
) -> Error {
    Error::store(
        format!("cannot use the store in {}: {source}", folder.display()),
        "Check its permissions and the room on its disk. If it is damaged, restore it or sync \
         into another --store.",
    )
    .with_source(source)
}

#[cfg(test)]
mod tests {
    use std::error::Error as _;

    use git_rework_core::model::ErrorKind;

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
            assert_eq!(error.kind(), ErrorKind::Store);
            assert!(
                error.source().unwrap().to_string().contains("append-only"),
                "{error}"
            );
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
