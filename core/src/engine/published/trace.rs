//! Follows one commit's lines from child to child until they reach the window's end or no child has them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use bstr::BString;
use gix_imara_diff::{Diff, Token};
use rustc_hash::FxHashMap;

use super::edges::{Edge, Edges, FileDiff, Line};
use super::{Graph, LostLine, Traced, rules};
use crate::engine::diff::{self, Hunk};
use crate::engine::history::NodeIndex;
use crate::repo::git::Unreadable;

/// Blame accepts a look-alike with at least this many letters and digits.
const WITHIN_FILE: u32 = 20;
const ACROSS_FILES: u32 = 40;

/// Lines of the commit that still stand together.
#[derive(Clone, Copy)]
struct Block {
    /// A position in [`Traced::files`].
    file: u32,
    start: u32,
    length: u32,
}

impl Block {
    fn end(self) -> u32 {
        self.start + self.length
    }

    fn part(self, start: u32, end: u32) -> Option<Self> {
        (start < end).then(|| Self {
            start,
            length: end - start,
            ..self
        })
    }
}

pub(super) fn follow(
    graph: &Graph<'_>,
    edges: &Edges<'_>,
    node: NodeIndex,
    end: NodeIndex,
) -> Result<Traced, String> {
    if graph.history.nodes[node].is_cut {
        return Err("the shallow clone lacks its parent".to_owned());
    }
    let measure = || {
        let edge = edges.edge(node, 0)?;
        let mut files = Vec::new();
        for (position, pair) in edge.pairs.iter().enumerate() {
            let added = &edges.diff(edge, position)?.added;
            files.extend((!added.is_empty()).then(|| {
                (
                    pair.path(),
                    added.iter().map(|lines| lines.len() as u32).sum::<u32>(),
                    added,
                )
            }));
        }
        files.sort_by_key(|&(path, count, _)| (Reverse(count), path));
        files.truncate(rules::LARGEST_FILES);
        let blocks = files.iter().zip(0..).map(|(&(path, _, added), file)| {
            (
                path,
                added
                    .iter()
                    .map(|lines| Block {
                        file,
                        start: lines.start,
                        length: lines.len() as u32,
                    })
                    .collect(),
            )
        });
        let start: Vec<_> = blocks.collect();

        let mut leads_to_end = vec![false; end + 1];
        leads_to_end[end] = true;
        for later in (node..=end).rev() {
            if leads_to_end[later] {
                graph.history.nodes[later]
                    .parents
                    .iter()
                    .flatten()
                    .for_each(|&parent| leads_to_end[parent] = true);
            }
        }
        let mut traced = Traced {
            files: files
                .iter()
                .map(|&(path, count, _)| (path.clone(), count))
                .collect(),
            lost_exact: vec![0; files.len()],
            lost: Vec::new(),
        };
        for forgives in [false, true] {
            let waiting = BTreeMap::from([(node, start.clone())]);
            Walk {
                graph,
                edges,
                leads_to_end: &leads_to_end,
                forgives,
                waiting,
                traced: &mut traced,
            }
            .run(end)?;
        }
        Ok(traced)
    };
    measure().map_err(|why: Unreadable| why.to_string())
}

struct Walk<'a, 't> {
    graph: &'a Graph<'a>,
    edges: &'a Edges<'a>,
    leads_to_end: &'t [bool],
    /// Whether this is `git blame -w -M -C`.
    forgives: bool,
    waiting: BTreeMap<NodeIndex, Vec<(&'a BString, Vec<Block>)>>,
    traced: &'t mut Traced,
}

/// How one child changes the file at hand.
struct Step<'a> {
    child: NodeIndex,
    edge: &'a Edge,
    position: usize,
    diff: &'a FileDiff,
}

