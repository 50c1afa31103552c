//! Runs the binary in a clone, with a home folder of its own.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const TOKEN: &str = "made-up-token-0123456789abcdef";

pub struct User {
    home: TempDir,
    forge: String,
    /// All that the binary finds in its environment about forges.
    pub variables: Vec<(&'static str, String)>,
}

impl User {
    /// Clones `source`, and says that it came from `origin`.
    pub fn new(source: &Path, origin: &str, forge: &str) -> Self {
        let variables = ["GH_TOKEN", "GITLAB_TOKEN", "GITEA_TOKEN"]
            .map(|name| (name, TOKEN.to_owned()))
            .into();
        let user = Self {
            home: tempfile::tempdir().unwrap(),
            forge: forge.to_owned(),
            variables,
        };
        let git = |arguments: &[&str]| {
            assert!(
                testkit::isolated("git", user.home())
                    .args(arguments)
                    .status()
                    .unwrap()
                    .success()
            );
        };
        git(&[
            "clone",
            "--quiet",
            "--no-local",
            "--no-checkout",
            "--template=",
            source.to_str().unwrap(),
            "clone",
        ]);
        git(&["-C", "clone", "remote", "set-url", "origin", origin]);
        std::fs::write(
            user.home().join(".gitconfig"),
            "[user]\nname = Ann\nemail = ann@example.com\n",
        )
        .unwrap();
        user
    }

    /// Runs git in the clone.
    pub fn git(&self, arguments: &[&str]) {
        let mut git = testkit::isolated("git", self.home());
        // It would go on writing after a fetch has ended.
        git.args(["-c", "maintenance.auto=false"]);
        assert!(
            git.current_dir(self.path(""))
                .args(arguments)
                .status()
                .unwrap()
                .success()
        );
    }

    pub fn home(&self) -> &Path {
        self.home.path()
    }

    /// A path in the clone, where commands run.
    pub fn path(&self, name: &str) -> PathBuf {
        self.home().join("clone").join(name)
    }

    pub fn store(&self) -> PathBuf {
        self.home().join("store")
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn sync_line(&self) -> String {
        format!("sync --forge {}", self.forge)
    }

    /// The command as a shell would split `line`, in which only single quotes group words. It gets
    /// no `--store`.
    pub fn bare_command(&self, line: &str) -> Command {
        let mut command = testkit::isolated(env!("CARGO_BIN_EXE_git-rework"), self.home());
        for (name, _) in std::env::vars_os() {
            let prefixes = [
                "GH_",
                "GITHUB_",
                "GITLAB_",
                "GITEA_",
                "JIRA_",
                "CI_SERVER_",
                "SSL_CERT_",
                "GIT_SSL_",
            ];
            if prefixes
                .iter()
                .any(|prefix| name.to_string_lossy().starts_with(prefix))
            {
                command.env_remove(name);
            }
        }
        for (index, part) in line.split('\'').enumerate() {
            command.args(if index % 2 == 1 {
                vec![part]
            } else {
                part.split_whitespace().collect()
            });
        }
        command
            .envs(self.variables.clone())
            .env("GIT_ALLOW_PROTOCOL", "file:http:https")
            .current_dir(self.path(""));
        command
            .env("APPDATA", self.home())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = self.bare_command(line);
        command.args(["--store", "../store"]);
        command
    }

    pub fn run(&self, line: &str) -> Output {
        self.run_typing(line, "")
    }

    pub fn run_typing(&self, line: &str, input: &str) -> Output {
        let mut child = self.command(line).spawn().unwrap();
        child
            .stdin
            .take()
            .unwrap()
            .write_all(input.as_bytes())
            .unwrap();
        child.wait_with_output().unwrap()
    }

    /// The stdout of a command that must succeed.
    #[track_caller]
    pub fn ok(&self, line: &str) -> String {
        let output = self.run(line);
        assert!(
            output.status.success(),
            "{line}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    /// Asserts that a command exits with `code`, and has `words` on stderr.
    #[track_caller]
    pub fn says(&self, line: &str, code: i32, words: &str) {
        let output = self.run(line);
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(code) && stderr.contains(words),
            "{line}: {}, {stderr}",
            output.status
        );
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{line} --format json"))).unwrap()
    }

    #[track_caller]
    pub fn jsonl(&self, line: &str) -> Vec<Value> {
        let printed = self.ok(&format!("{line} --format jsonl"));
        printed
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    /// Oldest first.
    #[track_caller]
    pub fn records(&self) -> Vec<Value> {
        self.jsonl("audit").into_iter().rev().collect()
    }

    /// One field of every record, oldest first.
    #[track_caller]
    pub fn column(&self, name: &str) -> Value {
        self.records()
            .iter()
            .map(|record| record[name].clone())
            .collect()
    }
}
