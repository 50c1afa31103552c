//! A shortcut to packed objects that keeps every base and every step of a delta chain.
//!
//! gix caches only the objects that were asked for, and never a chain's base, so it inflates that
//! again for each version of a file. That was a third of a run. Whatever is not found here, or
//! looks wrong, is left to gix.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gix::objs::Kind;
use gix::odb::pack::Bundle;
use gix::odb::pack::data::Entry;
use gix::odb::pack::data::entry::Header;
use gix::zlib::Status;
use rustc_hash::FxHashMap;

use crate::model::limits;

const MOST_PACKS: usize = 32;
/// Git itself writes no chain over 4,095, so a longer one is a cycle.
const LONGEST_CHAIN: usize = 4096;
/// A larger pack is read piece by piece. Mapped, each piece would bring its neighbours into memory.
const LARGEST_MAPPED: usize = 256 << 20;
/// So is an entry that inflates to more. Mapped, it would stay in memory for the whole run.
const LARGEST_MAPPED_ENTRY: usize = 1 << 20;
/// Most entries are shorter than this.
const FIRST_READ: usize = 1024;
/// A generation of the cache ends at the first size if it has this many objects, and else at the
/// second. More would cost more in fresh memory than it saves in inflating.
const GENERATION_BYTES: RangeInclusive<usize> = 1 << 20..=10 << 20;
const GENERATION_OBJECTS: usize = 16;
/// Branches come back to trees long after they were read.
const GENERATION_TREES: usize = 128;

/// An object's content, shared with the cache.
pub type Bytes = Arc<Vec<u8>>;

#[derive(Clone)]
pub(super) struct Object {
    pub kind: Kind,
    pub bytes: Bytes,
}

/// The largest packs of a repository.
pub(super) fn open(objects: &Path, hash: gix::hash::Kind) -> Arc<[Bundle]> {
    let mut indices = files(objects, "idx");
    indices.sort_by_cached_key(|path| Reverse(path.metadata().map_or(0, |index| index.len())));
    indices
        .iter()
        .take(MOST_PACKS)
        .filter_map(|path| Bundle::at(path, hash).ok())
        .collect()
}

/// The files with this extension in the folder of packs.
pub(super) fn files(objects: &Path, extension: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(objects.join("pack")).into_iter().flatten();
    entries
        .flatten()
        .map(|entry| entry.path())
        .filter(|path| path.extension().is_some_and(|end| end == extension))
        .collect()
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct PackPlace {
    pack: usize,
    offset: u64,
}

/// One thread's reader of packs.
pub(super) struct Unpacker {
    packs: Arc<[Bundle]>,
    /// By pack, unless all of it is read through the map.
    files: Vec<Option<File>>,
    inflate: gix::zlib::Inflate,
    /// What is used again moves to `young`, and `old` is dropped when that is full.
    young: FxHashMap<PackPlace, Object>,
    old: FxHashMap<PackPlace, Object>,
    young_bytes: usize,
}

impl Unpacker {
    pub fn new(packs: Arc<[Bundle]>) -> Self {
        let open = |Bundle { pack, .. }: &Bundle| {
            (pack.data_len() > LARGEST_MAPPED).then(|| File::open(pack.path()).ok())?
        };
        Self {
            files: packs.iter().map(open).collect(),
            packs,
            inflate: gix::zlib::Inflate::default(),
            young: FxHashMap::default(),
            old: FxHashMap::default(),
            young_bytes: 0,
        }
    }

    pub fn read(&mut self, id: &gix::oid, wanted: Kind) -> Option<Object> {
        let packs = self.packs.clone();
        let mut place = packs.iter().enumerate().find_map(|(pack, bundle)| {
            let offset = offset_of(bundle, id)?;
            Some(PackPlace { pack, offset })
        })?;
        let bundle = &packs[place.pack];
        let mut deltas = Vec::new();
        let mut pending_bytes = 0;
        let mut object = loop {
            if let Some(known) = self.recall(place) {
                break known;
            }
            if deltas.len() >= LONGEST_CHAIN || pending_bytes > limits::FILE_BYTES {
                return None;
            }
            let (entry, content) = self.entry(bundle, place, wanted)?;
            let base = match entry.header {
                Header::OfsDelta { base_distance } => place.offset.checked_sub(base_distance)?,
                Header::RefDelta { base_id } => offset_of(bundle, &base_id)?,
                whole => {
                    let kind = whole.as_kind()?;
                    let bytes = Arc::new(content);
                    let object = Object { kind, bytes };
                    self.remember(place, &object);
                    break object;
                }
            };
            pending_bytes += content.len();
            deltas.push((place, content));
            place.offset = base;
        };
        for (place, delta) in deltas.iter().rev() {
            object.bytes = Arc::new(apply(&object.bytes, delta)?);
            self.remember(*place, &object);
        }
        Some(object)
    }

    /// An entry, and what it inflates to.
    fn entry(
        &mut self,
        bundle: &Bundle,
        place: PackPlace,
        wanted: Kind,
    ) -> Option<(Entry, Vec<u8>)> {
        let pack = &bundle.pack;
        let hash = pack.object_hash();
        let mut read = Vec::new();
        // Commits come from the map: git packs them side by side, so their neighbours are wanted.
        let file = self.files[place.pack]
            .as_ref()
            .filter(|_| wanted != Kind::Commit);
        let mut packed = match file {
            Some(file) => read_entry(file, place.offset, hash, &mut read)?,
            None => pack.entry_slice(place.offset..pack.data_len() as u64)?,
        };
        let entry = Entry::from_bytes(packed, place.offset, hash).ok()?;
        if file.is_none() && inflated_size(&entry)? > LARGEST_MAPPED_ENTRY {
            packed = read_entry(
                &File::open(pack.path()).ok()?,
                place.offset,
                hash,
                &mut read,
            )?;
        }
        let mut content = vec![0; inflated_size(&entry)?];
        let stream = packed.get((entry.data_offset - place.offset) as usize..)?;
        self.inflate.reset();
        let (status, _, length) = self.inflate.once(stream, &mut content).ok()?;
        (status == Status::StreamEnd && length == content.len()).then_some((entry, content))
    }

    fn recall(&mut self, place: PackPlace) -> Option<Object> {
        if let Some(object) = self.young.get(&place) {
            return Some(object.clone());
        }
        let object = self.old.remove(&place)?;
        self.remember(place, &object);
        Some(object)
    }

    fn remember(&mut self, place: PackPlace, object: &Object) {
        let enough = match object.kind {
            Kind::Tree => GENERATION_TREES,
            _ => GENERATION_OBJECTS,
        };
        let most_bytes = if self.young.len() < enough {
            GENERATION_BYTES.end()
        } else {
            GENERATION_BYTES.start()
        };
        if self.young_bytes > *most_bytes {
            std::mem::swap(&mut self.old, &mut self.young);
            self.young.clear();
            self.young_bytes = 0;
        }
        self.young_bytes += object.bytes.len();
        self.young.insert(place, object.clone());
    }
}

/// Reads the entry at `offset`, and perhaps some of what follows it.
fn read_entry<'a>(
    mut file: &File,
    offset: u64,
    hash: gix::hash::Kind,
    bytes: &'a mut Vec<u8>,
) -> Option<&'a [u8]> {
    file.seek(SeekFrom::Start(offset)).ok()?;
    let mut read_up_to = |length: usize, bytes: &mut Vec<u8>| {
        let lacking = length.saturating_sub(bytes.len());
        bytes.reserve_exact(lacking);
        file.by_ref().take(lacking as u64).read_to_end(bytes).ok()
    };
    read_up_to(FIRST_READ, bytes)?;
    let size = inflated_size(&Entry::from_bytes(bytes, offset, hash).ok()?)?;
    // What cannot be compressed grows a little.
    read_up_to(size + size / 256 + 128, bytes)?;
    Some(bytes)
}

