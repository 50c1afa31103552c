//! The lines of an undo in each file, where they stand, and the command that restores them.

use bstr::{BString, ByteSlice};
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::proposal::Proposal;
use crate::engine::changes::{Change, FileChange, LineSort, Side};
use crate::engine::diff::Differ;
use crate::engine::explain::excerpt::{Quoted, solid_lines};
use crate::engine::reverts::inverse::Part;
use crate::model::words::shell_word;
use crate::model::{ObjectId, PathClass};
use crate::repo::git::{Commit, Reader};
use crate::repo::project::Project;
use crate::repo::text;

/// So many lines do not come back together by chance.
const LINES_OF_A_BLOCK: usize = 5;
/// Lines such as `return err` are written anew all the time.
const TELLING_LETTERS: usize = 24;

/// What a merge would take back of one commit in one file.
#[derive(Clone, Debug, Serialize)]
pub struct UndoneFile {
    /// As the merge would leave it.
    pub path: String,
    pub is_test: bool,
    /// Whether the merge deletes the whole file.
    pub is_deleted: bool,
    /// Where it happens in the branch's own version, from 1. `None` if that has no such line.
    pub line: Option<u32>,
    /// The commit's lines that go, numbered as in the target.
    pub removed: Vec<Quoted>,
    /// The lines that the commit had removed and that come back, numbered as in the merge.
    pub restored: Vec<Quoted>,
    /// A command that brings the work back, for the top of a work tree that has the branch.
    pub restore: String,
    #[serde(skip)]
    pub(super) old_path: BString,
}

impl UndoneFile {
    pub fn lines(&self) -> usize {
        self.removed.len() + self.restored.len()
    }
}

/// Quotes what a proposal takes back of one landed commit.
pub(super) struct Quoter<'a> {
    pub project: &'a Project,
    pub proposal: &'a Proposal,
    /// The proposal's net change.
    pub later: &'a Change,
    pub original: &'a Commit,
    pub earlier: &'a Change,
}

impl Quoter<'_> {
    /// `None` if the part has no line to show.
    pub fn file(&self, reader: &mut Reader, part: &Part) -> Option<UndoneFile> {
        let file = &self.later.files[part.file];
        let back = self.lines_back(file, &part.lines);
        let restored = quoted(reader, &file.new, &back);
        if part.lines.is_empty() && !is_telling(&restored) {
            return None;
        }
        let first_hunk = part.lines.first().and_then(|&line| file.hunk_of(line));
        let place = first_hunk.map(|hunk| hunk.new.start);
        let place = place.into_iter().chain(back.first().copied()).min()?;
        let path = file.path().to_string();
        Some(UndoneFile {
            is_test: self.project.config.paths.class(&path) == PathClass::Tests,
            line: self.line_in_branch(reader, file, place),
            removed: quoted(reader, &file.old, &part.lines),
            restored,
            is_deleted: file.new.is_none(),
            restore: self.restore_command(file),
            old_path: file.old_path().clone(),
            path,
        })
    }

    /// The original's change to the file that `file` starts from, unless that was renamed since.
    fn counterpart(&self, file: &FileChange) -> Option<&FileChange> {
        let mut files = self.earlier.files.iter();
        files.find(|earlier| earlier.path() == file.old_path())
    }

    /// The numbers, from 0, of the lines that `file` writes and the original had removed. They
    /// stand where its own lines go, which are `gone`, or else make up much of their hunk.
    fn lines_back(&self, file: &FileChange, gone: &[u32]) -> Vec<u32> {
        let counterpart = self.counterpart(file).map(std::slice::from_ref);
        let removed = counterpart.unwrap_or(&self.earlier.files).iter();
        let dropped: FxHashSet<_> = removed
            .flat_map(|earlier| &earlier.removed)
            .filter(|line| line.sort != LineSort::Punctuation)
            .map(|line| line.fingerprint)
            .collect();
        let mut lines = Vec::new();
        for hunk in &file.hunks {
            let written = file.written_in(hunk);
            let back = written
                .iter()
                .filter(|line| dropped.contains(&line.fingerprint));
            let first_gone = gone.get(gone.partition_point(|&line| line < hunk.old.start));
            let is_in_place = first_gone.is_some_and(|line| hunk.old.contains(line));
            let code = back
                .clone()
                .filter(|line| line.sort == LineSort::Code)
                .count();
            if is_in_place || code >= LINES_OF_A_BLOCK || 3 * code >= written.len() {
                lines.extend(back.map(|line| line.line));
            }
        }
        lines
    }

    /// A branch that is behind has its lines elsewhere than the merge does.
    fn line_in_branch(&self, reader: &mut Reader, file: &FileChange, line: u32) -> Option<u32> {
        let merged = file.new.as_ref()?;
        if text::is_notebook(&merged.path) {
            return None;
        }
        let head = self.proposal.branch.head.tree;
        let own = reader.file_at(head, &merged.path).ok()??;
        let mut differ = Differ::default();
        let merged = differ.text(text::read(reader, &merged.path, merged.blob).ok()?, None);
        let own = differ.text(text::read(reader, file.path(), own).ok()?, Some(&merged));
        let hunks = differ.exact(&merged, &own);
        let before = hunks.iter().rfind(|hunk| hunk.old.start <= line);
        let line = before.map_or(line, |hunk| {
            hunk.new.end + line.saturating_sub(hunk.old.end)
        });
        Some(own.len().min(line + 1)).filter(|&line| line > 0)
    }

    fn restore_command(&self, file: &FileChange) -> String {
        let path = shell_word(&file.old_path().to_str_lossy());
        let target = unambiguous(self.proposal.target.id);
        if file.new.is_none() {
            return format!("git restore --source={target} -- {path}");
        }
        // A patch needs its file under the name that it had then.
        if self.counterpart(file).is_none() || file.path() != file.old_path() {
            let new_path = shell_word(&file.path().to_str_lossy());
            return format!("git diff -R {target} -- {path} {new_path}");
        }
        let id = unambiguous(self.original.id);
        let apply = format!("git diff-tree -p {id} -- {path} | git apply --3way");
        if self.proposal.branch.is_committed {
            apply
        } else {
            format!("git add -- {path} && {apply}")
        }
    }
}

fn is_telling(lines: &[Quoted]) -> bool {
    let distinct: FxHashSet<_> = lines.iter().map(|line| line.text.trim()).collect();
    let characters = distinct.into_iter().flat_map(str::chars);
    characters.filter(|c| c.is_alphanumeric()).count() >= TELLING_LETTERS
}

/// Enough digits for the largest repositories.
fn unambiguous(id: ObjectId) -> String {
    id.to_string()[..12].to_owned()
}

/// The lines of a file's side with these `numbers`, which are sorted and count from 0.
fn quoted(reader: &mut Reader, side: &Option<Side>, numbers: &[u32]) -> Vec<Quoted> {
    let (Some(side), Some(&first), Some(&last)) = (side, numbers.first(), numbers.last()) else {
        return Vec::new();
    };
    let path = side.path.to_str_lossy();
    let mut lines = solid_lines(reader, &path, side.blob, &(first..last + 1)).unwrap_or_default();
    lines.retain(|quoted| numbers.binary_search(&(quoted.line - 1)).is_ok());
    lines
}
