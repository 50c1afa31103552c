//! Reading objects by id.

use std::fmt;
use std::sync::Arc;

use gix::objs::{Find, FindHeader, Kind};
use rustc_hash::FxHashMap;

use super::commit::Commit;
use super::ids::to_gix;
use super::packs::{Bytes, Object, Unpacker};
use super::unwritten::Unwritten;
use crate::model::{ObjectId, limits};

const DELTA_CACHE_BYTES: usize = 16 << 20;
const KEPT_TREES: usize = 1024;
const KEPT_TREE_BYTES: usize = 16 << 10;

/// Why an object, or the difference between two trees, cannot be had.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unreadable {
    Missing(ObjectId),
    Damaged(ObjectId),
    TooLarge(ObjectId),
    CommitTooLarge(ObjectId),
    TooManyFiles,
    TooManyLines,
    TooDeep,
}

impl Unreadable {
    /// Whether the repository is sound, and only one of our limits stands in the way.
    pub fn is_past_limit(self) -> bool {
        !matches!(self, Self::Missing(_) | Self::Damaged(_))
    }
}

impl fmt::Display for Unreadable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing(id) => write!(f, "object {id} is missing"),
            Self::Damaged(id) => write!(f, "object {id} is damaged"),
            Self::TooLarge(id) => write!(f, "object {id} is over {}", limits::largest_file()),
            Self::CommitTooLarge(id) => {
                write!(f, "commit {id} is over {} MiB", limits::COMMIT_BYTES >> 20)
            }
            Self::TooManyFiles => write!(f, "it changes over {} files", limits::ENTRIES_PER_COMMIT),
            Self::TooManyLines => write!(f, "it changes over {} lines", limits::LINES_PER_COMMIT),
            Self::TooDeep => write!(f, "its folders nest over {} deep", limits::TREE_DEPTH),
        }
    }
}

/// One thread's view of the objects, with its cache.
pub struct Reader {
    unpacker: Unpacker,
    objects: gix::OdbHandle,
    unwritten: Unwritten,
    /// Small trees that gix read. It keeps no loose object.
    trees: FxHashMap<ObjectId, Bytes>,
}

impl Reader {
    pub(super) fn new(
        repo: &gix::ThreadSafeRepository,
        unpacker: Unpacker,
        unwritten: Unwritten,
    ) -> Self {
        let mut objects = repo.to_thread_local().objects;
        objects.set_pack_cache(|| {
            Box::new(gix::odb::pack::cache::lru::MemoryCappedHashmap::new(
                DELTA_CACHE_BYTES,
            ))
        });
        Self {
            unpacker,
            objects,
            unwritten,
            trees: FxHashMap::default(),
        }
    }

    fn object(&mut self, id: ObjectId, wanted: Kind) -> Result<Bytes, Unreadable> {
        let packed = self.unpacker.read(to_gix(&id), wanted);
        let object = match packed.or_else(|| self.unwritten.get(id)) {
            Some(object) => object,
            None => self.ask_gix(id)?,
        };
        if object.kind != wanted {
            return Err(Unreadable::Damaged(id));
        }
        Ok(object.bytes)
    }

    fn ask_gix(&mut self, id: ObjectId) -> Result<Object, Unreadable> {
        if let Some(tree) = self.trees.get(&id) {
            return Ok(Object {
                kind: Kind::Tree,
                bytes: tree.clone(),
            });
        }
        let header = found(id, self.objects.try_header(to_gix(&id)))?;
        // A commit that is refused hides all before it, so its limit is higher.
        if header.kind == Kind::Commit && header.size > limits::COMMIT_BYTES as u64 {
            return Err(Unreadable::CommitTooLarge(id));
        }
        if header.kind != Kind::Commit && header.size > limits::FILE_BYTES as u64 {
            return Err(Unreadable::TooLarge(id));
        }
        let mut buffer = Vec::new();
        let object = found(id, self.objects.try_find(to_gix(&id), &mut buffer))?;
        let bytes = Arc::new(object.data.to_vec());
        if object.kind == Kind::Tree && bytes.len() <= KEPT_TREE_BYTES {
            if self.trees.len() == KEPT_TREES {
                self.trees.clear();
            }
            self.trees.insert(id, bytes.clone());
        }
        Ok(Object {
            kind: object.kind,
            bytes,
        })
    }

    /// A file's content as git stores it.
    pub fn blob(&mut self, id: ObjectId) -> Result<Bytes, Unreadable> {
        self.object(id, Kind::Blob)
    }

    pub fn commit(&mut self, id: ObjectId) -> Result<Commit, Unreadable> {
        Commit::parse(id, &self.object(id, Kind::Commit)?).ok_or(Unreadable::Damaged(id))
    }

    /// A tree's raw entries. Git knows the empty tree without storing it.
    pub(super) fn tree(&mut self, id: ObjectId) -> Result<Bytes, Unreadable> {
        if to_gix(&id).is_empty_tree() {
            Ok(Bytes::default())
        } else {
            self.object(id, Kind::Tree)
        }
    }
}

fn found<T, E>(id: ObjectId, lookup: Result<Option<T>, E>) -> Result<T, Unreadable> {
    lookup
        .map_err(|_| Unreadable::Damaged(id))?
        .ok_or(Unreadable::Missing(id))
}
