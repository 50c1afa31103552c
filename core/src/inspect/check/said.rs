//! Whether a message on a branch owns up to undoing some work.
//!
//! A report asks less, as it accuses a commit that has landed. Here, one "remove" in a title must
//! not excuse all that a stale file drops.

use super::quote::UndoneFile;
use crate::engine::history::{History, NodeIndex, landed_request};
use crate::engine::messages::{Topic, commit_ids, request_numbers, title};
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
        let mut naming = self
            .commits
            .iter()
            .filter(|commit| self.is_named_by(commit));
        naming.any(|commit| {
            let message = commit.message.to_lowercase();
            TAKING_BACK.iter().any(|stem| message.contains(stem))
        })
    }

    /// Any commit may name it. Looser words count only from the `undoer`, and from the commits that
    /// speak for the whole branch. `is_main_work` tells that the branch does little else.
    pub fn owns_up(
        &self,
        undoer: Option<&Commit>,
        files: &[UndoneFile],
        is_main_work: bool,
    ) -> bool {
        if self.commits.iter().any(|commit| self.is_named_by(commit)) {
            return true;
        }
        // What a branch is for says nothing of what a merge into it drops.
        if undoer.is_some_and(|undoer| undoer.is_merge) {
            return false;
        }
        let is_deliberate = is_main_work
            || files.iter().all(|file| file.is_deleted)
            || undoer
                .is_some_and(|it| is_titled_revert(&it.message) || is_titled_reland(&it.message));
        let first = self.commits.iter().find(|commit| !commit.is_merge);
        let landing = self
            .commits
            .last()
            .filter(|last| landed_request(last).is_some());
        let mut speakers = [undoer, first, landing].into_iter().flatten();
        speakers.any(|speaker| {
            owns_up(&speaker.message, self.original, self.request)
                && (is_deliberate || self.is_the_topic_of(speaker, files))
        })
    }

    fn is_named_by(&self, speaker: &Commit) -> bool {
        let id = self.original.id.to_string();
        commit_ids(&speaker.message).any(|digits| id.starts_with(digits))
            || request_numbers(&speaker.message).any(|number| Some(number) == self.request)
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

/// That of its title, without a prefix such as `fix(http):`, which many commits share.
fn topic(commit: &Commit) -> Topic {
    let title = title(&commit.message);
    let prefixed = title
        .split_once(": ")
        .filter(|(prefix, _)| !prefix.contains(' '));
    Topic::of(prefixed.map_or(title, |(_, rest)| rest))
}
