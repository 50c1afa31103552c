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
mod load;
mod measures;
mod note;
mod packet;
mod questions;
mod queue;
mod reading;
mod record;
mod reversals;
mod rounds;
mod sheet;
mod store;
mod stretch;
mod sync;
mod workspace;

pub use self::cohorts::{Cohort, Division, Exclusions, Filter, Grouping, Summary};
pub use self::defects::Defect;
pub use self::enrich::StoreAnnotator;
pub use self::forge::{ForgeKind, Named};
pub use self::judgments::{Agreement, Judgment, Kind};
pub use self::load::Audit;
pub use self::measures::{Measures, THIN};
pub use self::note::Note;
pub use self::packet::{Listing, Packet};
pub use self::questions::Question;
pub use self::queue::{Choice, Queue, agreement, history};
pub use self::record::Record;
pub use self::sheet::write as write_sheet;
pub use self::store::Location;
pub use self::sync::{SyncRequest, Synced};
pub use self::workspace::Workspace;
