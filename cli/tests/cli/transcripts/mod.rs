//! Agents' transcripts, written for each test as the agents write them.

mod formats;
mod journal;
mod matching;

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use testkit::{DAY_ZERO, Repo};

use crate::{Run, rework};

/// Stands in every prompt and reply, and must never come out.
const SECRET: &str = "the-secret-plan";

fn timestamp(day: f64) -> String {
    git_rework_core::model::Time::from_seconds(seconds(day)).to_string()
}

fn seconds(day: f64) -> i64 {
    DAY_ZERO + (day * 86_400.0) as i64
}

fn top(repo: &mut Repo) -> String {
    repo.git(&["rev-parse", "--show-toplevel"])
}

/// Writes a file under the home folder.
fn save(repo: &Repo, path: &str, content: &str) -> PathBuf {
    let file = repo.home().join(path);
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(&file, content).unwrap();
    file
}

fn jsonl(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

fn listed(repo: &mut Repo) -> Vec<Value> {
    rework(repo, "transcripts --format jsonl").rows()
}

fn row(repo: &mut Repo, options: &str, commit: &str) -> Value {
    let rows = rework(repo, &format!("commits --format jsonl {options}")).rows();
    rows.into_iter()
        .find(|row| row["commit"] == commit)
        .unwrap()
}

/// A conversation of Claude Code. Each reply has 1,000 input and 100 output tokens.
#[derive(Clone)]
struct Claude {
    id: &'static str,
    folder: String,
    records: Vec<Value>,
}

impl Claude {
    fn new(id: &'static str, folder: &str) -> Self {
        Self {
            id,
            folder: folder.to_owned(),
            records: Vec::new(),
        }
    }

    fn write(self, day: f64, path: &str, code: &[String]) -> Self {
        self.call(
            day,
            "Write",
            json!({"file_path": path, "content": code.join("\n")}),
            false,
        )
    }

    fn edit(self, day: f64, path: &str, old: &[String], new: &[String]) -> Self {
        let input =
            json!({"file_path": path, "old_string": old.join("\n"), "new_string": new.join("\n")});
        self.call(day, "Edit", input, false)
    }

    fn call(mut self, day: f64, tool: &str, input: Value, fails: bool) -> Self {
        let id = format!("{}-{}", self.id, self.records.len());
        self.push(day, "user", json!({"content": SECRET}));
        let text = json!({"type": "text", "text": SECRET});
        let call = json!({"type": "tool_use", "id": id, "name": tool, "input": input});
        for (block, output) in [(text, 1), (call, 100)] {
            let usage = json!({"input_tokens": 1000, "output_tokens": output});
            let model = "claude-opus-4-6";
            self.push(
                day,
                "assistant",
                json!({"id": id, "model": model, "usage": usage, "content": [block]}),
            );
        }
        let result = json!({"tool_use_id": id, "is_error": fails, "content": SECRET});
        self.push(day, "user", json!({"content": [result]}));
        self
    }

    fn push(&mut self, day: f64, kind: &str, message: Value) {
        self.records.push(json!({
            "type": kind, "timestamp": timestamp(day), "cwd": self.folder, "sessionId": self.id,
            "message": message,
        }));
    }

    fn save(&self, repo: &Repo) -> PathBuf {
        save(
            repo,
            &format!(".claude/projects/cut-name/{}.jsonl", self.id),
            &jsonl(&self.records),
        )
    }
}
