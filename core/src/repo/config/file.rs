//! The config file as it is written, and the errors of its syntax.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;

use super::audit::AuditTable;
use super::list::{List, globs};
use super::prices::Price;
use super::rules::RuleEntry;
use super::source::{ConfigText, suggest};
use crate::model::{Error, PathClass, Result};
use crate::repo::paths::PathRules;

const VERSION: u32 = 1;

/// The keys of the file, with their places in it.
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
    pub prices: BTreeMap<Spanned<String>, Price>,
}

#[derive(Deserialize)]
struct Versioned {
    version: Option<u32>,
}

impl ConfigFile {
    pub fn parse(source: &ConfigText<'_>) -> Result<Self> {
        // A newer file has keys that are unknown here, and its version says why.
        let Versioned { version } = deserialize(source)?;
        if let Some(version) = version.filter(|&version| version > VERSION) {
            let path = source.path.display();
            return Err(Error::too_new(
                format!("{path} has version {version}, from a newer git-rework"),
                "Upgrade git-rework.",
            ));
        }
        deserialize(source)
    }

    pub fn path_rules(&self, source: &ConfigText<'_>) -> Result<PathRules> {
        let mut rules = PathRules::default();
        if let Some(list) = &self.include {
            rules.include = globs(list, source)?;
        }
        if let Some(list) = &self.exclude {
            rules.exclude = globs(list, source)?;
        }
        for (&class, list) in &self.classes {
            rules.classes.push((class, globs(list, source)?));
        }
        // The first area that fits wins, so they keep the file's order.
        let mut areas: Vec<_> = self.areas.iter().collect();
        areas.sort_by_key(|(_, list)| list.span().start);
        for (name, list) in areas {
            rules
                .areas
                .push((name.as_str().into(), globs(list, source)?));
        }
        Ok(rules)
    }
}

fn deserialize<T: DeserializeOwned>(source: &ConfigText<'_>) -> Result<T> {
    toml::from_str(source.text).map_err(|error| explain(source, &error).with_source(error))
}

fn explain(source: &ConfigText<'_>, error: &toml::de::Error) -> Error {
    let span = error.span().unwrap_or_default();
    let message = error.message();
    // serde words these as: unknown field `typed`, expected one of `a`, `b`.
    let mut quoted = message.split('`').skip(1).step_by(2);
    if let Some(typed) = quoted.next().filter(|_| message.starts_with("unknown ")) {
        let is_key = source.text[span.end..]
            .trim_start()
            .starts_with(['=', ']', '.']);
        let what = if is_key { "key" } else { "value" };
        let cause = format!("unknown {what} `{typed}`");
        return source.error_at(span.start, cause, &suggest(typed, quoted));
    }
    let cause = message
        .trim_end_matches('.')
        .replace("expected u32", "expected a whole number");
    let remedy = "Write TOML, as in `window = 14` or `exclude = [\"build/\"]`, \
                  with straight quotes and `/` in paths.";
    source.error_at(span.start, cause, remedy)
}
