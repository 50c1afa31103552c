//! Looking up and comparing trees.

use std::cmp::Ordering;

use bstr::BString;
use gix::objs::TreeRefIter;
use gix::objs::tree::{EntryMode, EntryRef};

use super::ids::{from_gix, to_gix};
use super::objects::{Reader, Unreadable};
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

    /// Like [`Self::deltas`], in only the folders that `enter` accepts. Each has a final slash.
    pub fn deltas_under(
        &mut self,
        old: Option<ObjectId>,
        new: ObjectId,
        enter: &dyn Fn(&[u8]) -> bool,
    ) -> Result<Vec<Delta>, Unreadable> {
        let mut walk = TreeWalk {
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

    /// The id of the regular file at `path` under `tree`.
    pub fn file_at(&mut self, tree: ObjectId, path: &[u8]) -> Result<Option<ObjectId>, Unreadable> {
        let mut names = path.split(|&byte| byte == b'/');
        let name = names.next_back().unwrap_or_default();
        match self.descend(tree, names)? {
            Some(folder) => self.find_file(folder, name),
            None => Ok(None),
        }
    }

    /// The tree that these folders, each inside the one before, lead to.
    pub(super) fn descend<'a>(
        &mut self,
        mut tree: ObjectId,
        folders: impl Iterator<Item = &'a [u8]>,
    ) -> Result<Option<ObjectId>, Unreadable> {
        for folder in folders {
            match self.subtree(tree, folder)? {
                Some(inner) => tree = inner,
                None => return Ok(None),
            }
        }
        Ok(Some(tree))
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

/// A comparison of two trees in progress.
struct TreeWalk<'a> {
    reader: &'a mut Reader,
    enter: &'a dyn Fn(&[u8]) -> bool,
    path: Vec<u8>,
    deltas: Vec<Delta>,
    visited: usize,
}

impl TreeWalk<'_> {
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
        let old_raw = old.map(|id| self.reader.tree(id)).transpose()?;
        let new_raw = new.map(|id| self.reader.tree(id)).transpose()?;
        let mut old_rest = old_raw.as_deref().map_or(&[][..], Vec::as_slice);
        let mut new_rest = new_raw.as_deref().map_or(&[][..], Vec::as_slice);
        while old_rest != new_rest {
            skip_equal_entries(&mut old_rest, &mut new_rest, id);
            let old_next = first_entry(old_rest, id)?;
            let new_next = first_entry(new_rest, id)?;
            let order = match (&old_next, &new_next) {
                (Some(old), Some(new)) => old.entry.cmp(&new.entry),
                (Some(_), None) => Ordering::Less,
                _ => Ordering::Greater,
            };
            let old = old_next
                .filter(|_| order.is_le())
                .map(|next| next.take_from(&mut old_rest));
            let new = new_next
                .filter(|_| order.is_ge())
                .map(|next| next.take_from(&mut new_rest));
            self.visit(old, new, depth)?;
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
                let old = old.map(|old| from_gix(old.oid));
                let new = new.map(|new| from_gix(new.oid));
                self.compare(old, new, depth + 1)?;
            }
        } else {
            let old = old.and_then(blob);
            let new = new.and_then(blob);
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

/// The entry at the start of a raw tree, and how many bytes it takes.
struct FirstEntry<'a> {
    entry: EntryRef<'a>,
    length: usize,
}

impl<'a> FirstEntry<'a> {
    fn take_from(self, raw: &mut &'a [u8]) -> EntryRef<'a> {
        *raw = &raw[self.length..];
        self.entry
    }
}

/// Most entries are equal, and need not be parsed. Each is a mode and a name, a NUL, and an id.
fn skip_equal_entries(old: &mut &[u8], new: &mut &[u8], tree: ObjectId) {
    while let Some(name_end) = memchr::memchr(0, old)
        && let Some((entry, old_rest)) = old.split_at_checked(name_end + 1 + tree.as_bytes().len())
        && let Some(new_rest) = new.strip_prefix(entry)
    {
        (*old, *new) = (old_rest, new_rest);
    }
}

fn first_entry(raw: &[u8], tree: ObjectId) -> Result<Option<FirstEntry<'_>>, Unreadable> {
    let mut entries = TreeRefIter::from_bytes(raw, to_gix(&tree).kind());
    let entry = entries
        .next()
        .transpose()
        .map_err(|_| Unreadable::Damaged(tree))?;
    Ok(entry.map(|entry| FirstEntry {
        entry,
        length: entries.offset_to_next_entry(raw),
    }))
}

fn blob(entry: EntryRef<'_>) -> Option<Blob> {
    entry.mode.is_blob_or_symlink().then(|| Blob {
        id: from_gix(entry.oid),
        is_link: entry.mode.is_link(),
    })
}
