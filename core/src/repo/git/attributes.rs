//! The `linguist-generated` and `linguist-vendored` attributes, as one tree's `.gitattributes` files set them.

use std::path::Path;

use bstr::ByteSlice;
use gix_attributes::glob::pattern::Case;
use gix_attributes::search::{MetadataCollection, Outcome};
use gix_attributes::{Search, StateRef};
use rustc_hash::FxHashMap;

use super::Reader;
use crate::model::ObjectId;

const FILE_NAME: &[u8] = b".gitattributes";

pub struct Attributes {
    tree: ObjectId,
    search: Search,
    names: MetadataCollection,
    outcome: Outcome,
    /// Folders whose file has been looked for, each with a final slash, and their trees if they still exist.
    loaded: FxHashMap<Vec<u8>, Option<ObjectId>>,
    /// Files that exist but could not be read.
    pub unreadable: Vec<ObjectId>,
}

/// What the attributes say of a path: set, unset or nothing.
pub struct Marks {
    pub generated: Option<bool>,
    pub vendored: Option<bool>,
}

impl Attributes {
    pub fn of(tree: ObjectId) -> Self {
        let (search, names, outcome, loaded, unreadable) = Default::default();
        Self {
            tree,
            search,
            names,
            outcome,
            loaded,
            unreadable,
        }
    }

    pub fn marks(&mut self, reader: &mut Reader, path: &[u8]) -> Marks {
        // Later lists win, so a folder is loaded after those above it.
        let (mut tree, mut start) = (Some(self.tree), 0);
        for end in std::iter::once(0).chain(path.find_iter("/").map(|slash| slash + 1)) {
            let Some(above) = tree else { break };
            tree = self.loaded.get(&path[..end]).copied().unwrap_or_else(|| {
                let tree = if end == 0 {
                    tree
                } else {
                    reader.subtree(above, &path[start..end - 1]).ok().flatten()
                };
                self.loaded.insert(path[..end].to_vec(), tree);
                tree.inspect(|&tree| self.load(reader, tree, &path[..end]))
            });
            start = end;
        }
        if self.search.num_pattern_lists() == 0 {
            return Marks {
                generated: None,
                vendored: None,
            };
        }
        self.outcome.reset();
        self.search.pattern_matching_relative_path(
            path.as_bstr(),
            Case::Sensitive,
            Some(false),
            &mut self.outcome,
        );
        let mut states = self
            .outcome
            .iter_selected()
            .map(|found| match found.assignment.state {
                StateRef::Set => Some(true),
                StateRef::Unset => Some(false),
                StateRef::Value(value) => Some(value.as_bstr() != "false"),
                StateRef::Unspecified => None,
            });
        Marks {
            generated: states.next().flatten(),
            vendored: states.next().flatten(),
        }
    }

    fn load(&mut self, reader: &mut Reader, tree: ObjectId, folder: &[u8]) {
        let Ok(Some(id)) = reader.find_file(tree, FILE_NAME) else {
            return;
        };
        let path = [folder, FILE_NAME].concat();
        let (source, is_root) = (path.to_path_lossy().into_owned(), folder.is_empty());
        let added = reader.blob(id).is_ok_and(|text| {
            self.search
                .add_patterns_buffer(&text, source, Some(Path::new("")), &mut self.names, is_root)
                .is_ok()
        });
        self.unreadable.extend((!added).then_some(id));
        self.outcome
            .initialize_with_selection(&self.names, ["linguist-generated", "linguist-vendored"]);
    }
}
