//! The ways in which a command ends badly, and their exit codes.

use std::io;
use std::process::ExitCode;

use git_rework_core::model::Error;

use crate::output;
use git_rework_core::model::ErrorKind;

pub type Outcome<T = ()> = Result<T, Failure>;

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

    pub fn writing(target: impl std::fmt::Display, error: &io::Error) -> Self {
        if error.kind() == io::ErrorKind::BrokenPipe {
            return Self::ClosedPipe;
        }
        Self::Error(Error::new(
            ErrorKind::Io,
            format!("cannot write {target}: {error}"),
            "Check that the folder exists and is writable, and that the disk has room.",
        ))
    }

    pub fn report(self) -> ExitCode {
        let (error, code) = match self {
            Self::Error(error) => (error, 1),
            Self::Usage(error) => (error, 2),
            Self::ClosedPipe => return ExitCode::SUCCESS,
        };
        output::tell("error", error.cause());
        output::tell("hint", error.remedy());
        ExitCode::from(code)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}
