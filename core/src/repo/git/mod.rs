//! Read-only access to a repository. This is the only module that uses gix or runs `git`.

mod attributes;
pub mod command;
mod commit;
mod damage;
mod ids;
mod objects;
mod packs;
mod repository;
mod revisions;
mod tree;

pub(crate) use self::attributes::Attributes;
pub use self::commit::{Commit, Mailmap};
pub use self::objects::{Reader, Unreadable};
pub use self::packs::Bytes;
pub use self::repository::Repository;
pub use self::tree::{Blob, Delta};
