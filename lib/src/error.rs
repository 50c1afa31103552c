//! The library's one error type.

use std::fmt;
use std::path::Path;

/// A result whose error is an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why something could not be done, and what to do about it.
///
/// The text may quote a repository, so make it safe for the place where it is shown.
#[derive(Clone, Debug)]
pub struct Error {
    cause: String,
    remedy: String,
}

impl Error {
    /// For the binary. It is no part of the API.
    #[doc(hidden)]
    pub fn new(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { cause: cause.into(), remedy: remedy.into() }
    }

    pub(crate) fn reading(path: &Path, error: impl fmt::Display) -> Self {
        Self::new(format!("cannot read {}: {error}", path.display()), "Check the path and its permissions.")
    }

    pub(crate) fn writing(path: &Path, error: impl fmt::Display) -> Self {
        Self::new(
            format!("cannot write {}: {error}", path.display()),
            "Check that the folder is writable and the disk has room.",
        )
    }

    /// What went wrong.
    pub fn cause(&self) -> &str {
        &self.cause
    }

    /// The step that mends it.
    pub fn remedy(&self) -> &str {
        &self.remedy
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}. {}", self.cause, self.remedy)
    }
}

impl std::error::Error for Error {}
