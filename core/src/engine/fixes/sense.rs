//! Whether a commit says that it repairs something.

use std::sync::LazyLock;

use regex::Regex;

use super::declared;
use crate::engine::changes::Change;
use crate::engine::history::{History, NodeIndex};
use crate::engine::messages::{after, pattern, title, without_own_number, words};
use crate::repo::config::FixWords;

/// A commit that mentions a repair among other work is a fix if it changes at most this many lines.
const MOST_MIXED_LINES: usize = 100;

/// What a title says of repairs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sense {
    /// The commit is a repair.
    Repair,
    /// It is a repair, but does not say of what: "fix tests".
    Vague,
    /// It does other work too, or does something in order to repair.
    Mixed,
    /// It keeps something from happening, which is a repair if the message shows a defect.
    Guard,
    /// It only tidies, or satisfies a formatter or a linter.
    Tidying,
    None,
}

/// A type, an area, a tag or a ticket before the title proper.
static PREFIX: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:\[[^\]]*\]\s*:?|:[a-z_]+:|[^\s:(]+(?: fix)?\s?(?:\([^)]*\))?!?\s?:|[a-z]+-[0-9]+\s|[^\x00-\x7f]+\s)\s*",
    )
});

/// A prefix that marks a fix.
static FIX_TYPE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?:\[|:)?(?:(?:bug|hot)?[ -]?fix(?:es|ed)?|bug|regression)\s?[\]:(!/]|^🐛|^🚑| fix:")
});

/// A prefix that marks work of another kind.
static OTHER_TYPE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:feat|feature|perf|refactor|style|revert)[:(!]"));

/// A verb of repair that opens the title.
static REPAIR: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x-u)^(?:(?:try|trying|attempt)\s(?:to\s)?|really\s|properly\s|actually\s|quick\s)?
            (?:(?:bug|hot)?[\s-]?fix(?:es|ed|ing)? | correct(?:s|ed)? | repair(?:s|ed)?
                | de-?flake | unbreak)(?:[\x00-\x20,.:/!]|$)",
    )
});

/// A verb that opens the title and is one of repair when a defect follows.
static AVERSION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x-u)^(?:prevent|avoid|resolve|address|handle|guard|stop|eliminate|remove|plug|solve
                |don'?t|do\snot|work\s?around)[a-z]*\s(?:[!-~]+\s){0,4}?
            (?:crash|panic|leak|races?\b|racy|hang(?:s|ing)?\b|deadlock|regression|bugs?\b|flak[ey]
                |overflow|underflow|segfault|corrupt|infinite\s|use-after|double[\s-]free
                |(?:null|nil)\s(?:pointer|deref|ref|access)|npe\b|incorrect|wrong|broken)",
    )
});

/// A repair that is named later in the title.
static MENTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x-u)(?:\band|\bto|[,;&+:.-])\s(?:fix(?:es|ed)?|correct)\s
            | \s(?:bug)?fix(?:es|ed)?(?:$|[,;:.]|\s(?:for|in|and|to|-)\s)
            | \bto\s(?:prevent|avoid)\s(?:an?\s)?(?:crash|panic|leak|race|hang|deadlock)",
    )
});

/// A verb that opens the titles of many fixes, and of as many other changes.
static GUARD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x-u)^(?:prevent|avoid|handle|guard|stop|ensure|make\ssure|restore|preserve|reject
            |don'?t|do\snot|never)\s",
    )
});

/// What opens a title whose type says "fix" of work that only tidies.
static TIDYING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x-u)^(?:refactor|reformat|reorgani[sz]e|simplify|tidy|consolidate
            | (?:remove|drop|delete)\s(?:[!-~]+\s)?(?:dead\s?code|unused))\b",
    )
});

/// Words for what a defect does. A "regression test" is none.
static SYMPTOM: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?ix-u)\b(?:crash|panic|segfault|deadlock|leak|data\srace|race\scondition|flak[ey]|broken?\b
            | regressed | regression(?:\s(?:from|in|introduced|caused|where|that)\b|s?[.,:])
            | a\sbug\b | compilation | overwritten | corrupt)",
    )
});

/// Whether a message tells of something that went wrong when the code was built or run.
pub(super) fn names_symptom(message: &str) -> bool {
    SYMPTOM.is_match(message)
}

/// Whether the commit at `node` is a fix by its own account.
pub(super) fn is_fix(
    history: &History,
    node: NodeIndex,
    change: &Change,
    fix_words: &FixWords,
) -> bool {
    let entry = &history.nodes[node];
    let message = &entry.commit.message;
    if entry.commit.is_merge {
        return false;
    }
    if declared::in_trailers(message).next().is_some() {
        return true;
    }
    let is_small = change.lines_written() + change.lines_removed() <= MOST_MIXED_LINES;
    // Midway through a branch, "fix tests" mends what the branch itself broke.
    let is_first = *history.brought_in_by(entry.landing).start() == node;
    match title_sense(title(message)) {
        Sense::Repair => true,
        Sense::Vague => is_first,
        Sense::Mixed => is_small && is_first,
        Sense::Tidying => false,
        Sense::Guard if is_first && shows_defect(message) => true,
        Sense::Guard | Sense::None => {
            let is_feature = OTHER_TYPE.is_match(title(message));
            (has_line(message, "fixes:") && !is_feature)
                || fix_words.is_configured_in(title(message))
        }
    }
}

