//! Turns what the user named into repositories: paths, folders of checkouts, URLs and lists of them.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use git_rework_core::model::{Error, Result};
use git_rework_core::repo::address::Address;
use git_rework_core::repo::git::Repository;
use git_rework_core::repo::typed_file;

const NOT_SEARCHED: [&str; 2] = ["node_modules", "vendor"];
/// Tried in order. What the remote calls its default beats whatever is checked out.
const DEFAULT_BRANCHES: [&str; 5] = [
    "refs/remotes/origin/HEAD",
    "refs/heads/main",
    "refs/heads/master",
    "refs/remotes/origin/main",
    "refs/remotes/origin/master",
];
const LIST_HEADERS: [&str; 6] = ["url", "urls", "repo", "repository", "repositories", "path"];

pub(crate) enum Place {
    /// In or at a repository that the user named.
    Named(PathBuf),
    /// A checkout found in a folder.
    Found(PathBuf),
    Url(Box<Address>),
}

impl Place {
    /// A name for messages, free of credentials.
    pub fn label(&self) -> String {
        match self {
            Self::Named(path) | Self::Found(path) => path.display().to_string(),
            Self::Url(address) => address.public(),
        }
    }
}

/// The places that `target` stands for. One that turns out to be no repository fails when it is opened.
pub(crate) fn expand(target: &Path, depth: usize) -> Vec<Place> {
    if let Some(address) = target
        .to_str()
        .filter(|_| !target.exists())
        .and_then(Address::parse)
    {
        return vec![Place::Url(Box::new(address))];
    }
    let mut found = Vec::new();
    // A folder of checkouts may itself lie in a repository, such as one of dotfiles.
    if !is_checkout(target) && !Repository::discover(target).is_ok_and(|repo| repo.may_hold(target))
    {
        let mut walk = WalkDir::new(target)
            .min_depth(1)
            .max_depth(depth)
            .sort_by_file_name()
            .into_iter();
        while let Some(entry) = walk.next() {
            let Some(entry) = entry.ok().filter(|entry| entry.path().is_dir()) else {
                continue;
            };
            let is_passed = NOT_SEARCHED.iter().any(|name| entry.file_name() == *name);
            let is_repository = !is_passed && is_checkout(entry.path());
            // A link is followed to a checkout, but not searched.
            if (is_passed || is_repository) && entry.file_type().is_dir() {
                walk.skip_current_dir();
            }
            found.extend(is_repository.then(|| Place::Found(entry.into_path())));
        }
    }
    if found.is_empty() {
        vec![Place::Named(target.to_owned())]
    } else {
        found
    }
}

/// Whether a folder looks like a repository. A damaged one must be found, so that it can be reported.
pub(super) fn is_checkout(folder: &Path) -> bool {
    folder.join(".git").exists() || (folder.join("HEAD").is_file() && folder.join("refs").is_dir())
}

pub(super) fn default_branch(repo: &Repository) -> Option<String> {
    let candidates = if repo.work_tree().is_some() {
        &DEFAULT_BRANCHES[..]
    } else {
        &[]
    };
    candidates
        .iter()
        .find(|name| repo.find_commit(name).is_some())
        .map(|name| (*name).to_owned())
}

/// Reads a list of paths and URLs, one to a line, from a file or, for `-`, from standard input.
pub fn read_list(path: &Path) -> Result<Vec<PathBuf>> {
    let text = if path == Path::new("-") {
        typed_file::read_from(path, std::io::stdin())?
    } else {
        typed_file::read(path)?
    };
    let lines = text.split(['\n', '\r']).map(|line| {
        line.trim()
            .trim_end_matches([',', ';'])
            .trim_matches('"')
            .trim()
    });
    let mut entries: Vec<_> = lines
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .collect();
    if entries.first().is_some_and(|first| {
        LIST_HEADERS.contains(&&*typed_file::keyword(first)) && !Path::new(first).exists()
    }) {
        entries.remove(0);
    }
    if entries.is_empty() {
        return Err(Error::input(
            format!("{} lists no repository", path.display()),
            "Put one path or URL on each line.",
        ));
    }
    Ok(entries.into_iter().map(PathBuf::from).collect())
}
