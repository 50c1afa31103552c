//! Turns what a reader finds into a [`Recording`]. Text comes in here, and only hashes go on.

use git_rework_core::model::{Name, models};
use rustc_hash::FxHashMap;

use super::writing::Writing;
use crate::bag::LineBag;
use crate::hashing::HashKey;
use crate::recording::{Certainty, Edit, Recording, Reply, Usage};
use crate::{limits, paths};

/// A recording under way. Replies and edits take the time, model and folder that were last set.
pub(crate) struct Recorder<'a> {
    key: &'a HashKey,
    recording: Recording,
    now: i64,
    folder: String,
    /// As the agent spells it.
    model_text: String,
    model: Option<Name>,
    reply_positions: FxHashMap<u64, usize>,
    /// By call, the edits whose outcome is not known yet.
    proposed: FxHashMap<String, Vec<Edit>>,
    understood: usize,
    skipped: usize,
}

/// What came of reading one file.
#[derive(Debug, Default)]
pub(crate) struct Readout {
    /// `None` if it has no reply and no edit.
    pub recording: Option<Recording>,
    pub skipped_records: usize,
    /// Whether it has content, and none of that was understood.
    pub is_unknown: bool,
}

impl<'a> Recorder<'a> {
    pub fn new(key: &'a HashKey, agent: &str) -> Self {
        Self {
            key,
            recording: Recording {
                agent: agent.to_owned(),
                ..Recording::default()
            },
            now: 0,
            folder: String::new(),
            model_text: String::new(),
            model: None,
            reply_positions: FxHashMap::default(),
            proposed: FxHashMap::default(),
            understood: 0,
            skipped: 0,
        }
    }

    pub fn id(&self) -> &str {
        &self.recording.id
    }

    /// Names the conversation, unless it has a name.
    pub fn name(&mut self, id: &str) {
        if self.recording.id.is_empty() && is_id(id) {
            id.clone_into(&mut self.recording.id);
        }
    }

    pub fn set_parent(&mut self, id: &str) {
        if is_id(id) {
            self.recording.parent = Some(id.to_owned());
        }
    }

    pub fn mark_as_fork(&mut self) {
        self.recording.is_fork = true;
    }

    /// Counts a record by whether its form is known.
    pub fn count(&mut self, is_understood: bool) {
        if is_understood {
            self.understood += 1;
        } else {
            self.skipped += 1;
        }
    }

    pub fn set_time(&mut self, timestamp: Option<&str>) {
        if let Some(moment) = timestamp.and_then(|text| text.parse::<jiff::Timestamp>().ok()) {
            self.set_seconds(moment.as_second());
        }
    }

    pub fn set_seconds(&mut self, seconds: i64) {
        if seconds <= 0 {
            return;
        }
        self.now = seconds;
        if self.recording.started_at == 0 || seconds < self.recording.started_at {
            self.recording.started_at = seconds;
        }
        self.recording.ended_at = self.recording.ended_at.max(seconds);
    }

    pub fn set_folder(&mut self, folder: Option<&str>) {
        let Some(folder) = folder.filter(|&folder| folder != self.folder && is_path(folder)) else {
            return;
        };
        self.folder = paths::resolve("", folder);
        self.add_folder(self.folder.clone());
    }

    /// Records a place of the conversation that paths do not start from.
    pub fn add_folder(&mut self, folder: String) {
        let folders = &mut self.recording.folders;
        if folders.len() < limits::FOLDERS && is_path(&folder) && !folders.contains(&folder) {
            folders.push(folder);
        }
    }

    pub fn set_model(&mut self, model: Option<&str>) {
        if let Some(text) = model.filter(|&text| text != self.model_text) {
            text.clone_into(&mut self.model_text);
            self.model = models::spelled(text);
        }
    }

