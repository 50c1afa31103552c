//! Joins the rows of several runs, so that a commit counts once and a repository has one name.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Row, Run};
use crate::{Error, Name, ObjectId, Result};

/// The rows of one run.
struct Source {
    name: Name,
    run: Arc<Run>,
    rows: usize,
}

pub(crate) struct Pooled {
    /// Newest first.
    pub rows: Vec<Row>,
    /// Forks and second checkouts, each with the name that it was counted under.
    pub duplicates: Vec<(Name, Name)>,
}

pub(crate) fn pool(mut rows: Vec<Row>) -> Result<Pooled> {
    let (sources, source_of) = sources(&rows);
    if let Some(odd) = sources.iter().find(|source| source.run.settings() != sources[0].run.settings()) {
        let describe = |source: &Source| format!("{} with `{}`", source.name, source.run.settings());
        return Err(Error::new(
            format!("rows were made with different settings: {}, and {}", describe(&sources[0]), describe(odd)),
            "Save them again with the same settings.",
        ));
    }
    // Of two copies of a commit, the one that is measured, and then the one followed longest, knows most.
    let standing = |source: usize| {
        (sources[source].run.as_of, sources[source].rows, Reverse((sources[source].name.clone(), source)))
    };
    let mut best: FxHashMap<&ObjectId, u32> = FxHashMap::with_capacity_and_hasher(rows.len(), Default::default());
    let mut shared: FxHashMap<(usize, usize), usize> = FxHashMap::default();
    let mut is_kept = vec![true; rows.len()];
    for (index, row) in rows.iter().enumerate() {
        match best.entry(&row.commit) {
            Entry::Vacant(slot) => drop(slot.insert(index as u32)),
            Entry::Occupied(mut slot) => {
                let mut pair = [*slot.get() as usize, index];
                pair.sort_by_key(|&index| Reverse((rows[index].is_measured(), standing(source_of[index] as usize))));
                slot.insert(pair[0] as u32);
                is_kept[pair[1]] = false;
                let mut pair = pair.map(|index| source_of[index] as usize);
                pair.sort_by_key(|&source| Reverse(standing(source)));
                *shared.entry((pair[1], pair[0])).or_default() += 1;
            }
        }
    }
    drop(best);

    let mut kin: Vec<_> = shared
        .into_iter()
        .filter(|&((lesser, greater), count)| {
            let (lesser_source, greater_source) = (&sources[lesser], &sources[greater]);
            lesser != greater
                && (lesser_source.name == greater_source.name
                    || 2 * count >= lesser_source.rows.min(greater_source.rows))
        })
        .collect();
    kin.sort_by_key(|&((_, greater), _)| standing(greater));
    let parent: FxHashMap<_, _> = kin.into_iter().map(|(pair, _)| pair).collect();
    let head = |source: usize| {
        std::iter::successors(Some(source), |source| parent.get(source).copied()).last().unwrap_or(source)
    };

    let names = distinct_names(&sources, (0..sources.len()).filter(|source| !parent.contains_key(source)).collect());
    let names: Vec<_> = (0..sources.len()).map(|source| names[&head(source)].clone()).collect();
    for (row, &source) in rows.iter_mut().zip(&source_of) {
        (row.repository, row.run) = (names[source as usize].clone(), sources[source as usize].run.clone());
    }
    let mut is_kept = is_kept.into_iter();
    rows.retain(|_| is_kept.next().unwrap_or(true));
    sort_newest_first(&mut rows);
    let mut duplicates: Vec<_> =
        parent.keys().map(|&source| (sources[source].name.clone(), names[source].clone())).collect();
    duplicates.sort();
    Ok(Pooled { rows, duplicates })
}

fn sources(rows: &[Row]) -> (Vec<Source>, Vec<u32>) {
    let (mut sources, mut source_of) = (Vec::<Source>::new(), Vec::<u32>::with_capacity(rows.len()));
    let mut known = FxHashMap::default();
    for row in rows {
        let is_same = |&last: &u32| {
            Arc::ptr_eq(&sources[last as usize].run, &row.run) && sources[last as usize].name == row.repository
        };
        let source = source_of.last().copied().filter(is_same).unwrap_or_else(|| {
            *known.entry((&row.repository, row.run.tip, row.run.as_of, row.run.settings())).or_insert_with(|| {
                sources.push(Source { name: row.repository.clone(), run: row.run.clone(), rows: 0 });
                sources.len() as u32 - 1
            })
        });
        sources[source as usize].rows += 1;
        source_of.push(source);
    }
    (sources, source_of)
}

/// Unrelated repositories of the same name are told apart by their tips.
fn distinct_names(sources: &[Source], heads: Vec<usize>) -> FxHashMap<usize, Name> {
    let (mut seen, mut repeated) = (FxHashSet::default(), FxHashSet::default());
    repeated.extend(heads.iter().map(|&head| &sources[head].name).filter(|&name| !seen.insert(name)));
    let name = |Source { name, run, .. }: &Source| {
        if repeated.contains(name) { format!("{name}@{}", run.tip.short()).as_str().into() } else { name.clone() }
    };
    heads.into_iter().map(|head| (head, name(&sources[head]))).collect()
}

/// A stable sort that moves each row once and needs no second copy of them.
fn sort_newest_first(rows: &mut [Row]) {
    rows.par_sort_by_cached_key(|row| (Reverse(row.landed_at), row.repository.clone()));
}
