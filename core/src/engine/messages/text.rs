//! The parts of a message: its title, and the ids and numbers in it.

use regex::Regex;

use crate::model::ObjectId;

/// Subjects that a forge writes itself, putting the request's title below.
const FIXED_SUBJECTS: [&str; 3] = ["Merged in ", "Merge pull request #", "Merge branch '"];
/// What Azure DevOps and Bitbucket Data Center put before a title, up to a number and a colon.
const NUMBERED_PREFIXES: [&str; 2] = ["Merged PR ", "Pull request #"];
/// The digits of a SHA-256 id.
const MOST_DIGITS: usize = 64;

/// The line that a person wrote to sum a commit up. Mostly that is its subject.
pub fn title(message: &str) -> &str {
    let mut lines = message.lines().map(str::trim);
    let subject = lines.next().unwrap_or_default();
    if FIXED_SUBJECTS
        .iter()
        .any(|start| subject.starts_with(start))
    {
        let below = lines.find(|line| !line.is_empty());
        return below
            .filter(|line| !line.starts_with('#'))
            .unwrap_or(subject);
    }
    let numbered = NUMBERED_PREFIXES
        .iter()
        .find_map(|prefix| subject.strip_prefix(prefix));
    match numbered.and_then(|rest| rest.split_once(": ")) {
        Some((number, title)) if number.parse::<u32>().is_ok() => title,
        _ => subject,
    }
}

/// Compiles a pattern that is part of the source.
pub fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// What follows `start`, if `text` begins with it in any case.
pub fn after<'a>(text: &'a str, start: &str) -> Option<&'a str> {
    let (head, rest) = text.split_at_checked(start.len())?;
    head.eq_ignore_ascii_case(start).then_some(rest)
}

/// The words that could be a commit's id, whole or shortened.
pub fn commit_ids(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| {
            (ObjectId::LEAST_DIGITS..=MOST_DIGITS).contains(&word.len())
                && word.bytes().all(|byte| byte.is_ascii_hexdigit())
        })
}

/// The numbers written as `#12`, as `!12`, or in the address of a pull or merge request.
pub fn request_numbers(text: &str) -> impl Iterator<Item = u32> {
    let signed = text.split(['#', '!']).skip(1);
    let pulls = text.split("/pull/").skip(1);
    let merges = text.split("/merge_requests/").skip(1);
    let numbers = signed.chain(pulls).chain(merges);
    numbers.filter_map(|rest| {
        rest.split(|c: char| !c.is_ascii_alphanumeric())
            .next()?
            .parse()
            .ok()
    })
}

/// A subject without the `(#12)` that a squash added to it.
pub fn without_own_number(subject: &str) -> &str {
    let subject = subject.trim_end();
    let Some(open) = subject.strip_suffix(')') else {
        return subject;
    };
    let splits = [" (#", " (!", " (pull request #"].map(|start| open.rsplit_once(start));
    let numbered = splits
        .into_iter()
        .flatten()
        .find(|(_, digits)| digits.parse::<u32>().is_ok());
    numbered.map_or(subject, |(rest, _)| rest)
}

/// The commits and requests that a message names.
pub struct Mentions<'a> {
    ids: Vec<&'a str>,
    requests: Vec<u32>,
}

impl<'a> Mentions<'a> {
    pub fn of(message: &'a str) -> Self {
        Self {
            ids: commit_ids(message).collect(),
            requests: request_numbers(message).collect(),
        }
    }

    /// Whether it names a commit by its id, or by the request that landed it.
    pub fn names(&self, id: ObjectId, request: Option<u32>) -> bool {
        let id = id.to_string();
        self.ids.iter().any(|digits| after(&id, digits).is_some())
            || request.is_some_and(|number| self.requests.contains(&number))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_is_found_where_each_forge_puts_it() {
        for message in [
            "Add a cache\n\nIt is faster.",
            "Merged PR 12: Add a cache",
            "Pull request #12: Add a cache",
            "Merged in cache (pull request #12)\n\nAdd a cache\n\nApproved-by: Ann",
            "Merge pull request #12 from ann/cache\n\nAdd a cache",
            "Merge branch 'cache' into 'main'\n\nAdd a cache\n\nSee merge request shop/api!12",
        ] {
            assert_eq!(title(message), "Add a cache", "{message}");
        }
        assert_eq!(
            title("Merge branch 'main'\n\n# Conflicts:"),
            "Merge branch 'main'"
        );
    }

    #[test]
    fn an_id_is_named_in_either_case() {
        let id = ObjectId::from_bytes(&[0xab; 20]).unwrap();
        for (message, is_named) in [
            ("Undo abababa", true),
            ("Undo ABABABA", true),
            ("Undo abababb", false),
        ] {
            assert_eq!(Mentions::of(message).names(id, None), is_named, "{message}");
        }
    }

    #[test]
    fn numbers_are_read_from_signs_and_addresses() {
        let text =
            "#1, !2, https://x.test/a/pull/3 and https://x.test/a/-/merge_requests/4, not #5a";
        assert_eq!(request_numbers(text).collect::<Vec<_>>(), [1, 2, 3, 4]);
    }
}
