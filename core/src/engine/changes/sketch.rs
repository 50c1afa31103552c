//! How alike two files are, measured as git does when it looks for renames.

use std::cmp::Reverse;

use bstr::ByteSlice;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

/// Git measures likeness in lines, cut into pieces of at most this many bytes.
const PIECE_BYTES: usize = 64;
/// How many files an index proposes.
pub(super) const CANDIDATES: usize = 32;

#[derive(Clone, Copy)]
struct Piece {
    hash: u64,
    /// What all its copies cover.
    bytes: u32,
}

/// A file's distinct pieces, in the order of their hashes.
pub(super) struct Sketch {
    pieces: Vec<Piece>,
    size: u64,
}

impl Sketch {
    pub fn of(content: &[u8]) -> Self {
        // A copy is its hash above its length. Plain numbers sort fastest.
        let mut copies = Vec::with_capacity(content.len() / 32);
        let mut size = 0;
        for line in content.lines() {
            // The line ending counts as one byte, whichever it is.
            let length = line.len() + 1;
            size += length as u64;
            for start in (0..length).step_by(PIECE_BYTES) {
                let end = length.min(start + PIECE_BYTES);
                let hash = xxh3_64(&line[start..end.min(line.len())]);
                copies.push(hash << u8::BITS | (end - start) as u64);
            }
        }
        copies.sort_unstable();
        let mut pieces = Vec::with_capacity(copies.len());
        for equal in copies.chunk_by(|a, b| a >> u8::BITS == b >> u8::BITS) {
            pieces.push(Piece {
                hash: equal[0] >> u8::BITS,
                bytes: equal.iter().map(|&copy| u32::from(copy as u8)).sum(),
            });
        }
        Self { pieces, size }
    }

    /// The thousandths of the larger file that both hold. 0 if their sizes rule out a half.
    pub fn likeness(&self, other: &Self) -> u32 {
        let larger = self.size.max(other.size);
        if larger == 0 || 2 * self.size.min(other.size) < larger {
            return 0;
        }
        let mut here = 0;
        let mut there = 0;
        let mut shared = 0;
        while let (Some(ours), Some(theirs)) = (self.pieces.get(here), other.pieces.get(there)) {
            if ours.hash == theirs.hash {
                shared += u64::from(ours.bytes.min(theirs.bytes));
            }
            here += usize::from(ours.hash <= theirs.hash);
            there += usize::from(ours.hash >= theirs.hash);
        }
        (shared * 1000 / larger) as u32
    }
}

/// Which of some sketches hold each piece, by their positions.
pub(super) struct PieceIndex {
    holders: FxHashMap<u64, Vec<usize>>,
}

impl PieceIndex {
    pub fn of(sketches: &[Sketch]) -> Self {
        let mut holders: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
        for (position, sketch) in sketches.iter().enumerate() {
            for piece in &sketch.pieces {
                holders.entry(piece.hash).or_default().push(position);
            }
        }
        Self { holders }
    }

    /// The sketches that share most with `new`, and some of `namesakes`.
    ///
    /// Of a piece that very many hold, only the holders near `place` are counted: files that move
    /// together keep their order.
    pub fn propose(&self, new: &Sketch, namesakes: &[usize], place: usize) -> Vec<usize> {
        let mut shared: FxHashMap<usize, u64> = FxHashMap::default();
        for piece in &new.pieces {
            let Some(holders) = self.holders.get(&piece.hash) else {
                continue;
            };
            let rarity = (CANDIDATES * CANDIDATES / holders.len().max(CANDIDATES)).max(1) as u64;
            for &holder in nearest(holders, place) {
                *shared.entry(holder).or_default() += u64::from(piece.bytes) * rarity;
            }
        }
        let mut ranked: Vec<_> = shared.into_iter().collect();
        ranked.sort_unstable_by_key(|&(holder, bytes)| {
            (Reverse(bytes), holder.abs_diff(place), holder)
        });
        let best = ranked
            .into_iter()
            .take(CANDIDATES)
            .map(|(holder, _)| holder);
        best.chain(nearest(namesakes, place).iter().copied())
            .collect()
    }
}

fn nearest(positions: &[usize], place: usize) -> &[usize] {
    let start = positions
        .partition_point(|&position| position < place)
        .saturating_sub(CANDIDATES / 2)
        .min(positions.len().saturating_sub(CANDIDATES));
    &positions[start..positions.len().min(start + CANDIDATES)]
}
