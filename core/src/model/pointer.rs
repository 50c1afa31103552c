//! Where lost lines can be found again, to be quoted.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Cause, LossKind, Name, ObjectId};

/// Lines of the old text that give way to lines of the new. Lines count from 0.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hunk {
    pub old: Range<u32>,
    pub new: Range<u32>,
}

/// Where to find the lines that one commit lost in one hunk of another.
#[derive(Clone, Debug)]
pub struct Pointer {
    /// The commit that removed them.
    pub by: ObjectId,
    pub path: Name,
    pub old_blob: ObjectId,
    pub new_blob: Option<ObjectId>,
    pub hunk: Hunk,
    /// In the order of the file.
    pub lost: Vec<PointedLine>,
}

/// One lost line of a [`Pointer`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PointedLine {
    /// From 0, in the old blob.
    pub number: u32,
    pub kind: LossKind,
    pub cause: Cause,
}

impl Pointer {
    /// Whether a fix or a revert took any of the lines.
    pub fn is_corrective(&self) -> bool {
        self.lost.iter().any(|line| line.cause.is_corrective())
    }
}
