//! The `linguist-generated` and `linguist-vendored` attributes, as one tree's `.gitattributes` files set them.

use std::collections::BTreeSet;
use std::path::Path;

use bstr::ByteSlice;
use gix_attributes::glob::pattern::Case;
use gix_attributes::search::{MetadataCollection, Outcome};
use gix_attributes::{Search, StateRef};

use super::Reader;
use crate::ObjectId;

pub(crate) struct Attributes {
    tree: ObjectId,
    search: Search,
    names: MetadataCollection,
    outcome: Outcome,
    /// Folders whose file has been looked for, each with a final slash.
    loaded: BTreeSet<Vec<u8>>,
    /// Files that exist but could not be read.
    pub unreadable: usize,
}

/// What the attributes say of a path: set, unset or nothing.
pub(crate) struct Marks {
    pub generated: Option<bool>,
    pub vendored: Option<bool>,
}

impl Attributes {
    pub fn of(tree: ObjectId) -> Self {
        let (search, names, outcome, loaded) = Default::default();
        Self { tree, search, names, outcome, loaded, unreadable: 0 }
    }

    pub fn marks(&mut self, reader: &mut Reader, path: &[u8]) -> Marks {
        // Later lists win, so a folder is loaded after those above it.
        for end in std::iter::once(0).chain(path.find_iter("/").map(|slash| slash + 1)) {
            if !self.loaded.contains(&path[..end]) {
                self.loaded.insert(path[..end].to_vec());
                self.load(reader, &path[..end]);
            }
        }
        if self.search.num_pattern_lists() == 0 {
            return Marks { generated: None, vendored: None };
        }
        self.outcome.reset();
        self.search.pattern_matching_relative_path(path.as_bstr(), Case::Sensitive, Some(false), &mut self.outcome);
        let mut states = self.outcome.iter_selected().map(|found| match found.assignment.state {
            StateRef::Set => Some(true),
            StateRef::Unset => Some(false),
            StateRef::Value(value) => Some(value.as_bstr() != "false"),
            StateRef::Unspecified => None,
        });
        Marks { generated: states.next().flatten(), vendored: states.next().flatten() }
    }

    fn load(&mut self, reader: &mut Reader, folder: &[u8]) {
        let path = [folder, b".gitattributes"].concat();
        let Ok(Some(id)) = reader.find_file(self.tree, &path) else { return };
        let (source, is_root) = (path.to_path_lossy().into_owned(), folder.is_empty());
        let added = reader.blob(id).is_ok_and(|text| {
            self.search.add_patterns_buffer(&text, source, Some(Path::new("")), &mut self.names, is_root).is_ok()
        });
        self.unreadable += usize::from(!added);
        self.outcome.initialize_with_selection(&self.names, ["linguist-generated", "linguist-vendored"]);
    }
}
