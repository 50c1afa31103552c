//! Applies users' rules, and then the built-in ones, to one commit.

use super::found::{Attribution, Contributor, Hint, Marker, OutsideMarker};
use super::identity::{Identity, Seat};
use super::message::{self, CHECKPOINT_KEY, Trailer};
use crate::model::agents::{COPILOT_IN_EDITOR, LOGS_TRAILER, UNNAMED, distinct_agents};
use crate::model::{Name, Role, models};
use crate::repo::config::rules::{Matcher, Outcome, Rules};
use crate::repo::git::Commit;

/// What has been found in a commit so far.
struct Search<'a> {
    rules: &'a Rules,
    outside: &'a [OutsideMarker],
    markers: Vec<Marker>,
    models: Vec<Name>,
    hints: Vec<Hint>,
    /// How many of `markers` are the trailer by which an editor credits Copilot.
    editor_markers: usize,
    /// Whether a user's rule says so.
    is_bot: bool,
}

impl Rules {
    pub fn attribute(&self, commit: &Commit, outside: &[OutsideMarker]) -> Attribution {
        let author = Identity::new(&commit.author_name, &commit.author_address);
        Search::new(self, outside).run(&author, &commit.message)
    }

    /// The same for what is no commit. `noted` holds the agents to whom git-ai notes give lines.
    pub fn attribute_parts(
        &self,
        name: &str,
        address: &str,
        message: &str,
        noted: &[Name],
    ) -> Attribution {
        let contributors = noted
            .iter()
            .cloned()
            .map(|agent| Contributor { agent, model: None });
        let outside: Vec<_> = contributors.map(OutsideMarker::Note).collect();
        Search::new(self, &outside).run(&Identity::new(name, address), message)
    }

    /// The keys of the trailers at a message's end that mean nothing here, once each.
    pub fn unfamiliar_trailers(&self, message: &str) -> Vec<String> {
        let mut trailers = message::closing_trailers(message);
        trailers.retain(|trailer| trailer.is_unfamiliar() && self.for_trailer(trailer).is_none());
        let mut keys: Vec<_> = trailers.into_iter().map(|trailer| trailer.key).collect();
        keys.sort();
        keys.dedup();
        keys
    }

    /// Whether an agent has not been switched off.
    pub fn allows(&self, agent: &str) -> bool {
        !self.disabled.iter().any(|id| id == agent)
    }

    fn for_identity(&self, identity: &Identity, seat: Seat) -> Option<&Outcome> {
        self.first(|matcher| match matcher {
            Matcher::Identity {
                glob,
                as_author,
                as_co_author,
            } => {
                let fits_seat = if seat == Seat::Author {
                    as_author
                } else {
                    as_co_author
                };
                *fits_seat && (glob.is_match(&identity.name) || glob.is_match(&identity.address))
            }
            Matcher::Trailer { .. } => false,
        })
    }

    fn for_trailer(&self, trailer: &Trailer<'_>) -> Option<&Outcome> {
        self.first(|matcher| match matcher {
            Matcher::Trailer { key, value } => {
                *key == trailer.key
                    && value
                        .as_ref()
                        .is_none_or(|glob| glob.is_match(trailer.value.to_lowercase()))
            }
            Matcher::Identity { .. } => false,
        })
    }

    fn first(&self, matches: impl Fn(&Matcher) -> bool) -> Option<&Outcome> {
        let (_, outcome) = self.own.iter().find(|(matcher, _)| matches(matcher))?;
        Some(outcome)
    }
}

impl<'a> Search<'a> {
    fn new(rules: &'a Rules, outside: &'a [OutsideMarker]) -> Self {
        Self {
            rules,
            outside,
            markers: Vec::new(),
            models: Vec::new(),
            hints: Vec::new(),
            editor_markers: 0,
            is_bot: false,
        }
    }

    fn run(mut self, author: &Identity, message: &str) -> Attribution {
        for line in message::body(message) {
            if let Some(footer) = line.footer() {
                self.mark_if_allowed(footer.kind, footer.agent, line.text);
            } else if let Some(trailer) = line.trailer() {
                self.read_trailer(&trailer);
            }
        }
        for marker in self.outside {
            match marker {
                OutsideMarker::Note(contributor) => self.credit("git-ai note", contributor),
                OutsideMarker::Pull(contributor) => self.credit("pull request", contributor),
                OutsideMarker::Checkpoint(_) => {}
            }
        }
        let role = self.read_author(author);
        self.conclude(role)
    }

