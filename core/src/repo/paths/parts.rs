//! The parts of a path, and sets of words to look them up in.

use std::sync::OnceLock;

use rustc_hash::FxHashSet;

/// A path inside a repository, taken apart.
pub(crate) struct PathParts<'a> {
    /// Without a final slash. Empty at the top.
    pub folders: &'a str,
    pub name: &'a str,
    /// What follows the name's last dot.
    pub extension: &'a str,
}

impl<'a> PathParts<'a> {
    pub fn of(path: &'a str) -> Self {
        let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
        let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
        Self {
            folders,
            name,
            extension,
        }
    }

    /// Whether it lies, at any depth, in a folder with one of these names.
    pub fn is_in(&self, names: &WordSet) -> bool {
        self.folders.split('/').any(|folder| names.has(folder))
    }

    /// Whether it lies, at any depth, in `folder`, which may be several folders deep.
    pub fn is_under(&self, folder: &str) -> bool {
        self.folders.contains(folder)
            && format!("/{}/", self.folders).contains(&format!("/{folder}/"))
    }

    pub fn name_starts_with_any(&self, starts: &[&str]) -> bool {
        starts.iter().any(|start| self.name.starts_with(start))
    }
}

/// Words parted by white space, ready to be looked up.
pub(crate) struct WordSet {
    list: &'static str,
    set: OnceLock<FxHashSet<&'static str>>,
}

impl WordSet {
    pub const fn new(list: &'static str) -> Self {
        Self {
            list,
            set: OnceLock::new(),
        }
    }

    pub fn has(&self, word: &str) -> bool {
        self.set
            .get_or_init(|| self.list.split_whitespace().collect())
            .contains(word)
    }
}
