//! Objects that exist in memory only.

use std::sync::{Arc, PoisonError, RwLock};

use rustc_hash::FxHashMap;

use super::packs::Object;
use crate::model::ObjectId;

/// One repository's objects that are in no file. All its readers share them.
#[derive(Clone, Default)]
pub(super) struct Unwritten(Arc<RwLock<FxHashMap<ObjectId, Object>>>);

impl Unwritten {
    pub fn get(&self, id: ObjectId) -> Option<Object> {
        let objects = self.0.read().unwrap_or_else(PoisonError::into_inner);
        objects.get(&id).cloned()
    }

    pub fn insert(&self, id: ObjectId, object: Object) {
        let mut objects = self.0.write().unwrap_or_else(PoisonError::into_inner);
        objects.insert(id, object);
    }
}
