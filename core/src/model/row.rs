//! One row per commit. Every table, comparison and curve is computed from rows alone, so saved rows give the same.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use strum::Display;

use super::time::DAY;
use super::{
    AuthorKey, Cohort, Credit, Loss, Name, ObjectId, PathClass, Pointer, RevertReason, Role, Rule,
    Run, Time, hours,
};

/// Whether a commit's counts are known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Status {
    /// Its window is over, and it has counted lines.
    Measured,
    /// Its window is not over.
    TooYoung,
    /// It wrote no counted line that reached the mainline.
    NoLines,
    /// Something that it depends on is missing. [`Row::reason`] says what.
    Unmeasurable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Landing {
    Direct,
    Merge,
}

/// The counted lines that a commit brought to one file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileCount {
    pub path: Name,
    pub class: PathClass,
    pub area: Option<Name>,
    pub added: u32,
    /// Inside the window. `None` unless the row is measured.
    pub lost: Option<u32>,
}

/// Lines by who wrote them according to a git-ai note. Lost ones are those inside the window.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct NotedLines {
    pub agent_added: u32,
    pub agent_lost: u32,
    pub person_added: u32,
    pub person_lost: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RevertedBy {
    pub by: ObjectId,
    pub seconds: i64,
    pub reason: RevertReason,
}

/// One commit, and what became of its lines.
///
/// It serializes as a line of `git rework commits --format jsonl`, which has more than the methods here give.
#[derive(Clone, Debug, Deserialize)]
pub struct Row {
    pub repository: Name,
    pub commit: ObjectId,
    pub subject: Box<str>,
    pub role: Role,
    pub agents: Box<[Name]>,
    pub status: Status,
    pub reason: Option<Name>,
    pub landing: Landing,
    pub landed_at: Time,
    pub path_class: Option<PathClass>,
    pub added: Option<u32>,
    pub lost: Option<u32>,
    pub lost_exact: Option<u32>,
    pub lost_before_landing: Option<u32>,
    pub noted: Option<NotedLines>,
    pub author_key: AuthorKey,
    /// Whether the standard rules call it a bot's, which the published preset's role hides.
    pub automated: bool,
    /// Whether an agent opened its pull request, if a store says.
    pub pull_request_by_agent: Option<bool>,
    /// Why a person who read it says that it was redone, if a store has that.
    pub redone_because: Option<Name>,
    /// `losses` is complete up to here.
    pub followed_until: Time,
    pub files: Box<[FileCount]>,
    /// Oldest first.
    pub losses: Box<[Loss]>,
    pub reverts: Box<[RevertedBy]>,
    pub run: Arc<Run>,
    #[serde(skip)]
    pub pointers: Box<[Pointer]>,
}

impl Row {
    /// The name of the repository that the commit is in.
    pub fn repository(&self) -> &str {
        &self.repository
    }

    /// The commit's id.
    pub fn commit(&self) -> ObjectId {
        self.commit
    }

    /// The first line of its message. This is other people's text.
    pub fn subject(&self) -> &str {
        &self.subject
    }

    /// What its markers say of its writer.
    pub fn role(&self) -> Role {
        self.role
    }

    /// The ids of the agents that took part, such as `claude`.
    pub fn agents(&self) -> impl Iterator<Item = &str> {
        self.agents.iter().map(|agent| &**agent)
    }

    /// Whether its counts are known.
    pub fn status(&self) -> Status {
        self.status
    }

    /// Why it is unmeasurable.
    pub fn reason(&self) -> Option<&str> {
        self.reason.as_deref()
    }

    /// When it reached the mainline, which starts its window.
    pub fn landed_at(&self) -> Time {
        self.landed_at
    }

    /// The class that holds most of its counted lines.
    pub fn path_class(&self) -> Option<PathClass> {
        self.path_class
    }

    /// Its counted lines, if it is measured.
    pub fn added(&self) -> Option<u32> {
        self.added
    }

    /// How many of those were gone when its window ended.
    pub fn lost(&self) -> Option<u32> {
        self.lost
    }

