//! Plays pull requests and issues, step by step, and serves them.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

use git_rework_core::model::Time;
use testkit::{DAY_ZERO, Repo};

use super::history::{ALICE, BOB, Event, History, Issue, IssueState, Pull, Verdict};
use super::tls::PrivateCertificate;
use super::{Response, Server, User, github, gitlab};

pub const NAME: &str = "shop/payments";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Forge {
    Github,
    Gitlab,
}

#[derive(Clone, Copy)]
pub enum Style {
    Squash,
    /// A squash and then a merge commit, as GitLab makes unless it may only fast-forward.
    SquashAndMerge,
    Merge,
    Rebase,
    FastForward,
}

/// Each path with its lines. A path with no lines is deleted.
pub type Files<'a> = &'a [(&'a str, &'a [String])];
type Tree = BTreeMap<String, Vec<String>>;

/// The work on the pull request that was opened last.
#[derive(Default)]
struct Branch {
    base: String,
    commits: Vec<BranchCommit>,
}

struct BranchCommit {
    message: String,
    files: Tree,
    /// In seconds of the project's clock.
    written_at: i64,
}

pub struct Project {
    pub forge: Forge,
    pub server: Server,
    pub repo: Repo,
    pub main: String,
    /// Every head of the pull request that was opened last.
    pub heads: Vec<String>,
    history: Arc<Mutex<History>>,
    branch: Branch,
    /// How long each step takes.
    pub step_seconds: i64,
    seconds: i64,
    /// Of the next commit, if it is a copy.
    author_date: Option<i64>,
}

impl Project {
    pub fn on(forge: Forge) -> Self {
        Self::served(forge, None)
    }

    /// With a `certificate`, it is served over TLS.
    pub fn served(forge: Forge, certificate: Option<&PrivateCertificate>) -> Self {
        let mut repo = Repo::default();
        let main = repo
            .commit(0, "Start")
            .file("README.md", &["Payments"])
            .done();
        let history = Arc::new(Mutex::new(History {
            page_size: 2,
            ..History::default()
        }));
        let served = history.clone();
        let git_dir = repo.path().join(".git");
        let server = Server::start_with(
            certificate.map(PrivateCertificate::server_config),
            move |request| match request.path().strip_prefix(&format!("/{NAME}.git")) {
                Some(route) => Response::from_git(request, &git_dir, route),
                None if forge == Forge::Github => github::answer(request, &served.lock().unwrap()),
                None => gitlab::answer(request, &served.lock().unwrap()),
            },
        );
        Self {
            forge,
            server,
            repo,
            main,
            heads: Vec::new(),
            history,
            branch: Branch::default(),
            step_seconds: 3600,
            seconds: 0,
            author_date: None,
        }
    }

    /// The same story must give the same records on both.
    pub fn on_each_forge() -> [Self; 2] {
        [Forge::Github, Forge::Gitlab].map(Self::on)
    }

    /// Somebody with a fresh, ordinary clone and no store.
    pub fn user(&mut self) -> User {
        let forge = format!("{:?}", self.forge).to_lowercase();
        User::new(
            &self.repo.path(),
            &format!("{}/{NAME}.git", self.server.url),
            &forge,
        )
    }

    /// A user whose clone has the pull refs, and who has no token.
    pub fn user_with_pull_refs(&mut self) -> User {
        let mut user = self.user();
        user.variables.clear();
        let source = self.repo.path();
        user.git(&[
            "fetch",
            "--quiet",
            source.to_str().unwrap(),
            "+refs/pull/*:refs/pull/*",
        ]);
        user
    }

    /// A user who has run `sync`.
    pub fn synced(&mut self) -> User {
        let user = self.user();
        self.sync(&user);
        user
    }

    pub fn sync(&mut self, user: &User) -> String {
        self.repo.path();
        user.ok(&user.sync_line())
    }

