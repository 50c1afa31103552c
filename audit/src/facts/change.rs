//! A pull or merge request, with its pushes and reviews.

use git_rework_core::model::{ObjectId, Time};
use serde::{Deserialize, Serialize};

use super::unite::{fill, unite, unite_by};

/// An account on a service.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Person {
    pub login: String,
    pub is_bot: bool,
    /// Only where a commit's author stands in for the account.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub address: String,
}

impl Person {
    pub fn new(login: String, is_bot: bool) -> Self {
        Self {
            login,
            is_bot,
            address: String::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum ChangeState {
    #[default]
    Open,
    Merged,
    Abandoned,
}

/// Which pushes a service still knows of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum PushLog {
    #[default]
    Complete,
    /// Every force-push, and no plain one.
    ForcedOnly,
    /// Those since the last force-push, and whatever an earlier sync saw.
    Erased,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Push {
    /// For the commits that opened the change, the moment of its opening.
    pub at: Time,
    pub head: Option<ObjectId>,
    pub is_forced: bool,
    /// The head that a force-push replaced.
    pub before: Option<ObjectId>,
}

impl Push {
    pub fn plain(at: Time, head: Option<ObjectId>) -> Self {
        Self {
            at,
            head,
            is_forced: false,
            before: None,
        }
    }

    fn is_twin(&self, known: &Self) -> bool {
        self.at == known.at && (self.head == known.head || self.head.is_none())
    }

    fn fill_in(&mut self, known: &Self) {
        fill(&mut self.head, &known.head);
        fill(&mut self.before, &known.before);
    }
}

/// A change was marked as a draft, or as ready.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct DraftSwitch {
    pub at: Time,
    pub to_draft: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum ReviewVerdict {
    ChangesRequested,
    Approved,
    Commented,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Review {
    pub id: String,
    pub at: Time,
    /// `None` for a deleted account.
    pub by: Option<Person>,
    pub verdict: ReviewVerdict,
    pub commit: Option<ObjectId>,
    pub text: String,
}

impl Review {
    fn fill_in(&mut self, known: &Self) {
        fill(&mut self.commit, &known.commit);
        fill(&mut self.by, &known.by);
    }
}

/// The comment that opened a thread.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Thread {
    pub id: String,
    pub at: Time,
    pub by: Option<Person>,
    pub path: String,
    pub commit: Option<ObjectId>,
    pub in_approval: bool,
    pub text: String,
}

impl Thread {
    fn fill_in(&mut self, known: &Self) {
        fill(&mut self.commit, &known.commit);
        fill(&mut self.by, &known.by);
    }
}

/// A pull or merge request.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct ChangeRequest {
    pub id: String,
    /// What the service is asked for it by.
    pub handle: String,
    pub title: String,
    pub body: String,
    pub state: ChangeState,
    pub author: Option<Person>,
    pub labels: Vec<String>,
    pub branch: String,
    /// Branches that it was aimed at before, as in a stack of changes.
    pub former_targets: Vec<String>,
    pub created_at: Time,
    pub updated_at: Time,
    pub merged_at: Option<Time>,
    pub head: Option<ObjectId>,
    pub merge: Option<ObjectId>,
    /// Commits of the target branch from before the merge. None is taken for a merge base.
    pub target_commits: Vec<ObjectId>,
    /// Tips of the target branch that were force-pushed away. Their commits are not the change's.
    #[serde(default)]
    pub replaced_targets: Vec<ObjectId>,
    pub is_draft: bool,
    pub draft_switches: Vec<DraftSwitch>,
    /// When a person or a team was asked for a review.
    #[serde(default)]
    pub review_requests: Vec<Time>,
    pub push_log: PushLog,
    pub pushes: Vec<Push>,
    pub reviews: Vec<Review>,
    pub threads: Vec<Thread>,
    pub closes: Vec<String>,
    /// Why a part of it could not be read.
    pub gap: Option<String>,
}

impl ChangeRequest {
    /// When it was merged. Old GitLab servers did not record that.
    pub fn merge_time(&self) -> Time {
        self.merged_at.unwrap_or(self.updated_at)
    }

    pub fn opened_as_draft(&self) -> bool {
        self.draft_switches
            .first()
            .map_or(self.is_draft, |first| !first.to_draft)
    }

    /// Whether it is no draft, or one whose review was requested since it became one.
    pub fn is_reviewable_at(&self, moment: Time) -> bool {
        let last_switch = self
            .draft_switches
            .iter()
            .rfind(|switch| switch.at <= moment);
        if !last_switch.map_or(self.opened_as_draft(), |switch| switch.to_draft) {
            return true;
        }
        let draft_since = last_switch.map(|switch| switch.at);
        self.review_requests
            .iter()
            .any(|&at| draft_since < Some(at) && at <= moment)
    }

    /// When it could first be reviewed. Some agents request a review but cannot mark a draft ready.
    pub fn ready_at(&self) -> Time {
        if !self.opened_as_draft() {
            return self.created_at;
        }
        let marked = self
            .draft_switches
            .first()
            .map_or(self.merge_time(), |ready| ready.at);
        let requested = self.review_requests.first().copied().unwrap_or(marked);
        marked.min(requested).max(self.created_at)
    }

    /// Each commit that was ever seen as its head.
    pub fn heads(&self) -> impl Iterator<Item = ObjectId> {
        let pushed = self.pushes.iter().flat_map(|push| [push.before, push.head]);
        let reviewed = self.reviews.iter().map(|review| review.commit);
        let discussed = self.threads.iter().map(|thread| thread.commit);
        pushed
            .chain(reviewed)
            .chain(discussed)
            .chain([self.head])
            .flatten()
    }

    /// Each commit that its target branch is known to have had before the merge.
    pub fn targets(&self) -> impl Iterator<Item = ObjectId> {
        self.target_commits
            .iter()
            .chain(&self.replaced_targets)
            .copied()
    }

    /// Every commit that it names.
    pub fn commits(&self) -> impl Iterator<Item = ObjectId> {
        self.heads().chain(self.merge).chain(self.targets())
    }

    /// Adds what was known before, since services forget.
    pub fn absorb(&mut self, earlier: &Self) {
        fill(&mut self.author, &earlier.author);
        fill(&mut self.head, &earlier.head);
        if self.state == earlier.state {
            fill(&mut self.merge, &earlier.merge);
        }
        if self.gap.is_some() {
            unite(&mut self.labels, &earlier.labels);
            unite(&mut self.closes, &earlier.closes);
            if earlier.gap.is_none() && earlier.updated_at == self.updated_at {
                self.gap = None;
            }
        }
        unite(&mut self.former_targets, &earlier.former_targets);
        unite(&mut self.replaced_targets, &earlier.replaced_targets);
        unite(&mut self.draft_switches, &earlier.draft_switches);
        unite(&mut self.review_requests, &earlier.review_requests);
        if self.push_log == PushLog::ForcedOnly && !earlier.pushes.is_empty() {
            // Its opening push was inferred from the lack of others, which may only be forgotten.
            self.pushes.retain(|push| push.is_forced);
        }
        unite_by(
            &mut self.pushes,
            &earlier.pushes,
            Push::is_twin,
            Push::fill_in,
        );
        unite_by(
            &mut self.reviews,
            &earlier.reviews,
            |a, b| a.id == b.id,
            Review::fill_in,
        );
        unite_by(
            &mut self.threads,
            &earlier.threads,
            |a, b| a.id == b.id,
            Thread::fill_in,
        );
    }

    pub fn put_in_order(&mut self) {
        self.draft_switches.sort_by_key(|switch| switch.at);
        self.review_requests.sort();
        self.pushes.sort_by_key(|push| push.at);
        self.reviews.sort_by_key(|review| review.at);
        self.threads.sort_by_key(|thread| thread.at);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(seconds: i64) -> Time {
        Time::from_seconds(seconds)
    }

    fn id(digit: &str) -> Option<ObjectId> {
        digit.repeat(40).parse().ok()
    }

    fn change(push: Push, reviewed: Option<ObjectId>) -> ChangeRequest {
        let review = Review {
            id: "1".into(),
            at: at(2),
            by: None,
            verdict: ReviewVerdict::Approved,
            commit: reviewed,
            text: String::new(),
        };
        ChangeRequest {
            pushes: vec![push],
            reviews: vec![review],
            ..Default::default()
        }
    }

    #[test]
    fn a_poorer_reply_loses_nothing() {
        let pushes = [Push::plain(at(1), id("a")), Push::plain(at(3), id("b"))];
        let earlier = change(pushes[0].clone(), id("a"));
        let mut later = change(pushes[1].clone(), None);
        later.absorb(&earlier);
        assert_eq!(later.pushes, pushes);
        assert_eq!(later.reviews, earlier.reviews);
    }

    #[test]
    fn a_request_for_review_ends_only_the_draft_that_it_was_made_in() {
        let change = ChangeRequest {
            draft_switches: vec![
                DraftSwitch {
                    at: at(30),
                    to_draft: false,
                },
                DraftSwitch {
                    at: at(40),
                    to_draft: true,
                },
            ],
            review_requests: vec![at(20), at(50)],
            ..Default::default()
        };
        assert_eq!(change.ready_at(), at(20));
        let reviewable = [10, 20, 35, 45, 50].map(|second| change.is_reviewable_at(at(second)));
        assert_eq!(reviewable, [false, true, true, false, true]);
    }
}
