//! The ways in which a command ends badly, and their exit codes.

use std::fmt::Display;
use std::io;

use git_rework_core::model::{Error, ErrorKind};

pub type Outcome<T = ()> = Result<T, Failure>;

/// Why a command stopped early.
pub enum Failure {
    /// Exit 1.
    Error(Error),
    /// Exit 2.
    Usage(Error),
    /// The reader has seen enough, which is exit 0.
    ClosedPipe,
}

impl Failure {
    pub fn new(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::Error(Error::input(cause, remedy))
    }

    pub fn usage(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::Usage(Error::input(cause, remedy))
    }

    pub fn writing(target: impl Display, error: &io::Error) -> Self {
        if error.kind() == io::ErrorKind::BrokenPipe {
            return Self::ClosedPipe;
        }
        Self::Error(Error::new(
            ErrorKind::Io,
            format!("cannot write {target}: {error}"),
            "Check that the folder exists and is writable, and that the disk has room.",
        ))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}
