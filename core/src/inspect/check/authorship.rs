//! Which of a branch's commits undid some work.

use bstr::{BString, ByteSlice};
use rustc_hash::FxHashSet;

use super::quote::UndoneFile;
use crate::engine::diff;
use crate::model::ObjectId;
use crate::repo::git::{Commit, Reader, Repository};
use crate::repo::text;

/// The commit of a branch that takes most of these lines back. Of equals it is the first, as each
/// later merge of the target seems to drop them again.
pub(super) fn undoer<'a>(
    repo: &Repository,
    commits: &'a [Commit],
    files: &[UndoneFile],
) -> Option<&'a Commit> {
    if let [only] = commits {
        return Some(only);
    }
    let shares = repo.read(|reader| {
        let mut shares = vec![0; commits.len()];
        for (commit, share) in commits.iter().zip(&mut shares) {
            for file in files {
                *share += lines_undone(reader, commit, file).unwrap_or(0);
            }
        }
        shares
    });
    let most = *shares.iter().max().filter(|&&most| most > 0)?;
    let position = shares.iter().position(|&share| 2 * share > most)?;
    Some(&commits[position])
}

/// Against the parent from which it takes most.
fn lines_undone(reader: &mut Reader, commit: &Commit, file: &UndoneFile) -> Option<usize> {
    let after = version(reader, commit.tree, file);
    let mut most = 0;
    for &parent in &commit.parents {
        let tree = reader.commit(parent).ok()?.tree;
        let before = version(reader, tree, file);
        if before == after {
            continue;
        }
        // Whoever deletes a file means to be rid of what is added to it later, too.
        if after.is_none() {
            return Some(file.lines());
        }
        let [before, after] = [before, after].map(|blob| lines_of(reader, &file.old_path, blob));
        let gone = file.removed.iter().map(|line| line.text.trim());
        let back = file.restored.iter().map(|line| line.text.trim());
        let gone = gone.filter(|&line| before.contains(line) && !after.contains(line));
        let back = back.filter(|&line| !before.contains(line) && after.contains(line));
        most = most.max(gone.count() + back.count());
    }
    Some(most)
}

fn version(reader: &mut Reader, tree: ObjectId, file: &UndoneFile) -> Option<ObjectId> {
    let mut paths = [file.path.as_bytes(), &file.old_path].into_iter();
    paths.find_map(|path| reader.file_at(tree, path).ok().flatten())
}

fn lines_of(reader: &mut Reader, path: &BString, blob: Option<ObjectId>) -> FxHashSet<String> {
    let content = blob.and_then(|blob| text::read(reader, path, blob).ok());
    let content = content.unwrap_or_default();
    diff::lines(&content)
        .map(|line| line.to_str_lossy().trim().to_owned())
        .collect()
}
