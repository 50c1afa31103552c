//! The config file as it is written, and the errors of its syntax.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Deserializer, de};
use toml::Spanned;

use super::audit::AuditTable;
use super::{Source, VERSION, suggest};
use crate::model::{Error, PathClass, Result};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct ConfigFile {
    #[serde(rename = "version")]
    _version: Option<u32>,
    pub window: Option<Spanned<u32>>,
    pub lookback: Option<Spanned<u32>>,
    pub include: Option<Spanned<List>>,
    pub exclude: Option<Spanned<List>>,
    pub fix_words: Option<List>,
    pub extra_fix_words: List,
    pub disabled_agents: Option<Spanned<List>>,
    pub classes: BTreeMap<PathClass, Spanned<List>>,
    pub areas: BTreeMap<String, Spanned<List>>,
    pub rules: Vec<Spanned<RuleEntry>>,
    pub audit: AuditTable,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RuleEntry {
    pub identity: Option<String>,
    pub author: Option<String>,
    pub co_author: Option<String>,
    pub trailer: Option<String>,
    pub value: Option<String>,
    pub agent: Option<String>,
    pub role: Option<RuleRole>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum RuleRole {
    Bot,
    #[serde(alias = "human")]
    Person,
}

impl ConfigFile {
    pub fn parse(source: &Source<'_>) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: Option<u32>,
        }

        let explain = |error: toml::de::Error| explain(source, &error);
        // A newer file has keys that are unknown here, and its version says why.
        if let Some(version) = toml::from_str::<Versioned>(source.text)
            .map_err(explain)?
            .version
            .filter(|&v| v > VERSION)
        {
            return Err(Error::too_new(
                format!(
                    "{} has version {version}, from a newer git-rework",
                    source.path.display()
                ),
                "Upgrade git-rework.",
            ));
        }
        toml::from_str(source.text).map_err(explain)
    }
}

fn explain(source: &Source<'_>, error: &toml::de::Error) -> Error {
    let (offset, message) = (error.span().map_or(0, |span| span.start), error.message());
    // serde words these as: unknown field `typed`, expected one of `a`, `b`.
    let mut quoted = message.split('`').skip(1).step_by(2);
    match quoted.next().filter(|_| message.starts_with("unknown ")) {
        Some(typed) => {
            let is_key =
                source.text[error.span().map_or(0, |span| span.end)..].trim_start().starts_with(['=', ']', '.']);
            let what = if is_key { "key" } else { "value" };
            source.error(offset, format!("unknown {what} `{typed}`"), &suggest(typed, quoted))
        }
        None => source.error(
            offset,
            message.trim_end_matches('.').replace("expected u32", "expected a whole number"),
            "Write TOML, as in `window = 14` or `exclude = [\"build/\"]`, with straight quotes and `/` in paths.",
        ),
    }
}

/// A list of strings, or one string standing for a list of one.
#[derive(Clone, Debug, Default)]
pub struct List(pub Vec<String>);

impl<'de> Deserialize<'de> for List {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;

        impl<'de> de::Visitor<'de> for Visitor {
            type Value = Vec<String>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string or a list of strings")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
                Ok(vec![text.to_owned()])
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
                Deserialize::deserialize(de::value::SeqAccessDeserializer::new(items))
            }
        }

        deserializer.deserialize_any(Visitor).map(Self)
    }
}
