//! What a path alone says about a file: whether it counts, its class, its language and its area.

mod class;
mod globs;
mod language;
mod names;
mod parts;
mod rules;
pub mod skip;

pub use self::globs::Globs;
pub(crate) use self::language::is_program;
pub use self::language::{is_program_file, language};
pub(crate) use self::parts::PathParts;
pub use self::rules::PathRules;
