//! Whether a history can be trusted, and what would make its figures better.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::analysis::{Attributed, Extras, Replayed};
use crate::attribution::agents::has_word;
use crate::attribution::notes;
use crate::compare::{LEAST_COMMITS, SCHEMA};
use crate::config::FILE_NAME;
use crate::findings::{self, Finding};
use crate::fleet::Fleet;
use crate::fleet::remote::Need;
use crate::git::Repository;
use crate::history::NodeIndex;
use crate::paths::language;
use crate::project::{IGNORE_REVS, MAILMAP};
use crate::rows::LossKind;
use crate::words::{count, number};
use crate::{Name, Result, Row};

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
const GENERATED_WORDS: [&str; 10] =
    ["generated", "gen", "bundle", "dist", "snapshot", "snapshots", "golden", "fixtures", "baseline", "baselines"];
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

impl Diagnosis {
    pub fn of(fleet: &Fleet) -> Result<Self> {
        let visited = fleet.visit(Need::Files, |attributed| {
            let (name, replayed) = (&attributed.project.name, attributed.replay(&fleet.progress));
            let measured =
                attributed.measure_replayed(&replayed, &fleet.options, &Extras::default(), &fleet.progress)?;
            let mut found = findings::of_run(name, &measured.run, &measured.rows);
            found.extend(unfetched_notes(attributed));
            found.extend(split_identities(attributed));
            found.extend(formatters(attributed, &replayed));
            found.extend(generated_files(name, &measured.rows));
            found.extend(few_markers(name, &measured.rows));
            Ok((name.clone(), found))
        })?;
        let (repositories, found): (Vec<_>, Vec<_>) = visited.results.into_iter().unzip();
        Ok(Self {
            schema: SCHEMA,
            repositories,
            findings: visited.findings.into_iter().chain(found.into_iter().flatten()).collect(),
        })
    }
}

/// The remote is not asked, so this goes by the traces that git-ai leaves.
fn unfetched_notes(attributed: &Attributed<'_>) -> Option<Finding> {
    let (project, repo) = (attributed.project, &attributed.project.repo);
    let has_notes = |repo: &Repository| repo.find_commit(notes::REFERENCE).is_some();
    let local_origin = || Repository::open(&repo.root().join(repo.origin()?.trim_start_matches("file://"))).ok();
    let has_workflow =
        |end| repo.file(project.tip.tree, &format!(".github/workflows/git-ai.{end}")).is_ok_and(|file| file.is_some());
    let is_used = || {
        repo.common_dir().join("ai").is_dir()
            || ["yml", "yaml"].into_iter().any(has_workflow)
            || attributed.history.nodes.iter().any(|node| node.commit.message.contains("git-ai"))
            || local_origin().is_some_and(|origin| has_notes(&origin))
    };
    (!has_notes(repo) && is_used()).then(|| {
        let message = "git-ai seems to be in use, but a clone does not fetch its notes".to_owned();
        Finding::advice(
            &project.name,
            "notes-not-fetched",
            message,
            format!("Run `git fetch origin {0}:{0}`.", notes::REFERENCE),
        )
    })
}

fn split_identities(attributed: &Attributed<'_>) -> Option<Finding> {
    let project = attributed.project;
    let mut addresses: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for commit in attributed.ordinary().map(|node| &attributed.history.nodes[node].commit) {
        let (name, address) = project.mailmap.resolve(&commit.author_name, &commit.author_address);
        addresses.entry(name.to_lowercase()).or_default().insert(address.to_lowercase());
    }
    let split = addresses.values().filter(|addresses| addresses.len() > 1).count();
    (split > 0).then(|| {
        let message = format!("{} used with several addresses, so one person counts as several", count(split, "author name") + if split == 1 { " is" } else { " are" });
        let remedy = format!("Find them with `git shortlog -se`, and commit a line `Name <kept@address> <other@address>` for each to {MAILMAP}.");
        Finding::advice(&project.name, "mailmap", message, remedy)
    })
}

fn formatters(attributed: &Attributed<'_>, replayed: &Replayed) -> Vec<Finding> {
    let commit = |node: NodeIndex| &attributed.history.nodes[node].commit;
    let edits = |node: NodeIndex| {
        let change = &replayed.changes[node].net;
        let edited = change
            .files
            .iter()
            .flat_map(|file| &file.removed)
            .filter(|line| line.kind == Some(LossKind::Edited) && !line.is_bump)
            .count();
        let size = change.lines_removed().max(change.lines_written());
        let says_so =
            has_word(&commit(node).subject().to_lowercase(), &FORMATTER_WORDS) && edited >= 10 && 2 * edited >= size;
        let looks_so = edited >= 200 && 20 * edited >= 19 * size;
        (says_so || looks_so).then_some((edited, node))
    };
    let mut found: Vec<_> = attributed.ordinary().filter_map(edits).collect();
    found.sort_by_key(|&(edited, _)| Reverse(edited));
    let finding = |(edited, node): (usize, NodeIndex)| {
        let (id, subject) = (commit(node).id, commit(node).subject());
        let message =
            format!("{} ({subject}) looks mechanical: it lightly edits {}", id.short(), count(edited, "line"));
        Finding::advice(
            &attributed.project.name,
            "formatter",
            message,
            format!("If it is, run `echo {id} >> {IGNORE_REVS}` and commit that."),
        )
    };
    found.into_iter().take(NAMED).map(finding).collect()
}

fn generated_files(name: &Name, rows: &[Row]) -> Vec<Finding> {
    let mut lines: BTreeMap<&Name, u32> = BTreeMap::new();
    for file in rows.iter().flat_map(|row| &row.files) {
        let is_data =
            || DATA_LANGUAGES.contains(&language(&file.path)) || has_word(&file.path.to_lowercase(), &GENERATED_WORDS);
        if file.added >= LARGE_FILE || (file.added >= LARGE_DATA && is_data()) {
            *lines.entry(&file.path).or_default() += file.added;
        }
    }
    let mut found: Vec<_> = lines.into_iter().collect();
    found.sort_by_key(|&(_, lines)| Reverse(lines));
    let finding = |(path, lines): (&Name, u32)| {
        let pattern = toml::Value::from(format!("/{}", globset::escape(path)));
        let message =
            format!("{path} may be generated: its {} came a thousand or more at a time", count(lines, "line"));
        Finding::advice(name, "generated", message, format!("If it is, add `exclude = [{pattern}]` to {FILE_NAME}."))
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
        Finding::advice(name, "few-markers", message, remedy)
    })
}
