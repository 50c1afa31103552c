use serde_json::{Value, json};
use testkit::{Repo, lines, overwrite};

use crate::{Run, items, rework};

const BY_AGENT: &str = "\n\nCo-authored-by: Claude <noreply@anthropic.com>";

fn reading(repo: &mut Repo) -> Value {
    rework(repo, "report --format json").json()["reading"].take()
}

/// Each correction with its origin.
fn pairs(list: &Value) -> Value {
    let pair = |pick: &Value| json!([pick["commit"], pick["origin"]["commit"]]);
    items(list).iter().map(pair).collect()
}

#[test]
fn corrections_of_young_agent_work_have_a_list_of_their_own() {
    let mut repo = Repo::default();
    let code = lines("a", 20);
    repo.idle(-40);
    let by_agent = repo
        .commit(0, &format!("Add paging{BY_AGENT}"))
        .file("a.py", &code)
        .done();
    let unmarked = repo
        .commit(1, "Add sorting")
        .file("b.py", &lines("b", 20))
        .done();
    let mended = overwrite(&code, 3, &lines("mended", 2));
    let fix = repo
        .commit(2, "Fix the last page")
        .file("a.py", &mended)
        .done();
    let revert = repo
        .commit(3, "Revert \"Add sorting\"")
        .delete("b.py")
        .done();
    let reading = reading(&mut repo);
    assert_eq!(
        pairs(&reading["agent_corrections"]),
        json!([[fix, by_agent]])
    );
    assert_eq!(
        pairs(&reading["other_corrections"]),
        json!([[revert, unmarked]])
    );
    assert_eq!(reading["agent_corrections"][0]["evidence"], "lines");
    assert_eq!(reading["agent_corrections"][0]["lines"], 2);
}

#[test]
fn one_revert_takes_one_place_and_is_itself_on_no_list() {
    let mut repo = Repo::default();
    repo.commit(0, "Start")
        .file("a.py", &lines("old", 30))
        .done();
    let first = repo
        .commit(1, "Add paging")
        .file("a.py", &lines("new", 30))
        .done();
    let second = repo
        .commit(2, "Add sorting")
        .file("b.py", &lines("b", 20))
        .done();
    let message = format!("Go back\n\nThis reverts commits {first} and {second}.");
    let revert = repo
        .commit(3, &message)
        .file("a.py", &lines("old", 30))
        .delete("b.py")
        .done();
    repo.commit(35, "Try anew")
        .file("a.py", &lines("third", 30))
        .done();
    repo.idle(70);
    let reading = reading(&mut repo);
    assert_eq!(
        pairs(&reading["other_corrections"]),
        json!([[revert, first]])
    );
    assert_eq!(reading["other_corrections"][0]["other_origins"], 1);
    let rows = rework(&mut repo, "commits --format jsonl").rows();
    assert_eq!(
        rows.iter().find(|row| row["commit"] == revert).unwrap()["kind"],
        "revert"
    );
    for pick in items(&reading["lowest_survival"]) {
        assert!(
            ![&revert, &first, &second]
                .iter()
                .any(|id| pick["commit"] == **id),
            "{pick}"
        );
    }
}

#[test]
fn a_stale_file_written_back_is_silently_undone_work() {
    let mut repo = Repo::default();
    let client = lines("client", 40);
    repo.commit(0, "Add the client")
        .file("a.py", &client)
        .done();
    let mended = overwrite(&client, 10, &lines("mended", 4));
    let fix = repo
        .commit(40, "fix: close the socket")
        .file("a.py", &mended)
        .done();
    let stale = repo
        .commit(42, "Add paging")
        .file("a.py", &[client, lines("paging", 60)].concat())
        .done();
    let reading = reading(&mut repo);
    assert_eq!(pairs(&reading["silently_undone"]), json!([[stale, fix]]));
    assert_eq!(reading["other_corrections"], json!([]));
}

