//! The mainline through `git pull`, and branches that catch up with it.

use serde_json::json;
use testkit::{ANN, BOB, Repo, lines};

use crate::Rows;

const OWN_PULL: &str = "Merge branch 'main' of example.com:shop/api";

/// Bob adds 40 lines and removes 30, on the second parent of a merge that Ann makes.
struct Pull {
    subject: &'static str,
    origin: Option<&'static str>,
    /// Who made the commit on the first parent.
    local_committer: &'static str,
    /// The subject of Bob's second commit.
    fix: &'static str,
}

const USUAL: Pull = Pull {
    subject: OWN_PULL,
    origin: None,
    local_committer: ANN,
    fix: "Fix the cache",
};

impl Pull {
    /// Whether Bob's lines had landed before he removed them.
    fn is_followed(&self) -> bool {
        let mut repo = Repo::default();
        repo.idle(0);
        repo.branch("shared", "main");
        let cache = repo.commit(1, "Add a cache").on("shared").by(BOB);
        let cache = cache.file("cache.py", &lines("cache", 40)).done();
        let fix = repo.commit(6, self.fix).on("shared").by(BOB);
        fix.file("cache.py", &lines("cache", 10)).done();
        let flag = repo.commit(7, "Add a flag").by(self.local_committer);
        let flag = flag.file("flag.py", &lines("flag", 2)).done();
        let merge = repo.commit(8, self.subject).merging("shared");
        merge.file("cache.py", &lines("cache", 10)).done();
        repo.idle(60);
        if let Some(url) = self.origin {
            repo.git(&["remote", "add", "origin", url]);
        }
        let rows = Rows::of(&mut repo);
        let is_followed = rows.find(&cache).unwrap()["landing"] == "direct";
        if is_followed {
            let landing = json!({"landing": "merge", "landed_at": "2025-01-09T12:00:00Z"});
            rows.counts(&cache, 40, 30)
                .counts(&flag, 2, 0)
                .has(&flag, landing);
        } else {
            rows.counts(&cache, 10, 0);
        }
        is_followed
    }
}

#[test]
fn what_landed_upstream_before_a_pull_had_landed() {
    assert!(USUAL.is_followed());
    let subject = "Merge remote-tracking branch 'origin/main'";
    assert!(Pull { subject, ..USUAL }.is_followed());
    let origin = Some("https://example.com/Shop/api.git");
    assert!(Pull { origin, ..USUAL }.is_followed());
    let origin = Some("https://example.com/renamed/api");
    let fix = "Fix the cache (#7)";
    assert!(
        Pull {
            origin,
            fix,
            ..USUAL
        }
        .is_followed()
    );
}

#[test]
fn a_forks_main_is_an_ordinary_branch() {
    let subject = "Merge pull request #7 from bob/main";
    assert!(!Pull { subject, ..USUAL }.is_followed());
    let origin = Some("https://example.com/upstream/api");
    assert!(!Pull { origin, ..USUAL }.is_followed());
    let local_committer = "Cat <cat@example.com>";
    assert!(
        !Pull {
            local_committer,
            ..USUAL
        }
        .is_followed()
    );
}

#[test]
fn a_branch_that_is_far_behind_keeps_its_lines_and_its_removals() {
    let mut repo = Repo::default();
    let core = repo
        .commit(0, "Add the core")
        .file("core.py", &lines("core", 9))
        .done();
    repo.branch("topic", "main");
    let topic = repo
        .commit(1, "Add a topic")
        .on("topic")
        .file("topic.py", &lines("topic", 5));
    let topic = topic.file("core.py", &lines("core", 7)).done();
    let mut parts = Vec::new();
    for part in 0..40 {
        let commit = repo.commit(2, "Add a part");
        parts.push(
            commit
                .file(&format!("{part}.py"), &lines(&format!("p{part}"), 3))
                .done(),
        );
    }
    let mut sync = repo.commit(3, "Catch up").on("topic").merging("main");
    // The merge turns down the first part.
    for part in 1..40 {
        sync = sync.file(&format!("{part}.py"), &lines(&format!("p{part}"), 3));
    }
    let sync = sync.done();
    let merge = repo
        .commit(4, "Merge topic")
        .merging("topic")
        .delete("0.py");
    merge
        .file("topic.py", &lines("topic", 5))
        .file("core.py", &lines("core", 7))
        .done();
    repo.commit(5, "Trim")
        .file("topic.py", &lines("topic", 4))
        .delete("1.py")
        .done();
    repo.idle(60);
    Rows::of(&mut repo)
        .counts(&core, 9, 2)
        .has(&core, json!({"reworked_by": [topic]}))
        .counts(&topic, 5, 1)
        .has(&parts[0], json!({"lost": 3, "reworked_by": [sync]}))
        .counts(&parts[1], 3, 3)
        .counts(&parts[2], 3, 0);
}

#[test]
fn what_a_merge_brought_in_is_the_same_from_the_cache() {
    let mut repo = Repo::default();
    repo.idle(0);
    repo.branch("topic", "main");
    let cache = repo.home().join("cache");
    for round in 1..4 {
        let content = lines(&format!("a{round}"), 3);
        let work = repo.commit(40 * round, "Work").on("topic");
        work.file("a.py", &content).done();
        let merge = repo.commit(40 * round + 1, "Merge topic").merging("topic");
        merge.file("a.py", &content).done();
        let cached = Rows::at(&repo.path(), |options| {
            options.cache_dir = Some(cache.clone())
        });
        assert_eq!(cached.0.len(), round as usize + 1);
        assert_eq!(cached, Rows::of(&mut repo));
    }
}
