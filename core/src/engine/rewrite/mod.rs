//! The one judge of what became of a line that a change removed.
//!
//! Its rules read tokens and never parse, so they hold in every language. A *place* is a stretch of
//! a file where old lines give way to new ones, and a line's *successor* is the new line that took
//! its place. The ledger's changes and the audit's revisions are both judged here, each by its own
//! [`Thresholds`].

mod adapted;
mod bag;
mod edits;
mod judge;
mod places;
mod reflow;
mod rewrap;
mod substitutions;
mod successors;
mod syntax;
#[cfg(test)]
mod tests;
mod thresholds;
mod tokens;

pub(crate) use self::bag::Bag;
pub use self::judge::{Judgement, Refactoring, Successor};
pub use self::places::{ChangedLine, Places};
pub use self::rewrap::Rewrap;
pub(crate) use self::rewrap::rewraps;
pub use self::successors::LIGHT_EDIT;
pub(crate) use self::successors::successors;
pub use self::syntax::LineSort;
pub use self::thresholds::Thresholds;
