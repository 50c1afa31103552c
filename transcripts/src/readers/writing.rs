//! Text on its way into a file, before it is hashed.

use crate::recording::Certainty;

/// Text that a call puts in a file.
#[derive(Debug, PartialEq)]
pub(crate) struct Writing {
    pub path: String,
    pub certainty: Certainty,
    /// What it replaces, as far as that is known.
    pub old: String,
    pub new: String,
}

impl Writing {
    pub fn replacement(path: &str, old: &str, new: &str) -> Self {
        Self {
            path: path.to_owned(),
            certainty: Certainty::Exact,
            old: old.to_owned(),
            new: new.to_owned(),
        }
    }

    /// A whole file, whose earlier content is unknown.
    pub fn whole(path: &str, content: &str) -> Self {
        Self {
            certainty: Certainty::Blind,
            ..Self::replacement(path, "", content)
        }
    }

    /// Text of which some may have gone into the file.
    pub fn guess(path: &str, text: &str) -> Self {
        Self {
            certainty: Certainty::Guess,
            ..Self::replacement(path, "", text)
        }
    }

    /// From the lines of a diff's hunks.
    pub fn from_hunks<'a>(path: &str, lines: impl IntoIterator<Item = &'a str>) -> Self {
        let mut writing = Self::replacement(path, "", "");
        for line in lines {
            writing.push_diff_line(line);
        }
        writing
    }

    /// From a unified diff of one file.
    pub fn from_diff(path: &str, diff: &str) -> Self {
        let hunks = diff.lines().skip_while(|line| !line.starts_with("@@"));
        Self::from_hunks(path, hunks)
    }

    pub fn push_diff_line(&mut self, line: &str) {
        let side = match line.as_bytes().first() {
            Some(b'+') => &mut self.new,
            Some(b'-') => &mut self.old,
            _ => return,
        };
        side.push_str(&line[1..]);
        side.push('\n');
    }
}
