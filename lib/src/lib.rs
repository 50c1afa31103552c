//! Which lines of each commit were rewritten after landing, by which commit, and whether
//! agent-written code differs.
//!
//! [`analyze`] gives one [`Row`] for each commit that landed inside the *lookback*. A row counts
//! the lines that the commit added, and those that were *lost*: no longer on the mainline when its
//! *window* ended. [`compare`] takes the rows of one or more repositories, and says whether agent
//! commits lose more than unmarked ones for like work.
//!
//! ```no_run
#![doc = include_str!("../examples/most_reworked.rs")]
//! ```
//!
//! The library is synchronous, works on rayon's global threads, prints nothing and only reads the
//! repository. What is documented here stays compatible in every later release. The features
//! `internal` and `audit` are accepted, and change nothing.

// No type of `git-rework-core` may appear in a public signature, not even in a `From`: that crate
// changes freely. Each type here wraps or mirrors its namesake there.
#![warn(missing_docs)]

mod analysis;
mod comparison;
mod error;
mod id;
mod options;
mod row;
mod time;

pub use self::analysis::{Analysis, analyze};
pub use self::comparison::{Conclusion, Estimate, Verdict, compare};
pub use self::error::{Error, ErrorKind, Result};
pub use self::id::ObjectId;
pub use self::options::{Options, Preset};
pub use self::row::{PathClass, Role, Row, Status};
pub use self::time::Time;
