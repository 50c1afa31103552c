//! How far two sequences agree. Whole blocks are compared at once, which the compiler vectorises.

const BLOCK: usize = 16;
/// Over this many bytes, the library's `memcmp` is quicker still.
const LONG_BLOCK: usize = 512;

pub(super) fn prefix<T: PartialEq>(a: &[T], b: &[T]) -> usize {
    let blocks = a.as_chunks().0.iter().zip(b.as_chunks().0);
    let whole = BLOCK * blocks.take_while(|(a, b)| are_equal(a, b)).count();
    whole + count(a[whole..].iter(), b[whole..].iter())
}

pub(super) fn suffix<T: PartialEq>(a: &[T], b: &[T]) -> usize {
    let [ours, theirs] = [a, b].map(|items| items.as_rchunks().1.iter().rev());
    let blocks = ours.zip(theirs);
    let whole = BLOCK * blocks.take_while(|(a, b)| are_equal(a, b)).count();
    let [a, b] = [a, b].map(|items| items[..items.len() - whole].iter().rev());
    whole + count(a, b)
}

pub(super) fn prefix_of_bytes(a: &[u8], b: &[u8]) -> usize {
    let whole = LONG_BLOCK * count(a.chunks_exact(LONG_BLOCK), b.chunks_exact(LONG_BLOCK));
    whole + prefix(&a[whole..], &b[whole..])
}

pub(super) fn suffix_of_bytes(a: &[u8], b: &[u8]) -> usize {
    let whole = LONG_BLOCK * count(a.rchunks_exact(LONG_BLOCK), b.rchunks_exact(LONG_BLOCK));
    whole + suffix(&a[..a.len() - whole], &b[..b.len() - whole])
}

fn are_equal<T: PartialEq>(a: &[T; BLOCK], b: &[T; BLOCK]) -> bool {
    a.iter().zip(b).fold(true, |all, (a, b)| all & (a == b))
}

/// How many items are equal before the first that differs.
fn count<T: PartialEq>(a: impl Iterator<Item = T>, b: impl Iterator<Item = T>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).count()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn the_ends_reach_up_to_the_difference(head in 0..1200usize, tail in 0..1200usize) {
            let a = [vec![1; head], vec![2], vec![3; tail]].concat();
            let b = [vec![1; head], vec![4, 4, 4], vec![3; tail]].concat();
            prop_assert_eq!([prefix(&a, &b), prefix_of_bytes(&a, &b)], [head; 2]);
            prop_assert_eq!([suffix(&a, &b), suffix_of_bytes(&a, &b)], [tail; 2]);
        }
    }
}
