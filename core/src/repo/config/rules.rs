//! Users' own rules for telling agents, bots and people apart.

use globset::GlobMatcher;

use crate::model::Name;

/// What a user's rule makes of whatever it matches.
#[derive(Clone, Debug)]
pub enum Outcome {
    Agent(Name),
    Bot,
    Person,
}

#[derive(Clone, Debug)]
pub enum Matcher {
    Identity {
        glob: GlobMatcher,
        as_author: bool,
        as_co_author: bool,
    },
    Trailer {
        key: String,
        value: Option<GlobMatcher>,
    },
}

/// The users' rules, and the built-in agents that they switched off.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    pub own: Vec<(Matcher, Outcome)>,
    pub disabled: Vec<String>,
}
