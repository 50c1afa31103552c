//! Follows one commit's lines from child to child, until they reach the window's end or no child
//! has them.

use std::cmp::Reverse;
use std::ops::Range;

use bstr::BString;
use serde::{Deserialize, Serialize};

use super::blame_diff::{BlameDiff, DroppedLine};
use super::edges::{Edge, Edges};
use super::graph::{Ancestry, Child, WindowGraph};
use super::refuge::{self, Refuge};
use super::rules;
use super::tracks::Tracks;
use crate::engine::diff::Hunk;
use crate::engine::history::NodeIndex;
use crate::model::ObjectId;
use crate::repo::git::Unreadable;

/// Blame accepts a look-alike with at least this many letters and digits.
const WITHIN_FILE: u32 = 20;
const ACROSS_FILES: u32 = 40;

/// What became of one commit's lines by the end of its window.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Traced {
    /// Its largest files, with the lines added to each.
    pub files: Vec<(BString, u32)>,
    /// By file.
    pub lost_exact: Vec<u32>,
    pub lost: Vec<StrandedLine>,
}

/// A line that no child of some commit has.
#[derive(Serialize, Deserialize)]
pub(crate) struct StrandedLine {
    /// A position in [`Traced::files`].
    pub file: u32,
    /// The commit after the last one that had the line.
    pub gone_in: ObjectId,
    /// Where the line last stood.
    pub path: BString,
    pub line: u32,
    pub hash: u64,
}

/// What every commit's walk goes through.
#[derive(Clone, Copy)]
pub(super) struct Tracer<'a> {
    pub graph: &'a WindowGraph<'a>,
    pub edges: &'a Edges<'a>,
    pub tracks: &'a Tracks<'a>,
}

/// The lines that a commit adds to one file.
struct AddedFile<'a> {
    path: &'a BString,
    count: u32,
    lines: &'a [Range<u32>],
}

impl<'a> Tracer<'a> {
    /// Follows the lines of `node` to its descendant `end`.
    pub fn follow(self, node: NodeIndex, end: NodeIndex) -> Result<Traced, Unreadable> {
        let files = self.largest_files(node)?;
        let ancestry = self.graph.ancestry(node, end);
        let mut traced = Traced {
            files: files
                .iter()
                .map(|file| (file.path.clone(), file.count))
                .collect(),
            lost_exact: vec![0; files.len()],
            lost: Vec::new(),
        };
        for forgives in [false, true] {
            for (file, position) in files.iter().zip(0..) {
                let start = Parcel {
                    node,
                    path: file.path,
                    blocks: file.lines.to_vec(),
                };
                let walk = Walk {
                    tracer: self,
                    ancestry: &ancestry,
                    forgives,
                    file: position,
                    waiting: vec![start],
                    traced: &mut traced,
                };
                walk.run()?;
            }
        }
        Ok(traced)
    }

    fn largest_files(self, node: NodeIndex) -> Result<Vec<AddedFile<'a>>, Unreadable> {
        let edge = self.edges.edge(Child { node, seat: 0 })?;
        let mut files = Vec::new();
        for (position, pair) in edge.pairs.iter().enumerate() {
            let lines = &self.edges.diff(edge, position)?.added;
            if !lines.is_empty() {
                files.push(AddedFile {
                    path: pair.path(),
                    count: lines.iter().map(|lines| lines.len() as u32).sum(),
                    lines,
                });
            }
        }
        files.sort_by_key(|file| (Reverse(file.count), file.path));
        files.truncate(rules::LARGEST_FILES);
        Ok(files)
    }
}

/// Lines of the commit that still stand together.
type Block = Range<u32>;

/// Blocks that have got as far as one file of one commit.
struct Parcel<'a> {
    node: NodeIndex,
    path: &'a BString,
    blocks: Vec<Block>,
}

/// How one child changes the file at hand.
struct Crossing<'a> {
    child: NodeIndex,
    edge: &'a Edge,
    position: usize,
    diff: &'a BlameDiff,
}

/// Where blame looks for dropped lines.
#[derive(Clone, Copy)]
enum Search {
    WithinFile,
    AcrossFiles,
}

/// The way of the lines that the commit added to one file.
struct Walk<'a, 't> {
    tracer: Tracer<'a>,
    /// Of the window's end.
    ancestry: &'t Ancestry,
    /// Whether this is `git blame -w -M -C`.
    forgives: bool,
    /// A position in [`Traced::files`].
    file: u32,
    waiting: Vec<Parcel<'a>>,
    traced: &'t mut Traced,
}

