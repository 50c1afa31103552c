//! The landed commits that a proposal may take back, with what speaks for each.

use std::collections::BTreeMap;

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use crate::engine::changes::{Change, FileChange, Fingerprint, LineSort};
use crate::engine::history::NodeIndex;
use crate::engine::reverts::inverse::{self, Later, Part, Taken};
use crate::engine::reverts::suspects::Suspect;
use crate::inspect::story::{FileIndex, Touch};
use crate::model::PathClass;
use crate::repo::paths::PathRules;

/// A file is compared with what it was up to this many commits ago.
const LONGEST_ROLLBACK: usize = 16;
/// Commits that together changed fewer lines of it are undone by hand.
const LEAST_ROLLBACK_LINES: usize = 8;

/// What speaks for one landed commit's being undone.
#[derive(Default)]
pub(super) struct Lead<'a> {
    /// Its lines that the proposal removes.
    pub taken: Vec<Taken<'a>>,
    /// The proposal's files that go back to a version before it, as a stale copy does.
    pub rolled_back: Vec<usize>,
}

/// By the landed commit.
pub(super) struct Leads<'a>(pub BTreeMap<NodeIndex, Lead<'a>>);

impl<'a> Leads<'a> {
    /// `suspects` are those of the proposal, whose net change is `change`.
    pub fn of(
        change: &Change,
        later: &Later<'_>,
        suspects: &[Suspect<'a>],
        files: &FileIndex<'_>,
        paths: &PathRules,
    ) -> Self {
        let mut leads = Self(BTreeMap::new());
        for suspect in suspects {
            let lead = leads.0.entry(suspect.original).or_default();
            lead.taken.extend(suspect.taken());
        }
        for (position, file) in change.files.iter().enumerate() {
            let touches = files.following([file.old_path()]);
            let written = fingerprints(file);
            for touch in &touches {
                if lines_back(touch, &written) > 0 {
                    leads.0.entry(touch.node).or_default();
                }
            }
            // To delete a file is to mean it, and prose is often cut by the section.
            if file.new.is_some() && paths.class(&file.path().to_str_lossy()) != PathClass::Docs {
                for node in leads.rollback(later, position, &touches, &written) {
                    leads.0.entry(node).or_default().rolled_back.push(position);
                }
            }
        }
        leads
    }

    /// The longest run of a file's commits whose joint change is taken back. Alone, each would seem
    /// only to be in the way of a larger edit. A single commit is a run only if it is the last.
    fn rollback(
        &self,
        later: &Later<'_>,
        file: usize,
        touches: &[Touch<'_>],
        written: &FxHashSet<Fingerprint>,
    ) -> Vec<NodeIndex> {
        let is_hit = |touch: &Touch<'_>| {
            let undone = self.taken_in(file, touch).count() + lines_back(touch, written);
            undone > 0 && 2 * undone >= touch.file.written.len() + touch.file.removed.len()
        };
        let run = touches.iter().skip_while(|touch| !is_hit(touch));
        let run =
            run.take_while(|touch| touch.file.old.is_some() && touch.renamed_from().is_none());
        let mut joint = Change::default();
        let mut taken = Vec::new();
        let mut hit = Vec::new();
        let mut longest = 0;
        for touch in run.take(LONGEST_ROLLBACK) {
            match joint.files.first_mut() {
                Some(net) => {
                    net.written.extend(&touch.file.written);
                    net.removed.extend(&touch.file.removed);
                }
                None => joint.files.push(touch.file.clone()),
            }
            taken.extend(self.taken_in(file, touch));
            if is_hit(touch) {
                hit.push(touch.node);
                let size = inverse::size(&joint);
                let undoing = later.undoing(&joint, size, &taken);
                if (hit.len() > 1 || touch.node == touches[0].node)
                    && size >= LEAST_ROLLBACK_LINES
                    && undoing.parts.iter().any(Part::is_taken_back)
                {
                    longest = hit.len();
                }
            }
        }
        hit.truncate(longest);
        hit
    }

    fn taken_in(&self, file: usize, touch: &Touch<'_>) -> impl Iterator<Item = Taken<'a>> {
        let lead = self.0.get(&touch.node).into_iter();
        let taken = lead.flat_map(|lead| &lead.taken).copied();
        taken.filter(move |line| line.file == file && line.written_in == touch.file.path())
    }
}

fn fingerprints(file: &FileChange) -> FxHashSet<Fingerprint> {
    let telling = file
        .written
        .iter()
        .filter(|line| line.sort != LineSort::Punctuation);
    telling.map(|line| line.fingerprint).collect()
}

/// How many of the lines that a commit removed are among those `written` now.
fn lines_back(touch: &Touch<'_>, written: &FxHashSet<Fingerprint>) -> usize {
    let removed = touch.file.removed.iter();
    removed
        .filter(|line| written.contains(&line.fingerprint))
        .count()
}
