//! One row per commit. Every table, comparison and curve is computed from rows alone, so saved rows give the same.

mod count;
#[cfg(feature = "internal")]
mod parquet;
pub(crate) mod pool;
mod printed;
pub(crate) mod run;
#[cfg(feature = "internal")]
pub mod saved;

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use strum::{Display, VariantArray};

pub use self::count::LineCount;
pub use self::run::Run;
use crate::analysis::excerpt::Pointer;
use crate::reverts::RevertReason;
use crate::time::{DAY, HOUR};
use crate::{Name, ObjectId, PathClass, Role, Time};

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

/// What took a lost line's place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum LossKind {
    Edited,
    Rewritten,
    Deleted,
}

/// Why a line was lost: the first that fits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display, VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Cause {
    Revert,
    Sweep,
    Bump,
    Fix,
    Other,
}

impl Cause {
    pub(crate) fn is_corrective(self) -> bool {
        matches!(self, Self::Revert | Self::Fix)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Cohort {
    Agent,
    Human,
    Bot,
}

impl Cohort {
    pub const ALL: [Self; 3] = [Self::Agent, Self::Human, Self::Bot];

    pub fn of(role: Role) -> Self {
        match role {
            Role::AgentAuthored | Role::AgentAssisted => Self::Agent,
            Role::Human => Self::Human,
            Role::Bot => Self::Bot,
        }
    }
}

/// The name that people see. No marker does not mean human.
impl fmt::Display for Cohort {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["agent", "unmarked", "bots"][*self as usize])
    }
}

/// The commit-level rules that call a commit reworked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Rule {
    R0,
    R1,
    R2,
    R3,
    R4,
    R4Strict,
}

impl Rule {
    pub fn meaning(self) -> &'static str {
        match self {
            Self::R0 => "any line changed",
            Self::R1 => "any line lost",
            Self::R2 => "to another author",
            Self::R3 => "to a fix or with tests",
            Self::R4 => "r2 or r3",
            Self::R4Strict => "r2 or to a fix",
        }
    }
}

/// Stands for an author without naming them. It is the same in every repository.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct AuthorKey(u64);

impl AuthorKey {
    pub fn of(name: &str, address: &str) -> Self {
        let identity = if address.is_empty() { name } else { address };
        Self(xxhash_rust::xxh3::xxh3_64(identity.to_lowercase().as_bytes()))
    }
}

impl FromStr for AuthorKey {
    type Err = std::num::ParseIntError;

    fn from_str(digits: &str) -> Result<Self, Self::Err> {
        u64::from_str_radix(digits, 16).map(Self)
    }
}

impl Serialize for AuthorKey {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{:016x}", self.0))
    }
}

impl<'de> Deserialize<'de> for AuthorKey {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        crate::name::parse_str(deserializer)
    }
}

/// The counted lines that a commit brought to one file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct FileCount {
    pub path: Name,
    pub class: PathClass,
    pub area: Option<Name>,
    pub added: u32,
    /// Inside the window. `None` unless the row is measured.
    pub lost: Option<u32>,
}

/// Lines of one file that one commit removed in one way, at any age.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Loss {
    pub by: ObjectId,
    pub subject: Name,
    /// From this commit's landing to the remover's.
    pub seconds: i64,
    /// Where the commit wrote the lines.
    pub path: Name,
    pub lines: u32,
    pub kind: LossKind,
    pub cause: Cause,
    pub other_author: bool,
    pub fix_word: bool,
    pub touches_tests: bool,
    /// Whether the remover came with the very next landing.
    pub next_landing: bool,
}

/// Lines by who wrote them according to a git-ai note. Lost ones are those inside the window.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct NotedLines {
    pub agent_added: u32,
    pub agent_lost: u32,
    pub person_added: u32,
    pub person_lost: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct RevertedBy {
    pub by: ObjectId,
    pub seconds: i64,
    pub reason: RevertReason,
}

