//! Claude Code: one JSON record to a line. A subagent's are in a file of their own, or wrapped in
//! `progress` records.
//!
//! Most bytes are the output of tools, so each record is skimmed, and only edits are parsed whole.

use std::collections::VecDeque;
use std::fmt;
use std::io::{self, BufRead};

use rustc_hash::FxHashSet;
use serde::Deserialize;
use serde::de::{self, IgnoredAny};
use serde_json::Value;

use super::json::{self, items, text, tokens};
use super::recorder::Recorder;
use super::tools::Tool;
use super::writing::Writing;
use crate::recording::{Billing, Usage};

pub(super) const AGENT: &str = "claude";
/// A result is at times written just before its call. So many are held for theirs.
const EARLY_RESULTS: usize = 8;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ClaudeRecord {
    #[serde(rename = "type")]
    kind: String,
    uuid: Option<String>,
    timestamp: Option<String>,
    cwd: Option<String>,
    session_id: Option<String>,
    forked_from: Option<IgnoredAny>,
    #[serde(default, deserialize_with = "unless_text")]
    message: Option<ClaudeMessage>,
    #[serde(default, deserialize_with = "unless_text")]
    data: Option<ProgressData>,
}

#[derive(Deserialize)]
struct ProgressData {
    #[serde(default, deserialize_with = "unless_text")]
    message: Option<Box<ClaudeRecord>>,
}

#[derive(Deserialize)]
struct ClaudeMessage {
    id: Option<String>,
    model: Option<String>,
    usage: Option<Value>,
    #[serde(default, deserialize_with = "unless_text")]
    content: Option<Vec<ContentBlock>>,
}

/// A call of a tool has `id` and `name`, and its result has `tool_use_id`.
#[derive(Deserialize)]
struct ContentBlock {
    id: Option<String>,
    name: Option<String>,
    tool_use_id: Option<String>,
    is_error: Option<bool>,
}

/// The calls of tools so far.
#[derive(Default)]
struct Calls {
    seen: FxHashSet<String>,
    early_results: VecDeque<EarlyResult>,
}

struct EarlyResult {
    call: String,
    record: Vec<u8>,
}

pub(super) fn read(input: impl BufRead, recorder: &mut Recorder<'_>) -> io::Result<()> {
    let mut calls = Calls::default();
    json::read_records(input, recorder, |recorder, line| {
        let blocks = read_record(recorder, line)?;
        for result in calls.note(blocks, line) {
            read_record(recorder, &result.record);
        }
        Some(())
    })
}

impl Calls {
    /// Takes in the blocks of a record, and returns the results that were waiting for them.
    fn note(&mut self, blocks: Vec<ContentBlock>, record: &[u8]) -> Vec<EarlyResult> {
        let mut due = Vec::new();
        for block in blocks {
            if let Some(call) = block.id {
                let position = self
                    .early_results
                    .iter()
                    .position(|early| early.call == call);
                due.extend(position.and_then(|position| self.early_results.remove(position)));
                self.seen.insert(call);
            } else if let Some(call) = block.tool_use_id.filter(|call| !self.seen.contains(call)) {
                self.early_results.truncate(EARLY_RESULTS - 1);
                let record = record.to_vec();
                self.early_results.push_front(EarlyResult { call, record });
            }
        }
        due
    }
}

/// Returns the blocks of its message.
fn read_record(recorder: &mut Recorder<'_>, line: &[u8]) -> Option<Vec<ContentBlock>> {
    let mut record: ClaudeRecord = serde_json::from_slice(line).ok()?;
    recorder.set_time(record.timestamp.as_deref());
    recorder.set_folder(record.cwd.as_deref());
    if let Some(id) = &record.session_id {
        recorder.name(id);
        if id != recorder.id() || record.forked_from.is_some() {
            recorder.mark_as_fork();
        }
    }
    let mut pointer = "";
    if let Some(wrapped) = record.data.take().and_then(|data| data.message) {
        record = *wrapped;
        pointer = "/data/message";
    }
    read_message(recorder, &record, line, pointer)?;
    Some(
        record
            .message
            .and_then(|message| message.content)
            .unwrap_or_default(),
    )
}

