//! What git shows of a merged change: its revisions, and how much of the first was rewritten.

mod branch;
pub(crate) mod copies;
mod extraction;
mod extractor;
mod graph;
mod lines;
mod messages;
mod patch;
mod places;
mod revisions;
mod rewrite;

pub use self::extraction::{Doubt, Revision};
pub(crate) use self::extraction::{Extraction, FirstLines};
pub(crate) use self::extractor::{Extractor, settings_digest};
pub(crate) use self::graph::CommitGraph;
pub(crate) use self::lines::rewritten_lines;
pub(crate) use self::patch::{CommitRange, Differ};
pub use self::rewrite::{Fate, RewrittenLine};
