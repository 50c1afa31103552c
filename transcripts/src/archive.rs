//! Keeps the journal up to date with the agents' folders and with a repository's checkpoints.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use git_rework_core::engine::attribution::checkpoints::{CheckpointSession, Checkpoints};
use git_rework_core::model::words::count;
use git_rework_core::model::{Name, Result, Time};
use git_rework_core::pipeline::Annotated;
use git_rework_core::repo::git::Repository;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;
use tracing::info_span;

use crate::conversation;
use crate::folders::{AgentFolders, TranscriptFile};
use crate::hashing::HashKey;
use crate::journal::{FileState, Journal, JournalEntry};
use crate::readers::{Provenance, Readout, TranscriptFormat};
use crate::recording::Recording;

/// Raise this when a reader learns something, so that the files which still exist are read again.
const READERS_VERSION: u32 = 1;
/// So many files are read between two writes to the journal.
const BATCH: usize = 128;
/// Entire once put a date, such as `2026-01-21-`, before an agent's own id.
const DATE_PREFIX: usize = "2026-01-21-".len();

/// The user's journal, open.
pub struct Archive {
    journal: Journal,
}

/// What could not be read.
#[derive(Debug, Default)]
pub(crate) struct Omissions {
    /// Files that cannot be opened, or in which nothing was understood.
    pub files: Vec<PathBuf>,
    /// Records that were passed over in other files.
    pub records: usize,
}

/// A conversation that the journal holds, of whichever repository.
#[derive(Debug, Serialize)]
pub struct KeptConversation {
    pub id: Name,
    pub agent: Name,
    pub started_at: Time,
    /// Where it began, if that is known.
    pub folder: Option<String>,
    /// How many lines it wrote, each kept as a hash.
    pub written: usize,
}

impl Archive {
    pub fn open(folder: &Path) -> Result<Self> {
        Ok(Self {
            journal: Journal::open(folder)?,
        })
    }

    /// Deletes the journal in `folder`.
    pub fn erase(folder: &Path) -> Result<()> {
        Journal::erase(folder)
    }

    /// The user's own conversations, newest first.
    pub fn list(&self) -> Result<Vec<KeptConversation>> {
        let recordings = self.own_recordings()?;
        let mut kept = Vec::new();
        for one in conversation::join(&recordings, &[]).iter().rev() {
            kept.push(KeptConversation {
                id: one.id.into(),
                agent: one.agent.into(),
                started_at: Time::from_seconds(one.started_at),
                folder: one.folders.first().map(|&folder| folder.to_owned()),
                written: one.edits.iter().map(|edit| edit.lines.len()).sum(),
            });
        }
        Ok(kept)
    }

    /// Drops conversations for good. Fails, and drops none, if the journal lacks one of them.
    pub fn forget(&mut self, ids: &[String]) -> Result<()> {
        self.journal.forget(ids)
    }

    pub(crate) fn key(&self) -> HashKey {
        self.journal.key
    }

    pub(crate) fn own_recordings(&self) -> Result<Vec<Recording>> {
        self.journal.own_recordings()
    }

    /// Reads what is new in the agents' folders.
    pub(crate) fn read_folders(&mut self, folders: &AgentFolders) -> Result<Omissions> {
        let _stage = info_span!("transcripts").entered();
        let key = self.key();
        let search = folders.search();
        let known = self.journal.files()?;
        let mut omissions = Omissions {
            files: search.unreadable,
            records: 0,
        };
        let mut changed = Vec::new();
        for file in &search.files {
            match known
                .get(&file.key(&key))
                .filter(|state| state.stamp == stamp(&file.stamp))
            {
                Some(state) => omissions.count(file, state.is_unknown, state.skipped_records),
                None => changed.push(file),
            }
        }
        for batch in changed.chunks(BATCH) {
            let readouts: Vec<_> = batch
                .par_iter()
                .with_max_len(1)
                .map(|file| file.read(&key))
                .collect();
            let mut entries = Vec::new();
            for (file, readout) in batch.iter().zip(readouts) {
                let Some(readout) = readout else {
                    omissions.files.push(file.path.clone());
                    continue;
                };
                omissions.count(file, readout.is_unknown, readout.skipped_records);
                let stamp = stamp(&file.stamp);
                entries.push(JournalEntry {
                    file: file.key(&key),
                    stamp,
                    is_checkpoint: false,
                    readout,
                });
            }
            self.journal.add(entries)?;
        }
        omissions.files.sort();
        omissions.files.dedup();
        for path in &omissions.files {
            tracing::info!("skipped {path:?}");
        }
        Ok(omissions)
    }

