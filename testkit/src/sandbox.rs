//! Keeps the user's own settings away from what a test runs.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

/// Variables that start with one of these would change what git or git-rework does.
const HIDDEN_VARIABLES: &[&str] = &[
    "GIT_", "XDG_", "CLAUDE_", "CODEX_", "COPILOT_", "GEMINI_", "CLICOLOR", "COLUMNS", "NO_COLOR",
];

/// A command that sees only `home`'s config, and only local remotes.
pub fn isolated(program: impl AsRef<OsStr>, home: &Path) -> Command {
    let mut command = Command::new(program);
    for (name, _) in std::env::vars_os() {
        if HIDDEN_VARIABLES
            .iter()
            .any(|start| name.to_string_lossy().starts_with(start))
        {
            command.env_remove(name);
        }
    }
    command
        .env("HOME", home)
        .env("USERPROFILE", home)
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .env("GIT_ALLOW_PROTOCOL", "file")
        .env("GIT_REWORK_CACHE_DIR", home.join("cache"))
        .current_dir(home);
    command
}
