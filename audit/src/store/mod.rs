//! The store: a folder with an append-only SQLite database and the git objects of every revision.
//!
//! Each write is one transaction, so a run may be killed at any moment.

mod database;
mod location;
pub(crate) mod objects;
mod tables;

pub(crate) use self::database::Store;
pub use self::location::StoreLocation;
pub(crate) use self::tables::{CHANGES, ISSUES, NewExtraction, Pass, Stored, digest};
