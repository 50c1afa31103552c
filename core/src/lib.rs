//! The engine of `git-rework`: from a repository's history to rows, and from rows to figures.
//!
//! Data flows one way, and each stage imports only those before it:
//!
//! 1. [`model`]: the plain data that all stages share.
//! 2. [`repo`]: reading a repository and its settings.
//! 3. [`engine`]: what happened to every line, and why.
//! 4. [`pipeline`]: annotate, select, sample, measure and pool, which gives rows.
//! 5. [`figures`]: statistics and reports, from rows alone.
//! 6. [`inspect`]: close looks at one repository, which need more than its rows.
//!
//! [`whole_file`] stands apart: any stage or crate writes its files through it.
//!
//! This crate serves the `git-rework` binary of the same version, and changes in any release.
//! Programs should use `git-rework-lib`.

pub mod engine;
pub mod figures;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
pub mod inspect;
pub mod model;
pub mod pipeline;
pub mod repo;
#[cfg(test)]
mod testing;
pub mod whole_file;
