//! What is asked of GitHub.

use git_rework_core::model::{Error, Result, Time};
use serde_json::{Value, json};

use super::graphql::{Cursors, Graphql, Query, answered_with};
use super::replies::{InRepository, Index, IssueNode, IssueTypes, PullNode, RepositoryNode};
use crate::facts::{ChangeRequest, Issue, RawReply};
use crate::forge::service::Service;
use crate::forge::tracker::{Forge, Listed, ProjectName, Tracker};
use crate::forge::web::address::is_github_cloud;
use crate::forge::web::{Client, Notify, RESUME, shape};

const PROJECT: Query = flat_query("Project", include_str!("project.graphql"));
const CHANGE_INDEX: Query = flat_query("ChangeIndex", include_str!("change_index.graphql"));
const ISSUE_INDEX: Query = flat_query("IssueIndex", include_str!("issue_index.graphql"));
const ISSUE_TYPES: Query = flat_query("IssueTypes", include_str!("issue_types.graphql"));
const ISSUES: Query = Query {
    name: "Issues",
    text: include_str!("issues.graphql"),
    lists: &["labels", "events"],
    has_light_form: false,
};
const CHANGES: Query = Query {
    name: "Changes",
    text: include_str!("changes.graphql"),
    lists: &["labels", "closes", "reviews", "threads", "events"],
    has_light_form: true,
};

const fn flat_query(name: &'static str, text: &'static str) -> Query {
    Query {
        name,
        text,
        lists: &[],
        has_light_form: false,
    }
}

pub(crate) struct Github<'a> {
    api: Graphql<'a>,
    /// The variables that name the repository.
    repository: Value,
    id: String,
    has_issue_types: bool,
}

impl<'a> Github<'a> {
    pub fn new(service: &Service, notify: Notify<'a>) -> Result<Self> {
        let advice = service.credential.advice.clone();
        if service.credential.token.is_none() {
            return Err(Error::input(
                "GitHub needs a token, even for a public repository",
                format!("{advice} `git rework audit --pulls` needs none."),
            ));
        }
        let base = if is_github_cloud(&service.site) {
            service.site.replacen("://", "://api.", 1)
        } else {
            format!("{}/api", service.site)
        };
        let (owner, name) = service.project.split_once('/').unwrap_or_default();
        Ok(Self {
            api: Graphql {
                client: Client::new(base, service.credential.clone(), notify)?,
                advice,
            },
            repository: json!({ "owner": owner, "name": name }),
            id: String::new(),
            has_issue_types: true,
        })
    }

    /// Reads a list that has the newest first, back to `since`.
    fn index(&mut self, query: &Query, since: Option<Time>) -> Result<Vec<Listed>> {
        let mut listed = Vec::new();
        let mut cursors = Cursors::default();
        let mut variables = self.repository.clone();
        loop {
            let reply: InRepository<Index> = self.api.data(query, &variables)?;
            let page = reply.repository.index;
            for entry in page.nodes {
                if Some(entry.updated_at) < since {
                    return Ok(listed);
                }
                listed.push(Listed {
                    is_abandoned: entry.state.as_deref() == Some("CLOSED"),
                    handle: entry.id,
                    updated_at: entry.updated_at,
                    entry: Value::Null,
                });
            }
            match cursors.after(page.page_info)? {
                Some(cursor) => variables["cursor"] = cursor.into(),
                None => return Ok(listed),
            }
        }
    }

    fn add_types(&mut self, ids: &[&str], issues: &mut [Issue]) -> Result<()> {
        let reply = self.api.ask(&ISSUE_TYPES, &json!({ "ids": ids }))?;
        if let Some(error) = reply.errors.first().filter(|_| reply.data.is_null()) {
            // An older server lacks the field. Labels alone then say what is a defect.
            self.has_issue_types = !error.message.contains("issueType");
            return if self.has_issue_types {
                Err(self.api.failure(error))
            } else {
                Ok(())
            };
        }
        let types: IssueTypes = shape::parse(ISSUE_TYPES.name, &reply.data)?;
        for issue in issues {
            issue.kind = types.of(&issue.handle);
        }
        Ok(())
    }
}

fn handles(listed: &[Listed]) -> Vec<&str> {
    listed.iter().map(|listed| &*listed.handle).collect()
}

impl Tracker for Github<'_> {
    fn take_replies(&mut self) -> Vec<RawReply> {
        self.api.client.take_replies()
    }

    fn batch(&self) -> usize {
        10
    }

    fn list_issues(&mut self, since: Option<Time>) -> Result<Vec<Listed>> {
        self.index(&ISSUE_INDEX, since)
    }

    fn issues(&mut self, listed: &[Listed]) -> Result<Vec<Issue>> {
        let ids = handles(listed);
        let mut issues = Vec::new();
        for node in self.api.nodes(&ISSUES, &ids)? {
            if let Some(gap) = node.gap {
                return Err(answered_with(&gap, RESUME));
            }
            let issue: IssueNode = shape::parse("an issue", &node.value)?;
            issues.push(issue.into_issue(&self.id));
        }
        if self.has_issue_types {
            self.add_types(&ids, &mut issues)?;
        }
        Ok(issues)
    }
}

impl Forge for Github<'_> {
    fn identify(&mut self) -> Result<ProjectName> {
        let reply: InRepository<RepositoryNode> = self.api.data(&PROJECT, &self.repository)?;
        self.id.clone_from(&reply.repository.id);
        Ok(ProjectName {
            id: reply.repository.id,
            name: reply.repository.name_with_owner,
        })
    }

    fn list_changes(&mut self, since: Option<Time>) -> Result<Vec<Listed>> {
        self.index(&CHANGE_INDEX, since)
    }

    fn changes(&mut self, listed: &[Listed]) -> Result<Vec<ChangeRequest>> {
        let mut changes = Vec::new();
        for node in self.api.nodes(&CHANGES, &handles(listed))? {
            let pull: PullNode = shape::parse("a pull request", &node.value)?;
            changes.push(ChangeRequest {
                gap: node.gap,
                ..pull.into_change(&self.id)
            });
        }
        Ok(changes)
    }
}
