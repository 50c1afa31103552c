//! GitHub and GitHub Enterprise, through GraphQL. This file asks; `nodes` reads the answers.

mod nodes;

use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::address::is_github_cloud;
use super::json::{Json, unexpected};
use super::{Client, Forge, Listed, Notify, Reply, Source, Tracker};
use crate::facts::{ChangeRequest, Issue};
use git_rework_core::model::{Error, Result, Time};

struct Query {
    name: &'static str,
    text: &'static str,
    /// The lists of each node that may have further pages.
    lists: &'static [&'static str],
}

const PROJECT: Query = Query {
    name: "Project",
    text: include_str!("project.graphql"),
    lists: &[],
};
const CHANGE_INDEX: Query = Query {
    name: "ChangeIndex",
    text: include_str!("change_index.graphql"),
    lists: &[],
};
const ISSUE_INDEX: Query = Query {
    name: "IssueIndex",
    text: include_str!("issue_index.graphql"),
    lists: &[],
};
const ISSUE_TYPES: Query = Query {
    name: "IssueTypes",
    text: include_str!("issue_types.graphql"),
    lists: &[],
};
const ISSUES: Query = Query {
    name: "Issues",
    text: include_str!("issues.graphql"),
    lists: &["labels", "events"],
};
const CHANGES: Query = Query {
    name: "Changes",
    text: include_str!("changes.graphql"),
    lists: &["labels", "closes", "reviews", "threads", "events"],
};
/// The statuses with which a query that took too long ends.
const TOO_HEAVY: [u16; 2] = [502, 504];

/// A pull request or an issue with all its pages, and the error that left a part of it unknown.
struct Node {
    value: Value,
    gap: Option<String>,
}

pub(super) struct Github<'a> {
    client: Client<'a>,
    advice: String,
    owner: String,
    name: String,
    id: String,
    has_issue_types: bool,
}

impl<'a> Github<'a> {
    pub fn new(source: &Source, notify: Notify<'a>) -> Result<Self> {
        let advice = source.credential.advice.clone();
        if source.credential.header().is_none() {
            return Err(Error::remote(
                "GitHub needs a token, even for a public repository",
                advice,
            ));
        }
        let is_cloud = is_github_cloud(&source.site);
        let base = if is_cloud {
            source.site.replacen("://", "://api.", 1)
        } else {
            format!("{}/api", source.site)
        };
        let (owner, name) = source.project.split_once('/').unwrap_or_default();
        let client = Client::new(base, source.credential.clone(), notify);
        Ok(Self {
            client,
            advice,
            owner: owner.into(),
            name: name.into(),
            id: String::new(),
            has_issue_types: true,
        })
    }

    /// The whole reply, with its errors. `None` if the status is one of `handled`.
    fn ask(&mut self, query: &Query, variables: &Value, handled: &[u16]) -> Result<Option<Value>> {
        let body =
            json!({ "query": query.text, "operationName": query.name, "variables": variables })
                .to_string();
        let short = format!("{} {variables}", query.name);
        let answer = self
            .client
            .request("/graphql", &[], Some((&body, &short)), handled)?;
        if handled.contains(&answer.status) {
            Ok(None)
        } else {
            Ok(self.client.accept("/graphql", answer)?.json)
        }
    }

    fn repository(&mut self, query: &Query, cursor: Option<&Value>) -> Result<Value> {
        let mut variables = json!({ "owner": self.owner, "name": self.name });
        cursor.inspect(|&cursor| variables["cursor"] = cursor.clone());
        let reply = self.ask(query, &variables, &[])?.unwrap_or_default();
        match (reply["errors"].items().next(), &reply["data"]["repository"]) {
            (Some(error), _) => Err(self.failure(error)),
            (None, Value::Null) => Err(unexpected("the repository")),
            (None, repository) => Ok(repository.clone()),
        }
    }

    fn failure(&self, error: &Value) -> Error {
        let remedy = match error["type"].as_str() {
            Some("NOT_FOUND") => format!("Check --project. {}", self.advice),
            Some("FORBIDDEN" | "INSUFFICIENT_SCOPES") => self.advice.clone(),
            _ => "Run `git rework sync` again later. It resumes where it stopped.".to_owned(),
        };
        Error::remote(
            format!(
                "GitHub answered with an error: {}",
                error["message"].excerpt()
            ),
            remedy,
        )
    }

