//! Looking up and comparing trees.

use std::cmp::Ordering;

use bstr::BString;
use gix::objs::TreeRefIter;
use gix::objs::tree::{EntryMode, EntryRef};

use super::{Reader, Unreadable, from_gix, to_gix};
use crate::model::{ObjectId, limits};

/// A file or symbolic link in a tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Blob {
    pub id: ObjectId,
    pub is_link: bool,
}

/// A path whose content differs between two trees. Submodules and modes are left out.
#[derive(Clone, Debug)]
pub struct Delta {
    pub path: BString,
    pub old: Option<Blob>,
    pub new: Option<Blob>,
}

impl Reader {
    /// The differences between two trees, in git's order. `None` is the empty tree.
    pub fn deltas(
        &mut self,
        old: Option<ObjectId>,
        new: ObjectId,
    ) -> Result<Vec<Delta>, Unreadable> {
        self.deltas_under(old, new, &|_| true)
    }

    /// Like [`Self::deltas`], entering only the folders (given with a final slash) that `enter` accepts.
    pub fn deltas_under(
        &mut self,
        old: Option<ObjectId>,
        new: ObjectId,
        enter: &dyn Fn(&[u8]) -> bool,
    ) -> Result<Vec<Delta>, Unreadable> {
        let mut walk = Walk {
            reader: self,
            enter,
            path: Vec::new(),
            deltas: Vec::new(),
            visited: 0,
        };
        walk.compare(old, Some(new), 0)?;
        Ok(walk.deltas)
    }

    /// The id of the regular file of this name, directly in `tree`.
    pub fn find_file(
        &mut self,
        tree: ObjectId,
        name: &[u8],
    ) -> Result<Option<ObjectId>, Unreadable> {
        self.entry(tree, name, EntryMode::is_blob)
    }

    pub fn subtree(&mut self, tree: ObjectId, name: &[u8]) -> Result<Option<ObjectId>, Unreadable> {
        self.entry(tree, name, EntryMode::is_tree)
    }

    fn entry(
        &mut self,
        tree: ObjectId,
        name: &[u8],
        fits: fn(&EntryMode) -> bool,
    ) -> Result<Option<ObjectId>, Unreadable> {
        let raw = self.tree(tree)?;
        let mut entries = TreeRefIter::from_bytes(&raw, to_gix(&tree).kind()).map_while(Result::ok);
        Ok(entries
            .find(|entry| entry.filename == name && fits(&entry.mode))
            .map(|entry| from_gix(entry.oid)))
    }
}

struct Walk<'a> {
    reader: &'a mut Reader,
    enter: &'a dyn Fn(&[u8]) -> bool,
    path: Vec<u8>,
    deltas: Vec<Delta>,
    visited: usize,
}

impl Walk<'_> {
    fn compare(
        &mut self,
        old: Option<ObjectId>,
        new: Option<ObjectId>,
        depth: usize,
    ) -> Result<(), Unreadable> {
        let Some(id) = new.or(old).filter(|_| old != new) else {
            return Ok(());
        };
        if depth > limits::TREE_DEPTH {
            return Err(Unreadable::TooDeep);
        }
        let mut read = |id: Option<ObjectId>| id.map(|id| self.reader.tree(id)).transpose();
        let (old_raw, new_raw) = (read(old)?, read(new)?);
        let (mut old_rest, mut new_rest) = (
            old_raw.as_deref().map_or(&[][..], Vec::as_slice),
            new_raw.as_deref().map_or(&[][..], Vec::as_slice),
        );
        while old_rest != new_rest {
            let mut old_next = first_entry(old_rest, id)?;
            while let Some((_, rest)) = old_next
                && let Some(same) = new_rest.strip_prefix(&old_rest[..old_rest.len() - rest.len()])
            {
                (old_rest, new_rest) = (rest, same);
                old_next = first_entry(old_rest, id)?;
            }
            let new_next = first_entry(new_rest, id)?;
            let order = match (&old_next, &new_next) {
                (Some((old, _)), Some((new, _))) => old.cmp(new),
                (Some(_), None) => Ordering::Less,
                _ => Ordering::Greater,
            };
            let (old_next, new_next) = (
                old_next.filter(|_| order.is_le()),
                new_next.filter(|_| order.is_ge()),
            );
            old_rest = old_next.map_or(old_rest, |(_, rest)| rest);
            new_rest = new_next.map_or(new_rest, |(_, rest)| rest);
            self.visit(
                old_next.map(|(entry, _)| entry),
                new_next.map(|(entry, _)| entry),
                depth,
            )?;
        }
        Ok(())
    }

    fn visit(
        &mut self,
        old: Option<EntryRef<'_>>,
        new: Option<EntryRef<'_>>,
        depth: usize,
    ) -> Result<(), Unreadable> {
        let Some(entry) = new.or(old) else {
            return Ok(());
        };
        self.visited += 1;
        if self.visited > limits::ENTRIES_PER_COMMIT {
            return Err(Unreadable::TooManyFiles);
        }
        let folder_length = self.path.len();
        self.path.extend_from_slice(entry.filename);
        if entry.mode.is_tree() {
            self.path.push(b'/');
            if (self.enter)(&self.path) {
                self.compare(
                    old.map(|old| from_gix(old.oid)),
                    new.map(|new| from_gix(new.oid)),
                    depth + 1,
                )?;
            }
        } else {
            let (old, new) = (old.and_then(blob), new.and_then(blob));
            if old != new {
                self.deltas.push(Delta {
                    path: self.path.clone().into(),
                    old,
                    new,
                });
            }
        }
        self.path.truncate(folder_length);
        Ok(())
    }
}

fn first_entry(raw: &[u8], tree: ObjectId) -> Result<Option<(EntryRef<'_>, &[u8])>, Unreadable> {
    let mut entries = TreeRefIter::from_bytes(raw, to_gix(&tree).kind());
    let entry = entries
        .next()
        .transpose()
        .map_err(|_| Unreadable::Damaged(tree))?;
    Ok(entry.map(|entry| (entry, &raw[entries.offset_to_next_entry(raw)..])))
}

fn blob(entry: EntryRef<'_>) -> Option<Blob> {
    entry.mode.is_blob_or_symlink().then(|| Blob {
        id: from_gix(entry.oid),
        is_link: entry.mode.is_link(),
    })
}
