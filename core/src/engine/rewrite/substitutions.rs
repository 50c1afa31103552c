//! Edits that a change repeats across lines.
//!
//! An edit's *motive* is what it has in common with its repeats: the same words for the same words,
//! or an argument more or less in a call of the same function. An edit of logic or of a value has
//! none, however often it is made, because it changes the meaning.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

use super::edits::{Edit, edits};
use super::places::{Stream, StreamLine};
use super::syntax;
use super::thresholds::Thresholds;
use super::tokens::{Renames, Token, chained, sequence_hash};

/// An edit that is only ever made to text, or that only wraps or adds to code, is as often a fix.
/// It takes this many times the repeats to be sure of it.
const DOUBT: usize = 3;
/// A line with more edits was rewritten.
const MOST_EDITS: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Motive {
    /// A name for a name.
    Renaming(u64),
    /// Other tokens for others.
    Replacement(u64),
    Argument {
        callee: u64,
        is_added: bool,
    },
    /// The kinds of punctuation that came or went.
    Punctuation(u64),
}

/// An edit, by the motives that it may have.
#[derive(Clone, Copy, Default)]
struct Motives {
    replacement: Option<Motive>,
    argument: Option<Motive>,
}

impl Motives {
    fn iter(self) -> impl Iterator<Item = Motive> {
        self.replacement.into_iter().chain(self.argument)
    }

    /// That of its best motive, or `None` if none is repeated.
    fn certainty(self, repeated: &FxHashMap<Motive, Certainty>) -> Option<Certainty> {
        let known = self.iter().filter_map(|motive| repeated.get(&motive));
        known.copied().max()
    }
}

/// How sure it is that a repeated edit leaves the meaning alone.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Certainty {
    Doubtful,
    Sure,
}

/// An old line that has a motive.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Vote {
    motive: Motive,
    line: usize,
    is_doubtful: bool,
}

/// One token put for another, by their hashes.
struct Rename {
    from: u32,
    to: u32,
    motive: Motive,
    line: usize,
}

/// An edit of a whole place, at one of its old lines.
struct Touch {
    line: usize,
    heirs: Range<usize>,
    motives: Motives,
}

/// One way to read what happened to an old line.
struct Account {
    line: usize,
    /// The new lines that it became.
    heirs: Range<usize>,
    /// Positions in [`Substitutions::edits`].
    edits: Range<usize>,
}

/// An old line whose edits are all repeated.
pub(super) struct Substituted {
    pub line: usize,
    pub heirs: Range<usize>,
    /// Whether it only gained or lost arguments.
    pub is_call_site: bool,
    /// Whether one of its edits may as well change the meaning.
    pub is_doubtful: bool,
}

/// Gathers the edits of a change, and counts the lines that have each.
#[derive(Default)]
pub(super) struct Substitutions {
    edits: Vec<Motives>,
    accounts: Vec<Account>,
    votes: Vec<Vote>,
    renames: Vec<Rename>,
}

impl Substitutions {
    /// Notes the edits from a line to its successor.
    pub fn note_pair(
        &mut self,
        old: &Stream<'_>,
        from: &StreamLine<'_>,
        new: &Stream<'_>,
        to: &StreamLine<'_>,
    ) {
        let span = Edit {
            old: from.tokens.clone(),
            new: to.tokens.clone(),
        };
        let mut edits = edits(&old.tokens, &new.tokens, span);
        if old
            .tokens_of(from)
            .iter()
            .chain(new.tokens_of(to))
            .all(Token::is_filler)
        {
            edits.clear();
        }
        if edits.len() > MOST_EDITS {
            return;
        }
        let first = self.edits.len();
        for edit in &edits {
            let motives = self.vote(old, new, edit, from.index);
            self.edits.push(motives);
        }
        if edits.is_empty() {
            // Only its quotes, brackets or separators changed.
            let motive = Motive::Punctuation(punctuation(from.text) ^ punctuation(to.text));
            self.note_lone_motive(motive, from.index);
        }
        self.close_account(from.index, to.index..to.index + 1, first);
    }

