//! Gitea and Forgejo.

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::json::{Json, Pages, list};
use super::{Client, Forge, Listed, Notify, Reply, Source, Tracker};
use crate::facts::{
    ChangeRequest, DraftSwitch, Issue, Person, Push, PushLog, Review, State, Thread, Transition,
    Verdict,
};
use git_rework_core::model::{Result, Time};

/// The event with the opening commits is written within this many seconds of the opening.
const OPENING_SECONDS: i64 = 120;
/// A commit that closes an issue is noted within this many seconds before the close.
const CLOSING_SECONDS: i64 = 2;

pub(super) struct Gitea<'a> {
    client: Client<'a>,
    draft_prefixes: &'a [String],
    id: String,
    has_issues: bool,
}

impl<'a> Gitea<'a> {
    pub fn new(source: &Source, draft_prefixes: &'a [String], notify: Notify<'a>) -> Self {
        let base = format!("{}/api/v1/repos/{}", source.site, source.project);
        let client = Client::new(base, source.credential.clone(), notify);
        Self {
            client,
            draft_prefixes,
            id: String::new(),
            has_issues: true,
        }
    }

    /// Reads pages to the end, or to the first entry from before `until` in a list that has the newest first.
    fn index(
        &mut self,
        path: &str,
        query: &[(&str, &str)],
        until: Option<Time>,
    ) -> Result<Vec<Listed>> {
        let (mut listed, mut seen, mut pages) =
            (Vec::new(), FxHashSet::default(), Pages::default());
        for page in 1.. {
            let page = format!("{page}");
            let answer = self.client.get(
                path,
                &[query, &[("state", "all"), ("limit", "50"), ("page", &page)]].concat(),
            )?;
            let has_next = answer.has_next_link();
            let entries = list(answer.json.unwrap_or_default())?;
            pages.turn(&entries)?;
            for entry in entries {
                let (handle, updated_at) = (
                    entry.required_number("number")?,
                    entry.required_time("updated_at")?,
                );
                if Some(updated_at) < until {
                    return Ok(listed);
                }
                if seen.insert(handle.clone()) {
                    let is_abandoned = entry["state"] == "closed" && entry["merged"] == false;
                    listed.push(Listed {
                        handle,
                        updated_at,
                        is_abandoned,
                        entry,
                    });
                }
            }
            if !has_next {
                break;
            }
        }
        Ok(listed)
    }

    /// Without `page`, timelines and reviews come whole. With it, they come short.
    fn whole(&mut self, path: &str) -> Result<Vec<Value>> {
        list(self.client.get_json(path, &[])?)
    }

    fn change(&mut self, number: &str) -> Result<Option<ChangeRequest>> {
        let Some(pull) = self.client.find(&format!("/pulls/{number}"))? else {
            return Ok(None);
        };
        let timeline = self.whole(&format!("/issues/{number}/timeline"))?;
        let of_type =
            |name: &'static str| timeline.iter().filter(move |event| event["type"] == name);
        let created_at = pull.required_time("created_at")?;
        let (push_log, pushes) = pushes(&timeline, created_at);
        let switch = |event: &Value| {
            let (was, is) = (
                self.is_draft(&event["old_title"]),
                self.is_draft(&event["new_title"]),
            );
            Some(DraftSwitch {
                at: event["created_at"].time()?,
                to_draft: is,
            })
            .filter(|_| was != is)
        };
        let mut change = ChangeRequest {
            id: number.to_owned(),
            handle: number.to_owned(),
            title: pull["title"].text(),
            body: pull["body"].text(),
            state: match pull["state"].as_str() {
                _ if pull["merged"] == true => State::Merged,
                Some("closed") => State::Abandoned,
                _ => State::Open,
            },
            author: person(&pull["user"]),
            labels: labels(&pull),
            // Once the branch is deleted, only the label still has its name.
            branch: pull["head"]["label"].text(),
            former_targets: of_type("change_target_branch")
                .map(|event| event["old_ref"].text())
                .collect(),
            created_at,
            updated_at: pull.required_time("updated_at")?,
            merged_at: pull["merged_at"].time(),
            head: pull["head"]["sha"].commit(),
            merge: pull["merge_commit_sha"].commit(),
            target_commits: pull["merge_base"].commit().into_iter().collect(),
            is_draft: self.is_draft(&pull["title"]),
            draft_switches: of_type("change_title").filter_map(switch).collect(),
            push_log,
            pushes,
            ..ChangeRequest::default()
        };
        self.add_reviews(&mut change)?;
        Ok(Some(change))
    }

    fn is_draft(&self, title: &Value) -> bool {
        let title = title.text().to_lowercase();
        self.draft_prefixes
            .iter()
            .any(|prefix| title.starts_with(&prefix.to_lowercase()))
    }

