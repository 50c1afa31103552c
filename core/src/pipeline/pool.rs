//! Joins the rows of several runs, so that a commit counts once and a repository has one name.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::model::{Error, Finding, FindingKind, Name, ObjectId, Result, Row, Run, Time, finding};

/// A position in [`Batches::all`].
type BatchIndex = usize;

pub(super) struct Pooled {
    /// Newest first.
    pub rows: Vec<Row>,
    /// Forks and second checkouts, and filters that differ.
    pub findings: Vec<Finding>,
}

/// The rows of one run.
struct Batch {
    name: Name,
    run: Arc<Run>,
    rows: usize,
}

struct Batches {
    all: Vec<Batch>,
    /// By row.
    of_row: Vec<u32>,
}

/// Of two batches that share commits, the one that stands higher gives its name to both.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Standing<'a> {
    as_of: Time,
    rows: usize,
    name: Reverse<&'a Name>,
    position: Reverse<BatchIndex>,
}

/// Two batches that have a commit in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Overlap {
    lesser: BatchIndex,
    greater: BatchIndex,
}

/// What comparing the rows' commits shows.
struct Copies {
    /// By row.
    is_kept: Vec<bool>,
    shared_commits: FxHashMap<Overlap, usize>,
}

pub(super) fn pool(mut rows: Vec<Row>) -> Result<Pooled> {
    let batches = Batches::of(&rows);
    batches.refuse_mixed_settings()?;
    let copies = batches.copies(&rows);
    let parents = batches.parents(copies.shared_commits);
    let names = batches.names(&parents);
    for (row, &batch) in rows.iter_mut().zip(&batches.of_row) {
        row.repository = names[batch as usize].clone();
        row.run = batches.all[batch as usize].run.clone();
    }
    let mut is_kept = copies.is_kept.into_iter();
    rows.retain(|_| is_kept.next().unwrap_or(true));
    // A stable sort that moves each row once and needs no second copy of them.
    rows.par_sort_by_cached_key(|row| (Reverse(row.landed_at), row.repository.clone()));

    let mut duplicates: Vec<_> = parents
        .keys()
        .map(|&batch| (&batches.all[batch].name, &names[batch]))
        .collect();
    duplicates.sort();
    let duplicates = duplicates
        .into_iter()
        .map(|(copy, original)| finding::duplicate(copy, original));
    Ok(Pooled {
        rows,
        findings: duplicates.chain(batches.mixed_filters()).collect(),
    })
}

impl Batches {
    fn of(rows: &[Row]) -> Self {
        let mut all: Vec<Batch> = Vec::new();
        let mut of_row = Vec::with_capacity(rows.len());
        let mut known = FxHashMap::default();
        for neighbours in
            rows.chunk_by(|a, b| Arc::ptr_eq(&a.run, &b.run) && a.repository == b.repository)
        {
            let Row {
                repository, run, ..
            } = &neighbours[0];
            let key = (repository, run.tip, run.as_of, run.settings(), &run.filters);
            let batch = *known.entry(key).or_insert_with(|| {
                all.push(Batch {
                    name: repository.clone(),
                    run: run.clone(),
                    rows: 0,
                });
                all.len() - 1
            });
            all[batch].rows += neighbours.len();
            of_row.resize(of_row.len() + neighbours.len(), batch as u32);
        }
        Self { all, of_row }
    }

    /// The first batch, and the first that differs from it in `aspect`.
    fn first_to_differ<T: PartialEq>(&self, aspect: impl Fn(&Run) -> T) -> Option<[&Batch; 2]> {
        let first = self.all.first()?;
        let usual = aspect(&first.run);
        let odd = self.all.iter().find(|batch| aspect(&batch.run) != usual)?;
        Some([first, odd])
    }

    fn refuse_mixed_settings(&self) -> Result<()> {
        let Some(pair) = self.first_to_differ(Run::settings) else {
            return Ok(());
        };
        let [first, odd] =
            pair.map(|batch| format!("{} with `{}`", batch.name, batch.run.settings()));
        Err(Error::input(
            format!("rows were made with different settings: {first}, and {odd}"),
            "Save them again with the same settings.",
        ))
    }

