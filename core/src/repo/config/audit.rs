//! The `[audit]` table: what a team's labels and words mean.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

use super::list::{List, globs};
use super::source::{ConfigText, suggest};
use crate::model::Result;
use crate::repo::paths::Globs;
use crate::repo::typed_file::keyword;

pub const ROUND_CAUSES: [&str; 4] = [
    "specification-gap",
    "design-error",
    "test-gap",
    "implementation-defect",
];
pub const REVERT_REASONS: [&str; 3] = ["correctness", "operational", "business"];

/// What migration tools write by themselves. One that a person wrote counts like other code.
const MIGRATIONS: &str =
    "**/db/schema.rb, **/db/structure.sql, **/migrations/meta/, *ModelSnapshot.cs";
const NIT_WORDS: &str = "nit, nits, nitpick, nitpicking, optional, minor, non-blocking, \
    nonblocking, not blocking, suggestion (non-blocking), fyi, praise";
const NOT_FIXES: &str = "duplicate, not planned, won't fix, wontfix, won't do, cannot reproduce, \
    invalid, incomplete, not a bug, works as designed, declined";
const RECURRENCE_WORDS: &str =
    "recurrence of, reoccurrence of, reappearance of, regression of, repeat of, recurs";

/// The table as it is written.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct AuditTable {
    defect_labels: Option<List>,
    defect_types: Option<List>,
    not_fixes: Option<List>,
    recurrence_words: Option<List>,
    recurrence_links: Option<List>,
    exposure_labels: Option<List>,
    exposure_authors: Option<List>,
    mechanical_labels: Option<List>,
    nit_words: Option<List>,
    draft_prefixes: Option<List>,
    migrations: Option<Spanned<List>>,
    jira_projects: Option<Spanned<List>>,
    cause_labels: BTreeMap<String, Spanned<String>>,
}

/// Names that match whatever their case and punctuation.
#[derive(Clone, Debug)]
pub struct Words {
    pub as_typed: Vec<String>,
    spellings: Vec<String>,
}

impl Words {
    fn new(given: Option<&List>, usual: &str) -> Self {
        let as_typed = or_usual(given, usual);
        Self {
            spellings: as_typed
                .iter()
                .map(|word| spelling(word))
                .filter(|word| !word.is_empty())
                .collect(),
            as_typed,
        }
    }

    pub fn has(&self, name: &str) -> bool {
        !self.spellings.is_empty() && self.spellings.contains(&spelling(name))
    }

    pub fn has_any(&self, names: &[String]) -> bool {
        names.iter().any(|name| self.has(name))
    }

