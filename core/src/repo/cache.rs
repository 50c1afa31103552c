//! Results that are kept between runs, each under a hash of all that it depends on.
//!
//! Each repository has one file: its entries, followed by a checksum. It is read whole and replaced
//! whole, so concurrent runs cannot mix their writes. Any trouble with it only makes a run slower.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64_with_seed, xxh3_128};

/// The folder, inside the cache folder, that holds these files.
pub const FOLDER: &str = "changes";
const UNFINISHED: &str = ".git-rework-";
const BYTES_PER_REPOSITORY: usize = 512 << 20;
/// Entries that a run did not use are kept up to this size, for other branches and settings.
const UNUSED_BYTES: usize = 16 << 20;
/// All entries are held in memory, so those of this size share a smaller allowance.
const LARGE_ENTRY_BYTES: usize = 256 << 10;
const LARGE_ENTRIES_BYTES: usize = 48 << 20;
const BYTES_IN_ALL: u64 = 2 << 30;
/// An unfinished file of this age was left by a run that was killed.
const ABANDONED: Duration = Duration::from_secs(3600);

/// Before each entry's content stand its key and its length.
const ENTRY_HEADER_BYTES: usize = 20;

/// The hash by which an entry is found.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Key([u8; 16]);

impl Key {
    /// A key for all that an entry depends on.
    pub fn of(inputs: &impl Serialize) -> Self {
        Self(xxh3_128(&postcard::to_stdvec(inputs).expect("keys are plain data")).to_le_bytes())
    }
}

/// An entry of the file as it was read.
struct StoredEntry {
    range: Range<usize>,
    is_used: AtomicBool,
}

/// An entry on its way into the file.
struct OutgoingEntry<'a> {
    key: Key,
    bytes: &'a [u8],
}

/// One repository's entries. The default cache keeps nothing.
#[derive(Default)]
pub struct Cache {
    file: Option<PathBuf>,
    bytes: Vec<u8>,
    stored: FxHashMap<Key, StoredEntry>,
    fresh: Mutex<FxHashMap<Key, Vec<u8>>>,
    /// The size of the large entries that this run has read or been given.
    large_bytes: AtomicUsize,
}

impl Cache {
    pub fn open(cache_dir: Option<&Path>, repository: &Path) -> Self {
        let Some(cache_dir) = cache_dir else {
            return Self::default();
        };
        let name = xxh3_128(repository.as_os_str().as_encoded_bytes());
        let file = cache_dir.join(FOLDER).join(format!("{name:032x}"));
        let bytes = fs::read(&file).unwrap_or_default();
        Self {
            file: Some(file),
            ..Self::from_bytes(bytes)
        }
    }

    pub(crate) fn from_bytes(bytes: Vec<u8>) -> Self {
        Self {
            stored: index(&bytes).unwrap_or_default(),
            bytes,
            ..Self::default()
        }
    }

    pub fn is_on(&self) -> bool {
        self.file.is_some()
    }

    pub fn get<T: DeserializeOwned>(&self, key: Key) -> Option<T> {
        let entry = self.stored.get(&key)?;
        if !entry.is_used.swap(true, Relaxed) {
            self.charge(entry.range.len());
        }
        postcard::from_bytes(&self.bytes[entry.range.clone()]).ok()
    }

