//! Code that moved and was lightly adapted, or whose copies were gathered in one place.
//!
//! A removed line's *target* is a line like it that the change adds somewhere else. Any code has
//! lines like any other, so only a run of lines whose targets stand together has moved.

use rustc_hash::FxHashMap;

use super::bag::Bag;
use super::places::{ChangedLine, Places};
use super::successors::LIGHT_EDIT;
use super::tokens::{Renames, tokens, word_pairs};

/// Among more removed lines than this, none is sought.
const MOST_SOURCES: usize = 200_000;
/// A run has at least this many lines, with more letters and digits than this.
const RUN_LINES: usize = 3;
const RUN_WEIGHT: u32 = 40;
/// A run goes on past this many lines that were dropped or put in.
const GAP: usize = 2;
/// Beside a line that moved, sharing this much is enough.
const BESIDE_A_MOVE: f32 = 0.5;
/// A line that was wrapped anew on the way has this much of its tokens in two lines.
const REWRAPPED: f32 = 0.85;

/// What is known of the lines before this search.
pub(super) struct Unexplained<'s> {
    /// By old line.
    pub is_source: Vec<bool>,
    /// By new line: whether it is no edit of a line in its own place.
    pub is_free: Vec<bool>,
    pub renames: &'s Renames,
}

/// An old line that moved, and where to.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub line: usize,
    pub target: usize,
}

/// Finds the sources that moved. With `lone_weight`, one that weighs more and kept its tokens may
/// move alone.
pub(super) fn moved(
    places: &Places<'_>,
    lines: &Unexplained<'_>,
    lone_weight: Option<u32>,
) -> Vec<Link> {
    let sources = match lone_weight {
        Some(_) => chosen(&lines.is_source).collect(),
        None => sources_in_blocks(places, lines),
    };
    if sources.is_empty() || sources.len() > MOST_SOURCES || !lines.is_free.contains(&true) {
        return Vec::new();
    }
    let mut search = Search::new(places, lines, &sources);
    for &line in &sources {
        search.targets[line] = search
            .follow(line, Side::Before)
            .or_else(|| search.look_up(line));
    }
    for &line in sources.iter().rev() {
        if let Some(target) = search.follow_again(line) {
            search.targets[line] = Some(target);
        }
    }
    let links: Vec<_> = (0..places.old.len())
        .filter_map(|line| search.link(line))
        .collect();
    let mut moved = Vec::new();
    for run in links.chunk_by(|&a, &b| continues(places, a, b)) {
        let is_block = is_block(places, run);
        for &link in run.iter().filter(|link| lines.is_source[link.line]) {
            let is_heavy = lone_weight.is_some_and(|least| places.old[link.line].weight > least);
            if is_block || (is_heavy && search.is_copy(link)) {
                moved.push(link);
            }
        }
    }
    moved
}

/// The sources with enough others or moved lines beside them. Most changes have none, and their
/// added lines need not be read.
fn sources_in_blocks(places: &Places<'_>, lines: &Unexplained<'_>) -> Vec<usize> {
    let old = &places.old;
    let gone: Vec<_> = (0..old.len())
        .filter(|&line| lines.is_source[line] || old[line].partner.is_some())
        .collect();
    gone.chunk_by(|&a, &b| are_close(old, a, b))
        .filter(|run| run.len() >= RUN_LINES)
        .flatten()
        .copied()
        .filter(|&line| lines.is_source[line])
        .collect()
}

fn continues(places: &Places<'_>, first: Link, second: Link) -> bool {
    are_close(&places.old, first.line, second.line)
        && are_close(&places.new, first.target, second.target)
}