impl<'a> Walk<'a, '_> {
    fn run(mut self, end: NodeIndex) -> Result<(), Unreadable> {
        let mut children = Vec::new();
        while let Some((node, mut files)) =
            self.waiting.pop_first().filter(|&(node, _)| node != end)
        {
            children.clear();
            for &(child, seat) in &self.graph.children[node] {
                if self.leads_to_end.get(child) == Some(&true) {
                    children.push((child, self.edges.edge(child, seat)?));
                }
            }
            // Most steps leave all of the commit's files alone, and the first child that does so takes them.
            let Some(&(first, edge)) = children.first() else {
                continue;
            };
            let changed: Vec<_> = files
                .extract_if(.., |(path, _)| edge.find(path).is_some())
                .collect();
            if !files.is_empty() {
                let arrived = self.waiting.entry(first).or_default();
                files.append(arrived);
                *arrived = files;
            }
            for (path, blocks) in changed {
                self.pass(&children, path, blocks)?;
            }
        }
        Ok(())
    }

    fn send(&mut self, child: NodeIndex, path: &'a BString, blocks: Vec<Block>) {
        if !blocks.is_empty() {
            self.waiting.entry(child).or_default().push((path, blocks));
        }
    }

    fn pass(
        &mut self,
        children: &[(NodeIndex, &'a Edge)],
        path: &'a BString,
        mut blocks: Vec<Block>,
    ) -> Result<(), Unreadable> {
        let mut steps = Vec::new();
        for &(child, edge) in children {
            let Some(position) = edge.find(path) else {
                self.send(child, path, blocks);
                return Ok(());
            };
            steps.push(Step {
                child,
                edge,
                position,
                diff: self.edges.diff(edge, position)?,
            });
        }
        for step in &steps {
            let kept;
            (kept, blocks) = split(
                &blocks,
                if self.forgives {
                    &step.diff.loose
                } else {
                    &step.diff.exact
                },
            );
            self.send(step.child, step.edge.pairs[step.position].path(), kept);
        }
        if !self.forgives {
            blocks
                .iter()
                .for_each(|block| self.traced.lost_exact[block.file as usize] += block.length);
            return Ok(());
        }
        for step in &steps {
            blocks = self.find_refuge(step, blocks, WITHIN_FILE, &[step.position])?;
        }
        for step in &steps {
            let others: Vec<_> = (0..step.edge.pairs.len())
                .filter(|&other| other != step.position)
                .collect();
            blocks = self.find_refuge(step, blocks, ACROSS_FILES, &others)?;
        }
        let is_merge = |step: &&Step<'_>| self.graph.history.nodes[step.child].commit.is_merge;
        if let Some(step) = steps.iter().min_by_key(is_merge) {
            let gone_in = self.graph.history.nodes[step.child].commit.id;
            for block in blocks {
                let lines = removed_lines(step.diff, block).iter();
                let file = block.file;
                self.traced
                    .lost
                    .extend(lines.map(|&(line, facts, _)| LostLine {
                        file,
                        gone_in,
                        path: path.clone(),
                        line,
                        hash: facts.hash,
                    }));
            }
        }
        Ok(())
    }

    /// Sends on the parts of `blocks` that have a look-alike in one of the child's `targets`, and returns the rest.
    fn find_refuge(
        &mut self,
        step: &Step<'a>,
        mut blocks: Vec<Block>,
        least: u32,
        targets: &[usize],
    ) -> Result<Vec<Block>, Unreadable> {
        let mut stranded = Vec::new();
        while let Some(block) = blocks.pop() {
            let lines = removed_lines(step.diff, block);
            let mut best: Option<(Refuge, &'a BString)> = None;
            for &target in targets
                .iter()
                .filter(|_| heaviest_run(lines, |_| true) >= least)
            {
                let (Some(new), Ok(diff)) = (
                    &step.edge.pairs[target].new,
                    self.edges.diff(step.edge, target),
                ) else {
                    continue;
                };
                let may_be_there = |&(_, line, is_still_here): &(u32, Line, bool)| {
                    if target == step.position {
                        is_still_here
                    } else {
                        diff.may_hold.contains(&line.hash)
                    }
                };
                if heaviest_run(lines, may_be_there) >= least
                    && let Some(found) = best_refuge(lines, &self.edges.lines(new.blob)?)
                    && found.weight >= best.map_or(least, |(best, _)| best.weight)
                {
                    best = Some((found, &new.path));
                }
            }
            let Some((
                Refuge {
                    offset,
                    start,
                    length,
                    ..
                },
                path,
            )) = best
            else {
                stranded.push(block);
                continue;
            };
            self.send(
                step.child,
                path,
                vec![Block {
                    start,
                    length,
                    ..block
                }],
            );
            blocks.extend(block.part(block.start, block.start + offset));
            blocks.extend(block.part(block.start + offset + length, block.end()));
        }
        Ok(stranded)
    }
}

/// The parts of `blocks` that a diff keeps, at their new places, and the parts that it removes.
fn split(blocks: &[Block], hunks: &[Hunk]) -> (Vec<Block>, Vec<Block>) {
    let (mut kept, mut removed) = (Vec::new(), Vec::new());
    for &block in blocks {
        let mut next = hunks.partition_point(|hunk| hunk.old.end <= block.start);
        let mut at = block.start;
        while at < block.end() {
            let hunk = hunks.get(next);
            let (old_end, new_end) = next
                .checked_sub(1)
                .map_or((0, 0), |last| (hunks[last].old.end, hunks[last].new.end));
            let until = hunk.map_or(block.end(), |hunk| hunk.old.start.clamp(at, block.end()));
            kept.extend(block.part(at, until).map(|part| Block {
                start: at - old_end + new_end,
                ..part
            }));
            at = hunk.map_or(until, |hunk| hunk.old.end.min(block.end()));
            removed.extend(block.part(until, at));
            next += 1;
        }
    }
    (kept, removed)
}

fn removed_lines(diff: &FileDiff, block: Block) -> &[(u32, Line, bool)] {
    let position = |line| diff.removed.partition_point(|&(number, ..)| number < line);
    &diff.removed[position(block.start)..position(block.end())]
}

fn heaviest_run(lines: &[(u32, Line, bool)], counts: impl Fn(&(u32, Line, bool)) -> bool) -> u32 {
    lines
        .split(|line| !counts(line))
        .map(|run| run.iter().map(|(_, line, _)| line.weight).sum())
        .max()
        .unwrap_or(0)
}

#[derive(Clone, Copy)]
struct Refuge {
    /// Where the matching lines begin in the block, and in the target.
    offset: u32,
    start: u32,
    length: u32,
    weight: u32,
}

/// The heaviest stretch that a diff of the whole `target` against the block leaves unchanged.
fn best_refuge(block: &[(u32, Line, bool)], target: &[Line]) -> Option<Refuge> {
    let (mut known, mut indents) = (
        FxHashMap::default(),
        Vec::with_capacity(block.len() + target.len()),
    );
    let mut fresh = |line: &Line| {
        indents.push(line.indent);
        Token(indents.len() as u32 - 1)
    };
    let ours: Vec<_> = block
        .iter()
        .map(|(_, line, _)| *known.entry(line.hash).or_insert_with(|| fresh(line)))
        .collect();
    let theirs: Vec<_> = target
        .iter()
        .map(|line| {
            known
                .get(&line.hash)
                .copied()
                .unwrap_or_else(|| fresh(line))
        })
        .collect();
    let hunks = diff::hunks(&mut Diff::default(), &theirs, &ours, &indents);
    let stretches = diff::unchanged(&hunks, theirs.len() as u32).map(|(start, offset, length)| {
        let weight = block[offset as usize..][..length as usize]
            .iter()
            .map(|(_, line, _)| line.weight)
            .sum();
        Refuge {
            offset,
            start,
            length,
            weight,
        }
    });
    stretches.max_by_key(|refuge| refuge.weight)
}
