//! Gemini CLI: one JSON document, or one record to a line in which a message may come again with
//! more in it.

use std::io::{self, BufRead};

use serde::Deserialize;
use serde_json::Value;

use super::json::{self, tokens};
use super::recorder::Recorder;
use super::tools::Tool;
use super::writing::Writing;
use crate::recording::Usage;

pub(super) const AGENT: &str = "gemini";
/// Starts a folder that is known only by the SHA-256 of its path.
pub(crate) const HASHED_FOLDER: &str = "sha256:";

/// A whole conversation, its heading, an update of that, or one message.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct GeminiRecord {
    session_id: Option<String>,
    project_hash: Option<String>,
    start_time: Option<String>,
    messages: Option<Vec<GeminiRecord>>,
    #[serde(rename = "$set")]
    update: Option<Box<GeminiRecord>>,
    #[serde(rename = "$rewindTo")]
    rewind_to: Option<String>,
    id: Option<String>,
    timestamp: Option<String>,
    model: Option<String>,
    tokens: Option<Value>,
    tool_calls: Option<Vec<GeminiCall>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct GeminiCall {
    id: String,
    name: String,
    status: Option<String>,
    timestamp: Option<String>,
    #[serde(default)]
    args: Value,
    #[serde(default)]
    result_display: Value,
}

pub(super) fn read_lines(input: impl BufRead, recorder: &mut Recorder<'_>) -> io::Result<()> {
    json::read_records(input, recorder, read_document)
}

pub(super) fn read_document(recorder: &mut Recorder<'_>, bytes: &[u8]) -> Option<()> {
    let record: GeminiRecord = serde_json::from_slice(bytes).ok()?;
    read_record(recorder, &record);
    let has_known_key = record.session_id.is_some()
        || record.id.is_some()
        || record.update.is_some()
        || record.rewind_to.is_some();
    has_known_key.then_some(())
}

fn read_record(recorder: &mut Recorder<'_>, record: &GeminiRecord) {
    recorder.name(record.session_id.as_deref().unwrap_or_default());
    if let Some(hash) = &record.project_hash {
        recorder.add_folder(format!("{HASHED_FOLDER}{hash}"));
    }
    recorder.set_time(record.timestamp.as_deref().or(record.start_time.as_deref()));
    recorder.set_model(record.model.as_deref());
    if let Some((id, counts)) = record.id.as_ref().zip(record.tokens.as_ref()) {
        recorder.reply(id, read_usage(counts));
    }
    for call in record.tool_calls.iter().flatten() {
        read_call(recorder, call);
    }
    for inner in record
        .messages
        .iter()
        .flatten()
        .chain(record.update.as_deref())
    {
        read_record(recorder, inner);
    }
}

fn read_call(recorder: &mut Recorder<'_>, call: &GeminiCall) {
    let has_succeeded = call
        .status
        .as_ref()
        .is_none_or(|status| status == "success");
    let Some(tool) = Tool::named(&call.name).filter(|_| has_succeeded) else {
        return;
    };
    recorder.set_time(call.timestamp.as_deref());
    let mut writings = tool.writings(&call.args);
    let shown = &call.result_display;
    let is_users = shown["diffStat"]["user_added_lines"].as_u64() > Some(0);
    if let ([writing], Some(new), false) =
        (&mut writings[..], shown["newContent"].as_str(), is_users)
    {
        let path = shown["filePath"].as_str().unwrap_or(&writing.path);
        let old = shown["originalContent"].as_str().unwrap_or_default();
        *writing = Writing::replacement(path, old, new);
    }
    recorder.wrote(&call.id, &writings);
}

fn read_usage(counts: &Value) -> Usage {
    let cache_read = tokens(&counts["cached"]);
    Usage {
        input: tokens(&counts["input"]).saturating_sub(cache_read) + tokens(&counts["tool"]),
        output: tokens(&counts["output"]) + tokens(&counts["thoughts"]),
        cache_read,
        ..Usage::default()
    }
}
