//! OpenCode: messages, as JSON in a SQLite database or in an exported document.
//!
//! Version 1 keeps a message's parts in a table of their own, and version 2 in the message.

use std::collections::BTreeMap;

use rusqlite::Connection;
use serde_json::Value;

use super::json::{self, items, text, tokens};
use super::recorder::Recorder;
use super::tools::Tool;
use super::writing::Writing;
use crate::limits;
use crate::recording::Usage;

pub(super) const AGENT: &str = "opencode";
const FIRST_MESSAGES: &str = "message";
const SECOND_MESSAGES: &str = "session_message";
const SESSION_TABLES: [&str; 2] = ["session_v2", "session"];

/// By each conversation's id, a text that changes whenever it does.
pub(crate) fn sessions(database: &Connection) -> rusqlite::Result<BTreeMap<String, String>> {
    let mut stamps: BTreeMap<String, String> = BTreeMap::new();
    let has_second = has_table(database, SECOND_MESSAGES)?;
    // With neither table the query fails, as the form is unknown.
    let has_first = has_table(database, FIRST_MESSAGES)? || !has_second;
    let tables = [
        has_first.then_some(FIRST_MESSAGES),
        has_second.then_some(SECOND_MESSAGES),
    ];
    for table in tables.into_iter().flatten() {
        let mut query = database.prepare(&format!(
            "SELECT session_id, count(*) || ' ' || max(time_updated) || ' ' FROM {table} GROUP BY 1"
        ))?;
        let mut rows = query.query([])?;
        while let Some(row) = rows.next()? {
            stamps
                .entry(row.get(0)?)
                .or_default()
                .push_str(row.get_ref(1)?.as_str()?);
        }
    }
    Ok(stamps)
}

fn has_table(database: &Connection, table: &str) -> rusqlite::Result<bool> {
    database.table_exists(None, table)
}

pub(super) fn read_session(
    database: &Connection,
    id: &str,
    recorder: &mut Recorder<'_>,
) -> rusqlite::Result<()> {
    recorder.name(id);
    for table in SESSION_TABLES {
        if has_table(database, table)? {
            let mut query = database.prepare(&format!(
                "SELECT parent_id, directory FROM {table} WHERE id = ?1"
            ))?;
            if let Some(row) = query.query([id])?.next()? {
                recorder.set_parent(row.get_ref(0)?.as_str().unwrap_or_default());
                recorder.set_folder(row.get_ref(1)?.as_str().ok());
            }
        }
    }
    let mut read_until = 0;
    if has_table(database, FIRST_MESSAGES)? {
        read_until = read_first_messages(database, id, recorder)?;
    }
    if has_table(database, SECOND_MESSAGES)? {
        // An upgrade copies the earlier messages, and leaves them where they were too.
        let mut query = database.prepare(
            "SELECT data FROM session_message WHERE session_id = ?1 AND time_created > ?2 ORDER BY seq",
        )?;
        let mut rows = query.query((id, read_until))?;
        while let Some(row) = rows.next()? {
            if let Some(message) = parse(row.get_ref(0)?, recorder) {
                read_message(recorder, &message);
            }
        }
    }
    Ok(())
}

/// Returns when the last was made, in milliseconds since 1970.
fn read_first_messages(
    database: &Connection,
    id: &str,
    recorder: &mut Recorder<'_>,
) -> rusqlite::Result<i64> {
    let mut messages = database.prepare(
        "SELECT id, data, time_created FROM message WHERE session_id = ?1 ORDER BY time_created, id",
    )?;
    let mut parts = database.prepare("SELECT data FROM part WHERE message_id = ?1 ORDER BY id")?;
    let mut message_rows = messages.query([id])?;
    let mut last = 0;
    while let Some(row) = message_rows.next()? {
        last = row.get(2)?;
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
    Ok(last)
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
    let moved_to = message["location"]["directory"].as_str();
    recorder.set_seconds(created / 1000);
    recorder.set_folder(message["path"]["cwd"].as_str().or(moved_to));
    recorder.set_model(
        message["modelID"]
            .as_str()
            .or(message["model"]["id"].as_str()),
    );
    // A fork gives its copies new ids, and leaves them their times to the millisecond.
    let usage = read_usage(message);
    recorder.reply(&format!("{created} {}", usage.fingerprint()), usage);
    for part in items(&message["content"]) {
        read_part(recorder, part);
    }
}

fn read_usage(message: &Value) -> Usage {
    let counts = &message["tokens"];
    let mut usage = Usage {
        input: tokens(&counts["input"]),
        output: tokens(&counts["output"]),
        cache_read: tokens(&counts["cache"]["read"]),
        cache_write: tokens(&counts["cache"]["write"]),
        ..Usage::default()
    };
    // Early releases of version 1 count reasoning as part of the output, and all later beside it.
    let reasoning = tokens(&counts["reasoning"]);
    let is_beside = message.get("modelID").is_none()
        || tokens(&counts["total"]) == usage.prompt() + usage.output + reasoning;
    if is_beside || reasoning > usage.output {
        usage.output += reasoning;
    }
    usage
}

fn read_part(recorder: &mut Recorder<'_>, part: &Value) {
    let state = &part["state"];
    let tool = text(part, &["tool", "name"]).and_then(Tool::named);
    let Some(tool) = tool.filter(|_| state["status"] == "completed") else {
        return;
    };
    recorder.set_seconds(state["time"]["start"].as_i64().unwrap_or(0) / 1000);
    let writings = match outcome(&state["metadata"]["filediff"]) {
        Some(writing) => vec![writing],
        None => tool.writings(&state["input"]),
    };
    recorder.wrote(text(part, &["callID", "id"]).unwrap_or_default(), &writings);
}

fn outcome(diff: &Value) -> Option<Writing> {
    let path = diff["file"].as_str()?;
    if let Some(patch) = diff["patch"].as_str() {
        return Some(Writing::from_diff(path, patch));
    }
    let old = diff["before"].as_str()?;
    Some(Writing::replacement(path, old, diff["after"].as_str()?))
}
