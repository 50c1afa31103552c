//! git-ai's line-level notes (Git AI Standard 3). Only line numbers and tool names are read, never conversations.

use std::ops::RangeInclusive;

use bstr::{BString, ByteSlice};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::model::agents::{agent_named, distinct_agents};
use crate::model::{Name, ObjectId, limits};
use crate::repo::cache::{Cache, Key};
use crate::repo::git::Repository;

pub const REFERENCE: &str = "refs/notes/ai";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Writer {
    Agent,
    Person,
}

/// Lines, counted from 1, sorted by their start.
type Spans = Vec<(RangeInclusive<u32>, Writer)>;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Note {
    /// Those who wrote at least one line.
    pub agents: Vec<Name>,
    /// Sorted by path.
    files: Vec<(BString, Spans)>,
}

#[derive(Deserialize)]
struct Metadata {
    schema_version: String,
    prompts: Option<FxHashMap<String, Record>>,
    sessions: Option<FxHashMap<String, Record>>,
}

#[derive(Deserialize)]
struct Record {
    agent_id: Option<AgentId>,
}

#[derive(Deserialize)]
struct AgentId {
    tool: Option<String>,
}

impl Note {
    pub fn parse(text: &[u8]) -> Option<Self> {
        let before_divider = text
            .lines_with_terminator()
            .take_while(|line| line.trim_ascii_end() != b"---");
        let (listing, rest) = text.split_at(before_divider.map(<[u8]>::len).sum());
        let metadata: Metadata = serde_json::from_slice(rest.strip_prefix(b"---")?).ok()?;
        if !metadata.schema_version.starts_with("authorship/3.") {
            return None;
        }
        let mut note = Self::default();
        for line in listing.lines().filter(|line| !line.trim_ascii().is_empty()) {
            let Some(entry) = line.strip_prefix(b"  ") else {
                let unquoted = line
                    .strip_prefix(b"\"")
                    .and_then(|path| path.strip_suffix(b"\""));
                note.files
                    .push((unquoted.unwrap_or(line).into(), Vec::new()));
                continue;
            };
            let entry = entry.to_str().ok()?.trim();
            let (key, ranges) = entry.split_once(' ').unwrap_or((entry, ""));
            let writer = if key == "human" || key.starts_with("h_") {
                Writer::Person
            } else {
                Writer::Agent
            };
            let spans = &mut note.files.last_mut()?.1;
            let known = spans.len();
            for range in ranges
                .split(',')
                .map(str::trim)
                .filter(|range| !range.is_empty())
            {
                let (first, last) = range.split_once('-').unwrap_or((range, range));
                let lines = first.parse().ok()?..=last.parse().ok()?;
                spans.extend((!lines.is_empty()).then_some((lines, writer)));
            }
            if writer == Writer::Agent && spans.len() > known {
                note.agents
                    .push(agent_named(metadata.tool(key).unwrap_or_default()));
            }
        }
        note.agents = distinct_agents(note.agents);
        note.files.sort_by(|a, b| a.0.cmp(&b.0));
        note.files
            .iter_mut()
            .for_each(|(_, spans)| spans.sort_by_key(|(lines, _)| *lines.start()));
        Some(note)
    }

    /// Tells who wrote a line, counted from 0, of one file. A line under no key is unknown.
    pub fn writers(&self, path: &BString) -> Option<impl Fn(u32) -> Option<Writer> + use<'_>> {
        let spans = &self.files[self
            .files
            .binary_search_by(|(known, _)| known.cmp(path))
            .ok()?]
        .1;
        Some(move |line: u32| {
            let (lines, writer) =
                spans[..spans.partition_point(|(lines, _)| *lines.start() <= line + 1)].last()?;
            lines.contains(&(line + 1)).then_some(*writer)
        })
    }
}

impl Metadata {
    fn tool(&self, key: &str) -> Option<&str> {
        let record = match key.split_once("::").filter(|_| key.starts_with("s_")) {
            Some((session, _)) => self.sessions.as_ref()?.get(session),
            None => self.prompts.as_ref()?.get(key),
        };
        record?.agent_id.as_ref()?.tool.as_deref()
    }
}

