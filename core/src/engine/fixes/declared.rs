//! The origins that a fix's message names.

use std::sync::LazyLock;

use regex::Regex;

use crate::engine::messages::{Claim, after, commit_ids, pattern, request_numbers};

/// Trailers whose value is the commit at fault.
const TRAILERS: [&str; 5] = [
    "fixes:",
    "regressed-by:",
    "introduced-by:",
    "caused-by:",
    "broken-by:",
];
/// How far back the words may stand that say that a defect was introduced.
const CLAUSE_BYTES: usize = 80;

/// A phrase that lays the blame, and the word that follows it.
static BLAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?ix-u)\b(?:
            (?<plain> regress(?:ion|ions|ed)\s+(?:from|in|by|since|after|with|of)
                | broken?\s+(?:in|by|since|after|with) | bisected\s+to )
            | (?:introduced|caused)\s+(?:in|by|with)
        )\s+(?:(?:the\s+)?(?:commit|pr|mr|pull\s+request|merge\s+request|change)\s+)?
        (?<name>[!-~]+)",
    )
});

/// A phrase that lays the blame on the word before it.
static CULPRIT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?ix-u)\s(?:(?:which|accidentally|inadvertently)\s+)*(?:broke|regressed
            | (?:introduced|caused)\s+(?:an?\s+)?(?:[a-z]+\s+)?
                (?:regressions?|bugs?|race|leak|crash|deadlock|panic))\b",
    )
});

/// A word that shows that what was "introduced" is a defect, and no feature.
static DEFECT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?ix-u)\b(?:regress|bugs?\b|issues?\b|problem|defect|crash|leak|race\b|deadlock|panic
            |fail|error|typo|mistake|flak|break|broke|accident|inadvertent)",
    )
});

/// The commits that trailers such as `Fixes: ID` name.
pub(super) fn in_trailers(message: &str) -> impl Iterator<Item = Claim<'_>> {
    let values = message.lines().filter_map(|line| {
        TRAILERS
            .iter()
            .find_map(|trailer| after(line.trim_start(), trailer))
    });
    // A quoted subject follows the id, and a number after `Fixes:` is an issue's.
    let before_subject = values.filter_map(|value| value.split(['(', '"']).next());
    before_subject.flat_map(commit_ids).map(Claim::Id)
}

/// Every commit that a fix's message blames, in a trailer or in a sentence.
pub fn declared_origins(message: &str) -> Vec<Claim<'_>> {
    let mut claims: Vec<_> = in_trailers(message).collect();
    for found in BLAME.captures_iter(message) {
        let (Some(phrase), Some(name)) = (found.get(0), found.name("name")) else {
            continue;
        };
        if found.name("plain").is_some() || DEFECT.is_match(clause_before(message, phrase.start()))
        {
            claims.extend(claim_in(name.as_str()));
        }
    }
    for found in CULPRIT.find_iter(message) {
        let name = message[..found.start()].split_whitespace().next_back();
        claims.extend(name.and_then(claim_in));
    }
    claims
}

fn claim_in(word: &str) -> Option<Claim<'_>> {
    let number = request_numbers(word).next().map(Claim::PullRequest);
    number.or_else(|| commit_ids(word).next().map(Claim::Id))
}

/// The last words of the sentence that runs up to `end`.
fn clause_before(message: &str, end: usize) -> &str {
    let earliest = end.saturating_sub(CLAUSE_BYTES);
    let start = (earliest..end)
        .find(|&at| message.is_char_boundary(at))
        .unwrap_or(end);
    let paragraph = message[start..end]
        .rsplit("\n\n")
        .next()
        .unwrap_or_default();
    paragraph.rsplit(". ").next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::Claim::{Id, PullRequest};
    use super::*;

    #[test]
    fn trailers_and_sentences_name_origins() {
        for (body, origin) in [
            ("Fixes: abcdef12 (\"Use 1234567a\")", Id("abcdef12")),
            ("This is a regression from #418.", PullRequest(418)),
            ("#418 introduced a subtle race.", PullRequest(418)),
            ("See abcdef12, which broke paging.", Id("abcdef12")),
            (
                "The leak was introduced\nin commit abcdef12.",
                Id("abcdef12"),
            ),
            (
                "Broken by https://forge.test/shop/api/pull/418",
                PullRequest(418),
            ),
        ] {
            assert_eq!(
                declared_origins(&format!("Fix it\n\n{body}")),
                [origin],
                "{body}"
            );
        }
    }

    #[test]
    fn issues_and_features_are_no_origins() {
        for body in [
            "Fixes: #418",
            "Fixes #418",
            "#418 introduced a helper.",
            "A bug. Use the helper introduced in #418.",
        ] {
            assert_eq!(declared_origins(&format!("Fix it\n\n{body}")), [], "{body}");
        }
    }
}
