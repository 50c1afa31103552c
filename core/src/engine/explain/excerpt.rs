//! Lost lines, quoted beside what took their place.

use std::collections::BTreeMap;

use bstr::ByteSlice;
use serde::Serialize;

use super::causes::Explainer;
use crate::engine::diff::likeness::{self, Bag, LIGHT_EDIT};
use crate::engine::diff::{self};
use crate::engine::evidence::LostLine;
use crate::engine::history::{History, NodeIndex};
use crate::engine::replay::Replayed;
use crate::model::{Cause, LossKind, Name, ObjectId};
use crate::model::{PointedLine, Pointer};
use crate::repo::git::Reader;

const QUOTED_CHARACTERS: usize = 400;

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

#[derive(Clone, Debug, Serialize)]
pub struct Quoted {
    /// From 1.
    pub line: u32,
    pub text: String,
}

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
    for (writer, line, site) in lost.filter_map(|(writer, line)| Some((writer, line, line.site?))) {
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
    hunks
        .values_mut()
        .for_each(|pointer| pointer.lost.sort_unstable());
    hunks.into_values().collect()
}

impl Pointer {
    /// Quotes at most `limit` lines of each side.
    pub fn quote(&self, reader: &mut Reader, limit: usize) -> Option<Excerpt> {
        let mut solid_lines = |blob: ObjectId, range: &std::ops::Range<u32>| {
            let bytes = reader.blob(blob).ok()?;
            let numbered = (0..)
                .zip(diff::lines(&bytes))
                .skip(range.start as usize)
                .take(range.len());
            let quote = |(number, line): (u32, &[u8])| Quoted {
                line: number + 1,
                text: line
                    .trim_ascii_end()
                    .chars()
                    .take(QUOTED_CHARACTERS)
                    .collect(),
            };
            Some(
                numbered
                    .filter(|(_, line)| !line.trim_ascii().is_empty())
                    .map(quote)
                    .collect::<Vec<_>>(),
            )
        };
        let old = solid_lines(self.old_blob, &self.hunk.old)?;
        let mut new = self
            .new_blob
            .and_then(|blob| solid_lines(blob, &self.hunk.new))
            .unwrap_or_default();
        let position = |number: u32| {
            old.binary_search_by_key(&(number + 1), |quoted| quoted.line)
                .ok()
        };
        let shown: Vec<_> = self
            .lost
            .iter()
            .take(limit)
            .filter_map(
                |&PointedLine {
                     number,
                     kind,
                     cause,
                 }| Some((position(number)?, kind, cause)),
            )
            .collect();

        // A long hunk holds much that has nothing to do with these lines.
        if new.len() > limit.min(2 * shown.len() + 4) {
            let bags = |lines: &[Quoted]| {
                lines
                    .iter()
                    .map(|quoted| Bag::of(quoted.text.as_bytes()))
                    .collect::<Vec<_>>()
            };
            let successors = likeness::successors(&bags(&old), &bags(&new), LIGHT_EDIT);
            let mut wanted: Vec<_> = shown
                .iter()
                .filter_map(|&(position, ..)| successors[position])
                .collect();
            wanted.sort_unstable();
            new = wanted
                .into_iter()
                .map(|position| new[position].clone())
                .collect();
        }
        if self.lost.iter().all(|line| line.kind == LossKind::Deleted) {
            new.clear();
        }
        Some(Excerpt {
            by: self.by,
            path: self.path.clone(),
            more_lost: self.lost.len() - shown.len(),
            lost: shown
                .into_iter()
                .map(|(position, kind, cause)| QuotedLoss {
                    quoted: old[position].clone(),
                    kind,
                    cause,
                })
                .collect(),
            replaced_by: new,
        })
    }
}
