//! A made-up project, served on loopback as GitHub or GitLab would serve it, and a user who runs
//! the binary on it.

pub mod github;
pub mod gitlab;
pub mod history;
pub mod project;
pub mod server;
pub mod tls;
pub mod user;

pub use self::history::{ALICE, BOB, CAROL, GHOST, ROBOT, Verdict};
pub use self::project::{Forge, Project, Style};
pub use self::server::{Request, Response, Server};
pub use self::user::{TOKEN, User};

/// Lines of another shape than [`testkit::lines`] gives, so that they share no token with those.
pub fn redesign(tag: &str, count: usize) -> Vec<String> {
    (0..count)
        .map(|n| format!("{tag}Store{n}.merge{tag}{n}[first{tag}{n}:] |= pending{tag}{n}"))
        .collect()
}

pub fn text(lines: &str) -> Vec<String> {
    lines.lines().map(str::to_owned).collect()
}

/// Asserts that `actual` has the given fields, and says nothing of its others.
#[track_caller]
pub fn assert_has(actual: &serde_json::Value, expected: serde_json::Value) {
    for (name, value) in expected.as_object().unwrap() {
        assert_eq!(actual.get(name), Some(value), "`{name}` of {actual:#}");
    }
}
