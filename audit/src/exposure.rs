//! Whether somebody declared that an assistant took part in a change. Nothing is guessed.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::extract::Extraction;
use super::facts::ChangeRequest;
use super::rounds::role_of;
use super::store::Stored;
use git_rework_core::engine::attribution::notes::Notes;
use git_rework_core::model::Result;
use git_rework_core::repo::config::Config;
use git_rework_core::repo::typed_file::{self, Sheet, keyword};

/// A CSV with the columns `change,exposure`, which beats everything else.
#[derive(Default)]
pub(super) struct Declarations(FxHashMap<String, bool>);

impl Declarations {
    pub fn read(path: Option<&Path>, merged: &[Stored<ChangeRequest>]) -> Result<Self> {
        let Some(path) = path else {
            return Ok(Self::default());
        };
        let known: FxHashSet<_> = merged.iter().map(|change| &*change.value.id).collect();
        let mut declared = FxHashMap::default();
        for row in Sheet::parse(path, &typed_file::read(path)?, &["change", "exposure"])?.records()
        {
            let is_exposed = match &*keyword(row.get("exposure")) {
                "" => continue,
                "declared" | "yes" | "true" | "1" => true,
                "none" | "undeclared" | "no" | "false" | "0" => false,
                other => {
                    return Err(row.error(
                        format!("{other:?} is no exposure"),
                        "Write declared or none.",
                    ));
                }
            };
            // Data frames write whole numbers as `418.0` in a column that has gaps.
            let id = row
                .get("change")
                .trim_start_matches(['#', '!'])
                .trim_end_matches(".0");
            if !known.contains(id) {
                let remedy = "Give its plain number, remove the line, or run `git rework sync`.";
                return Err(row.error(format!("the store has no merged change {id:?}"), remedy));
            }
            if declared.insert(id.to_owned(), is_exposed) == Some(!is_exposed) {
                return Err(row.error(
                    format!("an earlier line says the opposite of change {id}"),
                    "Keep one of the two.",
                ));
            }
        }
        Ok(Self(declared))
    }
}

pub(super) struct Exposure<'a> {
    pub config: &'a Config,
    pub declarations: Declarations,
    pub notes: Notes,
}

impl Exposure<'_> {
    /// What declares a change's exposure, if anything does.
    pub fn source(&self, change: &ChangeRequest, found: &Extraction) -> Option<&'static str> {
        if let Some(&is_exposed) = self.declarations.0.get(&change.id) {
            return is_exposed.then_some("file");
        }
        let has_marker = || {
            // The rules skip a message's first line, as they would a subject.
            let description = format!("\n{}", change.body);
            let noted: Vec<_> = found
                .landed
                .iter()
                .flat_map(|&commit| self.notes.agents(commit))
                .cloned()
                .collect();
            !found.agents.is_empty()
                || self
                    .config
                    .rules
                    .attribute_parts("", "", &description, &noted)
                    .role
                    .is_agent()
        };
        if self.config.audit.exposure_labels.has_any(&change.labels) {
            Some("label")
        } else if is_opened_by_agent(change, self.config) == Some(true) {
            Some("author")
        } else {
            has_marker().then_some("marker")
        }
    }
}

/// `None` if its author's account is gone.
pub(super) fn is_opened_by_agent(change: &ChangeRequest, config: &Config) -> Option<bool> {
    let author = change.author.as_ref()?;
    let names = [&*author.login, author.login.trim_end_matches("[bot]")];
    Some(
        role_of(author, config).is_agent()
            || names
                .iter()
                .any(|name| config.audit.exposure_authors.has(name)),
    )
}
