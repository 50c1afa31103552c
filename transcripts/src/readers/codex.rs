//! Codex: one JSON record to a line, each with a `payload`.

use std::io::{self, BufRead};

use serde::Deserialize;
use serde_json::Value;

use super::json::{self, text, tokens};
use super::recorder::Recorder;
use super::tools::{Tool, Writing};
use crate::recording::Usage;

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
}

pub(super) fn read(input: impl BufRead, recorder: &mut Recorder<'_>) -> io::Result<()> {
    let mut total = Usage::default();
    json::read_records(input, recorder, |recorder, line| {
        read_record(recorder, line, &mut total)
    })
}

fn read_record(recorder: &mut Recorder<'_>, line: &[u8], total: &mut Usage) -> Option<()> {
    let record: CodexRecord = serde_json::from_slice(line).ok()?;
    recorder.set_time(record.timestamp.as_deref());
    let call = record.payload.call_id.as_deref().unwrap_or_default();
    match record.payload.kind.as_deref().unwrap_or(&record.kind) {
        "session_meta" => read_session(recorder, &payload(line)?),
        "turn_context" => {
            let context = payload(line)?;
            recorder.set_folder(context["cwd"].as_str());
            recorder.set_model(context["model"].as_str());
        }
        "token_count" => read_token_count(recorder, &payload(line)?["info"], total),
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

/// A fork has its own first, and then a copy of its original's.
fn read_session(recorder: &mut Recorder<'_>, session: &Value) {
    if !recorder.id().is_empty() {
        return;
    }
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

/// A reply has no id, but the running total after it is the same wherever it is repeated.
fn read_token_count(recorder: &mut Recorder<'_>, info: &Value, total: &mut Usage) {
    let Some(running) = info.get("total_token_usage").map(read_usage) else {
        return;
    };
    let step = info
        .get("last_token_usage")
        .map(read_usage)
        .unwrap_or(Usage {
            input: running.input.saturating_sub(total.input),
            output: running.output.saturating_sub(total.output),
            cache_read: running.cache_read.saturating_sub(total.cache_read),
            ..Usage::default()
        });
    recorder.reply(
        &format!(
            "{} {} {}",
            running.input, running.cache_read, running.output
        ),
        step,
    );
    *total = running;
}

fn read_usage(usage: &Value) -> Usage {
    let cache_read = tokens(&usage["cached_input_tokens"]);
    Usage {
        input: tokens(&usage["input_tokens"]).saturating_sub(cache_read),
        output: tokens(&usage["output_tokens"]),
        cache_read,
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
    if event["success"] != true {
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
        return Some(Writing::new(path, None, change["content"].as_str()?));
    }
    let hunks = change["unified_diff"]
        .as_str()?
        .lines()
        .skip_while(|line| !line.starts_with("@@"));
    Some(Writing::from_hunks(
        change["move_path"].as_str().unwrap_or(path),
        hunks,
    ))
}
