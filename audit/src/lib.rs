//! The change-request audit: what review threw away, and which fixes did not hold.
//!
//! Data flows one way, and each module imports only those before it:
//!
//! 1. `facts`: change requests, issues and judgments, in one shape for all services.
//! 2. `forge`: the clients that turn a service's replies into facts.
//! 3. `store`: keeps replies, facts and the commits of every revision. A `workspace` is a
//!    repository together with its store.
//! 4. `extract`: what git shows of one merged change, its *extraction*.
//! 5. `changes`: all merged changes and their reverts, from a store or from a clone's pull refs.
//! 6. `records`: one *record* for each merged change, and the defects.
//! 7. `summary`: the four *measures* of each cohort, and how cohorts compare.
//!
//! On these stand `sync`, which fills a store; `judging`, which asks people; `packet` and `note`;
//! and `enrich`, which hands core what a store knows.
//!
//! This crate serves the `git-rework` binary of the same version, and changes in any release.

mod changes;
mod enrich;
mod extract;
mod facts;
mod forge;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod judging;
mod note;
mod packet;
mod records;
mod store;
mod summary;
mod sync;
mod workspace;

pub use self::enrich::StoreAnnotator;
pub use self::extract::{Doubt, Fate, Revision, RewrittenLine};
pub use self::facts::ForgeKind;
pub use self::facts::judgment::{ItemKind, Judgment};
pub use self::forge::NamedProject;
pub use self::judging::{Agreement, Question, QuestionFilter, Queue, write_sheet};
pub use self::note::AuditNote;
pub use self::packet::{Listing, Packet};
pub use self::records::{Audit, ChangeRecord, Defect, Round};
pub use self::store::StoreLocation;
pub use self::summary::{
    ChangeCohort, CohortComparison, CohortFilter, Division, ExcludedChange, Exclusions, GapSide,
    GapVerdict, Grouping, MeasureGap, Measures, ReopenMeasure, RevertMeasure, RewriteMeasure,
    RoundMeasure, Summary, THIN,
};
pub use self::sync::{SyncRequest, Synced};
pub use self::workspace::{ChangeSource, Workspace};
