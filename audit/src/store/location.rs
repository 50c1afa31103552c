//! Which folder holds a repository's store.

use std::path::PathBuf;

use git_rework_core::repo::project::Project;
use xxhash_rust::xxh3::xxh3_64;

const NAME_CHARACTERS: usize = 60;

/// Where a store is.
#[derive(Clone, Debug)]
pub enum StoreLocation {
    Given(PathBuf),
    /// The folder that holds one store for each repository.
    Under(PathBuf),
}

impl StoreLocation {
    pub(crate) fn folder(&self, project: &Project) -> PathBuf {
        match self {
            Self::Given(folder) => folder.clone(),
            Self::Under(root) => root.join(folder_name(project)),
        }
    }
}

/// Clones of one project share a store.
fn folder_name(project: &Project) -> String {
    let identity = match &project.url {
        Some(url) => url.as_bytes(),
        None => project.repo.common_dir().as_os_str().as_encoded_bytes(),
    };
    let readable = project
        .name
        .chars()
        .map(|c| if c.is_ascii_alphanumeric() { c } else { '-' });
    let readable: String = readable.take(NAME_CHARACTERS).collect();
    format!("{readable}-{:016x}", xxh3_64(identity))
}