    /// Notes the edits of a whole place, whose line breaks may have changed with them.
    pub fn note_place(&mut self, old: &Stream<'_>, new: &Stream<'_>) {
        let span = Edit {
            old: 0..old.tokens.len(),
            new: 0..new.tokens.len(),
        };
        let mut touches = Vec::new();
        for edit in edits(&old.tokens, &new.tokens, span) {
            let lines = old.lines_at(&edit.old);
            if let Some(voter) = lines.first() {
                let motives = self.vote(old, new, &edit, voter.index);
                let heirs = new.indices_at(&edit.new);
                touches.extend(lines.iter().map(|line| Touch {
                    line: line.index,
                    heirs: heirs.clone(),
                    motives,
                }));
            }
        }
        touches.sort_by_key(|touch| touch.line);
        for of_line in touches.chunk_by(|a, b| a.line == b.line) {
            let first = self.edits.len();
            self.edits.extend(of_line.iter().map(|touch| touch.motives));
            let heirs = of_line[0].heirs.start..of_line[of_line.len() - 1].heirs.end;
            self.close_account(of_line[0].line, heirs, first);
        }
    }

    /// Notes a line that went with nothing in its place. Only an argument or a comment can do so
    /// and leave the meaning alone.
    pub fn note_dropped(&mut self, line: usize, text: &[u8]) {
        let text = text.trim_ascii();
        if text.ends_with(b",") || syntax::is_comment(text) {
            let first = self.edits.len();
            self.note_lone_motive(Motive::Replacement(xxh3_64(text)), line);
            self.close_account(line, 0..0, first);
        }
    }

    fn note_lone_motive(&mut self, motive: Motive, line: usize) {
        self.votes.push(Vote {
            motive,
            line,
            is_doubtful: false,
        });
        self.edits.push(Motives {
            replacement: Some(motive),
            argument: None,
        });
    }

    fn close_account(&mut self, line: usize, heirs: Range<usize>, first_edit: usize) {
        self.accounts.push(Account {
            line,
            heirs,
            edits: first_edit..self.edits.len(),
        });
    }

    fn vote(&mut self, old: &Stream<'_>, new: &Stream<'_>, edit: &Edit, line: usize) -> Motives {
        let motives = Motives {
            replacement: replacement(old, new, edit),
            argument: argument(old, new, edit),
        };
        let is_doubtful = motives.argument.is_none() && is_doubtful(old, new, edit);
        self.votes.extend(motives.iter().map(|motive| Vote {
            motive,
            line,
            is_doubtful,
        }));
        if let ([from], [to]) = (&old.tokens[edit.old.clone()], &new.tokens[edit.new.clone()])
            && let Some(motive) = motives.replacement
        {
            self.renames.push(Rename {
                from: from.hash,
                to: to.hash,
                motive,
                line,
            });
        }
        motives
    }

    /// Counts the votes.
    pub fn count(mut self, thresholds: Thresholds) -> Repeats {
        self.votes.sort_unstable();
        self.votes.dedup_by_key(|vote| (vote.motive, vote.line));
        let recurring = recurring(&self.renames);
        let mut repeated = FxHashMap::default();
        for votes in self.votes.chunk_by(|a, b| a.motive == b.motive) {
            if let Some(certainty) = certainty(votes, thresholds, &recurring) {
                repeated.insert(votes[0].motive, certainty);
            }
        }
        let mut repeats = Repeats::default();
        for account in self.accounts {
            let edits = &self.edits[account.edits];
            let weakest = edits.iter().map(|edit| edit.certainty(&repeated)).min();
            if let Some(certainty) = weakest.unwrap_or(Some(Certainty::Sure)) {
                repeats.lines.push(Substituted {
                    line: account.line,
                    heirs: account.heirs,
                    is_call_site: edits.iter().all(|edit| edit.argument.is_some()),
                    is_doubtful: certainty == Certainty::Doubtful,
                });
            }
        }
        for rename in self.renames {
            if repeated.contains_key(&rename.motive) {
                repeats.renames.entry(rename.from).or_insert(rename.to);
            }
        }
        repeats
    }
}

#[derive(Default)]
pub(super) struct Repeats {
    pub lines: Vec<Substituted>,
    pub renames: Renames,
}

