//! Makes one commit's row from the evidence about its lines.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::collections::HashMap;
use std::sync::Arc;

use bstr::ByteSlice;

use super::annotate::Annotated;
use super::instructions;
use super::select::Selector;
use crate::engine::attribution::notes::{Note, Writer};
use crate::engine::evidence::{Evidence, FileEvidence, LostLine};
use crate::engine::explain::causes::Explainer;
use crate::engine::explain::excerpt;
use crate::engine::history::NodeIndex;
use crate::model::{
    Cause, FileCount, Loss, LossKind, Name, NotedLines, PathClass, Pointer, Row, Run, Status, Time,
    TranscriptShare,
};

/// How many of a commit's lost hunks a page may quote.
const POINTERS: usize = 12;

/// What the rows of one run are made from.
pub(super) struct RowMaker<'a> {
    pub annotated: &'a Annotated<'a>,
    pub explainer: Explainer<'a>,
    pub selector: &'a Selector<'a>,
    pub run: &'a Arc<Run>,
    pub point_to_lines: bool,
}

/// Lost lines that make one [`Loss`]. The order of the fields is that of a row's losses.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct LossGroup {
    at: Time,
    remover: NodeIndex,
    file: usize,
    kind: LossKind,
    cause: Cause,
}

impl RowMaker<'_> {
    pub fn row(&self, node: NodeIndex, mut evidence: Evidence<'_>) -> Row {
        let Annotated {
            project,
            history,
            notes,
            credits,
            annotations,
            ..
        } = self.annotated;
        let commit = &history.nodes[node].commit;
        let start = self.start(node);
        let end = start.plus_days(self.run.window);
        let followed_until = self.followed_until(&evidence, start);
        self.keep_selected_files(&mut evidence);
        evidence.lost.retain(|line| line.at <= followed_until);

        let added = evidence.files.iter().map(|file| file.added).sum();
        let unknown = evidence.unknown.as_ref().filter(|(since, _)| *since <= end);
        let status = if end > self.run.as_of {
            Status::TooYoung
        } else if unknown.is_some() {
            Status::Unmeasurable
        } else if added == 0 {
            Status::NoLines
        } else {
            Status::Measured
        };
        let is_measured = status == Status::Measured;
        let in_window: Vec<_> = evidence
            .lost
            .iter()
            .copied()
            .filter(|line| line.at <= end)
            .collect();
        let lost_before_landing = evidence
            .files
            .iter()
            .map(|file| file.lost_before_landing)
            .sum();
        let mut files = self.file_counts(&evidence.files, is_measured.then_some(&in_window));
        let losses = self.losses(node, &evidence.lost, &files);
        files.retain(|file| file.added > 0);
        let note = notes.of(commit.id).filter(|_| is_measured);
        let annotation = annotations.commits.get(&node);

        Row {
            repository: project.name.clone(),
            commit: commit.id,
            subject: commit.subject().into(),
            role: credits[node].role,
            agents: credits[node].agents.as_slice().into(),
            models: credits[node].models.as_slice().into(),
            transcripts: self.transcripts(node, &evidence, end, is_measured),
            status,
            reason: unknown
                .filter(|_| status == Status::Unmeasurable)
                .map(|(_, why)| Name::from(why.as_str())),
            landing: history.nodes[node].landed_by,
            landed_at: start,
            path_class: main_class(&files),
            added: is_measured.then_some(added),
            lost: is_measured.then_some(in_window.len() as u32),
            lost_exact: is_measured.then(|| touched_by(&evidence.files, end)),
            lost_before_landing: is_measured.then_some(lost_before_landing),
            noted: note.and_then(|note| noted_lines(note, &evidence.files, &in_window)),
            author_key: self.explainer.author(node),
            automated: credits[node].automated,
            pull_request_by_agent: annotation.and_then(|known| known.pull_request_by_agent),
            redone_because: annotation.and_then(|known| known.redone_because.clone()),
            followed_until,
            files: files.into(),
            losses,
            reverts: Box::default(),
            kind: None,
            corrections: None,
            instruction_files: instructions::changed_by(
                &self.annotated.replayed().changes[node].net,
            ),
            thrown_away: (status != Status::Unmeasurable).then_some(lost_before_landing),
            run: self.run.clone(),
            pointers: self.pointers(node, &in_window),
        }
    }

    fn transcripts(
        &self,
        node: NodeIndex,
        evidence: &Evidence<'_>,
        end: Time,
        is_measured: bool,
    ) -> Option<Box<[TranscriptShare]>> {
        let annotations = &self.annotated.annotations;
        annotations
            .has_transcripts
            .then(|| match annotations.commits.get(&node) {
                Some(annotation) => annotation.transcribed.shares(evidence, end, is_measured),
                None => Box::default(),
            })
    }

    /// When a commit's window starts.
    fn start(&self, node: NodeIndex) -> Time {
        self.annotated
            .method()
            .window_start(&self.annotated.history.nodes[node])
    }

    /// The last moment at which the fate of all its lines is known.
    fn followed_until(&self, evidence: &Evidence<'_>, start: Time) -> Time {
        let mut until = self.run.as_of;
        if let Some(end) = evidence.followed_until {
            until = until.min(end);
        }
        if let Some((unknown_since, _)) = &evidence.unknown {
            until = until.min(Time::from_seconds(unknown_since.seconds() - 1).max(start));
        }
        until
    }

    fn keep_selected_files(&self, evidence: &mut Evidence<'_>) {
        let mut new_positions = Vec::with_capacity(evidence.files.len());
        for file in std::mem::take(&mut evidence.files) {
            if self.selector.takes_file(&file.path.to_str_lossy()) {
                new_positions.push(Some(evidence.files.len()));
                evidence.files.push(file);
            } else {
                new_positions.push(None);
            }
        }
        evidence
            .lost
            .retain_mut(|line| match new_positions[line.file] {
                Some(position) => {
                    line.file = position;
                    true
                }
                None => false,
            });
    }

    /// `lost` is `None` unless the commit is measured.
    fn file_counts(&self, files: &[FileEvidence<'_>], lost: Option<&[LostLine]>) -> Vec<FileCount> {
        let rules = &self.annotated.project.config.paths;
        let mut counts = Vec::with_capacity(files.len());
        for file in files {
            let path = file.path.to_str_lossy();
            counts.push(FileCount {
                path: Name::from(&*path),
                class: rules.class(&path),
                area: rules.area(&path),
                added: file.added,
                lost: lost.map(|_| 0),
                renamed_to: None,
            });
        }
        for line in lost.unwrap_or_default() {
            *counts[line.file].lost.get_or_insert(0) += 1;
        }
        counts
    }

    fn losses(&self, node: NodeIndex, lost: &[LostLine], files: &[FileCount]) -> Box<[Loss]> {
        let mut groups: BTreeMap<LossGroup, u32> = BTreeMap::new();
        for line in lost {
            let (kind, cause) = self.explainer.explain(node, line);
            let group = LossGroup {
                at: line.at,
                remover: line.remover,
                file: line.file,
                kind,
                cause,
            };
            *groups.entry(group).or_default() += 1;
        }
        let nodes = &self.annotated.history.nodes;
        let author = self.explainer.author(node);
        let mut losses = Vec::with_capacity(groups.len());
        for (group, lines) in groups {
            let remover = self.explainer.remover(group.remover);
            losses.push(Loss {
                by: nodes[group.remover].commit.id,
                subject: remover.subject.clone(),
                seconds: group.at.since(self.start(node)),
                path: files[group.file].path.clone(),
                lines,
                kind: group.kind,
                cause: group.cause,
                other_author: remover.author != author,
                fix_word: remover.has_fix_word,
                touches_tests: remover.touches_tests,
                next_landing: nodes[group.remover].turn == nodes[node].turn + 1,
            });
        }
        losses.into()
    }

    /// The hunks that took most of the commit's lines, fixes and reverts first. Every remover's
    /// best comes before any remover's second best.
    fn pointers(&self, node: NodeIndex, lost: &[LostLine]) -> Box<[Pointer]> {
        if !self.point_to_lines {
            return Box::default();
        }
        let lines = lost.iter().map(|line| (node, line));
        let mut pointers = excerpt::pointers(
            &self.annotated.history,
            self.annotated.replayed(),
            &self.explainer,
            lines,
        );
        pointers.sort_by_key(|pointer| Reverse((pointer.is_corrective(), pointer.lost.len())));
        let mut seen: HashMap<_, usize> = HashMap::new();
        let mut turns = Vec::new();
        for pointer in pointers {
            let turn = seen.entry(pointer.by).or_default();
            *turn += 1;
            turns.push((*turn, pointer));
        }
        turns.sort_by_key(|&(turn, _)| turn);
        let pointers = turns.into_iter().map(|(_, pointer)| pointer);
        pointers.take(POINTERS).collect()
    }
}

