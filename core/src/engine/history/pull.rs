//! Knows the merges that `git pull` made of a branch's own upstream.
//!
//! Such a merge has one person's unpushed commits on its first parent, and the shared branch on its
//! second. Git words a pull from someone else's repository in the same way, so the message alone
//! does not tell.

use super::graph::{RecentAncestors, visible_parents};
use super::request::landed_request;
use crate::repo::address::Address;
use crate::repo::git::{Commit, Reader, Repository};

/// More commits than this are a project of their own, and not one person's unpushed work.
const MOST_UNPUSHED: usize = 200;
/// How much of the pulled side is searched for a pull request.
const MOST_PULLED: usize = 200;
/// Less than other walks allow, since there is a walk for every pull.
const SKEW_DAYS: u32 = 1;

/// Where a merge's subject says that a branch was pulled from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Upstream<'a> {
    Url(&'a str),
    Remote(&'a str),
}

/// Whether the mainline goes on through the second parent of `merge`.
pub(super) fn is_own_pull(repo: &Repository, reader: &mut Reader, merge: &Commit) -> bool {
    judge(repo, reader, merge) == Some(true)
}

fn judge(repo: &Repository, reader: &mut Reader, merge: &Commit) -> Option<bool> {
    let &[ours, theirs] = visible_parents(repo, merge) else {
        return None;
    };
    let upstream = upstream(merge.subject())?;
    let is_origin = is_origin(repo, upstream);
    let theirs = reader.commit(theirs).ok()?;
    let mut shared = RecentAncestors::of(repo, std::slice::from_ref(&theirs), SKEW_DAYS);
    let mut unpushed = 0;
    let mut fork = reader.commit(ours).ok()?;
    while !shared.contain(reader, &fork) {
        // A maintainer who pulls from others has merges here, and a fork that follows its
        // original has earlier pulls.
        let may_be_unpushed =
            !fork.is_merge || is_origin.unwrap_or_else(|| has_pull_subject(&fork));
        if unpushed == MOST_UNPUSHED || !may_be_unpushed || !fork.has_committer_of(merge) {
            return Some(false);
        }
        unpushed += 1;
        fork = reader.commit(*fork.parents.first()?).ok()?;
    }
    // Without unpushed commits, a plain pull would have made no merge. Another address than the
    // origin's is a former name of the repository if pull requests landed there.
    Some(is_origin.unwrap_or(unpushed > 0) || lands_requests(reader, theirs, &fork))
}

fn has_pull_subject(commit: &Commit) -> bool {
    upstream(commit.subject()).is_some()
}

/// Reads git's subject for a merge of a remote's branch into the local branch of the same name.
fn upstream(subject: &str) -> Option<Upstream<'_>> {
    let rest = subject.trim_end().strip_prefix("Merge ")?;
    let (rest, target) = match rest.rsplit_once(" into ") {
        Some((rest, target)) => (rest, Some(target.trim_matches('\''))),
        None => (rest, None),
    };
    let (kind, rest) = rest.split_once(" '")?;
    let (name, rest) = rest.split_once('\'')?;
    let (upstream, branch) = match kind {
        "branch" => (Upstream::Url(rest.strip_prefix(" of ")?), name),
        "remote-tracking branch" | "remote branch" => {
            let (remote, branch) = name.trim_start_matches("refs/remotes/").split_once('/')?;
            (Upstream::Remote(remote), branch)
        }
        _ => return None,
    };
    // Git leaves out the target when that is the usual default branch.
    let is_same = target.map_or(matches!(branch, "main" | "master"), |name| name == branch);
    is_same.then_some(upstream)
}

/// `None` if the repository has no origin to compare with.
fn is_origin(repo: &Repository, upstream: Upstream<'_>) -> Option<bool> {
    match upstream {
        Upstream::Remote(name) => Some(name == "origin"),
        Upstream::Url(url) => {
            let origin = Address::parse(repo.origin()?).filter(Address::is_on_a_host)?;
            let pulled = Address::parse(url)?;
            Some(pulled.project().eq_ignore_ascii_case(origin.project()))
        }
    }
}

/// Whether a pull request landed on the first-parent chain between `fork` and `commit`.
fn lands_requests(reader: &mut Reader, commit: Commit, fork: &Commit) -> bool {
    std::iter::successors(Some(commit), |commit| {
        reader.commit(*commit.parents.first()?).ok()
    })
    .take(MOST_PULLED)
    .take_while(|commit| commit.id != fork.id && commit.date >= fork.date)
    .any(|commit| landed_request(&commit).is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_branch_merged_into_its_namesake_was_pulled() {
        let url = Some(Upstream::Url("host:shop/api"));
        assert_eq!(upstream("Merge branch 'main' of host:shop/api"), url);
        assert_eq!(
            upstream("Merge branch 'dev' of host:shop/api into dev"),
            url
        );
        assert_eq!(
            upstream("Merge remote-tracking branch 'refs/remotes/origin/master'"),
            Some(Upstream::Remote("origin"))
        );
        for subject in [
            "Merge branch 'dev' of host:shop/api",
            "Merge branch 'main' of host:shop/api into topic",
            "Merge branch 'main' into 'main'",
            "Merge remote-tracking branch 'origin/topic'",
            "Merge pull request #7 from bob/main",
        ] {
            assert_eq!(upstream(subject), None, "{subject}");
        }
    }
}
