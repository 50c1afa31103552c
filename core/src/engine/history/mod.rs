//! The commits that landed inside the lookback, and when.
//!
//! The *mainline* is the tip's first-parent chain, which at a `git pull` of the branch's own
//! upstream goes on through the second parent. A commit's *landing* is the mainline commit that
//! brought it in: itself, a merge, or the last commit of its *series*. [`Ancestry`] answers
//! questions about any other commits, and [`workflow`] finds ways of working that hide rework.

mod ancestry;
mod branches;
mod clock;
mod graph;
mod landed;
mod mainline;
mod pull;
mod read_ahead;
mod request;
mod series;
pub mod workflow;

pub use self::ancestry::{Ancestry, Divergence};
pub use self::landed::{History, Node, NodeIndex, Undated};
pub use self::mainline::Span;
pub use self::request::landed_request;