    pub fn history(&self) -> MutexGuard<'_, History> {
        self.history.lock().unwrap()
    }

    pub fn now(&self) -> Time {
        Time::from_seconds(DAY_ZERO + self.seconds)
    }

    pub fn wait(&mut self, days: i64) -> &mut Self {
        self.seconds += days * 86400;
        self
    }

    /// Commits straight to the main branch.
    pub fn land(&mut self, message: &str, files: Files<'_>) -> String {
        self.main = self.commit("main", &self.main.clone(), None, message, &tree(files));
        self.main.clone()
    }

    /// Opens Alice's pull request with one commit. Its title is the message's first line.
    pub fn open(&mut self, message: &str, files: Files<'_>) -> &mut Self {
        let number = self.next_number();
        let title = message.lines().next().unwrap().to_owned();
        self.history().pulls.push(Pull {
            number,
            title,
            author: ALICE,
            ..Pull::default()
        });
        (self.branch, self.heads) = (
            Branch {
                base: self.main.clone(),
                commits: Vec::new(),
            },
            Vec::new(),
        );
        self.revise(&self.main.clone(), None, message, tree(files), false);
        let now = self.now();
        self.edit(|pull| pull.created_at = now)
    }

    pub fn open_draft(&mut self, message: &str, files: Files<'_>) -> &mut Self {
        self.open(message, files).edit(|pull| pull.is_draft = true)
    }

    /// Changes the pull request that was opened last.
    pub fn edit(&mut self, change: impl FnOnce(&mut Pull)) -> &mut Self {
        let now = self.now();
        let mut history = self.history();
        let pull = history.pulls.last_mut().unwrap();
        change(pull);
        pull.updated_at = now;
        drop(history);
        self
    }

    pub fn label(&mut self, label: &str) -> &mut Self {
        self.edit(|pull| pull.labels.push(label.to_owned()))
    }

    /// Links an issue, which the merge will close.
    pub fn fixes(&mut self, issue: usize) -> &mut Self {
        self.edit(|pull| pull.closes.push(issue))
    }

    pub fn push(&mut self, files: Files<'_>) -> &mut Self {
        self.push_saying("Continue the work", files)
    }

    pub fn push_saying(&mut self, message: &str, files: Files<'_>) -> &mut Self {
        self.revise(&self.head(), None, message, tree(files), false)
    }

    /// Replaces the branch with one commit that holds all its files, and `files` over them.
    pub fn force_push(&mut self, files: Files<'_>) -> &mut Self {
        let message = self.branch.commits[0].message.clone();
        let all = self.files_with(files);
        self.branch.commits.clear();
        self.revise(&self.branch.base.clone(), None, &message, all, true)
    }

    /// A force-push that keeps the author date, as `git commit --amend` does.
    pub fn amend(&mut self, files: Files<'_>) -> &mut Self {
        self.author_date = Some(self.branch.commits[0].written_at);
        self.force_push(files)
    }

    pub fn reword(&mut self, message: &str) -> &mut Self {
        self.branch.commits[0].message = message.to_owned();
        self.force_push(&[])
    }

    pub fn rebase(&mut self, files: Files<'_>) -> &mut Self {
        self.branch.base = self.main.clone();
        self.force_push(files)
    }

    /// Merges the main branch into the pull request's. `files` must hold what that brings.
    pub fn merge_main(&mut self, files: Files<'_>) -> &mut Self {
        self.revise(
            &self.head(),
            Some(self.main.clone()),
            "Merge main",
            tree(files),
            false,
        )
    }

    pub fn set_draft(&mut self, is_draft: bool) -> &mut Self {
        self.event(Event::Draft(is_draft))
            .edit(|pull| pull.is_draft = is_draft)
    }

    pub fn review(
        &mut self,
        by: &'static str,
        verdict: Verdict,
        thread: Option<(&str, &str)>,
    ) -> &mut Self {
        let thread = thread.map(|(path, text)| (path.to_owned(), text.to_owned()));
        self.event(Event::Review {
            by,
            verdict,
            commit: self.head(),
            thread,
        })
    }

    pub fn request_review(&mut self, from: &'static str) -> &mut Self {
        self.event(Event::ReviewRequest(from))
    }

    pub fn request_changes(&mut self) -> &mut Self {
        self.review(BOB, Verdict::RequestChanges, None)
    }

    pub fn thread(&mut self, by: &'static str, path: &str, text: &str) -> &mut Self {
        self.review(by, Verdict::Comment, Some((path, text)))
    }

    /// Squashes it, and returns its number.
    pub fn merge(&mut self) -> usize {
        self.merge_by(Style::Squash)
    }

    pub fn merge_by(&mut self, style: Style) -> usize {
        let Pull {
            number,
            title,
            closes,
            ..
        } = self.history().pulls.last().unwrap().clone();
        let main = self.main.clone();
        let all = self.files_with(&[]);
        self.main = match style {
            Style::Squash => {
                self.commit("main", &main, None, &format!("{title} (#{number})"), &all)
            }
            Style::SquashAndMerge => {
                let squash = self.commit("squash", &self.branch.base.clone(), None, &title, &all);
                self.edit(|pull| pull.squash = Some(squash.clone()));
                self.commit(
                    "main",
                    &main,
                    Some(squash),
                    &format!("Merge !{number}"),
                    &all,
                )
            }
            Style::Merge => self.commit(
                "main",
                &main,
                Some(self.head()),
                &format!("Merge #{number}"),
                &all,
            ),
            Style::Rebase => {
                let commits = std::mem::take(&mut self.branch.commits);
                commits.iter().fold(main, |tip, original| {
                    self.author_date = Some(original.written_at);
                    self.commit("main", &tip, None, &original.message, &original.files)
                })
            }
            Style::FastForward => {
                self.seconds += self.step_seconds;
                self.repo
                    .git(&["update-ref", "refs/heads/main", &self.head()]);
                self.head()
            }
        };
        let merge = (self.now(), self.main.clone());
        self.edit(|pull| pull.merge = Some(merge));
        closes
            .into_iter()
            .for_each(|issue| self.set_issue(issue, IssueState::Fixed));
        number
    }

    /// Makes the server forget the commits that were force-pushed away.
    pub fn prune(&mut self) {
        self.repo
            .git(&["reflog", "expire", "--expire=now", "--all"]);
        self.repo.git(&["gc", "--quiet", "--prune=now"]);
    }

    pub fn issue(&mut self, title: &str, label: &str) -> usize {
        self.seconds += self.step_seconds;
        let number = self.next_number();
        let now = self.now();
        let title = title.to_owned();
        let label = label.to_owned();
        self.history().issues.push(Issue {
            number,
            title,
            label,
            created_at: now,
            updated_at: now,
            states: Vec::new(),
        });
        number
    }

    pub fn set_issue(&mut self, number: usize, state: IssueState) {
        self.seconds += if state == IssueState::Fixed {
            0
        } else {
            self.step_seconds
        };
        let now = self.now();
        let mut history = self.history();
        let issue = history
            .issues
            .iter_mut()
            .rfind(|issue| issue.number == number)
            .unwrap();
        issue.states.push((now, state));
        issue.updated_at = now;
    }

    pub fn reopen(&mut self, issue: usize) {
        self.set_issue(issue, IssueState::Reopened);
    }

    fn head(&self) -> String {
        self.heads.last().unwrap().clone()
    }

    fn next_number(&self) -> usize {
        let history = self.history();
        history.pulls.len() + history.issues.len() + 1
    }

    fn files_with(&self, files: Files<'_>) -> Tree {
        self.branch
            .commits
            .iter()
            .flat_map(|commit| commit.files.clone())
            .chain(tree(files))
            .collect()
    }

    fn event(&mut self, event: Event) -> &mut Self {
        self.seconds += self.step_seconds;
        let now = self.now();
        self.edit(|pull| pull.events.push((now, event)))
    }

    fn revise(
        &mut self,
        parent: &str,
        merged: Option<String>,
        message: &str,
        files: Tree,
        is_forced: bool,
    ) -> &mut Self {
        let reference = format!(
            "refs/pull/{}/head",
            self.history().pulls.last().unwrap().number
        );
        let head = self.commit(&reference, parent, merged, message, &files);
        let replaced = is_forced.then(|| self.head());
        let target = self.main.clone();
        self.branch.commits.push(BranchCommit {
            message: message.to_owned(),
            files,
            written_at: self.seconds,
        });
        self.heads.push(head.clone());
        let commits = self.branch.commits.len();
        self.event(Event::Push {
            head: head.clone(),
            replaced,
            target: target.clone(),
        });
        self.edit(|pull| (pull.head, pull.target, pull.commits) = (head, target, commits))
    }

    fn commit(
        &mut self,
        branch: &str,
        parent: &str,
        merged: Option<String>,
        message: &str,
        files: &Tree,
    ) -> String {
        self.seconds += self.step_seconds;
        self.repo.branch(branch, parent);
        if let Some(merged) = &merged {
            self.repo.branch("merged", merged);
        }
        let written_at = self.author_date.take().unwrap_or(self.seconds);
        let mut commit = self
            .repo
            .commit(days(self.seconds), message)
            .written(days(written_at))
            .on(branch);
        if merged.is_some() {
            commit = commit.merging("merged");
        }
        for (path, lines) in files {
            commit = if lines.is_empty() {
                commit.delete(path)
            } else {
                commit.file(path, lines)
            };
        }
        commit.done()
    }
}

fn days(seconds: i64) -> f64 {
    seconds as f64 / 86400.0
}

fn tree(files: Files<'_>) -> Tree {
    files
        .iter()
        .map(|&(path, lines)| (path.to_owned(), lines.to_vec()))
        .collect()
}
