//! Things about a history that limit how far its figures can be trusted, each with its remedy.

mod run;

use std::fmt;

use serde::Serialize;

pub use self::run::of_run;
use crate::model::{Error, Name};

/// What a finding is about. Its name in JSON is fixed, for scripts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum FindingKind {
    // The history.
    Shallow,
    Partial,
    Oversized,
    UnreadableSettings,
    DateReversals,
    Mailmap,
    BrokenHistory,
    ReplayedHistory,
    ReleaseBranch,
    FeatureBranch,
    IgnoreRevs,
    FutureAsOf,

    // What is counted.
    Formatter,
    Generated,
    DominantFile,

    // Attribution.
    SkippedNotes,
    NotesNotFetched,
    StrandedNotes,
    UnreadPulls,
    EditorCredits,
    SkippedTranscripts,
    CheckpointsNotFetched,
    UnknownMarkers,
    FewMarkers,
    UnusedLabels,

    // Several repositories, and saved rows.
    Failed,
    Duplicate,
    NotSelected,
    OverruledConfig,
    MixedFilters,
    EarlierRules,
    EmptyFile,

    // The audit.
    LostCommits,
    PullsMissing,
    StaleStore,
    Unmeasurable,
}

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gravity {
    /// Data is missing or skewed. It is told beside any output, and fails `--strict`.
    Doubt,
    /// It concerns what was taken, so it is told beside any output.
    Notice,
    /// Following it would make the figures better.
    Advice,
}

impl FindingKind {
    pub fn gravity(self) -> Gravity {
        match self {
            Self::Shallow
            | Self::Partial
            | Self::BrokenHistory
            | Self::ReplayedHistory
            | Self::Oversized
            | Self::UnreadableSettings
            | Self::SkippedNotes
            | Self::Failed
            | Self::MixedFilters
            | Self::EmptyFile
            | Self::LostCommits
            | Self::PullsMissing
            | Self::StaleStore
            | Self::Unmeasurable => Gravity::Doubt,
            Self::UnusedLabels
            | Self::NotesNotFetched
            | Self::SkippedTranscripts
            | Self::CheckpointsNotFetched
            | Self::Duplicate
            | Self::NotSelected
            | Self::ReleaseBranch
            | Self::FeatureBranch
            | Self::FutureAsOf
            | Self::DominantFile
            | Self::EarlierRules
            | Self::OverruledConfig => Gravity::Notice,
            Self::DateReversals
            | Self::Mailmap
            | Self::IgnoreRevs
            | Self::Formatter
            | Self::Generated
            | Self::StrandedNotes
            | Self::UnreadPulls
            | Self::EditorCredits
            | Self::UnknownMarkers
            | Self::FewMarkers => Gravity::Advice,
        }
    }
}

/// Something that limits how far a repository's figures can be trusted.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    pub repository: Name,
    pub kind: FindingKind,
    /// Whether data is missing, so that `--strict` fails.
    pub is_doubt: bool,
    pub message: String,
    /// Commands in it stand between backticks.
    pub remedy: String,
}

impl Finding {
    pub fn new(
        repository: &Name,
        kind: FindingKind,
        message: impl Into<String>,
        remedy: impl Into<String>,
    ) -> Self {
        Self {
            repository: repository.clone(),
            kind,
            is_doubt: kind.gravity() == Gravity::Doubt,
            message: message.into(),
            remedy: remedy.into(),
        }
    }

    /// A repository that had to be left out.
    pub fn failure(repository: &str, error: &Error) -> Self {
        let message = format!("left out, so the result is partial: {}", error.cause());
        Self::new(
            &repository.into(),
            FindingKind::Failed,
            message,
            error.remedy(),
        )
    }

    /// Whether a whole repository was left out.
    pub fn is_failure(&self) -> bool {
        self.kind == FindingKind::Failed
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}. {}", self.repository, self.message, self.remedy)
    }
}

pub const REFETCH: &str =
    "Run `git fetch --refetch --no-filter` in a partial clone, or else `git fsck`.";

pub fn cut_short(name: &Name) -> Finding {
    let remedy = "Run `git fetch --unshallow`, or check out with `fetch-depth: 0`.";
    Finding::new(
        name,
        FindingKind::Shallow,
        "the clone is shallow and ends inside the lookback".to_owned(),
        remedy,
    )
}

pub fn duplicate(copy: &Name, original: &Name) -> Finding {
    Finding::new(
        copy,
        FindingKind::Duplicate,
        format!("shares its history with {original}"),
        "Shared commits count once, under that name.",
    )
}