    /// The conversations that a history's checkpoints hold, and how many could not be read whole.
    pub(crate) fn read_checkpoints(
        &mut self,
        subject: &Annotated<'_>,
    ) -> Result<(Vec<Recording>, usize)> {
        let _stage = info_span!("checkpoints").entered();
        let key = self.key();
        let conversations = checkpointed(subject);
        if conversations.is_empty() {
            return Ok((Vec::new(), 0));
        }
        let reader = CheckpointReader {
            repo: &subject.project.repo,
            known: self.journal.files()?,
            key,
        };
        let mut recordings = Vec::new();
        let mut unreadable = 0;
        for batch in conversations.chunks(BATCH) {
            let found: Vec<_> = batch
                .par_iter()
                .with_max_len(1)
                .filter_map(|versions| reader.read_latest(versions))
                .collect();
            unreadable += batch.len() - found.iter().filter(|one| one.is_latest).count();
            let files: Vec<_> = found.iter().map(|one| one.file).collect();
            self.journal
                .add(found.into_iter().filter_map(|one| one.entry).collect())?;
            for file in files {
                recordings.extend(self.journal.recording(file)?);
            }
        }
        Ok((recordings, unreadable))
    }
}

impl Omissions {
    fn count(&mut self, file: &TranscriptFile, is_unknown: bool, skipped_records: usize) {
        if is_unknown {
            self.files.push(file.path.clone());
        } else if skipped_records > 0 {
            tracing::info!(
                "skipped {} of {:?}",
                count(skipped_records, "record"),
                file.path
            );
            self.records += skipped_records;
        }
    }
}

fn stamp(of_content: &str) -> String {
    format!("{READERS_VERSION} {of_content}")
}

/// For each conversation, the checkpoints of it that the history names, the latest first.
fn checkpointed(subject: &Annotated<'_>) -> Vec<Vec<CheckpointSession>> {
    let checkpoints = Checkpoints::of(&subject.project.repo);
    let mut by_id: BTreeMap<String, Vec<CheckpointSession>> = BTreeMap::new();
    for node in &subject.history.nodes {
        for session in checkpoints.sessions(&node.commit.message) {
            by_id
                .entry(without_date(&session.id).to_owned())
                .or_default()
                .push(session);
        }
    }
    for versions in by_id.values_mut() {
        versions.sort_by_key(|session| Reverse(session.created_at));
    }
    by_id.into_values().collect()
}

struct CheckpointReader<'a> {
    repo: &'a Repository,
    known: FxHashMap<u64, FileState>,
    key: HashKey,
}

/// A checkpoint's transcript that could be read.
struct ReadCheckpoint {
    /// Its key in the journal.
    file: u64,
    /// `None` if the journal has it already.
    entry: Option<JournalEntry>,
    is_latest: bool,
}

impl CheckpointReader<'_> {
    /// Each checkpoint repeats the one before, so the latest that can be read has it all.
    fn read_latest(&self, versions: &[CheckpointSession]) -> Option<ReadCheckpoint> {
        let mut sessions = versions.iter().enumerate();
        let found = sessions.find_map(|(age, session)| self.read_unless_known(session, age == 0));
        if let Some(latest) = versions
            .first()
            .filter(|_| !found.as_ref().is_some_and(|one| one.is_latest))
        {
            tracing::info!("skipped the latest checkpoint of {:?}", latest.id);
        }
        found
    }

    fn read_unless_known(
        &self,
        session: &CheckpointSession,
        is_latest: bool,
    ) -> Option<ReadCheckpoint> {
        let last_part = session.transcript.last()?;
        let file = self
            .key
            .hash(&[session.id.as_bytes(), last_part.as_bytes()]);
        let stamp = stamp("");
        let mut entry = None;
        if self
            .known
            .get(&file)
            .is_none_or(|state| state.stamp != stamp)
        {
            entry = Some(JournalEntry {
                file,
                stamp,
                is_checkpoint: true,
                readout: self.read(session).filter(|readout| !readout.is_unknown)?,
            });
        }
        Some(ReadCheckpoint {
            file,
            entry,
            is_latest,
        })
    }

    fn read(&self, session: &CheckpointSession) -> Option<Readout> {
        let mut bytes = Vec::new();
        for &blob in &session.transcript {
            bytes.extend_from_slice(&self.repo.read(|reader| reader.blob(blob)).ok()?);
            bytes.push(b'\n');
        }
        let provenance = Provenance {
            id: Some(without_date(&session.id).to_owned()),
            ..Provenance::default()
        };
        TranscriptFormat::of(&bytes)
            .read(&bytes[..], &provenance, None, &self.key)
            .ok()
    }
}

fn without_date(id: &str) -> &str {
    match id.split_at_checked(DATE_PREFIX) {
        Some((date, rest))
            if date
                .trim_end_matches('-')
                .parse::<jiff::civil::Date>()
                .is_ok() =>
        {
            rest
        }
        _ => id,
    }
}