fn inflated_size(entry: &Entry) -> Option<usize> {
    let size = usize::try_from(entry.decompressed_size).ok()?;
    (size <= limits::FILE_BYTES).then_some(size)
}

fn offset_of(bundle: &Bundle, id: &gix::oid) -> Option<u64> {
    Some(bundle.index.pack_offset_at_index(bundle.index.lookup(id)?))
}

/// Applies a delta of gitformat-pack(5): two sizes, then instructions to copy or to insert.
fn apply(base: &[u8], mut delta: &[u8]) -> Option<Vec<u8>> {
    let base_size = take_size(&mut delta)?;
    let size = take_size(&mut delta)?;
    if base_size != base.len() || size > limits::FILE_BYTES {
        return None;
    }
    let mut result = Vec::with_capacity(size);
    while let Some(&instruction) = delta.split_off_first() {
        let piece = match instruction {
            0 => return None,
            1..0x80 => delta.split_off(..usize::from(instruction))?,
            _ => take_copy(instruction, &mut delta, base)?,
        };
        if result.len() + piece.len() > size {
            return None;
        }
        result.extend_from_slice(piece);
    }
    (result.len() == size).then_some(result)
}

/// A size has seven bits to a byte, lowest first. The eighth says that more follow.
fn take_size(delta: &mut &[u8]) -> Option<usize> {
    let last = delta.iter().take(5).position(|byte| byte & 0x80 == 0)?;
    let bytes = delta.split_off(..=last)?.iter().rev();
    usize::try_from(bytes.fold(0u64, |size, byte| size << 7 | u64::from(byte & 0x7f))).ok()
}

/// Each of seven bits says whether a byte of the offset, and then of the length, follows.
fn take_copy<'a>(instruction: u8, delta: &mut &[u8], base: &'a [u8]) -> Option<&'a [u8]> {
    let mut fields = [0; 8];
    for bit in (0..7).filter(|bit| instruction >> bit & 1 == 1) {
        fields[bit] = *delta.split_off_first()?;
    }
    let fields = u64::from_le_bytes(fields);
    let offset = fields as u32 as usize;
    let length = match (fields >> 32) as usize {
        0 => 0x10000,
        length => length,
    };
    base.get(offset..)?.get(..length)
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
        fn any_delta_gives_its_stated_size_or_nothing(
            size in 0..9u8,
            rest in prop::collection::vec(prop_oneof![0..5u8, 0x90..0x92u8], 0..6),
        ) {
            let result = apply(b"abcdef", &[&[6, size], &rest[..]].concat());
            prop_assert!(result.is_none_or(|result| result.len() == usize::from(size)));
        }
    }
}
