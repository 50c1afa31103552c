//! The change-request audit: what review threw away, and which fixes did not hold.
//!
//! `sync` turns a service's replies into *facts* and keeps both in the *store*, with the commits of every revision.
//! Git then gives each merged change an *extraction*. Facts, extractions and people's *judgments* make its *record*,
//! and records are summed into the four *measures* of each cohort.

mod cohorts;
mod defects;
mod enrich;
mod exposure;
mod extract;
mod facts;
mod forge;
mod judgments;
mod measures;
mod note;
mod packet;
mod queue;
mod record;
mod reversals;
mod rounds;
mod store;
mod sync;
mod workspace;

pub use self::cohorts::{Cohort, Division, Exclusions, Filter, Grouping, Summary};
pub use self::defects::Defect;
pub(crate) use self::enrich::enrich;
pub use self::forge::{ForgeKind, Named};
pub use self::judgments::{Agreement, Judgment, Kind};
pub use self::measures::{Measures, THIN};
pub use self::note::Note;
pub use self::packet::{Listing, Packet};
pub use self::queue::{Choice, Question, Queue, agreement, history, write_sheet};
pub use self::record::{Audit, Record};
pub use self::store::{FORMAT as STORE_FORMAT, Location};
pub use self::sync::{SyncRequest, Synced};
pub use self::workspace::Workspace;
