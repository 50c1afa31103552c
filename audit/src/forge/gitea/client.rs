//! What is asked of Gitea.

use git_rework_core::model::{Result, Time};
use rustc_hash::FxHashSet;
use serde::de::DeserializeOwned;

use super::replies::{
    IndexEntry, IssueReply, PullReply, RepositoryReply, ReviewComment, ReviewReply,
};
use crate::facts::{ChangeRequest, Issue, RawReply};
use crate::forge::service::Service;
use crate::forge::tracker::{Forge, Listed, ProjectName, Tracker};
use crate::forge::web::shape::{self, Entries, Pages};
use crate::forge::web::{Call, Client, Notify};

pub(crate) struct Gitea<'a> {
    client: Client<'a>,
    draft_prefixes: &'a [String],
    id: u64,
    has_issues: bool,
}

impl<'a> Gitea<'a> {
    pub fn new(
        service: &Service,
        draft_prefixes: &'a [String],
        notify: Notify<'a>,
    ) -> Result<Self> {
        let base = format!("{}/api/v1/repos/{}", service.site, service.project);
        let client = Client::new(base, service.credential.clone(), notify)?;
        Ok(Self {
            client,
            draft_prefixes,
            id: 0,
            has_issues: true,
        })
    }

    /// Reads a list to its end or, if it has the newest first, to an entry from before `until`.
    fn index(
        &mut self,
        path: &str,
        query: &[(&str, &str)],
        until: Option<Time>,
    ) -> Result<Vec<Listed>> {
        let mut listed = Vec::new();
        let mut seen = FxHashSet::default();
        let mut pages = Pages::default();
        for page in 1u64.. {
            let page = page.to_string();
            let query = [query, &[("state", "all"), ("limit", "50"), ("page", &page)]].concat();
            let answer = self.client.fetch(Call::get(path, &query))?;
            let Entries(entries) = answer.parse(path)?;
            pages.turn(&entries)?;
            for entry in entries {
                let IndexEntry {
                    number,
                    updated_at,
                    state,
                    merged,
                } = shape::parse(path, &entry)?;
                if Some(updated_at) < until {
                    return Ok(listed);
                }
                if seen.insert(number) {
                    let handle = number.to_string();
                    let is_abandoned = state == "closed" && merged == Some(false);
                    listed.push(Listed {
                        handle,
                        updated_at,
                        is_abandoned,
                        entry,
                    });
                }
            }
            if !answer.has_next_link() {
                break;
            }
        }
        Ok(listed)
    }

    /// Without `page`, timelines and reviews come whole. With it, they come short.
    fn whole<T: DeserializeOwned>(&mut self, path: &str) -> Result<Vec<T>> {
        let Entries(entries) = self.client.read(Call::get(path, &[]))?;
        Ok(entries)
    }

    fn change(&mut self, number: &str) -> Result<Option<ChangeRequest>> {
        let Some(pull) = self.client.find::<PullReply>(&format!("/pulls/{number}"))? else {
            return Ok(None);
        };
        let timeline = self.whole(&format!("/issues/{number}/timeline"))?;
        let mut change = pull.into_change(timeline, self.draft_prefixes);
        self.add_reviews(&mut change)?;
        Ok(Some(change))
    }

    fn add_reviews(&mut self, change: &mut ChangeRequest) -> Result<()> {
        let path = format!("/pulls/{}/reviews", change.id);
        // Each with the position of its review.
        let mut comments: Vec<(ReviewComment, usize)> = Vec::new();
        for reply in self.whole::<ReviewReply>(&path)? {
            let has_comments = reply.comments_count > 0;
            let Some(review) = reply.into_review() else {
                continue;
            };
            if has_comments {
                for comment in self.whole(&format!("{path}/{}/comments", review.id))? {
                    comments.push((comment, change.reviews.len()));
                }
            }
            change.reviews.push(review);
        }
        comments.sort_by_key(|(comment, _)| comment.id);
        let mut places = FxHashSet::default();
        for (comment, review) in comments {
            if places.insert(comment.place.clone()) {
                change
                    .threads
                    .push(comment.into_thread(&change.reviews[review]));
            }
        }
        Ok(())
    }

    fn issue(&mut self, listed: &Listed) -> Result<Option<Issue>> {
        let path = format!("/issues/{}", listed.handle);
        let issue: IssueReply = shape::parse(&path, &listed.entry)?;
        let timeline = self.client.find(&format!("{path}/timeline"))?;
        Ok(timeline.map(|Entries(events)| issue.into_issue(events, self.id)))
    }
}

impl Tracker for Gitea<'_> {
    fn take_replies(&mut self) -> Vec<RawReply> {
        self.client.take_replies()
    }

    fn list_issues(&mut self, since: Option<Time>) -> Result<Vec<Listed>> {
        if !self.has_issues {
            return Ok(Vec::new());
        }
        let since = since.map(|since| since.to_string());
        let mut query = vec![("type", "issues")];
        query.extend(since.as_deref().map(|since| ("since", since)));
        self.index("/issues", &query, None)
    }

    fn issues(&mut self, listed: &[Listed]) -> Result<Vec<Issue>> {
        listed
            .iter()
            .filter_map(|listed| self.issue(listed).transpose())
            .collect()
    }
}

impl Forge for Gitea<'_> {
    fn identify(&mut self) -> Result<ProjectName> {
        let repository: RepositoryReply = self.client.read(Call::get("", &[]))?;
        self.id = repository.id;
        self.has_issues = repository.has_own_issues();
        Ok(ProjectName {
            id: repository.id.to_string(),
            name: repository.full_name,
        })
    }

    fn list_changes(&mut self, since: Option<Time>) -> Result<Vec<Listed>> {
        self.index("/pulls", &[("sort", "recentupdate")], since)
    }

    fn changes(&mut self, listed: &[Listed]) -> Result<Vec<ChangeRequest>> {
        listed
            .iter()
            .filter_map(|listed| self.change(&listed.handle).transpose())
            .collect()
    }
}
