//! Results that depend on one commit or one blob alone, kept between runs in one file per repository.
//!
//! The file is its entries followed by a checksum. It is read whole and replaced whole, so concurrent runs cannot mix
//! their writes. Any trouble with it makes a run slower and nothing else.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::{Xxh3, xxh3_64_with_seed, xxh3_128};

/// The folder, inside the cache folder, that holds these files.
pub const FOLDER: &str = "changes";
const UNFINISHED: &str = ".git-rework-";
const BYTES_PER_REPOSITORY: usize = 512 << 20;
/// Entries that a run did not use are kept up to this size, for other branches and settings.
const UNUSED_BYTES: usize = 16 << 20;
const BYTES_IN_ALL: u64 = 2 << 30;
/// An unfinished file of this age was left by a run that was killed.
const ABANDONED: Duration = Duration::from_secs(3600);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key([u8; 16]);

impl Key {
    /// A key for all that an entry depends on.
    pub fn of(inputs: &impl Serialize) -> Self {
        Self(xxh3_128(&postcard::to_stdvec(inputs).expect("keys are plain data")).to_le_bytes())
    }
}

/// The default cache keeps nothing.
#[derive(Default)]
pub struct Cache {
    file: Option<PathBuf>,
    bytes: Vec<u8>,
    /// Each stored entry, and whether this run has read it.
    stored: FxHashMap<Key, (Range<usize>, AtomicBool)>,
    fresh: Mutex<FxHashMap<Key, Vec<u8>>>,
}

impl Cache {
    pub fn open(cache_dir: Option<&Path>, repository: &Path) -> Self {
        let name = format!(
            "{:032x}",
            xxh3_128(repository.as_os_str().as_encoded_bytes())
        );
        let Some(file) = cache_dir.map(|dir| dir.join(FOLDER).join(name)) else {
            return Self::default();
        };
        Self {
            file: Some(file.clone()),
            ..Self::from_bytes(fs::read(file).unwrap_or_default())
        }
    }

    pub fn from_bytes(bytes: Vec<u8>) -> Self {
        Self {
            stored: index(&bytes).unwrap_or_default(),
            bytes,
            ..Self::default()
        }
    }

    pub fn get<T: DeserializeOwned>(&self, key: Key) -> Option<T> {
        let (range, is_used) = self.stored.get(&key)?;
        is_used.store(true, Relaxed);
        postcard::from_bytes(&self.bytes[range.clone()]).ok()
    }

    pub fn put(&self, key: Key, value: &impl Serialize) {
        if self.file.is_some()
            && let Ok(bytes) = postcard::to_stdvec(value)
        {
            self.fresh
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .insert(key, bytes);
        }
    }

    pub fn get_or_put<T: Serialize + DeserializeOwned>(
        &self,
        key: Key,
        make: impl FnOnce() -> Option<T>,
    ) -> Option<T> {
        self.get(key)
            .or_else(|| make().inspect(|value| self.put(key, value)))
    }

    /// Writes what this run added. A failure is no error: the next run computes it again.
    pub fn save(&self) {
        if let Some(file) = &self.file {
            let _ = self.write(file);
        }
    }

    fn write(&self, file: &Path) -> io::Result<()> {
        let fresh = self.fresh.lock().unwrap_or_else(PoisonError::into_inner);
        if fresh.is_empty() {
            // Marks it as recently used.
            return File::options()
                .write(true)
                .open(file)?
                .set_modified(SystemTime::now());
        }
        let stored = |used: bool| {
            let wanted = self
                .stored
                .iter()
                .filter(move |(_, (_, is_used))| is_used.load(Relaxed) == used);
            wanted
                .filter(|(key, _)| !fresh.contains_key(key))
                .map(|(key, (range, _))| (key, &self.bytes[range.clone()]))
        };
        let needed = stored(true).chain(fresh.iter().map(|(key, bytes)| (key, &bytes[..])));
        let folder = file.parent().unwrap_or(file);
        fs::create_dir_all(folder)?;
        let mut out = BufWriter::with_capacity(
            1 << 16,
            tempfile::NamedTempFile::with_prefix_in(UNFINISHED, folder)?,
        );
        let mut checksum = Xxh3::with_seed(build());
        for (key, bytes) in
            up_to(needed, BYTES_PER_REPOSITORY).chain(up_to(stored(false), UNUSED_BYTES))
        {
            for part in [&key.0[..], &(bytes.len() as u32).to_le_bytes(), bytes] {
                checksum.update(part);
                out.write_all(part)?;
            }
        }
        out.write_all(&checksum.digest().to_le_bytes())?;
        out.into_inner()?.persist(file)?;
        evict(folder, BYTES_IN_ALL)
    }
}

