//! Merged changes from git alone: GitHub, GitLab and Gitea keep each request's last head as a ref.
//!
//! Each becomes a change request with two revisions, an estimated first one and that head.

use std::collections::BTreeMap;

use git_rework_core::engine::history::History;
use git_rework_core::model::words::count;
use git_rework_core::model::{Error, Finding, FindingKind, ObjectId, Progress, Result, Time};
use git_rework_core::repo::address::Address;
use git_rework_core::repo::cache::Key;
use git_rework_core::repo::git::Commit;
use git_rework_core::repo::project::Project;
use git_rework_core::repo::pulls;
use rustc_hash::FxHashSet;

use super::matching::{LandedPull, match_refs};
use super::merged::{MergedChange, MergedChanges};
use super::opening::{self, Lifetime};
use crate::extract::{CommitGraph, Extraction, Extractor, settings_digest};
use crate::facts::{ChangeRequest, ChangeState, Person, Push};
use crate::forge::kind_by_host_name;
use crate::forge::web::address;

/// What a clone's pull refs tell.
pub(crate) struct PulledChanges {
    pub changes: MergedChanges,
    /// What stands before a change's number in the address of its page.
    pub change_pages: Option<String>,
    pub findings: Vec<Finding>,
}

/// The requests that landed inside the lookback.
pub(crate) fn merged(
    project: &Project,
    history: &History,
    progress: &Progress,
) -> Result<PulledChanges> {
    let _stage = tracing::info_span!("pull refs").entered();
    let heads = pulls::heads(&project.repo)?;
    if heads.is_empty() {
        return Err(Error::repository(
            format!("{} has no pull-request refs", project.repo.root().display()),
            format!(
                "A clone does not bring them. Run `{}`.",
                pulls::fetch_command()
            ),
        ));
    }
    let graph = CommitGraph::new(&project.repo, &project.tip);
    let matched = match_refs(&graph, history, heads);
    let branches = branches_of(&matched.landed, &graph, history);
    let requests = requests_of(&branches, project, history, &graph);
    let extractions = extract(&requests, project, &graph, progress);
    let changes = requests.into_iter().zip(extractions).zip(&branches).map(
        |((request, extraction), branch)| MergedChange {
            request,
            is_amended: Some(branch.line.iter().any(opening::is_amended)),
            extraction: as_estimated(extraction),
            extraction_row: None,
        },
    );
    let findings = (matched.without_ref > 0).then(|| refs_missing(project, matched.without_ref));
    Ok(PulledChanges {
        changes: MergedChanges::new(changes.collect()),
        change_pages: change_pages(project),
        findings: findings.into_iter().collect(),
    })
}

/// A request's own commits.
struct PullBranch {
    pull: LandedPull,
    /// What it was aimed at: the mainline before it, and the requests that it was stacked on.
    targets: Vec<ObjectId>,
    /// Its first-parent chain, oldest first.
    line: Vec<Commit>,
}

fn branches_of(
    landed: &[LandedPull],
    graph: &CommitGraph<'_>,
    history: &History,
) -> Vec<PullBranch> {
    let merges: FxHashSet<_> = landed
        .iter()
        .map(|pull| history.nodes[pull.node].commit.id)
        .collect();
    // A squash leaves a request's commits in those stacked on it, and not on the mainline.
    let mut of_earlier_requests = FxHashSet::default();
    let mut branches = Vec::new();
    for &pull in landed {
        let merge = &history.nodes[pull.node].commit;
        let mut targets = Vec::from_iter(mainline_before(merge, pull.head, &merges, graph));
        let mut own = FxHashSet::default();
        if !targets.is_empty() {
            own.extend(
                graph
                    .divergence(pull.head, &targets)
                    .unwrap_or_default()
                    .commits,
            );
        }
        let mut line = Vec::new();
        for commit in graph
            .first_parents(pull.head)
            .take_while(|commit| own.contains(&commit.id))
        {
            if !line.is_empty() && of_earlier_requests.contains(&commit.id) {
                targets.push(commit.id);
                break;
            }
            line.push(commit);
        }
        line.reverse();
        of_earlier_requests.extend(line.iter().map(|commit| commit.id));
        branches.push(PullBranch {
            pull,
            targets,
            line,
        });
    }
    branches
}

/// A commit of the mainline that lacks all of the request's own.
///
/// Nothing marks where a fast-forward began, so it is taken to reach back to another request's
/// landing or to another author's commit.
fn mainline_before(
    merge: &Commit,
    head: ObjectId,
    merges: &FxHashSet<ObjectId>,
    graph: &CommitGraph<'_>,
) -> Option<ObjectId> {
    if merge.id != head {
        return merge.parents.first().copied();
    }
    let before = graph.first_parents(head).skip(1).find(|commit| {
        merges.contains(&commit.id)
            || commit.author_address != merge.author_address
            || commit.parents.is_empty()
    });
    before.map(|commit| commit.id)
}

