//! The cache never changes an answer.

use std::fs;

use git_rework_lib::Preset;
use proptest::prelude::*;
use serde_json::json;
use testkit::{ANN, BOB, Repo, lines};

use crate::Rows;
use crate::graphs::{Model, Step, step};

#[derive(Clone, Debug)]
enum Event {
    History(Vec<Step>),
    /// Moves the mainline back, so that the next commits rewrite it.
    Reset(usize),
    Attributes(usize),
    Ignore(usize),
    Mailmap,
    Exclude(usize),
    Note(usize, bool),
    Window(u32),
    Lookback(u32),
    Published(bool),
}

fn event() -> impl Strategy<Value = Event> {
    prop_oneof![
        5 => prop::collection::vec(step(), 1..6).prop_map(Event::History),
        1 => (0..99usize).prop_map(Event::Reset),
        1 => (0..4usize).prop_map(Event::Attributes),
        1 => (0..99usize).prop_map(Event::Ignore),
        1 => Just(Event::Mailmap),
        1 => (0..4usize).prop_map(Event::Exclude),
        1 => (0..99usize, any::<bool>()).prop_map(|(pick, is_agent)| Event::Note(pick, is_agent)),
        1 => (1..9u32).prop_map(Event::Window),
        1 => (18..30u32).prop_map(Event::Lookback),
        1 => any::<bool>().prop_map(Event::Published),
    ]
}

proptest! {
    #![proptest_config(crate::seeded(24))]

    #[test]
    fn cached_rows_equal_fresh_ones(events in prop::collection::vec(event(), 4..16)) {
        let mut repo = Repo::default();
        let mut model = Model::start(&mut repo);
        let (mut window, mut lookback, mut preset) = (5, 180, Preset::Standard);
        for event in events {
            let day = model.commits.len() as f64 / 4.0;
            let pick = |pick: usize| model.commits[pick % model.commits.len()].0.clone();
            let mut set = |path: &str, line: String| drop(repo.commit(day, "Configure").by(BOB).file(path, &[line]).done());
            match event {
                Event::History(steps) => steps.iter().for_each(|step| model.play(&mut repo, step)),
                Event::Reset(commit) => {
                    repo.branch("main", &pick(commit));
                    repo.idle(day);
                }
                Event::Attributes(file) => set("src/.gitattributes", format!("{file}.py linguist-generated")),
                Event::Ignore(commit) => set(".git-blame-ignore-revs", pick(commit)),
                Event::Mailmap => set(".mailmap", format!("{ANN} {BOB}")),
                Event::Exclude(file) => set(".git-rework.toml", format!("exclude = '{file}.py'")),
                Event::Note(commit, is_agent) => {
                    let entry = if is_agent { "  abcdef0 1-99" } else { "  human 1-99" };
                    let note = ["src/0.py", entry, "---", r#"{"schema_version": "authorship/3.0.0"}"#];
                    repo.commit(day, "Note").on("refs/notes/ai").file(&pick(commit), &note).done();
                }
                Event::Window(days) => window = days,
                Event::Lookback(days) => lookback = days,
                Event::Published(is_on) => preset = if is_on { Preset::Published } else { Preset::Standard },
            }
            let (path, cache) = (repo.path(), repo.home().join("cache"));
            let rows = |cache_dir| Rows::at(&path, |options| {
                (options.window, options.lookback, options.preset) = (Some(window), Some(lookback), preset);
                (options.as_of, options.cache_dir) = ("2025-01-21".parse().ok(), cache_dir);
            });
            prop_assert_eq!(rows(Some(cache)), rows(None));
        }
    }
}

#[test]
fn a_rerun_reads_no_blob() {
    for preset in [Preset::Standard, Preset::Published] {
        let mut repo = Repo::default();
        let written = repo.commit(0, "Add").file("a.py", &lines("a", 9)).done();
        repo.commit(1, "Trim").file("a.py", &lines("a", 5)).done();
        repo.idle(40);
        let (path, cache) = (repo.path(), repo.home().join("cache"));
        let rows = |cache_dir| {
            Rows::at(&path, |options| {
                (options.preset, options.cache_dir) = (preset, cache_dir)
            })
        };
        let first = rows(Some(cache.clone()));
        let blob = repo.git(&["rev-parse", "main:a.py"]);
        fs::remove_file(path.join(".git/objects").join(&blob[..2]).join(&blob[2..])).unwrap();
        assert_eq!(rows(Some(cache)), first);
        rows(None).has(&written, json!({"status": "unmeasurable"}));
    }
}

#[test]
fn a_cache_that_cannot_be_written_is_only_slower() {
    let mut repo = Repo::default();
    let written = repo.commit(0, "Add").file("a.py", &lines("a", 9)).done();
    repo.idle(40);
    let in_the_way = repo.home().join("file");
    fs::write(&in_the_way, "").unwrap();
    Rows::at(&repo.path(), |options| options.cache_dir = Some(in_the_way)).counts(&written, 9, 0);
}

#[test]
fn the_latest_rows_last_only_until_a_ref_or_the_config_changes() {
    let mut repo = Repo::default();
    let written = repo.commit(0, "Add").file("a.py", &lines("a", 9)).done();
    repo.idle(40);
    let cache = repo.home().join("cache");
    let cached = |repo: &mut Repo| {
        Rows::at(&repo.path(), |options| {
            options.cache_dir = Some(cache.clone())
        })
    };
    assert_eq!(cached(&mut repo), cached(&mut repo));

    let schema = r#"{"schema_version": "authorship/3.0.0"}"#;
    repo.commit(41, "Note")
        .on("refs/notes/ai")
        .file(&written, &["a.py", "  abcdef0 1-9", "---", schema])
        .done();
    cached(&mut repo).has(&written, json!({"role": "agent-assisted"}));

    fs::write(repo.path().join(".git-rework.toml"), "exclude = 'a.py'").unwrap();
    cached(&mut repo).has(&written, json!({"status": "no-lines"}));
}
