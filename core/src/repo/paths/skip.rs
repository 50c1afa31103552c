//! Files whose lines nobody wrote here: lockfiles, build output, vendored and generated code.

use bstr::{BString, ByteSlice};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::parts::{PathParts, WordSet};
use super::rules::PathRules;
use crate::model::ObjectId;
use crate::repo::git::{Attributes, Repository};

static GENERATED_NAMES: WordSet = WordSet::new(
    "package-lock.json npm-shrinkwrap.json pnpm-lock.yaml packages.lock.json go.sum
    go.work.sum package.resolved .terraform.lock.hcl .pnp.cjs .pnp.loader.mjs sha256sums sha512sums md5sums
    checksums.txt pylock.toml conda-lock.yml gradlew gradlew.bat mvnw mvnw.cmd",
);
static GENERATED_EXTENSIONS: WordSet =
    WordSet::new("lock lockb lockfile snap ambr sha1 sha256 sha512 md5 sum sha256sum");
const GENERATED_ENDS: [&str; 17] = [
    ".min.js",
    ".min.mjs",
    ".min.css",
    ".js.map",
    ".css.map",
    ".lock.yml",
    ".pb.go",
    ".pb.gw.go",
    ".pb.cc",
    ".pb.h",
    "_pb2.py",
    "_pb2.pyi",
    "_pb2_grpc.py",
    ".designer.cs",
    ".g.dart",
    ".freezed.dart",
    ".snap.new",
];
static GENERATED_FOLDERS: WordSet = WordSet::new("__snapshots__ __generated__");
static VENDORED_FOLDERS: WordSet = WordSet::new(
    "vendor vendored node_modules third_party third-party thirdparty bower_components .yarn",
);
/// Deciding these by name saves reading them, and a mirror that lacks large blobs mostly lacks these.
static BINARY_EXTENSIONS: WordSet = WordSet::new(
    "png jpg jpeg gif ico icns webp avif bmp tiff psd woff woff2 ttf otf eot mp3 mp4 mov
    webm wav ogg flac zip gz tgz xz bz2 zst br 7z jar war whl exe dll so dylib wasm class pyc node pdf docx xlsx pptx
    parquet sqlite onnx safetensors",
);
/// What follows these is a target, as in `Dockerfile.node`, and no file type.
const RECIPES: [&str; 3] = ["dockerfile.", "containerfile.", "makefile."];

/// Neighbouring paths go to one thread, which then reads their folders once.
const PATHS_PER_TASK: usize = 512;

/// Decides by path which files are skipped, under the attributes of one tree.
pub struct SkippedPaths<'a> {
    repo: &'a Repository,
    rules: &'a PathRules,
    tip_tree: ObjectId,
    decided: FxHashMap<BString, bool>,
    unreadable_attributes: FxHashSet<ObjectId>,
}

impl<'a> SkippedPaths<'a> {
    pub fn new(repo: &'a Repository, tip_tree: ObjectId, rules: &'a PathRules) -> Self {
        let (decided, unreadable_attributes) = Default::default();
        Self {
            repo,
            rules,
            tip_tree,
            decided,
            unreadable_attributes,
        }
    }

    /// Whether each of these paths is skipped. New ones are decided on all cores.
    pub fn among<'p>(
        &mut self,
        paths: impl Iterator<Item = &'p BString>,
    ) -> &FxHashMap<BString, bool> {
        let new: FxHashSet<_> = paths
            .filter(|&path| !self.decided.contains_key(path))
            .collect();
        let mut new = Vec::from_iter(new);
        new.par_sort_unstable();
        let decide_all = |paths: &[&BString]| {
            let mut attributes = Attributes::of(self.tip_tree);
            let decided: Vec<_> = paths
                .iter()
                .map(|&path| (path.clone(), self.decide(&mut attributes, path)))
                .collect();
            (decided, attributes.unreadable)
        };
        for (decided, unreadable) in new
            .par_chunks(PATHS_PER_TASK)
            .map(decide_all)
            .collect::<Vec<_>>()
        {
            self.decided.extend(decided);
            self.unreadable_attributes.extend(unreadable);
        }
        &self.decided
    }

    pub fn unreadable_attributes(&self) -> usize {
        self.unreadable_attributes.len()
    }

    fn decide(&self, attributes: &mut Attributes, path: &[u8]) -> bool {
        let text = path.to_str_lossy();
        if self.rules.leaves_out(&text) {
            return true;
        }
        let marks = self.repo.read(|reader| attributes.marks(reader, path));
        let lower = text.to_ascii_lowercase();
        let parts = PathParts::of(&lower);
        let name = parts.name;
        let has_generated_name = || {
            GENERATED_NAMES.has(name)
                || GENERATED_EXTENSIONS.has(parts.extension)
                || GENERATED_ENDS.iter().any(|end| name.ends_with(end))
                || parts.is_in(&GENERATED_FOLDERS)
        };
        let is_recipe = || RECIPES.iter().any(|start| name.starts_with(start));
        (BINARY_EXTENSIONS.has(parts.extension) && !is_recipe())
            || marks
                .vendored
                .unwrap_or_else(|| parts.is_in(&VENDORED_FOLDERS))
            || marks.generated.unwrap_or_else(has_generated_name)
    }
}