impl<'a> Walk<'a, '_> {
    fn run(mut self) -> Result<(), Unreadable> {
        while let Some(mut parcel) = self.waiting.pop() {
            parcel.node = self
                .tracer
                .tracks
                .skip(parcel.node, parcel.path, self.ancestry);
            self.hand_down(parcel)?;
        }
        Ok(())
    }

    fn send(&mut self, node: NodeIndex, path: &'a BString, blocks: Vec<Block>) {
        if !blocks.is_empty() {
            self.waiting.push(Parcel { node, path, blocks });
        }
    }

    /// Gives the blocks to the first child that leaves their file alone, if there is one.
    fn hand_down(&mut self, parcel: Parcel<'a>) -> Result<(), Unreadable> {
        let Tracer { graph, edges, .. } = self.tracer;
        let mut crossings = Vec::new();
        for &child in &graph.children[parcel.node] {
            if !self.ancestry.contains(child.node) {
                continue;
            }
            let edge = edges.edge(child)?;
            let Some(position) = edge.find(parcel.path) else {
                self.send(child.node, parcel.path, parcel.blocks);
                return Ok(());
            };
            crossings.push(Crossing {
                child: child.node,
                edge,
                position,
                diff: edges.diff(edge, position)?,
            });
        }
        // Only the window's end has no child that leads there.
        if crossings.is_empty() {
            return Ok(());
        }
        self.share_out(parcel, &crossings)
    }

    /// Gives each child the lines that it still has, and records the rest as lost.
    fn share_out(
        &mut self,
        parcel: Parcel<'a>,
        crossings: &[Crossing<'a>],
    ) -> Result<(), Unreadable> {
        let mut blocks = parcel.blocks;
        for crossing in crossings {
            let diff = crossing.diff;
            let parts = split(
                &blocks,
                if self.forgives {
                    &diff.loose
                } else {
                    &diff.exact
                },
            );
            self.send(
                crossing.child,
                crossing.edge.pairs[crossing.position].path(),
                parts.kept,
            );
            blocks = parts.dropped;
        }
        if !self.forgives {
            let count: usize = blocks.iter().map(Block::len).sum();
            self.traced.lost_exact[self.file as usize] += count as u32;
            return Ok(());
        }
        for search in [Search::WithinFile, Search::AcrossFiles] {
            for crossing in crossings {
                blocks = self.send_to_refuges(crossing, blocks, search)?;
            }
        }
        self.record_lost(parcel.path, blocks, crossings);
        Ok(())
    }

    /// Charges the blocks to the first child that is no merge, or else to the first.
    fn record_lost(&mut self, path: &BString, blocks: Vec<Block>, crossings: &[Crossing<'a>]) {
        let nodes = &self.tracer.graph.history.nodes;
        let Some(crossing) = crossings
            .iter()
            .min_by_key(|crossing| nodes[crossing.child].commit.is_merge)
        else {
            return;
        };
        for dropped in blocks
            .into_iter()
            .flat_map(|block| crossing.diff.dropped_among(block))
        {
            self.traced.lost.push(StrandedLine {
                file: self.file,
                gone_in: nodes[crossing.child].commit.id,
                path: path.clone(),
                line: dropped.number,
                hash: dropped.line.hash,
            });
        }
    }

    /// Sends on the parts of `blocks` that have a look-alike in the child, and returns the rest.
    fn send_to_refuges(
        &mut self,
        crossing: &Crossing<'a>,
        mut blocks: Vec<Block>,
        search: Search,
    ) -> Result<Vec<Block>, Unreadable> {
        let mut stranded = Vec::new();
        while let Some(block) = blocks.pop() {
            let lines = crossing.diff.dropped_among(block.clone());
            let Some((refuge, path)) = self.best_refuge(crossing, lines, search)? else {
                stranded.push(block);
                continue;
            };
            let found = refuge.start..refuge.start + refuge.length;
            self.send(crossing.child, path, vec![found]);
            let first_found = block.start + refuge.offset;
            let rest = [
                block.start..first_found,
                first_found + refuge.length..block.end,
            ];
            blocks.extend(rest.into_iter().filter(|part| !part.is_empty()));
        }
        Ok(stranded)
    }

    /// The heaviest refuge for `lines` in the files that the child changes, with its file's path.
    fn best_refuge(
        &self,
        crossing: &Crossing<'a>,
        lines: &[DroppedLine],
        search: Search,
    ) -> Result<Option<(Refuge, &'a BString)>, Unreadable> {
        let edges = self.tracer.edges;
        let own = crossing.position;
        let (least, targets, excluded) = match search {
            Search::WithinFile => (WITHIN_FILE, own..own + 1, None),
            Search::AcrossFiles => (ACROSS_FILES, 0..crossing.edge.pairs.len(), Some(own)),
        };
        let mut best: Option<(Refuge, &'a BString)> = None;
        if refuge::weight(lines) < least {
            return Ok(best);
        }
        for target in targets.filter(|&target| Some(target) != excluded) {
            let diff = edges.diff(crossing.edge, target);
            let (Some(new), Ok(diff)) = (&crossing.edge.pairs[target].new, diff) else {
                continue;
            };
            let at_most = refuge::heaviest_run(lines, |dropped| match search {
                Search::WithinFile => dropped.has_look_alike,
                Search::AcrossFiles => diff.may_hold.contains(&dropped.line.hash),
            });
            if at_most >= least
                && let Some(found) = refuge::best(lines, &edges.lines(new.blob)?)
                && found.weight >= best.map_or(least, |(best, _)| best.weight)
            {
                best = Some((found, &new.path));
            }
        }
        Ok(best)
    }
}

/// What a diff makes of some blocks.
#[derive(Default)]
struct Parts {
    /// At their new places.
    kept: Vec<Block>,
    dropped: Vec<Block>,
}

fn split(blocks: &[Block], hunks: &[Hunk]) -> Parts {
    let mut parts = Parts::default();
    for block in blocks {
        let mut next = hunks.partition_point(|hunk| hunk.old.end <= block.start);
        let mut at = block.start;
        while at < block.end {
            let hunk = hunks.get(next);
            let until = hunk.map_or(block.end, |hunk| hunk.old.start.clamp(at, block.end));
            if at < until {
                let last = hunks[..next].last();
                let start = last.map_or(at, |last| at - last.old.end + last.new.end);
                parts.kept.push(start..start + (until - at));
            }
            at = hunk.map_or(until, |hunk| hunk.old.end.min(block.end));
            if until < at {
                parts.dropped.push(until..at);
            }
            next += 1;
        }
    }
    parts
}
