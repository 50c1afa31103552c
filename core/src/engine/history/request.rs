//! Which pull request a commit says that it landed.

use crate::repo::git::Commit;

/// How subjects start on GitHub and Bitbucket Server, and on Azure DevOps.
const SUBJECT_STARTS: [&str; 3] = ["Merge pull request #", "Pull request #", "Merged PR "];
/// How the subjects of squashes end, before the number and a closing bracket.
const SUBJECT_ENDS: [&str; 3] = [" (#", " (!", " (pull request #"];
/// Lines of the body that end in a request's number or address.
const LINE_STARTS: [&str; 6] = [
    "See merge request ",
    "Part-of: ",
    "PR-URL: ",
    "Pull Request resolved: ",
    "Pull-Request: ",
    "Reviewed-on: ",
];

/// The number of the pull request, merge request or Gerrit change that a commit landed.
pub fn landed_request(commit: &Commit) -> Option<u32> {
    in_subject(commit.subject()).or_else(|| commit.message.lines().skip(1).find_map(in_line))
}

fn in_subject(subject: &str) -> Option<u32> {
    let at_end = subject.trim_end().strip_suffix(')').and_then(|rest| {
        let mut ends = SUBJECT_ENDS.iter();
        ends.find_map(|end| rest.rsplit_once(end)?.1.parse().ok())
    });
    at_end.or_else(|| {
        let rest = after_any(subject, &SUBJECT_STARTS)?;
        rest.split([' ', ':']).next()?.parse().ok()
    })
}

fn in_line(line: &str) -> Option<u32> {
    let address = after_any(line, &LINE_STARTS)?.split_whitespace().next()?;
    let number = address.trim_end_matches(['>', '/']).rsplit(['/', '!', '#']);
    number.take(1).find_map(|digits| digits.parse().ok())
}

fn after_any<'a>(text: &'a str, starts: &[&str]) -> Option<&'a str> {
    starts.iter().find_map(|start| {
        let (head, rest) = text.split_at_checked(start.len())?;
        head.eq_ignore_ascii_case(start).then_some(rest)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_forge_has_its_wording() {
        for subject in [
            "Add a queue (#12)",
            "Revert \"Add a queue (#9)\" (#12)",
            "Merge pull request #12 from bob/main",
            "Merged PR 12: Add a queue",
            "Merged in queue (pull request #12)",
        ] {
            assert_eq!(in_subject(subject), Some(12), "{subject}");
        }
        for line in [
            "See merge request shop/api!12",
            "Part-of: <https://example.com/shop/api/-/merge_requests/12>",
            "PR-URL: https://example.com/shop/api/pull/12",
            "Reviewed-on: https://example.com/c/api/+/12",
        ] {
            assert_eq!(in_line(line), Some(12), "{line}");
        }
        assert_eq!(in_subject("Fix #12 (again)"), None);
        assert_eq!(in_line("Part-of: the plan for 2026"), None);
    }
}
