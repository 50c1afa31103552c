//! The published preset: each commit's added lines, followed as `git blame --reverse`
//! follows them.
//!
//! Blame lets several lines take refuge in one look-alike and sends each line down one path of the
//! graph, so one owner per line cannot reproduce it. These quirks stay in this module. Trees,
//! renames and diffs are the engine's.

mod blame_diff;
mod edges;
mod graph;
mod method;
mod refuge;
mod removers;
pub(crate) mod rules;
mod trace;
mod tracks;
mod walk;

pub(crate) use self::method::Published;
#[cfg(any(test, fuzzing))]
pub(crate) use self::walk::Traced;
