//! What is asked of Jira.

use git_rework_core::model::{Error, Result, Time};
use rustc_hash::FxHashSet;
use serde_json::Value;

use super::replies::{ChangelogPage, HistoryEntry, IssueReply, SearchPage, ServerInfo, Statuses};
use crate::facts::{Issue, RawReply};
use crate::forge::tracker::{Listed, Tracker};
use crate::forge::web::credential::{self, Credential, Environment, Scheme};
use crate::forge::web::shape::{self, Entries, Pages, lacks};
use crate::forge::web::{Call, Client, Notify, address};

const FIELDS: &str = "issuetype,status,resolution,resolutiondate,created,updated,summary,\
    description,labels,issuelinks";
const ADVICE: &str = "Set JIRA_API_TOKEN, and for Jira Cloud also JIRA_EMAIL, for an account that \
    can browse the projects. A scoped token needs read:jira-work and read:jira-user.";

pub(crate) struct Jira<'a> {
    client: Client<'a>,
    site: String,
    projects: &'a [String],
    is_cloud: bool,
    statuses: Statuses,
}

impl<'a> Jira<'a> {
    pub fn connect(
        url: &str,
        projects: &'a [String],
        environment: Environment<'_>,
        notify: Notify<'a>,
    ) -> Result<Self> {
        let site = address::site(url)?;
        let credential = credential_from(environment)?;
        let has_token = credential.token.is_some();
        let client = Client::new(format!("{site}/rest/api"), credential, notify)?;
        let mut jira = Self {
            client,
            site,
            projects,
            is_cloud: false,
            statuses: Statuses::default(),
        };
        if has_token {
            jira.check_token()?;
        }
        let info: ServerInfo = jira.client.read(Call::get("/2/serverInfo", &[]))?;
        jira.is_cloud = info.deployment_type.as_deref() == Some("Cloud");
        if jira.is_cloud && !has_token {
            return Err(Error::input(format!("{} needs a token", jira.site), ADVICE));
        }
        for project in projects {
            jira.check_project(project)?;
        }
        let Entries(statuses) = jira.client.read(Call::get("/2/status", &[]))?;
        jira.statuses = Statuses::new(statuses);
        Ok(jira)
    }

    /// The name under which its passes are recorded. Other projects need a pass of their own.
    pub fn list_name(&self) -> String {
        format!("jira {} {}", self.site, self.projects.join(" "))
    }

    /// With a bad token a search succeeds and finds nothing.
    fn check_token(&mut self) -> Result<()> {
        let answer = self.client.fetch(Call::private("/2/myself"))?;
        let reason = answer.header("x-seraph-loginreason").unwrap_or_default();
        if reason.contains("FAILED") || reason.contains("DENIED") {
            return Err(Error::remote(
                format!("{} did not accept the token", self.site),
                ADVICE,
            ));
        }
        Ok(())
    }

    /// So does a search in a project that is not there.
    fn check_project(&mut self, key: &str) -> Result<()> {
        let path = format!("/2/project/{key}");
        let answer = self.client.request(Call::private(&path))?;
        if answer.status == 404 {
            return Err(Error::input(
                format!(
                    "{} has no project {key} that this account can browse",
                    self.site
                ),
                format!("Check `jira_projects` in .git-rework.toml. {ADVICE}"),
            ));
        }
        self.client.accept(&path, answer).map(drop)
    }

    fn search(&mut self, jql: &str) -> Result<Vec<Value>> {
        let (path, position_key) = if self.is_cloud {
            ("/3/search/jql", "nextPageToken")
        } else {
            ("/2/search", "startAt")
        };
        let mut issues = Vec::new();
        let mut positions = FxHashSet::default();
        let mut pages = Pages::default();
        let mut position = None::<String>;
        loop {
            let mut query = vec![
                ("jql", jql),
                ("fields", FIELDS),
                ("expand", "changelog"),
                ("maxResults", "50"),
            ];
            query.extend(position.as_deref().map(|position| (position_key, position)));
            let page: SearchPage = self.client.read(Call::get(path, &query))?;
            pages.turn(&page.issues)?;
            let is_empty = page.issues.is_empty();
            issues.extend(page.issues);
            position = if self.is_cloud {
                page.next_page_token
            } else {
                let total = page.total.ok_or_else(|| lacks("the `total` of a search"))?;
                (!is_empty && issues.len() < total).then(|| issues.len().to_string())
            };
            match &position {
                None => return Ok(issues),
                Some(next) if !positions.insert(next.clone()) => {
                    return Err(lacks("a new page token"));
                }
                Some(_) => {}
            }
        }
    }

    /// Only Cloud has this.
    fn whole_history(&mut self, issue_id: u64) -> Result<Vec<HistoryEntry>> {
        let path = format!("/3/issue/{issue_id}/changelog");
        let mut entries = Vec::new();
        let mut pages = Pages::default();
        loop {
            let query = [
                ("startAt", &*entries.len().to_string()),
                ("maxResults", "100"),
            ];
            let page: ChangelogPage = self.client.read(Call::get(&path, &query))?;
            pages.turn(&page.values)?;
            let is_last = page.is_last || page.values.is_empty();
            entries.extend(page.values);
            if is_last || page.total.is_some_and(|total| total <= entries.len()) {
                return shape::parse(&path, &Value::Array(entries));
            }
        }
    }

    fn issue(&mut self, listed: &Listed) -> Result<Issue> {
        let issue: IssueReply = shape::parse("a Jira issue", &listed.entry)?;
        let is_cut_short = self.is_cloud && !issue.has_whole_history();
        let history = is_cut_short
            .then(|| self.whole_history(issue.id))
            .transpose()?;
        Ok(issue.into_issue(history, &self.statuses))
    }
}

fn credential_from(environment: Environment<'_>) -> Result<Credential> {
    let email = environment("JIRA_EMAIL").unwrap_or_default();
    let scheme = match email.trim() {
        "" => Scheme::Bearer,
        user => Scheme::Basic {
            user: user.to_owned(),
        },
    };
    let token = credential::token(environment, &["JIRA_API_TOKEN"])?;
    Ok(Credential {
        token,
        scheme,
        advice: ADVICE.to_owned(),
    })
}

impl Tracker for Jira<'_> {
    fn take_replies(&mut self) -> Vec<RawReply> {
        self.client.take_replies()
    }

    fn batch(&self) -> usize {
        50
    }

    fn list_issues(&mut self, since: Option<Time>) -> Result<Vec<Listed>> {
        let projects = self.projects.join("\", \"");
        // A quoted time would be read in the user's time zone.
        let recent = since.map(|since| format!(" AND updated >= {}", since.seconds() * 1000));
        let recent = recent.unwrap_or_default();
        // The order of creation stays put while pages are read.
        let jql = format!("project in (\"{projects}\"){recent} ORDER BY created ASC");
        let mut listed = Vec::new();
        for entry in self.search(&jql)? {
            let issue: IssueReply = shape::parse("a Jira issue", &entry)?;
            let updated_at = issue.updated_at();
            listed.push(Listed {
                handle: issue.handle(),
                updated_at,
                is_abandoned: false,
                entry,
            });
        }
        Ok(listed)
    }

    fn issues(&mut self, listed: &[Listed]) -> Result<Vec<Issue>> {
        listed.iter().map(|listed| self.issue(listed)).collect()
    }
}
