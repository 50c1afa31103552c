//! Who wrote a commit, from declared markers only and never from style or size.
//!
//! A *marker* is something in a commit that says an agent took part. Users' rules come before the built-in ones.

mod identity;
mod message;
pub mod notes;
pub mod sessions;
#[cfg(test)]
mod tests;

use serde::Serialize;

use self::identity::{Identity, Seat};
use crate::model::Name;
use crate::model::Role;
use crate::model::agents::distinct_agents;
use crate::repo::config::rules::{Matcher, Outcome, Rules};
use crate::repo::git::Commit;

/// One sign that an agent took part.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Marker {
    /// `author`, `footer`, `session link`, `git-ai note`, or a trailer's key.
    pub kind: String,
    pub agent: Name,
}

/// Something that looks like an agent's marker but matches no rule.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase", tag = "kind", content = "text")]
pub enum Hint {
    Trailer(String),
    Identity(String),
}

#[derive(Clone, Debug)]
pub struct Attribution {
    pub role: Role,
    /// Sorted, once each. Empty for bots and people.
    pub agents: Vec<Name>,
    pub markers: Vec<Marker>,
    pub hints: Vec<Hint>,
}

impl Rules {
    /// `noted` holds the agents to whom the commit's git-ai note gives lines.
    pub fn attribute(&self, commit: &Commit, noted: &[Name]) -> Attribution {
        self.attribute_parts(
            &commit.author_name,
            &commit.author_address,
            &commit.message,
            noted,
        )
    }

    pub fn attribute_parts(
        &self,
        name: &str,
        address: &str,
        message: &str,
        noted: &[Name],
    ) -> Attribution {
        let author = Identity::new(name, address);
        let mut found = Found::default();
        self.read_message(message, &mut found);
        noted
            .iter()
            .filter(|agent| self.allows(agent))
            .for_each(|agent| found.mark("git-ai note", agent));

        let declared = self.for_identity(&author, Seat::Author);
        let author_agent = match declared {
            Some(Outcome::Agent(agent)) => Some(&**agent),
            Some(_) => None,
            None => author
                .agent(Seat::Author)
                .filter(|agent| self.allows(agent)),
        };
        let is_bot = declared.is_none() && author.is_bot();
        let role = if let Some(agent) = author_agent {
            found.mark("author", agent);
            Role::AgentAuthored
        } else if matches!(declared, Some(Outcome::Bot))
            || found.is_bot
            || (is_bot && author.is_dependency_bot())
        {
            Role::Bot
        } else {
            match (is_bot, found.markers.is_empty()) {
                (true, false) => Role::AgentAuthored,
                (true, true) => Role::Bot,
                (false, false) => Role::AgentAssisted,
                (false, true) => Role::Human,
            }
        };
        if declared.is_none() {
            found.hint_at(&author, Seat::Author);
        }
        found.conclude(role)
    }

    fn read_message(&self, message: &str, found: &mut Found) {
        for line in message::lines(message) {
            if let Some((agent, kind)) = line.footer() {
                found.mark_if(self.allows(agent), kind, agent);
            } else if let Some((key, value)) = line.trailer() {
                let co_author = message::co_author(&key, value);
                let by_identity = || self.for_identity(co_author.as_ref()?, Seat::CoAuthor);
                match (self.for_trailer(&key, value), by_identity()) {
                    (Some(Outcome::Agent(agent)), _) | (None, Some(Outcome::Agent(agent))) => {
                        found.mark(&key, agent)
                    }
                    (Some(Outcome::Bot), _) => found.is_bot = true,
                    (Some(Outcome::Person), _) | (None, Some(_)) => {}
                    (None, None) => match (message::declared(&key, value), co_author) {
                        (Some(agent), _) => found.mark_if(self.allows(agent), &key, agent),
                        (None, Some(identity)) => found.hint_at(&identity, Seat::CoAuthor),
                        (None, None) if message::hints_at_agent(&key, value) => {
                            found.hints.push(Hint::Trailer(key))
                        }
                        (None, None) => {}
                    },
                }
            }
        }
    }

    fn allows(&self, agent: &str) -> bool {
        !self.disabled.iter().any(|id| id == agent)
    }

    fn for_identity(&self, identity: &Identity, seat: Seat) -> Option<&Outcome> {
        self.first(|matcher| match matcher {
            Matcher::Identity {
                glob,
                as_author,
                as_co_author,
            } => {
                *(if seat == Seat::Author {
                    as_author
                } else {
                    as_co_author
                }) && (glob.is_match(&identity.name) || glob.is_match(&identity.address))
            }
            Matcher::Trailer { .. } => false,
        })
    }

    fn for_trailer(&self, found_key: &str, found_value: &str) -> Option<&Outcome> {
        self.first(|matcher| match matcher {
            Matcher::Trailer { key, value } => {
                key == found_key
                    && value
                        .as_ref()
                        .is_none_or(|glob| glob.is_match(found_value.to_lowercase()))
            }
            Matcher::Identity { .. } => false,
        })
    }

    fn first(&self, matches: impl Fn(&Matcher) -> bool) -> Option<&Outcome> {
        self.own
            .iter()
            .find(|(matcher, _)| matches(matcher))
            .map(|(_, outcome)| outcome)
    }
}

#[derive(Default)]
struct Found {
    markers: Vec<Marker>,
    hints: Vec<Hint>,
    is_bot: bool,
}

impl Found {
    fn mark(&mut self, kind: &str, agent: &str) {
        self.markers.push(Marker {
            kind: kind.to_owned(),
            agent: agent.into(),
        });
    }

    fn mark_if(&mut self, is_allowed: bool, kind: &str, agent: &str) {
        if is_allowed {
            self.mark(kind, agent);
        }
    }

    fn hint_at(&mut self, identity: &Identity, seat: Seat) {
        if message::resembles_agent(identity)
            && identity.agent(seat).is_none()
            && !identity.is_reviewer(seat)
        {
            self.hints.push(Hint::Identity(identity.name.clone()));
        }
    }

    fn conclude(mut self, role: Role) -> Attribution {
        // A hint matters only where it could change the role.
        if role.is_agent() {
            self.hints.clear();
        } else {
            self.markers.clear();
        }
        self.markers.sort();
        self.markers.dedup();
        self.hints.sort();
        self.hints.dedup();
        let agents = distinct_agents(
            self.markers
                .iter()
                .map(|marker| marker.agent.clone())
                .collect(),
        );
        Attribution {
            role,
            agents,
            markers: self.markers,
            hints: self.hints,
        }
    }
}
