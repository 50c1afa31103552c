//! What waits for a person's judgment, and the ways in which answers arrive.

use std::path::Path;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::judgments::{self, Agreement, EXCLUDE, Judgment, Kind, is_same_judge};
use super::load::Audit;
use super::questions::{Question, about_changes, about_commits};
use super::sheet;
use super::store::Store;
use super::stretch::synced_until;
use super::workspace::Workspace;
use git_rework_core::model::{Error, Progress, Result, Time};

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
    /// Without a sync, it asks about the repository's reverts and its commits under "what to read". With one, it asks
    /// about those commits only if `kinds` names them.
    pub fn load(
        workspace: &'a Workspace,
        judge: &str,
        kinds: &[Kind],
        progress: &Progress,
    ) -> Result<Self> {
        let mut queue = Self::empty(workspace, judge)?;
        let store = Store::find(&workspace.folder)?;
        if store
            .as_ref()
            .map(synced_until)
            .transpose()?
            .flatten()
            .is_some()
        {
            let audit = Audit::load(workspace, None, progress)?;
            queue.kinds.extend(
                audit
                    .records
                    .iter()
                    .map(|record| (Kind::Change.item(&record.change_id), Kind::Change)),
            );
            queue.questions = about_changes(&audit);
            if kinds.contains(&Kind::Commit) {
                let questions = about_commits(workspace, progress)?.into_iter();
                queue
                    .questions
                    .extend(questions.filter(|question| question.kind == Kind::Commit));
            }
        } else {
            queue.questions = about_commits(workspace, progress)?;
        }
        let verdicts = store
            .map(|store| store.verdicts())
            .transpose()?
            .unwrap_or_default();
        for question in &mut queue.questions {
            let own = queue.own.get(&question.item);
            (question.answer, question.note) = own
                .map(|own| (own.answer.clone(), own.note.clone()))
                .unzip();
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
        let judgments = Store::find(&workspace.folder)?
            .map(|store| store.judgments())
            .transpose()?
            .unwrap_or_default();
        let own = judgments
            .into_iter()
            .filter(|judgment| is_same_judge(&judgment.judge, judge));
        let own = own
            .map(|judgment| (judgment.item.clone(), judgment))
            .collect();
        Ok(Self {
            workspace,
            judge: judge.trim().to_owned(),
            questions: Vec::new(),
            kinds: FxHashMap::default(),
            own,
        })
    }

    pub fn questions(&self, choice: &Choice) -> Vec<&Question> {
        let of_kind = self
            .questions
            .iter()
            .filter(|question| choice.kinds.is_empty() || choice.kinds.contains(&question.kind));
        let mut questions: Vec<_> = of_kind
            .filter(|question| question.is_open || choice.all || choice.sample.is_some())
            .collect();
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
        self.record(std::slice::from_ref(&judgment))
            .map(|_| judgment)
    }

    pub fn answer_for_commit(&self, revision: &str, answer: &str, note: &str) -> Result<Judgment> {
        self.answer(
            &judgments::commit_item(self.workspace.project.repo.resolve(revision)?),
            answer,
            note,
        )
    }

    /// Records all of a sheet's answers, or none if one is wrong. Returns how many were news.
    pub fn import(&self, path: &Path) -> Result<usize> {
        let mut judgments =
            sheet::read(path, |item, answer, note| self.judgment(item, answer, note))?;
        let is_news = |new: &Judgment| {
            self.own
                .get(&new.item)
                .is_none_or(|old| (&old.answer, &old.note) != (&new.answer, &new.note))
        };
        judgments.retain(is_news);
        self.record(&judgments)
    }

    fn judgment(&self, typed: &str, answer: &str, note: &str) -> Result<Judgment> {
        let item = typed.trim().to_lowercase();
        let any_commit = || {
            let [commit] = self
                .workspace
                .project
                .repo
                .commits_starting_with(item.strip_prefix("commit-")?)[..]
            else {
                return None;
            };
            Some((judgments::commit_item(commit), Kind::Commit))
        };
        let Some((item, kind)) = self
            .kinds
            .get(&item)
            .map(|&kind| (item.clone(), kind))
            .or_else(any_commit)
        else {
            let remedy = "`git rework classify --list --all` shows the items. A change must be merged and synced.";
            return Err(Error::input(format!("there is no item {typed:?}"), remedy));
        };
        let (answer, note) = (kind.answer(answer)?.to_owned(), note.trim().to_owned());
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

    fn record(&self, judgments: &[Judgment]) -> Result<usize> {
        if self.judge.is_empty() {
            return Err(Error::input(
                "a judgment needs its judge's name",
                "Give --by NAME, or set git's user.name and user.email.",
            ));
        }
        Store::open_or_create(&self.workspace.folder)?
            .add_judgments(judgments)
            .map(|()| judgments.len())
    }
}

/// Every judgment in the store, oldest first.
pub fn history(workspace: &Workspace) -> Result<Vec<Judgment>> {
    Store::open(&workspace.folder)?.judgments()
}

pub fn agreement(workspace: &Workspace, judges: [&str; 2]) -> Result<Agreement> {
    Agreement::of(&history(workspace)?, judges)
}
