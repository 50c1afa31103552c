//! Which paths are counted: by the config, then by attributes, then by well-known names.

use bstr::{BString, ByteSlice};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::names::NamedFile;
use super::parts::PathParts;
use super::rules::PathRules;
use crate::model::ObjectId;
use crate::repo::git::{Attributes, Repository};

/// Neighbouring paths go to one thread, which then reads their folders once.
const PATHS_PER_TASK: usize = 512;

/// How the files at a path are treated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PathStanding {
    /// No line written there counts.
    pub is_skipped: bool,
    /// `linguist-generated` is unset, so a file counts whatever its header says.
    pub is_vouched_for: bool,
    /// Counted lines have come to stand there, so its files are diffed even if they do not count.
    pub is_followed: bool,
}

impl PathStanding {
    pub fn skipped_if(is_skipped: bool) -> Self {
        Self {
            is_skipped,
            ..Self::default()
        }
    }

    /// Whether its files need not be diffed.
    pub fn is_passed_over(self) -> bool {
        self.is_skipped && !self.is_followed
    }
}

/// The standing of each path that has been asked about.
pub type Standings = FxHashMap<BString, PathStanding>;

/// Decides the standing of paths, under the attributes of one tree.
pub struct SkippedPaths<'a> {
    repo: &'a Repository,
    rules: &'a PathRules,
    tip_tree: ObjectId,
    decided: Standings,
    unreadable_attributes: FxHashSet<ObjectId>,
}

impl<'a> SkippedPaths<'a> {
    pub fn new(repo: &'a Repository, tip_tree: ObjectId, rules: &'a PathRules) -> Self {
        Self {
            repo,
            rules,
            tip_tree,
            decided: Standings::default(),
            unreadable_attributes: FxHashSet::default(),
        }
    }

    /// The standings of these paths, and of all earlier ones. New ones are decided on all cores.
    pub fn among<'p>(&mut self, paths: impl Iterator<Item = &'p BString>) -> &Standings {
        let new: FxHashSet<_> = paths
            .filter(|&path| !self.decided.contains_key(path))
            .collect();
        let mut new = Vec::from_iter(new);
        new.par_sort_unstable();
        let tasks = new.par_chunks(PATHS_PER_TASK);
        let results: Vec<_> = tasks.map(|paths| self.decide_all(paths)).collect();
        for (decided, unreadable) in results {
            self.decided.extend(decided);
            self.unreadable_attributes.extend(unreadable);
        }
        &self.decided
    }

    /// The standings of all paths that have been asked about.
    pub(crate) fn decided(&self) -> &Standings {
        &self.decided
    }

    /// Follows a path that has been asked about. False if it was followed already.
    pub(crate) fn follow(&mut self, path: &BString) -> bool {
        let standing = self.decided.get_mut(path);
        standing.is_some_and(|standing| !std::mem::replace(&mut standing.is_followed, true))
    }

    /// How many `.gitattributes` files could not be read.
    pub fn unreadable_attributes(&self) -> usize {
        self.unreadable_attributes.len()
    }

    /// Also gives the `.gitattributes` files that could not be read.
    fn decide_all(&self, paths: &[&BString]) -> (Vec<(BString, PathStanding)>, Vec<ObjectId>) {
        let mut attributes = Attributes::of(self.tip_tree);
        let mut decided = Vec::with_capacity(paths.len());
        for &path in paths {
            decided.push((path.clone(), self.decide(&mut attributes, path)));
        }
        (decided, attributes.unreadable)
    }

    fn decide(&self, attributes: &mut Attributes, path: &[u8]) -> PathStanding {
        let cased = path.to_str_lossy();
        if self.rules.leaves_out(&cased) {
            return PathStanding::skipped_if(true);
        }
        let marks = self.repo.read(|reader| attributes.marks(reader, path));
        let lower = cased.to_ascii_lowercase();
        let file = NamedFile {
            cased: &cased,
            lower: PathParts::of(&lower),
        };
        let is_vouched_for = marks.generated == Some(false);
        let is_skipped = file.is_binary()
            || marks
                .vendored
                .unwrap_or_else(|| !is_vouched_for && file.is_vendored())
            || marks.generated.unwrap_or_else(|| file.is_generated());
        PathStanding {
            is_skipped,
            is_vouched_for,
            is_followed: false,
        }
    }
}
