//! What is asked of GitLab.

use git_rework_core::model::{Result, Time};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::replies::{
    Account, ClosedIssue, Discussion, DiscussionNote, IndexEntry, IssueReply, MergeRequest,
    Profile, ProjectReply, StateEvent, SystemEvent,
};
use crate::facts::{
    ChangeRequest, DraftSwitch, Issue, Person, RawReply, Review, ReviewVerdict, Thread,
};
use crate::forge::service::Service;
use crate::forge::tracker::{Forge, Listed, ProjectName, Tracker};
use crate::forge::web::shape::{self, Entries, Pages, excerpt};
use crate::forge::web::{Call, Client, Notify};

/// Offsets are capped, so after this many pages an index goes on by date.
const PAGES_PER_STRETCH: usize = 50;
/// Comments that were submitted with an approval are published within this many seconds of it.
const APPROVAL_SECONDS: i64 = 10;
const NEWEST_FIRST: [(&str, &str); 4] = [
    ("state", "all"),
    ("scope", "all"),
    ("order_by", "updated_at"),
    ("sort", "desc"),
];

/// The entries of some pages of a list.
struct PageRun {
    entries: Vec<Value>,
    has_more: bool,
}

pub(crate) struct Gitlab<'a> {
    client: Client<'a>,
    /// The project's path in the API.
    project: String,
    id: u64,
    has_issues: bool,
    is_bot: FxHashMap<u64, bool>,
}

impl<'a> Gitlab<'a> {
    pub fn new(service: &Service, notify: Notify<'a>) -> Result<Self> {
        let base = format!("{}/api/v4", service.site);
        let name = service.project.replace('/', "%2F").replace('+', "%2B");
        Ok(Self {
            client: Client::new(base, service.credential.clone(), notify)?,
            project: format!("/projects/{name}"),
            id: 0,
            has_issues: true,
            is_bot: FxHashMap::default(),
        })
    }

    /// Reads up to `most` pages of one of the project's lists.
    fn pages(&mut self, list: &str, query: &[(&str, &str)], most: usize) -> Result<PageRun> {
        let path = format!("{}{list}", self.project);
        let mut entries = Vec::new();
        let mut pages = Pages::default();
        for page in 1..=most {
            let page = page.to_string();
            let query = [query, &[("per_page", "100"), ("page", &page)]].concat();
            let answer = self.client.fetch(Call::get(&path, &query))?;
            let Entries(more) = answer.parse(list)?;
            pages.turn(&more)?;
            entries.extend(more);
            let next_page = answer.header("x-next-page");
            if !next_page.map_or(answer.has_next_link(), |next| !next.is_empty()) {
                return Ok(PageRun {
                    entries,
                    has_more: false,
                });
            }
        }
        Ok(PageRun {
            entries,
            has_more: true,
        })
    }

    fn all<T: DeserializeOwned>(&mut self, list: &str) -> Result<Vec<T>> {
        let run = self.pages(list, &[], usize::MAX)?;
        shape::parse(list, &Value::Array(run.entries))
    }

    fn index(&mut self, list: &str, since: Option<Time>) -> Result<Vec<Listed>> {
        let since = since.map(|since| since.to_string());
        let mut listed = Vec::new();
        let mut seen = FxHashSet::default();
        let mut before = None::<String>;
        let mut most = PAGES_PER_STRETCH;
        loop {
            let mut query = NEWEST_FIRST.to_vec();
            query.extend(since.as_deref().map(|since| ("updated_after", since)));
            query.extend(before.as_deref().map(|before| ("updated_before", before)));
            let run = self.pages(list, &query, most)?;
            let mut oldest = None;
            for entry in run.entries {
                let IndexEntry {
                    iid,
                    updated_at,
                    state,
                } = shape::parse(list, &entry)?;
                oldest = Some(updated_at);
                if seen.insert(iid) {
                    let is_abandoned = state == "closed";
                    listed.push(Listed {
                        handle: iid.to_string(),
                        updated_at,
                        is_abandoned,
                        entry,
                    });
                }
            }
            if !run.has_more {
                return Ok(listed);
            }
            // The server keeps fractions of a second that its replies round off.
            let next = oldest.map(|oldest| Time::from_seconds(oldest.seconds() + 1).to_string());
            // A bulk edit can give a whole stretch one time.
            most = if next == before {
                usize::MAX
            } else {
                PAGES_PER_STRETCH
            };
            before = next;
        }
    }