    pub fn put(&self, key: Key, value: &impl Serialize) {
        if self.is_on()
            && let Ok(bytes) = postcard::to_stdvec(value)
            && self.charge(bytes.len())
        {
            self.fresh().insert(key, bytes);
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

    /// Counts an entry of this size. False if it is large, and their allowance is spent.
    fn charge(&self, size: usize) -> bool {
        size < LARGE_ENTRY_BYTES
            || self.large_bytes.fetch_add(size, Relaxed) + size <= LARGE_ENTRIES_BYTES
    }

    fn fresh(&self) -> MutexGuard<'_, FxHashMap<Key, Vec<u8>>> {
        self.fresh.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self, file: &Path) -> io::Result<()> {
        let fresh = self.fresh();
        if fresh.is_empty() {
            // Marks it as recently used.
            return File::options()
                .write(true)
                .open(file)?
                .set_modified(SystemTime::now());
        }
        let mut needed = Vec::new();
        let mut unused = Vec::new();
        for (&key, entry) in self
            .stored
            .iter()
            .filter(|(key, _)| !fresh.contains_key(key))
        {
            let bytes = &self.bytes[entry.range.clone()];
            let list = if entry.is_used.load(Relaxed) {
                &mut needed
            } else {
                &mut unused
            };
            list.push(OutgoingEntry { key, bytes });
        }
        needed.extend(
            fresh
                .iter()
                .map(|(&key, bytes)| OutgoingEntry { key, bytes }),
        );
        keep_within(&mut needed, BYTES_PER_REPOSITORY);
        keep_within(&mut unused, UNUSED_BYTES);

        let folder = file.parent().unwrap_or(file);
        fs::create_dir_all(folder)?;
        let unfinished = tempfile::NamedTempFile::with_prefix_in(UNFINISHED, folder)?;
        let mut out = BufWriter::with_capacity(1 << 16, unfinished);
        write_entries(&mut out, needed.iter().chain(&unused))?;
        out.into_inner()?.persist(file)?;
        evict(folder, BYTES_IN_ALL)
    }
}

fn keep_within(entries: &mut Vec<OutgoingEntry<'_>>, mut room: usize) {
    entries.retain(|entry| {
        let size = ENTRY_HEADER_BYTES + entry.bytes.len();
        let fits = size <= room;
        if fits {
            room -= size;
        }
        fits
    });
}

fn write_entries<'a>(
    out: &mut impl Write,
    entries: impl Iterator<Item = &'a OutgoingEntry<'a>>,
) -> io::Result<()> {
    let mut checksum = Xxh3::with_seed(build());
    for OutgoingEntry { key, bytes } in entries {
        let length = (bytes.len() as u32).to_le_bytes();
        for part in [&key.0[..], &length, bytes] {
            checksum.update(part);
            out.write_all(part)?;
        }
    }
    out.write_all(&checksum.digest().to_le_bytes())
}

/// Differs between builds, and seeds the checksum, so that one build never reads another's results.
fn build() -> u64 {
    // The source's hash misses a changed dependency, which the program's size nearly always shows.
    let size = std::env::current_exe()
        .and_then(fs::metadata)
        .map_or(0, |program| program.len());
    xxh3_64_with_seed(env!("GIT_REWORK_SOURCE_HASH").as_bytes(), size)
}

/// Where each entry of a file lies. `None` if it is damaged, or another build's.
fn index(bytes: &[u8]) -> Option<FxHashMap<Key, StoredEntry>> {
    let (body, checksum) = bytes.split_last_chunk()?;
    // A fuzzer cannot guess a checksum.
    if !cfg!(fuzzing) && xxh3_64_with_seed(body, build()) != u64::from_le_bytes(*checksum) {
        return None;
    }
    let mut entries = FxHashMap::default();
    let mut rest = body;
    while let Some((key, after_key)) = rest.split_first_chunk() {
        let (length, content) = after_key.split_first_chunk()?;
        rest = content.get(u32::from_le_bytes(*length) as usize..)?;
        let range = body.len() - content.len()..body.len() - rest.len();
        let is_used = AtomicBool::new(false);
        entries.insert(Key(*key), StoredEntry { range, is_used });
    }
    Some(entries)
}

/// Whether we wrote this file. The user may have chosen a folder that holds others.
pub fn is_ours(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().as_encoded_bytes();
    name.starts_with(UNFINISHED.as_bytes())
        || (name.len() == 32 && name.iter().all(u8::is_ascii_hexdigit))
}

struct CacheFile {
    path: PathBuf,
    size: u64,
    /// Since it was last used.
    age: Duration,
    is_unfinished: bool,
}

impl CacheFile {
    fn of(entry: fs::DirEntry) -> Option<Self> {
        let metadata = entry.metadata().ok()?;
        Some(Self {
            path: Some(entry.path()).filter(|path| is_ours(path))?,
            size: metadata.len(),
            age: metadata.modified().ok()?.elapsed().unwrap_or_default(),
            is_unfinished: entry.file_name().as_encoded_bytes().starts_with(b"."),
        })
    }
}

/// Removes the files used longest ago until the rest fit.
fn evict(folder: &Path, limit: u64) -> io::Result<()> {
    let mut files: Vec<_> = fs::read_dir(folder)?
        .flatten()
        .filter_map(CacheFile::of)
        .collect();
    files.sort_by_key(|file| file.age);
    let mut total = 0;
    for file in files {
        total += file.size;
        let must_go = if file.is_unfinished {
            file.age > ABANDONED
        } else {
            total > limit
        };
        if must_go {
            fs::remove_file(file.path)?;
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
        let old = saved(dir.path(), "a");
        let new = saved(dir.path(), "b");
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
