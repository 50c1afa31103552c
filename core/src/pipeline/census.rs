//! Decides how the rows of several runs join, so that a commit counts once and a repository has one
//! name. It keeps a few bytes of each row, and never the row.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::model::{
    Error, Finding, FindingKind, Name, ObjectId, Result, Row, Run, Status, Time, finding,
};

/// The number of a run, from 0 in the order in which its first row came.
pub(super) type BatchIndex = usize;

/// The rows that have been seen so far.
#[derive(Default)]
pub(super) struct Census {
    batches: Vec<Batch>,
    known: FxHashMap<BatchKey, BatchIndex>,
    entries: Vec<Entry>,
}

/// How the rows join.
pub(super) struct Joining {
    /// By row, in the order in which they came.
    pub is_kept: Vec<bool>,
    /// By batch: the name that its rows count under.
    names: Vec<Name>,
    runs: Vec<Arc<Run>>,
    /// By name. Each has a row that is kept.
    pub repositories: Vec<JoinedRepository>,
    /// Forks and second checkouts, and filters that differ.
    pub findings: Vec<Finding>,
}

/// The runs that count as one repository.
pub(super) struct JoinedRepository {
    pub name: Name,
    /// The latest of them.
    pub run: Arc<Run>,
    pub batches: Vec<BatchIndex>,
    pub rows: usize,
    pub has_unmeasurable_rows: bool,
}

/// The rows of one run.
struct Batch {
    name: Name,
    run: Arc<Run>,
    rows: usize,
}

#[derive(PartialEq, Eq, Hash)]
struct BatchKey {
    name: Name,
    tip: ObjectId,
    as_of: Time,
    rules: u32,
    settings: String,
    filters: Vec<Name>,
}

/// What is kept of one row.
struct Entry {
    commit: ObjectId,
    position: u32,
    batch: u32,
    status: Status,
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

impl Joining {
    /// Gives a row its repository's name, and the run that it shares with its batch.
    pub fn adopt(&self, row: &mut Row, batch: BatchIndex) {
        row.repository = self.names[batch].clone();
        row.run = self.runs[batch].clone();
    }
}

impl Census {
    pub fn count_rows(&self) -> usize {
        self.entries.len()
    }

    /// Counts the next row.
    pub fn note(&mut self, row: &Row) -> BatchIndex {
        let batch = self.batch_of(row);
        self.batches[batch].rows += 1;
        self.entries.push(Entry {
            commit: row.commit,
            position: self.entries.len() as u32,
            batch: batch as u32,
            status: row.status,
        });
        batch
    }

    fn batch_of(&mut self, row: &Row) -> BatchIndex {
        if let Some(last) = self.entries.last().map(|entry| entry.batch as usize)
            && self.batches[last].name == row.repository
            && self.batches[last].run == row.run
        {
            return last;
        }
        let key = BatchKey {
            name: row.repository.clone(),
            tip: row.run.tip,
            as_of: row.run.as_of,
            rules: row.run.rules,
            settings: row.run.settings(),
            filters: row.run.filters.clone(),
        };
        *self.known.entry(key).or_insert_with(|| {
            self.batches.push(Batch {
                name: row.repository.clone(),
                run: row.run.clone(),
                rows: 0,
            });
            self.batches.len() - 1
        })
    }

    /// Fails if the rows were made with different rules or settings.
    pub fn join(mut self) -> Result<Joining> {
        self.refuse_mixed_rules()?;
        self.refuse_mixed_settings()?;
        self.entries
            .par_sort_unstable_by_key(|entry| (entry.commit, entry.position));
        let copies = self.copies();
        let parents = self.parents(copies.shared_commits);
        let names = self.names(&parents);

        let mut duplicates: Vec<_> = parents
            .keys()
            .map(|&batch| (&self.batches[batch].name, &names[batch]))
            .collect();
        duplicates.sort();
        let duplicates = duplicates
            .into_iter()
            .map(|(copy, original)| finding::duplicate(copy, original));
        Ok(Joining {
            findings: duplicates.chain(self.mixed_filters()).collect(),
            repositories: self.repositories(&names, &copies.is_kept),
            is_kept: copies.is_kept,
            runs: self.batches.into_iter().map(|batch| batch.run).collect(),
            names,
        })
    }

