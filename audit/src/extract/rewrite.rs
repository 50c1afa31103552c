//! What became of one revision's lines in a later one.
//!
//! The engine's judge decides. The audit asks it for less evidence than the ledger does, forgives
//! what it calls a refactoring or a light edit, and leaves the cases near the limit to a person.

use bstr::ByteSlice;
use git_rework_core::engine::rewrite::{Judgement, Places, Thresholds};
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::patch::{Differ, Patch};
use super::places::ReadChange;

/// From this share of tokens up to a light edit, a person should decide.
const DOUBTFUL: f32 = 0.4;
const THRESHOLDS: Thresholds = Thresholds {
    alike: DOUBTFUL,
    renames: 2,
    repeats: 3,
    lone_move: Some(20),
    allows_additions: true,
};
const QUOTED_CHARACTERS: usize = 200;

/// How a line was rewritten.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Fate {
    Removed,
    Replaced,
    Doubtful,
}

/// A line that one revision wrote and a later one lacks.
#[derive(Debug, Serialize)]
pub struct RewrittenLine {
    pub path: String,
    /// In the earlier revision, counted from 1.
    pub line: u32,
    pub fate: Fate,
    pub old: String,
    /// The line that took its place.
    pub new: Option<String>,
}

/// How two revisions differ in the lines that they wrote.
pub(super) struct Rewriting {
    pub lost: Vec<RewrittenLine>,
    /// The later revision's own lines that continue no line of the earlier one, counted from 1.
    pub fresh: FxHashSet<(String, u32)>,
}

pub(super) fn compare(
    differ: &mut Differ<'_>,
    earlier: &Patch,
    later: &Patch,
) -> Result<Rewriting, String> {
    let read = ReadChange::of(differ.between(earlier, later)?, differ)?;
    let files = &read.change.files;
    let places = read.places(later);
    let mut judgement = Judgement::of(&places, THRESHOLDS);
    judgement.pair_the_rest();

    let mut lost = Vec::new();
    for (index, line) in places.old.iter().enumerate() {
        let path = files[line.file as usize].old_path();
        if judgement.is_rewritten(index) && earlier.wrote(path, line.number) {
            lost.push(describe(path.to_string(), index, &places, &judgement));
        }
    }
    let mut fresh = FxHashSet::default();
    for (index, line) in places.new.iter().enumerate() {
        let path = files[line.file as usize].path();
        if judgement.is_fresh(index) && later.wrote(path, line.number) {
            fresh.insert((path.to_string(), line.number + 1));
        }
    }
    Ok(Rewriting { lost, fresh })
}

fn describe(
    path: String,
    index: usize,
    places: &Places<'_>,
    judgement: &Judgement<'_, '_>,
) -> RewrittenLine {
    let successor = judgement.successors[index];
    RewrittenLine {
        path,
        line: places.old[index].number + 1,
        fate: match successor {
            Some(successor) if successor.share >= DOUBTFUL => Fate::Doubtful,
            Some(_) => Fate::Replaced,
            None => Fate::Removed,
        },
        old: quoted(places.old[index].text),
        new: successor.map(|successor| quoted(places.new[successor.line].text)),
    }
}

fn quoted(line: &[u8]) -> String {
    line.chars().take(QUOTED_CHARACTERS).collect()
}
