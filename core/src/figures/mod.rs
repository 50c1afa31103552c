//! Statistics and reports. They come from rows alone, so saved rows give the same.

pub mod compare;
pub mod fixes;
pub mod map;
pub mod outlier;
pub mod period;
pub mod report;
pub mod reverts;
#[cfg(test)]
mod simulation;
pub mod split_point;
pub mod stats;
pub mod survival;
