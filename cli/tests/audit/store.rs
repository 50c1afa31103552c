//! The store outlasts killed runs, other runs and other releases.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Child;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, mpsc};

use serde_json::{Value, json};

use crate::samples::{add_change, plain, troubled};
use crate::support::{Forge, Project, Response, User, assert_has};

/// Where SQLite's header holds `user_version`.
const VERSION_OFFSET: usize = 60;

pub fn files(path: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    match fs::read_dir(path) {
        Ok(entries) => entries
            .flat_map(|entry| files(&entry.unwrap().path()))
            .collect(),
        Err(_) => [(path.to_owned(), fs::read(path).unwrap())].into(),
    }
}

/// The files that were added, altered or removed.
pub fn changed_since(before: &BTreeMap<PathBuf, Vec<u8>>, folder: &Path) -> Vec<String> {
    let after = files(folder);
    let paths = before.keys().chain(after.keys());
    paths
        .filter(|&path| before.get(path) != after.get(path))
        .map(|path| path.display().to_string())
        .collect()
}

/// Starts a sync, and returns once it waits for the answer to its request at `position`. That
/// answer is held back until the sender is dropped.
fn stalled_sync(
    project: &Project,
    user: &User,
    position: usize,
    then: Option<Response>,
) -> (Child, mpsc::Sender<()>) {
    let ((arrived, arrival), (release, released)) = (mpsc::channel(), mpsc::channel::<()>());
    let seen = AtomicUsize::new(0);
    let released = Mutex::new(released);
    project.server.intercept(move |_| {
        (seen.fetch_add(1, SeqCst) == position).then(|| {
            arrived.send(()).unwrap();
            let _ = released.lock().unwrap().recv();
            then.clone()
        })?
    });
    let child = user.command(&user.sync_line()).spawn().unwrap();
    arrival
        .recv_timeout(std::time::Duration::from_secs(120))
        .unwrap();
    project.server.behave();
    (child, release)
}

#[test]
fn a_sync_that_is_killed_at_any_request_is_resumed_to_the_same_records() {
    let mut project = troubled(Forge::Github);
    project.history().page_size = 10;
    let expected = project.synced().records();
    for position in 0..project.server.take_log().len() {
        let user = project.user();
        let (mut child, release) = stalled_sync(&project, &user, position, Some(Response::cut()));
        child.kill().unwrap();
        child.wait().unwrap();
        drop(release);
        project.sync(&user);
        assert_eq!(user.records(), expected, "killed at request {position}");
    }
}

#[test]
fn a_resumed_sync_does_not_ask_again_for_what_it_has() {
    let mut project = plain(Forge::Gitlab, 3);
    let user = project.user();
    project
        .server
        .next("/merge_requests/1/versions", [Response::new(401, "")]);
    user.says(&user.sync_line(), 1, "401");
    project.server.take_log();
    project.sync(&user);
    assert_eq!(
        (
            project.server.take_requests("/versions").len(),
            user.records().len()
        ),
        (1, 3)
    );
}

#[test]
fn locks_that_a_killed_git_left_are_cleared() {
    let mut project = plain(Forge::Github, 1);
    let user = project.synced();
    fs::create_dir_all(user.store().join("objects.git/refs/rework")).unwrap();
    for lock in ["packed-refs.lock", "refs/rework/mainline.lock"] {
        fs::write(user.store().join("objects.git").join(lock), "").unwrap();
    }
    add_change(&mut project);
    project.sync(&user);
    assert_eq!(user.records().len(), 2);
}

#[test]
fn a_second_sync_is_turned_away_while_audit_and_classify_go_on() {
    let mut project = troubled(Forge::Github);
    let user = project.synced();
    let before = user.records();
    let (first, release) = stalled_sync(&project, &user, 1, None);
    user.says(&user.sync_line(), 1, "another sync is writing");
    assert_eq!(user.records(), before);
    user.ok("classify --item rewrite-2 --answer kept");
    drop(release);
    assert!(first.wait_with_output().unwrap().status.success());
    assert_eq!(user.records()[0]["doubtful_lines"], 0);
}

