//! What Jira answers, and the facts in it.

use git_rework_core::model::Time;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::facts::{Issue, IssueLink, Transition};
use crate::forge::web::shape::list;

/// The statuses of Jira's classic workflow, and whether each is done.
const CLASSIC_STATUSES: [(&str, bool); 7] = [
    ("open", false),
    ("to do", false),
    ("in progress", false),
    ("reopened", false),
    ("resolved", true),
    ("closed", true),
    ("done", true),
];

/// Jira writes ids and times as text in most replies, and as numbers in some.
#[derive(Deserialize)]
#[serde(untagged, expecting = "text or a number")]
enum TextOrNumber {
    Text(String),
    Number(u64),
}

fn number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    match TextOrNumber::deserialize(deserializer)? {
        TextOrNumber::Text(digits) => digits.parse().map_err(serde::de::Error::custom),
        TextOrNumber::Number(number) => Ok(number),
    }
}

fn time<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Time, D::Error> {
    match TextOrNumber::deserialize(deserializer)? {
        TextOrNumber::Text(text) => text.parse().map_err(serde::de::Error::custom),
        TextOrNumber::Number(milliseconds) => Ok(Time::from_seconds((milliseconds / 1000) as i64)),
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ServerInfo {
    /// Old servers lack it.
    pub deployment_type: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct WorkflowStatus {
    id: String,
    name: Option<String>,
    status_category: StatusCategory,
}

#[derive(Deserialize)]
struct StatusCategory {
    key: String,
}

/// Which statuses are done. A site lists only those of workflows that are still in use.
#[derive(Default)]
pub(crate) struct Statuses {
    by_id: FxHashMap<String, bool>,
    /// In lower case.
    by_name: FxHashMap<String, bool>,
}

impl Statuses {
    pub(super) fn new(listed: Vec<WorkflowStatus>) -> Self {
        let mut statuses = Self::default();
        statuses
            .by_name
            .extend(CLASSIC_STATUSES.map(|(name, is_done)| (name.to_owned(), is_done)));
        for status in listed {
            let is_done = status.status_category.key == "done";
            statuses.by_id.insert(status.id, is_done);
            statuses
                .by_name
                .extend(status.name.map(|name| (name.to_lowercase(), is_done)));
        }
        statuses
    }

    /// Whether an entry leaves its issue done. `None` if it does not move it, or nothing tells.
    ///
    /// A retired status is known by the resolution that was set or cleared with the move, or else
    /// by its name.
    fn is_done_after(&self, entry: &HistoryEntry) -> Option<bool> {
        let moved = entry.item("status")?;
        let listed = moved.to.as_ref().and_then(|id| self.by_id.get(id)).copied();
        listed
            .or_else(|| Some(entry.item("resolution")?.to_string.is_some()))
            .or_else(|| {
                self.by_name
                    .get(&moved.to_string.as_ref()?.to_lowercase())
                    .copied()
            })
    }
}

/// One page of a search. Cloud gives a token for the next one, and Data Center the total.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SearchPage {
    pub issues: Vec<Value>,
    pub next_page_token: Option<String>,
    pub total: Option<usize>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ChangelogPage {
    pub values: Vec<Value>,
    pub total: Option<usize>,
    #[serde(default)]
    pub is_last: bool,
}

#[derive(Deserialize)]
pub(crate) struct IssueReply {
    #[serde(deserialize_with = "number")]
    pub(super) id: u64,
    key: String,
    fields: IssueFields,
    changelog: Option<Changelog>,
}

/// A site may hide any field but the summary, the type and the times.
#[derive(Deserialize)]
struct IssueFields {
    summary: String,
    /// Text on Data Center, and a tree of nodes on Cloud.
    #[serde(default)]
    description: Value,
    #[serde(default, deserialize_with = "list")]
    labels: Vec<String>,
    issuetype: WithName,
    resolution: Option<WithName>,
    resolutiondate: Option<Time>,
    created: Time,
    updated: Time,
    #[serde(default, deserialize_with = "list")]
    issuelinks: Vec<LinkReply>,
}

#[derive(Deserialize)]
struct WithName {
    name: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LinkReply {
    #[serde(rename = "type")]
    kind: WithName,
    inward_issue: Option<WithKey>,
    outward_issue: Option<WithKey>,
}

#[derive(Deserialize)]
struct WithKey {
    key: String,
}

#[derive(Deserialize)]
struct Changelog {
    total: Option<usize>,
    #[serde(deserialize_with = "list")]
    histories: Vec<HistoryEntry>,
}

/// What one edit of an issue changed.
#[derive(Deserialize)]
pub(crate) struct HistoryEntry {
    #[serde(deserialize_with = "number")]
    id: u64,
    #[serde(deserialize_with = "time")]
    created: Time,
    #[serde(deserialize_with = "list")]
    items: Vec<HistoryItem>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct HistoryItem {
    field: String,
    /// The id of the new value.
    to: Option<String>,
    from_string: Option<String>,
    to_string: Option<String>,
}

impl HistoryEntry {
    fn item(&self, field: &str) -> Option<&HistoryItem> {
        self.items.iter().find(|item| item.field == field)
    }
}

impl IssueReply {
    pub(super) fn handle(&self) -> String {
        format!("jira:{}", self.id)
    }

    pub(super) fn updated_at(&self) -> Time {
        self.fields.updated
    }

    /// Cloud cuts a long history short.
    pub(super) fn has_whole_history(&self) -> bool {
        self.changelog.as_ref().is_some_and(|changelog| {
            changelog
                .total
                .is_some_and(|total| total <= changelog.histories.len())
        })
    }

    /// `history` replaces the one that came with the issue.
    pub fn into_issue(self, history: Option<Vec<HistoryEntry>>, statuses: &Statuses) -> Issue {
        let handle = self.handle();
        let fields = self.fields;
        let mut history = history
            .or(self.changelog.map(|log| log.histories))
            .unwrap_or_default();
        history.sort_by_key(|entry| (entry.created, entry.id));
        let mut transitions = transitions(&history, statuses);
        // An imported issue may have no history.
        if transitions.is_empty() {
            transitions.extend(fields.resolutiondate.map(|at| Transition::new(at, true)));
        }
        if let Some(close) = transitions.last_mut()
            && close.is_close
            && close.resolution.is_none()
        {
            close.resolution = fields.resolution.map(|resolution| resolution.name);
        }
        let moves = history.iter().filter_map(|entry| entry.item("Key"));
        Issue {
            id: self.key,
            handle,
            former_ids: moves
                .filter_map(|moved| moved.from_string.clone())
                .collect(),
            title: fields.summary,
            body: plain_text(&fields.description),
            labels: fields.labels,
            kind: Some(fields.issuetype.name),
            created_at: fields.created,
            updated_at: fields.updated,
            transitions,
            has_whole_history: !history.is_empty(),
            closers: Vec::new(),
            links: fields
                .issuelinks
                .into_iter()
                .filter_map(LinkReply::into_link)
                .collect(),
        }
    }
}

impl LinkReply {
    fn into_link(self) -> Option<IssueLink> {
        let other = self.inward_issue.or(self.outward_issue)?;
        Some(IssueLink {
            name: self.kind.name,
            issue: other.key,
        })
    }
}

/// The moves into and out of the category "done". One from done to done is neither, and nor is one
/// that came with a new workflow: an administrator then maps the statuses of all issues at once.
fn transitions(history: &[HistoryEntry], statuses: &Statuses) -> Vec<Transition> {
    let mut transitions: Vec<Transition> = Vec::new();
    let mut resolution = None;
    let mut is_done = false;
    for entry in history {
        if let Some(set) = entry.item("resolution") {
            resolution.clone_from(&set.to_string);
        }
        if statuses.is_done_after(entry) == Some(!is_done) {
            is_done = !is_done;
            if entry.item("Workflow").is_none() {
                transitions.push(Transition::new(entry.created, is_done));
            }
        }
        if let Some(close) = transitions.last_mut()
            && close.is_close
            && resolution.is_some()
        {
            close.resolution.clone_from(&resolution);
        }
    }
    transitions
}

/// In Cloud's tree of nodes, a mention of an issue is a card with a URL.
fn plain_text(node: &Value) -> String {
    if let Some(text) = node
        .as_str()
        .or(node["text"].as_str())
        .or(node["attrs"]["url"].as_str())
    {
        return text.to_owned();
    }
    let children = node["content"].as_array().into_iter().flatten();
    children.map(plain_text).collect::<Vec<_>>().join(" ")
}
