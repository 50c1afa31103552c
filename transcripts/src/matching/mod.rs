//! Finds which edit wrote each line that landed.
//!
//! [`candidates`] narrows the search by file and time, for all commits side by side, and [`landed`]
//! hashes their lines. [`assign`] then goes through the commits in order, because a line that was
//! written once lands once.

mod assign;
mod candidates;
mod landed;

use git_rework_core::engine::history::NodeIndex;
use git_rework_core::pipeline::Annotated;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use self::assign::Assigner;
pub(crate) use self::candidates::EditId;
use self::candidates::EditIndex;
use crate::checkouts::Checkouts;
use crate::conversation::Conversation;
use crate::hashing::HashKey;

/// How many commits' lines are held in memory at once.
const COMMITS_AT_ONCE: usize = 256;

/// Lines of one file of one commit that one edit wrote.
pub(crate) struct EditMatch<'a> {
    pub node: NodeIndex,
    pub path: String,
    pub edit: EditId,
    /// The top of the work tree in which the edit was made, unless the file has moved since.
    pub top: Option<&'a str>,
    /// Counted from 0, in order.
    pub lines: Vec<u32>,
}

/// What the matching found.
#[derive(Default)]
pub(crate) struct Matches<'a> {
    pub found: Vec<EditMatch<'a>>,
    /// How many of an edit's lines could never count: they were in the file already, were only
    /// moved there, or went to a file whose lines are not counted.
    pub not_new: FxHashMap<EditId, usize>,
}

/// `at_home` holds the positions of the conversations that are known to belong to the repository.
pub(crate) fn find<'a>(
    subject: &Annotated<'_>,
    conversations: &[Conversation<'a>],
    at_home: &FxHashSet<usize>,
    checkouts: &Checkouts<'_>,
    key: &HashKey,
) -> Matches<'a> {
    let index = EditIndex::new(subject, conversations, at_home, checkouts, key);
    let mut nodes: Vec<_> = subject.history.ordinary().collect();
    nodes.reverse();
    let mut assigner = Assigner::default();
    for batch in nodes.chunks(COMMITS_AT_ONCE) {
        let commits: Vec<_> = batch
            .par_iter()
            .map(|&node| index.candidates(node))
            .collect();
        for commit in &commits {
            assigner.assign(commit);
        }
    }
    assigner.matches
}
