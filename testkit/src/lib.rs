//! Builds small git repositories with fixed dates and ids, untouched by the user's git config.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;
use xxhash_rust::xxh3::xxh3_64;

/// 2025-01-01 12:00 UTC.
pub const DAY_ZERO: i64 = 1_735_732_800;
pub const ANN: &str = "Ann <ann@example.com>";
pub const BOB: &str = "Bob <bob@example.com>";
/// Append it to a message to mark the commit as an agent's.
pub const AGENT: &str = "\n\nCo-authored-by: Claude <noreply@anthropic.com>";

/// Lines that occur under no other tag. Each alone is long enough to count as a moved block.
pub fn lines(tag: &str, count: usize) -> Vec<String> {
    // Snapshots hold commit ids, so the hash must never change.
    let word = |number: usize, salt: u8| {
        format!(
            "w{:016x}",
            xxh3_64(format!("{tag} {number} {salt}").as_bytes())
        )
    };
    (0..count)
        .map(|number| {
            format!(
                "{tag}_{number} = {}({}, {})",
                word(number, 0),
                word(number, 1),
                word(number, 2)
            )
        })
        .collect()
}

/// `old`, with as many lines as `new` has replaced from `start` on.
pub fn overwrite(old: &[String], start: usize, new: &[String]) -> Vec<String> {
    [&old[..start], new, &old[start + new.len()..]].concat()
}

/// A command that sees only `home`'s config, and only local remotes.
pub fn isolated(program: impl AsRef<std::ffi::OsStr>, home: &Path) -> Command {
    let mut command = Command::new(program);
    for (name, _) in std::env::vars_os() {
        let prefixes = ["GIT_", "XDG_", "CLAUDE_", "CLICOLOR", "COLUMNS", "NO_COLOR"];
        if prefixes
            .iter()
            .any(|prefix| name.to_string_lossy().starts_with(prefix))
        {
            command.env_remove(name);
        }
    }
    command
        .env("HOME", home)
        .env("USERPROFILE", home)
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .env("GIT_ALLOW_PROTOCOL", "file");
    command
        .env("GIT_REWORK_CACHE_DIR", home.join("cache"))
        .current_dir(home);
    command
}

/// A repository named `shop` in a temporary home folder, written through `git fast-import`.
pub struct Repo {
    home: TempDir,
    /// Each branch's tip, as fast-import knows it.
    tips: BTreeMap<String, String>,
    marks: BTreeMap<String, usize>,
    importer: Option<Child>,
}

impl Default for Repo {
    fn default() -> Self {
        Self::with(&[])
    }
}

impl Repo {
    /// Passes options to `git init`.
    pub fn with(options: &[&str]) -> Self {
        Self::try_with(options).expect("git can create the repository")
    }

    /// `None` if the installed git is too old for the options.
    pub fn try_with(options: &[&str]) -> Option<Self> {
        let home = tempfile::tempdir().unwrap();
        let init = [
            "init",
            "--quiet",
            "--template=",
            "--initial-branch=main",
            "shop",
        ];
        let is_made = isolated("git", home.path())
            .args(init)
            .args(options)
            .output()
            .unwrap()
            .status
            .success();
        is_made.then(|| Self {
            home,
            tips: BTreeMap::new(),
            marks: BTreeMap::new(),
            importer: None,
        })
    }

    pub fn home(&self) -> &Path {
        self.home.path()
    }

    /// The work tree, once every commit is on disk. No file is checked out.
    pub fn path(&mut self) -> PathBuf {
        if let Some(mut importer) = self.importer.take() {
            drop(importer.stdin.take());
            assert!(importer.wait().unwrap().success());
            self.marks.clear();
        }
        self.home().join("shop")
    }

    /// Runs git in the repository and returns what it printed.
    pub fn git(&mut self, arguments: &[&str]) -> String {
        let path = self.path();
        let output = isolated("git", self.home())
            .current_dir(path)
            .args(arguments)
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "git {arguments:?}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8_lossy(&output.stdout).trim().to_owned()
    }

    /// Clones it beside itself, over the transport that honours depths and filters.
    pub fn clone_as(&mut self, name: &str, options: &[&str]) -> PathBuf {
        let (url, target) = (self.url(), self.home().join(name));
        self.git(
            &[
                &["clone", "--quiet", "--template="],
                options,
                &[&url, target.to_str().unwrap()],
            ]
            .concat(),
        );
        target
    }

    pub fn url(&mut self) -> String {
        self.git(&["config", "uploadpack.allowFilter", "true"]);
        format!(
            "file:///{}",
            self.path()
                .to_str()
                .unwrap()
                .replace('\\', "/")
                .trim_start_matches('/')
        )
    }