    fn person(&mut self, account: Option<&Account>) -> Result<Option<Person>> {
        let Some(account) = account.filter(|account| account.username != "ghost") else {
            return Ok(None);
        };
        let is_bot = match account.bot.or(self.is_bot.get(&account.id).copied()) {
            Some(known) => known,
            None => {
                let answer = self
                    .client
                    .request(Call::private(&format!("/users/{}", account.id)))?;
                // Profiles may be closed to a token that can read the project.
                answer
                    .parse::<Profile>("a user")
                    .is_ok_and(|profile| profile.bot)
            }
        };
        self.is_bot.insert(account.id, is_bot);
        Ok(Some(Person::new(account.username.clone(), is_bot)))
    }

    fn change(&mut self, iid: &str) -> Result<Option<ChangeRequest>> {
        let path = format!("/merge_requests/{iid}");
        let found = self
            .client
            .find::<MergeRequest>(&format!("{}{path}", self.project))?;
        let Some(request) = found else {
            return Ok(None);
        };
        let author = self.person(request.author.as_ref())?;
        let versions = self.all(&format!("{path}/versions"))?;
        let mut change = ChangeRequest {
            author,
            ..request.into_change(versions)
        };
        for discussion in self.all::<Discussion>(&format!("{path}/discussions"))? {
            if let Some(opening) = discussion.notes.first() {
                self.add_note(opening, &mut change)?;
            }
        }
        for thread in &mut change.threads {
            thread.in_approval = change
                .reviews
                .iter()
                .any(|review| approves_with(review, thread));
        }
        for issue in self.all::<ClosedIssue>(&format!("{path}/closes_issues"))? {
            change.closes.push(issue.id_in(self.id));
        }
        Ok(Some(change))
    }

    /// No note names its revision: `position.head_sha` moves with each push. So its time must tell.
    fn add_note(&mut self, note: &DiscussionNote, change: &mut ChangeRequest) -> Result<()> {
        let at = note.created_at;
        if let Some(path) = note.path() {
            change.threads.push(Thread {
                id: note.id.to_string(),
                at,
                by: self.person(note.author.as_ref())?,
                path: path.to_owned(),
                commit: None,
                in_approval: false,
                text: excerpt(&note.body),
            });
        }
        match note.event() {
            Some(event @ (SystemEvent::Drafted | SystemEvent::Ready)) => {
                let to_draft = event == SystemEvent::Drafted;
                change.draft_switches.push(DraftSwitch { at, to_draft });
            }
            Some(SystemEvent::ReviewRequested) if note.asks_a_person() => {
                change.review_requests.push(at);
            }
            Some(SystemEvent::Reviewed(verdict)) => change.reviews.push(Review {
                id: note.id.to_string(),
                at,
                by: self.person(note.author.as_ref())?,
                verdict,
                commit: None,
                text: String::new(),
            }),
            Some(SystemEvent::Merged) => change.merged_at = change.merged_at.or(Some(at)),
            _ => {}
        }
        Ok(())
    }

    fn issue(&mut self, listed: &Listed) -> Result<Issue> {
        let path = format!("/issues/{}", listed.handle);
        let issue: IssueReply = shape::parse(&path, &listed.entry)?;
        let events = self.all::<StateEvent>(&format!("{path}/resource_state_events"))?;
        let mut transitions: Vec<_> = events.iter().filter_map(StateEvent::transition).collect();
        if transitions.is_empty() && issue.was_closed() {
            let notes = self.all::<DiscussionNote>(&format!("{path}/notes"))?;
            transitions = notes
                .iter()
                .filter_map(DiscussionNote::transition)
                .collect();
        }
        Ok(issue.into_issue(transitions))
    }
}

fn approves_with(review: &Review, thread: &Thread) -> bool {
    review.verdict == ReviewVerdict::Approved
        && review.by == thread.by
        && review.at.since(thread.at).abs() <= APPROVAL_SECONDS
}

impl Tracker for Gitlab<'_> {
    fn take_replies(&mut self) -> Vec<RawReply> {
        self.client.take_replies()
    }

    fn list_issues(&mut self, since: Option<Time>) -> Result<Vec<Listed>> {
        if self.has_issues {
            self.index("/issues", since)
        } else {
            Ok(Vec::new())
        }
    }

    fn issues(&mut self, listed: &[Listed]) -> Result<Vec<Issue>> {
        listed.iter().map(|listed| self.issue(listed)).collect()
    }
}

impl Forge for Gitlab<'_> {
    fn identify(&mut self) -> Result<ProjectName> {
        // It may hold `runners_token`, which must not reach the store.
        let project: ProjectReply = self.client.read(Call::private(&self.project))?;
        self.id = project.id;
        self.has_issues = project.has_issues();
        Ok(ProjectName {
            id: project.id.to_string(),
            name: project.path_with_namespace,
        })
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
