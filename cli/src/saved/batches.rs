//! Reads many rows on all cores, and holds only a few at a time.

use git_rework_core::model::{Result, Row};
use rayon::prelude::*;

/// A damaged file may claim any number of rows, so no more room than this is taken in advance.
const MOST_RESERVED: usize = 1 << 16;

/// What takes rows as they are read.
pub(super) type Sink<'a> = dyn FnMut(Vec<Row>) -> Result<()> + 'a;

/// Reads `per_thread` parts on each thread at a time, and hands their rows over in order.
pub(super) fn in_waves<T: Sync>(
    parts: &[T],
    per_thread: usize,
    sink: &mut Sink<'_>,
    read: impl Fn(&T) -> Result<Vec<Row>> + Sync + Send,
) -> Result<()> {
    for wave in parts.chunks(per_thread * rayon::current_num_threads()) {
        let batches: Vec<_> = wave.par_iter().with_max_len(1).map(&read).collect();
        let mut rows = Vec::new();
        for batch in batches {
            rows.append(&mut batch?);
        }
        sink(rows)?;
    }
    Ok(())
}

/// Collects rows, letting neighbours of the same run share its description.
pub(super) fn collect_rows<E>(
    rows: impl ExactSizeIterator<Item = Result<Row, E>>,
) -> Result<Vec<Row>, E> {
    let mut collected: Vec<Row> = Vec::with_capacity(rows.len().min(MOST_RESERVED));
    for row in rows {
        let mut row = row?;
        if let Some(previous) = collected.last()
            && previous.run == row.run
        {
            row.run = previous.run.clone();
        }
        collected.push(row);
    }
    Ok(collected)
}
