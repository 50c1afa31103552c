//! A whole project, played on a real Gitea.

use std::fs::{self, File};
use std::net::TcpListener;
use std::process::{Child, Command};
use std::time::Duration;

use git_rework_core::model::Time;
use serde_json::{Value, json};
use tempfile::TempDir;
use testkit::{AGENT, DAY_ZERO, Repo, lines, overwrite};

use crate::support::{ALICE, BOB, User, assert_has, redesign};

const SETTINGS: &str = include_str!("gitea.ini");

struct Gitea {
    url: String,
    tokens: [String; 2],
    process: Child,
    _home: TempDir,
}

impl Gitea {
    fn start() -> Self {
        let home = tempfile::tempdir().unwrap();
        let port = TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap()
            .port();
        let folder = home.path();
        let settings = home.path().join("app.ini");
        fs::write(
            &settings,
            SETTINGS
                .replace("$PORT", &port.to_string())
                .replace("$HOME", folder.to_str().unwrap()),
        )
        .unwrap();
        let gitea = |line: &str| {
            let mut command = testkit::isolated("gitea", folder);
            command
                .arg("--work-path")
                .arg(folder)
                .arg("--config")
                .arg(&settings)
                .args(line.split(' '));
            command
        };
        succeed(&mut gitea("migrate"));
        let tokens = [ALICE, BOB].map(|name| {
            let account =
                format!("--username {name} --email {name}@example.com --password throwaway-1");
            succeed(&mut gitea(&format!(
                "admin user create {account} --must-change-password=false"
            )));
            let printed = succeed(&mut gitea(&format!(
                "admin user generate-access-token --username {name} --scopes all --raw"
            )));
            // A warning may come before it.
            printed.lines().last().unwrap().to_owned()
        });
        let log = File::create(folder.join("web.log")).unwrap();
        let process = gitea("web")
            .stdout(log.try_clone().unwrap())
            .stderr(log)
            .spawn()
            .unwrap();
        let server = Self {
            url: format!("http://127.0.0.1:{port}"),
            tokens,
            process,
            _home: home,
        };
        wait_for("Gitea to start", || {
            server.try_call(ALICE, "GET /version", json!(null))
        });
        server
    }

    /// `~` in a route stands for the project.
    fn try_call(&self, user: &str, route: &str, body: Value) -> Option<Value> {
        let (method, path) = route.split_once(' ').unwrap();
        let request = ureq::http::Request::builder()
            .method(method)
            .uri(format!(
                "{}/api/v1{}",
                self.url,
                path.replace('~', "/repos/alice/payments")
            ))
            .header(
                "authorization",
                format!("token {}", self.tokens[usize::from(user == BOB)]),
            )
            .header("content-type", "application/json");
        let agent = ureq::Agent::config_builder()
            .proxy(None)
            .build()
            .new_agent();
        let text = agent
            .run(request.body(body.to_string()).unwrap())
            .ok()?
            .into_body()
            .read_to_string()
            .ok()?;
        Some(text.parse().unwrap_or_default())
    }

    fn call(&self, user: &str, route: &str, body: Value) -> Value {
        self.try_call(user, route, body)
            .unwrap_or_else(|| panic!("{route} failed"))
    }
}

impl Drop for Gitea {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// Alice's work on her one project. Gitea's times have whole seconds, so each step takes a second
/// of its own.
struct Work {
    gitea: Gitea,
    repo: Repo,
    number: u64,
}

impl Work {
    fn git(&mut self, command: &str, refspec: &str) {
        let header = format!(
            "http.extraHeader=Authorization: token {}",
            self.gitea.tokens[0]
        );
        let mut git = testkit::isolated("git", &self.repo.path());
        git.env("GIT_ALLOW_PROTOCOL", "http")
            .args(["-c", &header, "-c", "http.proxy="])
            .args(command.split(' '));
        succeed(git.args([&format!("{}/alice/payments.git", self.gitea.url), refspec]));
    }

    fn main(&mut self) -> String {
        self.git("fetch --update-head-ok", "+main:main");
        self.repo.git(&["rev-parse", "main"])
    }

