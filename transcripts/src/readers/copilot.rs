//! Copilot CLI: one event to a line.
//!
//! A reply's event has its output alone. The input is summed up when a session shuts down, and a
//! database beside the sessions has it for each request.

use std::collections::BTreeMap;
use std::io::{self, BufRead};

use rusqlite::Connection;
use serde_json::Value;

use super::json::{self, text, tokens};
use super::recorder::Recorder;
use super::tools::Tool;
use crate::limits;
use crate::recording::{Billing, Usage};

pub(super) const AGENT: &str = "copilot";

/// What one model used. `prompt` includes the tokens of the cache.
#[derive(Clone, Copy, Default)]
struct Total {
    prompt: u64,
    cache_read: u64,
    cache_write: u64,
    output: u64,
}

/// A model's use over the runs of a session that was resumed.
#[derive(Default)]
struct Runs {
    /// Of the runs before the counters last started again.
    closed: Total,
    latest: Total,
}

/// What a session's events say of its use, beside each reply's.
#[derive(Default)]
struct Meter {
    by_model: BTreeMap<String, Runs>,
    replies_have_output: bool,
    /// A compaction starts the counters again, so later sums lack what came before it.
    was_compacted: bool,
}

pub(super) fn read(input: impl BufRead, recorder: &mut Recorder<'_>) -> io::Result<()> {
    let mut meter = Meter::default();
    json::read_records(input, recorder, |recorder, line| {
        read_event(recorder, line, &mut meter)
    })
}

/// Adds the input that the database has. Where the events have it too, the larger counts.
pub(super) fn read_store(
    database: &Connection,
    recorder: &mut Recorder<'_>,
) -> rusqlite::Result<()> {
    let mut query = database.prepare(
        "SELECT model, total(input_tokens), total(cache_read_tokens), total(cache_write_tokens)
         FROM assistant_usage_events WHERE session_id = ?1 GROUP BY model",
    )?;
    let mut rows = query.query([recorder.id().to_owned()])?;
    while let Some(row) = rows.next()? {
        let total = Total {
            prompt: stored_tokens(row, 1)?,
            cache_read: stored_tokens(row, 2)?,
            cache_write: stored_tokens(row, 3)?,
            ..Total::default()
        };
        record_input(recorder, &row.get::<_, String>(0)?, total);
    }
    Ok(())
}

fn stored_tokens(row: &rusqlite::Row<'_>, column: usize) -> rusqlite::Result<u64> {
    Ok((row.get::<_, f64>(column)? as u64).min(limits::TOKENS))
}

fn read_event(recorder: &mut Recorder<'_>, line: &[u8], meter: &mut Meter) -> Option<()> {
    let event: Value = serde_json::from_slice(line).ok()?;
    let data = event.get("data")?;
    let call = data["toolCallId"].as_str().unwrap_or_default();
    recorder.set_time(event["timestamp"].as_str());
    recorder.set_folder(data["context"]["cwd"].as_str());
    recorder.set_model(text(data, &["model", "newModel", "selectedModel"]));
    match event["type"].as_str()? {
        "session.start" => recorder.name(data["sessionId"].as_str()?),
        "assistant.message" => {
            let output = tokens(&data["outputTokens"]);
            meter.replies_have_output |= output > 0;
            record_output(recorder, data["messageId"].as_str()?, output);
        }
        "tool.execution_start" => {
            if let Some(tool) = data["toolName"].as_str().and_then(Tool::named) {
                recorder.propose(call, &tool.writings(&data["arguments"]));
            }
        }
        "tool.execution_complete" => {
            let succeeded = data["success"] == true || data["result"]["result_type"] == "success";
            recorder.settle(call, succeeded);
        }
        "session.compaction_complete" => meter.was_compacted |= data["success"] == true,
        "session.shutdown" => meter.shut_down(recorder, &data["modelMetrics"]),
        _ => {}
    }
    Some(())
}

impl Meter {
    fn shut_down(&mut self, recorder: &mut Recorder<'_>, by_model: &Value) {
        for (model, metrics) in by_model.as_object().into_iter().flatten() {
            let runs = self.by_model.entry(model.clone()).or_default();
            runs.shut_down(&metrics["usage"]);
            let total = runs.closed.plus(runs.latest);
            recorder.set_model(Some(model));
            if !self.replies_have_output {
                record_output(
                    recorder,
                    &format!("{} {model} output", recorder.id()),
                    total.output,
                );
            }
            if !self.was_compacted {
                record_input(recorder, model, total);
            }
        }
    }
}

impl Runs {
    /// Counters run on from one shutdown to the next, unless they were reset between.
    fn shut_down(&mut self, usage: &Value) {
        let total = Total {
            prompt: tokens(&usage["inputTokens"]),
            cache_read: tokens(&usage["cacheReadTokens"]),
            cache_write: tokens(&usage["cacheWriteTokens"]),
            output: tokens(&usage["outputTokens"]),
        };
        if total.prompt < self.latest.prompt {
            self.closed = self.closed.plus(self.latest);
        }
        self.latest = total;
    }
}

impl Total {
    fn plus(self, other: Self) -> Self {
        Self {
            prompt: self.prompt + other.prompt,
            cache_read: self.cache_read + other.cache_read,
            cache_write: self.cache_write + other.cache_write,
            output: self.output + other.output,
        }
    }
}

fn record_output(recorder: &mut Recorder<'_>, id: &str, output: u64) {
    let usage = Usage {
        output,
        billing: Billing::OutputOnly,
        ..Usage::default()
    };
    recorder.reply(id, usage);
}

fn record_input(recorder: &mut Recorder<'_>, model: &str, total: Total) {
    let usage = Usage {
        input: total
            .prompt
            .saturating_sub(total.cache_read + total.cache_write),
        cache_read: total.cache_read,
        cache_write: total.cache_write,
        billing: Billing::InputTotal,
        ..Usage::default()
    };
    recorder.set_model(Some(model));
    recorder.reply(&format!("{} {model}", recorder.id()), usage);
}
