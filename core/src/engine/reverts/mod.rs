//! Finds the commits that undo earlier ones, whether they say so or not.
//!
//! [`explicit`] reads messages, and `stated` holds them against the patches. [`suspects`] pairs each
//! commit with those whose lines it touches, and [`inverse`] judges one such pair. The last three
//! serve any change on top of a history, landed or not.

pub mod explicit;
mod finder;
pub mod inverse;
mod stated;
pub mod suspects;

pub use self::finder::Finder;
