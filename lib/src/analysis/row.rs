//! Makes one commit's row from the evidence about its lines.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use bstr::ByteSlice;

use super::evidence::{Evidence, LostLine};
use super::excerpt::{self, Pointer};
use super::explain::Explainer;
use super::{Attributed, Extras, Replayed};
use crate::attribution::notes::{Note, Writer};
use crate::history::NodeIndex;
use crate::paths::Globs;
use crate::rows::{FileCount, Landing, Loss, NotedLines, Row, Run, Status};
use crate::{Name, PathClass, Preset, Role, Time, published};

/// How many of a commit's lost hunks a page may quote.
const POINTERS: usize = 6;

pub(super) struct RowMaker<'a> {
    pub attributed: &'a Attributed<'a>,
    pub replayed: &'a Replayed,
    pub explainer: Explainer<'a>,
    pub run: &'a Arc<Run>,
    pub paths: &'a Globs,
    pub extras: &'a Extras,
}

impl RowMaker<'_> {
    /// When a commit's window starts.
    fn start(&self, node: NodeIndex) -> Time {
        let node = &self.attributed.history.nodes[node];
        if self.run.preset == Preset::Published { node.commit.date } else { node.landed_at }
    }

    fn role(&self, node: NodeIndex) -> (Role, Vec<Name>) {
        let attribution = &self.attributed.attributions[node];
        match self.run.preset {
            Preset::Standard => (attribution.role, attribution.agents.clone()),
            Preset::Published => published::rules::attribute(&self.attributed.history.nodes[node].commit),
        }
    }

    /// Whether it is an agent's, if its window is over.
    pub fn class_if_old(&self, node: NodeIndex) -> Option<bool> {
        (self.start(node).plus_days(self.run.window) <= self.run.as_of).then(|| self.role(node).0.is_agent())
    }

    pub fn row(&self, node: NodeIndex, mut evidence: Evidence<'_>) -> Row {
        let Attributed { project, history, notes, attributions } = self.attributed;
        let commit = &history.nodes[node].commit;
        let (start, end) = (self.start(node), self.start(node).plus_days(self.run.window));
        let mut files: Vec<_> = evidence
            .files
            .iter()
            .map(|file| {
                let path = file.path.to_str_lossy();
                let (class, area) = (project.config.paths.class(&path), project.config.paths.area(&path));
                FileCount { path: Name::from(&*path), class, area, added: file.added, lost: None }
            })
            .collect();
        let is_counted: Vec<_> =
            files.iter().map(|file| self.paths.is_empty() || self.paths.matches(&file.path)).collect();
        let counted =
            || evidence.files.iter().zip(&is_counted).filter(|(_, is_counted)| **is_counted).map(|(file, _)| file);
        let added: u32 = counted().map(|file| file.added).sum();
        let touched = counted().flat_map(|file| &file.touched).filter(|(time, _)| *time <= end);
        let lost_exact: u32 = touched.map(|(_, lines)| lines).sum();
        let lost_before_landing: u32 = counted().map(|file| file.lost_before_landing).sum();

        let last_known = evidence.unknown.as_ref().map(|(time, _)| Time::from_seconds(time.seconds() - 1).max(start));
        let followed_until =
            [evidence.followed_until, last_known].into_iter().flatten().fold(self.run.as_of, Time::min);
        evidence.lost.retain(|line| is_counted[line.file] && line.at <= followed_until);
        let reason =
            evidence.unknown.as_ref().filter(|(time, _)| *time <= end).map(|(_, why)| Name::from(why.as_str()));
        let status = match reason {
            _ if end > self.run.as_of => Status::TooYoung,
            Some(_) => Status::Unmeasurable,
            None if added == 0 => Status::NoLines,
            None => Status::Measured,
        };
        let if_measured = |count: u32| (status == Status::Measured).then_some(count);
        let in_window: Vec<_> = evidence.lost.iter().copied().filter(|line| line.at <= end).collect();
        files.iter_mut().for_each(|file| file.lost = if_measured(0));
        in_window.iter().for_each(|line| files[line.file].lost = files[line.file].lost.map(|lost| lost + 1));
        let losses = self.losses(node, &evidence.lost, &files);
        let noted = notes.of(commit.id).filter(|_| status == Status::Measured);
        let noted = noted.and_then(|note| noted_lines(note, &evidence, &is_counted, &in_window));
        let mut is_counted = is_counted.into_iter();
        files.retain(|file| is_counted.next() == Some(true) && file.added > 0);

        let (role, agents) = self.role(node);
        Row {
            repository: project.name.clone(),
            commit: commit.id,
            subject: commit.subject().into(),
            role,
            agents: agents.into(),
            status,
            reason: reason.filter(|_| status == Status::Unmeasurable),
            landing: if history.is_mainline(node) { Landing::Direct } else { Landing::Merge },
            landed_at: start,
            path_class: main_class(&files),
            added: if_measured(added),
            lost: if_measured(in_window.len() as u32),
            lost_exact: if_measured(lost_exact),
            lost_before_landing: if_measured(lost_before_landing),
            noted,
            author_key: self.explainer.author(node),
            automated: attributions[node].role == Role::Bot,
            pull_request_by_agent: None,
            redone_because: None,
            followed_until,
            files: files.into(),
            losses,
            reverts: Box::default(),
            run: self.run.clone(),
            pointers: if self.extras.point_to_lines { self.pointers(node, &in_window) } else { Box::default() },
        }
    }

    fn losses(&self, node: NodeIndex, lost: &[LostLine], files: &[FileCount]) -> Box<[Loss]> {
        let mut groups: BTreeMap<_, u32> = BTreeMap::new();
        for line in lost {
            *groups.entry((line.at, line.remover, line.file, self.explainer.explain(node, line))).or_default() += 1;
        }
        let (nodes, author) = (&self.attributed.history.nodes, self.explainer.author(node));
        let loss = |((at, by, file, (kind, cause)), lines): ((Time, NodeIndex, usize, _), u32)| {
            let remover = self.explainer.remover(by);
            Loss {
                by: nodes[by].commit.id,
                subject: remover.subject.clone(),
                seconds: at.since(self.start(node)),
                path: files[file].path.clone(),
                lines,
                kind,
                cause,
                other_author: remover.author != author,
                fix_word: remover.has_fix_word,
                touches_tests: remover.touches_tests,
                next_landing: nodes[by].turn == nodes[node].turn + 1,
            }
        };
        groups.into_iter().map(loss).collect()
    }

    /// The hunks that took most of the commit's lines, fixes and reverts first.
    fn pointers(&self, node: NodeIndex, lost: &[LostLine]) -> Box<[Pointer]> {
        let mut pointers = excerpt::pointers(
            &self.attributed.history,
            self.replayed,
            &self.explainer,
            lost.iter().map(|line| (node, line)),
        );
        pointers.sort_by_key(|pointer| Reverse((pointer.is_corrective(), pointer.lines())));
        pointers.into_iter().take(POINTERS).collect()
    }
}