    fn index(&mut self, query: &Query, since: Option<Time>) -> Result<Vec<Listed>> {
        let (mut listed, mut cursors, mut cursor) = (Vec::new(), Cursors::default(), None);
        loop {
            let repository = self.repository(query, cursor.as_ref())?;
            for entry in repository["index"]["nodes"].items() {
                let updated_at = entry.required_time("updatedAt")?;
                if Some(updated_at) < since {
                    return Ok(listed);
                }
                let is_abandoned = entry["state"] == "CLOSED";
                listed.push(Listed {
                    handle: entry["id"].text(),
                    updated_at,
                    is_abandoned,
                    entry: Value::Null,
                });
            }
            cursor = cursors.after(&repository["index"])?;
            if cursor.is_none() {
                return Ok(listed);
            }
        }
    }

    /// `None` if the query was too heavy.
    fn try_nodes(&mut self, query: &Query, ids: &[&str]) -> Result<Option<Value>> {
        // A timeout may also come as an error without a path, and a limit on resources with partial data.
        let is_too_heavy =
            |error: &Value| error["type"] == "RESOURCE_LIMITS_EXCEEDED" || error["path"].is_null();
        let reply = self.ask(query, &json!({ "ids": ids }), &TOO_HEAVY)?;
        Ok(reply.filter(|reply| !reply["errors"].items().any(is_too_heavy)))
    }

    fn nodes(&mut self, query: &Query, ids: &[&str]) -> Result<Vec<Node>> {
        let reply = match (self.try_nodes(query, ids)?, ids) {
            (Some(reply), _) => reply,
            // One pull request that always times out must not stop every sync. A light reply shows that it is no outage.
            (None, [_]) if query.name == CHANGES.name => {
                let light = self
                    .ask(query, &json!({ "ids": ids, "light": true }), &[])?
                    .unwrap_or_default();
                let gap = Some("its reviews are too many to read".to_owned());
                let light = self.node_at(&light, 0)?.map(|node| Node { gap, ..node });
                let Some(reply) = self.try_nodes(query, ids)? else {
                    return Ok(Vec::from_iter(light));
                };
                reply
            }
            (None, [] | [_]) => self
                .ask(query, &json!({ "ids": ids }), &[])?
                .unwrap_or_default(),
            (None, _) => {
                let (some, others) = ids.split_at(ids.len() / 2);
                let mut nodes = self.nodes(query, some)?;
                nodes.extend(self.nodes(query, others)?);
                return Ok(nodes);
            }
        };
        let mut nodes = Vec::new();
        for (position, id) in ids.iter().enumerate() {
            if let Some(mut node) = self.node_at(&reply, position)? {
                query
                    .lists
                    .iter()
                    .try_for_each(|list| self.continue_list(query, id, list, &mut node))?;
                nodes.push(node);
            }
        }
        Ok(nodes)
    }

    /// `None` for a node that has been deleted.
    fn node_at(&self, reply: &Value, position: usize) -> Result<Option<Node>> {
        let value = &reply["data"]["nodes"][position];
        let mut errors = reply["errors"].items().filter(|error| {
            error["path"][1]
                .as_u64()
                .is_none_or(|at| at == position as u64)
        });
        if value.is_null() {
            return match errors.next() {
                Some(error) if error["type"] != "NOT_FOUND" => Err(self.failure(error)),
                None if !reply["data"]["nodes"].is_array() => {
                    Err(unexpected("the nodes asked for"))
                }
                _ => Ok(None),
            };
        }
        // An account, or an issue or closer in a repository that the token cannot see, is not needed.
        let is_harmless = |error: &&Value| {
            let path = &error["path"];
            path.items()
                .any(|step| step == "author" || step == "closer")
                || (path[2] == "closes" && path[4].is_number())
        };
        let gap = errors
            .find(|error| !is_harmless(error))
            .map(|error| error["message"].excerpt());
        Ok(Some(Node {
            value: value.clone(),
            gap,
        }))
    }

