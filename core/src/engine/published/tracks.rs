//! Skips the commits that leave a file alone.
//!
//! Lines pass from a commit to its first child, unless that child changes their file. A *track* is
//! a chain of such steps, and knows at which of them each path changes.

use std::ops::Range;

use bstr::BString;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::edges::{EDGES_PER_TASK, Edges};
use super::graph::{Ancestry, Child, WindowGraph};
use crate::engine::history::NodeIndex;

pub(super) struct Tracks<'a> {
    tracks: Vec<Track<'a>>,
    /// By node: a position in `tracks`.
    track_of: Vec<usize>,
}

/// Each list is in ascending order.
#[derive(Default)]
struct Track<'a> {
    nodes: Vec<NodeIndex>,
    /// For a path, the nodes whose step changes it.
    changes: FxHashMap<&'a BString, Vec<NodeIndex>>,
    /// The nodes whose step cannot be read.
    unreadable: Vec<NodeIndex>,
}

/// From a node to its first child.
#[derive(Clone, Copy)]
struct FirstStep {
    parent: NodeIndex,
    child: Child,
}

impl<'a> Tracks<'a> {
    /// Lays tracks through the `needed` nodes.
    pub fn new(graph: &WindowGraph<'_>, edges: &'a Edges<'_>, needed: Range<NodeIndex>) -> Self {
        let arrivals = busiest_arrivals(graph, needed.clone());
        let read: Vec<_> = arrivals[needed.clone()]
            .par_iter()
            .with_min_len(EDGES_PER_TASK)
            .map(|step| step.map(|step| (step.parent, edges.edge(step.child))))
            .collect();
        let mut tracks: Vec<Track<'a>> = Vec::new();
        let mut track_of = vec![0; needed.end];
        for (node, arrival) in needed.zip(read) {
            track_of[node] = match arrival {
                Some((parent, _)) => track_of[parent],
                None => {
                    tracks.push(Track::default());
                    tracks.len() - 1
                }
            };
            let track = &mut tracks[track_of[node]];
            track.nodes.push(node);
            match arrival {
                Some((parent, Ok(edge))) => {
                    for path in edge.old_paths() {
                        track.changes.entry(path).or_default().push(parent);
                    }
                }
                Some((parent, Err(_))) => track.unreadable.push(parent),
                None => {}
            }
        }
        Self { tracks, track_of }
    }

    /// The last node of its track that `path` gets to unchanged from `node`, within `ancestry`.
    pub fn skip(&self, node: NodeIndex, path: &BString, ancestry: &Ancestry) -> NodeIndex {
        let track = &self.tracks[self.track_of[node]];
        let ahead = from(&track.nodes, node);
        let inside = &ahead[..ahead.partition_point(|&later| ancestry.contains(later))];
        let changes = track.changes.get(path).map_or(&[][..], Vec::as_slice);
        let stops = [
            inside.last(),
            from(changes, node).first(),
            from(&track.unreadable, node).first(),
        ];
        stops.into_iter().flatten().copied().min().unwrap_or(node)
    }
}

fn from(nodes: &[NodeIndex], first: NodeIndex) -> &[NodeIndex] {
    &nodes[nodes.partition_point(|&node| node < first)..]
}

/// By node, the step that its track arrives by.
///
/// Where steps join, the track goes on from the one with most nodes behind it. A walk then changes
/// tracks only a logarithmic number of times.
fn busiest_arrivals(graph: &WindowGraph<'_>, needed: Range<NodeIndex>) -> Vec<Option<FirstStep>> {
    let mut arrivals: Vec<Option<FirstStep>> = vec![None; needed.end];
    let mut behind = vec![1usize; needed.end];
    for parent in needed.clone() {
        let first_child = graph.children[parent].first();
        let Some(&child) = first_child.filter(|child| child.node < needed.end) else {
            continue;
        };
        behind[child.node] += behind[parent];
        if arrivals[child.node].is_none_or(|rival| behind[rival.parent] < behind[parent]) {
            arrivals[child.node] = Some(FirstStep { parent, child });
        }
    }
    arrivals
}
