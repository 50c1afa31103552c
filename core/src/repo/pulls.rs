//! The refs under which a forge keeps the commits of each pull or merge request.

use std::collections::BTreeMap;

use bstr::ByteSlice;

use super::git::Repository;
use crate::model::{ObjectId, Result};

/// Each holds `N/head`. The first is GitHub's and Gitea's, and the second GitLab's.
pub const NAMESPACES: [&str; 2] = ["refs/pull", "refs/merge-requests"];
/// Where the refspecs that the forges' manuals suggest put them, with or without the `/head`.
const TRACKING: [&str; 3] = [
    "refs/remotes/origin/pr",
    "refs/remotes/origin/pull",
    "refs/remotes/origin/merge-requests",
];

/// The head of each pull request that a clone has, by its number. The commit may be missing.
pub fn heads(repo: &Repository) -> Result<BTreeMap<u32, ObjectId>> {
    let listing = repo
        .git()
        .args(["for-each-ref", "--format=%(objectname) %(refname)"])
        .args(NAMESPACES)
        .args(TRACKING)
        .output()?;
    let mut heads = BTreeMap::new();
    for (number, head) in listing.lines().filter_map(parse) {
        heads.entry(number).or_insert(head);
    }
    Ok(heads)
}

/// The head of one pull request, if the clone has it.
pub fn head(repo: &Repository, number: u32) -> Option<ObjectId> {
    let mut folders = NAMESPACES.iter().chain(&TRACKING);
    folders.find_map(|folder| {
        let mut ends = ["/head", ""].into_iter();
        ends.find_map(|end| repo.find_commit(&format!("{folder}/{number}{end}")))
    })
}

/// Reads `#418`, `!418`, or a number too short to be an id.
pub fn typed_number(typed: &str) -> Option<u32> {
    match typed.strip_prefix(['#', '!']) {
        Some(digits) => digits.parse().ok(),
        None if typed.len() < ObjectId::LEAST_DIGITS => typed.parse().ok(),
        None => None,
    }
}

fn parse(line: &[u8]) -> Option<(u32, ObjectId)> {
    let (id, name) = line.to_str().ok()?.split_once(' ')?;
    Some((number_of(name)?, id.parse().ok()?))
}

/// The pull request whose head the ref of this name is.
pub fn number_of(name: &str) -> Option<u32> {
    let mut folders = NAMESPACES.iter().chain(&TRACKING);
    let rest = folders.find_map(|folder| name.strip_prefix(folder)?.strip_prefix('/'))?;
    rest.strip_suffix("/head").unwrap_or(rest).parse().ok()
}

/// The command that brings a clone the refs of its pull requests, whatever its forge.
pub fn fetch_command() -> String {
    let refspecs = NAMESPACES.map(|namespace| format!("'+{namespace}/*/head:{namespace}/*/head'"));
    format!("git fetch origin {}", refspecs.join(" "))
}
