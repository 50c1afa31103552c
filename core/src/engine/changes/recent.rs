//! The versions of a file that were used last. Merges and branches come back to them.

const MOST_KEPT: usize = 16;
/// The latest is kept whatever its size.
const MOST_BYTES: usize = 4 << 20;

/// The latest is last.
pub(super) struct Recent<K, V>(Vec<Kept<K, V>>);

struct Kept<K, V> {
    key: K,
    value: V,
    bytes: usize,
}

impl<K, V> Default for Recent<K, V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<K: PartialEq, V> Recent<K, V> {
    /// What is found becomes the latest.
    pub fn get(&mut self, key: &K) -> Option<&V> {
        let position = self.0.iter().rposition(|kept| kept.key == *key)?;
        self.0[position..].rotate_left(1);
        self.latest()
    }

    pub fn latest(&self) -> Option<&V> {
        self.0.last().map(|kept| &kept.value)
    }

    pub fn put(&mut self, key: K, value: V, bytes: usize) {
        let mut total = bytes;
        let newest = self.0.iter().rev().take(MOST_KEPT - 1);
        let fitting = newest.take_while(|kept| {
            total += kept.bytes;
            total <= MOST_BYTES
        });
        let surplus = self.0.len() - fitting.count();
        self.0.drain(..surplus);
        self.0.push(Kept { key, value, bytes });
    }
}
