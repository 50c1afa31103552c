//! OpenCode: messages and their parts, as JSON in a SQLite database or in an exported document.

use rusqlite::Connection;
use serde_json::Value;

use super::json::{self, items, tokens};
use super::recorder::Recorder;
use super::tools::Tool;
use super::writing::Writing;
use crate::limits;
use crate::recording::Usage;

pub(super) const AGENT: &str = "opencode";

/// Each conversation's id, and a text that changes whenever it does.
pub(crate) fn sessions(database: &Connection) -> rusqlite::Result<Vec<(String, String)>> {
    let mut query = database.prepare(
        "SELECT session_id, count(*) || ' ' || max(time_updated) FROM message GROUP BY session_id",
    )?;
    query
        .query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?
        .collect()
}

pub(super) fn read_session(
    database: &Connection,
    id: &str,
    recorder: &mut Recorder<'_>,
) -> rusqlite::Result<()> {
    recorder.name(id);
    // Messages also say where they ran, so a database without this table can still be read.
    let heading = database.query_row(
        "SELECT parent_id, directory FROM session WHERE id = ?1",
        [id],
        |row| {
            Ok((
                row.get::<_, Option<String>>(0)?,
                row.get::<_, Option<String>>(1)?,
            ))
        },
    );
    let (parent, folder) = heading.unwrap_or_default();
    recorder.set_parent(&parent.unwrap_or_default());
    recorder.set_folder(folder.as_deref());

    let mut messages = database
        .prepare("SELECT id, data FROM message WHERE session_id = ?1 ORDER BY time_created, id")?;
    let mut parts = database.prepare("SELECT data FROM part WHERE message_id = ?1 ORDER BY id")?;
    let mut message_rows = messages.query([id])?;
    while let Some(row) = message_rows.next()? {
        let Some(message) = parse(row.get_ref(1)?, recorder) else {
            continue;
        };
        read_message(recorder, &message);
        let mut part_rows = parts.query([row.get::<_, String>(0)?])?;
        while let Some(row) = part_rows.next()? {
            if let Some(part) = parse(row.get_ref(0)?, recorder) {
                read_part(recorder, &part);
            }
        }
    }
    Ok(())
}

fn parse(column: rusqlite::types::ValueRef<'_>, recorder: &mut Recorder<'_>) -> Option<Value> {
    let bytes = column
        .as_bytes()
        .ok()
        .filter(|bytes| bytes.len() <= limits::RECORD_BYTES);
    let parsed =
        bytes.and_then(|bytes| json::tolerantly(bytes, |text| serde_json::from_slice(text).ok()));
    recorder.count(parsed.is_some());
    parsed
}

/// Reads what `opencode export` prints.
pub(super) fn read_document(recorder: &mut Recorder<'_>, bytes: &[u8]) -> Option<()> {
    let export: Value = serde_json::from_slice(bytes).ok()?;
    let session = &export["info"];
    recorder.name(session["id"].as_str()?);
    recorder.set_parent(session["parentID"].as_str().unwrap_or_default());
    recorder.set_folder(session["directory"].as_str());
    for message in items(&export["messages"]) {
        read_message(recorder, &message["info"]);
        for part in items(&message["parts"]) {
            read_part(recorder, part);
        }
    }
    Some(())
}

fn read_message(recorder: &mut Recorder<'_>, message: &Value) {
    let created = message["time"]["created"].as_i64().unwrap_or(0);
    recorder.set_seconds(created / 1000);
    recorder.set_folder(message["path"]["cwd"].as_str());
    recorder.set_model(message["modelID"].as_str());
    // A fork gives its copies new ids, and leaves them their times to the millisecond.
    let usage = read_usage(&message["tokens"]);
    recorder.reply(&format!("{created} {}", usage.fingerprint()), usage);
}

fn read_usage(counts: &Value) -> Usage {
    let mut usage = Usage {
        input: tokens(&counts["input"]),
        output: tokens(&counts["output"]),
        cache_read: tokens(&counts["cache"]["read"]),
        cache_write: tokens(&counts["cache"]["write"]),
        ..Usage::default()
    };
    // Some versions count reasoning as part of the output, and others beside it.
    let reasoning = tokens(&counts["reasoning"]);
    let is_beside = tokens(&counts["total"]) == usage.prompt() + usage.output + reasoning;
    if is_beside || reasoning > usage.output {
        usage.output += reasoning;
    }
    usage
}

fn read_part(recorder: &mut Recorder<'_>, part: &Value) {
    let state = &part["state"];
    let tool = part["tool"].as_str().and_then(Tool::named);
    let Some(tool) = tool.filter(|_| state["status"] == "completed") else {
        return;
    };
    recorder.set_seconds(state["time"]["start"].as_i64().unwrap_or(0) / 1000);
    let writings = match outcome(&state["metadata"]["filediff"]) {
        Some(writing) => vec![writing],
        None => tool.writings(&state["input"]),
    };
    recorder.wrote(part["callID"].as_str().unwrap_or_default(), &writings);
}

fn outcome(diff: &Value) -> Option<Writing> {
    let path = diff["file"].as_str()?;
    if let Some(patch) = diff["patch"].as_str() {
        return Some(Writing::from_diff(path, patch));
    }
    let old = diff["before"].as_str()?;
    Some(Writing::replacement(path, old, diff["after"].as_str()?))
}