    fn add_reviews(&mut self, change: &mut ChangeRequest) -> Result<()> {
        let mut comments = Vec::new();
        for review in self.whole(&format!("/pulls/{}/reviews", change.id))? {
            // `dismissed` is no use: a later approval sets it too.
            let verdict = match review["state"].as_str() {
                Some("REQUEST_CHANGES") => Verdict::ChangesRequested,
                Some("APPROVED") => Verdict::Approved,
                Some("COMMENT") => Verdict::Commented,
                _ => continue,
            };
            let (id, at) = (
                review.required_number("id")?,
                review.required_time("submitted_at")?,
            );
            let commit = review["commit_id"].commit();
            if review["comments_count"] != 0 {
                for comment in self.whole(&format!("/pulls/{}/reviews/{id}/comments", change.id))? {
                    // There is no thread id. A comment's own commit is the last that touched its line.
                    let place = ["path", "position", "original_position", "commit_id"]
                        .map(|key| comment[key].text());
                    let thread = Thread {
                        id: comment["id"].text(),
                        at: comment["created_at"]
                            .time()
                            .map_or(at, |written| written.max(at)),
                        by: person(&comment["user"]),
                        path: comment["path"].text(),
                        commit,
                        in_approval: verdict == Verdict::Approved,
                        text: comment["body"].excerpt(),
                    };
                    comments.push((comment["id"].as_u64(), place, thread));
                }
            }
            let (by, text) = (person(&review["user"]), review["body"].excerpt());
            change.reviews.push(Review {
                id,
                at,
                by,
                verdict,
                commit,
                text,
            });
        }
        comments.sort_by_key(|(id, ..)| *id);
        let mut places = FxHashSet::default();
        change.threads = comments
            .into_iter()
            .filter_map(|(_, place, thread)| places.insert(place).then_some(thread))
            .collect();
        Ok(())
    }

    fn issue(&mut self, listed: &Listed) -> Result<Option<Issue>> {
        let Some(timeline) = self
            .client
            .find(&format!("/issues/{}/timeline", listed.handle))?
        else {
            return Ok(None);
        };
        let mut issue = Issue {
            id: listed.handle.clone(),
            handle: listed.handle.clone(),
            title: listed.entry["title"].text(),
            body: listed.entry["body"].text(),
            labels: labels(&listed.entry),
            created_at: listed.entry.required_time("created_at")?,
            updated_at: listed.updated_at,
            ..Issue::default()
        };
        let mut last_commit = None;
        for event in list(timeline)? {
            let (Some(at), source) = (event["created_at"].time(), &event["ref_issue"]) else {
                continue;
            };
            match event["type"].as_str() {
                Some("commit_ref") => {
                    last_commit = event["ref_commit_sha"].commit().map(|commit| (at, commit))
                }
                Some("reopen") => issue.transitions.push(Transition {
                    at,
                    ..Transition::default()
                }),
                Some("close") => {
                    let nearby =
                        last_commit.filter(|&(noted, _)| at.since(noted) <= CLOSING_SECONDS);
                    let nearby_commit = nearby.map(|(_, commit)| commit);
                    issue.transitions.push(Transition {
                        at,
                        is_close: true,
                        nearby_commit,
                        ..Transition::default()
                    });
                }
                _ if event["ref_action"] == "closes" && source["pull_request"].is_object() => {
                    let is_ours = source["repository"].is_null()
                        || source["repository"]["id"].text() == self.id;
                    issue
                        .closers
                        .extend(is_ours.then(|| source["number"].text()));
                }
                _ => {}
            }
        }
        Ok(Some(issue))
    }
}

fn pushes(timeline: &[Value], created_at: Time) -> (PushLog, Vec<Push>) {
    let (mut pushes, mut is_retargeted_first) = (Vec::<Push>::new(), false);
    for event in timeline {
        is_retargeted_first |= event["type"] == "change_target_branch" && pushes.is_empty();
        let Some(at) = event["created_at"]
            .time()
            .filter(|_| event["type"] == "pull_push")
        else {
            continue;
        };
        let body: Value = serde_json::from_str(&event["body"].text()).unwrap_or_default();
        let Some(head) = body["commit_ids"].items().last().and_then(Json::commit) else {
            continue;
        };
        let is_forced = body["is_force_push"] == true;
        let before = body["commit_ids"][0]
            .commit()
            .filter(|&before| is_forced && before != head);
        // A force-push also writes a plain event for its commits.
        match pushes.last_mut().filter(|last| last.head == Some(head)) {
            Some(twin) if is_forced => {
                *twin = Push {
                    at,
                    head: Some(head),
                    is_forced,
                    before,
                }
            }
            Some(_) => {}
            None => pushes.push(Push {
                at,
                head: Some(head),
                is_forced,
                before,
            }),
        }
    }
    let is_opening =
        |push: &&mut Push| !push.is_forced && push.at.since(created_at) <= OPENING_SECONDS;
    match pushes
        .first_mut()
        .filter(is_opening)
        .filter(|_| !is_retargeted_first)
    {
        Some(opening) => {
            opening.at = created_at;
            (PushLog::Complete, pushes)
        }
        None => (PushLog::Erased, pushes),
    }
}

fn person(user: &Value) -> Option<Person> {
    // -1 is the ghost of a deleted account, and -2 runs workflows.
    let id = user["id"].as_i64().filter(|&id| id != -1)?;
    Some(Person {
        login: user["login"].text(),
        is_bot: id == -2,
    })
}

fn labels(entry: &Value) -> Vec<String> {
    entry["labels"]
        .items()
        .map(|label| label["name"].text())
        .collect()
}

impl Tracker for Gitea<'_> {
    fn take_replies(&mut self) -> Vec<Reply> {
        self.client.take_replies()
    }

    fn list_issues(&mut self, since: Option<Time>) -> Result<Vec<Listed>> {
        if !self.has_issues {
            return Ok(Vec::new());
        }
        let since = since.map(|since| since.to_string());
        let query: Vec<_> = [("type", "issues")]
            .into_iter()
            .chain(since.as_deref().map(|at| ("since", at)))
            .collect();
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
    fn identify(&mut self) -> Result<(String, String)> {
        let repository = self.client.get_json("", &[])?;
        self.id = repository.required_number("id")?;
        self.has_issues =
            repository["has_issues"] != false && !repository["external_tracker"].is_object();
        Ok((self.id.clone(), repository["full_name"].text()))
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
