//! Who wrote a commit, from declared markers only and never from style or size.
//!
//! A *marker* is something that says an agent took part: in the commit, in its git-ai note, in its
//! checkpoint, or in the commits that it squashes. Users' rules come before the built-in ones.

pub mod checkpoints;
pub mod doubts;
mod found;
mod identity;
mod marked;
mod message;
pub mod notes;
mod rules;
pub mod sessions;
mod squashes;
#[cfg(test)]
mod tests;

pub use self::found::{Attribution, Contributor, Hint, Marker, OutsideMarker};
pub(crate) use self::marked::Marked;
