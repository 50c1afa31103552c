//! Reading objects by id.

use std::fmt;
use std::sync::Arc;

use gix::objs::{Find, FindHeader, Kind};
use rustc_hash::FxHashMap;

use super::{Commit, to_gix};
use crate::{ObjectId, limits};

const DELTA_CACHE_BYTES: usize = 16 << 20;
const TREE_CACHE_BYTES: usize = 4 << 20;

/// Why an object, or the difference between two trees, cannot be had.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unreadable {
    Missing(ObjectId),
    Damaged(ObjectId),
    TooLarge(ObjectId),
    TooManyFiles,
    TooDeep,
}

impl fmt::Display for Unreadable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing(id) => write!(f, "object {id} is missing"),
            Self::Damaged(id) => write!(f, "object {id} is damaged"),
            Self::TooLarge(id) => write!(f, "object {id} is over the limit of {} MiB", limits::FILE_BYTES >> 20),
            Self::TooManyFiles => write!(f, "it changes over {} files", limits::ENTRIES_PER_COMMIT),
            Self::TooDeep => write!(f, "its folders nest over {} deep", limits::TREE_DEPTH),
        }
    }
}

/// One thread's view of the objects, with its caches.
pub(crate) struct Reader {
    objects: gix::OdbHandle,
    trees: FxHashMap<ObjectId, Arc<[u8]>>,
    tree_bytes: usize,
    buffer: Vec<u8>,
}

impl Reader {
    pub(super) fn new(repo: &gix::ThreadSafeRepository) -> Self {
        let mut objects = repo.to_thread_local().objects;
        objects.set_pack_cache(|| Box::new(gix::odb::pack::cache::lru::MemoryCappedHashmap::new(DELTA_CACHE_BYTES)));
        Self { objects, trees: FxHashMap::default(), tree_bytes: 0, buffer: Vec::new() }
    }

    fn object(&mut self, id: ObjectId, kind: Kind) -> Result<&[u8], Unreadable> {
        match self.objects.try_find(to_gix(&id), &mut self.buffer) {
            Ok(Some(object)) if object.kind != kind => Err(Unreadable::Damaged(id)),
            Ok(Some(object)) if object.data.len() > limits::FILE_BYTES => Err(Unreadable::TooLarge(id)),
            Ok(Some(object)) => Ok(object.data),
            Ok(None) => Err(Unreadable::Missing(id)),
            Err(_) => match self.objects.try_header(to_gix(&id)) {
                Ok(Some(header)) if header.size > limits::FILE_BYTES as u64 => Err(Unreadable::TooLarge(id)),
                _ => Err(Unreadable::Damaged(id)),
            },
        }
    }

    pub fn blob(&mut self, id: ObjectId) -> Result<&[u8], Unreadable> {
        self.object(id, Kind::Blob)
    }

    pub fn commit(&mut self, id: ObjectId) -> Result<Commit, Unreadable> {
        Commit::parse(id, self.object(id, Kind::Commit)?).ok_or(Unreadable::Damaged(id))
    }

    /// A tree's raw entries. Neighbouring commits share most of their trees, so recent ones are kept.
    pub(super) fn tree(&mut self, id: ObjectId) -> Result<Arc<[u8]>, Unreadable> {
        if let Some(known) = self.trees.get(&id) {
            return Ok(known.clone());
        }
        // Git knows the empty tree without storing it.
        let tree: Arc<[u8]> = if to_gix(&id).is_empty_tree() { [].into() } else { self.object(id, Kind::Tree)?.into() };
        self.tree_bytes += tree.len();
        if self.tree_bytes > TREE_CACHE_BYTES {
            self.trees.clear();
            self.tree_bytes = tree.len();
        }
        self.trees.insert(id, tree.clone());
        Ok(tree)
    }
}
