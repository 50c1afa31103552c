//! The fixes and reverts that correct earlier work in some files.
//!
//! Nearly every fix adds to a test file or a changelog, which does not make those faulty. So a
//! correction counts for a file only if it changes its origin's work there.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::files::{Touch, commits_among};
use crate::engine::history::NodeIndex;
use crate::engine::ledger::UNOWNED;
use crate::inspect::Mention;
use crate::model::{CorrectionEvidence, CorrectionKind, Evidence, FixLink, ObjectId, Revert};
use crate::pipeline::Annotated;

/// A fix or a revert of work in a file or folder.
#[derive(Clone, Debug, Serialize)]
pub struct PathCorrection {
    #[serde(flatten)]
    pub by: Mention,
    pub kind: CorrectionKind,
    pub origins: Vec<Origin>,
}

/// A commit that is corrected.
#[derive(Clone, Debug, Serialize)]
pub struct Origin {
    #[serde(flatten)]
    pub commit: Mention,
    pub evidence: CorrectionEvidence,
    /// From its landing to the correction's.
    pub hours: f64,
}

/// The corrections of one history, by the commit that makes each.
pub(crate) struct CorrectionIndex<'a> {
    annotated: &'a Annotated<'a>,
    reverts: FxHashMap<ObjectId, Vec<Revert>>,
    fixes: FxHashMap<ObjectId, Vec<&'a FixLink>>,
}

impl<'a> CorrectionIndex<'a> {
    pub fn of(annotated: &'a Annotated<'a>) -> Self {
        let mut reverts: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for revert in annotated.reverts().into_iter().filter(Revert::counts) {
            reverts.entry(revert.commit).or_default().push(revert);
        }
        let mut fixes: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let links = annotated.fixes().links.iter();
        for link in links.filter(|link| !link.before_landing) {
            fixes.entry(link.commit).or_default().push(link);
        }
        Self {
            annotated,
            reverts,
            fixes,
        }
    }

    /// In the order of `touches`, which are all the changes to some files.
    pub fn among(&self, touches: &[Touch<'_>]) -> Vec<PathCorrection> {
        let writers = touches.iter().map(|touch| touch.node).collect();
        commits_among(touches)
            .filter_map(|own| self.correction(own, &writers))
            .collect()
    }

    fn correction(
        &self,
        own: &[Touch<'_>],
        writers: &FxHashSet<NodeIndex>,
    ) -> Option<PathCorrection> {
        let node = own[0].node;
        let id = self.annotated.history.nodes[node].commit.id;
        // A fix that reverts is a revert.
        let mut kind = CorrectionKind::Revert;
        let mut origins = self.reverted(id, writers);
        if origins.is_empty() {
            kind = CorrectionKind::Fix;
            origins = self.fixed(id, own);
        }
        (!origins.is_empty()).then(|| PathCorrection {
            by: Mention::of(self.annotated, node),
            kind,
            origins,
        })
    }

    fn reverted(&self, by: ObjectId, writers: &FxHashSet<NodeIndex>) -> Vec<Origin> {
        let history = &self.annotated.history;
        let mut origins = Vec::new();
        for revert in self.reverts.get(&by).into_iter().flatten() {
            let mut undone = revert.undone.iter().map(|&id| history.find(id));
            if undone.any(|node| node.is_none_or(|node| writers.contains(&node))) {
                origins.push(Origin {
                    commit: Mention::by_id(
                        self.annotated,
                        revert.reverts,
                        &revert.reverted_subject,
                    ),
                    evidence: match revert.evidence {
                        Evidence::Message => CorrectionEvidence::Message,
                        Evidence::InversePatch => CorrectionEvidence::InversePatch,
                        Evidence::Candidate => CorrectionEvidence::Classified,
                    },
                    hours: (revert.days_to_revert * 24.0).round(),
                });
            }
        }
        origins
    }

    fn fixed(&self, by: ObjectId, own: &[Touch<'_>]) -> Vec<Origin> {
        let links = self.fixes.get(&by).into_iter().flatten();
        links
            .filter(|link| self.meets_origin(link, own))
            .map(|link| Origin {
                commit: Mention::by_id(self.annotated, link.fixes, &link.fixed_subject),
                evidence: link.evidence,
                hours: link.hours,
            })
            .collect()
    }

    /// Whether a fix changes its origin's lines in these files or, if it only adds, adds among them.
    fn meets_origin(&self, link: &FixLink, own: &[Touch<'_>]) -> bool {
        let Some(origin) = self.annotated.history.find(link.fixes) else {
            return own.iter().any(|touch| !touch.file.removed.is_empty());
        };
        let replayed = self.annotated.replayed();
        let written = replayed.ledger.lines_of(origin);
        let node = own[0].node;
        let surroundings = replayed.ledger.surroundings(node);
        let places = surroundings.places(&replayed.changes[node].net);
        let paths: FxHashSet<_> = own.iter().map(|touch| touch.file.path()).collect();
        let mut places = places.filter(|place| paths.contains(place.file.path()));
        places.any(|place| {
            let around = place.above.iter().chain(place.below);
            let around = around.filter(|_| link.evidence != CorrectionEvidence::Lines);
            let mut lines = place.removed.iter().chain(around);
            lines.any(|line| *line != UNOWNED && written.contains(line))
        })
    }
}
