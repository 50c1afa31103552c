//! Which lines of each commit were rewritten after landing, by which commit, and whether agent-written code differs.

mod analysis;
mod attribution;
mod cache;
mod changes;
mod config;
mod diff;
mod error;
mod findings;
mod fleet;
mod git;
mod history;
mod id;
mod ledger;
mod limits;
mod name;
mod options;
mod paths;
mod progress;
mod project;
mod published;
mod reverts;
mod rows;
mod stats;
#[cfg(test)]
mod testing;
mod time;
mod typed_file;
mod words;

pub use self::analysis::{Analysis, analyze};
pub use self::attribution::Role;
pub use self::error::{Error, Result};
pub use self::id::ObjectId;
use self::name::Name;
pub use self::options::{Options, Preset};
pub use self::paths::PathClass;
use self::progress::Progress;
pub use self::rows::{Row, Status};
pub use self::time::Time;

/// What the `git-rework` binary of the same version needs. It is no part of the API, and changes in any release.
#[cfg(feature = "internal")]
#[doc(hidden)]
pub mod internal {
    pub use crate::analysis::{Extras, Sample};
    pub use crate::config::write_starter_config;
    pub use crate::findings::Finding;
    pub use crate::fleet::dataset::{Dataset, Origin, Selection};
    pub use crate::fleet::kept::Kept;
    pub use crate::fleet::places::read_list;
    pub use crate::fleet::{Fleet, Visited, use_threads};
    pub use crate::name::Name;
    pub use crate::progress::Progress;
    pub use crate::reverts::{Evidence, Revert, RevertSummary, write_csv as write_reverts_csv};
    pub use crate::rows::{Cause, Cohort, LineCount, Rule, Run, saved};

    pub mod words {
        pub use crate::words::*;
    }
}
