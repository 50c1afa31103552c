//! The sizes past which input is skipped or refused. `docs/limits.md` states them for users.

/// A longer record of a transcript is skipped and counted.
pub(crate) const RECORD_BYTES: usize = 32 << 20;
/// A larger transcript that is one JSON document is skipped and counted.
pub(crate) const DOCUMENT_BYTES: u64 = 128 << 20;
/// Of the folders that a conversation ran in, only so many are kept.
pub(crate) const FOLDERS: usize = 32;
pub(crate) const ID_BYTES: usize = 128;
pub(crate) const PATH_BYTES: usize = 1024;
/// A larger count of tokens is taken for damage. The limit also keeps sums from overflowing.
pub(crate) const TOKENS: u64 = 1 << 36;
