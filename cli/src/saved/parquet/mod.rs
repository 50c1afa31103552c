//! Rows as Parquet, in the same shape as their JSON.

mod gather;
mod layout;
mod read;
mod write;

pub(super) use self::read::read;
pub use self::write::write;