    /// Makes `branch` a new commit on `parent`, and returns that.
    fn push(
        &mut self,
        branch: &str,
        parent: &str,
        message: &str,
        (path, content): (&str, &[String]),
    ) -> String {
        next_second();
        self.repo.branch("work", parent);
        let commit = self
            .repo
            .commit((Time::now().seconds() - DAY_ZERO) as f64 / 86400.0, message)
            .on("work");
        let head = if content.is_empty() {
            commit.delete(path)
        } else {
            commit.file(path, content)
        }
        .done();
        self.git("push", &format!("+{head}:refs/heads/{branch}"));
        head
    }

    fn open(&mut self, title: &str, body: &str, message: &str, file: (&str, &[String])) -> String {
        let main = self.main();
        let branch = format!("topic{}", self.number + 1);
        let head = self.push(&branch, &main, message, file);
        let pull = self.step(
            ALICE,
            "POST ~/pulls",
            json!({ "title": title, "body": body, "head": branch, "base": "main" }),
        );
        self.number = pull["number"].as_u64().unwrap();
        self.await_event(&head)
    }

    fn revise(&mut self, parent: &str, file: (&str, &[String])) -> String {
        let head = self.push(&format!("topic{}", self.number), parent, "Continue", file);
        self.await_event(&head)
    }

    /// Pushes are processed in a queue.
    fn await_event(&self, head: &str) -> String {
        wait_for("the push to be noted", || {
            let timeline = self.gitea.call(
                ALICE,
                &format!("GET ~/issues/{}/timeline", self.number),
                json!(null),
            );
            let is_noted = |event: &Value| {
                event["type"] == "pull_push" && event["body"].to_string().contains(head)
            };
            timeline
                .as_array()?
                .iter()
                .any(is_noted)
                .then(|| head.to_owned())
        })
    }

    fn review(&self, user: &str, event: &str, threads: &[(&str, u32, &str)]) {
        let thread =
            |&(path, line, text)| json!({ "path": path, "new_position": line, "body": text });
        let comments: Vec<_> = threads.iter().map(thread).collect();
        let review = json!({ "event": event, "body": "Reviewed.", "comments": comments });
        self.step(
            user,
            &format!("POST ~/pulls/{}/reviews", self.number),
            review,
        );
    }

    fn merge(&mut self, style: &str) -> String {
        next_second();
        let route = format!("POST ~/pulls/{}/merge", self.number);
        let body = json!({ "Do": style, "delete_branch_after_merge": true });
        // It refuses until it has looked for conflicts.
        wait_for("the merge", || {
            self.gitea.try_call(ALICE, &route, body.clone())
        });
        self.main()
    }

