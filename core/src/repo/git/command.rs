//! Running the user's `git`, for what needs the network or a layout that gix cannot read.

use std::ffi::OsStr;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use bstr::ByteSlice;

use crate::model::{Error, Result};

/// Variables with which a calling git would point ours at its own repository.
const REPOSITORY_VARIABLES: [&str; 7] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_NAMESPACE",
];

/// One call of git. No shell is involved.
pub struct Git {
    command: Command,
    input: Vec<u8>,
    /// How many settings the environment holds.
    settings: usize,
}

impl Default for Git {
    fn default() -> Self {
        Self::new()
    }
}

impl Git {
    /// A call outside any repository.
    pub fn new() -> Self {
        let mut command = Command::new("git");
        for name in REPOSITORY_VARIABLES {
            command.env_remove(name);
        }
        // Callers recognise some failures by their English text.
        command
            .env("LC_ALL", "C")
            .args(["-c", "maintenance.auto=false", "-c", "gc.auto=0"]);
        let inherited = std::env::var("GIT_CONFIG_COUNT")
            .ok()
            .and_then(|count| count.parse().ok());
        Self {
            command,
            input: Vec::new(),
            settings: inherited.unwrap_or(0),
        }
    }

    /// A call in a repository of our own.
    pub fn at(git_dir: &Path) -> Self {
        Self::new().arg("--git-dir").arg(git_dir)
    }

    /// A call that must neither change the repository nor run a program that its config names.
    pub fn reading(git_dir: &Path) -> Self {
        Self::at(git_dir)
            .args([
                "--no-optional-locks",
                "--no-replace-objects",
                "-c",
                "core.fsmonitor=false",
            ])
            .env("GIT_NO_LAZY_FETCH", "1")
            // Older versions lack the variable above, and would fetch a missing object.
            .env("GIT_ALLOW_PROTOCOL", "none")
    }

    pub fn arg(mut self, argument: impl AsRef<OsStr>) -> Self {
        self.command.arg(argument);
        self
    }

    pub fn args(mut self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        self.command.args(arguments);
        self
    }

    pub fn env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// Sets config through the environment, so that a secret reaches no command line and no file.
    pub fn config(self, key: &str, value: &str) -> Self {
        let index = self.settings;
        Self {
            settings: index + 1,
            ..self
        }
        .env(format!("GIT_CONFIG_KEY_{index}"), key)
        .env(format!("GIT_CONFIG_VALUE_{index}"), value)
        .env("GIT_CONFIG_COUNT", (index + 1).to_string())
    }

    pub fn input(self, input: impl Into<Vec<u8>>) -> Self {
        Self {
            input: input.into(),
            ..self
        }
    }

    /// What git printed, or its complaint.
    pub fn output(mut self) -> Result<Vec<u8>> {
        let unavailable = |error| {
            Error::remote(
                format!("cannot run git: {error}"),
                "Install git and put it on PATH.",
            )
        };
        let piped = self
            .command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = piped.spawn().map_err(unavailable)?;
        let stdin = child.stdin.take();
        let output = std::thread::scope(|scope| {
            // If git stops reading, its exit status says why.
            scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(&self.input)));
            child.wait_with_output()
        })
        .map_err(unavailable)?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let complaint = output
            .stderr
            .to_str_lossy()
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        Err(Error::remote(
            format!("git failed: {complaint}"),
            "Check the address, your access to it and the network.",
        ))
    }
}
