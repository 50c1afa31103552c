//! A project's merged changes and their reverts: from a store, or from a clone's pull refs.

mod matching;
mod merged;
mod opening;
pub(crate) mod pulls;
pub(crate) mod reverts;
pub(crate) mod stored;

pub(crate) use self::merged::{MergedChange, MergedChanges};
