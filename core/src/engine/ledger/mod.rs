//! Replays history once, oldest first, and records the fate of every line written inside the
//! lookback.
//!
//! Each written line gets a number. A commit's *state* says which number stands on each line of
//! each file. Lines older than the lookback have none, so the cost follows the lookback and not the
//! age of the repository.

mod branch;
mod entries;
mod fate;
mod joins;
mod losses;
mod merge;
mod replay;
mod site;
mod state;
mod surroundings;

pub use self::entries::{Discard, Ledger};
pub use self::fate::Fate;
pub use self::losses::{Loss, LossRun};
pub use self::site::Site;
pub use self::state::{LineId, State, UNOWNED};
pub use self::surroundings::{Place, Surroundings};
