//! Entire's checkpoints, which a commit names in a trailer and which are kept in the repository.
//!
//! A checkpoint is a tree with a folder for each conversation. Only its metadata is read here.

use bstr::ByteSlice;
use serde::Deserialize;

use super::found::{Attribution, Contributor};
use super::message::{self, BodyLine, CHECKPOINT_KEY};
use crate::model::agents::agent_named;
use crate::model::{ObjectId, Time, models};
use crate::repo::git::{Reader, Repository};

/// The refs whose tree has each checkpoint at `XX/YYYYYYYYYY`, by its id.
const BRANCHES: [&str; 3] = [
    "refs/heads/entire/checkpoints/v1",
    "refs/remotes/origin/entire/checkpoints/v1",
    "refs/entire/checkpoints/v2/main",
];
/// A checkpoint may also have a ref of its own, under this and the end of its id.
const OWN_REFS: &str = "refs/entire/checkpoints";
const SHARD_LENGTH: usize = 2;
/// Brings a clone the checkpoints that its remote has, in either form.
pub const FETCH_COMMAND: &str = "git fetch origin \
    '+refs/heads/entire/*:refs/remotes/origin/entire/*' '+refs/entire/*:refs/entire/*'";

/// The checkpoints of a repository.
pub struct Checkpoints<'a> {
    repo: &'a Repository,
    branch_trees: Vec<ObjectId>,
}

/// One conversation, as far as it had gone at a checkpoint.
pub struct CheckpointSession {
    pub id: String,
    pub contributor: Contributor,
    pub created_at: Time,
    /// The blobs of its transcript. A long one is cut into several.
    pub transcript: Vec<ObjectId>,
}

#[derive(Deserialize)]
struct SessionMetadata {
    session_id: String,
    agent: Option<String>,
    model: Option<String>,
    created_at: Option<Time>,
}

impl<'a> Checkpoints<'a> {
    pub fn of(repo: &'a Repository) -> Self {
        let branch_trees = BRANCHES
            .iter()
            .filter_map(|name| tree_of(repo, name))
            .collect();
        Self { repo, branch_trees }
    }

    /// The conversations of the checkpoints that a message names, as far as they can be read.
    pub fn sessions(&self, message: &str) -> Vec<CheckpointSession> {
        let mut sessions = Vec::new();
        if !message.contains("ntire-") {
            return sessions;
        }
        for trailer in message::body(message).iter().filter_map(BodyLine::trailer) {
            if trailer.key == CHECKPOINT_KEY
                && let Some(tree) = self.find(trailer.value)
            {
                sessions.extend(self.repo.read(|reader| read_sessions(reader, tree)));
            }
        }
        sessions
    }

    fn find(&self, id: &str) -> Option<ObjectId> {
        if id.len() <= SHARD_LENGTH || !id.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            return None;
        }
        let (shard, rest) = id.as_bytes().split_at(SHARD_LENGTH);
        let on_a_branch = self.repo.read(|reader| {
            self.branch_trees.iter().find_map(|&tree| {
                let shard = reader.subtree(tree, shard).ok()??;
                reader.subtree(shard, rest).ok()?
            })
        });
        let end = &id[id.len() - SHARD_LENGTH..];
        on_a_branch.or_else(|| tree_of(self.repo, &format!("{OWN_REFS}/{end}/{id}")))
    }
}

/// Whether a commit is marked by the trailer that names a checkpoint.
pub fn is_named_by(attribution: &Attribution) -> bool {
    attribution
        .markers
        .iter()
        .any(|marker| marker.kind == CHECKPOINT_KEY)
}

fn tree_of(repo: &Repository, reference: &str) -> Option<ObjectId> {
    let id = repo.find_commit(reference)?;
    Some(repo.read(|reader| reader.commit(id)).ok()?.tree)
}

fn read_sessions(reader: &mut Reader, checkpoint: ObjectId) -> Vec<CheckpointSession> {
    let deltas = reader.deltas(None, checkpoint).unwrap_or_default();
    let files: Vec<_> = deltas
        .iter()
        .filter_map(|file| Some((&file.path, file.new?.id)))
        .collect();
    let mut sessions = Vec::new();
    for &(path, blob) in &files {
        let Some(folder) = path.strip_suffix(b"metadata.json") else {
            continue;
        };
        // The checkpoint's own metadata names no conversation, unless it has no folders.
        let Some(metadata) = read_metadata(reader, blob) else {
            continue;
        };
        let start = [folder, b"full.jsonl"].concat();
        let parts = files
            .iter()
            .filter(|(path, _)| path.starts_with_str(&start));
        sessions.push(CheckpointSession {
            id: metadata.session_id,
            contributor: Contributor {
                agent: agent_named(&metadata.agent.unwrap_or_default()),
                model: metadata.model.as_deref().and_then(models::spelled),
            },
            created_at: metadata.created_at.unwrap_or_default(),
            transcript: parts.map(|&(_, blob)| blob).collect(),
        });
    }
    sessions
}

fn read_metadata(reader: &mut Reader, blob: ObjectId) -> Option<SessionMetadata> {
    serde_json::from_slice(&reader.blob(blob).ok()?).ok()
}
