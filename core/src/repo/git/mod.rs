//! Read-only access to a repository. This is the only module that uses gix or starts `git`.

mod attributes;
pub mod command;
mod commit;
mod damage;
mod fork;
mod ids;
mod imagine;
mod objects;
mod packs;
mod repository;
mod revisions;
mod stamp;
mod tree;
mod uncommitted;
mod unwritten;

pub(crate) use self::attributes::Attributes;
pub use self::commit::{Commit, Mailmap};
pub use self::imagine::FileEdit;
pub use self::objects::{Reader, Unreadable};
pub use self::packs::Bytes;
pub use self::repository::Repository;
pub use self::tree::{Blob, Delta};
pub use self::uncommitted::Uncommitted;
