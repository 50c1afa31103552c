//! Finds the commits that undo earlier ones, whether they say so or not.

pub mod explicit;
mod finder;
mod inverse;

pub use self::finder::Finder;
