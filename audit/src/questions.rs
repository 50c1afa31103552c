//! What a person is asked, and the evidence that comes with each question.

use serde::Serialize;

use super::defects::Defect;
use super::judgments::{self, Kind};
use super::load::Audit;
use super::record::Record;
use super::reversals::{self, Reversal};
use super::rounds::Round;
use super::workspace::Workspace;
use git_rework_core::figures::report::reading::Reading;
use git_rework_core::model::words::count;
use git_rework_core::model::{Progress, Result, RevertReason, Time};
use git_rework_core::pipeline;

const DOUBTS_SHOWN: usize = 5;

/// Something to judge.
#[derive(Clone, Debug, Serialize)]
pub struct Question {
    pub item: String,
    pub kind: Kind,
    pub about: String,
    pub question: String,
    pub evidence: Vec<String>,
    pub answers: Vec<&'static str>,
    /// The judge's own earlier answer. Other people's stay hidden, so that a second opinion is independent.
    pub answer: Option<String>,
    pub note: Option<String>,
    /// Whether neither a person nor a label has answered it.
    #[serde(skip)]
    pub(super) is_open: bool,
}

impl Question {
    fn new(
        kind: Kind,
        item: String,
        about: String,
        question: impl Into<String>,
        evidence: Vec<String>,
    ) -> Self {
        let (question, answers) = (question.into(), kind.answers());
        Self {
            item,
            kind,
            about,
            question,
            evidence,
            answers,
            answer: None,
            note: None,
            is_open: true,
        }
    }
}

pub(super) fn about_changes(audit: &Audit) -> Vec<Question> {
    let mut questions = about_reverts(&audit.reversals);
    for record in audit
        .records
        .iter()
        .filter(|record| record.excluded_because.is_none())
    {
        questions.extend((!record.details.doubts.is_empty()).then(|| about_doubts(record)));
        questions.extend(
            record
                .details
                .rounds
                .iter()
                .zip(1..)
                .map(|(round, number)| about_round(record, round, number)),
        );
    }
    questions.extend(
        audit
            .defects
            .iter()
            .filter_map(|defect| Some(about_defect(defect, defect.reopened_at?))),
    );
    questions
}

fn name_of(record: &Record) -> String {
    format!("change {}: {}", record.change_id, record.title)
}

fn about_round(record: &Record, round: &Round, number: usize) -> Question {
    let blocks = round.blocks.iter().map(|block| {
        let kind = block
            .path
            .as_ref()
            .map_or("request for changes".to_owned(), |path| {
                format!("thread on {path}")
            });
        if block.text.is_empty() {
            kind
        } else {
            format!("{kind}: {}", block.text)
        }
    });
    let (item, question) = (
        judgments::round_item(&record.change_id, round.revision),
        format!("What caused round {number}?"),
    );
    let question = Question::new(
        Kind::Round,
        item,
        name_of(record),
        question,
        blocks.collect(),
    );
    Question {
        is_open: round.cause.is_none(),
        ..question
    }
}

fn about_defect(defect: &Defect, back_at: Time) -> Question {
    let mut evidence: Vec<_> = defect
        .fixing_changes
        .iter()
        .map(|id| format!("fixed by change {id}"))
        .collect();
    evidence.extend(
        defect
            .fixing_commit
            .map(|id| format!("fixed by commit {}", id.short())),
    );
    evidence.push(format!(
        "resolved {}, back {}",
        defect.resolved_at.date(),
        back_at.date()
    ));
    evidence.extend(
        defect
            .recurrence
            .iter()
            .map(|id| format!("named as a recurrence by issue {id}")),
    );
    evidence.extend(
        defect
            .correcting_change
            .iter()
            .map(|id| format!("corrected by change {id}")),
    );
    let about = format!("issue {}: {}", defect.issue_id, defect.title);
    Question::new(
        Kind::Defect,
        defect.item.clone(),
        about,
        "Was the same behaviour wrong again? Note why.",
        evidence,
    )
}

fn about_doubts(record: &Record) -> Question {
    let quoted = record
        .details
        .doubts
        .iter()
        .take(DOUBTS_SHOWN)
        .flat_map(|doubt| {
            [
                format!("{}:{}", doubt.path, doubt.line),
                format!("- {}", doubt.old),
                format!("+ {}", doubt.new),
            ]
        });
    let more = (record.details.doubts.len() > DOUBTS_SHOWN).then(|| {
        format!(
            "`git rework packet {}` shows more of them.",
            record.change_id
        )
    });
    let question = "Were these lines rewritten, or kept in substance?";
    Question::new(
        Kind::Rewrite,
        Kind::Rewrite.item(&record.change_id),
        name_of(record),
        question,
        quoted.chain(more).collect(),
    )
}

/// Candidates come last, as there are many and few of them are reverts.
fn about_reverts(reversals: &[Reversal]) -> Vec<Question> {
    let (candidates, reverts): (Vec<_>, Vec<_>) =
        reversals.iter().partition(|reversal| reversal.is_candidate);
    reverts
        .into_iter()
        .chain(candidates)
        .map(about_revert)
        .collect()
}

fn about_revert(reversal: &Reversal) -> Question {
    let about = format!("commit {}: {}", reversal.commit.short(), reversal.subject);
    let verb = if reversal.is_candidate {
        "replaces lines of"
    } else {
        "undoes all or part of"
    };
    let original = format!(
        "{verb} {}: {}",
        reversal.reverts.short(),
        reversal.reverted_subject
    );
    let question = if reversal.is_candidate {
        "Does this fix amount to a revert, and why?"
    } else {
        "Why was it reverted?"
    };
    let question = Question::new(
        Kind::Revert,
        reversal.item(),
        about,
        question,
        vec![original],
    );
    Question {
        is_open: reversal.reason == RevertReason::Unclassified,
        ..question
    }
}

pub(super) fn about_commits(workspace: &Workspace, progress: &Progress) -> Result<Vec<Question>> {
    let measured = pipeline::run(&workspace.project, progress)?;
    let reading = Reading::of(&measured.rows);
    let redone = reading
        .most_lost_to_fixes
        .iter()
        .chain(&reading.lowest_survival)
        .map(|pick| {
            let removers = pick.removers.iter().map(|by| {
                format!(
                    "{} to {}: {}",
                    count(by.lines, "line"),
                    by.commit.short(),
                    by.subject
                )
            });
            let about = format!("commit {}: {}", pick.commit.short(), pick.subject);
            let question = format!(
                "It lost {} of {}. Why was it redone?",
                pick.lost,
                count(pick.added, "line")
            );
            Question::new(
                Kind::Commit,
                judgments::commit_item(pick.commit),
                about,
                question,
                removers.collect(),
            )
        });
    Ok(redone
        .chain(about_reverts(&reversals::of(measured.reverts)))
        .collect())
}
