//! Rebase merges and pushed stacks land as one.

use proptest::prelude::*;
use serde_json::json;
use testkit::{BOB, Commit, Repo, lines, overwrite};

use crate::Rows;

const SECOND: f64 = 1.0 / 86400.0;

/// A commit that Ann wrote on day 2 and Bob applied some seconds into day 5.
fn applied<'a>(repo: &'a mut Repo, seconds: u32, message: &str) -> Commit<'a> {
    repo.commit(5.0 + f64::from(seconds) * SECOND, message)
        .written(2)
        .committed_by(BOB)
}

#[test]
fn a_series_is_judged_by_its_net_effect() {
    let mut repo = Repo::default();
    let core = lines("core", 20);
    let draft = lines("queue", 40);
    let reviewed = overwrite(&draft, 0, &lines("bounded", 10));
    let old = repo.commit(0, "Add the core").file("core.py", &core).done();
    let first = applied(&mut repo, 0, "Add a queue")
        .file("queue.py", &draft)
        .file("core.py", &core[5..18])
        .done();
    let second = applied(&mut repo, 2, "Answer the review")
        .file("queue.py", &reviewed)
        .file("core.py", &core[..18])
        .done();
    repo.commit(9, "Trim")
        .file("queue.py", &reviewed[..37])
        .done();
    repo.idle(60);
    let landed_at = "2025-01-06T12:00:02Z";
    Rows::of(&mut repo)
        .counts(&old, 20, 2)
        .has(&old, json!({"lost_exact": 2, "reworked_by": [first]}))
        .counts(&first, 30, 3)
        .has(
            &first,
            json!({"lost_before_landing": 10, "landed_at": landed_at}),
        )
        .counts(&second, 10, 0)
        .has(
            &second,
            json!({"landing": "series", "landed_at": landed_at}),
        );

    let published = Rows::at(&repo.path(), |options| {
        options.preset = git_rework_lib::Preset::Published;
    });
    published.has(&first, json!({"landing": "direct", "added": 40}));
}

#[test]
fn a_maintainers_touch_up_lands_with_the_request_that_it_was_rebased_with() {
    let mut repo = Repo::default();
    repo.idle(0);
    let first = applied(&mut repo, 0, "Add a queue")
        .file("queue.py", &lines("queue", 40))
        .done();
    applied(&mut repo, 0, "Trim")
        .by(BOB)
        .file("queue.py", &lines("queue", 37))
        .done();
    repo.idle(60);
    Rows::of(&mut repo).counts(&first, 37, 0).has(
        &first,
        json!({"landing": "series", "lost_before_landing": 3}),
    );
}

#[test]
fn separate_changes_are_no_series() {
    let followers: [fn(&mut Repo) -> Commit<'_>; 5] = [
        |repo| applied(repo, 0, "Trim (#2)"),
        |repo| applied(repo, 120, "Trim"),
        |repo| applied(repo, 1, "Trim").by(BOB),
        |repo| applied(repo, 1, "Trim").committed_by("Cat <cat@example.com>"),
        |repo| applied(repo, 1, "Trim").written(5.0 + SECOND),
    ];
    for follower in followers {
        let mut repo = Repo::default();
        repo.idle(0);
        let first = applied(&mut repo, 0, "Add a queue (#1)")
            .file("queue.py", &lines("queue", 40))
            .done();
        follower(&mut repo)
            .file("queue.py", &lines("queue", 37))
            .done();
        repo.idle(60);
        Rows::of(&mut repo)
            .counts(&first, 40, 3)
            .has(&first, json!({"landing": "direct"}));
    }
}

#[test]
fn a_cached_commit_may_end_another_series_later() {
    let mut repo = Repo::default();
    let first = applied(&mut repo, 0, "Add a")
        .file("a.py", &lines("a", 9))
        .done();
    let second = applied(&mut repo, 1, "Trim a")
        .file("a.py", &lines("a", 7))
        .done();
    applied(&mut repo, 2, "Trim again")
        .file("a.py", &lines("a", 4))
        .done();
    let cache = repo.home().join("cache");
    for (rev, added) in [(second.as_str(), 7), ("main", 4), (first.as_str(), 9)] {
        let rows = Rows::at(&repo.path(), |options| {
            options.rev = Some(rev.to_owned());
            options.as_of = Some("2025-03-01".parse().unwrap());
            options.cache_dir = Some(cache.clone());
        });
        rows.counts(&first, added, 0);
    }
}

