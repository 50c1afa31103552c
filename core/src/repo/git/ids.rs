//! Between our object ids and gix's.

use crate::model::ObjectId;

pub(super) fn from_gix(id: &gix::oid) -> ObjectId {
    ObjectId::from_bytes(id.as_bytes()).expect("gix ids have 20 or 32 bytes")
}

pub(super) fn to_gix(id: &ObjectId) -> &gix::oid {
    gix::oid::from_bytes_unchecked(id.as_bytes())
}
