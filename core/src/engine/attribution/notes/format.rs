//! One note, in the form of the Git AI Standard 3.

use std::collections::BinaryHeap;

use bstr::{BString, ByteSlice};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::engine::attribution::found::Contributor;
use crate::model::agents::agent_named;
use crate::model::models;
use crate::repo::text;

/// Who wrote a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Writer {
    Agent,
    Person,
}

/// Lines of one writer, counted from 1, ends included.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct NotedSpan {
    first: u32,
    last: u32,
    /// A position in [`Note::contributors`], or `None` for a person.
    contributor: Option<u32>,
}

#[derive(Debug, Serialize, Deserialize)]
struct NotedFile {
    path: BString,
    /// In order, and apart from each other.
    spans: Vec<NotedSpan>,
}

/// Who wrote which lines of one commit.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Note {
    contributors: Vec<Contributor>,
    /// Sorted by path.
    files: Vec<NotedFile>,
}

#[derive(Deserialize)]
struct NoteMetadata {
    schema_version: String,
    prompts: Option<FxHashMap<String, NoteRecord>>,
    sessions: Option<FxHashMap<String, NoteRecord>>,
}

#[derive(Deserialize)]
struct NoteRecord {
    agent_id: Option<AgentId>,
}

#[derive(Deserialize, PartialEq, Eq, Hash)]
struct AgentId {
    tool: Option<String>,
    model: Option<String>,
}

impl Note {
    /// `None` unless all of it is in the known form.
    pub fn parse(text: &[u8]) -> Option<Self> {
        let lines = text.lines_with_terminator();
        let before_divider = lines.take_while(|line| line.trim_ascii_end() != b"---");
        let (listing, rest) = text.split_at(before_divider.map(<[u8]>::len).sum());
        let metadata: NoteMetadata = serde_json::from_slice(rest.strip_prefix(b"---")?).ok()?;
        if !metadata.schema_version.starts_with("authorship/3.") {
            return None;
        }
        let mut note = Self::default();
        let mut positions = FxHashMap::default();
        for line in listing.lines().filter(|line| !line.trim_ascii().is_empty()) {
            let Some(entry) = line.strip_prefix(b"  ") else {
                note.files.push(NotedFile::named(line));
                continue;
            };
            let entry = entry.to_str().ok()?.trim();
            let (key, ranges) = entry.split_once(' ').unwrap_or((entry, ""));
            let is_person = key == "human" || key.starts_with("h_");
            let contributor = (!is_person).then(|| {
                *positions
                    .entry(metadata.agent_id(key))
                    .or_insert_with_key(|&id| {
                        note.contributors.push(contributor(id));
                        note.contributors.len() as u32 - 1
                    })
            });
            note.files.last_mut()?.add(ranges, contributor)?;
        }
        note.files.sort_by(|a, b| a.path.cmp(&b.path));
        for file in &mut note.files {
            file.spans = without_overlaps(&file.spans);
        }
        Some(note)
    }

    /// Tells who wrote a line, counted from 0, of one file. A line under no key is unknown.
    ///
    /// Notes number a notebook's lines of JSON, which are not the lines that are counted.
    pub fn writers(&self, path: &BString) -> Option<impl Fn(u32) -> Option<Writer> + use<'_>> {
        let position = self
            .files
            .binary_search_by(|file| file.path.cmp(path))
            .ok()?;
        let file = &self.files[position];
        (!text::is_notebook(path)).then_some(move |line: u32| file.writer(line + 1))
    }

    /// Those who have a line in a file for which `counts` holds, in order.
    pub(crate) fn contributors(&self, mut counts: impl FnMut(&[u8]) -> bool) -> Vec<Contributor> {
        let mut found = FxHashSet::default();
        for file in &self.files {
            let in_file = file.spans.iter().filter_map(|span| span.contributor);
            if in_file.clone().any(|position| !found.contains(&position)) && counts(&file.path) {
                found.extend(in_file);
            }
        }
        let known = found
            .iter()
            .filter_map(|&position| self.contributors.get(position as usize));
        let mut contributors: Vec<_> = known.cloned().collect();
        contributors.sort();
        contributors.dedup();
        contributors
    }
}

impl NotedFile {
    fn named(line: &[u8]) -> Self {
        let unquoted = line
            .strip_prefix(b"\"")
            .and_then(|path| path.strip_suffix(b"\""));
        Self {
            path: unquoted.unwrap_or(line).into(),
            spans: Vec::new(),
        }
    }

    /// Takes in ranges such as `1-4,9`, unless they are malformed.
    fn add(&mut self, ranges: &str, contributor: Option<u32>) -> Option<()> {
        for range in ranges
            .split(',')
            .map(str::trim)
            .filter(|range| !range.is_empty())
        {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            self.spans.push(NotedSpan {
                first: first.parse().ok()?,
                last: last.parse().ok()?,
                contributor,
            });
        }
        Some(())
    }

