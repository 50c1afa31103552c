//! Turns what transcripts claim to have written into annotations of commits.

use git_rework_core::engine::evidence;
use git_rework_core::engine::history::NodeIndex;
use git_rework_core::model::Name;
use git_rework_core::pipeline::{Annotated, Annotations, CommitAnnotation, TranscribedLine};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::transcript::Transcript;

/// A commit is an agent's when transcripts wrote one in so many of its counted lines.
const SUBSTANTIAL_ONE_IN: usize = 4;

/// Who is said to have written a line.
#[derive(Clone, Copy)]
struct Claim<'a> {
    transcript: &'a Transcript,
    model: Option<&'a Name>,
}

/// Of one commit, by path and by line from 1.
type Claims<'a> = FxHashMap<&'a [u8], FxHashMap<u32, Claim<'a>>>;

pub(crate) fn annotate(
    subject: &Annotated<'_>,
    transcripts: &[Transcript],
    annotations: &mut Annotations,
) {
    annotations.has_transcripts = true;
    let mut by_commit: FxHashMap<NodeIndex, Claims<'_>> = FxHashMap::default();
    for transcript in transcripts {
        let landed: usize = transcript
            .matches
            .iter()
            .map(|found| found.lines.len())
            .sum();
        let line_cost = transcript.cost().map(|cost| cost / landed.max(1) as f64);
        for found in &transcript.matches {
            let Some(node) = subject.history.find(found.commit) else {
                continue;
            };
            let costs = &mut annotations
                .commits
                .entry(node)
                .or_default()
                .transcribed
                .line_costs;
            costs.extend(line_cost.map(|cost| (transcript.id.clone(), cost)));
            let claims = by_commit.entry(node).or_default();
            let in_file = claims.entry(found.path.as_bytes()).or_default();
            let model = found.model.as_ref();
            for &line in &found.lines {
                in_file.entry(line).or_insert(Claim { transcript, model });
            }
        }
    }
    for (node, claims) in by_commit {
        let annotation = annotations.commits.entry(node).or_default();
        annotate_commit(subject, node, &claims, annotation);
    }
}

/// Only counted lines are taken, as an export may have been made under other settings.
fn annotate_commit(
    subject: &Annotated<'_>,
    node: NodeIndex,
    claims: &Claims<'_>,
    annotation: &mut CommitAnnotation,
) {
    let evidence = evidence::from_ledger(&subject.history, subject.replayed(), node);
    let mut agents = FxHashSet::default();
    let mut models = FxHashSet::default();
    let mut counted = 0;
    let mut matched = 0;
    for file in &evidence.files {
        counted += file.numbers.len();
        let Some(claims) = claims.get(file.path.as_slice()) else {
            continue;
        };
        let writers = annotation
            .transcribed
            .writers
            .entry(file.path.clone())
            .or_default();
        for &number in &file.numbers {
            let Some(claim) = claims.get(&(number + 1)) else {
                continue;
            };
            let writer = TranscribedLine {
                transcript: claim.transcript.id.clone(),
                model: claim.model.cloned(),
            };
            writers.insert(number, writer);
            agents.insert(&claim.transcript.agent);
            models.extend(claim.model);
            matched += 1;
        }
    }
    if SUBSTANTIAL_ONE_IN * matched >= counted {
        annotation.agents.extend(agents.into_iter().cloned());
        annotation.models.extend(models.into_iter().cloned());
    }
}
