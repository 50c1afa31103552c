//! What a person is asked, and the evidence that comes with each question.

use git_rework_core::figures::report::reading::{Pick, Reading};
use git_rework_core::model::words::count;
use git_rework_core::model::{Evidence, Progress, Result, Revert, RevertReason};
use git_rework_core::pipeline;
use serde::Serialize;

use crate::changes::reverts::without_relands;
use crate::facts::judgment::{ItemKind, commit_item, revert_item, round_item};
use crate::records::{Audit, ChangeRecord, Defect, Round};
use crate::workspace::Workspace;

const DOUBTS_SHOWN: usize = 5;

/// Something to judge.
#[derive(Clone, Debug, Serialize)]
pub struct Question {
    pub item: String,
    pub kind: ItemKind,
    pub about: String,
    pub question: String,
    pub evidence: Vec<String>,
    pub answers: Vec<&'static str>,
    /// The judge's own earlier answer. Others' stay hidden, so that a second opinion is
    /// independent.
    pub answer: Option<String>,
    pub note: Option<String>,
    /// Whether neither a person nor a label has answered it.
    #[serde(skip)]
    pub(super) is_open: bool,
}

impl Question {
    fn new(kind: ItemKind, item: String, about: String, question: impl Into<String>) -> Self {
        Self {
            item,
            kind,
            about,
            question: question.into(),
            evidence: Vec::new(),
            answers: kind.answers(),
            answer: None,
            note: None,
            is_open: true,
        }
    }
}

pub(super) fn about_changes(audit: &Audit) -> Vec<Question> {
    let mut questions = about_reverts(&audit.reverts);
    for record in audit
        .records
        .iter()
        .filter(|record| record.excluded_because.is_none())
    {
        if !record.details.doubts.is_empty() {
            questions.push(about_doubts(record));
        }
        for (round, number) in record.details.rounds.iter().flatten().zip(1..) {
            questions.push(about_round(record, round, number));
        }
    }
    questions.extend(audit.defects.iter().filter_map(about_defect));
    questions
}

/// The commits under "what to read", and the repository's reverts.
pub(super) fn about_commits(workspace: &Workspace, progress: &Progress) -> Result<Vec<Question>> {
    let dataset = pipeline::run(&workspace.project, progress)?;
    let reading = Reading::of(&dataset.rows);
    let redone = reading
        .most_lost_to_fixes
        .iter()
        .chain(&reading.lowest_survival);
    let reverts = about_reverts(&without_relands(dataset.reverts));
    Ok(redone.map(about_commit).chain(reverts).collect())
}

fn name_of(record: &ChangeRecord) -> String {
    format!("change {}: {}", record.change_id, record.title)
}

fn about_round(record: &ChangeRecord, round: &Round, number: usize) -> Question {
    let item = round_item(&record.change_id, round.revision);
    let asked = format!("What caused round {number}?");
    let mut question = Question::new(ItemKind::Round, item, name_of(record), asked);
    question.is_open = round.cause.is_none();
    for block in &round.blocks {
        let kind = match &block.path {
            Some(path) => format!("thread on {path}"),
            None => "request for changes".to_owned(),
        };
        let colon = if block.text.is_empty() { "" } else { ": " };
        question
            .evidence
            .push(format!("{kind}{colon}{}", block.text));
    }
    question
}

/// `None` unless it came back.
fn about_defect(defect: &Defect) -> Option<Question> {
    let back_at = defect.reopened_at?;
    let mut evidence = Vec::new();
    evidence.extend(
        defect
            .fixing_changes
            .iter()
            .map(|id| format!("fixed by change {id}")),
    );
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
    if let Some(id) = &defect.recurrence {
        evidence.push(format!("named as a recurrence by issue {id}"));
    }
    if let Some(id) = &defect.correcting_change {
        evidence.push(format!("corrected by change {id}"));
    }
    let about = format!("issue {}: {}", defect.issue_id, defect.title);
    let asked = "Was the same behaviour wrong again? Note why.";
    let question = Question::new(ItemKind::Defect, defect.item.clone(), about, asked);
    Some(Question {
        evidence,
        ..question
    })
}

fn about_doubts(record: &ChangeRecord) -> Question {
    let doubts = &record.details.doubts;
    let mut evidence = Vec::new();
    for doubt in doubts.iter().take(DOUBTS_SHOWN) {
        evidence.push(format!("{}:{}", doubt.path, doubt.line));
        evidence.push(format!("- {}", doubt.old));
        evidence.push(format!("+ {}", doubt.new));
    }
    if doubts.len() > DOUBTS_SHOWN {
        evidence.push(format!(
            "`git rework packet {}` shows more of them.",
            record.change_id
        ));
    }
    let item = ItemKind::Rewrite.item(&record.change_id);
    let asked = "Were these lines rewritten, or kept in substance?";
    Question {
        evidence,
        ..Question::new(ItemKind::Rewrite, item, name_of(record), asked)
    }
}

/// Candidates come last, as there are many and few of them are reverts.
fn about_reverts(reverts: &[Revert]) -> Vec<Question> {
    let mut reverts: Vec<_> = reverts.iter().collect();
    reverts.sort_by_key(|revert| revert.evidence == Evidence::Candidate);
    reverts.into_iter().map(about_revert).collect()
}

fn about_revert(revert: &Revert) -> Question {
    let (verb, asked) = match revert.evidence {
        Evidence::Candidate => (
            "replaces lines of",
            "Does this fix amount to a revert, and why?",
        ),
        _ => ("undoes all or part of", "Why was it reverted?"),
    };
    let item = revert_item(revert.commit, revert.reverts);
    let about = format!("commit {}: {}", revert.commit.short(), revert.subject);
    Question {
        evidence: vec![format!(
            "{verb} {}: {}",
            revert.reverts.short(),
            revert.reverted_subject
        )],
        is_open: revert.reason == RevertReason::Unclassified,
        ..Question::new(ItemKind::Revert, item, about, asked)
    }
}

fn about_commit(pick: &Pick) -> Question {
    let about = format!("commit {}: {}", pick.commit.short(), pick.subject);
    let lines = count(pick.added, "line");
    let asked = format!("It lost {} of {lines}. Why was it redone?", pick.lost);
    let mut question = Question::new(ItemKind::Commit, commit_item(pick.commit), about, asked);
    for remover in &pick.removers {
        let lines = count(remover.lines, "line");
        let commit = remover.commit.short();
        question
            .evidence
            .push(format!("{lines} to {commit}: {}", remover.subject));
    }
    question
}
