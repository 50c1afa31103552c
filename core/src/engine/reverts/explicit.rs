//! What a message says that it reverts, in git's words or a forge's.

use std::sync::LazyLock;

use regex::Regex;

pub use crate::engine::history::landed_request;
pub use crate::engine::messages::Claim;
use crate::engine::messages::{
    Mentions, Topic, after, commit_ids, pattern, request_numbers, title, without_own_number, words,
};
use crate::repo::git::Commit;

/// A passage that repeats this much of an earlier title is about that work.
const SAME_TOPIC: f64 = 0.5;

/// The start of a sentence that goes on to name originals.
static STATEMENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?imx-u)(?:^[\x20\t*-]*|\.\x20+)(?:
            this\s+(?:(?:commit|change|patch|pr)\s+)?(?:(?:partially|partly|mostly)\s+)?
                (?:reverts|backs\s+out|rolls\s+back)
            | (?:partially\s+)?revert(?:s|ed) | backed\s+out | original\s+commit\s+changeset:
        )\s+(?:(?:the\s+following\s+)?(?:commits?|changesets?|(?:merge|pull)\s+request|pr)[:\s]\s*)?",
    )
});

/// The verb that opens a revert's title, with a conventional scope.
static VERB: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?ix-u)^(?:(?:partial|partially|temporarily)\s+)?
            (?:revert(?:s|ed|ing)? | back(?:ed)?[\s-]?out | roll(?:ed)?[\s-]?back | undo)
            (?:\([\w\s/,.-]*\)!?: | !?: | \s)\s*",
    )
});

/// Where a title turns from what it reverts to why.
static REASON: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?ix-u)\s(?:because|since|due\s+to|until|which|in\s+favou?r\s+of|to\s+fix|fixes)\s")
});

/// Words that say, anywhere in a message, that something is undone.
static UNDOING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?ix-u)\b(?:revert | und(?:o|oes|oing|one|id)\b | re-?land
            | roll(?:s|ed|ing)?[\s-]?back | back(?:s|ed|ing)?[\s-]?out\b)",
    )
});

/// Words that say so in a title.
static REMOVING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?ix-u)\b(?:remov | delet | drop(?:s|ped|ping)?\b | disabl | (?:re)?enabl | restor | back\b
            | unskip | reappl | downgrad | no\slonger)",
    )
});

/// Groups of claims, the most exact first. Only the first group that holds true counts.
pub fn claims(message: &str) -> Vec<Vec<Claim<'_>>> {
    let stated: Vec<_> = statements(message).flat_map(leading_references).collect();
    let (ids, requests) = stated
        .into_iter()
        .partition(|claim| matches!(claim, Claim::Id(_)));
    let mut groups: Vec<Vec<_>> = vec![ids, requests];
    if let Some(rest) = after_revert_verb(without_own_number(title(message))) {
        // Conventional commits list the originals in a trailer.
        let trailers = message.lines().filter_map(|line| after(line, "refs:"));
        groups.push(trailers.flat_map(commit_ids).map(Claim::Id).collect());
        if let Some(original) = quoted(rest) {
            groups.push(vec![Claim::Subject(original)]);
            groups.push(Vec::from_iter(
                pull_request(original).map(Claim::PullRequest),
            ));
        } else {
            let object = REASON.split(rest).next().unwrap_or(rest);
            groups.push(commit_ids(object).map(Claim::Id).collect());
            let numbers = request_numbers(object).chain(spelled_requests(object));
            groups.push(numbers.map(Claim::PullRequest).collect());
            groups.push(vec![Claim::Subject(rest)]);
        }
        // In `Revert the cache (#12)` the number may be its own, which names no earlier commit.
        groups.push(Vec::from_iter(
            pull_request(title(message)).map(Claim::PullRequest),
        ));
    }
    groups.retain(|group| !group.is_empty());
    groups
}

/// The numbers written as in "PR 12".
fn spelled_requests(text: &str) -> impl Iterator<Item = u32> {
    let pairs = words(text).zip(words(text).skip(1));
    pairs
        .filter(|(kind, _)| kind.eq_ignore_ascii_case("pr") || kind.eq_ignore_ascii_case("mr"))
        .filter_map(|(_, number)| number.parse().ok())
}

/// What follows each "This reverts" and its like.
fn statements(message: &str) -> impl Iterator<Item = &str> {
    STATEMENT
        .find_iter(message)
        .map(|found| &message[found.end()..])
}

/// The ids and numbers that a text starts with, as a run of words or as a list of lines.
fn leading_references(text: &str) -> Vec<Claim<'_>> {
    let mut claims = Vec::new();
    for line in text.lines().take_while(|line| !line.trim().is_empty()) {
        let known = claims.len();
        let is_filler = |word: &&str| matches!(*word, "-" | "*" | "and" | "commit");
        for word in line.split_whitespace().filter(|word| !is_filler(word)) {
            let id = commit_ids(word).next().map(Claim::Id);
            match request_numbers(word).next().map(Claim::PullRequest).or(id) {
                Some(claim) => claims.push(claim),
                None => break,
            }
        }
        if claims.len() == known {
            break;
        }
    }
    claims
}

/// What follows the verb of a revert's title. It comes first, or after prefixes such as `fix(ui):`.
fn after_revert_verb(title: &str) -> Option<&str> {
    let mut rests = std::iter::successors(Some(title), |rest| without_prefix(rest));
    let rest = rests.find_map(|rest| Some(rest[VERB.find(rest)?.end()..].trim()))?;
    // As in `revert: Revert "…"`.
    Some(
        VERB.find(rest)
            .map_or(rest, |verb| rest[verb.end()..].trim()),
    )
}

