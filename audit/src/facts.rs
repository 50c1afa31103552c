//! What the services say of change requests and issues, in one shape for all of them.

use serde::{Deserialize, Serialize};

use git_rework_core::model::{ObjectId, Time};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Person {
    pub login: String,
    pub is_bot: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum State {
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

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct DraftSwitch {
    pub at: Time,
    pub to_draft: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Verdict {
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
    pub verdict: Verdict,
    pub commit: Option<ObjectId>,
    pub text: String,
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

/// A pull or merge request.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct ChangeRequest {
    pub id: String,
    /// What the service is asked for it by.
    pub handle: String,
    pub title: String,
    pub body: String,
    pub state: State,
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
    pub is_draft: bool,
    pub draft_switches: Vec<DraftSwitch>,
    pub push_log: PushLog,
    pub pushes: Vec<Push>,
    pub reviews: Vec<Review>,
    pub threads: Vec<Thread>,
    pub closes: Vec<String>,
    /// Why a part of it could not be read.
    pub gap: Option<String>,
}

impl ChangeRequest {
    pub fn opened_as_draft(&self) -> bool {
        self.draft_switches
            .first()
            .map_or(self.is_draft, |first| !first.to_draft)
    }

    pub fn is_draft_at(&self, moment: Time) -> bool {
        let last = self
            .draft_switches
            .iter()
            .rfind(|switch| switch.at <= moment);
        last.map_or(self.opened_as_draft(), |switch| switch.to_draft)
    }

    /// When it could first be reviewed.
    pub fn ready_at(&self) -> Time {
        if !self.opened_as_draft() {
            return self.created_at;
        }
        self.draft_switches
            .first()
            .map(|ready| ready.at)
            .or(self.merged_at)
            .unwrap_or(self.updated_at)
    }

    /// Each commit that was ever seen as its head.
    pub fn heads(&self) -> impl Iterator<Item = ObjectId> {
        let pushed = self.pushes.iter().flat_map(|push| [push.before, push.head]);
        let reviewed = self.reviews.iter().map(|review| review.commit);
        pushed
            .chain(reviewed)
            .chain(self.threads.iter().map(|thread| thread.commit))
            .chain([self.head])
            .flatten()
    }

    pub fn commits(&self) -> impl Iterator<Item = ObjectId> {
        self.heads()
            .chain(self.merge)
            .chain(self.target_commits.iter().copied())
    }

    /// Adds what was known before, since services forget.
    pub fn absorb(&mut self, earlier: &Self) {
        self.author = self.author.take().or(earlier.author.clone());
        self.head = self.head.or(earlier.head);
        if self.state == earlier.state {
            self.merge = self.merge.or(earlier.merge);
        }
        if self.gap.is_some() {
            unite(&mut self.labels, &earlier.labels, PartialEq::eq, |_, _| ());
            unite(&mut self.closes, &earlier.closes, PartialEq::eq, |_, _| ());
            self.gap = self
                .gap
                .take()
                .filter(|_| earlier.gap.is_some() || earlier.updated_at != self.updated_at);
        }
        unite(
            &mut self.former_targets,
            &earlier.former_targets,
            PartialEq::eq,
            |_, _| (),
        );
        unite(
            &mut self.draft_switches,
            &earlier.draft_switches,
            PartialEq::eq,
            |_, _| (),
        );
        if self.push_log == PushLog::ForcedOnly && !earlier.pushes.is_empty() {
            // Its opening push was inferred from the lack of others, which may only have been forgotten.
            self.pushes.retain(|push| push.is_forced);
        }
        let is_same = |a: &Push, b: &Push| a.at == b.at && (a.head == b.head || a.head.is_none());
        unite(&mut self.pushes, &earlier.pushes, is_same, |push, known| {
            (push.head, push.before) = (push.head.or(known.head), push.before.or(known.before));
        });
        let is_same = |a: &Review, b: &Review| a.id == b.id;
        unite(
            &mut self.reviews,
            &earlier.reviews,
            is_same,
            |review, known| {
                (review.commit, review.by) = (
                    review.commit.or(known.commit),
                    review.by.take().or(known.by.clone()),
                );
            },
        );
        let is_same = |a: &Thread, b: &Thread| a.id == b.id;
        unite(
            &mut self.threads,
            &earlier.threads,
            is_same,
            |thread, known| {
                (thread.commit, thread.by) = (
                    thread.commit.or(known.commit),
                    thread.by.take().or(known.by.clone()),
                );
            },
        );
    }

    pub fn put_in_order(&mut self) {
        self.draft_switches.sort_by_key(|switch| switch.at);
        self.pushes.sort_by_key(|push| push.at);
        self.reviews.sort_by_key(|review| review.at);
        self.threads.sort_by_key(|thread| thread.at);
    }
}

/// Puts the earlier items that `items` lacks before them, and lets the others fill in their twins.
fn unite<T: Clone>(
    items: &mut Vec<T>,
    earlier: &[T],
    is_same: impl Fn(&T, &T) -> bool,
    fill: impl Fn(&mut T, &T),
) {
    let mut forgotten = Vec::new();
    for known in earlier {
        match items.iter_mut().find(|item| is_same(item, known)) {
            Some(item) => fill(item, known),
            None => forgotten.push(known.clone()),
        }
    }
    items.splice(..0, forgotten);
}

/// An issue was closed, or became active again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Transition {
    pub at: Time,
    pub is_close: bool,
    /// The service's word for why, such as `DUPLICATE`.
    pub resolution: Option<String>,
    /// The commit that the service says closed it.
    pub commit: Option<ObjectId>,
    /// A commit that named the issue a moment before, where the service names no closer.
    pub nearby_commit: Option<ObjectId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Link {
    pub name: String,
    pub issue: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Issue {
    /// A number, or a Jira key.
    pub id: String,
    /// Stays the same when a move changes the id.
    pub handle: String,
    pub former_ids: Vec<String>,
    pub title: String,
    pub body: String,
    pub labels: Vec<String>,
    pub kind: Option<String>,
    pub created_at: Time,
    pub updated_at: Time,
    pub transitions: Vec<Transition>,
    /// Change requests that say they close it.
    pub closers: Vec<String>,
    pub links: Vec<Link>,
}

impl Issue {
    pub fn absorb(&mut self, earlier: &Self) {
        let is_same = |a: &Transition, b: &Transition| (a.at, a.is_close) == (b.at, b.is_close);
        unite(
            &mut self.transitions,
            &earlier.transitions,
            is_same,
            |transition, known| {
                transition.commit = transition.commit.or(known.commit);
            },
        );
        self.kind = self.kind.take().or(earlier.kind.clone());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_poorer_reply_loses_nothing() {
        let (at, id) = (Time::from_seconds, |digit: &str| {
            digit.repeat(40).parse().ok()
        });
        let push = |second, head| Push {
            at: at(second),
            head,
            is_forced: false,
            before: None,
        };
        let review = |commit| Review {
            id: "1".into(),
            at: at(2),
            by: None,
            verdict: Verdict::Approved,
            commit,
            text: String::new(),
        };
        let earlier = ChangeRequest {
            pushes: vec![push(1, id("a"))],
            reviews: vec![review(id("a"))],
            ..Default::default()
        };
        let mut later = ChangeRequest {
            pushes: vec![push(3, id("b"))],
            reviews: vec![review(None)],
            ..Default::default()
        };
        later.absorb(&earlier);
        assert_eq!(
            (later.pushes, later.reviews),
            (vec![push(1, id("a")), push(3, id("b"))], earlier.reviews)
        );
    }
}