/// One commit, and what became of its lines.
///
/// It serializes as a line of `git rework commits --format jsonl`, which has more than the methods here give.
#[derive(Clone, Debug, Deserialize)]
pub struct Row {
    pub(crate) repository: Name,
    pub(crate) commit: ObjectId,
    pub(crate) subject: Box<str>,
    pub(crate) role: Role,
    pub(crate) agents: Box<[Name]>,
    pub(crate) status: Status,
    pub(crate) reason: Option<Name>,
    pub(crate) landing: Landing,
    pub(crate) landed_at: Time,
    pub(crate) path_class: Option<PathClass>,
    pub(crate) added: Option<u32>,
    pub(crate) lost: Option<u32>,
    pub(crate) lost_exact: Option<u32>,
    pub(crate) lost_before_landing: Option<u32>,
    pub(crate) noted: Option<NotedLines>,
    pub(crate) author_key: AuthorKey,
    /// Whether the standard rules call it a bot's, which the published preset's role hides.
    pub(crate) automated: bool,
    /// Whether an agent opened its pull request, if a store says.
    pub(crate) pull_request_by_agent: Option<bool>,
    /// Why a person who read it says that it was redone, if a store has that.
    pub(crate) redone_because: Option<Name>,
    /// `losses` is complete up to here.
    pub(crate) followed_until: Time,
    pub(crate) files: Box<[FileCount]>,
    /// Oldest first.
    pub(crate) losses: Box<[Loss]>,
    pub(crate) reverts: Box<[RevertedBy]>,
    pub(crate) run: Arc<Run>,
    #[serde(skip)]
    pub(crate) pointers: Box<[Pointer]>,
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
        self.losses_in_window().next().map(|loss| hours(loss.seconds))
    }

    pub(crate) fn is_measured(&self) -> bool {
        self.status == Status::Measured
    }

    pub(crate) fn is_window_over(&self) -> bool {
        self.status != Status::TooYoung
    }

    pub(crate) fn cohort(&self) -> Cohort {
        Cohort::of(self.role)
    }

    /// In seconds.
    pub(crate) fn window(&self) -> i64 {
        i64::from(self.run.window) * DAY
    }

    /// Added and lost lines, if it is measured.
    pub(crate) fn counts(&self) -> Option<(u32, u32)> {
        self.added.zip(self.lost).filter(|&(added, _)| added > 0)
    }

    /// The lines that it brought, whatever its age.
    pub(crate) fn lines(&self) -> u32 {
        self.files.iter().fold(0, |sum, file| sum.saturating_add(file.added))
    }

    /// The losses that make up `lost`.
    pub(crate) fn losses_in_window(&self) -> impl Iterator<Item = &Loss> {
        self.losses.iter().take_while(|loss| self.is_measured() && loss.seconds <= self.window())
    }

    pub(crate) fn lost_where(&self, counts: impl Fn(&Loss) -> bool) -> u32 {
        self.losses_in_window().filter(|loss| counts(loss)).fold(0, |sum, loss| sum.saturating_add(loss.lines))
    }

    pub(crate) fn meets(&self, rule: Rule) -> Option<bool> {
        let any = |holds: fn(&Loss) -> bool| self.losses_in_window().any(holds);
        (self.is_measured() && (rule != Rule::R0 || self.lost_exact.is_some())).then(|| match rule {
            Rule::R0 => self.lost_exact > Some(0),
            Rule::R1 => self.lost > Some(0),
            Rule::R2 => any(|loss| loss.other_author),
            Rule::R3 => any(|loss| loss.fix_word || loss.touches_tests),
            Rule::R4 => any(|loss| loss.other_author || loss.fix_word || loss.touches_tests),
            Rule::R4Strict => any(|loss| loss.other_author || loss.fix_word),
        })
    }

    /// Added and lost lines under another window, if it was followed for that long.
    pub(crate) fn counts_within(&self, days: u32) -> Option<(u32, u32)> {
        let seconds = i64::from(days) * DAY;
        let lost = || {
            self.losses
                .iter()
                .take_while(|loss| loss.seconds <= seconds)
                .fold(0u32, |sum, loss| sum.saturating_add(loss.lines))
        };
        (self.followed_until.since(self.landed_at) >= seconds && self.lines() > 0).then(|| (self.lines(), lost()))
    }

    /// The row that a shorter window would give, but for the counts that only the repository can give.
    pub(crate) fn within(&self, days: u32) -> Option<Self> {
        let (added, lost) = self.counts_within(days)?;
        let run = Arc::new(Run { window: days, ..(*self.run).clone() });
        let mut row = Self { status: Status::Measured, added: Some(added), lost: Some(lost), run, ..self.clone() };
        let mut by_path = rustc_hash::FxHashMap::<Name, u32>::default();
        row.losses_in_window().for_each(|loss| *by_path.entry(loss.path.clone()).or_default() += loss.lines);
        row.files.iter_mut().for_each(|file| file.lost = Some(by_path.get(&file.path).copied().unwrap_or(0)));
        Some(row)
    }

    pub(crate) fn relabel(&mut self, role: Role) {
        self.role = role;
        self.automated = role == Role::Bot;
        if !role.is_agent() {
            self.agents = Box::default();
        } else if self.agents.is_empty() {
            self.agents = [crate::attribution::agent_named("")].into();
        }
    }
}

/// Seconds as hours, to two decimals.
pub(crate) fn hours(seconds: i64) -> f64 {
    (seconds as f64 / HOUR as f64 * 100.0).round() / 100.0
}
