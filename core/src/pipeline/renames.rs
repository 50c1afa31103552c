//! What files were called later, so that a file's lines stay together under its last name.

use bstr::{BStr, ByteSlice};
use rustc_hash::FxHashMap;

use crate::engine::changes::commits::CommitChange;
use crate::engine::history::{History, NodeIndex};
use crate::model::{Name, Row};

/// For each path that a file was renamed from, what happened there, the newest first.
pub(super) struct Renames<'a>(FxHashMap<&'a BStr, Vec<Event<'a>>>);

struct Event<'a> {
    node: NodeIndex,
    /// The last name of the file that was renamed away. `None` if a file took the path.
    last_name: Option<&'a BStr>,
}

impl<'a> Renames<'a> {
    /// `changes` are by node.
    pub fn of(history: &History, changes: &'a [CommitChange]) -> Self {
        let mut renames = Self(FxHashMap::default());
        // From the newest back, so that the end of a chain of renames is known before its start.
        for (node, change) in changes.iter().enumerate().rev() {
            // A merge only repeats what its branch did.
            if !history.nodes[node].commit.is_merge {
                renames.add(node, change);
            }
        }
        renames
    }

    fn add(&mut self, node: NodeIndex, change: &'a CommitChange) {
        let mut left = Vec::new();
        for file in &change.net.files {
            let old = file.old_path().as_bstr();
            let new = file.path().as_bstr();
            if old != new {
                left.push((old, self.last_name(new, node).unwrap_or(new)));
            }
            if (old != new || file.old.is_none())
                && let Some(events) = self.0.get_mut(new)
            {
                let last_name = None;
                events.push(Event { node, last_name });
            }
        }
        for (old, last_name) in left {
            let last_name = Some(last_name);
            let events = self.0.entry(old).or_default();
            events.push(Event { node, last_name });
        }
    }

    /// The last name of the file that stood at `path` after a commit, if it was renamed later.
    fn last_name(&self, path: &BStr, node: NodeIndex) -> Option<&'a BStr> {
        let events = self.0.get(path)?;
        let later = events.partition_point(|event| event.node > node);
        events[..later].last()?.last_name
    }

    /// Tells the files of a commit's row their last names.
    pub fn follow(&self, node: NodeIndex, mut row: Row) -> Row {
        for file in &mut row.files {
            let path = file.path.as_bytes().as_bstr();
            let last_name = self.last_name(path, node).filter(|&name| name != path);
            file.renamed_to = last_name.map(|name| Name::from(&*name.to_str_lossy()));
        }
        row
    }
}
