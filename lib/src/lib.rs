//! Which lines of each commit were rewritten after landing, by which commit, and whether agent-written code differs.
//!
//! [`analyze`] gives one [`Row`] for each commit that landed inside the *lookback*. A row counts the lines that the
//! commit added, and those that were *lost*: no longer on the mainline when its *window* ended. [`compare`] takes
//! the rows of one or more repositories, and says whether agent commits lose more than unmarked ones for like work.
//!
//! ```no_run
#![doc = include_str!("../examples/most_reworked.rs")]
//! ```
//!
//! The library is synchronous, works on rayon's global threads, prints nothing and only reads the repository.
//! What is documented here stays compatible in every later release. The features `internal` and `audit` serve the
//! `git-rework` binary, and carry no such promise.

#![cfg_attr(not(feature = "internal"), warn(missing_docs))]
// Reports, fleets and saved rows are reached only through `internal`.
#![cfg_attr(not(feature = "audit"), allow(dead_code, unused_imports))]

mod analysis;
mod attribution;
#[cfg(feature = "audit")]
mod audit;
mod cache;
mod changes;
mod compare;
mod config;
mod diff;
mod doctor;
mod error;
mod findings;
mod fleet;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod fuzzing;
mod git;
mod history;
mod id;
mod ledger;
mod limits;
mod map;
mod name;
mod options;
mod paths;
mod progress;
mod project;
mod published;
mod report;
mod reverts;
mod rows;
mod show;
mod stats;
mod survey;
mod survival;
#[cfg(test)]
mod testing;
mod time;
mod typed_file;
mod words;

pub use self::analysis::{Analysis, analyze};
pub use self::attribution::Role;
pub use self::compare::{Conclusion, Estimate, Verdict, compare};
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
    pub use crate::analysis::excerpt::{Excerpt, Quoted};
    pub use crate::analysis::{Extras, Sample};
    pub use crate::attribution::sessions::SessionCheck;
    pub use crate::attribution::{Hint, Marker};
    pub use crate::compare::studies::{Cells, Contrast, Studies};
    pub use crate::compare::{Comparison, Named};
    pub use crate::config::write_starter_config;
    pub use crate::doctor::Diagnosis;
    pub use crate::findings::Finding;
    pub use crate::fleet::dataset::{Dataset, Origin, Selection};
    pub use crate::fleet::kept::Kept;
    pub use crate::fleet::places::read_list;
    pub use crate::fleet::{Fleet, Visited, use_threads};
    pub use crate::limits::DAYS as MOST_DAYS;
    pub use crate::map::{Cell, CohortCell, Dimension, Map};
    pub use crate::name::Name;
    pub use crate::progress::Progress;
    pub use crate::report::cohort::CohortSummary;
    pub use crate::report::reading::{Pick, Reading, Remover};
    pub use crate::report::{Report, TableRow};
    pub use crate::reverts::{Evidence, Revert, RevertSummary, write_csv as write_reverts_csv};
    pub use crate::rows::{Cause, Cohort, LineCount, Rule, Run, saved};
    pub use crate::show::{Exchange, Shown};
    pub use crate::stats::proportions::Fraction;
    pub use crate::survey::{RepositorySurvey, Survey};
    pub use crate::survival::{Curve, CurvePoint, MILESTONES, Survival};

    #[cfg(feature = "audit")]
    pub mod audit {
        pub use crate::audit::*;
    }

    pub mod words {
        pub use crate::words::*;
    }
}
