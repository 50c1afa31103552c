//! What a branch would merge into, if the user does not say.

use super::branch::{Branch, Wanted};
use crate::model::{ObjectId, Result};
use crate::repo::git::Repository;

/// The start of a range, or else the default branch.
pub(super) fn usual(repo: &Repository, wanted: &Wanted, branch: &Branch) -> Result<String> {
    if let Some(range) = wanted.range() {
        return Ok(range.start.to_owned());
    }
    if let Some(default) = repo.default_branch() {
        let name = furthest_copy(repo, default, branch)?;
        // A hook also runs on a branch such as gh-pages, which is never merged.
        if branch.is_committed || is_related(repo, repo.resolve(&name)?, branch)? {
            return Ok(name);
        }
    }
    let current = repo.branch_behind("HEAD");
    Ok(current.unwrap_or_else(|| "HEAD".to_owned()))
}

/// Work that is not pushed yet can be undone too, and a fork's `origin` may be far behind. So a
/// copy of the default branch that is ahead stands in for it, unless that is what is checked.
fn furthest_copy(repo: &Repository, default: String, branch: &Branch) -> Result<String> {
    let Some(local) = default.strip_prefix("origin/") else {
        return Ok(default);
    };
    let copies = [format!("upstream/{local}"), local.to_owned()];
    let mut furthest_tip = repo.resolve(&default)?;
    let mut furthest = default;
    for name in copies {
        let Some(tip) = repo.find_commit(&name).filter(|&tip| tip != furthest_tip) else {
            continue;
        };
        if repo.commit(tip)?.tree != branch.head.tree
            && repo.merge_base(furthest_tip, &[tip])? == Some(furthest_tip)
        {
            furthest = name;
            furthest_tip = tip;
        }
    }
    Ok(furthest)
}

fn is_related(repo: &Repository, tip: ObjectId, branch: &Branch) -> Result<bool> {
    Ok(branch.tips.contains(&tip) || repo.merge_base(tip, &branch.tips)?.is_some())
}
