//! Whether somebody declared that an assistant took part in a change. Nothing is guessed.

use std::path::Path;

use git_rework_core::engine::attribution::notes::Notes;
use git_rework_core::model::{Result, Role};
use git_rework_core::repo::config::Config;
use git_rework_core::repo::typed_file::{self, Sheet, keyword};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use strum::Display;

use crate::changes::{MergedChange, MergedChanges};
use crate::facts::{ChangeRequest, Person};

/// What declares a change's exposure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ExposureSource {
    File,
    Label,
    Author,
    Marker,
}

#[derive(Clone, Copy)]
pub(super) struct Declaration {
    pub source: ExposureSource,
    /// Whether nothing declares it of the first reviewable revision.
    pub came_later: bool,
}

/// A CSV with the columns `change,exposure`, which beats everything else.
#[derive(Default)]
pub(super) struct Declarations(FxHashMap<String, bool>);

impl Declarations {
    pub fn read(path: Option<&Path>, changes: &MergedChanges) -> Result<Self> {
        let Some(path) = path else {
            return Ok(Self::default());
        };
        let known: FxHashSet<_> = changes
            .all
            .iter()
            .map(|change| &*change.request.id)
            .collect();
        let mut declared = FxHashMap::default();
        let text = typed_file::read(path)?;
        for row in Sheet::parse(path, &text, &["change", "exposure"])?.records() {
            let is_exposed = match &*keyword(row.get("exposure")) {
                "" => continue,
                "declared" | "yes" | "true" | "1" => true,
                "none" | "undeclared" | "no" | "false" | "0" => false,
                other => {
                    let cause = format!("{other:?} is no exposure");
                    return Err(row.error(cause, "Write declared or none."));
                }
            };
            // Data frames write whole numbers as `418.0` in a column that has gaps.
            let id = row
                .get("change")
                .trim_start_matches(['#', '!'])
                .trim_end_matches(".0");
            if !known.contains(id) {
                return Err(row.error(
                    format!("the audit has no merged change {id:?}"),
                    "Give its plain number or remove the line. Else run `git rework sync` or, \
                     with --pulls, give a longer --lookback.",
                ));
            }
            if declared.insert(id.to_owned(), is_exposed) == Some(!is_exposed) {
                let cause = format!("an earlier line says the opposite of change {id}");
                return Err(row.error(cause, "Keep one of the two."));
            }
        }
        Ok(Self(declared))
    }
}

/// All that can declare exposure.
pub(super) struct Exposure<'a> {
    pub config: &'a Config,
    pub declarations: Declarations,
    pub notes: Notes,
}

impl Exposure<'_> {
    pub fn declaration(&self, change: &MergedChange) -> Option<Declaration> {
        let MergedChange {
            request,
            extraction,
            ..
        } = change;
        let mut came_later = false;
        let source = if let Some(&is_exposed) = self.declarations.0.get(&request.id) {
            is_exposed.then_some(ExposureSource::File)?
        } else if self.config.audit.exposure_labels.has_any(&request.labels) {
            ExposureSource::Label
        } else if is_opened_by_agent(request, self.config) == Some(true) {
            ExposureSource::Author
        } else if self.is_described_or_noted(change) {
            ExposureSource::Marker
        } else if !extraction.agents.is_empty() {
            came_later = extraction.is_marked_later;
            ExposureSource::Marker
        } else {
            return None;
        };
        Some(Declaration { source, came_later })
    }

    /// Whether its description has a marker, or a commit that it landed has an agent's note.
    fn is_described_or_noted(&self, change: &MergedChange) -> bool {
        // The rules skip a message's first line, as they would a subject.
        let description = format!("\n{}", change.request.body);
        let landed = change.extraction.landed.iter();
        let noted: Vec<_> = landed
            .flat_map(|&id| self.notes.agents(id))
            .cloned()
            .collect();
        self.config
            .rules
            .attribute_parts("", "", &description, &noted)
            .role
            .is_agent()
    }
}

/// `None` if its author's account is gone.
pub(crate) fn is_opened_by_agent(change: &ChangeRequest, config: &Config) -> Option<bool> {
    let author = change.author.as_ref()?;
    let listed = &config.audit.exposure_authors;
    Some(
        role_of(author, config).is_agent()
            || listed.has(&author.login)
            || listed.has(author.login.trim_end_matches("[bot]")),
    )
}

/// What an account's name and kind say of it.
pub(super) fn role_of(account: &Person, config: &Config) -> Role {
    let login = match &*account.login {
        // GitHub shows its coding agent under the product's name.
        "Copilot[bot]" if account.is_bot => "copilot-swe-agent[bot]",
        login => login,
    };
    match config
        .rules
        .attribute_parts(login, &account.address, "", &[])
        .role
    {
        Role::Human if account.is_bot => Role::Bot,
        role => role,
    }
}
