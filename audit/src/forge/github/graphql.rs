//! Asking GitHub's GraphQL API: errors that come beside data, long lists, and queries too heavy.

use git_rework_core::model::{Error, Result};
use rustc_hash::FxHashSet;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::replies::{Connection, PageInfo};
use crate::forge::web::shape::{self, excerpt, lacks, list};
use crate::forge::web::{Call, Client, RESUME};

const PATH: &str = "/graphql";

pub(super) struct Query {
    pub name: &'static str,
    pub text: &'static str,
    /// The lists of each node that may have further pages. Each has a cursor of its own name.
    pub lists: &'static [&'static str],
    /// Whether it takes `light`, which leaves out its heavy lists.
    pub has_light_form: bool,
}

/// What GraphQL answers: data, errors or both.
#[derive(Deserialize)]
pub(super) struct Envelope {
    #[serde(default)]
    pub data: Value,
    #[serde(default, deserialize_with = "list")]
    pub errors: Vec<QueryError>,
}

#[derive(Deserialize)]
pub(super) struct QueryError {
    #[serde(rename = "type")]
    kind: Option<String>,
    pub message: String,
    /// Names and positions that lead to the part of the data which it concerns.
    #[serde(default, deserialize_with = "list")]
    path: Vec<Value>,
}

impl QueryError {
    fn is(&self, kind: &str) -> bool {
        self.kind.as_deref() == Some(kind)
    }

    /// A timeout may come as an error without a path, and a limit on resources with partial data.
    fn means_too_heavy(&self) -> bool {
        self.is("RESOURCE_LIMITS_EXCEEDED") || self.path.is_empty()
    }

    fn concerns_node(&self, position: usize) -> bool {
        self.path
            .get(1)
            .and_then(Value::as_u64)
            .is_none_or(|at| at == position as u64)
    }

    /// An account, a team, or an issue in a repository that the token cannot see is not needed.
    fn is_harmless(&self) -> bool {
        let mut steps = self.path.iter().filter_map(Value::as_str);
        let is_of_one_closed_issue = matches!(
            &self.path[..],
            [_, _, list, _, Value::Number(_), ..] if list == "closes"
        );
        is_of_one_closed_issue
            || steps.any(|step| matches!(step, "author" | "closer" | "requestedReviewer"))
    }
}

/// A pull request or an issue with all its pages.
pub(super) struct WholeNode {
    pub value: Value,
    /// The error that left a part of it unknown.
    pub gap: Option<String>,
}

/// The cursors of one list so far, since one that came twice would never end.
#[derive(Default)]
pub(super) struct Cursors(FxHashSet<String>);

impl Cursors {
    /// The cursor of the next page, if there is one.
    pub fn after(&mut self, page: PageInfo) -> Result<Option<String>> {
        match page.end_cursor {
            _ if !page.has_next_page => Ok(None),
            Some(cursor) if self.0.insert(cursor.clone()) => Ok(Some(cursor)),
            _ => Err(lacks("a new cursor")),
        }
    }
}

pub(super) struct Graphql<'a> {
    pub client: Client<'a>,
    /// What to do when the token is refused.
    pub advice: String,
}

