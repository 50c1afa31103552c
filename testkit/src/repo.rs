//! A repository under construction, and its next commit.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::importer::{Importer, quoted};
use crate::sandbox::isolated;

/// 2025-01-01 12:00 UTC.
pub const DAY_ZERO: i64 = 1_735_732_800;
pub const ANN: &str = "Ann <ann@example.com>";
pub const BOB: &str = "Bob <bob@example.com>";
/// Append it to a message to mark the commit as an agent's.
pub const AGENT: &str = "\n\nCo-authored-by: Claude <noreply@anthropic.com>";

const NAME: &str = "shop";
const SECONDS_PER_DAY: f64 = 86_400.0;

/// A repository named `shop` in a temporary home folder.
pub struct Repo {
    home: TempDir,
    /// The id of each branch's tip.
    tips: BTreeMap<String, String>,
    importer: Option<Importer>,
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
        let init = isolated("git", home.path())
            .args([
                "init",
                "--quiet",
                "--template=",
                "--initial-branch=main",
                NAME,
            ])
            .args(options)
            .output()
            .unwrap();
        init.status.success().then(|| Self {
            home,
            tips: BTreeMap::new(),
            importer: None,
        })
    }

    pub fn home(&self) -> &Path {
        self.home.path()
    }

    /// The work tree, once every commit is on disk. No file is checked out.
    pub fn path(&mut self) -> PathBuf {
        if let Some(importer) = self.importer.take() {
            importer.finish();
        }
        self.home().join(NAME)
    }

    /// Runs git in the repository and returns what it printed.
    pub fn git(&mut self, arguments: &[&str]) -> String {
        let path = self.path();
        let output = isolated("git", self.home())
            .current_dir(path)
            .args(arguments)
            .output()
            .unwrap();
        let complaint = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "git {arguments:?}: {complaint}");
        String::from_utf8_lossy(&output.stdout).trim().to_owned()
    }

    /// Clones it beside itself, over the transport that honours depths and filters.
    pub fn clone_as(&mut self, name: &str, options: &[&str]) -> PathBuf {
        let url = self.url();
        let target = self.home().join(name);
        let mut arguments = vec!["clone", "--quiet", "--template="];
        arguments.extend(options);
        arguments.extend([&url, target.to_str().unwrap()]);
        self.git(&arguments);
        target
    }

    pub fn url(&mut self) -> String {
        self.git(&["config", "uploadpack.allowFilter", "true"]);
        let path = self.path().to_str().unwrap().replace('\\', "/");
        format!("file:///{}", path.trim_start_matches('/'))
    }

    /// Starts a commit by Ann on `main`, `day` days after [`DAY_ZERO`].
    pub fn commit(&mut self, day: impl Into<f64>, message: &str) -> Commit<'_> {
        Commit {
            repo: self,
            seconds: seconds(day.into()),
            written: None,
            committer: None,
            message: message.to_owned(),
            branch: "main".to_owned(),
            author: ANN.to_owned(),
            merged: Vec::new(),
            changes: Vec::new(),
        }
    }

    /// Lets time pass, with a commit that disturbs no earlier line.
    pub fn idle(&mut self, day: impl Into<f64>) -> String {
        let day = day.into();
        let path = format!("notes/{day}.md");
        self.commit(day, "Take notes")
            .file(&path, &[format!("Day {day}.")])
            .done()
    }

    /// Points a branch at another branch's tip, or at a commit.
    pub fn branch(&mut self, name: &str, start: &str) {
        let id = self
            .tips
            .get(start)
            .map_or(start, String::as_str)
            .to_owned();
        self.tips.insert(name.to_owned(), id);
    }
}

impl Drop for Repo {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.path();
        }
    }
}

/// A commit that is being described. [`Commit::done`] makes it.
#[must_use]
pub struct Commit<'a> {
    repo: &'a mut Repo,
    seconds: i64,
    written: Option<i64>,
    committer: Option<String>,
    message: String,
    branch: String,
    author: String,
    merged: Vec<String>,
    /// In the language of `git fast-import`.
    changes: Vec<u8>,
}

impl Commit<'_> {
    /// A branch that does not exist starts with a new root. A name that starts with `refs/` is
    /// used as it is.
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

    /// Sets the author date, which is otherwise the committer's.
    pub fn written(self, day: impl Into<f64>) -> Self {
        Self {
            written: Some(seconds(day.into())),
            ..self
        }
    }

    /// Sets the committer, who is otherwise the author.
    pub fn committed_by(self, committer: &str) -> Self {
        Self {
            committer: Some(committer.to_owned()),
            ..self
        }
    }

    /// Adds a parent. The merge's files are its first parent's, and those given here.
    pub fn merging(mut self, branch: &str) -> Self {
        self.merged.push(branch.to_owned());
        self
    }

    pub fn file(self, path: &str, lines: &[impl AsRef<str>]) -> Self {
        let text: String = lines
            .iter()
            .flat_map(|line| [line.as_ref(), "\n"])
            .collect();
        self.bytes(path, text.as_bytes())
    }

    pub fn bytes(self, path: &str, content: &[u8]) -> Self {
        self.entry("100644", path, content)
    }

    pub fn entry(mut self, mode: &str, path: &str, content: &[u8]) -> Self {
        let header = format!("M {mode} inline {}\ndata {}\n", quoted(path), content.len());
        self.changes.extend(header.bytes());
        self.changes.extend(content);
        self.changes.push(b'\n');
        self
    }

    pub fn delete(mut self, path: &str) -> Self {
        self.changes.extend(format!("D {}\n", quoted(path)).bytes());
        self
    }

    /// Makes the commit and returns its id.
    pub fn done(self) -> String {
        let Repo {
            home,
            tips,
            importer,
        } = self.repo;
        let importer = importer.get_or_insert_with(|| Importer::start(home.path(), NAME));
        let written = self.written.unwrap_or(self.seconds);
        let committer = self.committer.as_ref().unwrap_or(&self.author);
        let mut header = format!("author {} {written} +0000\n", self.author);
        header += &format!("committer {committer} {} +0000\n", self.seconds);
        header += &format!("data {}\n{}\n", self.message.len(), self.message);
        if let Some(parent) = tips.get(&self.branch) {
            header += &format!("from {}\n", importer.name_of(parent));
        }
        for branch in &self.merged {
            header += &format!("merge {}\n", importer.name_of(&tips[branch]));
        }
        let body = [header.as_bytes(), &self.changes].concat();
        let id = importer.commit(&reference(&self.branch), &body);
        tips.insert(self.branch, id.clone());
        id
    }
}

fn seconds(day: f64) -> i64 {
    DAY_ZERO + (day * SECONDS_PER_DAY).round() as i64
}

fn reference(branch: &str) -> String {
    if branch.starts_with("refs/") {
        branch.to_owned()
    } else {
        format!("refs/heads/{branch}")
    }
}
