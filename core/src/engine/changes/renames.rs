//! Joins deleted and added files that are at least half alike, however many a commit has.

use std::cmp::Reverse;
use std::hash::Hash;

use bstr::{BString, ByteSlice};
use rustc_hash::{FxHashMap, FxHashSet};

use super::sketch::{CANDIDATES, PieceIndex, Sketch};
use crate::model::ObjectId;
use crate::repo::git::{Bytes, Delta};
use crate::repo::paths::skip::PathStanding;

/// Likeness is in thousandths.
const HALF_ALIKE: u32 = 500;
/// As in git, a file that keeps its name and is this alike is not given to a closer stranger.
const NAMESAKE_ALIKE: u32 = 750;
/// At most this many skipped files are read in search of one that took another name.
const MOST_SKIPPED_READ: usize = 256;

/// A file as one tree has it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Version {
    pub blob: ObjectId,
    pub path: BString,
    pub standing: PathStanding,
}

/// A file before and after a change. At least one side is there.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pair {
    pub old: Option<Version>,
    pub new: Option<Version>,
}

impl Pair {
    pub fn new(standing: PathStanding, delta: Delta) -> Option<Self> {
        let old = delta.old.map(|blob| Version {
            path: delta.path.clone(),
            blob: blob.id,
            standing,
        });
        let new = delta.new.map(|blob| Version {
            path: delta.path,
            blob: blob.id,
            standing,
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

    /// Whether it needs no diff.
    pub fn is_skipped(&self) -> bool {
        self.versions()
            .all(|version| version.standing.is_passed_over())
    }

    pub fn versions(&self) -> impl Iterator<Item = &Version> {
        self.old.iter().chain(&self.new)
    }
}

/// A deleted or an added file.
#[derive(Clone, Copy)]
struct LooseFile<'a> {
    /// Among the pairs.
    position: usize,
    version: &'a Version,
}

impl<'a> LooseFile<'a> {
    fn name(&self) -> &'a [u8] {
        let path = &self.version.path;
        path.rsplit_once_str("/").map_or(path, |(_, name)| name)
    }

    fn extension(&self) -> &'a [u8] {
        self.name()
            .rsplit_once_str(".")
            .map_or(&[], |(_, extension)| extension)
    }

    fn is_passed_over(&self) -> bool {
        self.version.standing.is_passed_over()
    }
}

/// The positions, among the pairs, of a deleted and an added file.
#[derive(Clone, Copy)]
struct Rename {
    from: usize,
    to: usize,
}

/// The renames found so far, and the files that are still loose.
#[derive(Default)]
struct RenameSearch<'a> {
    deleted: Vec<LooseFile<'a>>,
    added: Vec<LooseFile<'a>>,
    renames: Vec<Rename>,
}

/// Makes one pair of each deleted file and the added file that it became.
///
/// Files are compared by what `read` gives.
pub fn join(mut pairs: Vec<Pair>, mut read: impl FnMut(&Version) -> Bytes) -> Vec<Pair> {
    for Rename { from, to } in RenameSearch::among(&pairs).run(&mut read) {
        pairs[to].old = pairs[from].old.take();
    }
    pairs.retain(|pair| pair.old.is_some() || pair.new.is_some());
    pairs
}

impl<'a> RenameSearch<'a> {
    fn among(pairs: &'a [Pair]) -> Self {
        let mut search = Self::default();
        for (position, pair) in pairs.iter().enumerate() {
            match (&pair.old, &pair.new) {
                (Some(version), None) => search.deleted.push(LooseFile { position, version }),
                (None, Some(version)) => search.added.push(LooseFile { position, version }),
                _ => {}
            }
        }
        search
    }

    fn run(mut self, read: &mut dyn FnMut(&Version) -> Bytes) -> Vec<Rename> {
        if self.deleted.is_empty() || self.added.is_empty() {
            return Vec::new();
        }
        self.accept(self.equal_by(|file| (file.version.blob, file.name())));
        self.accept(self.equal_by(|file| file.version.blob));
        for search in [sole_namesakes, alike] {
            let deleted = worth_reading(&self.deleted, &self.added);
            let added = worth_reading(&self.added, &self.deleted);
            self.accept(search(&deleted, &added, read));
        }
        self.renames
    }

    /// Takes each candidate whose files no earlier one took.
    fn accept(&mut self, candidates: Vec<Rename>) {
        let mut taken = FxHashSet::default();
        for rename in candidates {
            if !taken.contains(&rename.from) && !taken.contains(&rename.to) {
                taken.extend([rename.from, rename.to]);
                self.renames.push(rename);
            }
        }
        self.deleted.retain(|file| !taken.contains(&file.position));
        self.added.retain(|file| !taken.contains(&file.position));
    }

