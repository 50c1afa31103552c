//! The words that make a subject a fix.

const WORDS: [&str; 11] = [
    "fix",
    "bug",
    "revert",
    "hotfix",
    "regress",
    "broke",
    "typo",
    "wrong",
    "incorrect",
    "crash",
    "error",
];
const INFLECTIONS: &[&str] = &["", "s", "es", "d", "ed", "ing", "ion", "ions", "ly", "n"];

/// Words in lower case, and the endings that each may take.
#[derive(Clone, Debug)]
pub struct FixWords {
    words: Vec<String>,
    endings: &'static [&'static str],
}

impl Default for FixWords {
    fn default() -> Self {
        Self::new(None, Vec::new())
    }
}

impl FixWords {
    pub(super) fn new(instead: Option<Vec<String>>, extra: Vec<String>) -> Self {
        let words = instead
            .unwrap_or_else(|| WORDS.map(String::from).into())
            .into_iter()
            .chain(extra);
        Self {
            words: words
                .map(|word| word.trim().to_lowercase())
                .filter(|word| !word.is_empty())
                .collect(),
            endings: INFLECTIONS,
        }
    }

    /// The built-in words without inflections.
    pub fn published() -> Self {
        Self {
            endings: &[""],
            ..Self::default()
        }
    }

    pub fn is_in(&self, subject: &str) -> bool {
        let subject = subject.to_lowercase();
        let mut present = self.words.iter().filter(|word| subject.contains(*word));
        present.any(|word| self.stands_whole(word, &subject))
    }

    /// Whether a word that the config added is in `subject`.
    pub fn is_configured_in(&self, subject: &str) -> bool {
        let mut configured = self
            .words
            .iter()
            .filter(|word| !WORDS.contains(&word.as_str()));
        configured.any(|word| self.stands_whole(word, &subject.to_lowercase()))
    }

    /// Whether `word` stands in `subject` by itself or with one of the endings.
    fn stands_whole(&self, word: &str, subject: &str) -> bool {
        subject.match_indices(word).any(|(at, _)| {
            let rest = &subject[at + word.len()..];
            let ending = &rest[..rest.find(|c| !joins_words(c)).unwrap_or(rest.len())];
            !subject[..at].ends_with(joins_words) && self.endings.contains(&ending)
        })
    }
}

/// Scripts from Thai onwards, CJK among them, put no space between words.
fn joins_words(c: char) -> bool {
    c == '_' || (c.is_alphanumeric() && c < '\u{e00}')
}

#[cfg(test)]
mod tests {
    use super::FixWords;

    #[test]
    fn words_count_whole_and_inflected() {
        let words = FixWords::new(None, vec!["修复".into()]);
        for subject in [
            "fix(api): x",
            "HOTFIXES",
            "Undo a regression",
            "Broken link",
            "紧急修复登录",
        ] {
            assert!(words.is_in(subject), "{subject}");
        }
        for subject in [
            "Drop the debugger prefix",
            "Add a fixture",
            "Add fix_words",
            "Add a broker",
        ] {
            assert!(!words.is_in(subject), "{subject}");
        }
        assert!(FixWords::published().is_in("Fix it") && !FixWords::published().is_in("Fixed it"));
    }
}
