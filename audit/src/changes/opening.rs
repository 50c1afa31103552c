//! Estimates a change's first reviewable revision from its commits alone.
//!
//! Git does not record when a request was opened. Its *opening run* is taken for that revision: the
//! first commit that changes anything, and those that follow it in one sitting. Author dates are
//! used throughout, as a rebase keeps them.

use std::sync::LazyLock;

use git_rework_core::engine::history::landed_request;
use git_rework_core::model::Time;
use git_rework_core::repo::git::Commit;
use regex::Regex;

/// After a longer pause, a commit is taken for a later revision.
const PAUSE_SECONDS: i64 = 15 * 60;
/// How many requests with lower numbers tell when one was opened at the earliest.
const NEIGHBOURS: usize = 5;

/// How subjects say that a commit answers a review, in a person's words or a forge's.
static ANSWER_TO_REVIEW: LazyLock<Regex> = LazyLock::new(|| {
    let verb = r"address\w*|appl(?:y|ied)|per|incorporat\w+|respond\w*";
    let noun = r"reviews?|reviewers?|comments|suggestions?";
    let pattern = format!(r"(?i)\b(?:{verb})\b.*\b(?:{noun})\b|\bfeedback\b|pull request finding");
    Regex::new(&pattern).expect("the pattern is valid")
});

/// When a request was opened at the earliest. `starts` holds, by rising number, the time of the
/// first commit of each request before it.
///
/// Requests are numbered as they are opened, and none is opened before it has a commit. The median
/// is taken since a branch may have been made anew long after its request.
pub(super) fn earliest_opening(starts: &[Time]) -> Option<Time> {
    let mut nearest = *starts.last_chunk::<NEIGHBOURS>()?;
    nearest.sort();
    Some(nearest[NEIGHBOURS / 2])
}

/// The last commit of the opening run. `line` is the branch's first-parent chain, oldest first, and
/// starts with `empty` commits that change nothing.
pub(super) fn first_revision(
    line: &[Commit],
    empty: usize,
    earliest_opening: Option<Time>,
) -> Option<&Commit> {
    // An agent opens its draft with an empty commit, and reviews itself before it asks anybody.
    let is_opened_as_draft = empty > 0;
    let mut commits = line.iter().skip(empty);
    let Some(mut last) = commits.next() else {
        return line.last();
    };
    for next in commits {
        let is_from_before_opening = Some(next.author_date) <= earliest_opening;
        // A branch that gathers other requests, as a release branch does, was not revised by them.
        let is_gathered = landed_request(last).is_some() && landed_request(next).is_some();
        let is_answer = !is_opened_as_draft && ANSWER_TO_REVIEW.is_match(next.subject());
        if is_answer || !(is_from_before_opening || is_gathered || is_one_sitting(last, next)) {
            break;
        }
        last = next;
    }
    Some(last)
}

fn is_one_sitting(commit: &Commit, next: &Commit) -> bool {
    next.author_address == commit.author_address
        && next.author_date.since(commit.author_date) <= PAUSE_SECONDS
}

#[cfg(test)]
mod tests {
    use super::*;

    fn minute(number: i64) -> Time {
        Time::from_seconds(number * 60)
    }

    /// Each commit is its minute, its author and its subject. Returns the minute of the result.
    fn first(commits: &[(i64, &str, &str)], empty: usize, opened: Option<i64>) -> i64 {
        let id = "1".repeat(40);
        let mut line = Vec::new();
        for (minute, author, subject) in commits {
            let signature = format!("A <{author}@example.com> {} +0000", minute * 60);
            let raw = format!("tree {id}\nauthor {signature}\ncommitter {signature}\n\n{subject}");
            line.push(Commit::parse(id.parse().unwrap(), raw.as_bytes()).unwrap());
        }
        first_revision(&line, empty, opened.map(minute))
            .unwrap()
            .author_date
            .seconds()
            / 60
    }

    #[test]
    fn the_run_ends_at_a_pause_at_another_author_or_at_an_answer_to_review() {
        let start = [(1, "a", "Add it"), (9, "a", "Test it")];
        for next in [
            (30, "a", "More"),
            (10, "b", "More"),
            (10, "a", "Address review comments"),
        ] {
            let commits = [&start[..], &[next, (31, "a", "Yet more")]].concat();
            assert_eq!(first(&commits, 0, None), 9, "{next:?}");
        }
    }

    #[test]
    fn an_agents_own_review_in_its_draft_is_part_of_the_run() {
        let commits = [
            (1, "a", "Initial plan"),
            (40, "a", "Add it"),
            (43, "a", "Address code review feedback"),
            (90, "a", "Use a map"),
        ];
        assert_eq!(first(&commits, 1, None), 43);
    }

    #[test]
    fn what_was_written_before_lower_numbers_began_was_there_at_the_opening() {
        let commits = [(1, "a", "Start"), (500, "a", "Go on"), (900, "a", "Finish")];
        assert_eq!(first(&commits, 0, Some(600)), 500);
        let starts = [10, 20, 9000, 40, 50].map(minute);
        assert_eq!(earliest_opening(&starts), Some(minute(40)));
        assert_eq!(earliest_opening(&starts[1..]), None);
    }
}