fn up_to<'a>(
    entries: impl Iterator<Item = (&'a Key, &'a [u8])>,
    mut room: usize,
) -> impl Iterator<Item = (&'a Key, &'a [u8])> {
    entries.filter(move |(_, bytes)| {
        room.checked_sub(bytes.len() + 20)
            .map(|left| room = left)
            .is_some()
    })
}

/// Differs between builds, and seeds the checksum, so that one build never reads another's results.
fn build() -> u64 {
    // The source's hash misses a changed dependency, which the program's size nearly always shows.
    let size = std::env::current_exe()
        .and_then(fs::metadata)
        .map_or(0, |program| program.len());
    xxh3_64_with_seed(env!("GIT_REWORK_SOURCE_HASH").as_bytes(), size)
}

fn index(bytes: &[u8]) -> Option<FxHashMap<Key, (Range<usize>, AtomicBool)>> {
    let (body, checksum) = bytes.split_last_chunk()?;
    // A fuzzer cannot guess a checksum.
    if !cfg!(fuzzing) && xxh3_64_with_seed(body, build()) != u64::from_le_bytes(*checksum) {
        return None;
    }
    let (mut entries, mut rest) = (FxHashMap::default(), body);
    while let Some((key, after_key)) = rest.split_first_chunk() {
        let (length, content) = after_key.split_first_chunk()?;
        rest = content.get(u32::from_le_bytes(*length) as usize..)?;
        entries.insert(
            Key(*key),
            (
                body.len() - content.len()..body.len() - rest.len(),
                AtomicBool::new(false),
            ),
        );
    }
    Some(entries)
}

/// Whether we wrote this file. The user may have chosen a folder that holds others.
pub fn is_ours(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().as_encoded_bytes();
    name.starts_with(UNFINISHED.as_bytes())
        || (name.len() == 32 && name.iter().all(u8::is_ascii_hexdigit))
}

/// Removes the files used longest ago until the rest fit.
fn evict(folder: &Path, limit: u64) -> io::Result<()> {
    let described = fs::read_dir(folder)?
        .flatten()
        .filter(|entry| is_ours(&entry.path()))
        .filter_map(|entry| {
            let metadata = entry.metadata().ok()?;
            Some((
                metadata.modified().ok()?.elapsed().unwrap_or_default(),
                metadata.len(),
                entry,
            ))
        });
    let mut files: Vec<_> = described.collect();
    files.sort_by_key(|&(age, ..)| age);
    let mut total = 0;
    for (age, size, entry) in files {
        total += size;
        let is_unfinished = entry.file_name().as_encoded_bytes().starts_with(b".");
        if if is_unfinished {
            age > ABANDONED
        } else {
            total > limit
        } {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn saved(dir: &Path, repository: &str) -> PathBuf {
        let cache = Cache::open(Some(dir), Path::new(repository));
        cache.put(Key::of(&1), &"one");
        cache.save();
        cache.file.unwrap()
    }

    #[test]
    fn any_damaged_byte_empties_the_cache() {
        let dir = tempfile::tempdir().unwrap();
        let bytes = fs::read(saved(dir.path(), "a")).unwrap();
        assert_eq!(
            Cache::from_bytes(bytes.clone())
                .get::<String>(Key::of(&1))
                .as_deref(),
            Some("one")
        );
        for position in 0..bytes.len() {
            let mut flipped = bytes.clone();
            flipped[position] ^= 1;
            assert!(Cache::from_bytes(flipped).stored.is_empty());
            assert!(
                Cache::from_bytes(bytes[..position].to_vec())
                    .stored
                    .is_empty()
            );
        }
    }

    #[test]
    fn the_file_used_longest_ago_goes_first() {
        let dir = tempfile::tempdir().unwrap();
        let (old, new) = (saved(dir.path(), "a"), saved(dir.path(), "b"));
        File::options()
            .write(true)
            .open(&old)
            .unwrap()
            .set_modified(SystemTime::UNIX_EPOCH)
            .unwrap();
        evict(&dir.path().join(FOLDER), fs::metadata(&new).unwrap().len()).unwrap();
        assert_eq!((old.exists(), new.exists()), (false, true));
    }
}
