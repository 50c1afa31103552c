//! A shortcut to packed objects that keeps every base and every step of a delta chain.
//!
//! gix caches only the objects that were asked for, and never a chain's base, so it inflates that again for each
//! version of a file. That was a third of a run. Whatever is not found here, or looks wrong, is left to gix.

use std::cmp::Reverse;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use gix::objs::Kind;
use gix::odb::pack::Bundle;
use gix::odb::pack::data::Entry;
use gix::odb::pack::data::entry::Header;
use rustc_hash::FxHashMap;

use super::Bytes;
use crate::model::limits;

const MOST_PACKS: usize = 32;
/// Git itself writes no chain over 4,095, so a longer one is a cycle.
const LONGEST_CHAIN: usize = 4096;
const BYTES_PER_GENERATION: usize = 10 << 20;

/// The largest packs of a repository.
pub(super) fn open(objects: &Path, hash: gix::hash::Kind) -> Arc<[Bundle]> {
    let files = fs::read_dir(objects.join("pack"))
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let mut indices: Vec<_> = files
        .filter(|path| path.extension().is_some_and(|end| end == "idx"))
        .collect();
    indices
        .sort_by_cached_key(|path| Reverse(path.metadata().map_or(0, |metadata| metadata.len())));
    indices
        .iter()
        .take(MOST_PACKS)
        .filter_map(|path| Bundle::at(path, hash).ok())
        .collect()
}

/// A pack and an offset in it.
type Place = (usize, u64);

pub(super) struct Unpacker {
    packs: Arc<[Bundle]>,
    inflate: gix::zlib::Inflate,
    /// What is used again moves to `young`, and `old` is dropped when that is full.
    young: FxHashMap<Place, (Kind, Bytes)>,
    old: FxHashMap<Place, (Kind, Bytes)>,
    young_bytes: usize,
}

impl Unpacker {
    pub fn new(packs: Arc<[Bundle]>) -> Self {
        let (inflate, young, old) = Default::default();
        Self {
            packs,
            inflate,
            young,
            old,
            young_bytes: 0,
        }
    }

    pub fn read(&mut self, id: &gix::oid) -> Option<(Kind, Bytes)> {
        let packs = self.packs.clone();
        let locate = |bundle: &Bundle, id: &gix::oid| {
            bundle
                .index
                .lookup(id)
                .map(|index| bundle.index.pack_offset_at_index(index))
        };
        let (pack, mut offset) = packs
            .iter()
            .enumerate()
            .find_map(|(pack, bundle)| Some((pack, locate(bundle, id)?)))?;
        let (bundle, mut deltas) = (&packs[pack], Vec::new());
        let (kind, mut object) = loop {
            if let Some(known) = self.recall((pack, offset)) {
                break known;
            }
            let entry = bundle
                .pack
                .entry(offset)
                .ok()
                .filter(|_| deltas.len() < LONGEST_CHAIN)?;
            let base = match entry.header {
                Header::OfsDelta { base_distance } => offset.checked_sub(base_distance)?,
                Header::RefDelta { base_id } => locate(bundle, &base_id)?,
                whole => {
                    let object = (whole.as_kind()?, Arc::new(self.inflate(bundle, &entry)?));
                    self.remember((pack, offset), &object);
                    break object;
                }
            };
            deltas.push((offset, entry));
            offset = base;
        };
        for (offset, entry) in deltas.iter().rev() {
            object = Arc::new(apply(&object, &self.inflate(bundle, entry)?)?);
            self.remember((pack, *offset), &(kind, object.clone()));
        }
        Some((kind, object))
    }

    fn inflate(&mut self, bundle: &Bundle, entry: &Entry) -> Option<Vec<u8>> {
        let mut bytes = vec![
            0;
            usize::try_from(entry.decompressed_size)
                .ok()
                .filter(|&size| size <= limits::FILE_BYTES)?
        ];
        bundle
            .pack
            .decompress_entry(entry, &mut self.inflate, &mut bytes)
            .ok()
            .map(|_| bytes)
    }

    fn recall(&mut self, place: Place) -> Option<(Kind, Bytes)> {
        self.young.get(&place).cloned().or_else(|| {
            self.old
                .remove(&place)
                .inspect(|object| self.remember(place, object))
        })
    }

    fn remember(&mut self, place: Place, object: &(Kind, Bytes)) {
        if self.young_bytes > BYTES_PER_GENERATION {
            (self.old, self.young_bytes) = (std::mem::take(&mut self.young), 0);
        }
        self.young_bytes += object.1.len();
        self.young.insert(place, object.clone());
    }
}

/// Applies a delta as gitformat-pack(5) describes it: two sizes, then instructions to copy or to insert.
fn apply(base: &[u8], mut delta: &[u8]) -> Option<Vec<u8>> {
    let mut read_size = || {
        let bytes = delta.split_off(..=delta.iter().take(5).position(|byte| byte & 0x80 == 0)?)?;
        usize::try_from(
            bytes
                .iter()
                .rev()
                .fold(0u64, |size, byte| size << 7 | u64::from(byte & 0x7f)),
        )
        .ok()
    };
    read_size().filter(|&size| size == base.len())?;
    let size = read_size().filter(|&size| size <= limits::FILE_BYTES)?;
    let mut result = Vec::with_capacity(size);
    while let Some(&instruction) = delta.split_off_first() {
        let piece = if instruction & 0x80 == 0 {
            delta
                .split_off(..usize::from(instruction))
                .filter(|piece| !piece.is_empty())?
        } else {
            // Each of seven bits says whether a byte of the offset, and then of the length, follows.
            let mut fields = [0; 8];
            for bit in (0..7).filter(|bit| instruction >> bit & 1 == 1) {
                fields[bit] = *delta.split_off_first()?;
            }
            let fields = u64::from_le_bytes(fields);
            let (offset, length) = (fields as u32 as usize, (fields >> 32) as usize);
            base.get(offset..)?
                .get(..if length == 0 { 0x10000 } else { length })?
        };
        if result.len() + piece.len() > size {
            return None;
        }
        result.extend_from_slice(piece);
    }
    (result.len() == size).then_some(result)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::apply;

    #[test]
    fn a_delta_copies_and_inserts() {
        assert_eq!(
            apply(b"abcdef", &[6, 5, 0x91, 2, 3, 2, b'x', b'y']).unwrap(),
            b"cdexy"
        );
        let large = vec![7; 0x10001];
        assert_eq!(
            apply(&large, &[0x81, 0x80, 4, 0x80, 0x80, 4, 0x81, 1]).unwrap(),
            large[1..]
        );
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(512))]

        #[test]
        fn any_delta_gives_its_stated_size_or_nothing(size in 0..9u8, rest in prop::collection::vec(prop_oneof![0..5u8, 0x90..0x92u8], 0..6)) {
            let result = apply(b"abcdef", &[&[6, size], &rest[..]].concat());
            prop_assert!(result.is_none_or(|result| result.len() == usize::from(size)));
        }
    }
}
