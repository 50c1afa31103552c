//! What is left of a line without its white space.

use bstr::ByteSlice;
use xxhash_rust::xxh3::xxh3_64;

const BLOCK: usize = 64;

/// A line with its white space taken out.
#[derive(Clone, Copy, Debug)]
pub struct Essence {
    pub hash: u64,
    /// Letters and digits, which decide whether a block is large enough to count as moved.
    pub weight: u32,
    /// The same as git counts them.
    pub ascii_weight: u32,
    pub is_blank: bool,
}

impl Essence {
    pub fn of(line: &[u8], scratch: &mut Vec<u8>) -> Self {
        scratch.clear();
        let mut ascii_weight = 0;
        for block in line.trim_ascii().chunks(BLOCK) {
            // A fixed buffer and a masked index leave this loop without a branch.
            let mut solid = [0; BLOCK];
            let mut length = 0;
            for &byte in block {
                let kind = BYTE_KINDS[usize::from(byte)];
                solid[length % BLOCK] = byte;
                length += usize::from(kind.is_solid);
                ascii_weight += u32::from(kind.is_alphanumeric);
            }
            scratch.extend_from_slice(&solid[..length]);
        }
        let weight = if scratch.is_ascii() {
            ascii_weight
        } else {
            letters_and_digits(scratch)
        };
        Self {
            hash: xxh3_64(scratch),
            weight,
            ascii_weight,
            is_blank: scratch.is_empty(),
        }
    }
}

/// Counts them in any script. Bytes of a legacy encoding are most often letters.
fn letters_and_digits(text: &[u8]) -> u32 {
    text.chars()
        .filter(|&c| c.is_alphanumeric() || c == char::REPLACEMENT_CHARACTER)
        .count() as u32
}

#[derive(Clone, Copy)]
struct ByteKind {
    /// Whether it is no white space.
    is_solid: bool,
    is_alphanumeric: bool,
}

const BYTE_KINDS: [ByteKind; 256] = {
    let mut kinds = [ByteKind {
        is_solid: true,
        is_alphanumeric: false,
    }; 256];
    let mut byte = 0u8;
    while byte < 128 {
        kinds[byte as usize] = ByteKind {
            is_solid: !matches!(byte, b' ' | b'\t'..=b'\r'),
            is_alphanumeric: byte.is_ascii_alphanumeric(),
        };
        byte += 1;
    }
    kinds
};
