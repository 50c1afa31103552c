//! Finds the commits that say they repair something, and the *origins* of what they repair.
//!
//! `sense` tells a fix by its message, and `declared` reads the origins that it names. Failing
//! those, `votes` counts whose lines it changes, and `origins` weighs them.

mod declared;
mod origins;
mod sense;
mod votes;

pub use self::declared::declared_origins;
pub use self::origins::{Fixes, SWEEP_LINES};
pub use self::sense::title_sense;
