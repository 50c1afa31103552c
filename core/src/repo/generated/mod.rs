//! Files that give themselves away by what they hold.

mod header;

use bstr::ByteSlice;

use crate::repo::paths::PathParts;

/// The first line of a pointer, as Git LFS writes it and as its pre-release did.
const LFS_VERSIONS: [&str; 2] = [
    "version https://git-lfs.github.com/spec/v1",
    "version https://hawser.github.com/spec/v1",
];
const LONGEST_LFS_POINTER: usize = 1024;
/// Signatures are sought in this much of a file's start or end.
const PROBE_BYTES: usize = 1024;
/// A script or style sheet is minified if its lines average this many bytes.
const MINIFIED_LINE_BYTES: usize = 200;
const SMALLEST_MINIFIED: usize = 500;
/// The programs that name themselves in the pages that they write.
const PAGE_GENERATORS: &str =
    "Docutils Docusaurus Doxygen groff javadoc makeinfo mkdocs pandoc rustdoc";

/// Whether this stands in for a file that Git LFS keeps elsewhere.
pub fn is_lfs_pointer(text: &[u8]) -> bool {
    text.len() <= LONGEST_LFS_POINTER
        && LFS_VERSIONS
            .iter()
            .any(|version| text.starts_with_str(version))
        && text.contains_str("\noid ")
}

/// Whether the text of the file at `path` shows that a tool wrote it.
pub fn is_generated(path: &[u8], text: &[u8]) -> bool {
    let path = path.to_str_lossy().to_ascii_lowercase();
    let extension = PathParts::of(&path).extension;
    has_signature(extension, text)
        || header::says_generated(text, matches!(extension, "md" | "mdx" | "markdown"))
}

fn has_signature(extension: &str, text: &[u8]) -> bool {
    let head = &text[..text.len().min(PROBE_BYTES)];
    match extension {
        "js" | "mjs" | "cjs" | "css" => is_minified(text) || points_to_source_map(text),
        "map" => head.starts_with(b"{\"version\":"),
        "yml" | "yaml" => is_cassette(head) || last_line(text).starts_with(b"recorded_with: VCR"),
        "json" => head.contains_str("\"http_interactions\":"),
        // Qt keeps translations under TypeScript's extension.
        "ts" => head.starts_with(b"<") && head.contains_str("<!DOCTYPE TS>"),
        "html" | "htm" | "xhtml" => names_its_generator(head),
        // Unity's editor writes these.
        "meta" => head.starts_with(b"fileFormatVersion: "),
        _ => head.starts_with(b"%YAML") && head.contains_str("tag:unity3d.com"),
    }
}

fn is_minified(text: &[u8]) -> bool {
    let most_lines = text.len() / MINIFIED_LINE_BYTES;
    text.len() >= SMALLEST_MINIFIED && text.find_iter("\n").nth(most_lines).is_none()
}

/// Compilers and bundlers end their output so.
fn points_to_source_map(text: &[u8]) -> bool {
    let last = last_line(text);
    last.starts_with(b"//# sourceMappingURL=") || last.starts_with(b"/*# sourceMappingURL=")
}

/// Recorded HTTP traffic, as VCR and its ports lay it out.
fn is_cassette(head: &[u8]) -> bool {
    let mut lines = head
        .lines()
        .skip_while(|line| *line == b"---" || line.starts_with(b"version:"));
    matches!(lines.next(), Some(b"interactions:" | b"http_interactions:"))
        && lines.take(2).any(|line| line.ends_with(b" request:"))
}

fn names_its_generator(head: &[u8]) -> bool {
    head.split_once_str("<meta name=\"generator\" content=\"")
        .is_some_and(|(_, rest)| {
            PAGE_GENERATORS
                .split(' ')
                .any(|name| rest.starts_with_str(name))
        })
}

fn last_line(text: &[u8]) -> &[u8] {
    text.trim_ascii_end()
        .lines()
        .next_back()
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn output_is_known_without_a_header() {
        let minified = "a=b(c);".repeat(100);
        for (path, text) in [
            ("app.js", minified.as_str()),
            ("app.js", "run();\n//# sourceMappingURL=app.js.map\n"),
            (
                "pay.yml",
                "---\nhttp_interactions: []\nrecorded_with: VCR 6.2.0\n",
            ),
            ("pay.yaml", "interactions:\n- request:\n    body: null\n"),
            (
                "pay.yaml",
                "---\nversion: 2\ninteractions:\n  - id: 0\n    request:\n",
            ),
            ("de.ts", "<?xml version=\"1.0\"?>\n<!DOCTYPE TS>\n"),
            (
                "a.html",
                "<head><meta name=\"generator\" content=\"Doxygen 1.9\"/>",
            ),
            ("ship.png.meta", "fileFormatVersion: 2\n"),
        ] {
            assert!(is_generated(path.as_bytes(), text.as_bytes()), "{text}");
        }
        for (path, text) in [
            ("notes.md", minified.as_str()),
            ("app.js", &"run(a, b);\n".repeat(100)),
            ("drugs.yml", "interactions:\n- name: aspirin\n"),
        ] {
            assert!(!is_generated(path.as_bytes(), text.as_bytes()), "{text}");
        }
    }
}
