//! What is kept of one transcript file. None of these types can hold a prompt, a reply or code.
//!
//! The journal stores them field by field, so a change to one is a new version of the journal.

use std::hash::BuildHasher;

use git_rework_core::model::Name;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::hashing::LineHash;
use crate::paths;

/// A conversation, or the part of one that a subagent had. Times are seconds since 1970.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Recording {
    pub agent: String,
    pub id: String,
    /// The conversation that started this one as a subagent.
    pub parent: Option<String>,
    /// Whether it says that it repeats another's records.
    pub is_fork: bool,
    /// Where the agent ran.
    pub folders: Vec<String>,
    pub started_at: i64,
    pub ended_at: i64,
    pub replies: Vec<Reply>,
    pub edits: Vec<Edit>,
}

/// What one answer of a model used.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Reply {
    /// The same wherever the reply is repeated.
    pub key: u64,
    pub at: i64,
    pub model: Option<Name>,
    pub usage: Usage,
}

/// Tokens, each counted under one heading.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Usage {
    pub input: u64,
    /// Reasoning included.
    pub output: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    /// Written to a cache that lasts an hour, which costs more.
    pub cache_write_hour: u64,
    pub billing: Billing,
}

/// What a [`Usage`] is the usage of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Billing {
    #[default]
    Request,
    /// A request in a mode that is faster and dearer.
    FastRequest,
    /// A request whose input is recorded apart, if at all.
    OutputOnly,
    /// The input of all requests up to its time, so that the size of each is unknown.
    InputTotal,
}

/// The lines that one call of a tool added to one file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Edit {
    /// A hash of the call's id.
    pub call: u64,
    pub at: i64,
    pub model: Option<Name>,
    /// With forward slashes. Absolute, unless the agent's folder is unknown.
    pub path: String,
    pub certainty: Certainty,
    pub lines: Vec<LineHash>,
}

/// How sure it is that an edit added its lines.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Certainty {
    Exact,
    /// It replaced a whole file, which may have had some of them already.
    Blind,
    /// A script held them, or a command that failed at some point.
    Guess,
}

impl Usage {
    /// All that the model was given to read.
    pub fn prompt(&self) -> u64 {
        self.input + self.cache_read + self.cache_write + self.cache_write_hour
    }

    /// Tells a reply from others where it has no lasting id.
    pub fn fingerprint(&self) -> String {
        format!("{} {} {}", self.prompt(), self.cache_read, self.output)
    }
}

impl Reply {
    /// Whether this is a later record of the same reply. Counts grow while it is streamed, and so
    /// does a total.
    pub fn supersedes(&self, other: &Self) -> bool {
        self.progress() > other.progress()
    }

    fn progress(&self) -> impl Ord + use<> {
        let covers_until = (self.usage.billing == Billing::InputTotal).then_some(self.at);
        (self.usage.output, self.usage.prompt(), covers_until)
    }
}

impl Edit {
    /// The same wherever the edit is repeated.
    pub fn key(&self) -> u64 {
        FxBuildHasher.hash_one((self.call, self.file_name(), &self.lines))
    }

    pub fn telling_lines(&self) -> usize {
        self.lines.iter().filter(|line| line.is_telling()).count()
    }

    pub fn file_name(&self) -> &str {
        paths::file_name(&self.path)
    }
}

impl Recording {
    pub fn is_empty(&self) -> bool {
        self.replies.is_empty() && self.edits.is_empty()
    }

    /// Takes over what an earlier reading of the file had, in case the agent has cut it since.
    pub fn keep_from(&mut self, earlier: Self) {
        let mut replies: FxHashMap<u64, usize> = self
            .replies
            .iter()
            .enumerate()
            .map(|(index, reply)| (reply.key, index))
            .collect();
        for reply in earlier.replies {
            match replies.remove(&reply.key) {
                Some(index) if reply.supersedes(&self.replies[index]) => {
                    self.replies[index] = reply
                }
                Some(_) => {}
                None => self.replies.push(reply),
            }
        }
        let calls: FxHashSet<u64> = self.edits.iter().map(|edit| edit.call).collect();
        self.edits.extend(
            earlier
                .edits
                .into_iter()
                .filter(|edit| !calls.contains(&edit.call)),
        );
        for folder in earlier.folders {
            if !self.folders.contains(&folder) {
                self.folders.push(folder);
            }
        }
        self.started_at = self.started_at.min(earlier.started_at);
        self.ended_at = self.ended_at.max(earlier.ended_at);
    }
}
