//! The seam between the presets. All that they do differently stands behind [`Method`].

use bstr::ByteSlice;

use super::evidence::{self, Evidence};
use super::history::{History, Node, NodeIndex};
use super::replay::Replayed;
use crate::model::{AuthorKey, Credit, PathClass, Progress, Time};
use crate::repo::config::FixWords;
use crate::repo::git::Commit;
use crate::repo::project::Project;

/// One preset's definitions.
pub trait Method: Sync {
    /// The commits that can be rows, newest first.
    fn candidates(&self, project: &Project, history: &History) -> Vec<NodeIndex>;

    /// When a commit's window starts.
    fn window_start(&self, node: &Node) -> Time;

    /// Who wrote a commit, given what the standard rules say.
    fn credit(&self, commit: &Commit, standard: Credit) -> Credit;

    fn author_key(&self, project: &Project, commit: &Commit) -> AuthorKey;

    fn fix_words(&self, project: &Project) -> FixWords;

    fn is_test_path(&self, project: &Project, path: &[u8]) -> bool;

    /// Follows the lines of `nodes`.
    fn follow<'a>(&self, ground: Ground<'a>, nodes: &[NodeIndex]) -> Box<dyn Followed + 'a>;
}

/// What a method follows lines through.
#[derive(Clone, Copy)]
pub struct Ground<'a> {
    pub project: &'a Project,
    pub history: &'a History,
    pub replayed: &'a Replayed,
    pub progress: &'a Progress,
}

/// What became of some commits' lines.
pub trait Followed: Sync {
    fn evidence(&self, node: NodeIndex) -> Evidence<'_>;
}

/// Follows counted lines from their landing, by the ledger.
pub struct Standard;

impl Method for Standard {
    fn candidates(&self, _: &Project, history: &History) -> Vec<NodeIndex> {
        history.ordinary().collect()
    }

    fn window_start(&self, node: &Node) -> Time {
        node.landed_at
    }

    fn credit(&self, _: &Commit, standard: Credit) -> Credit {
        standard
    }

    fn author_key(&self, project: &Project, commit: &Commit) -> AuthorKey {
        project.author_key(commit)
    }

    fn fix_words(&self, project: &Project) -> FixWords {
        project.config.fix_words.clone()
    }

    fn is_test_path(&self, project: &Project, path: &[u8]) -> bool {
        project.config.paths.class(&path.to_str_lossy()) == PathClass::Tests
    }

    fn follow<'a>(&self, ground: Ground<'a>, _: &[NodeIndex]) -> Box<dyn Followed + 'a> {
        Box::new(FromLedger(ground))
    }
}

/// The ledger has followed every line already.
struct FromLedger<'a>(Ground<'a>);

impl Followed for FromLedger<'_> {
    fn evidence(&self, node: NodeIndex) -> Evidence<'_> {
        evidence::from_ledger(self.0.history, self.0.replayed, node)
    }
}
