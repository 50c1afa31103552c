//! Copies a project's change requests, issues and commits into its store.

mod run;
mod stretch;

pub use self::run::{SyncRequest, Synced};