    fn writer(&self, line: u32) -> Option<Writer> {
        let span = self
            .spans
            .get(self.spans.partition_point(|span| span.last < line))?;
        let writer = span.contributor.map_or(Writer::Person, |_| Writer::Agent);
        (span.first <= line).then_some(writer)
    }
}

/// Sorts spans. Where they overlap, the one that is listed last wins.
fn without_overlaps(listed: &[NotedSpan]) -> Vec<NotedSpan> {
    let mut by_start: Vec<_> = (0..listed.len()).collect();
    by_start.sort_by_key(|&position| listed[position].first);
    let mut waiting = by_start.into_iter().peekable();
    let mut begun = BinaryHeap::new();
    let mut spans = Vec::new();
    let mut line = Some(0);
    while let Some(first) = line {
        while let Some(position) = waiting.next_if(|&position| listed[position].first <= first) {
            begun.push(position);
        }
        while begun
            .peek()
            .is_some_and(|&position| listed[position].last < first)
        {
            begun.pop();
        }
        line = waiting.peek().map(|&position| listed[position].first);
        if let Some(winner) = begun.peek().map(|&position| listed[position]) {
            let last = line.map_or(winner.last, |next| winner.last.min(next - 1));
            spans.push(NotedSpan {
                first,
                last,
                ..winner
            });
            line = last.checked_add(1);
        }
    }
    spans
}

fn contributor(id: Option<&AgentId>) -> Contributor {
    Contributor {
        agent: agent_named(id.and_then(|id| id.tool.as_deref()).unwrap_or_default()),
        model: id.and_then(|id| models::spelled(id.model.as_deref()?)),
    }
}

impl NoteMetadata {
    fn agent_id(&self, key: &str) -> Option<&AgentId> {
        let record = match key.split_once("::").filter(|_| key.starts_with("s_")) {
            Some((session, _)) => self.sessions.as_ref()?.get(session),
            None => self.prompts.as_ref()?.get(key),
        };
        record?.agent_id.as_ref()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const METADATA: &str = r#"---
{"schema_version": "authorship/3.0.0",
 "sessions": {"s_1": {"agent_id": {"tool": "github-copilot"}}},
 "prompts": {"abcdef0": {"agent_id": {"tool": "cursor", "model": "gpt-5-high"},
 "messages": [{"text": "a private talk"}]}}}"#;

    fn parse(listing: &str) -> Option<Note> {
        Note::parse(format!("{listing}{METADATA}").as_bytes())
    }

    #[test]
    fn lines_go_to_agents_people_or_nobody() {
        let note = parse("\"my file.rs\"\n  s_1::t_2 1-2,9\n  h_7 4\nb.rs\n  abcdef0 3\n").unwrap();
        assert_eq!(agents(&note), "copilot cursor");
        assert_eq!(
            note.contributors(|path| path == b"b.rs")[0]
                .model
                .as_deref(),
            Some("gpt-5")
        );
        let writer = note.writers(&"my file.rs".into()).unwrap();
        let agent = Some(Writer::Agent);
        let person = Some(Writer::Person);
        assert_eq!(
            [0, 1, 2, 3, 8, 9].map(writer),
            [agent, agent, None, person, agent, None]
        );
        assert!(!postcard::to_stdvec(&note).unwrap().contains_str("private"));
    }

    fn agents(note: &Note) -> String {
        let contributors = note.contributors(|_| true).into_iter();
        contributors
            .map(|one| one.agent)
            .collect::<Vec<_>>()
            .join(" ")
    }

    #[test]
    fn only_agent_lines_make_a_marker() {
        for (listing, expected) in [
            ("", ""),
            ("a\n  human 1-9\n", ""),
            ("a\n  abcdef0 2-3,9-4\n  human 1-9\n", ""),
            ("a\n  unknown 1\n", "other"),
        ] {
            assert_eq!(agents(&parse(listing).unwrap()), expected, "{listing}");
        }
    }

    #[test]
    fn two_spellings_of_an_agent_are_one_contributor() {
        let text = r#"a
  one 1
  two 2
---
{"schema_version": "authorship/3.0.0", "prompts": {
 "one": {"agent_id": {"tool": "cursor"}}, "two": {"agent_id": {"tool": "Cursor"}}}}"#;
        assert_eq!(agents(&Note::parse(text.as_bytes()).unwrap()), "cursor");
    }

    #[test]
    fn the_last_of_overlapping_ranges_wins() {
        let note = parse("a\n  human 3\n  abcdef0 1-4294967295\n  human 4-5\n").unwrap();
        let writer = note.writers(&"a".into()).unwrap();
        let is_agents = [0, 2, 3, 4, 5].map(|line| writer(line) == Some(Writer::Agent));
        assert_eq!(is_agents, [true, true, false, false, true]);
    }

    #[test]
    fn other_forms_do_not_parse() {
        assert!(parse("  abcdef0 1\n").is_none());
        assert!(parse("a\n  abcdef0 x\n").is_none());
        assert!(Note::parse(b"---\n{\"schema_version\": \"authorship/4.0\"}").is_none());
        assert!(Note::parse(b"Reviewed.").is_none());
    }
}
