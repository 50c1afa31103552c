//! Whether a history can be trusted, and what would make its figures better.
//!
//! What a run notes by itself comes from [`finding::of_run`]. Each further check has a file here.

mod formatters;
mod generated;
mod identities;
mod markers;

use serde::Serialize;

use crate::engine::attribution::doubts;
use crate::model::{Finding, Name, Result, finding};
use crate::pipeline::{Annotated, Measured, Request};

/// The findings of one or more repositories.
#[derive(Clone, Debug, Serialize)]
pub struct Diagnosis {
    pub schema: u32,
    pub repositories: Vec<Name>,
    pub findings: Vec<Finding>,
}

/// All that limits the trust in one repository.
pub fn examine(annotated: &Annotated<'_>) -> Result<Vec<Finding>> {
    let name = &annotated.project.name;
    let measured = Measured::of(annotated, &Request::default())?;
    let mut found = finding::of_run(name, &measured.run, &measured.rows);
    found.extend_from_slice(annotated.findings());
    found.extend(doubts::stranded_notes(
        annotated.project,
        &annotated.history,
        &annotated.notes,
    ));
    found.extend(doubts::unread_pulls(
        annotated.project,
        &annotated.history,
        &annotated.attributions,
    ));
    found.extend(identities::split_identities(annotated));
    found.extend(formatters::mechanical_commits(annotated));
    found.extend(generated::suspect_files(name, &measured.rows));
    found.extend(markers::few_markers(name, &measured.rows));
    Ok(found)
}
