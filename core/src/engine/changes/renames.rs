//! Joins deleted and added files that are at least half alike, however many a commit has.

use std::cmp::Reverse;

use bstr::{BString, ByteSlice};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::model::ObjectId;
use crate::repo::git::{Delta, Reader};

/// Likeness is in thousandths.
const HALF_ALIKE: u32 = 500;
/// As in git, a file that keeps its name and is this alike is not given to a closer stranger.
const NAMESAKE_ALIKE: u32 = 750;
/// Git measures likeness in lines, cut into pieces of at most this many bytes.
const PIECE_BYTES: usize = 64;
/// Up to this many deleted files, each is scored against each added one. Above, an index proposes this many.
const CANDIDATES: usize = 32;

#[derive(Clone, Debug)]
pub struct Version {
    pub path: BString,
    pub blob: ObjectId,
    pub is_skipped: bool,
}

/// A file before and after a change. At least one side is there.
#[derive(Clone, Debug)]
pub struct Pair {
    pub old: Option<Version>,
    pub new: Option<Version>,
}

impl Pair {
    pub fn new(is_skipped: bool, delta: Delta) -> Option<Self> {
        let old = delta.old.map(|blob| Version {
            path: delta.path.clone(),
            blob: blob.id,
            is_skipped,
        });
        let new = delta.new.map(|blob| Version {
            path: delta.path,
            blob: blob.id,
            is_skipped,
        });
        (old.is_some() || new.is_some()).then_some(Self { old, new })
    }

    pub fn path(&self) -> &BString {
        &self
            .new
            .as_ref()
            .or(self.old.as_ref())
            .expect("a pair has a side")
            .path
    }

    pub fn is_skipped(&self) -> bool {
        self.old
            .iter()
            .chain(&self.new)
            .all(|version| version.is_skipped)
    }
}

/// A deleted or an added file, with its position among the pairs.
type Loose<'a> = (usize, &'a Version);

pub fn join(reader: &mut Reader, mut pairs: Vec<Pair>) -> Vec<Pair> {
    let (mut deleted, mut added) = (Vec::new(), Vec::new());
    for (position, pair) in pairs.iter().enumerate() {
        match (&pair.old, &pair.new) {
            (Some(old), None) => deleted.push((position, old)),
            (None, Some(new)) => added.push((position, new)),
            _ => {}
        }
    }
    if deleted.is_empty() || added.is_empty() {
        return pairs;
    }
    let mut is_joined = vec![false; pairs.len()];
    let mut renames = Vec::new();
    let mut accept = |candidates: Vec<(usize, usize)>,
                      deleted: &mut Vec<Loose<'_>>,
                      added: &mut Vec<Loose<'_>>| {
        for (from, to) in candidates {
            if !is_joined[from] && !is_joined[to] {
                (is_joined[from], is_joined[to]) = (true, true);
                renames.push((from, to));
            }
        }
        deleted.retain(|&(position, _)| !is_joined[position]);
        added.retain(|&(position, _)| !is_joined[position]);
    };
    accept(
        equal_by(&deleted, &added, |file| (file.blob, name(file))),
        &mut deleted,
        &mut added,
    );
    accept(
        equal_by(&deleted, &added, |file| file.blob),
        &mut deleted,
        &mut added,
    );
    let candidates = alike(
        reader,
        &worth_reading(&deleted, &added),
        &worth_reading(&added, &deleted),
    );
    accept(candidates, &mut deleted, &mut added);

    for (from, to) in renames {
        pairs[to].old = pairs[from].old.take();
    }
    pairs.retain(|pair| pair.old.is_some() || pair.new.is_some());
    pairs
}

fn name(file: &Version) -> &[u8] {
    file.path
        .rsplit_once_str("/")
        .map_or(&file.path, |(_, name)| name)
}

