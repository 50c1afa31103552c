//! Whether a history can be trusted, and what would make its figures better.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::engine::attribution::notes;
use crate::engine::history::NodeIndex;
use crate::engine::replay::Replayed;
use crate::figures::compare::LEAST_COMMITS;
use crate::model::FindingKind;
use crate::model::agents::has_word;
use crate::model::words::{count, number};
use crate::model::{Finding, LossKind, Name, Result, Row, finding};
use crate::pipeline::Annotated;
use crate::pipeline::{Measured, Request};
use crate::repo::config::FILE_NAME;
use crate::repo::git::Repository;
use crate::repo::paths::language;
use crate::repo::project::{IGNORE_REVS, MAILMAP};

/// Of formatters and generated files, only the largest few are named.
const NAMED: usize = 5;
const FORMATTER_WORDS: [&str; 16] = [
    "format",
    "formatting",
    "formatted",
    "formatter",
    "reformat",
    "fmt",
    "rustfmt",
    "gofmt",
    "gofumpt",
    "prettier",
    "black",
    "ruff",
    "biome",
    "lint",
    "style",
    "quotes",
];
const GENERATED_WORDS: [&str; 10] = [
    "generated",
    "gen",
    "bundle",
    "dist",
    "snapshot",
    "snapshots",
    "golden",
    "fixtures",
    "baseline",
    "baselines",
];
const DATA_LANGUAGES: [&str; 7] = ["JSON", "CSV", "SVG", "XML", "Text", "YAML", "Notebook"];
/// Lines that one commit writes to one file: suspicious for data, and for any file.
const LARGE_DATA: u32 = 1000;
const LARGE_FILE: u32 = 5000;

#[derive(Clone, Debug, Serialize)]
pub struct Diagnosis {
    pub schema: u32,
    pub repositories: Vec<Name>,
    pub findings: Vec<Finding>,
}

/// All that limits the trust in one repository.
pub fn examine(annotated: &Annotated<'_>) -> Result<Vec<Finding>> {
    let name = &annotated.project.name;
    let measured = Measured::of(annotated, &Request::default())?;
    let mut found = finding::of_run(name, &measured.run, &measured.rows);
    found.extend(unfetched_notes(annotated));
    found.extend(split_identities(annotated));
    found.extend(formatters(annotated, annotated.replayed()));
    found.extend(generated_files(name, &measured.rows));
    found.extend(few_markers(name, &measured.rows));
    Ok(found)
}

/// The remote is not asked, so this goes by the traces that git-ai leaves.
fn unfetched_notes(annotated: &Annotated<'_>) -> Option<Finding> {
    let (project, repo) = (annotated.project, &annotated.project.repo);
    let has_notes = |repo: &Repository| repo.find_commit(notes::REFERENCE).is_some();
    let local_origin = || {
        Repository::open(
            &repo
                .root()
                .join(repo.origin()?.trim_start_matches("file://")),
        )
        .ok()
    };
    let has_workflow = |end| {
        repo.file(project.tip.tree, &format!(".github/workflows/git-ai.{end}"))
            .is_ok_and(|file| file.is_some())
    };
    let is_used = || {
        repo.common_dir().join("ai").is_dir()
            || ["yml", "yaml"].into_iter().any(has_workflow)
            || annotated
                .history
                .nodes
                .iter()
                .any(|node| node.commit.message.contains("git-ai"))
            || local_origin().is_some_and(|origin| has_notes(&origin))
    };
    (!has_notes(repo) && is_used()).then(|| {
        let message = "git-ai seems to be in use, but a clone does not fetch its notes".to_owned();
        Finding::new(
            &project.name,
            FindingKind::NotesNotFetched,
            message,
            format!("Run `git fetch origin {0}:{0}`.", notes::REFERENCE),
        )
    })
}

