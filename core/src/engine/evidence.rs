//! What each preset knows of one commit's lines, in one shape.

use bstr::BString;

use super::replay::Replayed;
use crate::engine::changes::{Change, FileChange};
use crate::engine::history::{History, NodeIndex};
use crate::engine::ledger::{Fate, Site};
use crate::model::Time;

/// What became of one commit's lines.
#[derive(Default)]
pub struct Evidence<'a> {
    pub files: Vec<FileEvidence<'a>>,
    pub lost: Vec<LostLine>,
    /// From when, and why, the fate of some line is unknown.
    pub unknown: Option<(Time, String)>,
    /// When the preset stops following lines, if that is before as-of.
    pub followed_until: Option<Time>,
}

/// The lines that a commit wrote to one file.
pub struct FileEvidence<'a> {
    pub path: &'a BString,
    pub added: u32,
    pub lost_before_landing: u32,
    /// When lines were first changed in any way, with how many.
    pub touched: Vec<(Time, u32)>,
    /// The numbers, from 0, of the added lines. The published preset has none.
    pub numbers: Vec<u32>,
}

/// A counted line that left the mainline.
#[derive(Clone, Copy)]
pub struct LostLine {
    /// A position in [`Evidence::files`].
    pub file: usize,
    /// Its number, from 0, in the file as the commit left it.
    pub number: Option<u32>,
    pub remover: NodeIndex,
    pub at: Time,
    pub site: Option<Site>,
}

/// What the ledger says of the lines that `node` wrote.
pub fn from_ledger<'a>(history: &History, replayed: &'a Replayed, node: NodeIndex) -> Evidence<'a> {
    let ledger = &replayed.ledger;
    let change = &replayed.changes[node].net;
    let mut evidence = Evidence::default();
    let undated = history.nodes[node].undated.map(|why| why.to_string());
    if let Some(why) = undated.or_else(|| change.gap()) {
        evidence.unknown = Some((history.nodes[node].landed_at, why));
        return evidence;
    }
    if let Some(&later) = ledger.lost_track.get(&node) {
        let why = why_track_was_lost(history, replayed, later);
        evidence.unknown = Some((history.nodes[later].landed_at, why));
    }
    let mut first = ledger.lines_of(node).start;
    let mut losses = ledger.losses_of(node).peekable();
    for file in change.files.iter().filter(|file| !file.written.is_empty()) {
        let end = first + file.written.len() as u32;
        while let Some(loss) = losses.next_if(|loss| loss.line < end) {
            let remover = loss.remover as usize;
            evidence.lost.push(LostLine {
                file: evidence.files.len(),
                number: Some(file.written[(loss.line - first) as usize].line),
                remover,
                at: history.nodes[remover].landed_at,
                site: Some(loss.site),
            });
        }
        let fates = (first..end).map(|line| ledger.fate(line));
        evidence.files.push(of_file(history, file, fates));
        first = end;
    }
    evidence
}

fn why_track_was_lost(history: &History, replayed: &Replayed, at: NodeIndex) -> String {
    let change = &replayed.changes[at];
    let why = change.all().find_map(Change::gap);
    let why = why.or_else(|| change.all().find_map(Change::why_track_is_lost));
    let why = why.unwrap_or_else(|| "its lines cannot be followed".to_owned());
    format!("at {}, {why}", history.nodes[at].commit.id.short())
}

/// `fates` has one entry for each written line.
fn of_file<'a>(
    history: &History,
    file: &'a FileChange,
    fates: impl Iterator<Item = Fate>,
) -> FileEvidence<'a> {
    let mut numbers = Vec::with_capacity(file.written.len());
    let mut touched: Vec<(Time, u32)> = Vec::new();
    let mut lost_before_landing = 0;
    for (written, fate) in file.written.iter().zip(fates) {
        if fate.has_landed() {
            numbers.push(written.line);
        }
        lost_before_landing += u32::from(fate == Fate::LostBeforeLanding);
        if let Fate::Touched { landing, .. } = fate {
            let at = history.nodes[landing as usize].landed_at;
            match touched.last_mut() {
                Some((time, count)) if *time == at => *count += 1,
                _ => touched.push((at, 1)),
            }
        }
    }
    FileEvidence {
        path: file.path(),
        added: numbers.len() as u32,
        lost_before_landing,
        touched,
        numbers,
    }
}
