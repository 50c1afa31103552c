//! Statistics and reports. They come from rows alone, so saved rows give the same.

pub mod compare;
pub mod map;
pub mod report;
pub mod reverts;
pub mod stats;
pub mod survival;
