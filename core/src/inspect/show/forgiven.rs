//! Lines that were changed without being lost.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use bstr::BString;
use serde::Serialize;

use crate::engine::history::NodeIndex;
use crate::engine::ledger::Fate;
use crate::model::ObjectId;
use crate::pipeline::Annotated;

/// Lines that a later landing changed without their being lost.
#[derive(Clone, Debug, Serialize)]
pub struct Forgiven {
    pub commit: ObjectId,
    pub subject: String,
    pub path: String,
    /// `moved`, or `reformatted` for white space and the edits of ignored commits.
    pub how: &'static str,
    pub lines: usize,
    /// From 1, in the file as its writer left it.
    pub ranges: Vec<RangeInclusive<u32>>,
}

/// What the lines of one [`Forgiven`] have in common.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Touch<'a> {
    landing: NodeIndex,
    path: &'a BString,
    was_moved: bool,
}

/// The forgiven lines of one writer, oldest change first.
pub(super) fn of_writer(annotated: &Annotated<'_>, writer: NodeIndex) -> Vec<Forgiven> {
    let replayed = annotated.replayed();
    let ledger = &replayed.ledger;
    let mut lost_at = BTreeMap::new();
    for loss in ledger.losses_of(writer) {
        let remover = &annotated.history.nodes[loss.remover as usize];
        lost_at.insert(loss.line, remover.landing);
    }
    let mut groups: BTreeMap<Touch<'_>, Vec<u32>> = BTreeMap::new();
    let mut lines = ledger.lines_of(writer);
    for file in &replayed.changes[writer].net.files {
        for (written, line) in file.written.iter().zip(&mut lines) {
            if let Fate::Touched { landing, was_moved } = ledger.fate(line)
                && lost_at.get(&line) != Some(&(landing as usize))
            {
                let touch = Touch {
                    landing: landing as usize,
                    path: file.path(),
                    was_moved,
                };
                groups.entry(touch).or_default().push(written.line + 1);
            }
        }
    }
    groups
        .iter()
        .map(|(touch, numbers)| describe(annotated, touch, numbers))
        .collect()
}

fn describe(annotated: &Annotated<'_>, touch: &Touch<'_>, numbers: &[u32]) -> Forgiven {
    let commit = &annotated.history.nodes[touch.landing].commit;
    let is_move = touch.was_moved && !annotated.project.ignored.contains(&commit.id);
    let runs = numbers.chunk_by(|&number, &next| number + 1 == next);
    Forgiven {
        commit: commit.id,
        subject: commit.subject().to_owned(),
        path: touch.path.to_string(),
        how: if is_move { "moved" } else { "reformatted" },
        lines: numbers.len(),
        ranges: runs.map(|run| run[0]..=run[run.len() - 1]).collect(),
    }
}
