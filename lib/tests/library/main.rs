//! The library, through its public API, on repositories built for each test.

mod blame;
mod cache;
mod causes;
mod comparing;
mod dates;
mod errors;
mod files;
mod graphs;
mod lines;
mod merges;
mod pulls;
mod released;
mod repositories;
mod series;

use std::path::Path;

use git_rework_lib::{Options, analyze};
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;
use testkit::Repo;

/// Rows as their JSON.
#[derive(Debug, PartialEq)]
struct Rows(Vec<Value>);

impl Rows {
    fn of(repo: &mut Repo) -> Self {
        Self::at(&repo.path(), |_| {})
    }

    fn at(path: &Path, change: impl FnOnce(&mut Options)) -> Self {
        let mut options = Options::default();
        change(&mut options);
        Self(
            analyze(path, &options)
                .unwrap()
                .rows
                .iter()
                .map(|row| serde_json::to_value(row).unwrap())
                .collect(),
        )
    }

    fn find(&self, commit: &str) -> Option<&Value> {
        self.0.iter().find(|row| row["commit"] == commit)
    }

    /// Asserts the fields that `expected` names.
    #[track_caller]
    fn has(&self, commit: &str, expected: Value) -> &Self {
        let row = self.find(commit).expect("the commit is a row");
        for (field, value) in expected.as_object().unwrap() {
            assert_eq!(&row[field], value, "{field} of {}", row["subject"]);
        }
        self
    }

    #[track_caller]
    fn counts(&self, commit: &str, added: u32, lost: u32) -> &Self {
        self.has(
            commit,
            serde_json::json!({"status": "measured", "added": added, "lost": lost}),
        )
    }
}

/// The same cases on every run.
fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 300,
        ..Config::default()
    }
}
