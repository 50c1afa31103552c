//! Reading a repository and its settings. The repository is never written to.

pub mod address;
pub mod cache;
pub mod config;
pub mod git;
pub mod paths;
pub mod project;
pub mod typed_file;
