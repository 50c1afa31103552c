//! The reverted work that a proposal brings back, and why it was reverted.

use serde::Serialize;

use super::undoes::Undo;
use crate::engine::messages::title;
use crate::engine::reverts::explicit::claims;
use crate::inspect::Mention;
use crate::model::{CommitKind, ObjectId, RevertReason};
use crate::pipeline::Annotated;

const WHY_CHARACTERS: usize = 400;
/// A longer paragraph says more than which commit is reverted.
const BOILERPLATE_WORDS: usize = 12;

/// A revert that a merge would take back.
#[derive(Clone, Debug, Serialize)]
pub struct Return {
    /// The work that would return.
    pub originals: Vec<Mention>,
    pub revert: Mention,
    /// The start of what the revert's message says besides what it reverts.
    pub why: Option<String>,
    pub reason: RevertReason,
    /// Whether a message on the branch owns up to it.
    pub said: bool,
}

pub(super) fn among(annotated: &Annotated<'_>, undoes: &[Undo]) -> Vec<Return> {
    let undone_reverts = undoes.iter().filter(|undo| undo.kind == CommitKind::Revert);
    undone_reverts
        .map(|undo| describe(annotated, undo))
        .collect()
}

fn describe(annotated: &Annotated<'_>, undo: &Undo) -> Return {
    let id = undo.original.commit;
    let mut reverts = annotated.reverts();
    reverts.retain(|revert| revert.commit == id && revert.is_confirmed());
    let originals = reverts
        .iter()
        .map(|revert| Mention::by_id(annotated, revert.reverts, &revert.reverted_subject));
    let gravest = RevertReason::gravest(|reason| reverts.iter().any(|one| one.reason == reason));
    Return {
        originals: originals.collect(),
        revert: undo.original.clone(),
        why: why_reverted(annotated, id),
        reason: gravest.unwrap_or_default(),
        said: undo.said,
    }
}

/// The reason may stand in the message of the merge that landed the revert.
fn why_reverted(annotated: &Annotated<'_>, revert: ObjectId) -> Option<String> {
    let repo = &annotated.project.repo;
    let own = repo.read(|reader| reader.commit(revert)).ok()?;
    explanation(&own.message).or_else(|| {
        let nodes = &annotated.history.nodes;
        let landing = &nodes[nodes[annotated.history.find(revert)?].landing].commit;
        explanation(&landing.message).filter(|_| landing.is_merge)
    })
}

fn explanation(message: &str) -> Option<String> {
    let title = title(message);
    let lines = message.lines().skip(1).map(str::trim);
    let lines: Vec<_> = lines
        .filter(|line| *line != title && !is_furniture(line))
        .collect();
    let paragraphs = lines.split(|line| line.is_empty());
    let mut paragraphs = paragraphs.map(|lines| lines.join(" "));
    let text = paragraphs.find(|text| !text.is_empty() && !only_names_the_original(text))?;
    Some(match text.char_indices().nth(WHY_CHARACTERS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    })
}

/// A heading, a rule, a template's comment or box, or a trailer.
fn is_furniture(line: &str) -> bool {
    let is_trailer = line
        .split_once(": ")
        .is_some_and(|(key, _)| key.contains('-') && !key.contains(' '));
    let starts = [
        "# ",
        "##",
        "---",
        "<!--",
        "- [",
        "* Revert",
        "* Initial plan",
    ];
    is_trailer || starts.iter().any(|start| line.starts_with(start))
}

fn only_names_the_original(paragraph: &str) -> bool {
    paragraph.split_whitespace().count() <= BOILERPLATE_WORDS
        && paragraph.split_terminator(". ").count() == 1
        && !claims(paragraph).is_empty()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_reason_is_what_is_left_of_a_reverts_message() {
        for body in [
            "This reverts commit abcdef12.\n\nIt broke\nthe build.",
            "Reverts shop/api#3\n\n## Why?\nIt broke the build.\n\n## Tests\nNone.",
            "It broke the build.\n\nThis reverts commit abcdef12.\n\nSigned-off-by: Ann",
        ] {
            let why = explanation(&format!("Revert \"Add\"\n\n{body}"));
            assert_eq!(why.as_deref(), Some("It broke the build."), "{body}");
        }
        let bare = "Revert \"Add\"\n\nThis reverts commit abcdef12.\n\nCo-authored-by: Ann";
        assert_eq!(explanation(bare), None);
    }
}
