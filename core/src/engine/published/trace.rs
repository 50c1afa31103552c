//! Follows many commits, taking from the cache what it has.

use std::ops::Range;

use rayon::prelude::*;

use super::edges::Edges;
use super::graph::WindowGraph;
use super::tracks::Tracks;
use super::walk::{Traced, Tracer};
use crate::engine::history::{History, NodeIndex};
use crate::model::Progress;
use crate::repo::cache::{Cache, Key};
use crate::repo::project::Project;

/// What is left to do for one commit.
enum TracePlan {
    Settled(Result<Traced, String>),
    Follow { node: NodeIndex, end: NodeIndex },
}

/// Follows each of `commits` through its window. An error says why that one cannot be measured.
pub(super) fn trace(
    project: &Project,
    history: &History,
    commits: &[NodeIndex],
    progress: &Progress,
) -> Vec<Result<Traced, String>> {
    let cache = &project.cache;
    let graph = WindowGraph::of(history);
    let windows = graph.windows(project.window);
    let plans: Vec<_> = commits
        .par_iter()
        .map(|&node| plan(history, cache, node, graph.end_of(windows[node])))
        .collect();
    let needed = needed_nodes(&plans);
    let edges = Edges::new(&project.repo, history, needed.clone(), progress);
    let tracks = Tracks::new(&graph, &edges, needed);
    let tracer = Tracer {
        graph: &graph,
        edges: &edges,
        tracks: &tracks,
    };
    plans
        .into_par_iter()
        .map(|plan| match plan {
            TracePlan::Settled(outcome) => outcome,
            TracePlan::Follow { node, end } => {
                let traced = tracer.follow(node, end).map_err(|why| why.to_string())?;
                if edges.is_complete() {
                    cache.put(key(history, node, end), &traced);
                }
                Ok(traced)
            }
        })
        .collect()
}

fn plan(history: &History, cache: &Cache, node: NodeIndex, end: Option<NodeIndex>) -> TracePlan {
    let Some(end) = end else {
        let why = "no later commit descends from it inside the window";
        return TracePlan::Settled(Err(why.to_owned()));
    };
    if history.nodes[node].is_cut {
        return TracePlan::Settled(Err("the shallow clone lacks its parent".to_owned()));
    }
    match cache.get(key(history, node, end)) {
        Some(traced) => TracePlan::Settled(Ok(traced)),
        None => TracePlan::Follow { node, end },
    }
}

fn key(history: &History, node: NodeIndex, end: NodeIndex) -> Key {
    let nodes = &history.nodes;
    Key::of(&("published", nodes[node].commit.id, nodes[end].commit.id))
}

/// The stretch of history that the plans' walks stay inside.
fn needed_nodes(plans: &[TracePlan]) -> Range<NodeIndex> {
    let walks = plans.iter().filter_map(|plan| match *plan {
        TracePlan::Settled(_) => None,
        TracePlan::Follow { node, end } => Some(node..end + 1),
    });
    walks
        .reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
        .unwrap_or_default()
}
