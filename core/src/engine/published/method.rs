//! The published preset, as the pipeline sees it.

use rustc_hash::FxHashMap;

use super::graph::newest_first;
use super::removers::Removers;
use super::rules;
use super::trace::trace;
use super::walk::Traced;
use crate::engine::evidence::{Evidence, FileEvidence, LostLine};
use crate::engine::history::{History, Node, NodeIndex};
use crate::engine::method::{Followed, Ground, Method};
use crate::model::{AuthorKey, Credit, Time};
use crate::repo::config::FixWords;
use crate::repo::git::Commit;
use crate::repo::project::Project;

/// Follows added lines from their commit's own date, as `git blame --reverse` does.
pub(crate) struct Published;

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
            models: if role.is_agent() {
                standard.models
            } else {
                Vec::new()
            },
            automated: standard.automated,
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
        let project = ground.project;
        let history = ground.history;
        let mut old = nodes.to_vec();
        old.retain(|&node| {
            history.nodes[node].commit.date.plus_days(project.window) <= history.as_of
        });
        let traces = trace(project, history, &old, ground.progress);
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
        let start = self.ground.history.nodes[node].commit.date;
        match self.by_node.get(&node) {
            Some(Ok(traced)) => self.evidence_from(traced, start),
            Some(Err(why)) => Evidence {
                unknown: Some((start, why.clone())),
                ..Evidence::default()
            },
            None => Evidence {
                followed_until: Some(start),
                ..Evidence::default()
            },
        }
    }
}

impl Traces<'_> {
    fn evidence_from<'t>(&self, traced: &'t Traced, start: Time) -> Evidence<'t> {
        let history = self.ground.history;
        let end = start.plus_days(self.ground.project.window);
        let mut evidence = Evidence {
            followed_until: Some(end),
            ..Evidence::default()
        };
        for ((path, added), &touched) in traced.files.iter().zip(&traced.lost_exact) {
            evidence.files.push(FileEvidence {
                path,
                added: *added,
                lost_before_landing: 0,
                touched: vec![(end, touched)],
                numbers: Vec::new(),
            });
        }
        let mut removers = Removers::new(history, self.ground.replayed);
        for line in &traced.lost {
            let Some(gone_in) = history.find(line.gone_in) else {
                continue;
            };
            let site = removers.site_of(line, gone_in);
            let remover = site.map_or(gone_in, |site| site.node as usize);
            evidence.lost.push(LostLine {
                file: line.file as usize,
                number: None,
                remover,
                at: history.nodes[remover].commit.date.clamp(start, end),
                site,
            });
        }
        evidence
    }
}
