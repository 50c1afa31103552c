//! The rows of one or more repositories, as figures take them.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use crate::model::{Finding, Name, Result, Row, Run};
use crate::repo::git::Repository;

/// Rows in which each commit stands once. They come a repository at a time, so that they need not
/// all be in memory.
pub trait Pool {
    /// By name.
    fn origins(&self) -> &[Origin];

    fn findings(&self) -> &[Finding];

    /// No more rows than this will come.
    fn most_rows(&self) -> usize;

    /// Hands over each repository's rows, newest first. Repositories come by name, and one without
    /// rows does not come.
    fn each_repository(&self, visit: &mut dyn FnMut(&[&Row])) -> Result<()>;
}

/// One repository's run.
#[derive(Clone, Debug)]
pub struct Origin {
    pub name: Name,
    pub run: Arc<Run>,
    /// Where its objects are. Saved rows do not say.
    pub(super) git_dir: Option<PathBuf>,
}

impl Origin {
    /// The repository, if it is at hand.
    pub fn open(&self) -> Option<Repository> {
        Repository::open(self.git_dir.as_ref()?).ok()
    }
}

/// Each repository's rows in the order in which they came, and the repositories by name.
pub fn by_repository<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Vec<Vec<&'a Row>> {
    let mut groups: BTreeMap<&Name, Vec<&Row>> = BTreeMap::new();
    for row in rows {
        groups.entry(&row.repository).or_default().push(row);
    }
    groups.into_values().collect()
}