fn shows_defect(message: &str) -> bool {
    names_symptom(message)
        || has_line(message, "fixes #")
        || !declared::declared_origins(message).is_empty()
}

fn has_line(message: &str, start: &str) -> bool {
    let mut body = message.lines().skip(1);
    body.any(|line| after(line, start).is_some())
}

/// Reads a title by its type, its verb and what the verb acts on.
pub fn title_sense(title: &str) -> Sense {
    let title = without_own_number(title).to_lowercase();
    let mut rest = title.as_str();
    let mut is_typed_fix = false;
    let mut is_typed_other = false;
    while let Some(prefix) = PREFIX.find(rest) {
        is_typed_fix |= FIX_TYPE.is_match(prefix.as_str());
        is_typed_other |= OTHER_TYPE.is_match(prefix.as_str());
        rest = &rest[prefix.end()..];
    }
    let opens_with_repair = REPAIR.is_match(rest) || AVERSION.is_match(rest);
    if is_typed_fix || (opens_with_repair && !is_typed_other) {
        if TIDYING.is_match(rest) {
            Sense::Tidying
        } else if answers_review(rest) {
            Sense::Vague
        } else if !words(rest).all(|word| is_vague(word) || is_about_tidiness(word)) {
            Sense::Repair
        } else if words(rest).any(is_about_tidiness) {
            Sense::Tidying
        } else {
            Sense::Vague
        }
    } else if rest.starts_with("revert") || words(rest).any(is_about_tidiness) {
        Sense::None
    } else if opens_with_repair || MENTION.is_match(rest) {
        Sense::Mixed
    } else if !is_typed_other && GUARD.is_match(rest) {
        Sense::Guard
    } else {
        Sense::None
    }
}

/// As in "address review comments on paging", which says where but not what.
fn answers_review(title: &str) -> bool {
    let mut opening = words(title).take(4);
    opening.next() == Some("address")
        && opening.any(|word| matches!(word, "review" | "feedback" | "comments" | "findings"))
}

#[rustfmt::skip]
fn is_vague(word: &str) -> bool {
    word.starts_with("fix") || word.bytes().all(|byte| byte.is_ascii_digit()) || matches!(
        word,
        "a" | "the" | "some" | "more" | "few" | "up" | "and" | "in" | "for" | "from" | "after"
            | "again" | "all" | "test" | "tests" | "unit" | "failing" | "failure" | "failures"
            | "broken" | "ci" | "build" | "compile" | "compilation" | "error" | "errors" | "issue"
            | "issues" | "review" | "comments" | "feedback" | "findings" | "pr" | "address"
            | "resolve" | "apply" | "run" | "remaining" | "code" | "check" | "checks"
    )
}

#[rustfmt::skip]
fn is_about_tidiness(word: &str) -> bool {
    matches!(
        word,
        "lint" | "lints" | "linter" | "linting" | "format" | "formatting" | "fmt" | "gofmt"
            | "rustfmt" | "clippy" | "ruff" | "eslint" | "prettier" | "markdownlint" | "golangci"
            | "style" | "whitespace" | "indentation" | "warning" | "warnings" | "merge"
            | "conflict" | "conflicts" | "rebase"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_sense(sense: Sense, titles: &[&str]) {
        for title in titles {
            assert_eq!(title_sense(title), sense, "{title}");
        }
    }

    #[test]
    fn a_type_or_an_opening_verb_makes_a_repair() {
        assert_sense(
            Sense::Repair,
            &[
                "fix(ui)!: keep the cursor in view (#12)",
                "[release/1.2] Fixed the rounding of tax",
                "SHOP-7 Correct the rounding of tax",
                "northd: Prevent a crash on an empty table.",
                "Bug fix: chain the cause of a timeout",
                "[BugFix] Count empty carts",
                "🐛 Count empty carts",
                "docs: fix the path of the config",
                "fix(lint): report unused labels",
            ],
        );
    }

    #[test]
    fn a_fix_word_alone_is_not_enough() {
        assert_sense(
            Sense::None,
            &[
                "feat: friendlier error messages",
                "Add a crash reporter",
                "Add regression tests for paging",
                "Add the fix-flaky-test script",
                "Update bug reporting instructions",
                "Resolve friendly names",
                "Fixtures for paging",
                "fixup! Add paging",
                "Revert \"fix: count empty carts\"",
            ],
        );
    }

    #[test]
    fn lesser_senses_are_told_apart() {
        assert_sense(
            Sense::Tidying,
            &[
                "Fix lint errors",
                "fix: formatting",
                "fix merge conflicts",
                "fix: remove dead code",
            ],
        );
        assert_sense(
            Sense::Vague,
            &[
                "fix tests",
                "Fix the build",
                "fix: address review comments on paging",
            ],
        );
        assert_sense(
            Sense::Mixed,
            &["Add paging and fix the count", "Paging fixes"],
        );
        assert_sense(
            Sense::Guard,
            &["Handle an empty cart", "ui: don't close twice"],
        );
    }

    #[test]
    fn a_guard_needs_a_defect_in_its_message() {
        for body in ["It used to panic.", "Fixes #12", "A regression from #3."] {
            assert!(
                shows_defect(&format!("Handle an empty cart\n\n{body}")),
                "{body}"
            );
        }
        assert!(!shows_defect(
            "Handle gift cards\n\nWith a regression test for the broker."
        ));
    }
}
