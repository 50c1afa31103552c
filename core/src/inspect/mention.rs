//! A landed commit, as a close look names it.

use serde::Serialize;

use crate::engine::history::NodeIndex;
use crate::engine::messages::title;
use crate::model::{Cohort, ObjectId, Time};
use crate::pipeline::Annotated;

/// Enough of a commit to recognise it and to look it up.
#[derive(Clone, Debug, Serialize)]
pub struct Mention {
    pub commit: ObjectId,
    pub subject: String,
    /// `None` if it is older than the lookback, as is `landed_at`.
    pub cohort: Option<Cohort>,
    pub landed_at: Option<Time>,
}

impl Mention {
    pub(super) fn of(annotated: &Annotated<'_>, node: NodeIndex) -> Self {
        let entry = &annotated.history.nodes[node];
        Self {
            commit: entry.commit.id,
            subject: title(&entry.commit.message).to_owned(),
            cohort: Some(Cohort::of(annotated.credits[node].role)),
            landed_at: Some(entry.landed_at),
        }
    }

    /// For a commit that may be older than the lookback.
    pub(super) fn by_id(annotated: &Annotated<'_>, commit: ObjectId, subject: &str) -> Self {
        match annotated.history.find(commit) {
            Some(node) => Self::of(annotated, node),
            None => Self {
                commit,
                subject: subject.to_owned(),
                cohort: None,
                landed_at: None,
            },
        }
    }
}