const HEADER_BYTES: usize = 4096;
/// A header may follow a line or two of code, such as `<?php` or a package clause.
const CODE_LINES_BEFORE_HEADER: usize = 2;
const LINE_COMMENTS: [&str; 9] = ["//", "#", "--", ";", "%", "'", "..", "rem ", "{#"];
const BLOCK_COMMENTS: [(&str, &str); 5] = [
    ("/*", "*/"),
    ("'''", "'''"),
    ("<!--", "-->"),
    ("\"\"\"", "\"\"\""),
    ("(*", "*)"),
];
/// A text file has no comments, so its header is a first line that starts so.
const BARE_HEADERS: [&str; 5] = [
    "generated",
    "auto-generated",
    "autogenerated",
    "this file ",
    "do not edit.",
];

/// Whether the comments at the top of a file say that it is generated and not to be edited.
pub fn has_generated_header(content: &[u8]) -> bool {
    let head = content[..content.len().min(HEADER_BYTES)].to_ascii_lowercase();
    if !head.contains_str("generated") {
        return false;
    }
    let (mut open_until, mut code_lines) = (None, 0);
    let (mut generated_at, mut warning_at) = (None, None);
    let head = head.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&head);
    for (number, line) in head
        .lines()
        .map(<[u8]>::trim_ascii)
        .filter(|line| !line.is_empty())
        .enumerate()
    {
        let opening = BLOCK_COMMENTS
            .iter()
            .find(|(open, _)| open_until.is_none() && line.starts_with_str(open));
        let (close, rest) = opening.map_or((open_until, line), |(open, close)| {
            (Some(*close), &line[open.len()..])
        });
        open_until = close.filter(|close| !rest.contains_str(close));
        let is_bare_header =
            number == 0 && BARE_HEADERS.iter().any(|start| line.starts_with_str(start));
        if close.is_none()
            && !is_bare_header
            && !LINE_COMMENTS.iter().any(|mark| line.starts_with_str(mark))
        {
            code_lines += 1;
            if code_lines > CODE_LINES_BEFORE_HEADER {
                break;
            }
            continue;
        }
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| line.contains_str(phrase));
        if says(&["@generated", "<auto-generated"]) {
            return true;
        }
        let warns = says(&[
            "do not edit",
            "don't edit",
            "do not modify",
            "do not hand-edit",
        ]);
        let is_of_this_file = warns || !says(&["the generated", "generated files"]);
        generated_at = (says(&["generated"]) && is_of_this_file)
            .then_some(number)
            .or(generated_at);
        warning_at = warns.then_some(number).or(warning_at);
        if generated_at
            .zip(warning_at)
            .is_some_and(|(a, b)| a.abs_diff(b) <= 2)
        {
            return true;
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::has_generated_header;

    #[test]
    fn a_header_is_a_comment_at_the_top() {
        for generated in [
            "// Licence\n\n// Code generated by stringer. DO NOT EDIT.\npackage a\n",
            "/*\n This file is auto-generated.\n Do not edit it.\n*/\n",
            "<?php\n# @generated\n",
            "'''\nGenerated by a tool. DO NOT EDIT.\n'''\n",
            "Generated by a tool. DO NOT EDIT.\n",
        ] {
            assert!(has_generated_header(generated.as_bytes()), "{generated}");
        }
        for written in [
            "package gen\nconst header = \"// Code generated by gen. DO NOT EDIT.\"\n",
            "# Rules\n\n* Do not edit generated files.\n",
            "// Checks the generated ids.\n// Do not modify their order.\n",
            "# Generated files\n\n## Do not edit them\n",
            "a()\nb()\nc()\n// generated, do not edit\n",
        ] {
            assert!(!has_generated_header(written.as_bytes()), "{written}");
        }
    }
}
