//! One row per commit. Every table, comparison and curve is computed from rows alone, so saved
//! rows give the same.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use strum::{Display, VariantArray};

use super::printed::declare_printed;
use super::time::DAY;
use super::{
    AuthorKey, Cause, Cohort, CommitKind, Correction, Credit, Loss, Name, ObjectId, PathClass,
    Pointer, RevertReason, Role, Rule, Run, Time, TranscriptShare, hours,
};

/// Whether a commit's counts are known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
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

/// How a commit reached the mainline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Landing {
    Direct,
    Merge,
    /// With other commits of its author, as a rebase merge or a pushed stack leaves them.
    Series,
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
    /// The last name that the file was given, if it has been renamed since.
    #[serde(default)]
    pub renamed_to: Option<Name>,
}

impl FileCount {
    /// Where the file is now, or was last.
    pub fn current_path(&self) -> &Name {
        self.renamed_to.as_ref().unwrap_or(&self.path)
    }
}

/// Lines by who wrote them according to a git-ai note. Lost ones are those inside the window.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct NotedLines {
    pub agent_added: u32,
    pub agent_lost: u32,
    pub person_added: u32,
    pub person_lost: u32,
}

/// A revert, as seen from the commit that it undoes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RevertedBy {
    pub by: ObjectId,
    /// From the landing of the one to that of the other.
    pub seconds: i64,
    pub reason: RevertReason,
}

declare_printed! {
    /// One commit, and what became of its lines.
    ///
    /// JSON, CSV and Parquet all follow from this declaration. A field that saved rows of an
    /// earlier format lack needs `#[serde(default)]`, here or in a struct that a row holds.
    #[derive(Clone, Debug)]
    pub struct Row {
        stored {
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
        }
        derived {
            lost_by_cause: Option<BTreeMap<Cause, u32>> = Row::lost_by_cause,
            hours_to_first_rework: Option<f64> = Row::hours_to_first_rework,
            reworked_by: Option<Vec<ObjectId>> = Row::reworked_by,
            r0: Option<bool> = |row| row.meets(Rule::R0),
            r1: Option<bool> = |row| row.meets(Rule::R1),
            r2: Option<bool> = |row| row.meets(Rule::R2),
            r3: Option<bool> = |row| row.meets(Rule::R3),
            r4: Option<bool> = |row| row.meets(Rule::R4),
            r4_strict: Option<bool> = |row| row.meets(Rule::R4Strict),
        }
        stored {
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
            /// Sorted. Empty where none is named.
            #[serde(default)]
            pub models: Box<[Name]>,
            /// The largest first. `None` unless transcripts were matched.
            #[serde(default)]
            pub transcripts: Option<Box<[TranscriptShare]>>,
            /// `None` in rows of format 1.
            #[serde(default)]
            pub kind: Option<CommitKind>,
            /// The fixes and reverts that name it as their origin, oldest first. `None` in rows of
            /// format 1.
            #[serde(default)]
            pub corrections: Option<Box<[Correction]>>,
            /// The files of agents' instructions that it changes, such as `AGENTS.md`.
            #[serde(default)]
            pub instruction_files: Box<[Name]>,
            /// As `lost_before_landing`, but also for a young commit and one of which nothing landed.
            #[serde(default)]
            pub thrown_away: Option<u32>,
            pub run: Arc<Run>,
        }
        unsaved {
            pub pointers: Box<[Pointer]>,
        }
    }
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
        total(self.files.iter().map(|file| file.added))
    }

    /// The losses inside the window, also while that is not over.
    pub fn losses_so_far(&self) -> &[Loss] {
        let end = self
            .losses
            .partition_point(|loss| loss.seconds <= self.window());
        &self.losses[..end]
    }

    /// The losses that make up `lost`.
    pub fn losses_in_window(&self) -> impl Iterator<Item = &Loss> {
        self.losses
            .iter()
            .take_while(|loss| self.is_measured() && loss.seconds <= self.window())
    }

    /// The part of `lost` that `counts` takes.
    pub fn lost_where(&self, counts: impl Fn(&Loss) -> bool) -> u32 {
        let counted = self.losses_in_window().filter(|loss| counts(loss));
        total(counted.map(|loss| loss.lines))
    }

    fn lost_by_cause(&self) -> Option<BTreeMap<Cause, u32>> {
        let causes = Cause::VARIANTS.iter();
        let lines = causes.map(|&cause| (cause, self.lost_where(|loss| loss.cause == cause)));
        self.is_measured().then(|| lines.collect())
    }

    /// Whether the rule calls it reworked, if that is known.
    pub fn meets(&self, rule: Rule) -> Option<bool> {
        if !self.is_measured() {
            return None;
        }
        let mut losses = self.losses_in_window();
        Some(match rule {
            Rule::R0 => self.lost_exact? > 0,
            Rule::R1 => self.lost > Some(0),
            Rule::R2 => losses.any(|loss| loss.other_author),
            Rule::R3 => losses.any(|loss| loss.fix_word || loss.touches_tests),
            Rule::R4 => losses.any(|loss| loss.other_author || loss.fix_word || loss.touches_tests),
            Rule::R4Strict => losses.any(|loss| loss.other_author || loss.fix_word),
        })
    }

    /// Added and lost lines under another window, if it was followed for that long.
    pub fn counts_within(&self, days: u32) -> Option<(u32, u32)> {
        let seconds = i64::from(days) * DAY;
        let added = self.lines();
        if added == 0 || self.followed_until.since(self.landed_at) < seconds {
            return None;
        }
        let losses = self
            .losses
            .iter()
            .take_while(|loss| loss.seconds <= seconds);
        Some((added, total(losses.map(|loss| loss.lines))))
    }

    /// The row that a shorter window would give, but for the counts that need the repository.
    pub fn within(&self, days: u32) -> Option<Self> {
        let (added, lost) = self.counts_within(days)?;
        let mut row = self.clone();
        row.status = Status::Measured;
        row.added = Some(added);
        row.lost = Some(lost);
        row.lost_exact = None;
        row.noted = None;
        for share in row.transcripts.iter_mut().flatten() {
            share.lost = None;
        }
        Arc::make_mut(&mut row.run).window = days;
        let mut by_path: FxHashMap<Name, u32> = FxHashMap::default();
        for loss in row.losses_in_window() {
            *by_path.entry(loss.path.clone()).or_default() += loss.lines;
        }
        for file in &mut row.files {
            file.lost = Some(by_path.get(&file.path).copied().unwrap_or(0));
        }
        Some(row)
    }

    /// Overrides the role of a saved row, as a label does before a row is made.
    pub fn relabel(&mut self, role: Role) {
        let credit = Credit::labelled(role, &self.agents, &self.models);
        self.role = credit.role;
        self.agents = credit.agents.into();
        self.models = credit.models.into();
        self.automated = credit.automated;
    }
}

/// Saved rows may hold any number, so a sum must not overflow.
fn total(lines: impl Iterator<Item = u32>) -> u32 {
    lines.fold(0, u32::saturating_add)
}