    /// Records a reply's usage. `id` must be the same wherever the reply is repeated.
    pub fn reply(&mut self, id: &str, usage: Usage) {
        if usage.output == 0 && usage.prompt() == 0 {
            return;
        }
        let key = self
            .key
            .hash(&[self.recording.agent.as_bytes(), id.as_bytes()]);
        let replies = &mut self.recording.replies;
        let position = *self.reply_positions.entry(key).or_insert(replies.len());
        let reply = Reply {
            key,
            at: self.now,
            model: self.model.clone(),
            usage,
        };
        match replies.get_mut(position) {
            Some(known) if reply.supersedes(known) => *known = reply,
            Some(_) => {}
            None => replies.push(reply),
        }
    }

    /// Holds what a call would write until [`Self::settle`] says whether it did.
    pub fn propose(&mut self, call: &str, writings: &[Writing]) {
        if !writings.is_empty() {
            let edits = writings
                .iter()
                .filter_map(|writing| self.edit(call, writing))
                .collect();
            self.proposed.insert(call.to_owned(), edits);
        }
    }

    pub fn awaits(&self, call: &str) -> bool {
        self.proposed.contains_key(call)
    }

    pub fn settle(&mut self, call: &str, succeeded: bool) {
        let edits = self.proposed.remove(call).filter(|_| succeeded);
        self.recording.edits.extend(edits.unwrap_or_default());
    }

    /// Keeps what a call proposed as a guess, when it is not known how far the call came.
    pub fn doubt(&mut self, call: &str) {
        for edit in self.proposed.get_mut(call).into_iter().flatten() {
            edit.certainty = Certainty::Guess;
        }
        self.settle(call, true);
    }

    /// Records what a call did write, in place of what it proposed.
    pub fn wrote(&mut self, call: &str, writings: &[Writing]) {
        self.proposed.remove(call);
        self.propose(call, writings);
        self.settle(call, true);
    }

    fn edit(&self, call: &str, writing: &Writing) -> Option<Edit> {
        let mut before: LineBag = self.key.lines(writing.old.as_bytes()).collect();
        let new = self.key.lines(writing.new.as_bytes());
        let lines: Vec<_> = new.filter(|&line| !before.take(line)).collect();
        (!lines.is_empty() && is_path(&writing.path)).then(|| Edit {
            call: self.key.hash(&[call.as_bytes()]),
            at: self.now,
            model: self.model.clone(),
            path: paths::resolve(&self.folder, &writing.path),
            certainty: writing.certainty,
            lines,
        })
    }

    pub fn finish(self) -> Readout {
        let mut recording = self.recording;
        drop_repeated_lines(&mut recording.edits);
        let has_content = !recording.is_empty();
        let is_usable = has_content && !recording.id.is_empty() && recording.started_at > 0;
        Readout {
            is_unknown: if has_content {
                !is_usable
            } else {
                self.understood == 0 && self.skipped > 0
            },
            skipped_records: self.skipped,
            recording: is_usable.then_some(recording),
        }
    }
}

/// A whole file that is written again adds only what the conversation had not written to it.
fn drop_repeated_lines(edits: &mut Vec<Edit>) {
    let mut written: FxHashMap<String, LineBag> = FxHashMap::default();
    for edit in edits
        .iter_mut()
        .filter(|edit| edit.certainty != Certainty::Guess)
    {
        let known = written.entry(edit.path.clone()).or_default();
        if edit.certainty == Certainty::Blind {
            let mut unmatched = known.clone();
            edit.lines.retain(|&line| !unmatched.take(line));
        }
        known.extend(edit.lines.iter().copied());
    }
    edits.retain(|edit| !edit.lines.is_empty());
}

/// An id is printed and exported, so prose must not pass for one.
pub(crate) fn is_id(text: &str) -> bool {
    (1..=limits::ID_BYTES).contains(&text.len())
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
}

fn is_path(text: &str) -> bool {
    (1..=limits::PATH_BYTES).contains(&text.len()) && !text.contains(char::is_control)
}
