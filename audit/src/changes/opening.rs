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
/// The committer of what is done on GitHub's pages.
const GITHUB: &str = "noreply@github.com";

/// How subjects say that a commit answers a review, in a person's words or a forge's.
static ANSWER_TO_REVIEW: LazyLock<Regex> = LazyLock::new(|| {
    let verb = r"address\w*|appl(?:y|ied)|per|incorporat\w+|respond\w*";
    let noun = r"reviews?|reviewers?|comments|suggestions?";
    let phrase = r"\bfeedback\b|pull request finding|^review:";
    let pattern = format!(r"(?i)\b(?:{verb})\b.*\b(?:{noun})\b|{phrase}");
    Regex::new(&pattern).expect("the pattern is valid")
});

/// When a request's work began and ended.
#[derive(Clone, Copy)]
pub(super) struct Lifetime {
    pub first_commit_at: Time,
    pub merged_at: Time,
}

/// When each request was opened at the earliest. `requests` come by rising number.
///
/// Requests are numbered as they are opened, and none is opened before it has a commit. So each was
/// opened after all with lower numbers were begun. A branch whose first commit is younger than the
/// merge of a higher number was made anew, and tells nothing.
pub(super) fn earliest_openings(requests: &[Lifetime]) -> Vec<Option<Time>> {
    let mut starts = Vec::new();
    let mut opened_by = requests.last().map(|last| last.merged_at);
    for request in requests.iter().rev() {
        opened_by = opened_by.min(Some(request.merged_at));
        starts.push(Some(request.first_commit_at).filter(|&start| Some(start) <= opened_by));
    }
    let mut openings = Vec::new();
    let mut latest_start = None;
    for start in starts.into_iter().rev() {
        openings.push(latest_start);
        latest_start = latest_start.max(start);
    }
    openings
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
        let is_gathered = landed_request(last)
            .zip(landed_request(next))
            .is_some_and(|(one, other)| one != other);
        let is_answer = !is_opened_as_draft && answers_review(next);
        if is_answer || !(is_from_before_opening || is_gathered || is_one_sitting(last, next)) {
            break;
        }
        last = next;
    }
    Some(last)
}

/// Whether a commit was amended or rebased after its sitting. If that was pushed by force, what
/// stood before is hidden.
pub(super) fn is_amended(commit: &Commit) -> bool {
    commit.date.since(commit.author_date) > PAUSE_SECONDS
}

fn answers_review(commit: &Commit) -> bool {
    // GitHub calls a suggestion that was taken "Update PATH", and credits whoever made it.
    let is_suggestion = commit.committer_address == GITHUB
        && commit.subject().starts_with("Update ")
        && commit.message.contains("\nCo-authored-by: ");
    is_suggestion || ANSWER_TO_REVIEW.is_match(commit.subject())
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
    }

    #[test]
    fn a_branch_that_was_made_anew_does_not_date_the_next_request() {
        let requests =
            [(10, 90), (9000, 9001), (40, 80), (5, 100)].map(|(start, merge)| Lifetime {
                first_commit_at: minute(start),
                merged_at: minute(merge),
            });
        let expected = [None, Some(10), Some(10), Some(40)].map(|start| start.map(minute));
        assert_eq!(earliest_openings(&requests), expected);
    }

    #[test]
    fn a_suggestion_that_was_taken_on_github_answers_a_review() {
        let id = "1".repeat(40);
        let is_answer = [GITHUB, "a@example.com"].map(|committer| {
            let raw = format!(
                "tree {id}\nauthor A <a@example.com> 1 +0000\ncommitter C <{committer}> 1 +0000\n\n\
                 Update src/a.py\n\nCo-authored-by: B <b@example.com>"
            );
            answers_review(&Commit::parse(id.parse().unwrap(), raw.as_bytes()).unwrap())
        });
        assert_eq!(is_answer, [true, false]);
    }
}
