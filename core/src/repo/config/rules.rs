//! Users' own rules for telling agents, bots and people apart.

use globset::{GlobBuilder, GlobMatcher};
use serde::Deserialize;
use toml::Spanned;

use super::list::List;
use super::source::{ConfigText, suggest};
use crate::model::{Name, Result, agents};
use crate::repo::typed_file::keyword;

/// What a user's rule makes of whatever it matches.
#[derive(Clone, Debug)]
pub enum Outcome {
    Agent(Name),
    Bot,
    Person,
}

/// What a user's rule looks for in a commit.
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

impl Rules {
    pub(super) fn new(
        entries: &[Spanned<RuleEntry>],
        disabled: Option<&Spanned<List>>,
        source: &ConfigText<'_>,
    ) -> Result<Self> {
        let mut rules = Self::default();
        for entry in entries {
            rules
                .own
                .push((matcher(entry, source)?, outcome(entry, source)?));
        }
        if let Some(list) = disabled {
            rules.disabled = agent_ids(list, source)?;
        }
        Ok(rules)
    }
}

/// A `[[rules]]` table as it is written.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RuleEntry {
    identity: Option<String>,
    author: Option<String>,
    co_author: Option<String>,
    trailer: Option<String>,
    value: Option<String>,
    agent: Option<String>,
    role: Option<RuleRole>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum RuleRole {
    Bot,
    #[serde(alias = "human")]
    Person,
}

fn matcher(entry: &Spanned<RuleEntry>, source: &ConfigText<'_>) -> Result<Matcher> {
    let rule = entry.get_ref();
    let identities = [&rule.identity, &rule.author, &rule.co_author];
    let identities: Vec<_> = identities.into_iter().flatten().collect();
    let built = match (&identities[..], &rule.trailer, &rule.value) {
        ([pattern], None, None) => name_glob(pattern).map(|glob| Matcher::Identity {
            glob,
            as_author: rule.co_author.is_none(),
            as_co_author: rule.author.is_none(),
        }),
        ([], Some(key), value) => {
            let key = key.trim().trim_end_matches(':').to_ascii_lowercase();
            let value = value.as_deref().map(name_glob).transpose();
            value.map(|value| Matcher::Trailer { key, value })
        }
        _ => {
            let remedy = "Give one of `identity`, `author`, `co_author` and `trailer`. \
                          Only `trailer` takes a `value`.";
            return Err(source.error(entry, "this rule does not say what it matches", remedy));
        }
    };
    built.map_err(|error| source.error(entry, error.to_string(), "Use only `*` and `?`."))
}

fn outcome(entry: &Spanned<RuleEntry>, source: &ConfigText<'_>) -> Result<Outcome> {
    let rule = entry.get_ref();
    match (rule.agent.as_deref().map(str::trim), rule.role) {
        (Some(agent), None) if !agent.is_empty() => {
            Ok(Outcome::Agent(agent.to_lowercase().as_str().into()))
        }
        (None, Some(RuleRole::Bot)) => Ok(Outcome::Bot),
        (None, Some(RuleRole::Person)) => Ok(Outcome::Person),
        _ => Err(source.error(
            entry,
            "this rule does not say what it yields",
            "Give either `agent` or `role`.",
        )),
    }
}

/// A pattern for lower-case text. Only `*` and `?` are special, so that `x[bot]` means itself.
fn name_glob(pattern: &str) -> Result<GlobMatcher, globset::Error> {
    let escaped = globset::escape(&pattern.trim().to_lowercase())
        .replace("[*]", "*")
        .replace("[?]", "?");
    let glob = GlobBuilder::new(&escaped).backslash_escape(false).build()?;
    Ok(glob.compile_matcher())
}

fn agent_ids(list: &Spanned<List>, source: &ConfigText<'_>) -> Result<Vec<String>> {
    let List(typed) = list.get_ref();
    let ids: Vec<_> = typed.iter().map(|id| keyword(id)).collect();
    for id in &ids {
        if id != "other" && !agents::ids().any(|known| known == id) {
            let cause = format!("`{id}` is no built-in agent");
            return Err(source.error(list, cause, &suggest(id, agents::ids())));
        }
    }
    Ok(ids)
}
