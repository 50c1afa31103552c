//! The library's one error type.

use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};

use git_rework_core::model;

/// A result whose error is an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why something could not be done, and what to do about it.
///
/// The text may quote a repository, so make it safe for the place where it is shown. An error that
/// came from another, such as one of the file system, has that as its
/// [`source`](std::error::Error::source).
#[derive(Clone)]
pub struct Error(pub(crate) model::Error);

/// What an [`Error`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An option, a config file or text to parse.
    Input,
    /// A repository, or a revision of it, that is missing or damaged.
    Repository,
    /// A file that cannot be read or written.
    Io,
    /// A file from a newer release.
    TooNew,
    /// Anything else, such as a failure of `git`.
    Other,
}

impl Error {
    #[doc(hidden)]
    pub fn new(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self(model::Error::input(cause, remedy))
    }

    /// What it is about.
    pub fn kind(&self) -> ErrorKind {
        match self.0.kind() {
            model::ErrorKind::Input => ErrorKind::Input,
            model::ErrorKind::Repository => ErrorKind::Repository,
            model::ErrorKind::Io => ErrorKind::Io,
            model::ErrorKind::TooNew => ErrorKind::TooNew,
            _ => ErrorKind::Other,
        }
    }

    /// What went wrong.
    pub fn cause(&self) -> &str {
        self.0.cause()
    }

    /// The step that mends it.
    pub fn remedy(&self) -> &str {
        self.0.remedy()
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.0, f)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.0.source()
    }
}

// A source is only ever read, so holding one must not cost the error these two.
impl UnwindSafe for Error {}
impl RefUnwindSafe for Error {}
