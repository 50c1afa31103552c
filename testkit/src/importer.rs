//! A running `git fast-import`, which makes many commits far sooner than `git commit` would.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Stdio};

use crate::sandbox::isolated;

pub(crate) struct Importer {
    process: Child,
    /// Until it finishes, it knows its own commits only by these numbers.
    marks: BTreeMap<String, usize>,
    last_mark: usize,
}

impl Importer {
    pub fn start(home: &Path, repository: &str) -> Self {
        let process = isolated("git", home)
            .args([
                "-C",
                repository,
                "fast-import",
                "--quiet",
                "--force",
                "--active-branches=64",
            ])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        Self {
            process,
            marks: BTreeMap::new(),
            last_mark: 0,
        }
    }

    /// How to refer to a commit in what is sent.
    pub fn name_of(&self, id: &str) -> String {
        self.marks
            .get(id)
            .map_or_else(|| id.to_owned(), |mark| format!(":{mark}"))
    }

    /// Makes a commit from what follows its `mark` line, and returns its id.
    pub fn commit(&mut self, reference: &str, body: &[u8]) -> String {
        self.last_mark += 1;
        let mark = self.last_mark;
        let mut commands = format!("commit {reference}\nmark :{mark}\n").into_bytes();
        commands.extend(body);
        commands.extend(format!("\nget-mark :{mark}\n").bytes());
        self.process
            .stdin
            .as_mut()
            .unwrap()
            .write_all(&commands)
            .unwrap();

        let mut reply = String::new();
        BufReader::new(self.process.stdout.as_mut().unwrap())
            .read_line(&mut reply)
            .unwrap();
        let id = reply.trim().to_owned();
        self.marks.insert(id.clone(), mark);
        id
    }

    /// Waits until every commit is on disk.
    pub fn finish(mut self) {
        drop(self.process.stdin.take());
        assert!(self.process.wait().unwrap().success());
    }
}

/// A path with every byte escaped, so that any name passes.
pub(crate) fn quoted(path: &str) -> String {
    let escaped: String = path.bytes().map(|byte| format!("\\{byte:03o}")).collect();
    format!("\"{escaped}\"")
}