/// How many lines had been changed in any way by `end`.
fn touched_by(files: &[FileEvidence<'_>], end: Time) -> u32 {
    let touches = files.iter().flat_map(|file| &file.touched);
    touches
        .filter(|(time, _)| *time <= end)
        .map(|(_, lines)| lines)
        .sum()
}

/// The class with most lines, and of equals the first.
fn main_class(files: &[FileCount]) -> Option<PathClass> {
    let mut lines: BTreeMap<PathClass, u32> = BTreeMap::new();
    for file in files {
        *lines.entry(file.class).or_default() += file.added;
    }
    lines
        .into_iter()
        .min_by_key(|&(_, lines)| Reverse(lines))
        .map(|(class, _)| class)
}

fn noted_lines(note: &Note, files: &[FileEvidence<'_>], lost: &[LostLine]) -> Option<NotedLines> {
    let writers: Vec<_> = files.iter().map(|file| note.writers(file.path)).collect();
    let mut noted = NotedLines::default();
    for (file, writer_of) in files.iter().zip(&writers) {
        let Some(writer_of) = writer_of else { continue };
        for writer in file.numbers.iter().filter_map(|&number| writer_of(number)) {
            match writer {
                Writer::Agent => noted.agent_added += 1,
                Writer::Person => noted.person_added += 1,
            }
        }
    }
    for line in lost {
        let (Some(writer_of), Some(number)) = (&writers[line.file], line.number) else {
            continue;
        };
        match writer_of(number) {
            Some(Writer::Agent) => noted.agent_lost += 1,
            Some(Writer::Person) => noted.person_lost += 1,
            None => {}
        }
    }
    (noted.agent_added + noted.person_added > 0).then_some(noted)
}
