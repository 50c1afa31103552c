//! Joins recordings into conversations, in which each reply and edit counts once.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::recording::{Edit, Recording, Reply};

/// Subagents that nest deeper than this are taken for a cycle.
const DEEPEST_SUBAGENT: usize = 16;

/// A conversation with its subagents, without what it only repeats of an earlier one.
pub(crate) struct Conversation<'a> {
    pub id: &'a str,
    pub agent: &'a str,
    pub folders: Vec<&'a str>,
    pub started_at: i64,
    pub ended_at: i64,
    pub replies: Vec<&'a Reply>,
    pub edits: Vec<&'a Edit>,
    /// Whether the repository itself holds it.
    pub is_checkpoint: bool,
}

#[derive(Clone, Copy)]
struct Source<'a> {
    recording: &'a Recording,
    is_checkpoint: bool,
}

/// Where a reply was first seen.
#[derive(Clone, Copy)]
struct ReplyPosition {
    conversation: usize,
    reply: usize,
}

/// Conversations under way, and what has been counted for one of them.
#[derive(Default)]
struct Joiner<'a> {
    conversations: Vec<Conversation<'a>>,
    positions: FxHashMap<&'a str, usize>,
    replies: FxHashMap<u64, ReplyPosition>,
    edits: FxHashSet<u64>,
    /// By a recording's id, the calls that this machine's agents recorded. A checkpoint's copy of
    /// one may have had secrets blanked out.
    own_calls: FxHashSet<(&'a str, u64)>,
}

/// The conversations, oldest first.
pub(crate) fn join<'a>(
    own: &'a [Recording],
    checkpoints: &'a [Recording],
) -> Vec<Conversation<'a>> {
    let mut joiner = Joiner::default();
    let mut sources = Vec::new();
    let mut parents = FxHashMap::default();
    for (recordings, is_checkpoint) in [(own, false), (checkpoints, true)] {
        for recording in recordings {
            sources.push(Source {
                recording,
                is_checkpoint,
            });
            if let Some(parent) = &recording.parent {
                parents.insert(recording.id.as_str(), parent.as_str());
            }
        }
    }
    if !checkpoints.is_empty() {
        for recording in own {
            let calls = recording
                .edits
                .iter()
                .map(|edit| (&*recording.id, edit.call));
            joiner.own_calls.extend(calls);
        }
    }
    joiner.replies.reserve(
        sources
            .iter()
            .map(|source| source.recording.replies.len())
            .sum(),
    );
    // A fork starts when its original does, and mostly ends later.
    sources.sort_by_key(|&Source { recording: one, .. }| {
        (one.started_at, one.is_fork, one.ended_at, &one.id)
    });
    for source in sources {
        joiner.add(root_of(&source.recording.id, &parents), source);
    }
    let mut conversations = joiner.conversations;
    conversations.retain(|one| !one.replies.is_empty() || !one.edits.is_empty());
    conversations.sort_by_key(|one| (one.started_at, one.id));
    conversations
}

fn root_of<'a>(id: &'a str, parents: &FxHashMap<&'a str, &'a str>) -> &'a str {
    let line = std::iter::successors(Some(id), |child| parents.get(child).copied());
    line.take(DEEPEST_SUBAGENT).last().unwrap_or(id)
}

impl<'a> Joiner<'a> {
    fn add(&mut self, id: &'a str, source: Source<'a>) {
        let Source {
            recording,
            is_checkpoint,
        } = source;
        let position = *self.positions.entry(id).or_insert(self.conversations.len());
        if position == self.conversations.len() {
            self.conversations
                .push(Conversation::new(id, &recording.agent));
        }
        let mut first_own_reply = None;
        let mut repeats = false;
        for reply in &recording.replies {
            if self.add_reply(position, reply) {
                first_own_reply.get_or_insert(reply.at);
            } else {
                repeats = true;
            }
        }
        let conversation = &mut self.conversations[position];
        let started_at = first_own_reply
            .filter(|_| repeats)
            .unwrap_or(recording.started_at);
        conversation.started_at = conversation.started_at.min(started_at);
        conversation.is_checkpoint |= is_checkpoint;
        conversation.ended_at = conversation.ended_at.max(recording.ended_at);
        conversation
            .folders
            .extend(recording.folders.iter().map(String::as_str));
        for edit in &recording.edits {
            let is_copy = is_checkpoint && self.own_calls.contains(&(&recording.id, edit.call));
            if !is_copy && self.edits.insert(edit.key()) {
                conversation.edits.push(edit);
            }
        }
    }

    /// Whether the reply is new.
    fn add_reply(&mut self, conversation: usize, reply: &'a Reply) -> bool {
        if let Some(first) = self.replies.get(&reply.key) {
            let known = &mut self.conversations[first.conversation].replies[first.reply];
            if reply.supersedes(known) {
                *known = reply;
            }
            return false;
        }
        let replies = &mut self.conversations[conversation].replies;
        self.replies.insert(
            reply.key,
            ReplyPosition {
                conversation,
                reply: replies.len(),
            },
        );
        replies.push(reply);
        true
    }
}

impl<'a> Conversation<'a> {
    fn new(id: &'a str, agent: &'a str) -> Self {
        Self {
            id,
            agent,
            folders: Vec::new(),
            started_at: i64::MAX,
            ended_at: 0,
            replies: Vec::new(),
            edits: Vec::new(),
            is_checkpoint: false,
        }
    }
}