fn equal_by<'a, K: Eq + std::hash::Hash>(
    deleted: &[Loose<'a>],
    added: &[Loose<'a>],
    key: impl Fn(&'a Version) -> K,
) -> Vec<(usize, usize)> {
    let mut waiting: FxHashMap<K, Vec<usize>> = FxHashMap::default();
    for &(position, file) in deleted.iter().rev() {
        waiting.entry(key(file)).or_default().push(position);
    }
    added
        .iter()
        .filter_map(|&(position, file)| Some((waiting.get_mut(&key(file))?.pop()?, position)))
        .collect()
}

/// A skipped file is read only if a counted one of the same name may have become it, or the reverse.
fn worth_reading<'a>(files: &[Loose<'a>], others: &[Loose<'a>]) -> Vec<Loose<'a>> {
    let counted = others.iter().filter(|(_, file)| !file.is_skipped);
    let names: rustc_hash::FxHashSet<_> = counted.map(|(_, file)| name(file)).collect();
    let is_worth = |file: &Version| {
        if file.is_skipped {
            names.contains(name(file))
        } else {
            !others.is_empty()
        }
    };
    files
        .iter()
        .copied()
        .filter(|(_, file)| is_worth(file))
        .collect()
}

/// Pairs that are alike enough, best first.
fn alike(reader: &mut Reader, deleted: &[Loose<'_>], added: &[Loose<'_>]) -> Vec<(usize, usize)> {
    if deleted.is_empty() || added.is_empty() {
        return Vec::new();
    }
    let mut sketch = |file: &Version| Sketch::of(&reader.blob(file.blob).unwrap_or_default());
    let sketches: Vec<_> = deleted.iter().map(|(_, file)| sketch(file)).collect();
    let index = (deleted.len() > CANDIDATES).then(|| Index::of(&sketches));
    let mut namesakes: FxHashMap<&[u8], (Vec<usize>, usize)> = FxHashMap::default();
    deleted
        .iter()
        .enumerate()
        .for_each(|(from, (_, file))| namesakes.entry(name(file)).or_default().0.push(from));
    added
        .iter()
        .for_each(|(_, file)| namesakes.entry(name(file)).or_default().1 += 1);

    let mut scored = Vec::new();
    for (rank, &(to, file)) in added.iter().enumerate() {
        let new = sketch(file);
        let (same_name, rivals) = &namesakes[name(file)];
        let candidates = match &index {
            Some(index) => index.propose(&new, same_name, rank * deleted.len() / added.len()),
            None => (0..deleted.len()).collect(),
        };
        for from in candidates {
            let likeness = sketches[from].likeness(&new);
            let keeps_name = name(deleted[from].1) == name(file);
            let is_namesake =
                keeps_name && (same_name.len(), *rivals) == (1, 1) && likeness >= NAMESAKE_ALIKE;
            if likeness >= HALF_ALIKE {
                scored.push((
                    Reverse((is_namesake, likeness, keeps_name)),
                    to,
                    deleted[from].0,
                ));
            }
        }
    }
    scored.sort_unstable();
    scored.into_iter().map(|(_, to, from)| (from, to)).collect()
}

/// A file's distinct pieces, by hash, with the bytes that each covers.
struct Sketch {
    pieces: Vec<(u64, u32)>,
    size: u64,
}

impl Sketch {
    fn of(content: &[u8]) -> Self {
        let (mut pieces, mut size) = (Vec::with_capacity(content.len() / 32), 0);
        for line in content.lines() {
            // The line ending counts as one byte, whichever it is.
            let length = line.len() + 1;
            size += length as u64;
            for start in (0..length).step_by(PIECE_BYTES) {
                let end = length.min(start + PIECE_BYTES);
                pieces.push((
                    xxh3_64(&line[start..end.min(line.len())]),
                    (end - start) as u32,
                ));
            }
        }
        pieces.sort_unstable();
        pieces.dedup_by(|later, first| {
            first.1 += if first.0 == later.0 { later.1 } else { 0 };
            first.0 == later.0
        });
        Self { pieces, size }
    }

    fn likeness(&self, other: &Self) -> u32 {
        let larger = self.size.max(other.size);
        if larger == 0 || 2 * self.size.min(other.size) < larger {
            return 0;
        }
        let (mut a, mut b, mut shared) = (0, 0, 0);
        while let (Some(ours), Some(theirs)) = (self.pieces.get(a), other.pieces.get(b)) {
            shared += if ours.0 == theirs.0 {
                u64::from(ours.1.min(theirs.1))
            } else {
                0
            };
            a += usize::from(ours.0 <= theirs.0);
            b += usize::from(ours.0 >= theirs.0);
        }
        (shared * 1000 / larger) as u32
    }
}

/// Which deleted files hold each piece.
struct Index(FxHashMap<u64, Vec<usize>>);

impl Index {
    fn of(sketches: &[Sketch]) -> Self {
        let mut holders: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
        for (from, sketch) in sketches.iter().enumerate() {
            sketch
                .pieces
                .iter()
                .for_each(|&(hash, _)| holders.entry(hash).or_default().push(from));
        }
        Self(holders)
    }

    /// The deleted files that share most with `new`.
    ///
    /// Of a piece that very many hold, only the holders near `place` are counted: files moved together keep their order.
    fn propose(&self, new: &Sketch, same_name: &[usize], place: usize) -> Vec<usize> {
        let near = |holders: &[usize]| {
            let start = holders
                .partition_point(|&from| from < place)
                .saturating_sub(CANDIDATES / 2);
            let start = start.min(holders.len().saturating_sub(CANDIDATES));
            start..holders.len().min(start + CANDIDATES)
        };
        let mut shared: FxHashMap<usize, u64> = FxHashMap::default();
        for (holders, bytes) in new
            .pieces
            .iter()
            .filter_map(|(hash, bytes)| Some((self.0.get(hash)?, *bytes)))
        {
            let rarity = (CANDIDATES * CANDIDATES / holders.len().max(CANDIDATES)).max(1) as u64;
            holders[near(holders)]
                .iter()
                .for_each(|&from| *shared.entry(from).or_default() += u64::from(bytes) * rarity);
        }
        let mut ranked: Vec<_> = shared.into_iter().collect();
        ranked.sort_unstable_by_key(|&(from, bytes)| (Reverse(bytes), from.abs_diff(place), from));
        let best = ranked.into_iter().take(CANDIDATES).map(|(from, _)| from);
        best.chain(same_name[near(same_name)].iter().copied())
            .collect()
    }
}