#[test]
fn weak_leads_are_on_no_list() {
    let code = lines("a", 20);
    let mended = overwrite(&code, 18, &lines("mended", 2));
    for (path, title, after) in [
        ("a.py", "fix tests", &mended),
        ("README.md", "Update the README", &code[..18].to_vec()),
    ] {
        let mut repo = Repo::default();
        repo.idle(-40);
        repo.commit(0, "Start").file(path, &code[..18]).done();
        repo.commit(1, "Add paging").file(path, &code).done();
        repo.commit(2, title).file(path, after).done();
        let rows = rework(&mut repo, "commits --format jsonl").rows();
        assert_eq!(items(&rows[1]["corrections"]).len(), 1, "{title}");
        let reading = reading(&mut repo);
        assert_eq!(reading["other_corrections"], json!([]), "{title}");
        assert_eq!(reading["silently_undone"], json!([]), "{title}");
    }
}

#[test]
fn only_source_code_is_listed_as_untouched() {
    let mut repo = Repo::default();
    repo.commit(0, "Plan it")
        .file("plan.md", &lines("plan", 200))
        .done();
    let code = repo
        .commit(1, "Build it")
        .file("a.py", &lines("a", 100))
        .done();
    repo.idle(40);
    let reading = reading(&mut repo);
    let listed: Vec<_> = items(&reading["untouched"])
        .iter()
        .map(|pick| &pick["commit"])
        .collect();
    assert_eq!(listed, [&code]);
}

#[test]
fn a_role_narrows_every_command_that_measures() {
    let mut repo = Repo::default();
    let code = lines("a", 20);
    repo.commit(0, &format!("Add paging{BY_AGENT}"))
        .file("a.py", &code)
        .done();
    repo.commit(1, "Add sorting")
        .file("b.py", &lines("b", 20))
        .done();
    repo.commit(2, "Add search")
        .file("c.py", &lines("c", 20))
        .done();
    repo.commit(3, "Fix the order")
        .file("b.py", &lines("b", 18))
        .done();
    repo.commit(4, "Revert \"Add search\"")
        .delete("c.py")
        .done();
    repo.idle(40);
    for command in [
        "report", "commits", "compare", "map", "survival", "fixes", "reverts",
    ] {
        let all = rework(&mut repo, command).text();
        let narrowed = rework(&mut repo, &format!("{command} --role agent")).text();
        assert_ne!(all, narrowed, "{command}");
        for subject in ["Add sorting", "Fix the order", "Add search"] {
            assert!(!narrowed.contains(subject), "{command}: {narrowed}");
        }
    }
}

#[test]
fn a_fix_midway_through_a_branch_is_linked_but_not_listed() {
    let mut repo = Repo::default();
    let code = lines("a", 20);
    let mended = overwrite(&code, 3, &lines("mended", 2));
    let origin = repo.commit(0, "Add paging").file("a.py", &code).done();
    repo.branch("topic", "main");
    repo.commit(1, "Add sorting")
        .on("topic")
        .file("b.py", &lines("b", 9))
        .done();
    repo.commit(2, "Fix the last page")
        .on("topic")
        .file("a.py", &mended)
        .done();
    let merge = repo.commit(3, "Merge sorting").merging("topic");
    merge
        .file("a.py", &mended)
        .file("b.py", &lines("b", 9))
        .done();
    repo.idle(40);
    assert_eq!(
        rework(&mut repo, "fixes --format jsonl").rows()[0]["fixes"],
        origin
    );
    assert_eq!(reading(&mut repo)["other_corrections"], json!([]));
}

#[test]
fn a_fix_that_is_pushed_with_its_origin_is_no_correction() {
    let code = lines("a", 20);
    let mended = overwrite(&code, 3, &lines("mended", 2));
    for (seconds, corrections) in [(59.0, 0), (60.0, 1)] {
        let mut repo = Repo::default();
        repo.commit(0, "Add paging (#1)").file("a.py", &code).done();
        repo.commit(seconds / 86_400.0, "Fix the last page (#2)")
            .file("a.py", &mended)
            .done();
        let rows = rework(&mut repo, "commits --format jsonl").rows();
        assert_eq!(items(&rows[1]["corrections"]).len(), corrections);
    }
}