    /// The commits that removed its lost lines, first to last, if it is measured.
    pub fn reworked_by(&self) -> Option<Vec<ObjectId>> {
        let mut removers: Vec<_> = self.losses_in_window().map(|loss| loss.by).collect();
        removers.dedup();
        self.is_measured().then_some(removers)
    }

    /// Hours from its landing to its first lost line.
    pub fn hours_to_first_rework(&self) -> Option<f64> {
        self.losses_in_window()
            .next()
            .map(|loss| hours(loss.seconds))
    }

    pub fn is_measured(&self) -> bool {
        self.status == Status::Measured
    }

    pub fn is_window_over(&self) -> bool {
        self.status != Status::TooYoung
    }

    pub fn cohort(&self) -> Cohort {
        Cohort::of(self.role)
    }

    /// In seconds.
    pub fn window(&self) -> i64 {
        i64::from(self.run.window) * DAY
    }

    /// Added and lost lines, if it is measured.
    pub fn counts(&self) -> Option<(u32, u32)> {
        self.added.zip(self.lost).filter(|&(added, _)| added > 0)
    }

    /// The lines that it brought, whatever its age.
    pub fn lines(&self) -> u32 {
        self.files
            .iter()
            .fold(0, |sum, file| sum.saturating_add(file.added))
    }

    /// The losses that make up `lost`.
    pub fn losses_in_window(&self) -> impl Iterator<Item = &Loss> {
        self.losses
            .iter()
            .take_while(|loss| self.is_measured() && loss.seconds <= self.window())
    }

    pub fn lost_where(&self, counts: impl Fn(&Loss) -> bool) -> u32 {
        self.losses_in_window()
            .filter(|loss| counts(loss))
            .fold(0, |sum, loss| sum.saturating_add(loss.lines))
    }

    pub fn meets(&self, rule: Rule) -> Option<bool> {
        let any = |holds: fn(&Loss) -> bool| self.losses_in_window().any(holds);
        (self.is_measured() && (rule != Rule::R0 || self.lost_exact.is_some())).then(
            || match rule {
                Rule::R0 => self.lost_exact > Some(0),
                Rule::R1 => self.lost > Some(0),
                Rule::R2 => any(|loss| loss.other_author),
                Rule::R3 => any(|loss| loss.fix_word || loss.touches_tests),
                Rule::R4 => any(|loss| loss.other_author || loss.fix_word || loss.touches_tests),
                Rule::R4Strict => any(|loss| loss.other_author || loss.fix_word),
            },
        )
    }

    /// Added and lost lines under another window, if it was followed for that long.
    pub fn counts_within(&self, days: u32) -> Option<(u32, u32)> {
        let seconds = i64::from(days) * DAY;
        let lost = || {
            self.losses
                .iter()
                .take_while(|loss| loss.seconds <= seconds)
                .fold(0u32, |sum, loss| sum.saturating_add(loss.lines))
        };
        (self.followed_until.since(self.landed_at) >= seconds && self.lines() > 0)
            .then(|| (self.lines(), lost()))
    }

    /// The row that a shorter window would give, but for the counts that only the repository can give.
    pub fn within(&self, days: u32) -> Option<Self> {
        let (added, lost) = self.counts_within(days)?;
        let run = Arc::new(Run {
            window: days,
            ..(*self.run).clone()
        });
        let mut row = Self {
            status: Status::Measured,
            added: Some(added),
            lost: Some(lost),
            run,
            ..self.clone()
        };
        let mut by_path = rustc_hash::FxHashMap::<Name, u32>::default();
        row.losses_in_window()
            .for_each(|loss| *by_path.entry(loss.path.clone()).or_default() += loss.lines);
        row.files
            .iter_mut()
            .for_each(|file| file.lost = Some(by_path.get(&file.path).copied().unwrap_or(0)));
        Some(row)
    }

    /// Overrides the role of a saved row, as a label does before a row is made.
    pub fn relabel(&mut self, role: Role) {
        let credit = Credit::labelled(role, &self.agents);
        self.role = credit.role;
        self.agents = credit.agents.into();
        self.automated = credit.automated;
    }
}
