//! Jira Cloud and Data Center, as a source of defects.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::address;
use super::credential::{self, Credential};
use super::json::{Json, Pages, list, unexpected};
use super::{Client, Environment, Listed, Notify, Reply, Tracker};
use crate::facts::{Issue, Link, Transition};
use git_rework_core::model::{Error, Result, Time};

const FIELDS: &str = "issuetype,status,resolution,resolutiondate,created,updated,summary,description,labels,issuelinks";
const ADVICE: &str = "Set JIRA_API_TOKEN, and for Jira Cloud also JIRA_EMAIL, for an account that can browse the projects.";

pub(crate) struct Jira<'a> {
    client: Client<'a>,
    site: String,
    projects: &'a [String],
    is_cloud: bool,
    /// By status id. Old entries name statuses that no longer exist.
    is_done: FxHashMap<String, bool>,
}

impl<'a> Jira<'a> {
    pub fn connect(
        url: &str,
        projects: &'a [String],
        environment: Environment<'_>,
        notify: Notify<'a>,
    ) -> Result<Self> {
        let site = address::site(url)?;
        let header = |token: &str| match environment("JIRA_EMAIL")
            .filter(|email| !email.trim().is_empty())
        {
            Some(email) => credential::basic(email.trim(), token),
            None => format!("Bearer {token}"),
        };
        let credential = Credential::new(
            credential::token(environment, &["JIRA_API_TOKEN"])?,
            header,
            ADVICE.to_owned(),
        );
        let has_token = credential.header().is_some();
        let mut client = Client::new(format!("{site}/rest/api"), credential, notify);
        // With a bad token a search succeeds and finds nothing.
        let is_refusal = |why: &str| why.contains("FAILED") || why.contains("DENIED");
        if has_token
            && client
                .get("/2/myself", &[])?
                .header("x-seraph-loginreason")
                .is_some_and(is_refusal)
        {
            return Err(Error::remote(
                format!("{site} did not accept the token"),
                ADVICE,
            ));
        }
        client.forget("/myself");
        let is_cloud = client.get_json("/2/serverInfo", &[])?["deploymentType"] == "Cloud";
        if is_cloud && !has_token {
            return Err(Error::remote(format!("{site} needs a token"), ADVICE));
        }
        let statuses = list(client.get_json("/2/status", &[])?)?;
        let is_done = statuses.iter().map(|status| {
            (
                status["id"].text(),
                status["statusCategory"]["key"] == "done",
            )
        });
        Ok(Self {
            client,
            site,
            projects,
            is_cloud,
            is_done: is_done.collect(),
        })
    }

    /// The name under which its passes are recorded. Other projects need a pass of their own.
    pub fn list_name(&self) -> String {
        format!("jira {} {}", self.site, self.projects.join(" "))
    }

    fn search(&mut self, jql: &str) -> Result<Vec<Value>> {
        let query = [
            ("jql", jql),
            ("fields", FIELDS),
            ("expand", "changelog"),
            ("maxResults", "50"),
        ];
        let (mut issues, mut tokens, mut pages) =
            (Vec::new(), FxHashSet::default(), Pages::default());
        let mut next = None::<String>;
        loop {
            let (path, key) = if self.is_cloud {
                ("/3/search/jql", "nextPageToken")
            } else {
                ("/2/search", "startAt")
            };
            let query: Vec<_> = query
                .into_iter()
                .chain(next.as_deref().map(|next| (key, next)))
                .collect();
            let page = self.client.get_json(path, &query)?;
            let found = page["issues"]
                .as_array()
                .ok_or_else(|| unexpected("a list of issues"))?;
            pages.turn(found)?;
            issues.extend(found.iter().cloned());
            next = if self.is_cloud {
                page["nextPageToken"].as_str().map(str::to_owned)
            } else {
                (!found.is_empty() && page["total"].as_u64() > Some(issues.len() as u64))
                    .then(|| issues.len().to_string())
            };
            match &next {
                None => return Ok(issues),
                Some(token) if !tokens.insert(token.clone()) => {
                    return Err(unexpected("a new page token"));
                }
                Some(_) => {}
            }
        }
    }

