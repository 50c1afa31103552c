//! Builds small git repositories with fixed dates and ids, untouched by the user's git config.

mod importer;
mod repo;
mod sandbox;
mod text;

pub use self::repo::{AGENT, ANN, BOB, Commit, DAY_ZERO, Repo};
pub use self::sandbox::isolated;
pub use self::text::{lines, overwrite};
