//! Codex: one JSON record to a line, each with a `payload`.

use std::io::{self, BufRead};

use serde::Deserialize;
use serde_json::Value;

use super::json::{self, text, tokens};
use super::recorder::Recorder;
use super::tools::Tool;
use super::writing::Writing;
use crate::recording::{Billing, Usage};

pub(super) const AGENT: &str = "codex";
/// How the output of a patch or a command says that it worked.
const SUCCESS: [&str; 4] = [
    "Success. Updated the following",
    "exited with code 0\n",
    "Exit code: 0\n",
    "\"exit_code\":0",
];

/// Enough of a record to tell whether it is worth parsing whole.
#[derive(Deserialize)]
struct CodexRecord {
    #[serde(rename = "type")]
    kind: String,
    timestamp: Option<String>,
    payload: PayloadHead,
}

#[derive(Deserialize)]
struct PayloadHead {
    #[serde(rename = "type")]
    kind: Option<String>,
    name: Option<String>,
    call_id: Option<String>,
    item: Option<ItemHead>,
}

#[derive(Deserialize)]
struct ItemHead {
    #[serde(rename = "type")]
    kind: Option<String>,
}

/// What the next count of tokens is read against.
#[derive(Default)]
struct Meter {
    total: Usage,
    billing: Billing,
}

pub(super) fn read(input: impl BufRead, recorder: &mut Recorder<'_>) -> io::Result<()> {
    let mut meter = Meter::default();
    let mut has_heading = false;
    json::read_records(input, recorder, |recorder, line| {
        let record: CodexRecord = serde_json::from_slice(line).ok()?;
        recorder.set_time(record.timestamp.as_deref());
        // A fork has its own heading first, and then a copy of its original's.
        if record.kind == "session_meta" && !std::mem::replace(&mut has_heading, true) {
            read_session(recorder, &payload(line)?);
        }
        read_record(recorder, record, line, &mut meter)
    })
}

fn read_record(
    recorder: &mut Recorder<'_>,
    record: CodexRecord,
    line: &[u8],
    meter: &mut Meter,
) -> Option<()> {
    let call = record.payload.call_id.as_deref().unwrap_or_default();
    let item = record.payload.item.and_then(|item| item.kind);
    match record.payload.kind.as_deref().unwrap_or(&record.kind) {
        "turn_context" => {
            let context = payload(line)?;
            recorder.set_folder(context["cwd"].as_str());
            recorder.set_model(context["model"].as_str());
        }
        "thread_settings_applied" => {
            meter.billing = match payload(line)?["thread_settings"]["service_tier"].as_str() {
                Some("priority" | "fast") => Billing::FastRequest,
                _ => Billing::Request,
            };
        }
        "token_count" => meter.read(recorder, &payload(line)?["info"]),
        "function_call" | "custom_tool_call" => {
            if let Some(tool) = record.payload.name.as_deref().and_then(Tool::named) {
                let payload = payload(line)?;
                let arguments = payload.get("arguments").or(payload.get("input"))?;
                recorder.propose(call, &tool.writings(arguments));
            }
        }
        "function_call_output" | "custom_tool_call_output" if recorder.awaits(call) => {
            recorder.settle(call, has_succeeded(&payload(line)?["output"]));
        }
        "patch_apply_end" => read_applied_patch(recorder, call, &payload(line)?),
        "item_completed" if item.as_deref() == Some("FileChange") => {
            let item = &payload(line)?["item"];
            read_applied_patch(recorder, item["id"].as_str()?, item);
        }
        _ => {}
    }
    Some(())
}

fn payload(line: &[u8]) -> Option<Value> {
    serde_json::from_slice::<Value>(line)
        .ok()?
        .get_mut("payload")
        .map(Value::take)
}

fn read_session(recorder: &mut Recorder<'_>, session: &Value) {
    recorder.name(session["id"].as_str().unwrap_or_default());
    recorder.set_folder(session["cwd"].as_str());
    let spawn = &session["source"]["subagent"]["thread_spawn"];
    if let Some(parent) = [session, spawn]
        .iter()
        .find_map(|of| text(of, &["parent_thread_id"]))
    {
        recorder.set_parent(parent);
    }
    if session["forked_from_id"].is_string() {
        recorder.mark_as_fork();
    }
}

impl Meter {
    /// A reply has no id, but the running total after it is the same wherever it is repeated.
    fn read(&mut self, recorder: &mut Recorder<'_>, info: &Value) {
        let Some(counts) = info.get("total_token_usage") else {
            return;
        };
        let total = read_usage(counts);
        let mut step = match info.get("last_token_usage") {
            Some(last) => read_usage(last),
            None => Usage {
                input: total.input.saturating_sub(self.total.input),
                output: total.output.saturating_sub(self.total.output),
                cache_read: total.cache_read.saturating_sub(self.total.cache_read),
                cache_write: total.cache_write.saturating_sub(self.total.cache_write),
                ..Usage::default()
            },
        };
        step.billing = self.billing;
        let reasoning = tokens(&counts["reasoning_output_tokens"]);
        let id = format!("{} {reasoning}", total.fingerprint());
        recorder.reply(&id, step);
        self.total = total;
    }
}

fn read_usage(usage: &Value) -> Usage {
    let cache_read = tokens(&usage["cached_input_tokens"]);
    let cache_write = tokens(&usage["cache_write_input_tokens"]);
    Usage {
        input: tokens(&usage["input_tokens"]).saturating_sub(cache_read + cache_write),
        output: tokens(&usage["output_tokens"]),
        cache_read,
        cache_write,
        ..Usage::default()
    }
}

fn has_succeeded(output: &Value) -> bool {
    let parts = json::items(output)
        .iter()
        .filter_map(|part| part["text"].as_str());
    let mut texts = output.as_str().into_iter().chain(parts);
    texts.any(|text| SUCCESS.iter().any(|sign| text.contains(sign)))
}

/// This event also reports patches that were applied from inside a script.
fn read_applied_patch(recorder: &mut Recorder<'_>, call: &str, event: &Value) {
    if event["success"] != true && event["status"] != "completed" {
        return recorder.settle(call, false);
    }
    let changes = event["changes"].as_object().into_iter().flatten();
    let writings: Vec<_> = changes
        .filter_map(|(path, change)| applied(path, change))
        .collect();
    recorder.wrote(call, &writings);
}

fn applied(path: &str, change: &Value) -> Option<Writing> {
    if change["type"] == "add" {
        return Some(Writing::whole(path, change["content"].as_str()?));
    }
    let path = change["move_path"].as_str().unwrap_or(path);
    Some(Writing::from_diff(path, change["unified_diff"].as_str()?))
}
