//! The one error type: a kind, a cause, a remedy, and the error that it came from.

use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;

/// A result whose error is an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

type AnyError = dyn std::error::Error + Send + Sync;

/// What an [`Error`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A setting, an argument or a file that the user gave.
    Input,
    /// A repository, or a revision of it, that is missing or damaged.
    Repository,
    /// A file that cannot be read or written.
    Io,
    /// Another program or another host.
    Remote,
    /// What git-rework keeps between runs.
    Store,
    /// A file from a newer release.
    TooNew,
}

/// Why something could not be done, and what to do about it.
///
/// The text may quote a repository, so make it safe for the place where it is shown.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{cause}. {remedy}")]
pub struct Error {
    kind: ErrorKind,
    cause: String,
    remedy: String,
    #[source]
    source: Option<SharedError>,
}

/// Lets an [`Error`] be cloned. A bare `Arc` is an error itself, and would hide its content's type.
#[derive(Clone, Debug)]
struct SharedError(Arc<AnyError>);

impl Deref for SharedError {
    type Target = AnyError;

    fn deref(&self) -> &AnyError {
        &*self.0
    }
}

impl Error {
    pub fn new(kind: ErrorKind, cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self {
            kind,
            cause: cause.into(),
            remedy: remedy.into(),
            source: None,
        }
    }

    /// An error of the kind [`ErrorKind::Input`].
    pub fn input(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::new(ErrorKind::Input, cause, remedy)
    }

    /// An error of the kind [`ErrorKind::Repository`].
    pub fn repository(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::new(ErrorKind::Repository, cause, remedy)
    }

    /// An error of the kind [`ErrorKind::Remote`].
    pub fn remote(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::new(ErrorKind::Remote, cause, remedy)
    }

    /// An error of the kind [`ErrorKind::Store`].
    pub fn store(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::new(ErrorKind::Store, cause, remedy)
    }

    /// An error of the kind [`ErrorKind::TooNew`].
    pub fn too_new(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::new(ErrorKind::TooNew, cause, remedy)
    }

    /// A file could not be read.
    pub fn reading(path: &Path, source: impl Into<Box<AnyError>>) -> Self {
        let source = source.into();
        let cause = format!("cannot read {}: {source}", path.display());
        Self::new(ErrorKind::Io, cause, "Check the path and its permissions.").with_source(source)
    }

    /// A file could not be written.
    pub fn writing(path: &Path, source: impl Into<Box<AnyError>>) -> Self {
        let source = source.into();
        let cause = format!("cannot write {}: {source}", path.display());
        let remedy = "Check that the folder is writable and the disk has room.";
        Self::new(ErrorKind::Io, cause, remedy).with_source(source)
    }

    /// Keeps the error that this one came from. The cause must still be whole without it.
    pub fn with_source(self, source: impl Into<Box<AnyError>>) -> Self {
        Self {
            source: Some(SharedError(source.into().into())),
            ..self
        }
    }

    /// What it is about.
    pub fn kind(&self) -> ErrorKind {
        self.kind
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
