//! Close looks at one repository, which need its history and not only its rows.

pub mod doctor;
pub mod show;
pub mod survey;
