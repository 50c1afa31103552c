//! What a call of a tool writes. Agents give the same few tools different names.

use serde_json::Value;

use super::json::{items, text};
use super::writing::Writing;
use super::{patch, shell};
use crate::paths;

/// The ways in which tools write.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tool {
    /// Replaces text in one file, or the whole file.
    Editor,
    Patch,
    Shell,
}

impl Tool {
    pub fn named(name: &str) -> Option<Self> {
        match &*name.to_ascii_lowercase() {
            "create" | "edit" | "multiedit" | "notebookedit" | "replace" | "str_replace"
            | "str_replace_editor" | "write" | "write_file" => Some(Self::Editor),
            "apply_patch" | "patch" => Some(Self::Patch),
            "bash" | "exec_command" | "run_shell_command" | "shell" | "shell_command" => {
                Some(Self::Shell)
            }
            _ => None,
        }
    }

    /// `arguments` is an object, that object as JSON text, or a bare patch.
    pub fn writings(self, arguments: &Value) -> Vec<Writing> {
        if let Some(text) = arguments.as_str() {
            return match serde_json::from_str(text) {
                Ok(object @ Value::Object(_)) => self.writings(&object),
                _ => patch::writings(text),
            };
        }
        let mut writings = match self {
            Self::Editor => edits(arguments),
            Self::Patch => text(arguments, &["input", "patch", "patchText"])
                .map(patch::writings)
                .unwrap_or_default(),
            Self::Shell => commands(arguments).flat_map(shell::writings).collect(),
        };
        if let Some(folder) = text(arguments, &["workdir", "dir_path"]) {
            for writing in &mut writings {
                writing.path = paths::resolve(folder, &writing.path);
            }
        }
        writings
    }
}

fn edits(arguments: &Value) -> Vec<Writing> {
    let Some(path) = text(
        arguments,
        &["file_path", "filePath", "path", "notebook_path"],
    ) else {
        return Vec::new();
    };
    if let Some(content) = text(arguments, &["content", "file_text", "new_source"]) {
        return vec![Writing::whole(path, content)];
    }
    let replacements = std::iter::once(arguments).chain(items(&arguments["edits"]));
    replacements
        .filter_map(|replacement| replacement_in(path, replacement))
        .collect()
}

fn replacement_in(path: &str, replacement: &Value) -> Option<Writing> {
    let old = text(replacement, &["old_string", "oldString", "old_str"]).unwrap_or_default();
    let new = text(replacement, &["new_string", "newString", "new_str"])?;
    Some(Writing::replacement(path, old, new))
}

/// A command is one text, or a list of words of which one is the script.
fn commands(arguments: &Value) -> impl Iterator<Item = &str> {
    let words = items(&arguments["command"])
        .iter()
        .filter_map(Value::as_str);
    text(arguments, &["command", "cmd"])
        .into_iter()
        .chain(words)
}
