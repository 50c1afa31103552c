//! Running the user's `git`, for what needs the network or a layout that gix cannot read.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use bstr::ByteSlice;

use crate::model::{Error, ErrorKind, Result};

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

/// How git and the system say that a write found no room.
const NO_ROOM: [&str; 5] = [
    "No space left on device",
    "Out of diskspace",
    "quota exceeded",
    "File too large",
    "died of signal 25",
];
const NO_WRITING: [&str; 3] = [
    "Read-only file system",
    "insufficient permission for adding an object",
    ".lock': Permission denied",
];

/// One call of git. No shell is involved.
pub struct Git {
    command: Command,
    input: Vec<u8>,
    /// How many settings the environment holds.
    settings: usize,
    /// Whether it cannot use the network.
    is_local: bool,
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
            is_local: false,
        }
    }

    /// A call in a repository of our own.
    pub fn at(git_dir: &Path) -> Self {
        Self::new().arg("--git-dir").arg(git_dir)
    }

    /// A call that must neither change the repository nor run a program that its config names.
    pub fn reading(git_dir: &Path) -> Self {
        let git = Self {
            is_local: true,
            ..Self::at(git_dir)
        };
        git.args([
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
        });
        let output = output.map_err(unavailable)?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        Err(failure(&output.stderr.to_str_lossy(), self.is_local))
    }
}

fn unavailable(error: io::Error) -> Error {
    Error::remote(
        format!("cannot run git: {error}"),
        "Install git and put it on PATH.",
    )
    .with_source(error)
}

/// The error for what git wrote to stderr.
fn failure(stderr: &str, is_local: bool) -> Error {
    let words: Vec<_> = stderr.split_whitespace().collect();
    let complaint = words.join(" ");
    if says_any(stderr, &NO_ROOM) {
        let cause = format!("git ran out of room on the disk: {complaint}");
        let remedy = "Free some space or raise the limit. `git rework cache clear` removes clones, \
                      and GIT_REWORK_CACHE_DIR moves them.";
        return Error::new(ErrorKind::Io, cause, remedy);
    }
    let cause = format!("git failed: {complaint}");
    if says_any(stderr, &NO_WRITING) {
        Error::new(ErrorKind::Io, cause, "Check that the folder is writable.")
    } else if is_local {
        Error::repository(cause, "Run `git fsck` in that repository.")
    } else {
        Error::remote(
            cause,
            "Check the address, your access to it and the network.",
        )
    }
}

/// Whether our git says one of these. It passes on the server's words after `remote:`.
fn says_any(stderr: &str, phrases: &[&str]) -> bool {
    let mut own_lines = stderr.lines().filter(|line| !line.starts_with("remote:"));
    own_lines.any(|line| phrases.iter().any(|phrase| line.contains(phrase)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_our_own_full_disk_is_blamed_on_the_disk() {
        for (stderr, remedy) in [
            (
                "fatal: write error: No space left on device\nfatal: index-pack failed",
                "Free",
            ),
            (
                "fatal: sha1 file 'tmp_idx' write error. Out of diskspace",
                "Free",
            ),
            (
                "fatal: Unable to create 'shallow.lock': Read-only file system",
                "writable",
            ),
            (
                "remote: fatal: No space left on device\nfatal: early EOF",
                "network",
            ),
            ("git@example.com: Permission denied (publickey).", "network"),
        ] {
            assert!(failure(stderr, false).remedy().contains(remedy), "{stderr}");
        }
    }
}
