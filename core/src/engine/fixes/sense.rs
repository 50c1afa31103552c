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
    /// It only satisfies a formatter or a linter.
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
                | de-?flake | unbreak)(?:[\s,.:/]|$)",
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
            | \s(?:bug)?fix(?:es|ed)?(?:$|[,;:.]|\s(?:for|in|and)\s)
            | \bto\s(?:prevent|avoid)\s(?:an?\s)?(?:crash|panic|leak|race|hang|deadlock)",
    )
});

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
        Sense::None => {
            let has_trailer = message
                .lines()
                .skip(1)
                .any(|line| after(line, "fixes:").is_some());
            let is_feature = OTHER_TYPE.is_match(title(message));
            (has_trailer && !is_feature) || fix_words.is_configured_in(title(message))
        }
    }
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
        if !words(rest).all(|word| is_vague(word) || is_about_tidiness(word)) {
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
    } else {
        Sense::None
    }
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
            &["Fix lint errors", "fix: formatting", "fix merge conflicts"],
        );
        assert_sense(
            Sense::Vague,
            &["fix tests", "Fix the build", "fix: address review feedback"],
        );
        assert_sense(
            Sense::Mixed,
            &["Add paging and fix the count", "Paging fixes"],
        );
    }
}
