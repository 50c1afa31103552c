//! This preset's rules for files and agents.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use crate::model::agents::{agent_named, distinct_agents};
use crate::model::{Name, Role};
use crate::repo::git::Commit;

pub(super) const LARGEST_FILES: usize = 20;
const LOCKFILES: [&str; 9] = [
    "package-lock.json",
    "yarn.lock",
    "pnpm-lock.yaml",
    "Cargo.lock",
    "poetry.lock",
    "uv.lock",
    "go.sum",
    "composer.lock",
    "Gemfile.lock",
];
const SKIPPED_ENDS: [&str; 16] = [
    ".min.js", ".min.css", ".snap", ".sha256", ".png", ".jpg", ".jpeg", ".gif", ".ico", ".svg",
    ".webp", ".woff", ".woff2", ".ttf", ".otf", ".eot",
];
const TEST_MARKS: [&str; 4] = [".test.", "_test.", ".spec.", "_spec."];
const AGENT_AUTHORS: [&str; 3] = ["Copilot", "Claude", "Codex"];
const COPILOT_ADDRESS: &str = "198982749+Copilot@users.noreply.github.com";

/// A trailer or footer that names an agent.
static MARKER: LazyLock<Regex> = LazyLock::new(|| {
    let by_name = r"\s*(claude|codex|cursor|copilot|devin)";
    let by_address = r"[^<\n]*<[^>\n]*(claude|copilot|codex|cursoragent|devin-ai-integration)";
    let footer = r"generated with \[claude code\]|\xF0\x9F\xA4\x96 generated with.*";
    let pattern = format!("(?i-u)co-authored-by:({by_name}|{by_address})|{footer}");
    Regex::new(&pattern).expect("the pattern is valid")
});

pub(super) fn is_skipped(path: &[u8]) -> bool {
    let name = path.rsplit_str("/").next().unwrap_or(path);
    LOCKFILES.iter().any(|lockfile| name == lockfile.as_bytes())
        || SKIPPED_ENDS.iter().any(|end| path.ends_with_str(end))
}

pub(super) fn is_test_path(path: &[u8]) -> bool {
    let path = path.to_ascii_lowercase();
    let mut parts = path.rsplit_str("/");
    let name = parts.next().unwrap_or_default();
    name.starts_with(b"test_")
        || TEST_MARKS.iter().any(|mark| name.contains_str(mark))
        || parts.any(|folder| {
            matches!(
                folder,
                b"test" | b"tests" | b"spec" | b"specs" | b"__tests__"
            )
        })
}

/// The role and the agents. Bots count as human.
pub(crate) fn attribute(commit: &Commit) -> (Role, Vec<Name>) {
    if AGENT_AUTHORS.contains(&&*commit.author_name) {
        return (Role::AgentAuthored, vec![agent_named(&commit.author_name)]);
    }
    if commit.author_address == COPILOT_ADDRESS {
        return (Role::AgentAuthored, vec![agent_named("copilot")]);
    }
    let agents: Vec<_> = MARKER
        .find_iter(commit.message.as_bytes())
        .map(|found| agent_named(&found.as_bytes().to_str_lossy().replace("agent", "")))
        .collect();
    if agents.is_empty() {
        (Role::Human, agents)
    } else {
        (Role::AgentAssisted, distinct_agents(agents))
    }
}
