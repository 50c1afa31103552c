//! A feature branch that is checked out in place of the default one.

use crate::engine::history::graph::SKEW_DAYS;
use crate::model::Name;
use crate::repo::project::Project;

/// Branches on which teams land their work, whichever the default is.
const SHARED: [&str; 6] = ["main", "master", "trunk", "develop", "development", "dev"];

/// The default branch, if HEAD is measured for want of `--rev` and has left it.
pub fn default_branch_left(project: &Project) -> Option<Name> {
    let repo = &project.repo;
    // HEAD of a bare repository is its default branch.
    if project.is_rev_given || repo.work_tree().is_none() {
        return None;
    }
    let default = repo.default_branch()?;
    if let Some(current) = repo.branch_behind("HEAD")
        && (SHARED.contains(&current.as_str()) || default.trim_start_matches("origin/") == current)
    {
        return None;
    }
    let cutoff = project.tip.date.minus_days(SKEW_DAYS);
    let head = repo.find_commit(&default)?;
    let is_on_it = repo.read(|reader| {
        std::iter::successors(reader.commit(head).ok(), |commit| {
            reader.commit(*commit.parents.first()?).ok()
        })
        .take_while(|commit| commit.date >= cutoff)
        .any(|commit| commit.id == project.tip.id)
    });
    (!is_on_it).then(|| default.as_str().into())
}
