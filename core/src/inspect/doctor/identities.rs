//! People who commit under several addresses.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::words::count;
use crate::model::{Finding, FindingKind};
use crate::pipeline::Annotated;
use crate::repo::project::MAILMAP;

pub(super) fn split_identities(annotated: &Annotated<'_>) -> Option<Finding> {
    let project = annotated.project;
    let mut by_name: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for node in annotated.history.ordinary() {
        let commit = &annotated.history.nodes[node].commit;
        let (name, address) = project
            .mailmap
            .resolve(&commit.author_name, &commit.author_address);
        let addresses = by_name.entry(name.to_lowercase()).or_default();
        addresses.insert(address.to_lowercase());
    }
    let split = by_name.values().filter(|known| known.len() > 1).count();
    if split == 0 {
        return None;
    }
    let message = format!(
        "{} {} used with several addresses, so one person counts as several",
        count(split, "author name"),
        if split == 1 { "is" } else { "are" }
    );
    let remedy = format!(
        "Find them with `git shortlog -se`, and commit a line \
         `Name <kept@address> <other@address>` for each to {MAILMAP}."
    );
    let kind = FindingKind::Mailmap;
    Some(Finding::new(&project.name, kind, message, remedy))
}
