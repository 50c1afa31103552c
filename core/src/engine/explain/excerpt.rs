//! Lost lines, quoted beside what took their place.

use std::collections::BTreeMap;
use std::ops::Range;

use bstr::ByteSlice;
use serde::Serialize;

use super::causes::Explainer;
use crate::engine::diff;
use crate::engine::evidence::LostLine;
use crate::engine::history::{History, NodeIndex};
use crate::engine::replay::Replayed;
use crate::engine::rewrite::{self, Bag, LIGHT_EDIT};
use crate::model::{Cause, LossKind, Name, ObjectId, PointedLine, Pointer};
use crate::repo::git::Reader;
use crate::repo::text;

const QUOTED_CHARACTERS: usize = 400;

/// The lines that a commit lost in one hunk, and what stands in their place.
#[derive(Clone, Debug, Serialize)]
pub struct Excerpt {
    /// The commit that removed the lines.
    pub by: ObjectId,
    /// Where they stood then.
    pub path: Name,
    pub lost: Vec<QuotedLoss>,
    pub replaced_by: Vec<Quoted>,
    /// Lost lines past the limit of an excerpt.
    pub more_lost: usize,
}

/// One line of a file, shortened if it is long.
#[derive(Clone, Debug, Serialize)]
pub struct Quoted {
    /// From 1.
    pub line: u32,
    pub text: String,
}

/// A lost line with its fate.
#[derive(Clone, Debug, Serialize)]
pub struct QuotedLoss {
    #[serde(flatten)]
    pub quoted: Quoted,
    pub kind: LossKind,
    pub cause: Cause,
}

/// Groups lost lines, each given with its writer, by the hunk that removed them.
pub fn pointers<'a>(
    history: &History,
    replayed: &Replayed,
    explainer: &Explainer<'_>,
    lost: impl Iterator<Item = (NodeIndex, &'a LostLine)>,
) -> Vec<Pointer> {
    let mut hunks = BTreeMap::new();
    for (writer, line) in lost {
        let Some(site) = line.site else { continue };
        let (file, removed) = site.resolve(&replayed.changes);
        let (Some(hunk), Some(old)) = (file.hunk_of(removed.line), &file.old) else {
            continue;
        };
        let pointer = hunks
            .entry((line.remover, writer, site.node, site.file, hunk.old.start))
            .or_insert_with(|| Pointer {
                by: history.nodes[line.remover].commit.id,
                path: Name::from(&*old.path.to_str_lossy()),
                old_blob: old.blob,
                new_blob: file.new.as_ref().map(|new| new.blob),
                hunk: hunk.clone(),
                lost: Vec::new(),
            });
        let (kind, cause) = explainer.explain(writer, line);
        pointer.lost.push(PointedLine {
            number: removed.line,
            kind,
            cause,
        });
    }
    let mut pointers: Vec<_> = hunks.into_values().collect();
    for pointer in &mut pointers {
        pointer.lost.sort_unstable();
    }
    pointers
}

impl Pointer {
    /// Quotes at most `limit` lines of each side.
    pub fn quote(&self, reader: &mut Reader, limit: usize) -> Option<Excerpt> {
        let old = solid_lines(reader, &self.path, self.old_blob, &self.hunk.old)?;
        let mut positions = Vec::new();
        let mut lost = Vec::new();
        for line in self.lost.iter().take(limit) {
            if let Ok(position) = old.binary_search_by_key(&(line.number + 1), |quoted| quoted.line)
            {
                positions.push(position);
                lost.push(QuotedLoss {
                    quoted: old[position].clone(),
                    kind: line.kind,
                    cause: line.cause,
                });
            }
        }

        let is_replaced = self.lost.iter().any(|line| line.kind != LossKind::Deleted);
        let new_blob = self.new_blob.filter(|_| is_replaced);
        let new = new_blob.and_then(|blob| solid_lines(reader, &self.path, blob, &self.hunk.new));
        let mut new = new.unwrap_or_default();
        // A long hunk holds much that has nothing to do with these lines.
        if new.len() > limit.min(2 * lost.len() + 4) {
            new = successors_of(&positions, &old, &new);
        }
        Some(Excerpt {
            by: self.by,
            path: self.path.clone(),
            more_lost: self.lost.len() - lost.len(),
            lost,
            replaced_by: new,
        })
    }
}

/// The lines of a blob in `range` that are not blank.
pub(crate) fn solid_lines(
    reader: &mut Reader,
    path: &str,
    blob: ObjectId,
    range: &Range<u32>,
) -> Option<Vec<Quoted>> {
    let bytes = text::read(reader, path.as_bytes(), blob).ok()?;
    let numbered = (1..).zip(diff::lines(&bytes));
    let mut quoted = Vec::new();
    for (line, text) in numbered.skip(range.start as usize).take(range.len()) {
        let text = text.trim_ascii_end();
        if !text.is_empty() {
            let text = text.chars().take(QUOTED_CHARACTERS).collect();
            quoted.push(Quoted { line, text });
        }
    }
    Some(quoted)
}

/// The lines of `new` that took the place of those at `positions` in `old`, in order.
fn successors_of(positions: &[usize], old: &[Quoted], new: &[Quoted]) -> Vec<Quoted> {
    let successors = rewrite::successors(&bags(old), &bags(new), LIGHT_EDIT);
    let mut wanted: Vec<_> = positions
        .iter()
        .filter_map(|&position| successors[position])
        .collect();
    wanted.sort_unstable();
    wanted
        .into_iter()
        .map(|position| new[position].clone())
        .collect()
}

fn bags(lines: &[Quoted]) -> Vec<Bag> {
    lines
        .iter()
        .map(|quoted| Bag::of(quoted.text.as_bytes()))
        .collect()
}
