//! The plain data that all stages share. Nothing here reads a repository.

pub mod agents;
pub mod bulk_files;
mod correction;
mod count;
mod error;
pub mod finding;
mod id;
pub mod limits;
mod loss;
pub mod models;
pub mod name;
pub mod options;
mod outcomes;
mod path_class;
mod pointer;
mod printed;
mod progress;
mod revert;
mod role;
mod row;
pub mod run;
pub mod shape;
pub mod time;
mod transcribed;
pub mod words;

pub use self::correction::{CommitKind, Correction, CorrectionEvidence, CorrectionKind, FixLink};
pub use self::count::{LineCount, share};
pub use self::error::{Error, ErrorKind, Result};
pub use self::finding::{Finding, FindingKind};
pub use self::id::ObjectId;
pub use self::loss::{Cause, Loss, LossKind, Rule};
pub use self::name::Name;
pub use self::options::{Options, Preset};
pub use self::path_class::PathClass;
pub use self::pointer::{Hunk, PointedLine, Pointer};
pub use self::progress::Progress;
pub use self::revert::{Evidence, Revert, RevertReason};
pub use self::role::{AuthorKey, Cohort, Credit, Role};
pub use self::row::{FileCount, Landing, NotedLines, RevertedBy, Row, Status};
pub use self::run::Run;
pub use self::time::{Time, hours};
pub use self::transcribed::{ModelShare, TranscriptShare};

/// The version of the JSON that commands print.
pub const SCHEMA: u32 = 1;