fn main_class(files: &[FileCount]) -> Option<PathClass> {
    let mut lines: BTreeMap<PathClass, u32> = BTreeMap::new();
    files.iter().for_each(|file| *lines.entry(file.class).or_default() += file.added);
    lines.into_iter().min_by_key(|&(_, lines)| Reverse(lines)).map(|(class, _)| class)
}

fn noted_lines(note: &Note, evidence: &Evidence<'_>, is_counted: &[bool], lost: &[LostLine]) -> Option<NotedLines> {
    let writers: Vec<_> = evidence
        .files
        .iter()
        .zip(is_counted)
        .map(|(file, &is_counted)| note.writers(file.path).filter(|_| is_counted))
        .collect();
    let mut noted = NotedLines::default();
    for (file, writer) in
        evidence.files.iter().zip(&writers).filter_map(|(file, writer)| Some((file, writer.as_ref()?)))
    {
        for writer in file.numbers.iter().filter_map(|&number| writer(number)) {
            *(if writer == Writer::Agent { &mut noted.agent_added } else { &mut noted.person_added }) += 1;
        }
    }
    for writer in lost.iter().filter_map(|line| writers[line.file].as_ref()?(line.number?)) {
        *(if writer == Writer::Agent { &mut noted.agent_lost } else { &mut noted.person_lost }) += 1;
    }
    (noted.agent_added + noted.person_added > 0).then_some(noted)
}
