//! What happened in a project, in no service's terms.

use git_rework_core::model::Time;

pub const ALICE: &str = "alice";
pub const BOB: &str = "bob";
pub const CAROL: &str = "carol";
/// An account that has been deleted.
pub const GHOST: &str = "ghost";
/// An account that the service marks as a bot.
pub const ROBOT: &str = "project_77_bot_0a1b";

#[derive(Default)]
pub struct History {
    pub pulls: Vec<Pull>,
    pub issues: Vec<Issue>,
    /// How many entries a page holds.
    pub page_size: usize,
}

#[derive(Clone, Default)]
pub struct Pull {
    pub number: usize,
    pub title: String,
    pub body: String,
    pub author: &'static str,
    pub labels: Vec<String>,
    pub created_at: Time,
    pub updated_at: Time,
    pub is_draft: bool,
    pub is_abandoned: bool,
    pub head: String,
    pub commits: usize,
    /// The tip of the target branch at the last push.
    pub target: String,
    pub merge: Option<(Time, String)>,
    /// The squash that GitLab put before its merge commit.
    pub squash: Option<String>,
    /// Whether the service does not name the commit that landed.
    pub hides_merge: bool,
    pub closes: Vec<usize>,
    pub events: Vec<(Time, Event)>,
}

#[derive(Clone)]
pub enum Event {
    /// `replaced` is the head that a force-push did away with.
    Push {
        head: String,
        replaced: Option<String>,
        target: String,
    },
    Draft(bool),
    ReviewRequest(&'static str),
    /// A thread is a path and a text.
    Review {
        by: &'static str,
        verdict: Verdict,
        commit: String,
        thread: Option<(String, String)>,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    RequestChanges,
    Approve,
    Comment,
}

#[derive(Default)]
pub struct Issue {
    pub number: usize,
    pub title: String,
    pub label: String,
    pub created_at: Time,
    pub updated_at: Time,
    pub states: Vec<(Time, IssueState)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum IssueState {
    Fixed,
    Duplicate,
    /// To another project, which only GitLab shows as a close.
    Moved,
    Reopened,
}

impl History {
    pub fn pull(&self, number: usize) -> Option<&Pull> {
        self.pulls
            .binary_search_by_key(&number, |pull| pull.number)
            .ok()
            .map(|index| &self.pulls[index])
    }

    pub fn issue(&self, number: usize) -> Option<&Issue> {
        self.issues
            .binary_search_by_key(&number, |issue| issue.number)
            .ok()
            .map(|index| &self.issues[index])
    }

    /// One page of `entries`, counted from 0, and whether another follows. The second page of
    /// several comes empty.
    pub fn page<T>(&self, entries: impl IntoIterator<Item = T>, page: usize) -> (Vec<T>, bool) {
        let mut rest = entries
            .into_iter()
            .skip(page.saturating_sub(usize::from(page > 1)) * self.page_size);
        let shown = rest
            .by_ref()
            .take(if page == 1 { 0 } else { self.page_size })
            .collect();
        (shown, rest.next().is_some())
    }
}
