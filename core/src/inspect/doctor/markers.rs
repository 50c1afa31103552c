//! Whether agents' work can be told from other work.

use crate::engine::attribution::notes;
use crate::figures::compare::LEAST_COMMITS;
use crate::model::words::{count, number};
use crate::model::{Finding, FindingKind, Name, Row};
use crate::pipeline::Annotated;
use crate::repo::config::FILE_NAME;
use crate::repo::git::Repository;

const GIT_AI_WORKFLOWS: [&str; 2] = [
    ".github/workflows/git-ai.yml",
    ".github/workflows/git-ai.yaml",
];

pub(super) fn unfetched_notes(annotated: &Annotated<'_>) -> Option<Finding> {
    let project = annotated.project;
    if has_notes(&project.repo) || !uses_git_ai(annotated) {
        return None;
    }
    Some(Finding::new(
        &project.name,
        FindingKind::NotesNotFetched,
        "git-ai seems to be in use, but a clone does not fetch its notes",
        format!("Run `git fetch origin {0}:{0}`.", notes::REFERENCE),
    ))
}

fn has_notes(repo: &Repository) -> bool {
    repo.find_commit(notes::REFERENCE).is_some()
}

/// The remote is not asked, so this goes by the traces that git-ai leaves.
fn uses_git_ai(annotated: &Annotated<'_>) -> bool {
    let repo = &annotated.project.repo;
    let tree = annotated.project.tip.tree;
    let mut nodes = annotated.history.nodes.iter();
    repo.common_dir().join("ai").is_dir()
        || GIT_AI_WORKFLOWS
            .iter()
            .any(|path| matches!(repo.file(tree, path), Ok(Some(_))))
        || nodes.any(|node| node.commit.message.contains("git-ai"))
        || local_origin(repo).is_some_and(|origin| has_notes(&origin))
}

fn local_origin(repo: &Repository) -> Option<Repository> {
    let path = repo.origin()?.trim_start_matches("file://");
    Repository::open(&repo.root().join(path)).ok()
}

pub(super) fn few_markers(name: &Name, rows: &[Row]) -> Option<Finding> {
    let marked = rows.iter().filter(|row| row.role.is_agent()).count();
    if marked >= LEAST_COMMITS {
        return None;
    }
    let message = format!(
        "agents' markers are on {} of {}, and a verdict needs {LEAST_COMMITS}",
        number(marked),
        count(rows.len(), "commit")
    );
    let remedy = format!(
        "Mark agents' work with `git commit --trailer \"Agent: NAME\"`, or add a rule to \
         {FILE_NAME}."
    );
    Some(Finding::new(name, FindingKind::FewMarkers, message, remedy))
}
