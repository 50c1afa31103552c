//! Tells a fix's repair from the refactorings beside it.
//!
//! Tokens cannot show whether `a.total` became `b.total` because `a` was renamed or because it was
//! the wrong thing. But if a commit mends a crash and does little else, that edit is what mends it.

use super::sense::names_symptom;
use crate::engine::changes::{Change, Refactoring, Removed};

/// What the repeated edits of one fix are.
#[derive(Clone, Copy)]
pub struct Repeats {
    are_the_repair: bool,
}

impl Repeats {
    pub fn of(message: &str, change: &Change) -> Self {
        let removed = change.files.iter().flat_map(|file| &file.removed);
        let repeated = removed.filter(|line| is_repeated(line)).count();
        Self {
            are_the_repair: repeated > 0
                && 2 * repeated >= change.lines_removed()
                && names_symptom(message),
        }
    }

    /// Whether a line that the fix removes lives on with its meaning.
    pub fn is_refactored(self, line: &Removed) -> bool {
        match line.refactoring {
            None | Some(Refactoring::Repeat) => false,
            Some(Refactoring::Substitution | Refactoring::CallSite) => !self.are_the_repair,
            Some(Refactoring::Reflow | Refactoring::Move) => true,
        }
    }
}

fn is_repeated(line: &Removed) -> bool {
    matches!(
        line.refactoring,
        Some(Refactoring::Substitution | Refactoring::Repeat | Refactoring::CallSite)
    )
}