/// Whether the line at `second` is the one at `first`, or comes soon after it.
fn are_close(lines: &[ChangedLine<'_>], first: usize, second: usize) -> bool {
    // Blank and unchanged lines between them take room too.
    const MOST_APART: u32 = 4 * GAP as u32;
    (first..=first + GAP + 1).contains(&second)
        && lines[first].file == lines[second].file
        && lines[second].number - lines[first].number <= MOST_APART
}

fn is_block(places: &Places<'_>, run: &[Link]) -> bool {
    let weights = run.iter().map(|link| places.old[link.line].weight);
    let targets = run[run.len() - 1].target - run[0].target + 1;
    weights
        .clone()
        .filter(|&weight| weight > 0)
        .count()
        .min(targets)
        >= RUN_LINES
        && weights.fold(0, u32::saturating_add) > RUN_WEIGHT
}

/// The added lines that have some pair of words.
#[derive(Clone, Copy, Default)]
struct Sightings {
    count: u32,
    first: u32,
    last: u32,
}

#[derive(Clone, Copy)]
enum Side {
    Before,
    After,
}

struct Search<'s, 'a> {
    places: &'s Places<'a>,
    lines: &'s Unexplained<'s>,
    /// By old line.
    targets: Vec<Option<usize>>,
    /// By the hash of a pair of words that some source has.
    sightings: FxHashMap<u32, Sightings>,
    /// By new line, once asked for.
    bags: FxHashMap<usize, Bag>,
    pairs: Vec<u32>,
}

impl<'s, 'a> Search<'s, 'a> {
    fn new(places: &'s Places<'a>, lines: &'s Unexplained<'s>, sources: &[usize]) -> Self {
        let mut sightings: FxHashMap<u32, Sightings> = FxHashMap::default();
        sightings.reserve(2 * sources.len());
        let mut pairs = Vec::new();
        for &line in sources {
            word_pairs(places.old[line].text, &mut pairs);
            sightings.extend(pairs.iter().map(|&pair| (pair, Sightings::default())));
        }
        for line in chosen(&lines.is_free) {
            word_pairs(places.new[line].text, &mut pairs);
            for pair in &pairs {
                if let Some(seen) = sightings.get_mut(pair) {
                    seen.first = if seen.count == 0 {
                        line as u32
                    } else {
                        seen.first
                    };
                    seen.last = line as u32;
                    seen.count += 1;
                }
            }
        }
        let partners = places.old.iter().map(|line| line.partner);
        Self {
            places,
            lines,
            targets: partners.map(|partner| Some(partner? as usize)).collect(),
            sightings,
            bags: FxHashMap::default(),
            pairs,
        }
    }

    fn link(&self, line: usize) -> Option<Link> {
        let target = (*self.targets.get(line)?)?;
        Some(Link { line, target })
    }

    /// The nearest line on one side that has a target.
    fn neighbour(&self, line: usize, side: Side) -> Option<Link> {
        (1..=GAP + 1).find_map(|distance| self.link(step(line, distance, side)?))
    }

    /// Looks where the line would be if it had moved with its neighbour.
    fn follow(&mut self, line: usize, side: Side) -> Option<usize> {
        let neighbour = self.neighbour(line, side)?;
        let onwards = match side {
            Side::Before => Side::After,
            Side::After => Side::Before,
        };
        let bag = self.bag_of_source(line);
        // The last try is for a line that was joined with its neighbour.
        let distances = (1..=GAP + 1).chain([0]);
        distances
            .filter_map(|distance| step(neighbour.target, distance, onwards))
            .find(|&target| self.fits(Link { line, target }, &bag, BESIDE_A_MOVE))
    }

    /// For a line that is in no run with the one before it, tries the one after it.
    fn follow_again(&mut self, line: usize) -> Option<usize> {
        if let Some(link) = self.link(line) {
            let places = self.places;
            let before = self.neighbour(line, Side::Before);
            let after = self.neighbour(line, Side::After);
            if before.is_some_and(|before| continues(places, before, link))
                || after.is_some_and(|after| continues(places, link, after))
            {
                return None;
            }
        }
        self.follow(line, Side::After)
    }

    /// Looks at the added lines that have the line's rarest pair of words.
    fn look_up(&mut self, line: usize) -> Option<usize> {
        word_pairs(self.places.old[line].text, &mut self.pairs);
        let all = self
            .pairs
            .iter()
            .filter_map(|pair| self.sightings.get(pair));
        let seen = all.filter(|seen| seen.count > 0);
        if 3 * seen.clone().count() < self.pairs.len() {
            return None;
        }
        let rarest = *seen.min_by_key(|seen| seen.count)?;
        let bag = self.bag_of_source(line);
        [rarest.first as usize, rarest.last as usize]
            .into_iter()
            .find(|&target| self.fits(Link { line, target }, &bag, LIGHT_EDIT))
    }

    /// Whether the target stands in another place, and each line has `least` of the other's tokens.
    fn fits(&mut self, link: Link, bag: &Bag, least: f32) -> bool {
        if self.lines.is_free.get(link.target) != Some(&true) || self.is_in_place(link) {
            return false;
        }
        let target = self.bag_of_target(link.target);
        let shared = bag.count_in(target);
        let share = bag.share(shared);
        if share >= least && (share == 1.0 || target.share_in(bag) >= least) {
            return true;
        }
        let Some(two) = self.places.new.get(link.target..link.target + 2) else {
            return false;
        };
        if share <= 0.25 || bag.token_count() <= 4 {
            return false;
        }
        // The next line's bag is mostly needed anyway, and rules out most.
        let at_most = shared + bag.count_in(self.bag_of_target(link.target + 1));
        bag.share(at_most) >= REWRAPPED && {
            let both = Bag::of_tokens(two.iter().flat_map(|line| tokens(line.text)));
            bag.share_in(&both) >= REWRAPPED
        }
    }

    fn is_in_place(&self, link: Link) -> bool {
        let list = &self.places.list;
        let place = &list[list.partition_point(|place| place.old.end <= link.line)];
        place.new.contains(&link.target)
    }

    fn is_copy(&mut self, link: Link) -> bool {
        let bag = self.bag_of_source(link.line);
        bag.has_tokens_of(self.bag_of_target(link.target))
    }

    fn bag_of_source(&self, line: usize) -> Bag {
        Bag::of_tokens(
            tokens(self.places.old[line].text).map(|token| token.renamed(self.lines.renames)),
        )
    }

    fn bag_of_target(&mut self, line: usize) -> &Bag {
        let text = self.places.new[line].text;
        self.bags.entry(line).or_insert_with(|| Bag::of(text))
    }
}

fn chosen(flags: &[bool]) -> impl Iterator<Item = usize> {
    (0..flags.len()).filter(|&index| flags[index])
}

fn step(from: usize, distance: usize, side: Side) -> Option<usize> {
    match side {
        Side::Before => from.checked_sub(distance),
        Side::After => Some(from + distance),
    }
}
