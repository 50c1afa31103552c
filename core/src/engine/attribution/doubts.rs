//! Signs that a history's markers are missing or mean less than they say.

use super::found::Attribution;
use super::notes::{self, Notes};
use crate::engine::history::{History, landed_request};
use crate::model::words::count;
use crate::model::{Finding, FindingKind, Role, Time};
use crate::repo::git::Repository;
use crate::repo::project::Project;
use crate::repo::pulls;

/// The ref at which a clone that we made of a URL stands. Such a clone lacks no notes.
pub const CLONE_TIP: &str = "refs/rework/tip";
/// 16 April 2026, when an editor began to credit Copilot by default.
const EDITOR_DEFAULT_SINCE: i64 = 1_776_297_600;
/// A project that only talks of git-ai does so in few commits.
const FEWEST_MENTIONS: usize = 10;
/// With fewer unmarked squashes, their requests' markers cannot move a figure.
const FEWEST_SQUASHES: usize = 10;

/// Whether git-ai seems to be in use while its notes are absent. The remote is not asked.
pub(crate) fn lacks_notes(project: &Project, history: &History) -> bool {
    let repo = &project.repo;
    if has_notes(repo) || repo.find_commit(CLONE_TIP).is_some() {
        return false;
    }
    let mentions = history
        .nodes
        .iter()
        .filter(|node| node.commit.message.contains("git-ai"));
    repo.common_dir().join("ai").is_dir()
        || ["yml", "yaml"]
            .iter()
            .any(|extension| has_workflow(project, extension))
        || mentions.count() >= FEWEST_MENTIONS
        || local_origin(repo).is_some_and(|origin| has_notes(&origin))
}

fn has_notes(repo: &Repository) -> bool {
    repo.find_commit(notes::REFERENCE).is_some()
}

fn has_workflow(project: &Project, extension: &str) -> bool {
    let path = format!(".github/workflows/git-ai.{extension}");
    project
        .repo
        .file(project.tip.tree, &path)
        .is_ok_and(|file| file.is_some())
}

fn local_origin(repo: &Repository) -> Option<Repository> {
    let path = repo.origin()?.trim_start_matches("file://");
    Repository::open(&repo.root().join(path)).ok()
}

/// How many commits are marked only by what an editor may have added unasked.
pub(crate) fn editor_credits(history: &History, attributions: &[Attribution]) -> usize {
    let since = Time::from_seconds(EDITOR_DEFAULT_SINCE);
    let resting = history
        .ordinary()
        .filter(|&node| attributions[node].rests_on_editor);
    resting
        .filter(|&node| history.nodes[node].commit.date >= since)
        .count()
}

/// Notes on commits of the lookback's time that never landed.
pub(crate) fn stranded_notes(
    project: &Project,
    history: &History,
    notes: &Notes,
) -> Option<Finding> {
    let start = history.as_of.minus_days(project.lookback);
    let is_whole = !project.repo.is_shallow();
    let stranded = project.repo.read(|reader| {
        let is_stranded = notes.passed_over.iter().map(|&id| match reader.commit(id) {
            Ok(commit) => (start..=history.as_of).contains(&commit.date),
            // A clone does not get the commits of a branch that was deleted.
            Err(_) => is_whole,
        });
        is_stranded.filter(|&is_stranded| is_stranded).count()
    });
    (stranded > 0).then(|| {
        let message = format!(
            "found {} on commits that did not land, as a squash or a rebase leaves them",
            count(stranded, "git-ai note")
        );
        let remedy = "Unless git-ai copied them to what landed, that work is unmarked. \
                      `--pulls` reads the notes of squashed commits.";
        Finding::new(&project.name, FindingKind::StrandedNotes, message, remedy)
    })
}

/// Unmarked squashes, whose pull requests may hold markers.
pub(crate) fn unread_pulls(
    project: &Project,
    history: &History,
    attributions: &[Attribution],
) -> Option<Finding> {
    let unmarked = history
        .ordinary()
        .filter(|&node| attributions[node].role == Role::Human);
    let commits = unmarked.map(|node| &history.nodes[node].commit);
    let requests: Vec<_> = commits.filter_map(landed_request).collect();
    if requests.is_empty() || (!project.reads_pulls && requests.len() < FEWEST_SQUASHES) {
        return None;
    }
    let heads = pulls::heads(&project.repo).unwrap_or_default();
    let without_ref = requests
        .iter()
        .filter(|number| !heads.contains_key(number))
        .count();
    let remedy = if 2 * without_ref > requests.len() {
        format!("Run `{}`, and give `--pulls`.", pulls::fetch_command())
    } else if !project.reads_pulls {
        "This clone has their refs: give `--pulls`.".to_owned()
    } else {
        return None;
    };
    let unread = if project.reads_pulls {
        without_ref
    } else {
        requests.len()
    };
    let message = format!(
        "did not read the pull requests of {}, and a squash can drop markers",
        count(unread, "unmarked commit")
    );
    Some(Finding::new(
        &project.name,
        FindingKind::UnreadPulls,
        message,
        remedy,
    ))
}
