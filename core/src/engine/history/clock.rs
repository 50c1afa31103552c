//! Landing times: committer dates, repaired so that no commit lands before its parent.

use crate::model::Time;

const WITNESSES: usize = 10;
const ABSURD_LEAD_DAYS: u32 = 30;
const ABSURD_FUTURE_DAYS: u32 = 365;

/// The landing time of each mainline commit, given their committer dates, oldest first.
pub(super) fn landing_times(dates: &[Time], now: Time) -> Vec<Time> {
    let horizon = now.plus_days(ABSURD_FUTURE_DAYS);
    let mut times: Vec<Time> = Vec::with_capacity(dates.len());
    for (index, &date) in dates.iter().enumerate() {
        let next = &dates[index + 1..dates.len().min(index + 1 + WITNESSES)];
        let parent = times.last().copied();
        let is_absurd = date > horizon || leaps_ahead(date, parent, next);
        times.push(if is_absurd {
            parent.or(next.iter().copied().min()).unwrap_or(date)
        } else {
            date.max(parent.unwrap_or_default())
        });
    }
    times
}

/// Whether `date` lies far past the `next` ones, while those follow on from its parent's time.
fn leaps_ahead(date: Time, parent: Option<Time>, next: &[Time]) -> bool {
    // Half suffice, or one slightly backdated neighbour would let an absurd date drag all later
    // commits along.
    let following_on = next.iter().filter(|&&later| Some(later) >= parent).count();
    // Against a root, a single commit is as likely to be the one that is wrong.
    next.len() > usize::from(parent.is_none())
        && 2 * following_on >= next.len()
        && next
            .iter()
            .all(|later| date > later.plus_days(ABSURD_LEAD_DAYS))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::time::DAY;

    fn repaired(days: &[i64]) -> Vec<i64> {
        let dates: Vec<_> = days
            .iter()
            .map(|day| Time::from_seconds(day * DAY))
            .collect();
        landing_times(&dates, Time::from_seconds(1000 * DAY))
            .iter()
            .map(|time| time.seconds() / DAY)
            .collect()
    }

    #[test]
    fn a_backdated_commit_takes_its_parents_time() {
        assert_eq!(
            repaired(&[100, 104, 102, 0, 110]),
            [100, 104, 104, 104, 110]
        );
    }

    #[test]
    fn an_absurd_date_moves_that_commit_alone() {
        assert_eq!(repaired(&[100, 500, 101, 102]), [100, 100, 101, 102]);
        assert_eq!(repaired(&[100, 9000, 9001, 102]), [100, 100, 100, 102]);
        assert_eq!(repaired(&[100, 1366]), [100, 100]);
        assert_eq!(repaired(&[500, 100, 101]), [100, 100, 101]);
    }

    #[test]
    fn a_true_date_before_a_backdated_run_stands() {
        assert_eq!(repaired(&[199, 200, 10, 11, 12]), [199, 200, 200, 200, 200]);
        assert_eq!(repaired(&[500, 1]), [500, 500]);
        assert_eq!(repaired(&[100, 1300]), [100, 1300]);
    }
}