/// `pointer` leads to `record` within `line`.
fn read_message(
    recorder: &mut Recorder<'_>,
    record: &ClaudeRecord,
    line: &[u8],
    pointer: &str,
) -> Option<()> {
    let Some(message) = &record.message else {
        return (record.kind != "assistant").then_some(());
    };
    recorder.set_model(message.model.as_deref());
    if let Some(usage) = &message.usage {
        recorder.reply(
            message.id.as_ref().or(record.uuid.as_ref())?,
            read_usage(usage),
        );
    }
    let blocks = message.content.as_deref().unwrap_or_default();
    if !blocks.iter().any(|block| block.may_write(recorder)) {
        return Some(());
    }
    let whole: Value = serde_json::from_slice(line).ok()?;
    let whole = whole.pointer(pointer)?;
    for (block, parsed) in blocks.iter().zip(items(&whole["message"]["content"])) {
        if let Some((call, tool)) = block.call() {
            recorder.propose(call, &tool.writings(&parsed["input"]));
        } else if let Some(call) = block
            .tool_use_id
            .as_deref()
            .filter(|id| recorder.awaits(id))
        {
            let succeeded = block.is_error != Some(true);
            // A record has one outcome, so with several results it is not known whose.
            match outcome(&whole["toolUseResult"]).filter(|_| succeeded && blocks.len() == 1) {
                Some(writing) => recorder.wrote(call, &[writing]),
                None if !succeeded && has_run(parsed) => recorder.doubt(call),
                None => recorder.settle(call, succeeded),
            }
        }
    }
    Some(())
}

impl ContentBlock {
    fn call(&self) -> Option<(&str, Tool)> {
        Some((self.id.as_deref()?, Tool::named(self.name.as_deref()?)?))
    }

    fn may_write(&self, recorder: &Recorder<'_>) -> bool {
        self.call().is_some()
            || self
                .tool_use_id
                .as_ref()
                .is_some_and(|id| recorder.awaits(id))
    }
}

/// Whether a command that failed was run, and not refused. It may have written before it failed.
fn has_run(result: &Value) -> bool {
    text(result, &["content"]).is_some_and(|output| output.starts_with("Exit code "))
}

/// What an edit did to its file. Unlike the call, this has whole lines, and each replacement.
fn outcome(result: &Value) -> Option<Writing> {
    if result["userModified"] == true {
        return None;
    }
    let path = result["filePath"].as_str()?;
    let original = result["originalFile"]
        .as_str()
        .or((result["type"] == "create").then_some(""));
    if let Some((old, new)) = original.zip(text(result, &["content"])) {
        return Some(Writing::replacement(path, old, new));
    }
    let hunks = items(&result["structuredPatch"]);
    let lines = hunks
        .iter()
        .flat_map(|hunk| items(&hunk["lines"]))
        .filter_map(Value::as_str);
    (!hunks.is_empty()).then(|| Writing::from_hunks(path, lines))
}

fn read_usage(usage: &Value) -> Usage {
    let cache_write = tokens(&usage["cache_creation_input_tokens"]);
    let for_an_hour =
        tokens(&usage["cache_creation"]["ephemeral_1h_input_tokens"]).min(cache_write);
    Usage {
        input: tokens(&usage["input_tokens"]),
        output: tokens(&usage["output_tokens"]),
        cache_read: tokens(&usage["cache_read_input_tokens"]),
        cache_write: cache_write - for_an_hour,
        cache_write_hour: for_an_hour,
        billing: if usage["speed"] == "fast" {
            Billing::FastRequest
        } else {
            Billing::Request
        },
    }
}

/// Reads a field that holds a structure in some records and plain text in others.
fn unless_text<'de, D: de::Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    struct UnlessText<T>(std::marker::PhantomData<T>);

    impl<'de, T: Deserialize<'de>> de::Visitor<'de> for UnlessText<T> {
        type Value = Option<T>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object, a list or text")
        }

        fn visit_unit<E: de::Error>(self) -> Result<Self::Value, E> {
            Ok(None)
        }

        fn visit_str<E: de::Error>(self, _: &str) -> Result<Self::Value, E> {
            Ok(None)
        }

        fn visit_seq<A: de::SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
            T::deserialize(de::value::SeqAccessDeserializer::new(list)).map(Some)
        }

        fn visit_map<A: de::MapAccess<'de>>(self, object: A) -> Result<Self::Value, A::Error> {
            T::deserialize(de::value::MapAccessDeserializer::new(object)).map(Some)
        }
    }

    deserializer.deserialize_any(UnlessText(std::marker::PhantomData))
}