    /// Oldest first.
    fn history(&mut self, issue: &Value) -> Result<Vec<Value>> {
        let mut entries: Vec<_> = issue["changelog"]["histories"].items().cloned().collect();
        let is_whole = issue["changelog"]["total"]
            .as_u64()
            .is_some_and(|total| total <= entries.len() as u64);
        if self.is_cloud && !is_whole {
            let (path, mut pages) = (
                format!("/3/issue/{}/changelog", issue.required_number("id")?),
                Pages::default(),
            );
            entries.clear();
            loop {
                let query = [
                    ("startAt", &*entries.len().to_string()),
                    ("maxResults", "100"),
                ];
                let page = self.client.get_json(&path, &query)?;
                let values = page["values"]
                    .as_array()
                    .ok_or_else(|| unexpected("a changelog"))?;
                pages.turn(values)?;
                entries.extend(values.iter().cloned());
                let is_all = page["total"]
                    .as_u64()
                    .is_some_and(|total| total <= entries.len() as u64);
                if values.is_empty() || page["isLast"] == true || is_all {
                    break;
                }
            }
        }
        entries.sort_by_key(|entry| {
            (
                entry["created"].time(),
                entry["id"].text().parse::<u64>().ok(),
            )
        });
        Ok(entries)
    }

    fn issue(&mut self, listed: &Listed) -> Result<Issue> {
        let fields = &listed.entry["fields"];
        let link = |link: &Value| {
            let other = link["inwardIssue"]["key"]
                .as_str()
                .or(link["outwardIssue"]["key"].as_str())?;
            Some(Link {
                name: link["type"]["name"].text(),
                issue: other.to_owned(),
            })
        };
        let mut issue = Issue {
            id: listed.entry["key"].text(),
            handle: listed.handle.clone(),
            title: fields["summary"].text(),
            body: plain_text(&fields["description"]),
            labels: fields["labels"].items().map(Json::text).collect(),
            kind: fields["issuetype"]["name"].as_str().map(str::to_owned),
            created_at: fields.required_time("created")?,
            updated_at: listed.updated_at,
            links: fields["issuelinks"].items().filter_map(link).collect(),
            ..Issue::default()
        };
        let (mut was_done, mut resolution) = (false, None);
        for entry in self.history(&listed.entry)? {
            let item = |field: &str| entry["items"].items().find(|item| item["field"] == field);
            issue
                .former_ids
                .extend(item("Key").map(|moved| moved["fromString"].text()));
            if let Some(set) = item("resolution") {
                resolution = set["toString"].as_str().map(str::to_owned);
            }
            // A move to an unknown status changes nothing, and nor does one from done to done.
            let is_done =
                item("status").and_then(|moved| self.is_done.get(&moved["to"].text()).copied());
            if let Some(is_close) = is_done.filter(|&is_done| is_done != was_done) {
                let at = entry.required_time("created")?;
                issue.transitions.push(Transition {
                    at,
                    is_close,
                    ..Transition::default()
                });
                was_done = is_close;
            }
            if let Some(close) = issue
                .transitions
                .last_mut()
                .filter(|last| last.is_close && resolution.is_some())
            {
                close.resolution.clone_from(&resolution);
            }
        }
        // An imported issue may have no history.
        if let Some(at) = fields["resolutiondate"]
            .time()
            .filter(|_| issue.transitions.is_empty())
        {
            issue.transitions.push(Transition {
                at,
                is_close: true,
                ..Transition::default()
            });
        }
        if let Some(close) = issue
            .transitions
            .last_mut()
            .filter(|last| last.is_close && last.resolution.is_none())
        {
            close.resolution = fields["resolution"]["name"].as_str().map(str::to_owned);
        }
        Ok(issue)
    }
}

/// Data Center sends text, and Cloud a tree of nodes in which a mention of an issue is a card with a URL.
fn plain_text(node: &Value) -> String {
    match node
        .as_str()
        .or(node["text"].as_str())
        .or(node["attrs"]["url"].as_str())
    {
        Some(text) => text.to_owned(),
        None => node["content"]
            .items()
            .map(plain_text)
            .collect::<Vec<_>>()
            .join(" "),
    }
}

impl Tracker for Jira<'_> {
    fn take_replies(&mut self) -> Vec<Reply> {
        self.client.take_replies()
    }

    fn batch(&self) -> usize {
        50
    }

    fn list_issues(&mut self, since: Option<Time>) -> Result<Vec<Listed>> {
        // A quoted time would be read in the user's time zone. Creation order stays put while pages are read.
        let recent = since
            .map(|since| format!(" AND updated >= {}", since.seconds() * 1000))
            .unwrap_or_default();
        let jql = format!(
            "project in (\"{}\"){recent} ORDER BY created ASC",
            self.projects.join("\", \"")
        );
        let listed = |entry: Value| {
            let handle = format!("jira:{}", entry.required_number("id")?);
            Ok(Listed {
                handle,
                updated_at: entry["fields"].required_time("updated")?,
                is_abandoned: false,
                entry,
            })
        };
        self.search(&jql)?.into_iter().map(listed).collect()
    }

    fn issues(&mut self, listed: &[Listed]) -> Result<Vec<Issue>> {
        listed.iter().map(|listed| self.issue(listed)).collect()
    }
}