    fn read_trailer(&mut self, trailer: &Trailer<'_>) {
        let rules = self.rules;
        let co_author = trailer.co_author();
        let of_co_author = co_author
            .as_ref()
            .and_then(|one| rules.for_identity(one, Seat::CoAuthor));
        if trailer.is_about_a_model() {
            self.models.extend(models::named_in(trailer.value));
        }
        match (rules.for_trailer(trailer), of_co_author) {
            (Some(Outcome::Agent(agent)), _) | (None, Some(Outcome::Agent(agent))) => {
                self.mark(&trailer.key, agent, trailer.value);
            }
            (Some(Outcome::Bot), _) => self.is_bot = true,
            (Some(Outcome::Person), _) | (None, Some(_)) => {}
            (None, None) => self.read_built_in(trailer, co_author.as_ref()),
        }
    }

    fn read_built_in(&mut self, trailer: &Trailer<'_>, co_author: Option<&Identity>) {
        if trailer.key == CHECKPOINT_KEY && self.credit_checkpoints() {
            return;
        }
        if let Some(agent) = trailer.agent() {
            let is_editors = co_author.is_some_and(|one| one.address == COPILOT_IN_EDITOR);
            self.editor_markers += usize::from(is_editors && self.rules.allows(agent));
            self.mark_if_allowed(&trailer.key, agent, trailer.value);
        } else if let Some(identity) = co_author {
            self.hint_at(identity, Seat::CoAuthor);
        } else if trailer.hints_at_agent() {
            self.hints.push(Hint::Trailer(trailer.key.clone()));
        }
    }

    /// Whether a checkpoint of the commit could be read.
    fn credit_checkpoints(&mut self) -> bool {
        let mut is_read = false;
        for marker in self.outside {
            if let OutsideMarker::Checkpoint(contributor) = marker {
                self.credit(CHECKPOINT_KEY, contributor);
                is_read = true;
            }
        }
        is_read
    }

    /// The first role that fits, once all other markers are known.
    fn read_author(&mut self, author: &Identity) -> Role {
        let rules = self.rules;
        let (agent, is_automation) = match rules.for_identity(author, Seat::Author) {
            Some(Outcome::Agent(agent)) => (Some(&**agent), false),
            Some(Outcome::Bot) => return Role::Bot,
            Some(Outcome::Person) => (None, false),
            None => {
                self.hint_at(author, Seat::Author);
                (
                    author
                        .agent(Seat::Author)
                        .filter(|agent| rules.allows(agent)),
                    author.is_bot(),
                )
            }
        };
        if let Some(agent) = agent {
            self.mark("author", agent, &author.name);
            return Role::AgentAuthored;
        }
        if self.is_bot || (is_automation && author.is_dependency_bot()) {
            return Role::Bot;
        }
        match (is_automation, self.markers.is_empty()) {
            (true, false) => Role::AgentAuthored,
            (true, true) => Role::Bot,
            (false, false) => Role::AgentAssisted,
            (false, true) => Role::Human,
        }
    }

    /// `text` is the marker's own, which may name a model.
    fn mark(&mut self, kind: &str, agent: &str, text: &str) {
        self.markers.push(Marker {
            kind: kind.to_owned(),
            agent: agent.into(),
        });
        self.models.extend(models::named_in(text));
    }

    fn mark_if_allowed(&mut self, kind: &str, agent: &str, text: &str) {
        if self.rules.allows(agent) {
            self.mark(kind, agent, text);
        }
    }

    fn credit(&mut self, kind: &str, contributor: &Contributor) {
        if self.rules.allows(&contributor.agent) {
            self.mark(kind, &contributor.agent, "");
            self.models.extend(contributor.model.clone());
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

    fn conclude(self, role: Role) -> Attribution {
        let Self {
            mut markers,
            mut models,
            mut hints,
            ..
        } = self;
        // A hint matters only where it could change the role.
        if role.is_agent() {
            hints.clear();
        } else {
            markers.clear();
            models.clear();
        }
        let rests_on_editor = role.is_agent() && markers.len() == self.editor_markers;
        if markers
            .iter()
            .any(|marker| !matches!(&*marker.agent, "copilot" | UNNAMED))
        {
            markers.retain(|marker| marker.kind != LOGS_TRAILER || &*marker.agent != "copilot");
        }
        markers.sort();
        markers.dedup();
        hints.sort();
        hints.dedup();
        Attribution {
            role,
            agents: distinct_agents(markers.iter().map(|marker| marker.agent.clone()).collect()),
            models: models::distinct(models),
            markers,
            hints,
            rests_on_editor,
        }
    }
}
