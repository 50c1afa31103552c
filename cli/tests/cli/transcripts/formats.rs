//! Each agent's own format. In each, one edit writes nine lines that land, and another fails.

use serde_json::{Value, json};
use testkit::{Repo, lines};

use super::{Claude, SECRET, jsonl, listed, save, seconds, timestamp, top};
use crate::{Run, rework, says};

/// A repository in which `a.py` and `b.py` land on day 1, and its top.
fn project() -> (Repo, String) {
    let mut repo = Repo::default();
    repo.commit(1, "Add")
        .file("a.py", &lines("a", 9))
        .file("b.py", &lines("b", 9))
        .done();
    repo.idle(40);
    let top = top(&mut repo);
    (repo, top)
}

fn code(tag: &str) -> String {
    lines(tag, 9).join("\n")
}

fn patch(tag: &str) -> String {
    let added = code(tag).replace('\n', "\n+");
    format!("*** Begin Patch\n*** Add File: {tag}.py\n+{added}\n*** End Patch")
}

/// `tokens` are input, output, cache_read and cache_write.
#[track_caller]
fn assert_read(repo: &mut Repo, agent: &str, model: &str, tokens: [u64; 4]) {
    let records = listed(repo);
    let [record] = &records[..] else {
        panic!("{records:?}")
    };
    let [input, output, cache_read, cache_write] = tokens;
    let expected = json!({
        "id": "one", "agent": agent, "models": [model], "written": 9, "landed": 9, "lost": 0,
        "tokens": {"input": input, "output": output, "cache_read": cache_read, "cache_write": cache_write},
    });
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(&record[field], value, "{field}");
    }
    assert!(record["cost_usd"].as_f64() > Some(0.0));
}

#[test]
fn claude_code_with_a_subagent_that_is_recorded_twice() {
    let (mut repo, top) = project();
    let refused = json!({"file_path": "b.py", "content": code("b")});
    let mut main = Claude::new("one", &top).call(0.1, "Write", refused, true);
    let helper = Claude::new("helper", &top).write(0.2, "a.py", &lines("a", 9));
    for record in &helper.records {
        main.records
            .push(json!({"type": "progress", "data": {"message": record}}));
    }
    main.save(&repo);
    assert_read(&mut repo, "claude", "claude-opus-4-6", [2000, 200, 0, 0]);
    save(
        &repo,
        ".claude/projects/cut-name/one/subagents/agent-1.jsonl",
        &jsonl(&helper.records),
    );
    assert_read(&mut repo, "claude", "claude-opus-4-6", [2000, 200, 0, 0]);
}

#[test]
fn claude_code_with_a_result_before_its_call() {
    let (mut repo, top) = project();
    let mut conversation = Claude::new("one", &top).write(0.1, "a.py", &lines("a", 9));
    conversation.records.swap(2, 3);
    conversation.save(&repo);
    assert_read(&mut repo, "claude", "claude-opus-4-6", [1000, 100, 0, 0]);
}

fn codex_records(top: &str, session: Value) -> Vec<Value> {
    let usage = json!({"input_tokens": 1000, "cached_input_tokens": 400, "output_tokens": 50});
    let count = json!({"type": "token_count", "info": {"total_token_usage": usage, "last_token_usage": usage}});
    let mut records = vec![
        ("session_meta", session),
        ("turn_context", json!({"cwd": top, "model": "gpt-5.4"})),
    ];
    for (tag, output) in [
        ("a", "Success. Updated the following files:"),
        ("b", "failed"),
    ] {
        let call = json!({"type": "custom_tool_call", "name": "apply_patch", "call_id": tag, "input": patch(tag)});
        let result = json!({"type": "custom_tool_call_output", "call_id": tag, "output": output});
        records.extend([
            ("response_item", call),
            ("response_item", result),
            ("event_msg", count.clone()),
        ]);
    }
    let records = records.into_iter();
    records.map(|(kind, payload)| json!({"timestamp": timestamp(0.1), "type": kind, "payload": payload})).collect()
}

#[test]
fn codex_with_a_forked_subagent() {
    let (mut repo, top) = project();
    let main = codex_records(&top, json!({"id": "one", "cwd": top}));
    let fork = codex_records(&top, json!({"id": "two", "parent_thread_id": "one"}));
    save(
        &repo,
        ".codex/archived_sessions/rollout-1.jsonl",
        &jsonl(&main),
    );
    save(
        &repo,
        ".codex/sessions/2025/01/01/rollout-2.jsonl",
        &jsonl(&fork),
    );
    assert_read(&mut repo, "codex", "gpt-5.4", [600, 50, 400, 0]);
}

