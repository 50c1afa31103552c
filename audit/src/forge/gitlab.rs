//! GitLab.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::json::{Json, Pages, list};
use super::{Client, Forge, Listed, Notify, Reply, Source, Tracker};
use crate::facts::{
    ChangeRequest, DraftSwitch, Issue, Person, Push, Review, State, Thread, Transition, Verdict,
};
use git_rework_core::model::{Result, Time};

/// Offsets are capped, so after this many pages an index goes on by date.
const PAGES_PER_STRETCH: usize = 50;
/// Comments that were submitted with an approval are published within this many seconds of it.
const APPROVAL_SECONDS: i64 = 10;
/// How system notes start, and whether they make a draft.
const DRAFT_NOTES: [(&str, bool); 6] = [
    ("marked this merge request as **draft**", true),
    ("marked this merge request as **ready**", false),
    ("marked as a **Work In Progress**", true),
    ("unmarked as a **Work In Progress**", false),
    ("marked as **draft**", true),
    ("marked as **ready**", false),
];
const REVIEW_NOTES: [(&str, Verdict); 3] = [
    ("requested changes", Verdict::ChangesRequested),
    ("approved this merge request", Verdict::Approved),
    ("left review comments", Verdict::Commented),
];

pub(super) struct Gitlab<'a> {
    client: Client<'a>,
    /// The project's path in the API.
    project: String,
    id: String,
    has_issues: bool,
    is_bot: FxHashMap<u64, bool>,
}

impl<'a> Gitlab<'a> {
    pub fn new(source: &Source, notify: Notify<'a>) -> Self {
        Self {
            client: Client::new(
                format!("{}/api/v4", source.site),
                source.credential.clone(),
                notify,
            ),
            project: format!(
                "/projects/{}",
                source.project.replace('/', "%2F").replace('+', "%2B")
            ),
            id: String::new(),
            has_issues: true,
            is_bot: FxHashMap::default(),
        }
    }

    /// The entries of up to `most` pages, and whether there are more.
    fn pages(
        &mut self,
        path: &str,
        query: &[(&str, &str)],
        most: usize,
    ) -> Result<(Vec<Value>, bool)> {
        let (path, mut entries, mut pages) = (
            format!("{}{path}", self.project),
            Vec::new(),
            Pages::default(),
        );
        for page in 1..=most {
            let page = page.to_string();
            let answer = self.client.get(
                &path,
                &[query, &[("per_page", "100"), ("page", &page)]].concat(),
            )?;
            let has_next = answer
                .header("x-next-page")
                .map_or(answer.has_next_link(), |next| !next.is_empty());
            let more = list(answer.json.unwrap_or_default())?;
            pages.turn(&more)?;
            entries.extend(more);
            if !has_next {
                return Ok((entries, false));
            }
        }
        Ok((entries, true))
    }

    fn all(&mut self, path: &str) -> Result<Vec<Value>> {
        Ok(self.pages(path, &[], usize::MAX)?.0)
    }

    fn index(&mut self, path: &str, since: Option<Time>) -> Result<Vec<Listed>> {
        let (mut listed, mut seen) = (Vec::new(), FxHashSet::default());
        let (since, mut before, mut most) = (
            since.map(|since| since.to_string()),
            None::<String>,
            PAGES_PER_STRETCH,
        );
        loop {
            let mut query = vec![
                ("state", "all"),
                ("scope", "all"),
                ("order_by", "updated_at"),
                ("sort", "desc"),
            ];
            query.extend(since.as_deref().map(|since| ("updated_after", since)));
            query.extend(before.as_deref().map(|before| ("updated_before", before)));
            let (entries, has_more) = self.pages(path, &query, most)?;
            // The server keeps fractions of a second that its replies round off.
            let oldest = entries.last().and_then(|entry| entry["updated_at"].time());
            let next = oldest.map(|oldest| Time::from_seconds(oldest.seconds() + 1).to_string());
            for entry in entries {
                let (handle, updated_at) = (
                    entry.required_number("iid")?,
                    entry.required_time("updated_at")?,
                );
                if seen.insert(handle.clone()) {
                    listed.push(Listed {
                        handle,
                        updated_at,
                        is_abandoned: entry["state"] == "closed",
                        entry,
                    });
                }
            }
            if !has_more {
                return Ok(listed);
            }
            // A bulk edit can give a whole stretch one time.
            most = if next == before {
                usize::MAX
            } else {
                PAGES_PER_STRETCH
            };
            before = next;
        }
    }

