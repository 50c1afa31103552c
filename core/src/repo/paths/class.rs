//! The built-in path classes.

use super::language::is_program;
use super::parts::{PathParts, WordSet};
use crate::model::PathClass;

static CI_FOLDERS: WordSet = WordSet::new(
    ".circleci .buildkite .gitlab-ci .azure-pipelines azure-pipelines .woodpecker .teamcity .ci",
);
const CI_PATHS: [&str; 5] = [
    ".github/workflows/",
    ".github/actions/",
    ".gitea/workflows/",
    ".forgejo/workflows/",
    ".gitlab/ci/",
];
const CI_NAME_STARTS: [&str; 10] = [
    ".gitlab-ci",
    "azure-pipelines",
    "jenkinsfile",
    ".travis.y",
    ".drone.y",
    ".cirrus.y",
    "appveyor.y",
    ".appveyor.y",
    "bitbucket-pipelines.y",
    "cloudbuild.y",
];
static TEST_FOLDERS: WordSet = WordSet::new(
    "test tests __tests__ __test__ __mocks__ spec specs e2e testdata androidtest cypress",
);
const TEST_STEM_ENDS: [&str; 9] = [
    "_test",
    "_tests",
    ".test",
    ".spec",
    "_spec",
    "-test",
    "_unittest",
    ".e2e",
    ".cy",
];
static DOC_FOLDERS: WordSet = WordSet::new("docs doc website documentation");
static DOC_EXTENSIONS: WordSet = WordSet::new("md mdx markdown rst adoc asciidoc org");
static DOC_NAMES: WordSet =
    WordSet::new("readme license licence copying changelog notice authors readme.txt license.txt");
static CONFIG_EXTENSIONS: WordSet = WordSet::new(
    "json jsonc json5 yaml yml toml ini cfg conf config properties env xml plist csproj fsproj
    vbproj vcxproj sln props targets gradle cmake mk bazel bzl tf tfvars hcl nix mod dockerfile",
);
static CONFIG_NAMES: WordSet = WordSet::new(
    "makefile justfile gemfile procfile codeowners cmakelists.txt build workspace meson.build",
);
const CONFIG_NAME_STARTS: [&str; 4] = [".", "dockerfile", "containerfile", "requirements"];

/// The first class that fits.
pub(crate) fn built_in_class(path: &str) -> PathClass {
    let lower = path.to_ascii_lowercase();
    let parts = PathParts::of(&lower);
    if is_ci(&lower, &parts) {
        PathClass::Ci
    } else if is_in_tests(&parts) || is_test_name(PathParts::of(path).name, parts.name) {
        PathClass::Tests
    } else if is_doc(&parts) {
        PathClass::Docs
    } else if is_program(parts.extension) {
        PathClass::Src
    } else if is_config(&parts) {
        PathClass::Config
    } else {
        PathClass::Other
    }
}

fn is_ci(path: &str, parts: &PathParts<'_>) -> bool {
    CI_PATHS.iter().any(|ci| path.contains(ci))
        || parts.is_in(&CI_FOLDERS)
        || parts.name_starts_with_any(&CI_NAME_STARTS)
}

fn is_in_tests(parts: &PathParts<'_>) -> bool {
    parts.is_in(&TEST_FOLDERS)
        || parts
            .folders
            .split('/')
            .any(|folder| folder.ends_with(".tests"))
}

fn is_doc(parts: &PathParts<'_>) -> bool {
    DOC_EXTENSIONS.has(parts.extension) || parts.is_in(&DOC_FOLDERS) || DOC_NAMES.has(parts.name)
}

fn is_config(parts: &PathParts<'_>) -> bool {
    CONFIG_EXTENSIONS.has(parts.extension)
        || CONFIG_NAMES.has(parts.name)
        || parts.name_starts_with_any(&CONFIG_NAME_STARTS)
}

fn is_test_name(name: &str, lower: &str) -> bool {
    let Some((stem, extension)) = lower.rsplit_once('.') else {
        return false;
    };
    let cased_stem = &name[..stem.len()];
    is_program(extension)
        && (stem.starts_with("test_")
            || matches!(stem, "conftest" | "test" | "tests")
            || TEST_STEM_ENDS.iter().any(|end| stem.ends_with(end))
            || cased_stem.ends_with("Tests")
            || cased_stem.ends_with("Test"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_class_that_fits_wins() {
        for (class, paths) in [
            (
                PathClass::Ci,
                ".github/workflows/test.yml .gitlab-ci.yml a/Jenkinsfile .circleci/tests/a.sh",
            ),
            (
                PathClass::Tests,
                "tests/a.md a/b_test.go a.test.ts test_a.py ShopTests.cs docs/e2e/a.json",
            ),
            (
                PathClass::Docs,
                "README.md docs/conf.py website/a.json LICENSE",
            ),
            (
                PathClass::Src,
                "src/contests/latest.py a.RS .eslintrc.js Contest.java",
            ),
            (
                PathClass::Config,
                "a.json a/Dockerfile.dev a.csproj .gitignore go.mod",
            ),
            (PathClass::Other, "data.csv notes bin/run"),
        ] {
            for path in paths.split(' ') {
                assert_eq!(built_in_class(path), class, "{path}");
            }
        }
    }
}
