//! What waits for a person's judgment, and the ways in which answers arrive.

use std::path::Path;

use git_rework_core::model::{Error, Progress, Result, Time};
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::questions::{Question, about_changes, about_commits};
use super::sheet;
use crate::facts::judgment::{EXCLUDE, ItemKind, Judgment, Rulings, commit_item, in_force};
use crate::records::Audit;
use crate::store::Store;
use crate::workspace::{ChangeSource, Workspace};

/// Which questions to take.
#[derive(Clone, Debug, Default)]
pub struct QuestionFilter {
    pub kinds: Vec<ItemKind>,
    /// Takes those that have an answer too.
    pub all: bool,
    /// Takes this many, answered or not, and the same ones for everybody.
    pub sample: Option<usize>,
}

impl QuestionFilter {
    fn takes(&self, question: &Question) -> bool {
        (self.kinds.is_empty() || self.kinds.contains(&question.kind))
            && (question.is_open || self.all || self.sample.is_some())
    }
}

/// The questions for one judge.
pub struct Queue<'a> {
    workspace: &'a Workspace,
    judge: String,
    questions: Vec<Question>,
    /// Every item that can be judged, also those that nobody is asked about.
    items: FxHashSet<String>,
    /// The items that anybody has answered.
    answered: FxHashSet<String>,
    own: Rulings,
}

impl<'a> Queue<'a> {
    /// Where no change is known, it asks about the repository's reverts and its commits under "what
    /// to read". Else it asks about those commits only if `kinds` names them.
    pub fn load(
        workspace: &'a Workspace,
        judge: &str,
        kinds: &[ItemKind],
        progress: &Progress,
    ) -> Result<Self> {
        let mut queue = Self::empty(workspace, judge)?;
        if knows_changes(workspace)? {
            let audit = Audit::load(workspace, None, progress)?;
            for record in &audit.records {
                queue.items.insert(ItemKind::Change.item(&record.change_id));
            }
            queue.add(about_changes(&audit));
            if kinds.contains(&ItemKind::Commit) {
                let mut questions = about_commits(workspace, progress)?;
                questions.retain(|question| question.kind == ItemKind::Commit);
                queue.add(questions);
            }
        } else {
            queue.add(about_commits(workspace, progress)?);
        }
        Ok(queue)
    }

    /// A queue with no questions, which is enough to judge a commit.
    pub fn empty(workspace: &'a Workspace, judge: &str) -> Result<Self> {
        let judgments = workspace.judgments_if_any()?;
        let answered: FxHashSet<_> = judgments.iter().map(|it| it.item.clone()).collect();
        Ok(Self {
            workspace,
            judge: judge.trim().to_owned(),
            questions: Vec::new(),
            // An answer can take its item out of the queue, and must still be open to correction.
            items: answered.clone(),
            answered,
            own: in_force(
                judgments
                    .into_iter()
                    .filter(|judgment| judgment.is_by(judge)),
            ),
        })
    }

    fn add(&mut self, questions: Vec<Question>) {
        for mut question in questions {
            if let Some(own) = self.own.get(&question.item) {
                question.answer = Some(own.answer.clone());
                question.note = Some(own.note.clone());
            }
            question.is_open &= !self.answered.contains(&question.item);
            self.items.insert(question.item.clone());
            self.questions.push(question);
        }
    }

    pub fn questions(&self, filter: &QuestionFilter) -> Vec<&Question> {
        let mut questions: Vec<_> = self
            .questions
            .iter()
            .filter(|it| filter.takes(it))
            .collect();
        if let Some(size) = filter.sample {
            questions.sort_by_key(|question| xxh3_64(question.item.as_bytes()));
            questions.truncate(size);
        }
        questions.sort_by_key(|question| question.kind);
        questions
    }

    /// Records one answer, and returns it as it was understood.
    pub fn answer(&self, item: &str, answer: &str, note: &str) -> Result<Judgment> {
        let judgment = self.judgment(item, answer, note)?;
        self.record(std::slice::from_ref(&judgment))?;
        Ok(judgment)
    }

    pub fn answer_for_commit(&self, revision: &str, answer: &str, note: &str) -> Result<Judgment> {
        let commit = self.workspace.project.repo.resolve(revision)?;
        self.answer(&commit_item(commit), answer, note)
    }

    /// Records all of a sheet's answers, or none if one is wrong. Returns how many were news.
    pub fn import(&self, path: &Path) -> Result<usize> {
        let mut judgments =
            sheet::read(path, |item, answer, note| self.judgment(item, answer, note))?;
        judgments.retain(|new| {
            let old = self.own.get(&new.item);
            old.is_none_or(|old| old.answer != new.answer || old.note != new.note)
        });
        self.record(&judgments)?;
        Ok(judgments.len())
    }

    fn judgment(&self, typed_item: &str, answer: &str, note: &str) -> Result<Judgment> {
        let item = self.known_item(typed_item).unwrap_or_default();
        let Some(kind) = ItemKind::of_item(&item) else {
            return Err(Error::input(
                format!("there is no item {typed_item:?}"),
                "`git rework classify --list --all` shows the items. A change must be merged and \
                 synced, or found by --pulls.",
            ));
        };
        let answer = kind.answer(answer)?.to_owned();
        let note = note.trim().to_owned();
        if answer == EXCLUDE && note.is_empty() {
            return Err(Error::input(
                "an exclusion needs a reason",
                "Give it as the note.",
            ));
        }
        Ok(Judgment {
            at: Time::now(),
            judge: self.judge.clone(),
            item,
            answer,
            note,
        })
    }

    /// An item of the queue, or that of any commit.
    fn known_item(&self, typed: &str) -> Option<String> {
        let item = typed.trim().to_lowercase();
        if self.items.contains(&item) {
            return Some(item);
        }
        let digits = item.strip_prefix("commit-")?;
        match self.workspace.project.repo.commits_starting_with(digits)[..] {
            [commit] => Some(commit_item(commit)),
            _ => None,
        }
    }

    fn record(&self, judgments: &[Judgment]) -> Result<()> {
        if self.judge.is_empty() {
            return Err(Error::input(
                "a judgment needs its judge's name",
                "Give --by NAME, or set git's user.name and user.email.",
            ));
        }
        Store::open_or_create(&self.workspace.folder)?.add_judgments(judgments)
    }
}

fn knows_changes(workspace: &Workspace) -> Result<bool> {
    Ok(match Store::find(&workspace.folder)? {
        _ if workspace.source == ChangeSource::Pulls => true,
        Some(store) => store.synced_until()?.is_some(),
        None => false,
    })
}
