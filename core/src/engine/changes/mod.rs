//! What happened to each line between two trees: kept, moved, written or removed.
//!
//! Changed files are joined into pairs ([`renames`]), each pair is diffed, and the diffs are
//! assembled into a [`Change`]. That depends on its two trees and on which paths are skipped, and
//! on nothing else, so [`commits`] can cache it.

mod assemble;
pub(crate) mod by_path;
mod change;
pub mod commits;
mod compute;
mod file;
mod load;
mod moves;
mod plan;
mod recent;
pub(crate) mod renames;
mod resolution;
mod schedule;
mod sketch;

pub use self::assemble::Edits;
pub use self::change::{
    Change, Content, FileChange, Fingerprint, Move, Removed, Side, Written, fingerprint,
};
pub use self::compute::{Request, compute};
pub use super::rewrite::{LineSort, Refactoring};
