//! Line diffs of bytes. Nothing here knows about repositories.
//!
//! A [`Differ`] gives each distinct line a *token*, so that a diff compares integers. A line's
//! [`Essence`] is what is left of it without white space.

mod anchors;
mod differ;
mod equal;
mod essence;
mod hunk;
mod interner;
mod islands;
mod text;

pub use self::differ::Differ;
pub use self::essence::Essence;
pub(crate) use self::hunk::{HunkFinder, Indented, Sequence, reversed, unchanged};
pub use self::text::{Text, lines};
pub use crate::model::Hunk;
