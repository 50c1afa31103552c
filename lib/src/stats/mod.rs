//! The arithmetic of comparing cohorts. Nothing here knows about commits.

/// `part` of `whole`, unless there is no whole.
pub(crate) fn share(part: impl TryInto<u64>, whole: impl TryInto<u64>) -> Option<f64> {
    let (part, whole) = (part.try_into().ok()?, whole.try_into().ok()?);
    (whole > 0).then(|| part as f64 / whole as f64)
}

pub(crate) fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_unstable_by(f64::total_cmp);
    let upper = values.get(values.len() / 2)?;
    Some((upper + values[(values.len() - 1) / 2]) / 2.0)
}
