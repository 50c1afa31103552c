//! A revision taken against its own merge base.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;

use bstr::{BString, ByteSlice};
use git_rework_core::engine::changes::{self, Change, Content, FileChange, Request, Side};
use git_rework_core::model::{ObjectId, Progress};
use git_rework_core::repo::config::Config;
use git_rework_core::repo::git::{Bytes, Delta, Repository, Unreadable};
use git_rework_core::repo::paths::Globs;
use git_rework_core::repo::paths::skip::SkippedPaths;
use git_rework_core::repo::text;
use rustc_hash::{FxBuildHasher, FxHashSet};

/// What a head has beyond a base.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct CommitRange {
    pub base: ObjectId,
    pub head: ObjectId,
}

/// Diffs revisions with the engine. Its errors say why a revision cannot be had.
pub(crate) struct Differ<'a> {
    repo: &'a Repository,
    skipped: SkippedPaths<'a>,
    migrations: &'a Globs,
}

pub(super) struct Patch {
    tree: ObjectId,
    /// The meaningful lines that it adds to each file, counted from 0.
    written: BTreeMap<BString, Vec<u32>>,
    effects: BTreeMap<BString, FileEffect>,
    pub excluded: BTreeSet<String>,
}

/// What a patch does to one file.
#[derive(Clone, Copy)]
struct FileEffect {
    old: Option<ObjectId>,
    new: Option<ObjectId>,
    /// A hash of the lines that it adds and drops, wherever they are. `None` if it is not diffed.
    lines: Option<u64>,
}

impl FileEffect {
    fn of(file: &FileChange) -> Self {
        let added: Vec<_> = file.written.iter().map(|line| line.fingerprint).collect();
        let dropped: Vec<_> = file.removed.iter().map(|line| line.fingerprint).collect();
        let moved: u32 = file.moved_in.iter().map(|block| block.length).sum();
        let mut sides = file.old.iter().chain(&file.new);
        let is_diffed = sides.all(|side| side.content == Content::Counted);
        Self {
            old: file.old.as_ref().map(|side| side.blob),
            new: file.new.as_ref().map(|side| side.blob),
            lines: is_diffed.then(|| FxBuildHasher.hash_one((added, dropped, moved))),
        }
    }

    /// On a file that the target has changed meanwhile, the same patch gives another result.
    fn is_like(&self, other: &Self) -> bool {
        self.new == other.new
            || (self.old != other.old && self.lines.is_some() && self.lines == other.lines)
    }
}

impl Patch {
    /// Each path with its number of meaningful lines.
    pub fn counts(&self) -> Vec<(String, u32)> {
        self.written
            .iter()
            .map(|(path, lines)| (path.to_string(), lines.len() as u32))
            .collect()
    }

    pub fn wrote(&self, path: &BString, line: u32) -> bool {
        self.written
            .get(path)
            .is_some_and(|lines| lines.binary_search(&line).is_ok())
    }

    pub fn files_changed_since(&self, earlier: &Self) -> Vec<String> {
        let mut paths = self.paths_with(earlier);
        paths.retain(
            |&path| match (self.effects.get(path), earlier.effects.get(path)) {
                (Some(now), Some(before)) => !now.is_like(before),
                _ => true,
            },
        );
        paths.into_iter().map(BString::to_string).collect()
    }

    /// The paths that either of two patches touches.
    fn paths_with<'a>(&'a self, other: &'a Self) -> BTreeSet<&'a BString> {
        self.effects.keys().chain(other.effects.keys()).collect()
    }
}

impl<'a> Differ<'a> {
    /// The attributes in `tip_tree` say which files count.
    pub fn new(repo: &'a Repository, tip_tree: ObjectId, config: &'a Config) -> Self {
        Self {
            repo,
            skipped: SkippedPaths::new(repo, tip_tree, &config.paths),
            migrations: &config.audit.migrations,
        }
    }

    pub(super) fn patch(&mut self, range: CommitRange) -> Result<Patch, String> {
        let base_tree = self.tree_of(range.base)?;
        let tree = self.tree_of(range.head)?;
        let change = self.change(
            self.repo
                .read(|reader| reader.deltas(Some(base_tree), tree)),
        )?;
        let mut patch = Patch {
            tree,
            written: BTreeMap::new(),
            effects: BTreeMap::new(),
            excluded: BTreeSet::new(),
        };
        for file in &change.files {
            let effect = FileEffect::of(file);
            patch.effects.insert(file.old_path().clone(), effect);
            patch.effects.insert(file.path().clone(), effect);
            if file
                .new
                .as_ref()
                .or(file.old.as_ref())
                .is_some_and(|side| self.is_excluded(side))
            {
                patch.excluded.insert(file.path().to_string());
            } else if !file.written.is_empty() {
                let lines = file.written.iter().map(|written| written.line).collect();
                patch.written.insert(file.path().clone(), lines);
            }
        }
        Ok(patch)
    }

    /// The change from one revision to another, in only the files that either of them touches.
    pub(super) fn between(&mut self, old: &Patch, new: &Patch) -> Result<Change, String> {
        let paths = old.paths_with(new);
        let folders: FxHashSet<&[u8]> = paths
            .iter()
            .flat_map(|path| path.find_iter("/").map(|slash| &path[..=slash]))
            .collect();
        let mut deltas = self.repo.read(|reader| {
            reader.deltas_under(Some(old.tree), new.tree, &|folder| folders.contains(folder))
        });
        if let Ok(deltas) = &mut deltas {
            deltas.retain(|delta| paths.contains(&delta.path));
        }
        self.change(deltas)
    }

    pub(super) fn content(&self, side: &Side) -> Result<Bytes, String> {
        self.repo
            .read(|reader| text::read(reader, &side.path, side.blob))
            .map_err(|why| why.to_string())
    }

    fn tree_of(&self, id: ObjectId) -> Result<ObjectId, String> {
        let commit = self.repo.read(|reader| reader.commit(id));
        commit
            .map(|commit| commit.tree)
            .map_err(|why| why.to_string())
    }

    fn change(&mut self, deltas: Result<Vec<Delta>, Unreadable>) -> Result<Change, String> {
        let requests = vec![Request {
            deltas,
            edits: changes::Edits::Judged,
        }];
        let mut changes =
            changes::compute(self.repo, &mut self.skipped, requests, &Progress::default());
        let change = changes.pop().expect("a request gives a change");
        change.gap().map_or(Ok(change), Err)
    }

    fn is_excluded(&self, side: &Side) -> bool {
        side.content != Content::Counted || self.migrations.matches(&side.path.to_str_lossy())
    }
}
