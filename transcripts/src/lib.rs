//! Finds which lines a coding agent wrote, with which model and at what cost, from the transcripts
//! that it keeps on disk.
//!
//! A *reader* turns one of an agent's files into a *recording*: keyed hashes of the lines that were
//! written, with paths, times, models and counts of tokens. The *journal* keeps recordings. They
//! are joined into *conversations*, whose edits are *matched* by content to the lines that landed.
//! A conversation with its matches in one repository is a [`Transcript`].
//!
//! Prompts, replies and code never leave the readers.

mod annotator;
mod archive;
mod bag;
mod checkouts;
mod claims;
mod conversation;
mod export;
mod folders;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod hashing;
mod journal;
mod limits;
mod local;
mod matching;
mod paths;
mod prices;
mod readers;
mod record;
mod recording;
mod summary;
mod transcript;

pub use self::annotator::TranscriptAnnotator;
pub use self::archive::{Archive, KeptConversation};
pub use self::export::write_export;
pub use self::folders::AgentFolders;
pub use self::prices::prices_date;
pub use self::record::{CommitShare, LineCounts, TranscriptRecord};
pub use self::summary::{Group, Summary, Totals};
pub use self::transcript::{LineMatch, ModelUse, Tokens, Transcript};
