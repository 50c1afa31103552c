//! Where output goes: data to stdout or a file, and everything else to stderr.

mod data;
mod messages;
mod progress;

pub use self::data::Output;
pub use self::messages::{insist, tell, tell_stages, warn};
pub use self::progress::with_progress;
