//! The published preset, as the pipeline sees it.

use bstr::BString;
use rustc_hash::FxHashMap;

use super::{Traced, newest_first, rules, trace};
use crate::engine::changes::{Fingerprint, fingerprint};
use crate::engine::evidence::{Evidence, FileEvidence, LostLine};
use crate::engine::history::{History, Node, NodeIndex};
use crate::engine::ledger::Site;
use crate::engine::method::{Followed, Ground, Method};
use crate::engine::replay::Replayed;
use crate::model::{AuthorKey, Credit, Time};
use crate::repo::config::FixWords;
use crate::repo::git::Commit;
use crate::repo::project::Project;

/// Follows added lines from their commit's own date, as `git blame --reverse` does.
pub struct Published;

impl Method for Published {
    fn candidates(&self, project: &Project, history: &History) -> Vec<NodeIndex> {
        let start = history.as_of.minus_days(project.lookback);
        let mut nodes = newest_first(history);
        nodes.retain(|&node| {
            let commit = &history.nodes[node].commit;
            !commit.is_merge && commit.date >= start
        });
        nodes
    }

    fn window_start(&self, node: &Node) -> Time {
        node.commit.date
    }

    fn credit(&self, commit: &Commit, standard: Credit) -> Credit {
        let (role, agents) = rules::attribute(commit);
        Credit {
            role,
            agents,
            ..standard
        }
    }

    fn author_key(&self, _: &Project, commit: &Commit) -> AuthorKey {
        AuthorKey::of("", &commit.author_address)
    }

    fn fix_words(&self, _: &Project) -> FixWords {
        FixWords::published()
    }

    fn is_test_path(&self, _: &Project, path: &[u8]) -> bool {
        rules::is_test_path(path)
    }

    fn follow<'a>(&self, ground: Ground<'a>, nodes: &[NodeIndex]) -> Box<dyn Followed + 'a> {
        let Ground {
            project,
            history,
            progress,
            ..
        } = ground;
        let mut old = nodes.to_vec();
        old.retain(|&node| {
            history.nodes[node].commit.date.plus_days(project.window) <= history.as_of
        });
        let traces = trace(
            &project.repo,
            history,
            &old,
            project.window,
            &project.cache,
            progress,
        );
        project.cache.save();
        Box::new(Traces {
            ground,
            by_node: old.into_iter().zip(traces).collect(),
        })
    }
}

/// The traces of the commits whose window is over.
struct Traces<'a> {
    ground: Ground<'a>,
    by_node: FxHashMap<NodeIndex, Result<Traced, String>>,
}

impl Followed for Traces<'_> {
    fn evidence(&self, node: NodeIndex) -> Evidence<'_> {
        let Ground {
            project,
            history,
            replayed,
            ..
        } = self.ground;
        from_trace(
            history,
            replayed,
            node,
            project.window,
            self.by_node.get(&node),
        )
    }
}

/// `traced` is `None` for a commit whose window is not over.
fn from_trace<'a>(
    history: &History,
    replayed: &Replayed,
    node: NodeIndex,
    window: u32,
    traced: Option<&'a Result<Traced, String>>,
) -> Evidence<'a> {
    let start = history.nodes[node].commit.date;
    let end = start.plus_days(window);
    let traced = match traced {
        Some(Ok(traced)) => traced,
        Some(Err(why)) => {
            return Evidence {
                unknown: Some((start, why.clone())),
                ..Evidence::default()
            };
        }
        None => {
            return Evidence {
                followed_until: Some(start),
                ..Evidence::default()
            };
        }
    };
    let files = traced
        .files
        .iter()
        .zip(&traced.lost_exact)
        .map(|((path, added), &touched)| FileEvidence {
            path,
            added: *added,
            lost_before_landing: 0,
            touched: vec![(end, touched)],
            numbers: Vec::new(),
        });
    let mut on_branches = FxHashMap::default();
    let lost = traced.lost.iter().filter_map(|line| {
        let gone_in = history.find(line.gone_in)?;
        let mut site = site_of(replayed, gone_in, &line.path, line.line);
        if history.nodes[gone_in].commit.is_merge {
            let sites = on_branches
                .entry((gone_in, &line.path))
                .or_insert_with(|| branch_sites(history, replayed, gone_in, &line.path));
            site = sites.get(&fingerprint(line.hash)).copied();
        }
        let remover = site.map_or(gone_in, |site| site.node as usize);
        Some(LostLine {
            file: line.file as usize,
            number: None,
            remover,
            at: history.nodes[remover].commit.date.clamp(start, end),
            site,
        })
    });
    Evidence {
        files: files.collect(),
        lost: lost.collect(),
        unknown: None,
        followed_until: Some(end),
    }
}

fn site_of(replayed: &Replayed, node: NodeIndex, path: &BString, line: u32) -> Option<Site> {
    let (file, change) = replayed.changes[node]
        .net
        .files
        .iter()
        .enumerate()
        .find(|(_, file)| file.old_path() == path)?;
    let index = change
        .removed
        .binary_search_by_key(&line, |removed| removed.line)
        .ok()?;
    Some(Site {
        node: node as u32,
        file: file as u32,
        index: index as u32,
    })
}

/// What the commits that land with a merge, and before it, removed from one file.
fn branch_sites(
    history: &History,
    replayed: &Replayed,
    merge: NodeIndex,
    path: &BString,
) -> FxHashMap<Fingerprint, Site> {
    let first = *history.brought_in_by(history.nodes[merge].landing).start();
    let sites = Site::all(history, &replayed.changes, first..merge)
        .filter(|(file, ..)| file.old_path() == path);
    sites
        .map(|(_, removed, site)| (removed.fingerprint, site))
        .collect()
}
