//! The little that most languages have in common.

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use super::tokens::{Token, is_word_byte};

/// Words that are a value or a step of logic, in lower case. Changing one changes the meaning.
const DECISIVE_WORDS: [&[u8]; 16] = [
    b"and",
    b"or",
    b"not",
    b"if",
    b"else",
    b"unless",
    b"while",
    b"break",
    b"continue",
    b"return",
    b"true",
    b"false",
    b"null",
    b"nil",
    b"none",
    b"undefined",
];
/// How many of them, from the first, are logic.
const LOGIC_WORDS: usize = 10;
const LOGIC_OPERATORS: [&[u8]; 14] = [
    b"&&", b"||", b"!", b"==", b"!=", b"===", b"!==", b"<=", b">=", b"??", b"+", b"+=", b"-=", b"%",
];

/// What sort of line it is, as far as its own text tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LineSort {
    Code,
    Comment,
    Import,
    /// It has no word, or one that only closes a block.
    Punctuation,
}

impl LineSort {
    /// `weight` counts the line's letters and digits.
    pub(crate) fn of(line: &[u8], weight: u32) -> Self {
        if weight == 0 || (weight <= 4 && is_closing_word(line)) {
            Self::Punctuation
        } else if is_comment(line) {
            Self::Comment
        } else if is_import(line) {
            Self::Import
        } else {
            Self::Code
        }
    }
}

fn is_closing_word(line: &[u8]) -> bool {
    let word = line.trim_with(|c| !c.is_alphanumeric());
    matches!(word, b"else" | b"end" | b"fi" | b"done" | b"esac")
}

/// The mark that opens a line of comment or quotation, or nothing. `line` is trimmed.
pub(super) fn leader(line: &[u8]) -> &[u8] {
    let marks: &[u8] = match line {
        [b'/', b'/', ..] => b"/!",
        [b'/', b'*', ..] => b"/*!",
        [b'#', ..] => b"#'",
        [b'-', b'-', ..] => b"-",
        [b'*' | b';' | b'%' | b'>', ..] => &line[..1],
        _ => return b"",
    };
    let length = line.iter().take_while(|byte| marks.contains(byte)).count();
    // Without a space it may be code, such as `#[test]`, `*pointer` or `--flag`.
    let stands_alone = line.get(length).is_none_or(u8::is_ascii_whitespace);
    if stands_alone || line[0] == b'/' {
        &line[..length]
    } else {
        b""
    }
}

pub(super) fn is_comment(line: &[u8]) -> bool {
    let line = line.trim_ascii();
    matches!(leader(line), [b'/', ..] | b"#" | b"--" | b"*") || line.starts_with(b"<!--")
}

/// Whether `offset` is in a comment or between quotes.
pub(super) fn is_text_at(line: &[u8], offset: usize) -> bool {
    let mut open = None;
    for &quote in line[..offset].iter().filter(|byte| b"\"'".contains(byte)) {
        open = match open {
            None => Some(quote),
            Some(opening) => Some(opening).filter(|&opening| opening != quote),
        };
    }
    open.is_some() || is_comment(line)
}

pub(super) fn is_import(line: &[u8]) -> bool {
    let line = line.trim_ascii();
    let line = line.strip_prefix(b"pub ").unwrap_or(line);
    match line {
        [b'i' | b'#' | b'r', ..] => {
            let words: [&[u8]; 4] = [b"import ", b"#include ", b"#import ", b"require "];
            words.iter().any(|word| line.starts_with(word))
        }
        _ if line.starts_with(b"from ") => line.contains_str(" import "),
        _ if line.starts_with(b"export ") || line.starts_with(b"} ") => {
            line.contains_str("from \"") || line.contains_str("from '")
        }
        _ if line.starts_with(b"use ") || line.starts_with(b"using ") => {
            line.ends_with(b";") && !line.contains(&b'(')
        }
        _ => false,
    }
}

/// Whether it is a word that is neither a number, a value such as `true`, nor logic.
pub(super) fn is_name(token: &Token<'_>) -> bool {
    token.is_word() && !token.text[0].is_ascii_digit() && !is_among(token, &DECISIVE_WORDS)
}

/// Whether it decides, compares or calculates.
pub(super) fn is_logic(token: &Token<'_>) -> bool {
    is_among(token, &DECISIVE_WORDS[..LOGIC_WORDS]) || is_among(token, &LOGIC_OPERATORS)
}

fn is_among(token: &Token<'_>, texts: &[&[u8]]) -> bool {
    texts
        .iter()
        .any(|text| text.eq_ignore_ascii_case(token.text))
}

/// If a comma parts `line[start..end]` from its neighbours, the function that it is given to.
pub(super) fn callee_of(line: &[u8], start: usize, end: usize) -> Option<&[u8]> {
    let before = line[..start].trim_end_with(is_padding);
    let after = line[end..].trim_start_with(is_padding);
    let is_first = before.ends_with(b"(") && after.starts_with(b",");
    if !is_first && !before.ends_with(b",") {
        return None;
    }
    let mut depth = 0;
    let opening = before.iter().rposition(|byte| {
        depth += i32::from(b")]}".contains(byte)) - i32::from(b"([{".contains(byte));
        depth < 0
    })?;
    let name = before[..opening]
        .rsplit(|&byte| !is_word_byte(byte))
        .next()?;
    (before[opening] == b'(' && !name.is_empty()).then_some(name)
}

fn is_padding(c: char) -> bool {
    c.is_whitespace() || matches!(c, '"' | '\'')
}
