//! What waits for a person's judgment, and the ways in which answers arrive.

use std::io::{self, Write};
use std::path::Path;

use rustc_hash::FxHashMap;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use super::judgments::{self, Agreement, EXCLUDE, Judgment, Kind, is_same_judge};
use super::record::{Audit, Record};
use super::reversals::{self, Reversal};
use super::store::Store;
use super::sync::FORGE;
use super::workspace::Workspace;
use crate::analysis::{Attributed, Extras};
use crate::report::reading::Reading;
use crate::reverts::RevertReason;
use crate::typed_file::{self, Sheet, inert_cell};
use crate::words::count;
use crate::{Error, Progress, Result, Time};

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
    is_open: bool,
}

impl Question {
    fn new(kind: Kind, item: String, about: String, question: impl Into<String>, evidence: Vec<String>) -> Self {
        let (question, answers) = (question.into(), kind.answers());
        Self { item, kind, about, question, evidence, answers, answer: None, note: None, is_open: true }
    }
}

/// Which questions to take.
#[derive(Clone, Debug, Default)]
pub struct Choice {
    pub kinds: Vec<Kind>,
    /// Takes those that have an answer too.
    pub all: bool,
    /// Takes this many, answered or not, and the same ones for everybody.
    pub sample: Option<usize>,
}

pub struct Queue<'a> {
    workspace: &'a Workspace,
    judge: String,
    questions: Vec<Question>,
    /// Every item that can be judged, also those that nobody is asked about.
    kinds: FxHashMap<String, Kind>,
    own: FxHashMap<String, Judgment>,
}

impl<'a> Queue<'a> {
    /// Without a sync, it asks about the repository's reverts and its commits under "what to read".
    pub fn load(workspace: &'a Workspace, judge: &str, progress: &Progress) -> Result<Self> {
        let mut queue = Self::empty(workspace, judge)?;
        let store = Store::find(&workspace.folder)?;
        if store.as_ref().map(|store| store.last_pass(FORGE)).transpose()?.flatten().is_some() {
            let audit = Audit::load(workspace, None, progress)?;
            queue.kinds.extend(audit.records.iter().map(|record| (Kind::Change.item(&record.change_id), Kind::Change)));
            queue.questions = about_changes(&audit);
        } else {
            queue.questions = about_commits(workspace, progress)?;
        }
        let verdicts = store.map(|store| store.verdicts()).transpose()?.unwrap_or_default();
        for question in &mut queue.questions {
            let own = queue.own.get(&question.item);
            (question.answer, question.note) = own.map(|own| (own.answer.clone(), own.note.clone())).unzip();
            question.is_open &= !verdicts.contains_key(&question.item);
            queue.kinds.insert(question.item.clone(), question.kind);
        }
        // An answer can take its item out of the queue, and must still be open to correction.
        let kind_of = |item: &String| Some((item.clone(), item.split_once('-')?.0.parse().ok()?));
        queue.kinds.extend(verdicts.keys().filter_map(kind_of));
        Ok(queue)
    }

    /// A queue with no questions, which is enough to judge a commit.
    pub fn empty(workspace: &'a Workspace, judge: &str) -> Result<Self> {
        let judgments = Store::find(&workspace.folder)?.map(|store| store.judgments()).transpose()?.unwrap_or_default();
        let own = judgments.into_iter().filter(|judgment| is_same_judge(&judgment.judge, judge));
        let own = own.map(|judgment| (judgment.item.clone(), judgment)).collect();
        Ok(Self { workspace, judge: judge.trim().to_owned(), questions: Vec::new(), kinds: FxHashMap::default(), own })
    }

    pub fn questions(&self, choice: &Choice) -> Vec<&Question> {
        let of_kind = self.questions.iter().filter(|question| choice.kinds.is_empty() || choice.kinds.contains(&question.kind));
        let mut questions: Vec<_> = of_kind.filter(|question| question.is_open || choice.all || choice.sample.is_some()).collect();
        if let Some(size) = choice.sample {
            questions.sort_by_key(|question| xxh3_64(question.item.as_bytes()));
            questions.truncate(size);
        }
        questions.sort_by_key(|question| question.kind);
        questions
    }

