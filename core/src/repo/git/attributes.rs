//! The attributes `linguist-generated` and `linguist-vendored`, as one tree sets them.

use std::path::Path;

use bstr::ByteSlice;
use gix_attributes::glob::pattern::Case;
use gix_attributes::search::{MetadataCollection, Outcome};
use gix_attributes::{Search, StateRef};
use rustc_hash::FxHashMap;

use super::objects::Reader;
use crate::model::ObjectId;

const FILE_NAME: &[u8] = b".gitattributes";

/// A tree's `.gitattributes` files, each read when a path beneath it is first asked about.
pub(crate) struct Attributes {
    tree: ObjectId,
    search: Search,
    names: MetadataCollection,
    outcome: Outcome,
    /// The folders visited so far, each with a final slash, and their trees if they still exist.
    visited: FxHashMap<Vec<u8>, Option<ObjectId>>,
    /// Files that exist but could not be read.
    pub unreadable: Vec<ObjectId>,
}

/// What the attributes say of a path: set, unset or nothing.
#[derive(Default)]
pub(crate) struct Marks {
    pub generated: Option<bool>,
    pub vendored: Option<bool>,
}

impl Attributes {
    pub fn of(tree: ObjectId) -> Self {
        Self {
            tree,
            search: Search::default(),
            names: MetadataCollection::default(),
            outcome: Outcome::default(),
            visited: FxHashMap::default(),
            unreadable: Vec::new(),
        }
    }

    pub fn marks(&mut self, reader: &mut Reader, path: &[u8]) -> Marks {
        self.load_folders_of(reader, path);
        if self.search.num_pattern_lists() == 0 {
            return Marks::default();
        }
        self.outcome.reset();
        let is_folder = Some(false);
        self.search.pattern_matching_relative_path(
            path.as_bstr(),
            Case::Sensitive,
            is_folder,
            &mut self.outcome,
        );
        let mut states = self
            .outcome
            .iter_selected()
            .map(|found| is_set(found.assignment.state));
        Marks {
            generated: states.next().flatten(),
            vendored: states.next().flatten(),
        }
    }

    /// Later lists win, so a folder is loaded after those above it.
    fn load_folders_of(&mut self, reader: &mut Reader, path: &[u8]) {
        let root = self.tree;
        let mut tree = self.visit(reader, b"", |_| Some(root));
        let mut start = 0;
        for slash in path.find_iter("/") {
            let Some(above) = tree else { break };
            let name = &path[start..slash];
            tree = self.visit(reader, &path[..=slash], |reader| {
                reader.subtree(above, name).ok().flatten()
            });
            start = slash + 1;
        }
    }

    /// The tree of `folder`. The first visit finds it, and loads its file.
    fn visit(
        &mut self,
        reader: &mut Reader,
        folder: &[u8],
        find: impl FnOnce(&mut Reader) -> Option<ObjectId>,
    ) -> Option<ObjectId> {
        if let Some(&known) = self.visited.get(folder) {
            return known;
        }
        let tree = find(reader);
        self.visited.insert(folder.to_vec(), tree);
        self.load(reader, tree?, folder);
        tree
    }

    fn load(&mut self, reader: &mut Reader, tree: ObjectId, folder: &[u8]) {
        let Ok(Some(id)) = reader.find_file(tree, FILE_NAME) else {
            return;
        };
        let source = [folder, FILE_NAME].concat().to_path_lossy().into_owned();
        let allows_macros = folder.is_empty();
        let is_added = reader.blob(id).is_ok_and(|text| {
            let root = Some(Path::new(""));
            self.search
                .add_patterns_buffer(&text, source, root, &mut self.names, allows_macros)
                .is_ok()
        });
        if !is_added {
            self.unreadable.push(id);
        }
        self.outcome
            .initialize_with_selection(&self.names, ["linguist-generated", "linguist-vendored"]);
    }
}

fn is_set(state: StateRef<'_>) -> Option<bool> {
    match state {
        StateRef::Set => Some(true),
        StateRef::Unset => Some(false),
        StateRef::Value(value) => Some(value.as_bstr() != "false"),
        StateRef::Unspecified => None,
    }
}
