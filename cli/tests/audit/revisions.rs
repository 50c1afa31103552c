//! Which revision was the first reviewable one, and what each is taken against.

use serde_json::json;
use testkit::{lines, overwrite};

use crate::support::{BOB, Forge, Project, ROBOT, Style, assert_has, redesign, text};

#[test]
fn a_record_names_every_commit_that_it_rests_on() {
    for mut project in Project::on_each_forge() {
        let base = project.main.clone();
        let first = lines("a", 30);
        project
            .open("Add the queue", &[("src/a.py", &first)])
            .request_changes();
        project
            .force_push(&[("src/a.py", &overwrite(&first, 8, &redesign("a", 11)))])
            .merge();
        let expected = json!({
            "change_id": "1", "repository": "shop/payments", "status": "measured", "reason": null,
            "base_sha": base, "first_review_sha": project.heads[0], "revision_shas": project.heads,
            "merge_sha": project.main, "meaningful_lines": 30, "rewritten_lines": 11,
            "review_rounds": 1, "reverted_by": [], "linked_issue_ids": [], "reopened_issue_ids": [],
            "assistant_exposure": null, "excluded_paths": [],
            // GitHub does not say what was pushed first.
            "first_review_estimated": project.forge == Forge::Github,
        });
        assert_has(&project.synced().records()[0], expected);
    }
}

#[test]
fn a_rebase_or_a_merge_of_main_alone_gives_zero() {
    for mut project in Project::on_each_forge() {
        for (tag, is_rebased) in [("a", true), ("b", false)] {
            let path = format!("src/{tag}.py");
            let old = lines(tag, 24);
            let own = lines(&format!("own{tag}"), 10);
            let moved_on = [&redesign(tag, 7), &old[9..]].concat();
            project.land("Add the ledger", &[(&path, &old)]);
            project.open("Add balances", &[(&path, &[&old[..], &own].concat())]);
            project.land("Post in batches", &[(&path, &moved_on)]);
            let both = [moved_on, own].concat();
            if is_rebased {
                project.rebase(&[(&path, &both)])
            } else {
                project.merge_main(&[(&path, &both)])
            }
            .merge();
        }
        let user = project.synced();
        assert_eq!(
            (
                user.column("meaningful_lines"),
                user.column("rewritten_lines")
            ),
            (json!([10, 10]), json!([0, 0]))
        );
    }
}

#[test]
fn an_amend_or_a_squash_alone_gives_zero() {
    for mut project in Project::on_each_forge() {
        project
            .open("Amended", &[("src/a.py", &lines("a", 5))])
            .force_push(&[])
            .merge();
        project
            .open("Squashed", &[("src/b.py", &lines("b", 5))])
            .push(&[("src/c.py", &lines("c", 5))]);
        project.force_push(&[]).merge();
        let user = project.synced();
        assert_eq!(
            (
                user.column("meaningful_lines"),
                user.column("rewritten_lines")
            ),
            (json!([5, 5]), json!([0, 0]))
        );
    }
}

#[test]
fn the_way_of_merging_makes_no_difference() {
    for mut project in Project::on_each_forge() {
        let mut bases = Vec::new();
        for (style, tag) in [
            (Style::Squash, "a"),
            (Style::Merge, "b"),
            (Style::Rebase, "c"),
            (Style::FastForward, "d"),
        ] {
            let path = format!("src/{tag}.py");
            let first = lines(tag, 9);
            bases.push(project.main.clone());
            project
                .open("Add it", &[(&path, &first)])
                .push(&[(&path, &first[3..])])
                .merge_by(style);
        }
        let user = project.synced();
        assert_eq!(
            (user.column("rewritten_lines"), user.column("base_sha")),
            (json!([3, 3, 3, 3]), json!(bases))
        );
    }
}

#[test]
fn what_happens_in_a_draft_does_not_count() {
    for mut project in Project::on_each_forge() {
        let ready = redesign("a", 9);
        project
            .open_draft("Add payouts", &[("src/a.py", &lines("a", 20))])
            .request_changes();
        project
            .force_push(&[("src/a.py", &lines("b", 15))])
            .push(&[("src/a.py", &ready)])
            .set_draft(false);
        project.push(&[("src/a.py", &ready[2..])]).merge();
        let expected = json!({
            "revision_shas": project.heads[2..], "meaningful_lines": 9, "rewritten_lines": 2,
            "review_rounds": 0,
        });
        assert_has(&project.synced().records()[0], expected);
    }
}