    fn equal_by<K: Eq + Hash>(&self, key: impl Fn(&LooseFile<'a>) -> K) -> Vec<Rename> {
        let mut waiting: FxHashMap<K, Vec<usize>> = FxHashMap::default();
        for file in self.deleted.iter().rev() {
            waiting.entry(key(file)).or_default().push(file.position);
        }
        let mut renames = Vec::new();
        for file in &self.added {
            if let Some(from) = waiting.get_mut(&key(file)).and_then(Vec::pop) {
                renames.push(Rename {
                    from,
                    to: file.position,
                });
            }
        }
        renames
    }
}

/// A skipped file is read only if a counted one may have become it, or the reverse: one of its
/// name or, where few files are in question, one of its type.
fn worth_reading<'a>(files: &[LooseFile<'a>], others: &[LooseFile<'a>]) -> Vec<LooseFile<'a>> {
    let counted = others.iter().filter(|file| !file.is_passed_over());
    let names: FxHashSet<_> = counted.clone().map(LooseFile::name).collect();
    let mut extensions: FxHashSet<_> = counted.map(LooseFile::extension).collect();
    let same_type = files
        .iter()
        .filter(|file| file.is_passed_over() && extensions.contains(file.extension()));
    if same_type.count() > MOST_SKIPPED_READ {
        extensions.clear();
    }
    let mut worth = files.to_vec();
    worth.retain(|file| {
        !file.is_passed_over()
            || names.contains(file.name())
            || extensions.contains(file.extension())
    });
    worth
}

fn positions_by_name<'a>(files: &[LooseFile<'a>]) -> FxHashMap<&'a [u8], Vec<usize>> {
    let mut by_name: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (position, file) in files.iter().enumerate() {
        by_name.entry(file.name()).or_default().push(position);
    }
    by_name
}

/// The renames of files that keep a name which no other has, and most of their content.
fn sole_namesakes(
    deleted: &[LooseFile<'_>],
    added: &[LooseFile<'_>],
    read: &mut dyn FnMut(&Version) -> Bytes,
) -> Vec<Rename> {
    let [sources, targets] = [deleted, added].map(positions_by_name);
    let mut renames = Vec::new();
    for new in added.iter().filter(|new| targets[new.name()].len() == 1) {
        if let Some(&[only]) = sources.get(new.name()).map(Vec::as_slice) {
            let old = deleted[only];
            let [before, after] = [old, *new].map(|file| Sketch::of(&read(file.version)));
            if before.likeness(&after) >= NAMESAKE_ALIKE {
                renames.push(Rename {
                    from: old.position,
                    to: new.position,
                });
            }
        }
    }
    renames
}

/// How well a deleted file fits an added one. The fields are in order of weight.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct RenameScore {
    likeness: u32,
    keeps_name: bool,
}

/// The renames between files that are alike enough, best first.
fn alike(
    deleted: &[LooseFile<'_>],
    added: &[LooseFile<'_>],
    read: &mut dyn FnMut(&Version) -> Bytes,
) -> Vec<Rename> {
    if deleted.is_empty() || added.is_empty() {
        return Vec::new();
    }
    let sketches: Vec<_> = deleted
        .iter()
        .map(|file| Sketch::of(&read(file.version)))
        .collect();
    let index = (deleted.len() > CANDIDATES).then(|| PieceIndex::of(&sketches));
    let by_name = positions_by_name(deleted);
    let mut scored = Vec::new();
    for (rank, file) in added.iter().enumerate() {
        let new = Sketch::of(&read(file.version));
        let namesakes = by_name.get(file.name()).map_or(&[][..], Vec::as_slice);
        let place = rank * deleted.len() / added.len();
        let candidates = match &index {
            Some(index) => index.propose(&new, namesakes, place),
            None => (0..deleted.len()).collect(),
        };
        for candidate in candidates {
            let likeness = sketches[candidate].likeness(&new);
            if likeness < HALF_ALIKE {
                continue;
            }
            let score = RenameScore {
                likeness,
                keeps_name: deleted[candidate].name() == file.name(),
            };
            let from = deleted[candidate].position;
            scored.push((
                score,
                Rename {
                    from,
                    to: file.position,
                },
            ));
        }
    }
    scored.sort_unstable_by_key(|&(score, rename)| (Reverse(score), rename.to, rename.from));
    scored.into_iter().map(|(_, rename)| rename).collect()
}
