//! Whether a message on a branch owns up to undoing some work.
//!
//! A report asks less, as it accuses a commit that has landed. Here, one "remove" in a title must
//! not excuse all that a stale file drops.

use super::quote::UndoneFile;
use crate::engine::history::{History, NodeIndex, landed_request};
use crate::engine::messages::{Mentions, Topic, title};
use crate::engine::reverts::explicit::{is_titled_reland, is_titled_revert, owns_up};
use crate::repo::git::Commit;

/// A text that repeats this much of a title is about the same thing.
const SAME_TOPIC: f64 = 1.0 / 3.0;
const TAKING_BACK: [&str; 6] = [
    "revert",
    "undo",
    "restor",
    "roll back",
    "back out",
    "withdraw",
];
const REMOVING: [&str; 5] = ["remov", "delet", "drop", "disabl", "replac"];

/// What a branch does to one landed commit.
pub(super) struct Deed<'a> {
    pub undoer: Option<&'a Commit>,
    pub files: &'a [UndoneFile],
    pub is_of_a_fix: bool,
    /// Whether the branch does little else.
    pub is_main_work: bool,
}

impl Deed<'_> {
    fn only_deletes_files(&self) -> bool {
        self.files.iter().all(|file| file.is_deleted)
    }

    /// Whether it can hardly have happened unseen.
    fn is_deliberate(&self) -> bool {
        let message = self.undoer.map_or("", |undoer| &undoer.message);
        self.is_main_work
            || self.only_deletes_files()
            || is_titled_revert(message)
            || is_titled_reland(message)
    }
}

/// What a branch's messages say of one landed commit.
pub(super) struct Testimony<'a> {
    commits: &'a [Commit],
    original: &'a Commit,
    /// The pull request that landed it.
    request: Option<u32>,
}

impl<'a> Testimony<'a> {
    pub fn of(history: &'a History, original: NodeIndex, commits: &'a [Commit]) -> Self {
        let node = &history.nodes[original];
        Self {
            commits,
            original: &node.commit,
            request: landed_request(&history.nodes[node.landing].commit),
        }
    }

    /// Whether one message both names the commit and speaks of taking something back.
    pub fn announces_an_undo(&self) -> bool {
        let mut commits = self.commits.iter();
        commits.any(|commit| self.is_named_by(commit) && has_any(commit, &TAKING_BACK))
    }

    /// Any commit may name it. Looser words count only from the commit that does it, and from those
    /// that speak for the whole branch.
    pub fn owns_up(&self, deed: &Deed<'_>) -> bool {
        if self.commits.iter().any(|commit| self.is_named_by(commit)) {
            return true;
        }
        // What a branch is for says nothing of what a merge into it drops.
        if deed.undoer.is_some_and(|undoer| undoer.is_merge) {
            return false;
        }
        if deed.only_deletes_files() && deed.undoer.is_some_and(|it| has_any(it, &REMOVING)) {
            return true;
        }
        let first = self.commits.iter().find(|commit| !commit.is_merge);
        let landing = self
            .commits
            .last()
            .filter(|last| landed_request(last).is_some());
        let mut speakers = [deed.undoer, first, landing].into_iter().flatten();
        speakers.any(|speaker| {
            owns_up(&speaker.message, self.original, self.request)
                && (deed.is_deliberate() || self.is_the_topic_of(speaker, deed.files))
                // Whoever works on the same thing is the likeliest to lose its fix.
                && (!deed.is_of_a_fix || has_any(speaker, &TAKING_BACK) || has_any(speaker, &REMOVING))
        })
    }

    fn is_named_by(&self, speaker: &Commit) -> bool {
        Mentions::of(&speaker.message).names(self.original.id, self.request)
    }

    fn is_the_topic_of(&self, speaker: &Commit, files: &[UndoneFile]) -> bool {
        let lines = files
            .iter()
            .flat_map(|file| file.removed.iter().chain(&file.restored));
        let lines: Vec<_> = lines.map(|line| line.text.as_str()).collect();
        topic(self.original).share_in(&Topic::of(&speaker.message)) >= SAME_TOPIC
            || topic(speaker).share_in(&Topic::of(&lines.join("\n"))) >= SAME_TOPIC
    }
}

fn has_any(commit: &Commit, stems: &[&str]) -> bool {
    let message = commit.message.to_lowercase();
    stems.iter().any(|stem| message.contains(stem))
}

/// That of its title, without a prefix such as `fix(http):`, which many commits share.
fn topic(commit: &Commit) -> Topic {
    let title = title(&commit.message);
    let prefixed = title
        .split_once(": ")
        .filter(|(prefix, _)| !prefix.contains(' '));
    Topic::of(prefixed.map_or(title, |(_, rest)| rest))
}
