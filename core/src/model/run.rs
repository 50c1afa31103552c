//! What the rows of one run over one repository have in common.

use serde::{Deserialize, Serialize};

use crate::model::bulk_files::DominantFile;
use crate::model::words::shell_word;
use crate::model::{Name, ObjectId, Preset, Time};

/// The version of the saved form of rows.
pub const FORMAT: u32 = 2;
/// The version of the rules by which rows are measured. It rises whenever a release counts lines,
/// or names roles or causes, differently.
pub const RULES: u32 = 2;

/// The settings of one run over one repository, and what limited its data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub format: u32,
    #[serde(default = "rules_of_format_1")]
    pub rules: u32,
    pub tip: ObjectId,
    pub as_of: Time,
    /// The repository's page on its forge, without credentials.
    pub url: Option<Name>,
    pub preset: Preset,
    pub window: u32,
    pub lookback: u32,
    /// The `--path` filters.
    pub paths: Vec<Name>,
    /// How commits were chosen, if not all were taken.
    pub sample: Option<Name>,
    /// The flags that narrowed or relabelled the commits, without the names given to them.
    pub filters: Vec<Name>,
    /// Whether a shallow clone ends inside the lookback.
    pub is_cut_short: bool,
    /// Commits that change a file or folder that cannot be read.
    pub incomplete_commits: u32,
    /// Files at the tip, such as `.mailmap`, that would change the result but cannot be read.
    pub unreadable_settings: u32,
    pub oversized_files: u32,
    pub repaired_dates: u32,
    pub skipped_notes: u32,
    /// Distinct trailers and identities that look like an agent's and match no rule.
    pub unknown_markers: u32,
    /// Whether git-ai seems to be in use while the clone has none of its notes.
    #[serde(default)]
    pub lacks_notes: bool,
    /// Commits whose only marker is one that an editor may have added unasked.
    #[serde(default)]
    pub editor_credits: u32,
    #[serde(default)]
    pub workflow: Workflow,
    /// Those of `incomplete_commits` that are sound, and only too large.
    #[serde(default)]
    pub commits_past_limit: u32,
    #[serde(default)]
    pub dominant_file: Option<DominantFile>,
}

fn rules_of_format_1() -> u32 {
    1
}

impl Run {
    /// The settings that rows must share to be pooled.
    pub fn settings(&self) -> String {
        let mut flags = format!(
            "--preset {} --window {} --lookback {}",
            self.preset, self.window, self.lookback
        );
        for path in &self.paths {
            flags += &format!(" --path {}", shell_word(path));
        }
        if let Some(sample) = &self.sample {
            flags += &format!(" --{sample}");
        }
        flags
    }

    /// The flags that narrowed or relabelled the commits, in one order.
    pub fn filter_flags(&self) -> String {
        let mut flags: Vec<&str> = self.filters.iter().map(|flag| &**flag).collect();
        flags.sort_unstable();
        flags.join(" ")
    }

    /// The page of a commit on the forge.
    pub fn link(&self, commit: ObjectId) -> Option<String> {
        commit_page(self.url.as_deref()?, commit)
    }
}

/// Ways of working, and states of a clone, under which a mainline shows less than happened.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Workflow {
    /// The branch on which work lands, if the mainline only takes releases from it.
    pub integration_branch: Option<Name>,
    /// The default branch, if another was measured because it was checked out.
    pub default_branch: Option<Name>,
    /// Commits that were replayed under one committer date.
    pub replayed_commits: u32,
    /// The last few entries of `.git-blame-ignore-revs` that name no commit of the history.
    pub stale_ignore_revs: Vec<Name>,
    /// What is wrong with a commit that hides those before it.
    pub unreadable_commit: Option<Name>,
    /// Whether as-of was asked to lie in the future, and was set to the present.
    pub is_as_of_ahead: bool,
}

impl Workflow {
    /// Stands for a branch whose name nothing gives away.
    pub const UNNAMED: &str = "BRANCH";
}

/// The page of a commit, given that of its repository.
pub fn commit_page(url: &str, commit: ObjectId) -> Option<String> {
    let is_web = url.starts_with("https://") || url.starts_with("http://");
    // GitHub, GitLab and Gitea all answer at /commit/.
    let page = if url.contains("//bitbucket.org/") {
        "commits"
    } else {
        "commit"
    };
    is_web.then(|| format!("{url}/{page}/{commit}"))
}
