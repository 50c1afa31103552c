//! The sentences that the document and the annotations share.

use git_rework_core::inspect::check::{Undo, UndoExtent};
use git_rework_core::model::CommitKind;

/// The start of a sentence that goes on to name the undone commit.
pub(super) fn verb(undo: &Undo) -> String {
    let whose = match undo.kind {
        CommitKind::Fix => "the fix",
        CommitKind::Revert => "the revert",
        _ => "commit",
    };
    let only_deletes = undo.files.iter().all(|file| file.restored.is_empty());
    let what = match undo.extent {
        UndoExtent::Whole | UndoExtent::Unknown => "Undoes",
        UndoExtent::Part => "Undoes part of",
        UndoExtent::Tests if only_deletes => "Deletes test code of",
        UndoExtent::Tests => "Undoes test code of",
    };
    format!("{what} {whose}")
}