    fn continue_list(
        &mut self,
        query: &Query,
        id: &str,
        list: &str,
        node: &mut Node,
    ) -> Result<()> {
        let mut cursors = Cursors::default();
        let mut cursor = cursors.after(&node.value[list])?;
        while let Some(after) = cursor {
            let reply = self
                .ask(query, &json!({ "ids": [id], list: after }), &[])?
                .unwrap_or_default();
            let page = self
                .node_at(&reply, 0)?
                .ok_or_else(|| unexpected("the rest of a list"))?;
            if let Some(items) = node.value[list]["nodes"].as_array_mut() {
                items.extend(page.value[list]["nodes"].items().cloned());
            }
            cursor = cursors.after(&page.value[list])?;
            node.gap = node.gap.take().or(page.gap);
        }
        Ok(())
    }

    fn add_types(&mut self, ids: &[&str], issues: &mut [Issue]) -> Result<()> {
        let reply = self
            .ask(&ISSUE_TYPES, &json!({ "ids": ids }), &[])?
            .unwrap_or_default();
        if let Some(error) = reply["errors"]
            .items()
            .next()
            .filter(|_| reply["data"].is_null())
        {
            // An older server lacks the field. Labels alone then say what is a defect.
            self.has_issue_types = !error["message"].text().contains("issueType");
            return if self.has_issue_types {
                Err(self.failure(error))
            } else {
                Ok(())
            };
        }
        for issue in issues {
            let node = reply["data"]["nodes"]
                .items()
                .find(|node| node["id"] == *issue.handle);
            issue.kind = node
                .and_then(|node| node["issueType"]["name"].as_str())
                .map(str::to_owned);
        }
        Ok(())
    }
}

/// The cursors of one list so far, since one that came twice would never end.
#[derive(Default)]
struct Cursors(FxHashSet<String>);

impl Cursors {
    fn after(&mut self, list: &Value) -> Result<Option<Value>> {
        let page = &list["pageInfo"];
        match page["endCursor"].as_str() {
            _ if page["hasNextPage"] != true => Ok(None),
            Some(cursor) if self.0.insert(cursor.to_owned()) => Ok(Some(cursor.into())),
            _ => Err(unexpected("a new cursor")),
        }
    }
}

fn handles(listed: &[Listed]) -> Vec<&str> {
    listed.iter().map(|listed| &*listed.handle).collect()
}

impl Tracker for Github<'_> {
    fn take_replies(&mut self) -> Vec<Reply> {
        self.client.take_replies()
    }

    fn batch(&self) -> usize {
        10
    }

    fn list_issues(&mut self, since: Option<Time>) -> Result<Vec<Listed>> {
        self.index(&ISSUE_INDEX, since)
    }

    fn issues(&mut self, listed: &[Listed]) -> Result<Vec<Issue>> {
        let mut issues = Vec::new();
        for node in self.nodes(&ISSUES, &handles(listed))? {
            if let Some(gap) = node.gap {
                return Err(self.failure(&json!({ "message": gap })));
            }
            issues.push(nodes::issue(&node.value, &self.id)?);
        }
        if self.has_issue_types {
            self.add_types(&handles(listed), &mut issues)?;
        }
        Ok(issues)
    }
}

impl Forge for Github<'_> {
    fn identify(&mut self) -> Result<(String, String)> {
        let repository = self.repository(&PROJECT, None)?;
        self.id = repository["id"].text();
        Ok((self.id.clone(), repository["nameWithOwner"].text()))
    }

    fn list_changes(&mut self, since: Option<Time>) -> Result<Vec<Listed>> {
        self.index(&CHANGE_INDEX, since)
    }

    fn changes(&mut self, listed: &[Listed]) -> Result<Vec<ChangeRequest>> {
        let nodes = self.nodes(&CHANGES, &handles(listed))?.into_iter();
        nodes
            .map(|node| {
                Ok(ChangeRequest {
                    gap: node.gap,
                    ..nodes::change(&node.value, &self.id)?
                })
            })
            .collect()
    }
}