#[test]
fn gemini_cli_as_lines_and_as_a_document() {
    let calls = [("a", "success"), ("b", "cancelled")].map(|(tag, status)| {
        let args = json!({"file_path": format!("{tag}.py"), "content": code(tag)});
        json!({"id": tag, "name": "write_file", "status": status, "args": args})
    });
    let message = json!({
        "id": "m", "timestamp": timestamp(0.1), "model": "gemini-2.5-pro", "content": SECRET,
        "tokens": {"input": 1000, "cached": 400, "output": 50, "thoughts": 7}, "toolCalls": calls,
    });
    let as_lines = jsonl(&[
        json!({"sessionId": "one"}),
        message.clone(),
        message.clone(),
    ]);
    let as_document = format!("{:#}", json!({"sessionId": "one", "messages": [message]}));
    for (extension, content) in [("jsonl", as_lines), ("json", as_document)] {
        let (mut repo, top) = project();
        save(&repo, ".gemini/tmp/shop/.project_root", &top);
        save(
            &repo,
            &format!(".gemini/tmp/shop/chats/session-1.{extension}"),
            &content,
        );
        assert_read(&mut repo, "gemini", "gemini-2.5-pro", [600, 57, 400, 0]);
    }
}

#[test]
fn opencode() {
    let (mut repo, top) = project();
    let file = save(&repo, ".local/share/opencode/opencode.db", "");
    let database = rusqlite::Connection::open(file).unwrap();
    let tables = "CREATE TABLE message (id, session_id, time_created, time_updated, data);
                  CREATE TABLE part (id, message_id, data);";
    database.execute_batch(tables).unwrap();
    let message = json!({
        "time": {"created": seconds(0.1) * 1000}, "modelID": "gpt-5", "path": {"cwd": top},
        "tokens": {"total": 1067, "input": 600, "output": 50, "reasoning": 7, "cache": {"read": 400, "write": 10}},
    });
    database
        .execute(
            "INSERT INTO message VALUES ('m', 'one', 1, 1, ?1)",
            [message.to_string()],
        )
        .unwrap();
    for (tag, status) in [("a", "completed"), ("b", "error")] {
        let state = json!({"status": status, "input": {"patchText": patch(tag)}});
        let part = json!({"type": "tool", "tool": "apply_patch", "callID": tag, "state": state});
        database
            .execute(
                "INSERT INTO part VALUES (?1, 'm', ?2)",
                [tag, &part.to_string()],
            )
            .unwrap();
    }
    assert_read(&mut repo, "opencode", "gpt-5", [600, 57, 400, 10]);
}

#[test]
fn opencode_2() {
    let (mut repo, top) = project();
    let file = save(&repo, ".local/share/opencode/opencode.db", "");
    let database = rusqlite::Connection::open(file).unwrap();
    let tables = "CREATE TABLE session_v2 (id, parent_id, directory);
                  CREATE TABLE session_message (session_id, seq, time_created, time_updated, data);";
    database.execute_batch(tables).unwrap();
    database
        .execute("INSERT INTO session_v2 VALUES ('one', NULL, ?1)", [&top])
        .unwrap();
    let calls = [("a", "completed"), ("b", "error")].map(|(tag, status)| {
        let input = json!({"path": format!("{tag}.py"), "content": code(tag)});
        json!({"type": "tool", "id": tag, "name": "write", "state": {"status": status, "input": input}})
    });
    let message = json!({
        "time": {"created": seconds(0.1) * 1000}, "model": {"id": "gpt-5"}, "content": calls,
        "tokens": {"input": 600, "output": 50, "reasoning": 7, "cache": {"read": 400, "write": 10}},
    });
    database
        .execute(
            "INSERT INTO session_message VALUES ('one', 1, 1, 1, ?1)",
            [message.to_string()],
        )
        .unwrap();
    assert_read(&mut repo, "opencode", "gpt-5", [600, 57, 400, 10]);
}

