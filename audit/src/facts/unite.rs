//! Services forget, so each list of facts is united with what was known before.

/// Puts the earlier items that `items` lacks before them, and lets the others fill in their twins.
pub(super) fn unite_by<T: Clone>(
    items: &mut Vec<T>,
    earlier: &[T],
    is_twin: fn(&T, &T) -> bool,
    fill_in: fn(&mut T, &T),
) {
    let mut forgotten = Vec::new();
    for known in earlier {
        match items.iter_mut().find(|item| is_twin(item, known)) {
            Some(item) => fill_in(item, known),
            None => forgotten.push(known.clone()),
        }
    }
    items.splice(..0, forgotten);
}

/// Puts the earlier items that `items` lacks before them.
pub(super) fn unite<T: Clone + PartialEq>(items: &mut Vec<T>, earlier: &[T]) {
    unite_by(items, earlier, T::eq, |_, _| ());
}

/// Takes the earlier value if the present one is unknown.
pub(super) fn fill<T: Clone>(value: &mut Option<T>, earlier: &Option<T>) {
    if value.is_none() {
        value.clone_from(earlier);
    }
}