    /// Starts a commit by Ann on `main`, `day` days after [`DAY_ZERO`].
    pub fn commit(&mut self, day: impl Into<f64>, message: &str) -> Commit<'_> {
        let seconds = DAY_ZERO + (day.into() * 86400.0).round() as i64;
        let (branch, author, message) = ("main".to_owned(), ANN.to_owned(), message.to_owned());
        Commit {
            repo: self,
            seconds,
            message,
            branch,
            author,
            merged: Vec::new(),
            changes: Vec::new(),
        }
    }

    /// Lets time pass, with a commit that disturbs no earlier line.
    pub fn idle(&mut self, day: impl Into<f64>) -> String {
        let day = day.into();
        self.commit(day, "Take notes")
            .file(&format!("notes/{day}.md"), &[format!("Day {day}.")])
            .done()
    }

    /// Points a branch at another branch's tip, or at a commit.
    pub fn branch(&mut self, name: &str, start: &str) {
        self.tips.insert(
            name.to_owned(),
            self.tips
                .get(start)
                .map_or(start, String::as_str)
                .to_owned(),
        );
    }

    fn reference(&self, branch: &str) -> Option<String> {
        let id = self.tips.get(branch)?;
        Some(
            self.marks
                .get(id)
                .map_or(id.clone(), |mark| format!(":{mark}")),
        )
    }

    fn import(&mut self, commands: &[u8], mark: usize) -> String {
        let home = self.home.path();
        let importer = self.importer.get_or_insert_with(|| {
            let mut command = isolated("git", home);
            command.args([
                "-C",
                "shop",
                "fast-import",
                "--quiet",
                "--force",
                "--active-branches=64",
            ]);
            command
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .spawn()
                .unwrap()
        });
        importer
            .stdin
            .as_mut()
            .unwrap()
            .write_all(&[commands, format!("\nget-mark :{mark}\n").as_bytes()].concat())
            .unwrap();
        let mut id = String::new();
        BufReader::new(importer.stdout.as_mut().unwrap())
            .read_line(&mut id)
            .unwrap();
        id.trim().to_owned()
    }
}

impl Drop for Repo {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.path();
        }
    }
}

#[must_use]
pub struct Commit<'a> {
    repo: &'a mut Repo,
    seconds: i64,
    message: String,
    branch: String,
    author: String,
    merged: Vec<String>,
    changes: Vec<u8>,
}

impl Commit<'_> {
    /// A branch that does not exist starts with a new root. A name that starts with `refs/` is used as it is.
    pub fn on(self, branch: &str) -> Self {
        Self {
            branch: branch.to_owned(),
            ..self
        }
    }

    pub fn by(self, author: &str) -> Self {
        Self {
            author: author.to_owned(),
            ..self
        }
    }

    /// Adds a parent. The merge's files are its first parent's, and those given here.
    pub fn merging(mut self, branch: &str) -> Self {
        self.merged.push(branch.to_owned());
        self
    }

    pub fn file(self, path: &str, lines: &[impl AsRef<str>]) -> Self {
        self.bytes(
            path,
            lines
                .iter()
                .flat_map(|line| [line.as_ref(), "\n"])
                .collect::<String>()
                .as_bytes(),
        )
    }

    pub fn bytes(self, path: &str, content: &[u8]) -> Self {
        self.entry("100644", path, content)
    }

    pub fn entry(mut self, mode: &str, path: &str, content: &[u8]) -> Self {
        self.changes
            .extend(format!("M {mode} inline {}\ndata {}\n", quoted(path), content.len()).bytes());
        self.changes.extend(content.iter().chain(b"\n"));
        self
    }

    pub fn delete(mut self, path: &str) -> Self {
        self.changes.extend(format!("D {}\n", quoted(path)).bytes());
        self
    }

    /// Makes the commit and returns its id.
    pub fn done(self) -> String {
        let Self {
            repo,
            seconds,
            message,
            branch,
            author,
            merged,
            changes,
        } = self;
        let mark = repo.marks.values().max().map_or(1, |last| last + 1);
        let reference = if branch.starts_with("refs/") {
            branch.clone()
        } else {
            format!("refs/heads/{branch}")
        };
        let mut header =
            format!("commit {reference}\nmark :{mark}\ncommitter {author} {seconds} +0000\n");
        header += &format!("data {}\n{message}\n", message.len());
        header.extend(
            repo.reference(&branch)
                .map(|parent| format!("from {parent}\n")),
        );
        header.extend(
            merged
                .iter()
                .map(|other| format!("merge {}\n", repo.reference(other).unwrap())),
        );
        let id = repo.import(&[header.as_bytes(), &changes].concat(), mark);
        repo.marks.insert(id.clone(), mark);
        repo.tips.insert(branch, id.clone());
        id
    }
}

fn quoted(path: &str) -> String {
    format!(
        "\"{}\"",
        path.bytes()
            .map(|byte| format!("\\{byte:03o}"))
            .collect::<String>()
    )
}
