//! The lines that a commit brought to one file, hashed as edits' lines are.

use git_rework_core::engine::changes::FileChange;
use git_rework_core::engine::evidence::Evidence;
use git_rework_core::model::Time;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::hashing::{self, HashKey, LineHash};

/// A formatter is taken to break one line into no more than this.
const MOST_PIECES: usize = 16;

/// A counted line, or the run of them into which a formatter broke one line of an edit.
pub(super) struct LandedLine {
    /// From 0, of the first and the last.
    pub first: u32,
    pub last: u32,
    pub hash: LineHash,
    /// Of its essence.
    pub length: usize,
    pub lost_at: Option<Time>,
}

/// One line of the file.
struct Piece {
    number: u32,
    essence: Vec<u8>,
    lost_at: Option<Time>,
}

/// `file` is a position in `evidence`, `text` that file's lines, and `offered` what edits wrote.
pub(super) fn lines(
    text: &[&[u8]],
    evidence: &Evidence<'_>,
    file: usize,
    offered: &FxHashSet<LineHash>,
    key: &HashKey,
) -> Vec<LandedLine> {
    let pieces = pieces(text, evidence, file);
    let mut lines = Vec::new();
    let mut rest = &pieces[..];
    while let Some(piece) = rest.first() {
        let line = broken_line(rest, offered, key).unwrap_or_else(|| LandedLine {
            first: piece.number,
            last: piece.number,
            hash: key.line_hasher().add(&piece.essence),
            length: piece.essence.len(),
            lost_at: piece.lost_at,
        });
        rest = &rest[(line.last - line.first) as usize + 1..];
        lines.push(line);
    }
    lines
}

fn pieces(text: &[&[u8]], evidence: &Evidence<'_>, file: usize) -> Vec<Piece> {
    let from = &evidence.lost[evidence.lost.partition_point(|line| line.file < file)..];
    let lost = from.iter().take_while(|line| line.file == file);
    let lost_at: FxHashMap<_, _> = lost.map(|line| (line.number, line.at)).collect();
    let mut pieces = Vec::new();
    for &number in &evidence.files[file].numbers {
        pieces.extend(text.get(number as usize).map(|line| Piece {
            number,
            essence: hashing::essence(line),
            lost_at: lost_at.get(&Some(number)).copied(),
        }));
    }
    pieces
}

/// The shortest run at the start of `pieces` that an edit wrote as one line.
fn broken_line(
    pieces: &[Piece],
    offered: &FxHashSet<LineHash>,
    key: &HashKey,
) -> Option<LandedLine> {
    let start = pieces.first()?;
    let mut hasher = key.line_hasher();
    for (number, piece) in (start.number..).zip(pieces.iter().take(MOST_PIECES)) {
        if piece.number != number {
            break;
        }
        let hash = hasher.add(&piece.essence);
        if offered.contains(&hash) {
            return Some(LandedLine {
                first: start.number,
                last: number,
                hash,
                length: hasher.length,
                lost_at: start.lost_at,
            });
        }
    }
    None
}

/// The lines that a change only moved into a file. They stay with whoever first wrote them.
pub(super) fn moved(text: &[&[u8]], change: &FileChange, key: &HashKey) -> Vec<LineHash> {
    let runs = change.moved_in.iter();
    let numbers = runs.flat_map(|run| run.to..run.to + run.length);
    numbers
        .filter_map(|number| key.line(text.get(number as usize)?))
        .collect()
}
