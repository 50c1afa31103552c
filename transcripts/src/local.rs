//! Turns the conversations that were read on this machine into transcripts of one repository.

use std::collections::BTreeMap;

use git_rework_core::model::Name;
use git_rework_core::pipeline::Annotated;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::checkouts::Checkouts;
use crate::conversation::Conversation;
use crate::hashing::HashKey;
use crate::matching::{self, EditId, EditMatch, Matches};
use crate::paths;
use crate::prices::PriceTable;
use crate::recording::Certainty;
use crate::transcript::{LineMatch, Transcript};

/// The conversations that ran in a checkout of the repository, or wrote lines that landed in it.
pub(crate) fn transcripts(
    subject: &Annotated<'_>,
    mut conversations: Vec<Conversation<'_>>,
    key: &HashKey,
) -> Vec<Transcript> {
    let project = subject.project;
    let history = &subject.history;
    if let Some(as_of) = project.as_of {
        conversations.retain(|one| one.started_at <= as_of.seconds());
    }
    let oldest = history
        .nodes
        .first()
        .map_or(project.tip.id, |node| node.commit.id);
    let checkouts = Checkouts::new(&project.repo, oldest);
    let mut tops: Vec<_> = conversations
        .iter()
        .map(|one| known_tops(one, &checkouts))
        .collect();
    let at_home: FxHashSet<_> = (0..conversations.len())
        .filter(|&position| conversations[position].is_checkpoint || !tops[position].is_empty())
        .collect();

    let matches = matching::find(subject, &conversations, &at_home, &checkouts, key);
    let mut by_conversation = vec![Vec::new(); conversations.len()];
    for found in &matches.found {
        by_conversation[found.edit.conversation].push(found);
        tops[found.edit.conversation].extend(found.top);
    }
    let maker = TranscriptMaker {
        subject,
        matches: &matches,
        prices: PriceTable::new(&project.config.prices),
    };
    let start = history.as_of.minus_days(project.lookback).seconds();
    let mut transcripts = Vec::new();
    for (position, conversation) in conversations.iter().enumerate() {
        let found = &by_conversation[position];
        if !found.is_empty() || (at_home.contains(&position) && conversation.ended_at >= start) {
            let tops = &mut tops[position];
            if tops.is_empty() {
                tops.extend(conversation.folders.first());
            }
            transcripts.push(maker.transcript(position, conversation, tops, found));
        }
    }
    transcripts
}

/// The checkouts of the repository in which a conversation ran or wrote, as far as they exist.
fn known_tops<'a>(
    conversation: &Conversation<'a>,
    checkouts: &Checkouts<'_>,
) -> FxHashSet<&'a str> {
    let mut folders: FxHashSet<_> = conversation.folders.iter().copied().collect();
    for edit in &conversation.edits {
        folders.extend(edit.path.rsplit_once('/').map(|(folder, _)| folder));
    }
    folders
        .into_iter()
        .filter_map(|folder| checkouts.top_of(folder))
        .collect()
}

struct TranscriptMaker<'a> {
    subject: &'a Annotated<'a>,
    matches: &'a Matches<'a>,
    prices: PriceTable,
}

impl TranscriptMaker<'_> {
    /// `position` is the conversation's, and `found` its matches.
    fn transcript(
        &self,
        position: usize,
        conversation: &Conversation<'_>,
        tops: &FxHashSet<&str>,
        found: &[&EditMatch<'_>],
    ) -> Transcript {
        let mut transcript = Transcript::of(conversation, &self.prices);
        let mut landed: FxHashMap<usize, usize> = FxHashMap::default();
        let mut lines: BTreeMap<_, Vec<u32>> = BTreeMap::new();
        for one in found {
            *landed.entry(one.edit.edit).or_default() += one.lines.len();
            let model = &conversation.edits[one.edit.edit].model;
            let numbers = one.lines.iter().map(|line| line + 1);
            lines
                .entry((one.node, &one.path, model))
                .or_default()
                .extend(numbers);
        }
        for ((node, path, model), mut lines) in lines {
            lines.sort_unstable();
            transcript.matches.push(LineMatch {
                commit: self.subject.history.nodes[node].commit.id,
                path: Name::from(path.as_str()),
                model: model.clone(),
                lines,
            });
        }
        for (index, edit) in conversation.edits.iter().enumerate() {
            let id = EditId {
                conversation: position,
                edit: index,
            };
            let landed = landed.get(&index).copied();
            let is_ours = landed.is_some() || is_in_repository(&edit.path, tops);
            let written = match edit.certainty {
                Certainty::Exact | Certainty::Blind if is_ours => {
                    edit.lines.len() - self.matches.not_new.get(&id).unwrap_or(&0)
                }
                _ => 0,
            };
            // A line lands as several if a formatter breaks it, or if it is brought back.
            transcript.credit(edit.model.as_ref(), written.max(landed.unwrap_or(0)));
        }
        transcript
    }
}

/// Agents also write plans and scratch files elsewhere.
fn is_in_repository(path: &str, tops: &FxHashSet<&str>) -> bool {
    !paths::is_absolute(path) || tops.iter().any(|top| paths::inside(top, path).is_some())
}