fn requests_of(
    branches: &[PullBranch],
    project: &Project,
    history: &History,
    graph: &CommitGraph<'_>,
) -> Vec<ChangeRequest> {
    let openings = earliest_openings(branches, history);
    let mut requests = Vec::new();
    for PullBranch {
        pull,
        targets,
        line,
    } in branches
    {
        let landing = &history.nodes[pull.node];
        let empty = line
            .iter()
            .take_while(|commit| changes_nothing(commit, graph))
            .count();
        let first = opening::first_revision(line, empty, openings.get(&pull.number).copied());
        let created_at = first.map_or(landing.landed_at, |first| first.author_date);
        requests.push(ChangeRequest {
            id: pull.number.to_string(),
            title: title_of(&landing.commit, pull.number, line),
            state: ChangeState::Merged,
            author: author_of(&landing.commit, line, project),
            created_at,
            updated_at: landing.landed_at,
            merged_at: Some(landing.landed_at),
            head: Some(pull.head),
            merge: Some(landing.commit.id),
            target_commits: targets.clone(),
            pushes: vec![Push::plain(
                created_at,
                Some(first.map_or(pull.head, |first| first.id)),
            )],
            ..ChangeRequest::default()
        });
    }
    requests
}

/// By number, for the requests of which lower numbers tell it.
fn earliest_openings(branches: &[PullBranch], history: &History) -> BTreeMap<u32, Time> {
    let mut by_number = BTreeMap::new();
    for PullBranch { pull, line, .. } in branches {
        if let Some(first) = line.first() {
            let lifetime = Lifetime {
                first_commit_at: first.author_date,
                merged_at: history.nodes[pull.node].landed_at,
            };
            by_number.insert(pull.number, lifetime);
        }
    }
    let lifetimes: Vec<_> = by_number.values().copied().collect();
    let openings = by_number
        .into_keys()
        .zip(opening::earliest_openings(&lifetimes));
    openings
        .filter_map(|(number, at)| Some((number, at?)))
        .collect()
}

fn changes_nothing(commit: &Commit, graph: &CommitGraph<'_>) -> bool {
    let parent = commit.parents.first().and_then(|&id| graph.commit(id));
    parent.is_some_and(|parent| parent.tree == commit.tree)
}

/// A forge's merge commit has the title below its subject, and a squash has it as its subject.
fn title_of(merge: &Commit, number: u32, line: &[Commit]) -> String {
    let subject = merge.subject();
    if !merge.is_merge || !subject.starts_with("Merge ") {
        return subject
            .trim_end_matches(&format!(" (#{number})"))
            .to_owned();
    }
    let mut body = merge.message.lines().skip(1).map(str::trim);
    let title = body.find(|text| !text.is_empty() && !text.starts_with("See merge request"));
    title
        .or(line.first().map(Commit::subject))
        .unwrap_or(subject)
        .to_owned()
}

/// A squash has the request's author as its own. A merge commit has whoever merged.
fn author_of(merge: &Commit, line: &[Commit], project: &Project) -> Option<Person> {
    let commit = if merge.is_merge { line.first()? } else { merge };
    let (login, address) = project
        .mailmap
        .resolve(&commit.author_name, &commit.author_address);
    Some(Person {
        login,
        address,
        is_bot: false,
    })
}

/// The cache keeps whole results. What a clone lacks today, it may have tomorrow.
fn extract<'a>(
    requests: &[ChangeRequest],
    project: &'a Project,
    graph: &'a CommitGraph<'a>,
    progress: &'a Progress,
) -> Vec<Extraction> {
    let settings = settings_digest(&project.config, &project.repo, project.tip.tree);
    let keys: Vec<_> = requests
        .iter()
        .map(|request| Key::of(&(&settings, request)))
        .collect();
    let mut found: Vec<Option<Extraction>> =
        keys.iter().map(|&key| project.cache.get(key)).collect();
    let wanted: Vec<_> = (0..found.len()).filter(|&at| found[at].is_none()).collect();
    let changes: Vec<_> = wanted.iter().map(|&at| requests[at].clone()).collect();
    progress.expect(changes.len());
    let made = Extractor::new(graph, &project.config, progress).extract_all(&changes);
    for (at, extraction) in wanted.into_iter().zip(made) {
        if !extraction.lacks_something() && !project.repo.is_shallow() {
            project.cache.put(keys[at], &extraction);
        }
        found[at] = Some(extraction);
    }
    found.into_iter().flatten().collect()
}

/// No push is known, so neither is the first revision, nor what came and went in between.
fn as_estimated(mut extraction: Extraction) -> Extraction {
    extraction.is_estimated = true;
    if let Some(lines) = &mut extraction.lines {
        lines.added_later_and_dropped = None;
    }
    extraction
}

/// Only for a site whose name gives its service away, as none may be asked.
fn change_pages(project: &Project) -> Option<String> {
    let origin = Address::parse(project.repo.origin()?)?;
    let site = address::site(&origin.site()?).ok()?;
    Some(kind_by_host_name(&site)?.change_pages(&site, origin.project()))
}

fn refs_missing(project: &Project, requests: usize) -> Finding {
    Finding::new(
        &project.name,
        FindingKind::PullsMissing,
        format!(
            "left out {} whose ref this clone lacks",
            count(requests, "pull request")
        ),
        format!(
            "Run `{}`. GitLab may drop a ref 14 days after the merge.",
            pulls::fetch_command()
        ),
    )
}
