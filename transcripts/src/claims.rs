//! Turns what transcripts claim to have written into annotations of commits.

use git_rework_core::engine::evidence;
use git_rework_core::engine::history::NodeIndex;
use git_rework_core::pipeline::{Annotated, Annotations, CommitAnnotation, TranscribedLine};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::transcript::{LineMatch, Transcript};

/// A commit is an agent's when transcripts wrote one in so many of its counted lines.
const SUBSTANTIAL_ONE_IN: usize = 4;

/// Lines of one file that a transcript is said to have written.
struct Claim<'a> {
    transcript: &'a Transcript,
    found: &'a LineMatch,
}

/// Of one commit, by path. Where two have the same line, the first counts.
type Claims<'a> = FxHashMap<&'a [u8], Vec<Claim<'a>>>;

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
            in_file.push(Claim { transcript, found });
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
        writers.reserve(file.numbers.len());
        for Claim { transcript, found } in claims {
            let known = writers.len();
            let numbers = found.lines.iter().filter_map(|line| line.checked_sub(1));
            for number in numbers.filter(|number| file.numbers.binary_search(number).is_ok()) {
                writers.entry(number).or_insert_with(|| TranscribedLine {
                    transcript: transcript.id.clone(),
                    model: found.model.clone(),
                });
            }
            if writers.len() > known {
                agents.insert(&transcript.agent);
                models.extend(&found.model);
            }
        }
        matched += writers.len();
    }
    if SUBSTANTIAL_ONE_IN * matched >= counted {
        annotation.agents.extend(agents.into_iter().cloned());
        annotation.models.extend(models.into_iter().cloned());
    }
}