    fn step(&self, user: &str, route: &str, body: Value) -> Value {
        next_second();
        self.gitea.call(user, route, body)
    }
}

fn succeed(command: &mut Command) -> String {
    let output = command
        .output()
        .unwrap_or_else(|error| panic!("cannot run {:?}: {error}", command.get_program()));
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

fn next_second() {
    let now = Time::now();
    wait_for("the clock", || (Time::now() > now).then_some(()));
}

fn wait_for<T>(what: &str, attempt: impl Fn() -> Option<T>) -> T {
    for _ in 0..1200 {
        match attempt() {
            Some(result) => return result,
            None => std::thread::sleep(Duration::from_millis(100)),
        }
    }
    panic!("gave up waiting for {what}")
}

#[test]
#[ignore = "needs gitea on PATH"]
fn a_project_on_a_real_gitea() {
    let gitea = Gitea::start();
    gitea.call(
        ALICE,
        "POST /user/repos",
        json!({ "name": "payments", "private": true, "auto_init": true, "default_branch": "main" }),
    );
    gitea.call(
        ALICE,
        "PUT ~/collaborators/bob",
        json!({ "permission": "write" }),
    );
    let label = gitea.call(
        ALICE,
        "POST ~/labels",
        json!({ "name": "bug", "color": "#808080" }),
    );
    gitea.call(
        BOB,
        "POST ~/issues",
        json!({ "title": "Wrong total", "labels": [label["id"]] }),
    );
    let mut work = Work {
        gitea,
        repo: Repo::default(),
        number: 1,
    };

    // A draft, a block, and two force-pushes that erase all earlier pushes. The second is a rebase.
    let base = work.main();
    let total = lines("total", 20);
    let sketch = work.open(
        "WIP: Fix the total",
        "Fixes #1",
        "Sketch",
        ("total.py", &lines("sketch", 9)),
    );
    let reviewed = work.revise(&sketch, ("total.py", &total));
    work.step(
        ALICE,
        "PATCH ~/pulls/2",
        json!({ "title": "Fix the total" }),
    );
    work.review(BOB, "REQUEST_CHANGES", &[("total.py", 2, "Wrong")]);
    let total = overwrite(&total, 4, &redesign("total", 6));
    let amended = work.revise(&base, ("total.py", &total));
    let moved_on = work.push(
        "main",
        &base,
        "Take notes",
        ("notes.md", &lines("notes", 2)),
    );
    let rebased = work.revise(&moved_on, ("total.py", &total));
    work.review(BOB, "APPROVED", &[]);
    let squash = work.merge("squash");
    wait_for("the issue to close", || {
        (work.gitea.call(BOB, "GET ~/issues/1", json!(null))["state"] == "closed").then_some(())
    });

    let mut user = User::new(
        &work.repo.path(),
        &format!("{}/alice/payments.git", work.gitea.url),
        "gitea",
    );
    user.says("sync", 1, "GITEA_TOKEN");
    user.variables = vec![("GITEA_TOKEN", work.gitea.tokens[1].clone())];
    user.ok("sync");
    let expected = json!({
        "change_id": "2", "repository": "alice/payments", "base_sha": base, "merge_sha": squash,
        "revision_shas": [reviewed, amended, rebased], "first_review_estimated": true,
        "meaningful_lines": 20, "rewritten_lines": 6, "review_rounds": 1, "linked_issue_ids": ["1"],
        "reopened_issue_ids": [],
    });
    assert_has(&user.records()[0], expected);

    work.step(BOB, "PATCH ~/issues/1", json!({ "state": "open" }));
    let revert = work.push(
        "main",
        &squash,
        &format!("Back out\n\nThis reverts commit {squash}."),
        ("total.py", &[]),
    );

    // A reply to the author's own thread and a nit are no round. A reviewer's thread is one.
    let tax = lines("tax", 8);
    let first = work.open("Add tax", "", &format!("Add tax{AGENT}"), ("tax.py", &tax));
    work.review(ALICE, "COMMENT", &[("tax.py", 1, "Is this clear?")]);
    work.review(
        BOB,
        "COMMENT",
        &[("tax.py", 1, "Yes."), ("tax.py", 2, "nit: shorter")],
    );
    let second = work.revise(&first, ("tax.py", &tax[..7]));
    work.review(BOB, "COMMENT", &[("tax.py", 5, "This charges twice.")]);
    work.revise(&second, ("tax.py", &tax[..4]));
    work.merge("merge");

    // Nobody reviewed or synced its first revision before two force-pushes.
    let main = work.main();
    work.open("Add fees", "", "Add fees", ("fees.py", &lines("fees", 5)));
    work.revise(&main, ("fees.py", &lines("fees", 4)));
    work.revise(&main, ("fees.py", &lines("fees", 3)));
    work.merge("rebase");

    // A request for review makes a draft reviewable.
    let asked = work.open(
        "WIP: Add tips",
        "",
        "Add tips",
        ("tips.py", &lines("tips", 5)),
    );
    let route = format!("POST ~/pulls/{}/requested_reviewers", work.number);
    work.step(ALICE, &route, json!({ "reviewers": [BOB] }));
    work.review(BOB, "REQUEST_CHANGES", &[]);
    work.revise(&asked, ("tips.py", &redesign("tips", 5)));
    let route = format!("PATCH ~/pulls/{}", work.number);
    work.step(ALICE, &route, json!({ "title": "Add tips" }));
    work.merge("squash");

    user.ok("sync");
    drop(work);
    let [fix, tax, fees, tips] = &user.records()[..] else {
        panic!("four changes were merged")
    };
    assert_has(
        tips,
        json!({ "first_review_sha": asked, "rewritten_lines": 5, "review_rounds": 1 }),
    );
    assert_has(
        fix,
        json!({ "rewritten_lines": 6, "reverted_by": [revert], "reopened_issue_ids": ["1"] }),
    );
    let expected = json!({
        "first_review_sha": first, "first_review_estimated": false, "rewritten_lines": 4,
        "review_rounds": 1, "assistant_exposure": "declared",
    });
    assert_has(tax, expected);
    assert_has(
        fees,
        json!({ "status": "unmeasurable", "first_review_sha": null, "rewritten_lines": null }),
    );
}
