//! Reading a repository and its settings. The repository is never written to.

pub mod address;
pub mod cache;
pub mod config;
pub mod generated;
pub mod git;
pub(crate) mod notebook;
pub mod paths;
pub mod project;
pub mod pulls;
pub mod text;
pub mod typed_file;
