//! The built-in path classes.

use super::{Words, extension, language, split};
use crate::model::PathClass;

static CI_FOLDERS: Words = Words::new(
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
static TEST_FOLDERS: Words = Words::new(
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
static DOC_FOLDERS: Words = Words::new("docs doc website documentation");
static DOC_EXTENSIONS: Words = Words::new("md mdx markdown rst adoc asciidoc org");
static DOC_NAMES: Words =
    Words::new("readme license licence copying changelog notice authors readme.txt license.txt");
static CONFIG_EXTENSIONS: Words = Words::new(
    "json jsonc json5 yaml yml toml ini cfg conf config properties env xml plist csproj
    fsproj vbproj vcxproj sln props targets gradle cmake mk bazel bzl tf tfvars hcl nix mod dockerfile",
);
static CONFIG_NAMES: Words = Words::new(
    "makefile justfile gemfile procfile codeowners cmakelists.txt build workspace meson.build",
);
const CONFIG_NAME_STARTS: [&str; 4] = [".", "dockerfile", "containerfile", "requirements"];

pub(super) fn of(path: &str) -> PathClass {
    let lower = path.to_ascii_lowercase();
    let (folders, name) = split(&lower);
    let in_folder = |list: &Words| folders.split('/').any(|folder| list.has(folder));
    let starts_with = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
    if CI_PATHS.iter().any(|ci| lower.contains(ci))
        || in_folder(&CI_FOLDERS)
        || starts_with(&CI_NAME_STARTS)
    {
        PathClass::Ci
    } else if in_folder(&TEST_FOLDERS)
        || folders.split('/').any(|folder| folder.ends_with(".tests"))
        || is_test_name(split(path).1, name)
    {
        PathClass::Tests
    } else if DOC_EXTENSIONS.has(extension(name)) || in_folder(&DOC_FOLDERS) || DOC_NAMES.has(name)
    {
        PathClass::Docs
    } else if language::is_program(extension(name)) {
        PathClass::Src
    } else if CONFIG_EXTENSIONS.has(extension(name))
        || CONFIG_NAMES.has(name)
        || starts_with(&CONFIG_NAME_STARTS)
    {
        PathClass::Config
    } else {
        PathClass::Other
    }
}

fn is_test_name(name: &str, lower: &str) -> bool {
    let Some((stem, extension)) = lower.rsplit_once('.') else {
        return false;
    };
    let cased_stem = &name[..stem.len()];
    language::is_program(extension)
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
            paths
                .split(' ')
                .for_each(|path| assert_eq!(of(path), class, "{path}"));
        }
    }
}