#[test]
fn a_replayed_history_is_unmeasurable() {
    let mut repo = Repo::default();
    let mut commits = Vec::new();
    for part in 0..40 {
        let commit = repo.commit(400, "Work").written(part * 5).committed_by(BOB);
        let commit = if part % 2 == 0 {
            commit.by(BOB)
        } else {
            commit
        };
        commits.push(commit.file("a.py", &lines(&format!("a{part}"), 3)).done());
    }
    let later = repo
        .commit(401, "Add b")
        .file("b.py", &lines("b", 3))
        .done();
    repo.idle(460);
    let reason = "it was replayed under a later committer date";
    Rows::of(&mut repo)
        .has(
            &commits[0],
            json!({"status": "unmeasurable", "reason": reason}),
        )
        .counts(&later, 3, 0);
}

/// One change to one of three files. Positions wrap around.
#[derive(Clone, Debug)]
enum Edit {
    Write {
        file: usize,
        at: usize,
        count: usize,
    },
    Remove {
        file: usize,
        at: usize,
        count: usize,
    },
    Move {
        file: usize,
        at: usize,
        to: usize,
    },
    /// Puts a file back as the pull request found it.
    Restore {
        file: usize,
    },
}

type Files = [Vec<String>; 3];

impl Edit {
    fn any() -> impl Strategy<Value = Self> {
        let place = (0..3usize, 0..99usize, 1..6usize);
        prop_oneof![
            4 => place.clone().prop_map(|(file, at, count)| Self::Write { file, at, count }),
            3 => place.clone().prop_map(|(file, at, count)| Self::Remove { file, at, count }),
            1 => place.prop_map(|(file, at, to)| Self::Move { file, at, to: to % 3 }),
            1 => (0..3usize).prop_map(|file| Self::Restore { file }),
        ]
    }

    fn apply(&self, files: &mut Files, base: &Files, tag: &str) {
        match *self {
            Self::Write { file, at, count } => {
                let at = at % (files[file].len() + 1);
                files[file].splice(at..at, lines(tag, count));
            }
            Self::Remove { file, at, count } => drop(cut(&mut files[file], at, count)),
            Self::Move { file, at, to } => {
                let block = cut(&mut files[file], at, 2);
                files[to].extend(block);
            }
            Self::Restore { file } => {
                for other in files.iter_mut() {
                    other.retain(|line| !base[file].contains(line));
                }
                files[file].clone_from(&base[file]);
            }
        }
    }
}

fn cut(file: &mut Vec<String>, at: usize, count: usize) -> Vec<String> {
    let at = at % (file.len() + 1);
    file.drain(at..file.len().min(at + count)).collect()
}

#[derive(Clone, Copy, PartialEq)]
enum Button {
    Merge,
    Rebase,
    Squash,
}

fn commit_files(mut commit: Commit<'_>, files: &Files) {
    for (number, file) in files.iter().enumerate() {
        commit = commit.file(&format!("src/{number}.py"), file);
    }
    commit.done();
}

/// Lands a pull request a week, each a list of commits, and sums the lines added and lost.
fn totals(requests: &[Vec<Vec<Edit>>], button: Button) -> [u64; 2] {
    let mut repo = Repo::default();
    let mut files: Files = ["a", "b", "c"].map(|tag| lines(tag, 8));
    commit_files(repo.commit(0, "Start"), &files);
    for (number, request) in requests.iter().enumerate() {
        let landed = 7.0 * (number + 1) as f64;
        let base = files.clone();
        repo.branch("topic", "main");
        for (step, edits) in request.iter().enumerate() {
            for (position, edit) in edits.iter().enumerate() {
                edit.apply(&mut files, &base, &format!("r{number}s{step}e{position}"));
            }
            let written = landed - 5.0 + step as f64;
            let commit = match button {
                Button::Merge => repo.commit(written, "Work").on("topic"),
                Button::Rebase => repo.commit(landed, "Work").written(written),
                Button::Squash => continue,
            };
            commit_files(commit, &files);
        }
        match button {
            Button::Merge => commit_files(repo.commit(landed, "Merge").merging("topic"), &files),
            Button::Squash => commit_files(repo.commit(landed, "Work"), &files),
            Button::Rebase => {}
        }
    }
    repo.idle(100);
    let rows = Rows::of(&mut repo);
    ["added", "lost"].map(|field| rows.0.iter().filter_map(|row| row[field].as_u64()).sum())
}

fn requests() -> impl Strategy<Value = Vec<Vec<Vec<Edit>>>> {
    let commit = prop::collection::vec(Edit::any(), 1..4);
    prop::collection::vec(prop::collection::vec(commit, 1..5), 1..8)
}

proptest! {
    #![proptest_config(crate::seeded(40))]

    #[test]
    fn the_same_work_gives_the_same_totals_however_it_is_merged(requests in requests()) {
        let squashed = totals(&requests, Button::Squash);
        prop_assert_eq!(totals(&requests, Button::Merge), squashed);
        prop_assert_eq!(totals(&requests, Button::Rebase), squashed);
    }
}