#[test]
fn a_newer_store_and_a_foreign_file_are_refused_untouched() {
    let mut project = plain(Forge::Github, 1);
    let user = project.synced();
    let database = user.store().join("store.sqlite");
    let mut newer = fs::read(&database).unwrap();
    newer[VERSION_OFFSET..][..4].copy_from_slice(&3u32.to_be_bytes());
    for (content, words) in [
        (newer, "has format 3, from a newer git-rework"),
        (vec![b'x'; 4096], "not a database"),
    ] {
        fs::write(&database, content).unwrap();
        let before = files(&user.store());
        for line in [
            "sync --forge github",
            "audit",
            "packet 1",
            "classify --commit HEAD --answer test-gap",
            "commits",
        ] {
            user.says(line, 1, words);
        }
        assert!(files(&user.store()) == before);
    }
}

#[test]
fn a_store_holds_one_project() {
    let mut project = plain(Forge::Github, 1);
    let user = project.synced();
    let made_again =
        json!({ "data": { "repository": { "id": "R_2", "nameWithOwner": "shop/payments" } } });
    project.server.next("Project", [Response::ok(made_again)]);
    user.says(&user.sync_line(), 1, "belongs to another project");
}

#[test]
fn the_repository_is_only_read_and_the_store_has_a_usual_place() {
    let mut project = troubled(Forge::Github);
    let user = project.user();
    let before = files(&user.path(""));
    user.says("audit", 1, "Run `git rework sync` first");
    for line in [
        "sync --forge github",
        "audit",
        "classify --exclude 2 --note Split",
        "packet 2",
    ] {
        assert!(
            user.bare_command(line).output().unwrap().status.success(),
            "{line}"
        );
    }
    assert!(files(&user.path("")) == before && !user.store().exists());
}

/// Puts what a release wrote for [`troubled`] into the user's home, and returns the records that it
/// gave. Never change a fixture: add new ones for a new format.
fn unpack(fixture: &str, user: &User) -> Vec<Value> {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/audit/fixtures");
    let folder = fixtures.join(fixture);
    for (path, content) in files(&folder) {
        let copy = user.home().join(path.strip_prefix(&folder).unwrap());
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::write(copy, content).unwrap();
    }
    let records = fs::read_to_string(folder.join("records.jsonl")).unwrap();
    records.lines().map(|line| line.parse().unwrap()).collect()
}

fn format_of(user: &User) -> u8 {
    fs::read(user.store().join("store.sqlite")).unwrap()[VERSION_OFFSET + 3]
}

#[track_caller]
fn assert_whole(user: &User, expected: &[Value]) {
    let records = user.jsonl("audit");
    assert_eq!((records.len(), expected.len()), (2, 2));
    for (record, expected) in records.iter().zip(expected) {
        assert_has(record, expected.clone());
    }
    assert_has(
        &user.json("classify --history")[0],
        json!({ "item": "rewrite-2", "answer": "kept", "judge": "Ann" }),
    );
    let packet = user.ok("packet 2");
    assert!(packet.contains("+    tax = int(cents * order.rate)"));
}

#[test]
fn what_was_written_in_format_1_still_opens() {
    let user = Project::on(Forge::Github).user();
    assert_whole(&user, &unpack("format-1", &user));
    assert!(
        user.ok("classify --import ../queue.csv")
            .contains("3 new answers")
    );
    assert_eq!(
        user.json("audit --note ../note.md")["note"]["rule"],
        "Write the failing test first"
    );
    assert_eq!(format_of(&user), 1);
}

#[test]
fn a_store_of_format_2_still_opens() {
    let user = Project::on(Forge::Github).user();
    assert_whole(&user, &unpack("format-2", &user));
    assert_eq!(format_of(&user), 2);
}

#[test]
fn a_sync_reads_a_store_of_format_1_again_once_and_loses_nothing() {
    let mut project = troubled(Forge::Github);
    let user = project.user();
    let mut expected = unpack("format-1", &user);
    for record in &mut expected {
        // The server has another port now.
        record.as_object_mut().unwrap().remove("url");
    }
    user.says(&user.sync_line(), 0, "all is read again");
    assert_eq!(changes_asked_for(&project), json!([["N_3", "N_2"]]));
    assert_whole(&user, &expected);
    assert_eq!(format_of(&user), 2);

    project.sync(&user);
    // The newest lies in the overlap.
    assert_eq!(changes_asked_for(&project), json!([["N_3"]]));
}

fn changes_asked_for(project: &Project) -> Value {
    let requests = project.server.take_requests("Changes");
    let ids = requests
        .iter()
        .map(|request| request.json()["variables"]["ids"].clone());
    ids.collect()
}