    /// Such rows may be meant to go together, as one file for each role would be, so they do pool.
    fn mixed_filters(&self) -> Option<Finding> {
        let [first, odd] = self.first_to_differ(Run::filter_flags)?;
        let [theirs, own] = [first, odd].map(|batch| match batch.run.filter_flags() {
            flags if flags.is_empty() => "no filter".to_owned(),
            flags => format!("`{flags}`"),
        });
        Some(Finding::new(
            &odd.name,
            FindingKind::MixedFilters,
            format!(
                "rows saved with {own} are pooled with those of {} saved with {theirs}",
                first.name
            ),
            "That can skew every comparison. Save them again with the same filters.",
        ))
    }

    fn standing(&self, position: BatchIndex) -> Standing<'_> {
        let batch = &self.all[position];
        Standing {
            as_of: batch.run.as_of,
            rows: batch.rows,
            name: Reverse(&batch.name),
            position: Reverse(position),
        }
    }

    /// Of two copies of a commit, the measured one knows most, and then the one followed longest.
    fn copies(&self, rows: &[Row]) -> Copies {
        let mut copies = Copies {
            is_kept: vec![true; rows.len()],
            shared_commits: FxHashMap::default(),
        };
        let mut best: FxHashMap<&ObjectId, u32> =
            FxHashMap::with_capacity_and_hasher(rows.len(), Default::default());
        for (position, row) in rows.iter().enumerate() {
            let mut slot = match best.entry(&row.commit) {
                Entry::Occupied(slot) => slot,
                Entry::Vacant(slot) => {
                    slot.insert(position as u32);
                    continue;
                }
            };
            let mut pair = [*slot.get() as usize, position];
            pair.sort_by_key(|&copy| {
                Reverse((
                    rows[copy].is_measured(),
                    self.standing(self.of_row[copy] as usize),
                ))
            });
            let [kept, dropped] = pair;
            slot.insert(kept as u32);
            copies.is_kept[dropped] = false;

            let mut batches = pair.map(|copy| self.of_row[copy] as usize);
            batches.sort_by_key(|&batch| self.standing(batch));
            let [lesser, greater] = batches;
            *copies
                .shared_commits
                .entry(Overlap { lesser, greater })
                .or_default() += 1;
        }
        copies
    }

    /// For each fork or second checkout, the highest batch that it is a copy of.
    fn parents(
        &self,
        shared_commits: FxHashMap<Overlap, usize>,
    ) -> FxHashMap<BatchIndex, BatchIndex> {
        let mut kin = Vec::new();
        for (overlap, shared) in shared_commits {
            let lesser = &self.all[overlap.lesser];
            let greater = &self.all[overlap.greater];
            let is_one_history =
                lesser.name == greater.name || 2 * shared >= lesser.rows.min(greater.rows);
            if overlap.lesser != overlap.greater && is_one_history {
                kin.push(overlap);
            }
        }
        kin.sort_by_key(|overlap| self.standing(overlap.greater));
        kin.into_iter()
            .map(|overlap| (overlap.lesser, overlap.greater))
            .collect()
    }

    /// The name that each batch counts under. Unrelated namesakes are told apart by their tips.
    fn names(&self, parents: &FxHashMap<BatchIndex, BatchIndex>) -> Vec<Name> {
        let mut tips: FxHashMap<&Name, Vec<ObjectId>> = FxHashMap::default();
        for (position, batch) in self.all.iter().enumerate() {
            if !parents.contains_key(&position) {
                tips.entry(&batch.name).or_default().push(batch.run.tip);
            }
        }
        let mut names = Vec::with_capacity(self.all.len());
        for mut head in 0..self.all.len() {
            while let Some(&parent) = parents.get(&head) {
                head = parent;
            }
            let Batch { name, run, .. } = &self.all[head];
            if tips[name].iter().all(|&tip| tip == run.tip) {
                names.push(name.clone());
            } else {
                names.push(format!("{name}@{}", run.tip.short()).as_str().into());
            }
        }
        names
    }
}