    fn person(&mut self, user: &Value) -> Result<Option<Person>> {
        let Some(id) = user["id"].as_u64().filter(|_| user["username"] != "ghost") else {
            return Ok(None);
        };
        let is_bot = match user["bot"].as_bool().or(self.is_bot.get(&id).copied()) {
            Some(known) => known,
            None => {
                // Profiles may be closed to a token that can read the project.
                let path = format!("/users/{id}");
                let profile = self.client.request(&path, &[], None, &[])?;
                self.client.forget(&path);
                profile.json.is_some_and(|profile| profile["bot"] == true)
            }
        };
        self.is_bot.insert(id, is_bot);
        Ok(Some(Person {
            login: user["username"].text(),
            is_bot,
        }))
    }

    fn change(&mut self, iid: &str) -> Result<Option<ChangeRequest>> {
        let path = format!("/merge_requests/{iid}");
        let Some(request) = self.client.find(&format!("{}{path}", self.project))? else {
            return Ok(None);
        };
        let state = match request["state"].as_str() {
            Some("merged") => State::Merged,
            Some("closed") => State::Abandoned,
            _ => State::Open,
        };
        let landed = ["merge_commit_sha", "squash_commit_sha", "sha"]
            .iter()
            .find_map(|key| request[key].commit());
        let mut change = ChangeRequest {
            id: iid.to_owned(),
            handle: iid.to_owned(),
            title: request["title"].text(),
            body: request["description"].text(),
            state,
            author: self.person(&request["author"])?,
            labels: request["labels"].items().map(Json::text).collect(),
            branch: request["source_branch"].text(),
            created_at: request.required_time("created_at")?,
            updated_at: request.required_time("updated_at")?,
            merged_at: request["merged_at"].time(),
            head: request["sha"].commit(),
            merge: landed.filter(|_| state == State::Merged),
            is_draft: request["draft"] == true || request["work_in_progress"] == true,
            ..ChangeRequest::default()
        };
        let mut versions = self.all(&format!("{path}/versions"))?;
        versions.sort_by_key(|version| version["id"].as_u64());
        for version in versions
            .iter()
            .filter(|version| version["state"] != "empty")
        {
            let at = if change.pushes.is_empty() {
                change.created_at
            } else {
                version.required_time("created_at")?
            };
            change.pushes.push(Push {
                at,
                head: version["head_commit_sha"].commit(),
                is_forced: false,
                before: None,
            });
            change
                .target_commits
                .extend(version["start_commit_sha"].commit());
        }
        change.target_commits.dedup();
        self.add_discussions(&path, &mut change)?;
        for issue in self.all(&format!("{path}/closes_issues"))? {
            change.closes.push(match &issue["iid"] {
                // An outside tracker's key.
                Value::Null => issue["id"].text(),
                iid if issue["project_id"].text() == self.id => iid.text(),
                iid => format!("{}#{}", issue["project_id"].text(), iid.text()),
            });
        }
        Ok(Some(change))
    }

    fn add_discussions(&mut self, path: &str, change: &mut ChangeRequest) -> Result<()> {
        for discussion in self.all(&format!("{path}/discussions"))? {
            let note = &discussion["notes"][0];
            let (Some(at), id, text) = (
                note["created_at"].time(),
                note["id"].text(),
                note["body"].excerpt(),
            ) else {
                continue;
            };
            if note["system"] != true {
                // `position.head_sha` moves with each push, so the thread is matched to a revision by its time.
                let place = &note["position"];
                if let Some(path) = place["new_path"]
                    .as_str()
                    .or(place["old_path"].as_str())
                    .map(str::to_owned)
                {
                    let by = self.person(&note["author"])?;
                    change.threads.push(Thread {
                        id,
                        at,
                        by,
                        path,
                        commit: None,
                        in_approval: false,
                        text,
                    });
                }
            } else if let Some(&(_, to_draft)) = DRAFT_NOTES
                .iter()
                .find(|(start, _)| text.starts_with(start))
            {
                change.draft_switches.push(DraftSwitch { at, to_draft });
            } else if let Some(&(_, verdict)) = REVIEW_NOTES
                .iter()
                .find(|(start, _)| text.starts_with(start))
            {
                let by = self.person(&note["author"])?;
                change.reviews.push(Review {
                    id,
                    at,
                    by,
                    verdict,
                    commit: None,
                    text: String::new(),
                });
            } else if text == "merged" {
                change.merged_at = change.merged_at.or(Some(at));
            }
        }
        for thread in &mut change.threads {
            thread.in_approval = change.reviews.iter().any(|review| {
                let is_near = review.at.since(thread.at).abs() <= APPROVAL_SECONDS;
                review.verdict == Verdict::Approved && review.by == thread.by && is_near
            });
        }
        Ok(())
    }