/// `None` unless the motive of these votes is repeated often enough.
fn certainty(
    votes: &[Vote],
    thresholds: Thresholds,
    recurring: &FxHashSet<Motive>,
) -> Option<Certainty> {
    let motive = votes[0].motive;
    let (least, at_best) = match motive {
        Motive::Renaming(_) if recurring.contains(&motive) => (thresholds.renames, Certainty::Sure),
        // A name that is renamed changes where it is defined and where it is used.
        Motive::Renaming(_) => (thresholds.renames, Certainty::Doubtful),
        _ => (thresholds.repeats, Certainty::Sure),
    };
    if votes.iter().all(|vote| vote.is_doubtful) {
        (votes.len() >= DOUBT * least).then_some(Certainty::Doubtful)
    } else {
        (votes.len() >= least).then_some(at_best)
    }
}

/// The motives under which one and the same name changes on two lines.
fn recurring(renames: &[Rename]) -> FxHashSet<Motive> {
    let mut first_lines = FxHashMap::default();
    let mut motives = FxHashSet::default();
    for rename in renames {
        let first = first_lines.entry((rename.from, rename.to));
        if *first.or_insert(rename.line) != rename.line {
            motives.insert(rename.motive);
        }
    }
    motives
}

/// Whether it changes a string or a comment, or adds something other than a name's qualifier.
fn is_doubtful(old: &Stream<'_>, new: &Stream<'_>, edit: &Edit) -> bool {
    if edit.old.is_empty() {
        let last = &new.tokens[edit.new.end - 1];
        let after = new
            .lines_at(&edit.new)
            .last()
            .map(|line| &line.text[last.end()..]);
        return last.text != b"::" && !after.is_some_and(|after| after.starts_with(b"."));
    }
    let offset = old.tokens[edit.old.start].offset as usize;
    matches!(old.lines_at(&edit.old), [line] if syntax::is_text_at(line.text, offset))
}

fn replacement(old: &Stream<'_>, new: &Stream<'_>, edit: &Edit) -> Option<Motive> {
    let from = &old.tokens[edit.old.clone()];
    let to = &new.tokens[edit.new.clone()];
    if let ([from], [to]) = (from, to)
        && syntax::is_name(from)
        && syntax::is_name(to)
    {
        return renaming(from.text, to.text);
    }
    let spans_lines = !from.is_empty() && old.lines_at(&edit.old).len() > 1;
    let keeps_meaning = if spans_lines {
        // Copies of a block give way to a call, and the block's logic goes with them.
        to.iter().any(syntax::is_name)
    } else {
        let mut all = from.iter().chain(to);
        all.clone().any(syntax::is_name) && !all.any(syntax::is_logic)
    };
    keeps_meaning.then(|| Motive::Replacement(chained(sequence_hash(from), sequence_hash(to))))
}

/// The same for `old_total` to `new_total` as for `OldPrice` to `NewPrice`.
fn renaming(from: &[u8], to: &[u8]) -> Option<Motive> {
    let from = letters(from);
    let to = letters(to);
    let head = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    let ends = from[head..].iter().rev().zip(to[head..].iter().rev());
    let tail = ends.take_while(|(a, b)| a == b).count();
    let from = &from[head..from.len() - tail];
    let to = &to[head..to.len() - tail];
    let is_renumbering = from.len() + to.len() > 0 && from.iter().chain(to).all(u8::is_ascii_digit);
    (!is_renumbering).then(|| Motive::Renaming(chained(xxh3_64(from), xxh3_64(to))))
}

/// A name without the case and the underscores that part its words.
fn letters(name: &[u8]) -> Vec<u8> {
    let letters = name.iter().filter(|&&byte| byte != b'_');
    letters.map(u8::to_ascii_lowercase).collect()
}

fn argument(old: &Stream<'_>, new: &Stream<'_>, edit: &Edit) -> Option<Motive> {
    if edit.has_both_sides() {
        return None;
    }
    let is_added = edit.old.is_empty();
    let (stream, run) = if is_added {
        (new, &edit.new)
    } else {
        (old, &edit.old)
    };
    let [line] = stream.lines_at(run) else {
        return None;
    };
    let first = &stream.tokens[run.start];
    let end = stream.tokens[run.end - 1].end();
    let callee = xxh3_64(syntax::callee_of(line.text, first.offset as usize, end)?);
    Some(Motive::Argument { callee, is_added })
}

/// Which kinds of quotes, brackets and separators a line has, as bits.
fn punctuation(line: &[u8]) -> u64 {
    let kinds = b"\"'`;,([{".iter().enumerate();
    kinds
        .map(|(bit, kind)| u64::from(line.contains(kind)) << bit)
        .sum()
}