/// The notes of some commits.
#[derive(Default)]
pub struct Notes {
    by_commit: FxHashMap<ObjectId, Note>,
    /// Notes that are missing, too large or in no known form.
    pub skipped: usize,
}

impl Notes {
    pub fn load(repo: &Repository, cache: &Cache, is_wanted: impl Fn(ObjectId) -> bool) -> Self {
        let Some(head) = repo.find_commit(REFERENCE) else {
            return Self::default();
        };
        let Ok(listing) = repo.read(|reader| {
            reader
                .commit(head)
                .and_then(|head| reader.deltas(None, head.tree))
        }) else {
            return Self {
                skipped: 1,
                ..Self::default()
            };
        };
        let named = listing.iter().filter_map(|entry| {
            Some((
                ObjectId::from_hex(&entry.path.replace("/", ""))?,
                entry.new?.id,
            ))
        });
        let wanted: Vec<_> = named.filter(|&(commit, _)| is_wanted(commit)).collect();
        let read = |blob: ObjectId| {
            let parse = |text: &[u8]| {
                (text.len() <= limits::NOTE_BYTES)
                    .then(|| Note::parse(text))
                    .flatten()
            };
            cache.get_or_put(Key::of(&("note", blob)), || {
                repo.read(|reader| reader.blob(blob).ok().map(|text| parse(&text)))
            })?
        };
        let by_commit: FxHashMap<_, _> = wanted
            .par_iter()
            .filter_map(|&(commit, blob)| Some((commit, read(blob)?)))
            .collect();
        Self {
            skipped: wanted.len() - by_commit.len(),
            by_commit,
        }
    }

    pub fn of(&self, commit: ObjectId) -> Option<&Note> {
        self.by_commit.get(&commit)
    }

    pub fn agents(&self, commit: ObjectId) -> &[Name] {
        self.of(commit).map_or(&[], |note| &note.agents)
    }

    pub(crate) fn len(&self) -> usize {
        self.by_commit.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const METADATA: &str = r#"---
{"schema_version": "authorship/3.0.0", "sessions": {"s_1": {"agent_id": {"tool": "github-copilot"}}},
 "prompts": {"abcdef0": {"agent_id": {"tool": "cursor"}, "messages": [{"text": "a private talk"}]}}}"#;

    fn parse(listing: &str) -> Option<Note> {
        Note::parse(format!("{listing}{METADATA}").as_bytes())
    }

    #[test]
    fn lines_go_to_agents_people_or_nobody() {
        let note = parse("\"my file.rs\"\n  s_1::t_2 1-2,9\n  h_7 4\nb.rs\n  abcdef0 3\n").unwrap();
        assert_eq!(note.agents, ["copilot".into(), "cursor".into()]);
        let writer = note.writers(&"my file.rs".into()).unwrap();
        let (agent, person) = (Some(Writer::Agent), Some(Writer::Person));
        assert_eq!(
            [0, 1, 2, 3, 8, 9].map(writer),
            [agent, agent, None, person, agent, None]
        );
        assert!(!postcard::to_stdvec(&note).unwrap().contains_str("private"));
    }

    #[test]
    fn only_agent_lines_make_a_marker() {
        assert!(parse("").unwrap().agents.is_empty());
        assert!(parse("a\n  human 1-9\n").unwrap().agents.is_empty());
        assert_eq!(parse("a\n  unknown 1\n").unwrap().agents, ["other".into()]);
    }

    #[test]
    fn other_forms_do_not_parse() {
        assert!(parse("  abcdef0 1\n").is_none());
        assert!(parse("a\n  abcdef0 x\n").is_none());
        assert!(Note::parse(b"---\n{\"schema_version\": \"authorship/4.0\"}").is_none());
        assert!(Note::parse(b"Reviewed.").is_none());
    }
}
