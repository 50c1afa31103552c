//! The files from which coding agents take their standing instructions.

use std::collections::BTreeSet;

use bstr::ByteSlice;

use crate::engine::changes::Change;
use crate::model::Name;

/// These are read in any folder.
const FILE_NAMES: [&str; 8] = [
    "AGENTS.md",
    "AGENTS.override.md",
    "CLAUDE.md",
    "GEMINI.md",
    "copilot-instructions.md",
    ".clinerules",
    ".cursorrules",
    ".windsurfrules",
];
/// Every file below these is one.
const FOLDERS: [&str; 5] = [
    ".claude/rules/",
    ".clinerules/",
    ".cursor/rules/",
    ".github/instructions/",
    ".windsurf/rules/",
];
/// Instructions below these belong to another project, or are test data.
const FOREIGN_FOLDERS: [&str; 5] = [
    "fixtures/",
    "node_modules/",
    "testdata/",
    "third_party/",
    "vendor/",
];

/// The instruction files that a change adds, edits or deletes, whether or not their lines count.
pub(super) fn changed_by(change: &Change) -> Box<[Name]> {
    let paths = change.sides().map(|side| &side.path);
    let paths: BTreeSet<_> = paths.filter(|path| is_instruction_file(path)).collect();
    paths
        .into_iter()
        .map(|path| Name::from(&*path.to_str_lossy()))
        .collect()
}

fn is_instruction_file(path: &[u8]) -> bool {
    let name = path.rsplit_str("/").next().unwrap_or(path);
    let is_known =
        FILE_NAMES.iter().any(|known| name == known.as_bytes()) || is_below(path, &FOLDERS);
    is_known && !is_below(path, &FOREIGN_FOLDERS)
}

fn is_below(path: &[u8], folders: &[&str]) -> bool {
    let mut starts = std::iter::once(0).chain(path.find_iter("/").map(|slash| slash + 1));
    starts.any(|start| {
        folders
            .iter()
            .any(|folder| path[start..].starts_with_str(folder))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn instructions_are_known_in_any_folder_but_a_foreign_one() {
        for path in [
            "AGENTS.md",
            "api/CLAUDE.md",
            "web/.cursor/rules/style.mdc",
            ".github/copilot-instructions.md",
        ] {
            assert!(is_instruction_file(path.as_bytes()), "{path}");
        }
        for path in [
            "docs/agents.md",
            "MY_AGENTS.md",
            "vendor/a/AGENTS.md",
            "my.cursor/rules/a",
        ] {
            assert!(!is_instruction_file(path.as_bytes()), "{path}");
        }
    }
}
