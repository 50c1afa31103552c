//! What a row says besides its lost lines: its corrections, and its lines by writer.

use super::{Correction, NotedLines, Role, Row};

impl Row {
    /// Its corrections so far that came inside the window, also if that is not over.
    pub fn corrections_in_window(&self) -> impl Iterator<Item = &Correction> {
        let all = self.corrections.iter().flatten();
        all.filter(|correction| correction.seconds <= self.window())
    }

    /// Whether a fix or a revert inside the window names it as its origin.
    /// `None` unless it is measured, and in rows of format 1.
    pub fn needed_correction(&self) -> Option<bool> {
        let is_known = self.is_measured() && self.corrections.is_some();
        is_known.then(|| self.corrections_in_window().next().is_some())
    }

    /// A measured commit's lines by writer, from its note or else from transcripts.
    ///
    /// Transcripts know only agents' lines. Against those stand the unmarked commits in which
    /// nothing matched, and all other lines are left out.
    pub fn lines_by_writer(&self) -> Option<NotedLines> {
        if self.noted.is_some() {
            return self.noted;
        }
        let shares = self.transcripts.as_deref()?;
        let mut lines = NotedLines::default();
        if shares.is_empty() {
            lines.person_added = self.added.filter(|_| self.role == Role::Human)?;
            lines.person_lost = self.lost?;
        }
        for share in shares {
            lines.agent_added += share.added;
            lines.agent_lost += share.lost?;
        }
        Some(lines)
    }
}