fn without_prefix(title: &str) -> Option<&str> {
    let tagged = title
        .strip_prefix('[')
        .and_then(|rest| rest.split_once(']'));
    let scoped = title
        .split_once(": ")
        .filter(|(prefix, _)| !prefix.contains([' ', '"']));
    tagged.or(scoped).map(|(_, rest)| rest.trim_start())
}

fn quoted(text: &str) -> Option<&str> {
    let inside = |(open, close)| Some(text.strip_prefix(open)?.rsplit_once(close)?.0);
    [('"', '"'), ('\'', '\''), ('“', '”')]
        .into_iter()
        .find_map(inside)
}

/// The number that a squash added to its subject.
pub fn pull_request(subject: &str) -> Option<u32> {
    request_numbers(&subject[without_own_number(subject).len()..]).next()
}

/// Whether a message's title calls the commit a revert, whatever it names.
pub fn is_titled_revert(message: &str) -> bool {
    after_revert_verb(title(message)).is_some() && !is_titled_reland(message)
}

/// Whether a message's title says that the commit brings reverted work back.
pub fn is_titled_reland(message: &str) -> bool {
    let title = title(message);
    let wrappings = std::iter::successors(Some(title), |rest| after(rest, "revert \"")).count() - 1;
    if wrappings > 0 {
        return wrappings % 2 == 0;
    }
    let lower = title.to_lowercase().replace("re-land", "reland");
    lower.contains("reapply \"") || words(&lower).any(|word| word == "reland")
}

/// Whether `message` owns up to taking `original`'s work back: it says that something is undone,
/// names that commit, or is about the same thing.
pub fn owns_up(message: &str, original: &Commit, request: Option<u32>) -> bool {
    let topic = Topic::of(title(&original.message));
    UNDOING.is_match(message)
        || REMOVING.is_match(title(message))
        || Mentions::of(message).names(original.id, request)
        || passages(message).any(|passage| topic.share_in(&Topic::of(passage)) >= SAME_TOPIC)
}

/// Paragraphs and the items of lists. A long message has any title's words somewhere.
fn passages(message: &str) -> impl Iterator<Item = &str> {
    let paragraphs = message.split("\n\n").flat_map(|text| text.split("\n\r\n"));
    let items = paragraphs.flat_map(|text| text.split("\n- "));
    items.flat_map(|text| text.split("\n* "))
}

#[cfg(test)]
mod tests {
    use super::Claim::{Id, PullRequest, Subject};
    use super::*;

    #[test]
    fn the_most_exact_claim_comes_first() {
        for (message, first) in [
            (
                "Undo\n\nThis reverts commit abcdef12, reversing\nchanges made to 12345678.",
                Id("abcdef12"),
            ),
            (
                "Go back\n\nIt broke. This partially reverts\ncommit abcdef12.",
                Id("abcdef12"),
            ),
            (
                "Go back\n\nThis reverts commit abcdef12 (Use 1234567, 2026-01-01).",
                Id("abcdef12"),
            ),
            (
                "Revert \"Add a \"b\" (#3)\" (#9)",
                Subject("Add a \"b\" (#3)"),
            ),
            ("Revert \"Add\" (#9)\n\nReverts shop/api#3", PullRequest(3)),
            (
                "Revert \"Merge branch 'a'\"\n\nThis reverts merge request !3",
                PullRequest(3),
            ),
            ("Merged PR 9: Revert 'Add a cache'", Subject("Add a cache")),
            (
                "Merged PR 9: Revert 'Add'\n\nReverted commit `abcdef12`.",
                Id("abcdef12"),
            ),
            (
                "Merged in b (pull request #9)\n\nRevert \"Add a cache\"",
                Subject("Add a cache"),
            ),
            ("Backed out changeset abcdef12 for failures", Id("abcdef12")),
            (
                "Back out \"Add\"\n\nOriginal commit changeset: abcdef12",
                Id("abcdef12"),
            ),
            ("[1.2] fix(ui): revert 0a1b2c3", Id("0a1b2c3")),
            ("revert: the cache from #3 (#9)", PullRequest(3)),
            ("Revert PR 3 (#9)", PullRequest(3)),
            ("revert: drop it\n\nRefs: abcdef12", Id("abcdef12")),
            ("revert(ui): Add a cache", Subject("Add a cache")),
            ("Revert #3 because it clashes with #5 (#9)", PullRequest(3)),
        ] {
            assert_eq!(claims(message)[0], [first], "{message}");
        }
    }

    #[test]
    fn a_list_names_several() {
        let message =
            "Go back\n\nThis reverts commits:\n- abcdef12 Add a\n- 1234567a Add b\nSee 7654321a";
        assert_eq!(claims(message)[0], [Id("abcdef12"), Id("1234567a")]);
    }

    #[test]
    fn merely_using_the_word_claims_nothing() {
        for message in [
            "Add a revert button (#3)",
            "Revertible jobs #3",
            "Doc\n\n> This reverts commit abcdef12.",
            "Add\n\nReverts are listed since #3.",
        ] {
            assert!(claims(message).is_empty(), "{message}");
        }
    }

    #[test]
    fn a_revert_of_a_revert_is_titled_a_reland() {
        for title in [
            "Revert \"Revert \"Add\"\"",
            "Reapply \"Add\"",
            "feat: add (re-land)",
        ] {
            assert!(
                is_titled_reland(title) && !is_titled_revert(title),
                "{title}"
            );
        }
        for title in [
            "Revert \"Add\"",
            "Revert \"Reapply \"Add\"\"",
            "Undo the cache",
        ] {
            assert!(
                !is_titled_reland(title) && is_titled_revert(title),
                "{title}"
            );
        }
    }
}
