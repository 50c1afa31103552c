//! The commands, through the binary, on repositories built for each test.

mod answer;
mod browser;
mod check;
mod commits;
mod compare;
mod counted;
mod figures;
mod fixes;
mod fleet;
mod histories;
mod hostile;
#[cfg(unix)]
mod integrations;
mod manual;
mod map;
mod markers;
#[cfg(unix)]
mod mishaps;
mod reading;
mod report;
mod reverts;
mod saved;
mod selection;
mod setup;
mod show;
mod story;
mod survey;
mod transcripts;
mod workflows;

use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;
use testkit::{Repo, isolated};

const PROGRAM: &str = env!("CARGO_BIN_EXE_git-rework");

/// The binary, in the repository's work tree. Arguments are parted by spaces.
fn rework(repo: &mut Repo, arguments: &str) -> Command {
    let mut command = isolated(PROGRAM, repo.home());
    command
        .current_dir(repo.path())
        .args(arguments.split_whitespace());
    command
}

fn project_file(path: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

trait Run {
    /// Asserts the exit code, and returns stdout and stderr.
    fn exits(&mut self, code: i32) -> (String, String);

    #[track_caller]
    fn text(&mut self) -> String {
        self.exits(0).0
    }

    #[track_caller]
    fn json(&mut self) -> Value {
        serde_json::from_str(&self.text()).unwrap()
    }

    #[track_caller]
    fn rows(&mut self) -> Vec<Value> {
        self.text()
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    #[track_caller]
    fn fails(&mut self, code: i32, complaint: &str) {
        says(&self.exits(code).1, complaint);
    }
}

impl Run for Command {
    #[track_caller]
    fn exits(&mut self, code: i32) -> (String, String) {
        let Output {
            status,
            stdout,
            stderr,
        } = self.output().unwrap();
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(
            status.code(),
            Some(code),
            "{:?}\n{stdout}\n{stderr}",
            self.get_args()
        );
        (stdout, stderr)
    }
}

/// Asserts that `text` holds `phrase`, however it is wrapped and aligned.
#[track_caller]
fn says(text: &str, phrase: &str) {
    let flat = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(
        flat(text).contains(&flat(phrase)),
        "{phrase:?} is not in:\n{text}"
    );
}

fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}
