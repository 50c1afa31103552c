//! Close looks at one repository, which need its history and not only its rows.

pub mod check;
pub mod doctor;
mod mention;
pub mod show;
pub mod story;
pub mod survey;

pub use self::mention::Mention;
