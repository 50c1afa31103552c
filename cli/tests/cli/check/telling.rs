//! How what was found is told.

use regex::Regex;
use testkit::{lines, overwrite};

use super::*;
use crate::histories::HOSTILE;
use crate::says;

#[test]
fn each_format_quotes_the_lines_and_says_how_to_restore_them() {
    let Stale { mut repo, .. } = Stale::branch();
    let outputs = ["text", "markdown", "github"]
        .map(|format| rework(&mut repo, &format!("check topic --format {format}")).text());
    insta::assert_snapshot!(outputs.join("\n"));
}

#[test]
fn a_narrow_screen_cuts_no_command() {
    let Stale { mut repo, .. } = Stale::branch();
    let text = rework(&mut repo, "check topic").env("COLUMNS", "50").text();
    assert!(
        text.contains("-- src/client.py | git apply --3way\n"),
        "{text}"
    );
}

#[cfg(unix)]
#[test]
fn the_commands_that_it_gives_restore_the_work() {
    let mut on_branch = Stale::branch().repo;
    on_branch.git(&["checkout", "--quiet", "topic"]);
    let mut without_tests = Stale::work_tree().repo;
    fs::remove_file(without_tests.path().join(TESTS)).unwrap();
    for mut repo in [on_branch, Stale::work_tree().repo, without_tests] {
        let checked = check(&mut repo, "");
        for file in items(&checked["undoes"][0]["files"]) {
            testkit::isolated("sh", repo.home())
                .args(["-c", file["restore"].as_str().unwrap()])
                .current_dir(repo.path())
                .text();
        }
        assert!(items(&check(&mut repo, "")["undoes"]).is_empty());
        let restored = fs::read_to_string(repo.path().join(CLIENT)).unwrap();
        assert!(restored.lines().eq(&with_paging(mended())));
    }
}

#[test]
fn a_file_that_keeps_needing_corrections_is_named_with_the_last_of_them() {
    let Fixed { mut repo, .. } = Fixed::new();
    let mut code = mended();
    for (day, fault) in [(51, "retries"), (52, "redirects")] {
        code = overwrite(&code, day as usize - 30, &lines(fault, 1));
        let fix = repo.commit(day, &format!("Fix {fault}"));
        fix.file(CLIENT, &code).done();
    }
    repo.branch("topic", "main");
    let feature = repo.commit(53, "Add paging").on("topic");
    feature.file(CLIENT, &with_paging(code)).done();
    let text = rework(&mut repo, "check topic").text();
    says(&text, "src/client.py needed 3 corrections in 4 commits");
    says(&text, "Fix redirects");
    says(&text, "git rework show src/client.py");
}

#[test]
fn other_peoples_text_stays_text() {
    let mut repo = Repo::default();
    let path = format!("{}\n::error::,.py", HOSTILE.replace('/', ""));
    repo.commit(0, "Add").file(&path, &client()).done();
    let mended = overwrite(&client(), 3, &[format!("``` {HOSTILE}")]);
    let fix = repo.commit(1, &format!("Fix 100%0A {HOSTILE}"));
    fix.file(&path, &mended).done();
    repo.branch("topic", "main");
    let stale = repo.commit(2, "Add paging @team").on("topic");
    stale.file(&path, &with_paging(client())).done();
    let [text, markdown, github] = ["text", "markdown", "github"]
        .map(|format| rework(&mut repo, &format!("check topic --format {format}")).text());
    for output in [&text, &markdown, &github] {
        assert!(output.contains("<img") && !output.contains(['\x1b', '\u{202e}']));
        assert!(
            output
                .lines()
                .all(|line| !line.trim().starts_with("::error"))
        );
    }
    let code = Regex::new("(?s)````\n.*?\n````|`[^`\n]*`").unwrap();
    let prose = code.replace_all(&markdown, "");
    assert!(!prose.contains(['<', '@']), "{prose}");
    assert_eq!(github.lines().count(), 1);
    says(&github, "%3A%3Aerror%3A%3A%2C.py,line=4,");
    says(&github, "100%250A");
}