#[test]
fn copilot_cli_knows_its_input_only_from_a_shutdown_or_its_database() {
    let (mut repo, top) = project();
    let model = "claude-sonnet-4.6";
    let mut events = vec![
        (
            "session.start",
            json!({"sessionId": "one", "selectedModel": model, "context": {"cwd": top}}),
        ),
        (
            "assistant.message",
            json!({"messageId": "m", "content": SECRET, "outputTokens": 50}),
        ),
    ];
    for (tag, success) in [("a", true), ("b", false)] {
        let arguments = json!({"path": format!("{top}/{tag}.py"), "file_text": code(tag)});
        let start = json!({"toolCallId": tag, "toolName": "create", "arguments": arguments});
        events.push(("tool.execution_start", start));
        events.push((
            "tool.execution_complete",
            json!({"toolCallId": tag, "success": success}),
        ));
    }
    save_copilot(&repo, &events);
    let record = &listed(&mut repo)[0];
    assert!(record["cost_usd"].is_null() && record["tokens"]["input"].is_null());

    let usage = json!({"inputTokens": 1000, "outputTokens": 50, "cacheReadTokens": 400});
    events.push((
        "session.shutdown",
        json!({"modelMetrics": {model: {"usage": usage}}}),
    ));
    save_copilot(&repo, &events);
    assert_read(&mut repo, "copilot", "claude-sonnet-4-6", [600, 50, 400, 0]);

    events.push((
        "assistant.message",
        json!({"messageId": "resumed", "outputTokens": 7}),
    ));
    save_copilot(&repo, &events);
    assert!(listed(&mut repo)[0]["cost_usd"].is_null());

    let store = rusqlite::Connection::open(save(&repo, ".copilot/session-store.db", "")).unwrap();
    store
        .execute_batch(
            "CREATE TABLE assistant_usage_events
                 (session_id, model, input_tokens, cache_read_tokens, cache_write_tokens);
             INSERT INTO assistant_usage_events VALUES ('one', 'claude-sonnet-4.6', 1500, 400, 9);",
        )
        .unwrap();
    events.push(("session.resume", json!({})));
    save_copilot(&repo, &events);
    assert_read(
        &mut repo,
        "copilot",
        "claude-sonnet-4-6",
        [1091, 57, 400, 9],
    );
}

fn save_copilot(repo: &Repo, events: &[(&str, Value)]) {
    let events = events.iter().zip(1..).map(|((kind, data), position)| {
        json!({"type": kind, "timestamp": timestamp(f64::from(position) / 100.0), "data": data})
    });
    save(
        repo,
        ".copilot/session-state/one/events.jsonl",
        &jsonl(&events.collect::<Vec<_>>()),
    );
}

#[test]
fn entire_checkpoints_are_read_from_the_repository() {
    let mut repo = Repo::default();
    let records = codex_records("/another/machine", json!({"id": "one"}));
    repo.commit(1, "Keep")
        .on("entire/checkpoints/v1")
        .file(
            "0a/1b/0/metadata.json",
            &[json!({"session_id": "2025-01-01-one"}).to_string()],
        )
        .file("0a/1b/0/full.jsonl", &[jsonl(&records)])
        .done();
    repo.commit(1, "Add\n\nEntire-Checkpoint: 0a1b")
        .file("a.py", &lines("a", 9))
        .done();
    repo.idle(40);
    assert_read(&mut repo, "codex", "gpt-5.4", [600, 50, 400, 0]);
    assert_eq!(
        rework(&mut repo, "transcripts --journal --format jsonl").text(),
        ""
    );

    repo.clone_as("clone", &["--single-branch"]);
    let (listing, told) = rework(&mut repo, "transcripts ../clone --format jsonl").exits(0);
    assert_eq!(listing, "");
    let command = told.split('`').nth(1).unwrap().replace('\'', "");
    let mut arguments = vec!["-C", "../clone"];
    arguments.extend(command.split_whitespace().skip(1));
    repo.git(&arguments);
    assert_eq!(
        rework(&mut repo, "transcripts ../clone --format jsonl")
            .rows()
            .len(),
        1
    );
}

#[test]
fn what_is_cut_or_unknown_is_skipped_and_counted() {
    let (mut repo, top) = project();
    let records = Claude::new("one", &top)
        .write(0.1, "a.py", &lines("a", 9))
        .records;
    let cut = format!(
        "\u{feff}{}{{\"type\":\"user\",\"message\":\"{SECRET}",
        jsonl(&records)
    );
    save(
        &repo,
        ".claude/projects/p/one.jsonl",
        &cut.replace('\n', "\r\n"),
    );
    save(&repo, ".codex/sessions/rollout.jsonl", SECRET);
    save(
        &repo,
        ".local/share/opencode/opencode.db",
        &SECRET.repeat(100),
    );
    for _ in ["read", "remembered"] {
        let (_, told) = rework(&mut repo, "transcripts -v").exits(0);
        says(&told, "skipped 2 transcript files and 1 transcript record");
        says(&told, "rollout.jsonl");
        assert!(!told.contains(SECRET));
    }
    assert_read(&mut repo, "claude", "claude-opus-4-6", [1000, 100, 0, 0]);
}
