//! Reads many rows on all cores without holding them twice.

use git_rework_core::model::Row;
use rayon::prelude::*;

const PARTS_PER_THREAD: usize = 8;
/// A damaged file may claim any number of rows, so no more room than this is taken in advance.
const MOST_RESERVED: usize = 1 << 16;

/// Appends each part's rows in order, reading only a few parts at a time.
pub(super) fn in_waves<T: Sync, E: Send>(
    parts: &[T],
    rows: &mut Vec<Row>,
    read: impl Fn(&T) -> Result<Vec<Row>, E> + Sync + Send,
) -> Result<(), E> {
    for wave in parts.chunks(PARTS_PER_THREAD * rayon::current_num_threads()) {
        let batches: Vec<_> = wave.par_iter().with_max_len(1).map(&read).collect();
        for batch in batches {
            let mut batch = batch?;
            if rows.is_empty() {
                // The rows of one huge file stay where they are.
                *rows = batch;
            } else {
                rows.append(&mut batch);
            }
        }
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
