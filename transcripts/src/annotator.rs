//! What transcripts add to the rows of any command.

use std::collections::btree_map::{BTreeMap, Entry};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use git_rework_core::engine::attribution::checkpoints;
use git_rework_core::model::words::count;
use git_rework_core::model::{Error, Finding, FindingKind, Name, Preset, Result};
use git_rework_core::pipeline::{Annotated, Annotations, Annotator};
use rustc_hash::FxHashSet;

use crate::archive::{Archive, Omissions};
use crate::folders::AgentFolders;
use crate::recording::Recording;
use crate::transcript::Transcript;
use crate::{claims, conversation, export, local};

/// Annotates commits from this user's transcripts, from others' exports, or from both.
///
/// Its clones share what they have found.
#[derive(Clone, Default)]
pub struct TranscriptAnnotator {
    own: Option<Arc<OwnTranscripts>>,
    imported: Arc<[Transcript]>,
    found: Arc<Mutex<Vec<Transcript>>>,
}

struct OwnTranscripts {
    journal_folder: PathBuf,
    recordings: Vec<Recording>,
    omissions: Omissions,
}

impl TranscriptAnnotator {
    /// Brings the journal up to date with the agents' folders, and uses it.
    pub fn read_own(&mut self, journal_folder: &Path, folders: &AgentFolders) -> Result<()> {
        let mut archive = Archive::open(journal_folder)?;
        let omissions = archive.read_folders(folders)?;
        self.own = Some(Arc::new(OwnTranscripts {
            journal_folder: journal_folder.to_owned(),
            recordings: archive.own_recordings()?,
            omissions,
        }));
        Ok(())
    }

    /// Uses the files that [`crate::write_export`] wrote.
    pub fn import(&mut self, files: &[PathBuf]) -> Result<()> {
        let exports: Vec<_> = files
            .iter()
            .map(|file| export::read(file))
            .collect::<Result<_>>()?;
        let mut imported = exports.concat();
        // Of two exports of one conversation, the later has more tokens.
        imported.sort_by_key(|one| std::cmp::Reverse(one.tokens().output));
        self.imported = imported.into();
        Ok(())
    }

    /// The transcripts of the repositories that have been annotated, newest first.
    pub fn transcripts(&self) -> Vec<Transcript> {
        let mut found = self.found().clone();
        // Repositories are annotated side by side, in no fixed order.
        found.sort_by_key(|one| one.matches.first().map(|first| first.commit));
        let mut transcripts = merged(found);
        transcripts.sort_by_key(|one| std::cmp::Reverse(one.started_at));
        transcripts
    }

    fn found(&self) -> MutexGuard<'_, Vec<Transcript>> {
        self.found.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Annotator for TranscriptAnnotator {
    fn flag(&self) -> &'static str {
        match (&self.own, self.imported.is_empty()) {
            (Some(_), true) => "--transcripts",
            (Some(_), false) => "--transcripts --transcripts-from FILE",
            (None, _) => "--transcripts-from FILE",
        }
    }

    fn annotate(&self, subject: &Annotated<'_>, annotations: &mut Annotations) -> Result<()> {
        if subject.project.preset != Preset::Standard {
            return Err(Error::input(
                "transcripts cannot be used under the published preset, which has its own rule for agents",
                "Leave out --preset.",
            ));
        }
        // The first call must not come from the parallel loops below.
        subject.replayed();
        let mut transcripts = Vec::new();
        if let Some(own) = &self.own {
            transcripts = own.transcripts(subject, &mut annotations.findings)?;
        }
        for imported in self.imported.iter() {
            let mut transcript = imported.clone();
            transcript
                .matches
                .retain(|found| subject.history.find(found.commit).is_some());
            transcripts.extend((!transcript.matches.is_empty()).then_some(transcript));
        }
        let mut transcripts = merged(transcripts);
        transcripts.retain(|one| subject.project.config.rules.allows(&one.agent));
        claims::annotate(subject, &transcripts, annotations);
        self.found().append(&mut transcripts);
        Ok(())
    }
}

impl OwnTranscripts {
    fn transcripts(
        &self,
        subject: &Annotated<'_>,
        findings: &mut Vec<Finding>,
    ) -> Result<Vec<Transcript>> {
        let mut archive = Archive::open(&self.journal_folder)?;
        let (checkpoints, unreadable) = archive.read_checkpoints(subject)?;
        findings.extend(skipped(&subject.project.name, &self.omissions, unreadable));
        if checkpoints.is_empty() && unreadable == 0 {
            findings.extend(unfetched_checkpoints(subject));
        }
        let conversations = conversation::join(&self.recordings, &checkpoints);
        Ok(local::transcripts(subject, conversations, &archive.key()))
    }
}

fn unfetched_checkpoints(subject: &Annotated<'_>) -> Option<Finding> {
    let naming = subject
        .attributions
        .iter()
        .filter(|one| checkpoints::is_named_by(one))
        .count();
    (naming > 0).then(|| {
        let message = format!(
            "found no transcript for the Entire checkpoints of {}",
            count(naming, "commit")
        );
        let remedy = format!(
            "If the remote has them, run `{}` in your clone.",
            checkpoints::FETCH_COMMAND
        );
        Finding::new(
            &subject.project.name,
            FindingKind::CheckpointsNotFetched,
            message,
            remedy,
        )
    })
}

/// A finding can be forwarded, so it names no file of the user's.
fn skipped(repository: &Name, omissions: &Omissions, checkpoints: usize) -> Option<Finding> {
    let counts = [
        (omissions.files.len(), "transcript file"),
        (omissions.records, "transcript record"),
        (checkpoints, "checkpointed conversation"),
    ];
    let present = counts.into_iter().filter(|&(number, _)| number > 0);
    let parts: Vec<_> = present.map(|(number, noun)| count(number, noun)).collect();
    (!parts.is_empty()).then(|| {
        let message = format!("skipped {} that could not be read", parts.join(" and "));
        let remedy = "What is cut, missing, too large or in an unknown form stays unmatched, and is in \
                      no cost. `-v` names it.";
        Finding::new(repository, FindingKind::SkippedTranscripts, message, remedy)
    })
}

/// Keeps the first transcript of each id, and gives it the commits that only the others have.
fn merged(transcripts: Vec<Transcript>) -> Vec<Transcript> {
    let mut by_id: BTreeMap<Name, Transcript> = BTreeMap::new();
    for transcript in transcripts {
        match by_id.entry(transcript.id.clone()) {
            Entry::Vacant(entry) => drop(entry.insert(transcript)),
            Entry::Occupied(mut entry) => {
                let first = entry.get_mut();
                let commits: FxHashSet<_> =
                    first.matches.iter().map(|found| found.commit).collect();
                let others = transcript.matches.into_iter();
                first
                    .matches
                    .extend(others.filter(|found| !commits.contains(&found.commit)));
            }
        }
    }
    by_id.into_values().collect()
}