    /// Records one answer, and returns it as it was understood.
    pub fn answer(&self, item: &str, answer: &str, note: &str) -> Result<Judgment> {
        let judgment = self.judgment(item, answer, note)?;
        self.record(std::slice::from_ref(&judgment)).map(|_| judgment)
    }

    pub fn answer_for_commit(&self, revision: &str, answer: &str, note: &str) -> Result<Judgment> {
        self.answer(&judgments::commit_item(self.workspace.project.repo.resolve(revision)?), answer, note)
    }

    /// Records all of a sheet's answers, or none if one is wrong. Returns how many were news.
    pub fn import(&self, path: &Path) -> Result<usize> {
        let mut judgments: Vec<Judgment> = Vec::new();
        let mut lines = FxHashMap::default();
        let sheet = Sheet::parse(path, &typed_file::read(path)?, &["item", "answer"])?;
        for row in sheet.records().filter(|row| !row.get("answer").is_empty()) {
            if row.get("note").contains('\u{fffd}') {
                return Err(row.error("the note is not in UTF-8".to_owned(), "Save the file as \"CSV UTF-8\"."));
            }
            let judgment = self.judgment(row.get("item"), row.get("answer"), row.get("note"));
            let judgment = judgment.map_err(|error| row.error(error.cause().to_owned(), error.remedy()))?;
            match lines.insert(judgment.item.clone(), (row.line, judgment.answer.clone())) {
                Some((line, other)) if other != judgment.answer => {
                    let cause = format!("{} is {} here but {other} on line {line}", judgment.item, judgment.answer);
                    return Err(row.error(cause, "Keep one of the two."));
                }
                Some(_) => {}
                None => judgments.push(judgment),
            }
        }
        let is_news = |new: &Judgment| self.own.get(&new.item).is_none_or(|old| (&old.answer, &old.note) != (&new.answer, &new.note));
        judgments.retain(is_news);
        self.record(&judgments)
    }

    fn judgment(&self, typed: &str, answer: &str, note: &str) -> Result<Judgment> {
        let item = typed.trim().to_lowercase();
        let any_commit = || {
            let [commit] = self.workspace.project.repo.commits_starting_with(item.strip_prefix("commit-")?)[..] else {
                return None;
            };
            Some((judgments::commit_item(commit), Kind::Commit))
        };
        let Some((item, kind)) = self.kinds.get(&item).map(|&kind| (item.clone(), kind)).or_else(any_commit) else {
            let remedy = "`git rework classify --list --all` shows the items. A change must be merged and synced.";
            return Err(Error::new(format!("there is no item {typed:?}"), remedy));
        };
        let (answer, note) = (kind.answer(answer)?.to_owned(), note.trim().to_owned());
        if answer == EXCLUDE && note.is_empty() {
            return Err(Error::new("an exclusion needs a reason", "Give it as the note."));
        }
        Ok(Judgment { at: Time::now(), judge: self.judge.clone(), item, answer, note })
    }

    fn record(&self, judgments: &[Judgment]) -> Result<usize> {
        if self.judge.is_empty() {
            return Err(Error::new("a judgment needs its judge's name", "Give --by NAME, or set git's user.email."));
        }
        Store::open_or_create(&self.workspace.folder)?.add_judgments(judgments).map(|()| judgments.len())
    }
}

/// Every judgment in the store, oldest first.
pub fn history(workspace: &Workspace) -> Result<Vec<Judgment>> {
    Store::open(&workspace.folder)?.judgments()
}

pub fn agreement(workspace: &Workspace, judges: [&str; 2]) -> Result<Agreement> {
    Agreement::of(&history(workspace)?, judges)
}

/// A sheet to fill in, which [`Queue::import`] reads back.
pub fn write_sheet(questions: &[&Question], mut out: impl Write) -> io::Result<()> {
    // Without this mark, Excel takes the file for the local code page.
    out.write_all("\u{feff}".as_bytes())?;
    let mut sheet = csv::Writer::from_writer(out);
    sheet.write_record(["item", "answer", "note", "choices", "about", "question", "evidence"])?;
    for Question { item, answer, note, answers, about, question, evidence, .. } in questions {
        let [answer, note] = [answer, note].map(|cell| cell.as_deref().unwrap_or_default());
        let cells = [item, answer, note, &answers.join(" / "), about, question, &evidence.join("\n")];
        sheet.write_record(cells.map(inert_cell))?;
    }
    sheet.flush()
}