impl Graphql<'_> {
    /// The whole reply, with its errors. A timeout is tried again.
    pub fn ask(&mut self, query: &Query, variables: &Value) -> Result<Envelope> {
        let reply = self.post(query, variables, false)?;
        reply.ok_or_else(|| lacks("an answer"))
    }

    /// The data of a reply that must have no error.
    pub fn data<T: DeserializeOwned>(&mut self, query: &Query, variables: &Value) -> Result<T> {
        let reply = self.ask(query, variables)?;
        match reply.errors.first() {
            Some(error) => Err(self.failure(error)),
            None => shape::parse(query.name, &reply.data),
        }
    }

    pub fn failure(&self, error: &QueryError) -> Error {
        let remedy = match error.kind.as_deref() {
            Some("NOT_FOUND") => &format!("Check --project. {}", self.advice),
            Some("FORBIDDEN" | "INSUFFICIENT_SCOPES") => &self.advice,
            _ => RESUME,
        };
        answered_with(&error.message, remedy)
    }

    /// The nodes with these ids, but for those that have been deleted.
    pub fn nodes(&mut self, query: &Query, ids: &[&str]) -> Result<Vec<WholeNode>> {
        if let Some(reply) = self.ask_unless_heavy(query, ids)? {
            return self.completed(query, ids, &reply);
        }
        if ids.len() > 1 {
            let (some, others) = ids.split_at(ids.len() / 2);
            let mut nodes = self.nodes(query, some)?;
            nodes.extend(self.nodes(query, others)?);
            return Ok(nodes);
        }
        if !query.has_light_form {
            let reply = self.ask(query, &json!({ "ids": ids }))?;
            return self.completed(query, ids, &reply);
        }
        // One node that always times out must not stop every sync. A light reply rules out an
        // outage.
        let light = self.ask(query, &json!({ "ids": ids, "light": true }))?;
        let light = self.node_at(&light, 0)?;
        if let Some(reply) = self.ask_unless_heavy(query, ids)? {
            return self.completed(query, ids, &reply);
        }
        let gap = Some("its reviews are too many to read".to_owned());
        Ok(Vec::from_iter(light.map(|node| WholeNode { gap, ..node })))
    }

    /// `None` after a timeout, if the caller handles those.
    fn post(
        &mut self,
        query: &Query,
        variables: &Value,
        handles_timeout: bool,
    ) -> Result<Option<Envelope>> {
        let body =
            json!({ "query": query.text, "operationName": query.name, "variables": variables });
        let answer = self.client.request(Call {
            path: PATH,
            body: Some(&body.to_string()),
            summary: &format!("{} {variables}", query.name),
            handles_timeout,
            ..Call::default()
        })?;
        if answer.is_timeout() {
            return Ok(None);
        }
        self.client
            .accept(PATH, answer)?
            .parse(query.name)
            .map(Some)
    }

    fn ask_unless_heavy(&mut self, query: &Query, ids: &[&str]) -> Result<Option<Envelope>> {
        let reply = self.post(query, &json!({ "ids": ids }), true)?;
        Ok(reply.filter(|reply| !reply.errors.iter().any(QueryError::means_too_heavy)))
    }

    /// The nodes of a reply, with the rest of their lists.
    fn completed(
        &mut self,
        query: &Query,
        ids: &[&str],
        reply: &Envelope,
    ) -> Result<Vec<WholeNode>> {
        let mut nodes = Vec::new();
        for (position, id) in ids.iter().enumerate() {
            let Some(mut node) = self.node_at(reply, position)? else {
                continue;
            };
            for list in query.lists {
                self.continue_list(query, id, list, &mut node)?;
            }
            nodes.push(node);
        }
        Ok(nodes)
    }

    /// `None` for a node that has been deleted.
    fn node_at(&self, reply: &Envelope, position: usize) -> Result<Option<WholeNode>> {
        let mut errors = reply
            .errors
            .iter()
            .filter(|error| error.concerns_node(position));
        match reply.data["nodes"].get(position) {
            Some(value) if !value.is_null() => {
                let gap = errors.find(|error| !error.is_harmless());
                let gap = gap.map(|error| excerpt(&error.message));
                Ok(Some(WholeNode {
                    value: value.clone(),
                    gap,
                }))
            }
            found => match errors.next() {
                Some(error) if !error.is("NOT_FOUND") => Err(self.failure(error)),
                None if found.is_none() => Err(lacks("the nodes asked for")),
                _ => Ok(None),
            },
        }
    }

    fn continue_list(
        &mut self,
        query: &Query,
        id: &str,
        list: &str,
        node: &mut WholeNode,
    ) -> Result<()> {
        let mut cursors = Cursors::default();
        let mut page = node.page_of(list)?;
        while let Some(cursor) = page.map_or(Ok(None), |page| cursors.after(page.page_info))? {
            let reply = self.ask(query, &json!({ "ids": [id], list: cursor }))?;
            let more = self
                .node_at(&reply, 0)?
                .ok_or_else(|| lacks("the rest of a list"))?;
            page = more.page_of(list)?;
            if let Some(page) = &mut page
                && let Some(entries) = node.value[list]["nodes"].as_array_mut()
            {
                entries.append(&mut page.nodes);
            }
            node.gap = node.gap.take().or(more.gap);
        }
        Ok(())
    }
}

impl WholeNode {
    /// `None` for a list that was withheld, or that is null as it has nothing.
    fn page_of(&self, list: &str) -> Result<Option<Connection<Value>>> {
        match self.value.get(list) {
            Some(page) => shape::parse(&format!("the list `{list}`"), page),
            None if self.gap.is_some() => Ok(None),
            None => Err(lacks(&format!("the list `{list}`"))),
        }
    }
}

pub(super) fn answered_with(message: &str, remedy: &str) -> Error {
    Error::remote(
        format!("GitHub answered with an error: {}", excerpt(message)),
        remedy,
    )
}
