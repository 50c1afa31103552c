//! The sizes past which input is skipped or refused. `docs/limits.md` states them for users.

/// A larger file is not counted.
pub const FILE_BYTES: usize = 64 << 20;
/// Nor is one with more lines.
pub const FILE_LINES: usize = 2_000_000;
/// Of a longer line, only this much decides whether an edit was light.
pub const COMPARED_LINE_BYTES: usize = 16 << 10;
/// A commit that changes more files and folders is unmeasurable.
pub const ENTRIES_PER_COMMIT: usize = 500_000;
/// A commit that changes a path in more folders than this is unmeasurable.
pub const TREE_DEPTH: usize = 256;
/// A commit that adds and removes more lines is unmeasurable.
pub const LINES_PER_COMMIT: usize = 10_000_000;
/// Of a longer commit message, only this much is read.
pub const MESSAGE_BYTES: usize = 1 << 20;
/// A larger commit cannot be read, and history ends after it.
pub const COMMIT_BYTES: usize = 4 * FILE_BYTES;
/// With more untracked files than this, a check of the work tree reads none.
pub const UNTRACKED_FILES: usize = 2_000;
/// Nor does it read a larger one.
pub const UNTRACKED_FILE_BYTES: u64 = 512 << 10;
/// A larger git-ai note is skipped and counted.
pub const NOTE_BYTES: usize = 32 << 20;
/// A larger labels or judgments file is refused.
pub const TYPED_FILE_BYTES: u64 = 32 << 20;
/// A larger config is refused.
pub const CONFIG_BYTES: u64 = 1 << 20;
/// A longer line of saved rows is refused.
pub const ROW_BYTES: u64 = 256 << 20;
/// The longest window and lookback, in days.
pub const DAYS: u32 = 36_500;
/// A larger reply from a forge or from Jira is refused.
pub const REPLY_BYTES: u64 = 64 << 20;
/// Of a longer diff, a packet shows only this many lines.
pub const PACKET_LINES: usize = 5_000;

pub fn largest_file() -> String {
    format!(
        "{} MiB or {} lines",
        FILE_BYTES >> 20,
        crate::model::words::number(FILE_LINES)
    )
}