#[test]
fn a_return_to_draft_does_not_move_the_first_revision() {
    for mut project in Project::on_each_forge() {
        project
            .open("Add it", &[("src/a.py", &lines("a", 6))])
            .set_draft(true)
            .request_changes();
        project
            .push(&[("src/a.py", &redesign("a", 9))])
            .set_draft(false)
            .merge();
        assert_has(
            &project.synced().records()[0],
            json!({ "meaningful_lines": 6, "rewritten_lines": 6, "review_rounds": 0 }),
        );
    }
}

#[test]
fn a_lost_first_revision_makes_a_change_unmeasurable() {
    for mut project in Project::on_each_forge() {
        project
            .open("Lost", &[("src/a.py", &lines("a", 6))])
            .request_changes()
            .force_push(&[])
            .merge();
        let lost = project.heads[0].clone();
        project
            .open("Whole", &[("src/b.py", &lines("b", 6))])
            .merge();
        project.prune();
        let user = project.user();
        user.says(&user.sync_line(), 0, "the forge no longer has 1 commit");
        let records = user.records();
        assert_has(
            &records[0],
            json!({ "status": "unmeasurable", "meaningful_lines": null, "review_rounds": null }),
        );
        assert!(records[0]["reason"].as_str().unwrap().contains(&lost));
        assert_eq!(records[1]["status"], "measured");
        user.says("audit --strict", 1, "1 change cannot be measured");
    }
}

#[test]
fn a_lost_last_revision_makes_a_change_unmeasurable() {
    let mut project = Project::on(Forge::Gitlab);
    project
        .open("Lost", &[("src/a.py", &lines("a", 6))])
        .edit(|pull| pull.head = "1".repeat(40))
        .merge();
    assert!(
        project.synced().records()[0]["reason"]
            .as_str()
            .unwrap()
            .starts_with("its last revision cannot be had")
    );
}

#[test]
fn a_lost_revision_in_between_leaves_only_the_side_figure_unknown() {
    for mut project in Project::on_each_forge() {
        let first = lines("a", 6);
        project
            .open("Add it", &[("src/a.py", &first)])
            .force_push(&[])
            .force_push(&[("src/a.py", &first[1..])])
            .merge();
        let kept = project.heads[0].clone();
        project.repo.git(&["tag", "kept", &kept]);
        project.prune();
        assert_has(
            &project.synced().records()[0],
            json!({ "rewritten_lines": 1, "added_later_and_dropped": null }),
        );
    }
}

#[test]
fn a_sync_in_time_keeps_what_the_forge_later_prunes() {
    for mut project in Project::on_each_forge() {
        let user = project
            .open("Add it", &[("src/a.py", &lines("a", 6))])
            .synced();
        assert_eq!(user.records().len(), 0);
        project
            .force_push(&[("src/a.py", &redesign("a", 3))])
            .merge();
        project.prune();
        project.sync(&user);
        assert_eq!(user.column("rewritten_lines"), json!([6]));
    }
}

#[test]
fn only_merged_changes_have_a_record() {
    for mut project in Project::on_each_forge() {
        project
            .open("Abandoned", &[("src/a.py", &lines("a", 6))])
            .edit(|pull| pull.is_abandoned = true);
        project.open("Open", &[("src/b.py", &lines("b", 6))]);
        project
            .open("Merged", &[("src/c.py", &lines("c", 6))])
            .merge();
        assert_eq!(project.synced().column("title"), json!(["Merged"]));
    }
}

#[test]
fn a_draft_becomes_reviewable_when_a_persons_review_is_requested() {
    for mut project in Project::on_each_forge() {
        let reviewed = lines("a", 20);
        project.open_draft("Add payouts", &[("src/a.py", &lines("sketch", 5))]);
        project
            .request_review(ROBOT)
            .push(&[("src/a.py", &reviewed)]);
        project.request_review(BOB).request_changes();
        project
            .push(&[("src/a.py", &redesign("a", 20))])
            .set_draft(false)
            .merge();
        let expected = json!({
            "first_review_sha": project.heads[1], "meaningful_lines": 20, "rewritten_lines": 20,
            "review_rounds": 1,
        });
        assert_has(&project.synced().records()[0], expected);
    }
}

#[test]
fn a_new_gitattributes_in_any_folder_makes_a_change_be_extracted_again() {
    let mut project = Project::on(Forge::Github);
    let files = [
        ("src/a.py", &*lines("a", 4)),
        ("api/client/b.py", &lines("b", 30)),
    ];
    project.open("Add the client", &files).merge();
    let user = project.synced();
    assert_eq!(user.column("meaningful_lines"), json!([34]));
    project.land(
        "Mark it",
        &[("api/.gitattributes", &text("client/* linguist-generated"))],
    );
    project.sync(&user);
    assert_eq!(user.column("meaningful_lines"), json!([4]));
}