fn split_identities(annotated: &Annotated<'_>) -> Option<Finding> {
    let project = annotated.project;
    let mut addresses: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for commit in annotated
        .history
        .ordinary()
        .map(|node| &annotated.history.nodes[node].commit)
    {
        let (name, address) = project
            .mailmap
            .resolve(&commit.author_name, &commit.author_address);
        addresses
            .entry(name.to_lowercase())
            .or_default()
            .insert(address.to_lowercase());
    }
    let split = addresses
        .values()
        .filter(|addresses| addresses.len() > 1)
        .count();
    (split > 0).then(|| {
        let message = format!("{} used with several addresses, so one person counts as several", count(split, "author name") + if split == 1 { " is" } else { " are" });
        let remedy = format!("Find them with `git shortlog -se`, and commit a line `Name <kept@address> <other@address>` for each to {MAILMAP}.");
        Finding::new(&project.name, FindingKind::Mailmap, message, remedy)
    })
}

fn formatters(annotated: &Annotated<'_>, replayed: &Replayed) -> Vec<Finding> {
    let commit = |node: NodeIndex| &annotated.history.nodes[node].commit;
    let edits = |node: NodeIndex| {
        let change = &replayed.changes[node].net;
        let edited = change
            .files
            .iter()
            .flat_map(|file| &file.removed)
            .filter(|line| line.kind == Some(LossKind::Edited) && !line.is_bump)
            .count();
        let size = change.lines_removed().max(change.lines_written());
        let says_so = has_word(&commit(node).subject().to_lowercase(), &FORMATTER_WORDS)
            && edited >= 10
            && 2 * edited >= size;
        let looks_so = edited >= 200 && 20 * edited >= 19 * size;
        (says_so || looks_so).then_some((edited, node))
    };
    let mut found: Vec<_> = annotated.history.ordinary().filter_map(edits).collect();
    found.sort_by_key(|&(edited, _)| Reverse(edited));
    let finding = |(edited, node): (usize, NodeIndex)| {
        let (id, subject) = (commit(node).id, commit(node).subject());
        let message = format!(
            "{} ({subject}) looks mechanical: it lightly edits {}",
            id.short(),
            count(edited, "line")
        );
        Finding::new(
            &annotated.project.name,
            FindingKind::Formatter,
            message,
            format!("If it is, run `echo {id} >> {IGNORE_REVS}` and commit that."),
        )
    };
    found.into_iter().take(NAMED).map(finding).collect()
}

fn generated_files(name: &Name, rows: &[Row]) -> Vec<Finding> {
    let mut lines: BTreeMap<&Name, u32> = BTreeMap::new();
    for file in rows.iter().flat_map(|row| &row.files) {
        let is_data = || {
            DATA_LANGUAGES.contains(&language(&file.path))
                || has_word(&file.path.to_lowercase(), &GENERATED_WORDS)
        };
        if file.added >= LARGE_FILE || (file.added >= LARGE_DATA && is_data()) {
            *lines.entry(&file.path).or_default() += file.added;
        }
    }
    let mut found: Vec<_> = lines.into_iter().collect();
    found.sort_by_key(|&(_, lines)| Reverse(lines));
    let finding = |(path, lines): (&Name, u32)| {
        let pattern = toml::Value::from(format!("/{}", globset::escape(path)));
        let message = format!(
            "{path} may be generated: its {} came a thousand or more at a time",
            count(lines, "line")
        );
        Finding::new(
            name,
            FindingKind::Generated,
            message,
            format!("If it is, add `exclude = [{pattern}]` to {FILE_NAME}."),
        )
    };
    found.into_iter().take(NAMED).map(finding).collect()
}

fn few_markers(name: &Name, rows: &[Row]) -> Option<Finding> {
    let marked = rows.iter().filter(|row| row.role.is_agent()).count();
    (marked < LEAST_COMMITS).then(|| {
        let message = format!(
            "agents' markers are on {} of {}, and a verdict needs {LEAST_COMMITS}",
            number(marked),
            count(rows.len(), "commit")
        );
        let remedy =
            format!("Mark agents' work with `git commit --trailer \"Agent: NAME\"`, or add a rule to {FILE_NAME}.");
        Finding::new(name, FindingKind::FewMarkers, message, remedy)
    })
}
