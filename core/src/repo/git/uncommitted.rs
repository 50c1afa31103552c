//! What the index or the work tree holds that HEAD lacks.
//!
//! Git only lists the paths. The files are read here, so that no filter of the repository runs.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use bstr::{BString, ByteSlice};
use rayon::prelude::*;

use super::command::Git;
use super::commit::Commit;
use super::imagine::FileEdit;
use super::repository::Repository;
use crate::model::{Error, ObjectId, Result, limits};

/// How the modes of regular files start.
const REGULAR: &[u8] = b"100";

/// HEAD's tree, with what is not yet committed.
pub struct Uncommitted {
    pub tree: ObjectId,
    /// How many untracked files there are, if they were too many to read.
    pub unread_untracked: Option<usize>,
}

/// One path of `git diff-index --raw`.
struct Listed {
    path: BString,
    old: Option<ObjectId>,
    new: NewSide,
}

enum NewSide {
    /// Deleted, or no regular file.
    Absent,
    Stored(ObjectId),
    /// Only the work tree can tell.
    OnDisk,
}

impl Repository {
    /// What a commit would hold now. `index` stands in for the repository's own, as in a hook.
    pub fn staged(&self, head: &Commit, index: Option<&Path>) -> Result<Uncommitted> {
        let mut git = self.git_in_work_tree()?;
        if let Some(index) = index {
            git = git.env("GIT_INDEX_FILE", index);
        }
        let listed = differences(git, "--cached", head)?;
        Ok(Uncommitted {
            tree: self.imagine_tree(head.tree, &self.edits(listed)?)?,
            unread_untracked: None,
        })
    }

    /// The files as they are now. Untracked ones count, as a file may have been moved into one.
    pub fn working(&self, head: &Commit) -> Result<Uncommitted> {
        let (tracked, untracked) = rayon::join(
            || differences(self.git_without_filters()?, "--no-renames", head),
            || self.untracked(),
        );
        let mut listed = tracked?;
        let untracked = untracked?;
        let unread_untracked = Some(untracked.len()).filter(|&all| all > limits::UNTRACKED_FILES);
        if unread_untracked.is_none() {
            let small = untracked.into_iter().filter(|file| self.is_small(file));
            listed.extend(small);
        }
        Ok(Uncommitted {
            tree: self.imagine_tree(head.tree, &self.edits(listed)?)?,
            unread_untracked,
        })
    }

    fn git_in_work_tree(&self) -> Result<Git> {
        let top = self.work_tree().ok_or_else(|| {
            Error::input(
                format!("{} has no work tree", self.root().display()),
                "Name a branch, a range or a pull request to check.",
            )
        })?;
        Ok(self.git().arg("--work-tree").arg(top).arg("-C").arg(top))
    }

    /// Git compares the content of a file that is as young as the index, through its filter.
    fn git_without_filters(&self) -> Result<Git> {
        let lookup = ["config", "-z", "--name-only", "--get-regexp", r"^filter\."];
        // Git exits 1 where there is none.
        let keys = self.git().args(lookup).output().unwrap_or_default();
        let mut git = self.git_in_work_tree()?;
        for key in keys.split_str("\0").filter(|key| !key.is_empty()) {
            git = git.config(&key.to_str_lossy(), "");
        }
        Ok(git)
    }

    fn untracked(&self) -> Result<Vec<Listed>> {
        let git = self.git_in_work_tree()?;
        let listing = git
            .args(["ls-files", "-z", "--others", "--exclude-standard"])
            .output()?;
        // A nested repository is listed with a final slash.
        let paths = listing.split_str("\0");
        let files = paths.filter(|path| !path.is_empty() && !path.ends_with(b"/"));
        Ok(files
            .map(|path| Listed {
                path: path.into(),
                old: None,
                new: NewSide::OnDisk,
            })
            .collect())
    }

    fn is_small(&self, file: &Listed) -> bool {
        let metadata = fs::symlink_metadata(self.root().join(file.path.to_path_lossy()));
        metadata.is_ok_and(|metadata| metadata.len() <= limits::UNTRACKED_FILE_BYTES)
    }

    fn edits(&self, listed: Vec<Listed>) -> Result<Vec<FileEdit>> {
        let edits = listed.into_par_iter().map(|file| {
            let blob = match file.new {
                NewSide::Absent => None,
                NewSide::Stored(blob) => Some(blob),
                NewSide::OnDisk => self.read_from_disk(&file)?,
            };
            let path = file.path;
            Ok((blob != file.old).then_some(FileEdit { path, blob }))
        });
        edits.filter_map(Result::transpose).collect()
    }

    fn read_from_disk(&self, file: &Listed) -> Result<Option<ObjectId>> {
        let path = self.root().join(file.path.to_path_lossy());
        let metadata = match fs::symlink_metadata(&path) {
            Ok(metadata) if metadata.is_file() => metadata,
            Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                return Err(Error::reading(&path, error));
            }
            _ => return Ok(None),
        };
        if metadata.len() > limits::FILE_BYTES as u64 {
            return Ok(file.old);
        }
        let mut content = fs::read(&path).map_err(|error| Error::reading(&path, error))?;
        if content.contains_str("\r\n") && self.was_converted(file.old, &content) {
            content = content.replace("\r\n", "\n");
        }
        self.imagine_blob(content).map(Some)
    }

    /// Whether the checkout added the carriage returns, which would conflict with every line.
    fn was_converted(&self, stored: Option<ObjectId>, content: &[u8]) -> bool {
        let stored = stored.and_then(|blob| self.read(|reader| reader.blob(blob)).ok());
        !content.contains(&0) && stored.is_some_and(|stored| !stored.contains_str("\r\n"))
    }
}

fn differences(git: Git, flag: &str, head: &Commit) -> Result<Vec<Listed>> {
    let listing = git
        .args(["diff-index", "--raw", "-z", "--ignore-submodules=all", flag])
        .args([head.id.to_string(), "--".to_owned()])
        .output()?;
    let fields: Vec<_> = listing.split_str("\0").collect();
    let entries = fields.as_chunks().0.iter();
    Ok(entries
        .filter_map(|[header, path]| parse(header, path))
        .collect())
}

/// A header is `:MODE MODE ID ID STATUS`, with an id of zeros for content that git has not read.
fn parse(header: &[u8], path: &[u8]) -> Option<Listed> {
    let fields: Vec<_> = header.strip_prefix(b":")?.fields().collect();
    let [old_mode, new_mode, old, new, status] = fields[..] else {
        return None;
    };
    let new = match ObjectId::from_hex(new)? {
        // A conflict that is not resolved yet has no version of its own in the index.
        _ if status == b"U" => NewSide::OnDisk,
        _ if !new_mode.starts_with(REGULAR) => NewSide::Absent,
        blob if blob.as_bytes().iter().all(|&byte| byte == 0) => NewSide::OnDisk,
        blob => NewSide::Stored(blob),
    };
    Some(Listed {
        path: path.into(),
        old: ObjectId::from_hex(old).filter(|_| old_mode.starts_with(REGULAR)),
        new,
    })
}