    /// Whether `text` starts with one of them as whole words, after any markup.
    pub fn starts(&self, text: &str) -> bool {
        let text = keyword(text) + "-";
        self.spellings.iter().any(|word| {
            text.strip_prefix(word)
                .is_some_and(|rest| rest.starts_with('-'))
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.spellings.iter().map(String::as_str)
    }
}

/// A label may be an emoji alone, of which a keyword keeps nothing.
fn spelling(name: &str) -> String {
    Some(keyword(name))
        .filter(|word| !word.is_empty())
        .unwrap_or_else(|| name.trim().to_owned())
}

fn or_usual(given: Option<&List>, usual: &str) -> Vec<String> {
    match given {
        Some(List(words)) => words.clone(),
        None => usual.split_terminator(", ").map(str::to_owned).collect(),
    }
}

/// The table, checked and with its defaults filled in.
#[derive(Clone, Debug)]
pub struct AuditRules {
    pub defect_labels: Words,
    pub defect_types: Words,
    /// Resolutions and labels with which closing an issue fixes nothing.
    pub not_fixes: Words,
    pub recurrence_words: Words,
    pub recurrence_links: Words,
    pub exposure_labels: Words,
    pub exposure_authors: Words,
    pub mechanical_labels: Words,
    pub nit_words: Words,
    pub draft_prefixes: Vec<String>,
    pub migrations: Globs,
    pub migration_patterns: Vec<String>,
    pub jira_projects: Vec<String>,
    cause_labels: BTreeMap<String, String>,
    /// What an extraction depends on. One made under other settings is made again.
    pub extraction_settings: String,
}

impl Default for AuditRules {
    fn default() -> Self {
        let source = ConfigText {
            path: "".as_ref(),
            text: "",
        };
        Self::new(&AuditTable::default(), &source).expect("the defaults are valid")
    }
}

impl AuditRules {
    pub(super) fn new(table: &AuditTable, source: &ConfigText<'_>) -> Result<Self> {
        let migration_patterns =
            or_usual(table.migrations.as_ref().map(Spanned::get_ref), MIGRATIONS);
        let mut cause_labels = BTreeMap::new();
        for (label, cause) in &table.cause_labels {
            cause_labels.insert(spelling(label), known_cause(cause, source)?);
        }
        Ok(Self {
            defect_labels: Words::new(table.defect_labels.as_ref(), "bug"),
            defect_types: Words::new(table.defect_types.as_ref(), "bug"),
            not_fixes: Words::new(table.not_fixes.as_ref(), NOT_FIXES),
            recurrence_words: Words::new(table.recurrence_words.as_ref(), RECURRENCE_WORDS),
            recurrence_links: Words::new(table.recurrence_links.as_ref(), "recurrence, regression"),
            exposure_labels: Words::new(table.exposure_labels.as_ref(), "ai-assisted"),
            exposure_authors: Words::new(table.exposure_authors.as_ref(), ""),
            mechanical_labels: Words::new(table.mechanical_labels.as_ref(), "mechanical, codemod"),
            nit_words: Words::new(table.nit_words.as_ref(), NIT_WORDS),
            draft_prefixes: or_usual(table.draft_prefixes.as_ref(), "WIP:, [WIP]"),
            migrations: match &table.migrations {
                Some(list) => globs(list, source)?,
                None => Globs::new(&migration_patterns)?,
            },
            extraction_settings: format!(
                "{migration_patterns:?}\n{}",
                engine_settings(source.text)
            ),
            migration_patterns,
            jira_projects: table
                .jira_projects
                .as_ref()
                .map_or(Ok(Vec::new()), |list| jira_keys(list, source))?,
            cause_labels,
        })
    }

    /// The first of `causes` that a label stands for, by the config or as in `cause: test gap`.
    pub fn cause_in(&self, labels: &[String], causes: &[&'static str]) -> Option<&'static str> {
        labels
            .iter()
            .map(|label| spelling(label))
            .find_map(|label| {
                let named = match self.cause_labels.get(&label) {
                    Some(configured) => configured,
                    None => label
                        .strip_prefix("cause-")
                        .or(label.strip_prefix("revert-"))?,
                };
                causes.iter().copied().find(|&cause| cause == named)
            })
    }
}

fn known_cause(cause: &Spanned<String>, source: &ConfigText<'_>) -> Result<String> {
    let typed = keyword(cause.get_ref());
    let valid = ROUND_CAUSES.into_iter().chain(REVERT_REASONS);
    if !valid.clone().any(|known| known == typed) {
        return Err(source.error(
            cause,
            format!("`{typed}` is no cause"),
            &suggest(&typed, valid),
        ));
    }
    Ok(typed)
}

/// The config without comments, and without the keys that only say how extractions are summed up.
fn engine_settings(text: &str) -> String {
    let Ok(mut table) = text.parse::<toml::Table>() else {
        return text.to_owned();
    };
    table.retain(|key, _| {
        !["version", "window", "lookback", "areas", "classes", "audit"].contains(&key)
    });
    table.to_string()
}

/// Keys go into a query, so nothing but a key passes.
fn jira_keys(list: &Spanned<List>, source: &ConfigText<'_>) -> Result<Vec<String>> {
    let mut keys = Vec::new();
    for typed in &list.get_ref().0 {
        let key = typed.trim().to_ascii_uppercase();
        let is_key = key.starts_with(|c: char| c.is_ascii_alphabetic())
            && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if !is_key {
            let cause = format!("{typed:?} is no Jira project key");
            return Err(source.error(list, cause, "Write the ABC of ABC-12."));
        }
        keys.push(key);
    }
    Ok(keys)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::repo::config::Config;

    fn parse(table: &str) -> Result<AuditRules> {
        Config::parse("c.toml".as_ref(), &format!("[audit]\n{table}")).map(|config| config.audit)
    }

    #[test]
    fn a_nit_starts_with_a_whole_word() {
        let nits = AuditRules::default().nit_words;
        for text in [
            "nit: shorter",
            "**Nit** shorter",
            "(optional) rename",
            "Non-blocking, but",
            "nit",
        ] {
            assert!(nits.starts(text), "{text}");
        }
        for text in ["Nitrogen is wrong", "This is not optional", ""] {
            assert!(!nits.starts(text), "{text}");
        }
    }

    #[test]
    fn labels_supply_causes() {
        let rules = parse("cause_labels = { 'Needs Tests' = 'Test gap' }").unwrap();
        let cause = |label: &str| rules.cause_in(&[label.to_owned()], &ROUND_CAUSES);
        assert_eq!(
            [cause("needs-tests"), cause("cause: design error")],
            [Some("test-gap"), Some("design-error")]
        );
        assert_eq!([cause("test-gap"), cause("revert: business")], [None, None]);
    }

    #[test]
    fn mistakes_are_named() {
        for (table, expected) in [
            ("cause_labels = { a = 'tests gap' }", "`test-gap`"),
            ("jira_projects = 'A) OR (B'", "no Jira project key"),
            ("jira_url = 'https://example.com'", "unknown key `jira_url`"),
        ] {
            assert!(
                parse(table).unwrap_err().to_string().contains(expected),
                "{table}"
            );
        }
    }
}
