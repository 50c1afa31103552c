//! File contents whose fate is easy to tell.

use xxhash_rust::xxh3::xxh3_64;

/// Lines that occur under no other tag. Each alone is long enough to count as a moved block.
pub fn lines(tag: &str, count: usize) -> Vec<String> {
    (0..count).map(|number| line(tag, number)).collect()
}

fn line(tag: &str, number: usize) -> String {
    // Snapshots hold commit ids, so the hash must never change.
    let [function, first, second] =
        [0, 1, 2].map(|salt| xxh3_64(format!("{tag} {number} {salt}").as_bytes()));
    format!("{tag}_{number} = w{function:016x}(w{first:016x}, w{second:016x})")
}

/// `old`, with as many lines as `new` has replaced from `start` on.
pub fn overwrite(old: &[String], start: usize, new: &[String]) -> Vec<String> {
    [&old[..start], new, &old[start + new.len()..]].concat()
}
