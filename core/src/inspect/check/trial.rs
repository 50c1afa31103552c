//! Tries a merge of two trees in memory.
//!
//! Nobody knows yet how a conflict will be resolved, so there the target's side stands.

use bstr::BString;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::three_way;
use crate::engine::changes::renames::{self, Pair};
use crate::model::{ObjectId, Result};
use crate::repo::git::{Delta, FileEdit, Reader, Repository, Unreadable};
use crate::repo::paths::skip::PathStanding;

/// The three trees of a merge.
#[derive(Clone, Copy)]
pub(super) struct Trees {
    pub base: ObjectId,
    pub target: ObjectId,
    pub head: ObjectId,
}

/// What a merge would give.
pub(super) struct Trial {
    pub tree: ObjectId,
    /// Sorted.
    pub conflicts: Vec<BString>,
}

/// A file that the head changes, and that the target has changed too.
struct Contested {
    /// `None` if both added it.
    base: Option<ObjectId>,
    /// `None` if the target deleted it.
    ours: Option<Placed>,
    /// `None` if the head deleted it.
    theirs: Option<Placed>,
    path: BString,
}

#[derive(Clone)]
struct Placed {
    path: BString,
    blob: ObjectId,
}

/// What becomes of one contested file.
#[derive(Default)]
struct Settlement {
    edits: Vec<FileEdit>,
    conflict: Option<BString>,
}

impl Trial {
    pub fn of(repo: &Repository, trees: Trees) -> Result<Self> {
        if trees.base == trees.target {
            return Ok(Self {
                tree: trees.head,
                conflicts: Vec::new(),
            });
        }
        let mut edits = Vec::new();
        let contested = repo
            .read(|reader| sort_out(reader, trees, &mut edits))
            .map_err(|why| repo.explain(why))?;
        let settlements = contested.par_iter().map(|file| file.settle(repo));
        let mut conflicts = Vec::new();
        for settlement in settlements.collect::<Result<Vec<_>>>()? {
            edits.extend(settlement.edits);
            conflicts.extend(settlement.conflict);
        }
        conflicts.sort();
        Ok(Self {
            tree: repo.imagine_tree(trees.target, &edits)?,
            conflicts,
        })
    }
}

/// Adds to `edits` the head's changes to files that the target left alone, and returns the rest.
fn sort_out(
    reader: &mut Reader,
    trees: Trees,
    edits: &mut Vec<FileEdit>,
) -> Result<Vec<Contested>, Unreadable> {
    let deltas = reader.deltas(Some(trees.base), trees.head)?;
    let mut contested = Vec::new();
    let mut added = Vec::new();
    for delta in deltas {
        let path = delta.path.clone();
        let [base, theirs] = [delta.old, delta.new].map(|blob| {
            let file = blob.filter(|blob| !blob.is_link);
            file.map(|blob| blob.id)
        });
        let ours = reader.file_at(trees.target, &path)?;
        if ours == base {
            edits.push(FileEdit { path, blob: theirs });
            added.extend(base.is_none().then_some(delta));
        } else if ours != theirs || ours.is_none() {
            contested.push(Contested {
                base,
                ours: ours.map(|blob| Placed::at(&path, blob)),
                theirs: theirs.map(|blob| Placed::at(&path, blob)),
                path,
            });
        }
    }
    let renamed = new_names(reader, &contested, |file| &file.theirs, added);
    for file in &mut contested {
        file.theirs = file.theirs.take().or(renamed.get(&file.path).cloned());
    }
    if contested.iter().any(|file| file.ours.is_none()) {
        let mut added = reader.deltas(Some(trees.base), trees.target)?;
        added.retain(|delta| delta.old.is_none());
        let renamed = new_names(reader, &contested, |file| &file.ours, added);
        for file in &mut contested {
            file.ours = file.ours.take().or(renamed.get(&file.path).cloned());
        }
    }
    Ok(contested)
}

/// Of the files that one `side` no longer has, those that became one of its `added` files.
fn new_names(
    reader: &mut Reader,
    files: &[Contested],
    side: fn(&Contested) -> &Option<Placed>,
    added: Vec<Delta>,
) -> FxHashMap<BString, Placed> {
    let standing = PathStanding::default();
    let mut pairs: Vec<_> = added
        .into_iter()
        .filter_map(|delta| Pair::new(standing, delta))
        .collect();
    for file in files.iter().filter(|file| side(file).is_none()) {
        let old = file.base.map(|blob| renames::Version {
            path: file.path.clone(),
            blob,
            standing,
        });
        pairs.push(Pair { old, new: None });
    }
    let pairs = renames::join(pairs, |version| {
        reader.blob(version.blob).unwrap_or_default()
    });
    let renamed = pairs.into_iter().filter_map(|pair| pair.old.zip(pair.new));
    renamed
        .map(|(old, new)| (old.path, Placed::at(&new.path, new.blob)))
        .collect()
}

impl Placed {
    fn at(path: &BString, blob: ObjectId) -> Self {
        Self {
            path: path.clone(),
            blob,
        }
    }
}

impl Contested {
    fn settle(&self, repo: &Repository) -> Result<Settlement> {
        let (Some(ours), Some(theirs)) = (&self.ours, &self.theirs) else {
            return Ok(Settlement {
                edits: Vec::new(),
                conflict: self.ours.as_ref().or(self.theirs.as_ref()).map(path_of),
            });
        };
        let mut settlement = Settlement::default();
        let merged = self.merge(repo, ours.blob, theirs.blob);
        if merged.as_ref().is_none_or(|merged| merged.has_conflict) {
            settlement.conflict = Some(path_of(ours));
        }
        let blob = match merged {
            Some(merged) => repo.imagine_blob(merged.text)?,
            None => ours.blob,
        };
        let is_renamed_by_head = theirs.path != self.path;
        let path = path_of(if is_renamed_by_head { theirs } else { ours });
        if path != ours.path {
            settlement.edits.push(FileEdit {
                path: path_of(ours),
                blob: None,
            });
        }
        let blob = Some(blob);
        settlement.edits.push(FileEdit { path, blob });
        Ok(settlement)
    }

    /// `None` if the three versions are not all text that can be read.
    fn merge(
        &self,
        repo: &Repository,
        ours: ObjectId,
        theirs: ObjectId,
    ) -> Option<three_way::Merged> {
        let [base, ours, theirs] = [self.base?, ours, theirs].map(|blob| {
            let content = repo.read(|reader| reader.blob(blob)).ok();
            content.filter(|content| !content.contains(&0))
        });
        Some(three_way::merge(base?, ours?, theirs?))
    }
}

fn path_of(file: &Placed) -> BString {
    file.path.clone()
}