    fn repositories(&self, names: &[Name], is_kept: &[bool]) -> Vec<JoinedRepository> {
        let mut kept_rows = vec![0; self.batches.len()];
        let mut has_unmeasurable = vec![false; self.batches.len()];
        for entry in &self.entries {
            if is_kept[entry.position as usize] {
                kept_rows[entry.batch as usize] += 1;
                has_unmeasurable[entry.batch as usize] |= entry.status == Status::Unmeasurable;
            }
        }
        let mut by_name: BTreeMap<&Name, Vec<BatchIndex>> = BTreeMap::new();
        for (batch, name) in names.iter().enumerate() {
            if kept_rows[batch] > 0 {
                by_name.entry(name).or_default().push(batch);
            }
        }
        let mut repositories = Vec::new();
        for (name, mut batches) in by_name {
            batches.sort_by_key(|&batch| Reverse(self.standing(batch)));
            repositories.push(JoinedRepository {
                name: name.clone(),
                run: self.batches[batches[0]].run.clone(),
                rows: batches.iter().map(|&batch| kept_rows[batch]).sum(),
                has_unmeasurable_rows: batches.iter().any(|&batch| has_unmeasurable[batch]),
                batches,
            });
        }
        repositories
    }

    /// The first batch, and the first that differs from it in `aspect`.
    fn first_to_differ<T: PartialEq>(&self, aspect: impl Fn(&Run) -> T) -> Option<[&Batch; 2]> {
        let first = self.batches.first()?;
        let usual = aspect(&first.run);
        let odd = self
            .batches
            .iter()
            .find(|batch| aspect(&batch.run) != usual)?;
        Some([first, odd])
    }

    fn refuse_mixed_rules(&self) -> Result<()> {
        let Some(pair) = self.first_to_differ(|run| run.rules) else {
            return Ok(());
        };
        let [first, odd] =
            pair.map(|batch| format!("{} by version {}", batch.name, batch.run.rules));
        Err(Error::input(
            format!("rows were measured by different rules: {first}, and {odd}"),
            "Save them all again with one release of git-rework.",
        ))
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
        let batch = &self.batches[position];
        Standing {
            as_of: batch.run.as_of,
            rows: batch.rows,
            name: Reverse(&batch.name),
            position: Reverse(position),
        }
    }

    /// Of two copies of a commit, the measured one knows most, and then the one followed longest.
    /// The entries must be sorted by commit.
    fn copies(&self) -> Copies {
        let mut copies = Copies {
            is_kept: vec![true; self.entries.len()],
            shared_commits: FxHashMap::default(),
        };
        for entries in self.entries.chunk_by(|a, b| a.commit == b.commit) {
            let mut best = &entries[0];
            for entry in &entries[1..] {
                let mut pair = [best, entry];
                pair.sort_by_key(|copy| {
                    let is_measured = copy.status == Status::Measured;
                    Reverse((is_measured, self.standing(copy.batch as usize)))
                });
                let [kept, dropped] = pair;
                best = kept;
                copies.is_kept[dropped.position as usize] = false;

                let mut batches = pair.map(|copy| copy.batch as usize);
                batches.sort_by_key(|&batch| self.standing(batch));
                let [lesser, greater] = batches;
                *copies
                    .shared_commits
                    .entry(Overlap { lesser, greater })
                    .or_default() += 1;
            }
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
            let lesser = &self.batches[overlap.lesser];
            let greater = &self.batches[overlap.greater];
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
        for (position, batch) in self.batches.iter().enumerate() {
            if !parents.contains_key(&position) {
                tips.entry(&batch.name).or_default().push(batch.run.tip);
            }
        }
        let mut names = Vec::with_capacity(self.batches.len());
        for mut head in 0..self.batches.len() {
            while let Some(&parent) = parents.get(&head) {
                head = parent;
            }
            let Batch { name, run, .. } = &self.batches[head];
            if tips[name].iter().all(|&tip| tip == run.tip) {
                names.push(name.clone());
            } else {
                names.push(format!("{name}@{}", run.tip.short()).as_str().into());
            }
        }
        names
    }
}