fn about_changes(audit: &Audit) -> Vec<Question> {
    let mut questions: Vec<_> = audit.reversals.iter().map(about_revert).collect();
    for record in audit.records.iter().filter(|record| record.excluded_because.is_none()) {
        let about = || format!("change {}: {}", record.change_id, record.title);
        questions.extend((!record.details.doubts.is_empty()).then(|| about_doubts(record, about())));
        for (round, number) in record.details.rounds.iter().zip(1..) {
            let blocks = round.blocks.iter().map(|block| {
                format!("{}: {}", block.path.as_deref().unwrap_or("request for changes"), block.text)
            });
            let (item, question) = (judgments::round_item(&record.change_id, round.revision), format!("What caused round {number}?"));
            let question = Question::new(Kind::Round, item, about(), question, blocks.collect());
            questions.push(Question { is_open: round.cause.is_none(), ..question });
        }
    }
    for (defect, at) in audit.defects.iter().filter_map(|defect| Some((defect, defect.reopened_at?))) {
        let fixing = defect.fixing_changes.iter().map(|id| format!("fixed by change {id}"));
        let mut evidence: Vec<_> = fixing.chain(defect.fixing_commit.map(|id| format!("fixed by commit {id:.10}"))).collect();
        evidence.push(format!("resolved {}, back {}", defect.resolved_at.date(), at.date()));
        evidence.extend(defect.recurrence.iter().map(|id| format!("named as a recurrence by issue {id}")));
        evidence.extend(defect.correcting_change.iter().map(|id| format!("corrected by change {id}")));
        let (about, question) = (format!("issue {}: {}", defect.issue_id, defect.title), "Was the same behaviour wrong again? Note why.");
        questions.push(Question::new(Kind::Defect, defect.item.clone(), about, question, evidence));
    }
    questions
}

fn about_doubts(record: &Record, about: String) -> Question {
    let quoted = record.details.doubts.iter().take(DOUBTS_SHOWN).flat_map(|doubt| {
        [format!("{}:{}", doubt.path, doubt.line), format!("- {}", doubt.old), format!("+ {}", doubt.new)]
    });
    let question = "Were the lines that share 40 to 60% with their successors rewritten, or kept in substance?";
    Question::new(Kind::Rewrite, Kind::Rewrite.item(&record.change_id), about, question, quoted.collect())
}

fn about_revert(reversal: &Reversal) -> Question {
    let about = format!("commit {}: {}", reversal.commit.short(), reversal.subject);
    let original = format!("follows {}: {}", reversal.reverts.short(), reversal.reverted_subject);
    let question = if reversal.is_candidate { "Does this fix amount to a revert, and why?" } else { "Why was it reverted?" };
    let question = Question::new(Kind::Revert, reversal.item(), about, question, vec![original]);
    Question { is_open: reversal.reason == RevertReason::Unclassified, ..question }
}

fn about_commits(workspace: &Workspace, progress: &Progress) -> Result<Vec<Question>> {
    let measured = Attributed::of(&workspace.project).measure(&workspace.options, &Extras::default(), progress)?;
    let reading = Reading::of(&measured.rows);
    let redone = reading.most_lost_to_fixes.iter().chain(&reading.lowest_survival).map(|pick| {
        let removers = pick.removers.iter().map(|by| format!("{} to {}: {}", count(by.lines, "line"), by.commit.short(), by.subject));
        let about = format!("commit {}: {}", pick.commit.short(), pick.subject);
        let question = format!("It lost {} of {}. Why was it redone?", pick.lost, count(pick.added, "line"));
        Question::new(Kind::Commit, judgments::commit_item(pick.commit), about, question, removers.collect())
    });
    Ok(redone.chain(reversals::of(measured.reverts).iter().map(about_revert)).collect())
}
