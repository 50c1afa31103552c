//! Finds the commits that say they repair something, and the *origins* of what they repair.
//!
//! `sense` tells a fix by its message, and `declared` reads the origins that it names. Failing
//! those, `votes` counts whose lines it changes, `affinity` says how much each writer has in common
//! with it, and `origins` joins the two. `repeats` tells its repair from its refactorings.

mod affinity;
mod declared;
mod origins;
mod repeats;
mod sense;
mod votes;

pub use self::declared::declared_origins;
pub use self::origins::{Fixes, SWEEP_LINES};
pub use self::repeats::Repeats;
pub use self::sense::{Sense, title_sense};