    fn issue(&mut self, listed: &Listed) -> Result<Issue> {
        let entry = &listed.entry;
        let mut transitions = Vec::new();
        for event in self.all(&format!("/issues/{}/resource_state_events", listed.handle))? {
            if let Some(state @ ("closed" | "reopened" | "opened")) = event["state"].as_str() {
                let (at, commit) = (
                    event.required_time("created_at")?,
                    event["source_commit"].commit(),
                );
                transitions.push(Transition {
                    at,
                    is_close: state == "closed",
                    commit,
                    ..Transition::default()
                });
            }
        }
        // Before state events, GitLab wrote system notes.
        if transitions.is_empty() && !entry["closed_at"].is_null() {
            for note in self.all(&format!("/issues/{}/notes", listed.handle))? {
                let (text, at) = (note["body"].text(), note.required_time("created_at")?);
                if note["system"] == true
                    && (text.starts_with("closed") || text.starts_with("reopened"))
                {
                    transitions.push(Transition {
                        at,
                        is_close: text.starts_with("closed"),
                        ..Transition::default()
                    });
                }
            }
        }
        if let Some(at) = entry["closed_at"].time().filter(|_| transitions.is_empty()) {
            transitions.push(Transition {
                at,
                is_close: true,
                ..Transition::default()
            });
        }
        let last_close = transitions
            .iter_mut()
            .filter(|event| event.is_close)
            .max_by_key(|event| event.at);
        if let Some(close) =
            last_close.filter(|_| entry["_links"]["closed_as_duplicate_of"].is_string())
        {
            close.resolution = Some("duplicate".to_owned());
        }
        Ok(Issue {
            id: listed.handle.clone(),
            handle: listed.handle.clone(),
            title: entry["title"].text(),
            body: entry["description"].text(),
            labels: entry["labels"].items().map(Json::text).collect(),
            kind: entry["issue_type"].as_str().map(str::to_owned),
            created_at: entry.required_time("created_at")?,
            updated_at: listed.updated_at,
            transitions,
            ..Issue::default()
        })
    }
}

impl Tracker for Gitlab<'_> {
    fn take_replies(&mut self) -> Vec<Reply> {
        self.client.take_replies()
    }

    fn list_issues(&mut self, since: Option<Time>) -> Result<Vec<Listed>> {
        let listed = if self.has_issues {
            self.index("/issues", since)?
        } else {
            Vec::new()
        };
        Ok(listed
            .into_iter()
            .map(|listed| Listed {
                is_abandoned: false,
                ..listed
            })
            .collect())
    }

    fn issues(&mut self, listed: &[Listed]) -> Result<Vec<Issue>> {
        listed.iter().map(|listed| self.issue(listed)).collect()
    }
}

impl Forge for Gitlab<'_> {
    fn identify(&mut self) -> Result<(String, String)> {
        let project = self.client.get_json(&self.project, &[])?;
        // It may hold `runners_token`, which must not reach the store.
        self.client.forget(&self.project);
        self.id = project.required_number("id")?;
        self.has_issues =
            project["issues_enabled"] != false && project["issues_access_level"] != "disabled";
        Ok((self.id.clone(), project["path_with_namespace"].text()))
    }

    fn list_changes(&mut self, since: Option<Time>) -> Result<Vec<Listed>> {
        self.index("/merge_requests", since)
    }

    fn changes(&mut self, listed: &[Listed]) -> Result<Vec<ChangeRequest>> {
        listed
            .iter()
            .filter_map(|listed| self.change(&listed.handle).transpose())
            .collect()
    }
}
