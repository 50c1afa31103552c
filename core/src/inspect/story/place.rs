//! Finds the file or folder that a user names.

use std::path::{Component, Path, PathBuf};

use bstr::ByteSlice;

use super::files::FileIndex;
use crate::repo::project::Project;

/// A file or folder. Its path is from the repository's top, and empty for the top itself.
pub(super) struct Place {
    path: String,
    pub is_folder: bool,
}

impl Place {
    pub fn name(&self) -> String {
        let is_top = self.path.is_empty();
        if is_top { "." } else { &self.path }.to_owned()
    }

    pub fn holds(&self, file: &[u8]) -> bool {
        match file.strip_prefix(self.path.as_bytes()) {
            Some(rest) if self.is_folder => self.path.is_empty() || rest.starts_with(b"/"),
            Some(rest) => rest.is_empty(),
            None => false,
        }
    }
}

/// The paths from the top that `typed` may mean: as seen from `folder`, and then as it stands.
pub(crate) fn candidates(project: &Project, folder: &Path, typed: &str) -> Vec<String> {
    let folder = dunce::canonicalize(folder).unwrap_or_default();
    let typed = Path::new(typed);
    // An absolute path may lead through a link, such as macOS's /tmp.
    let resolved = dunce::canonicalize(typed).ok();
    let resolved = resolved.filter(|_| typed.is_absolute());
    let top = project.repo.work_tree();
    let top = top.and_then(|top| dunce::canonicalize(top).ok());
    let mut paths = Vec::new();
    for whole in [Some(folder.join(typed)), resolved].into_iter().flatten() {
        let inside = top.as_ref().and_then(|top| {
            let whole = without_dots(&whole)?;
            Some(whole.strip_prefix(top).ok()?.to_owned())
        });
        paths.extend(inside);
    }
    paths.extend(without_dots(typed).filter(|path| path.is_relative()));
    paths.iter().map(|path| with_slashes(path)).collect()
}

/// `None` if it leads above where it starts.
fn without_dots(path: &Path) -> Option<PathBuf> {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => plain.pop().then_some(())?,
            other => plain.push(other),
        }
    }
    Some(plain)
}

fn with_slashes(path: &Path) -> String {
    let names: Vec<_> = path.iter().map(|name| name.to_string_lossy()).collect();
    names.join("/")
}

fn at_tip(project: &Project, path: &str) -> Option<Place> {
    let tip = project.tip.tree;
    let is_folder = project.repo.read(|reader| {
        if reader.file_at(tip, path.as_bytes()).ok()?.is_some() {
            return Some(false);
        }
        let mut names = path.split_terminator('/');
        let folder = names.try_fold(tip, |tree, name| {
            reader.subtree(tree, name.as_bytes()).ok()?
        });
        folder.map(|_| true)
    })?;
    let path = path.to_owned();
    Some(Place { path, is_folder })
}

/// What stands at `path`, else what it was renamed to, else what stood there inside the lookback.
pub(super) fn find(project: &Project, index: &FileIndex<'_>, path: &str) -> Option<Place> {
    if let Some(place) = at_tip(project, path) {
        return Some(place);
    }
    if let Some(name) = index.last_name(path.as_bytes()) {
        return Some(Place {
            path: name.to_str_lossy().into_owned(),
            is_folder: false,
        });
    }
    let mut places = [false, true].into_iter().map(|is_folder| Place {
        path: path.to_owned(),
        is_folder,
    });
    places.find(|place| index.paths().any(|file| place.holds(file)))
}
