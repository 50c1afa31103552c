//! Turns what the user named into repositories: paths, folders of checkouts, URLs and lists.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use git_rework_core::model::{Error, Result};
use git_rework_core::repo::address::Address;
use git_rework_core::repo::git::Repository;
use git_rework_core::repo::typed_file;
use walkdir::WalkDir;

const NOT_SEARCHED: [&str; 3] = ["node_modules", "vendor", "lost+found"];
/// Tried in order. What the remote calls its default beats whatever is checked out.
const DEFAULT_BRANCHES: [&str; 5] = [
    "refs/remotes/origin/HEAD",
    "refs/heads/main",
    "refs/heads/master",
    "refs/remotes/origin/main",
    "refs/remotes/origin/master",
];
const LIST_HEADERS: [&str; 6] = ["url", "urls", "repo", "repository", "repositories", "path"];

/// Where one repository should be.
pub(super) enum Place {
    /// In or at a repository that the user named.
    Named(PathBuf),
    /// A checkout found in a folder.
    Found(PathBuf),
    Url(Box<Address>),
    /// A folder that could not be searched. It may be a checkout, or hold some.
    Unreadable(PathBuf, Error),
}

impl Place {
    /// A name for messages, free of credentials.
    pub fn label(&self) -> String {
        match self {
            Self::Named(path) | Self::Found(path) | Self::Unreadable(path, _) => {
                path.display().to_string()
            }
            Self::Url(address) => address.public(),
        }
    }
}

/// The places that `target` stands for. One that is no repository fails when it is opened.
pub(super) fn expand(target: &Path, depth: usize) -> Vec<Place> {
    if !target.exists()
        && let Some(address) = target.to_str().and_then(Address::parse)
    {
        return vec![Place::Url(Box::new(address))];
    }
    let found = if !target.is_dir() || is_part_of_repository(target) {
        Vec::new()
    } else {
        search(target, depth)
    };
    if found.is_empty() {
        vec![Place::Named(target.to_owned())]
    } else {
        found
    }
}

/// A folder of checkouts may itself lie in a repository, such as one of dotfiles.
fn is_part_of_repository(folder: &Path) -> bool {
    is_checkout(folder) || Repository::discover(folder).is_ok_and(|repo| repo.may_hold(folder))
}

fn search(folder: &Path, depth: usize) -> Vec<Place> {
    let mut found = Vec::new();
    let mut walk = WalkDir::new(folder)
        .min_depth(1)
        .max_depth(depth)
        .sort_by_file_name()
        .into_iter();
    while let Some(entry) = walk.next() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                let path = error.path().unwrap_or(folder).to_owned();
                found.extend(error.into_io_error().map(|error| unreadable(path, error)));
                continue;
            }
        };
        if !entry.file_type().is_dir() && !entry.path_is_symlink() {
            continue;
        }
        let is_passed = NOT_SEARCHED.iter().any(|name| entry.file_name() == *name);
        let place = if is_passed {
            None
        } else {
            examine(entry.path())
        };
        // A link is followed to a checkout, but not searched.
        if (is_passed || place.is_some()) && entry.file_type().is_dir() {
            walk.skip_current_dir();
        }
        found.extend(place);
    }
    found
}

/// `None` for a folder that is known to be no checkout.
fn examine(folder: &Path) -> Option<Place> {
    if is_checkout(folder) {
        return Some(Place::Found(folder.to_owned()));
    }
    let error = folder.join(".git").symlink_metadata().err()?;
    let is_absent = matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory);
    (!is_absent).then(|| unreadable(folder.to_owned(), error))
}

fn unreadable(folder: PathBuf, error: io::Error) -> Place {
    let error = Error::reading(&folder, error);
    Place::Unreadable(folder, error)
}

/// Whether a folder looks like a repository. A damaged one must be found, to be reported.
pub(super) fn is_checkout(folder: &Path) -> bool {
    let parts_of_bare = [
        folder.join("HEAD").is_file(),
        folder.join("refs").is_dir(),
        folder.join("objects/pack").is_dir(),
    ];
    // `.git` may be a link that leads nowhere.
    folder.join(".git").symlink_metadata().is_ok()
        || parts_of_bare
            .into_iter()
            .filter(|&is_there| is_there)
            .count()
            >= 2
}

/// `None` for a bare repository, whose `HEAD` is its default branch.
pub(super) fn default_branch(repo: &Repository) -> Option<String> {
    repo.work_tree()?;
    let mut names = DEFAULT_BRANCHES.into_iter();
    names
        .find(|name| repo.find_commit(name).is_some())
        .map(str::to_owned)
}

/// Reads a list of paths and URLs, one to a line, from a file or, for `-`, from standard input.
pub fn read_list(path: &Path) -> Result<Vec<PathBuf>> {
    let text = if path == Path::new("-") {
        typed_file::read_from(path, io::stdin())?
    } else {
        typed_file::read(path)?
    };
    let mut entries = text.split(['\n', '\r']).filter_map(list_entry).peekable();
    entries.next_if(|first| is_list_header(first));
    let targets: Vec<_> = entries.map(PathBuf::from).collect();
    if targets.is_empty() {
        let cause = format!("{} lists no repository", path.display());
        return Err(Error::input(cause, "Put one path or URL on each line."));
    }
    Ok(targets)
}

/// A line without what a spreadsheet puts around it. `None` for a blank line or a comment.
fn list_entry(line: &str) -> Option<&str> {
    let entry = line
        .trim()
        .trim_end_matches([',', ';'])
        .trim_matches('"')
        .trim();
    (!entry.is_empty() && !entry.starts_with('#')).then_some(entry)
}

fn is_list_header(entry: &str) -> bool {
    LIST_HEADERS.contains(&&*typed_file::keyword(entry)) && !Path::new(entry).exists()
}
