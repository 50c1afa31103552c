//! Which lines count as rewritten.

use serde_json::{Value, json};
use testkit::{lines, overwrite};

use crate::support::project::Files;
use crate::support::{Forge, Project, assert_has, redesign, text};

const INVOICE: &str = "\
def invoice(order, customer):
    total = sum(item.price * item.quantity for item in order.items)
    total -= rebate
    total += shipping
    if customer.has_card and total > order.threshold:
        order.trail.append((\"discounted\", customer.account, \
        order.discount(customer.years), order.currency))
    return total";

/// The record of a change whose first revision has `first`, and whose last has `then` laid over it.
fn revised(first: Files<'_>, then: Files<'_>) -> Value {
    let mut project = Project::on(Forge::Gitlab);
    project.open("Add it", first).push(then).merge();
    project.synced().records().remove(0)
}

fn rewritten(first: &str, then: &str) -> Value {
    revised(&[("src/a.py", &text(first))], &[("src/a.py", &text(then))])["rewritten_lines"].clone()
}

#[test]
fn removed_and_replaced_lines_count_and_blank_ones_do_not() {
    let first = [lines("queue", 20), text("\n  \n"), lines("tail", 10)].concat();
    let last = [&first[..2], &redesign("queue", 5), &first[14..]].concat();
    let record = revised(&[("src/queue.py", &first)], &[("src/queue.py", &last)]);
    assert_has(
        &record,
        json!({
            "meaningful_lines": 30, "rewritten_lines": 12, "removed_lines": 7, "doubtful_lines": 0,
        }),
    );
}

#[test]
fn a_dropped_file_is_removed_lines() {
    let record = revised(
        &[("src/a.py", &lines("a", 4)), ("src/b.py", &lines("b", 6))],
        &[("src/b.py", &[])],
    );
    assert_has(
        &record,
        json!({ "meaningful_lines": 10, "rewritten_lines": 6, "removed_lines": 6 }),
    );
}

#[test]
fn sixty_percent_of_the_tokens_keep_a_line_and_forty_make_it_doubtful() {
    let first = text("a1 a2 a3 a4 a5\nkept\nb1 b2 b3 b4 b5\nkept too\nc1 c2 c3 c4 c5");
    let last = text("a1 a2 a3 x y\nkept\nb1 b2 p q r\nkept too\nc1 s t u v");
    let record = revised(&[("src/a.py", &first)], &[("src/a.py", &last)]);
    assert_has(
        &record,
        json!({ "meaningful_lines": 5, "rewritten_lines": 2, "doubtful_lines": 1 }),
    );
}

#[test]
fn tests_added_later_do_not_count() {
    let record = revised(
        &[("src/a.py", &lines("a", 14))],
        &[("tests/test_a.py", &lines("t", 20))],
    );
    assert_has(
        &record,
        json!({ "meaningful_lines": 14, "rewritten_lines": 0, "added_later_and_dropped": 0 }),
    );
}

#[test]
fn renamed_variables_do_not_count() {
    assert_eq!(
        rewritten(INVOICE, &INVOICE.replace("total", "amount_due")),
        0
    );
    let short = "left = right\nright += left\nprint(left, right)\nreturn left";
    assert_eq!(
        rewritten(
            short,
            &short.replace("left", "low").replace("right", "high")
        ),
        0
    );
}

#[test]
fn a_rename_hides_no_rewrite_beside_it() {
    let last = INVOICE
        .replace("total", "due")
        .replace("due -= rebate", "raise NotImplementedError()");
    assert_eq!(rewritten(INVOICE, &last), 1);
}

#[test]
fn names_that_change_inconsistently_are_no_rename() {
    assert_eq!(
        rewritten(
            "send(mail)\nsend(mail)\nsend(mail)",
            "drop(table)\nwipe(disk)\nhalt(server)"
        ),
        3
    );
}

#[test]
fn formatting_does_not_count() {
    let wrapped = INVOICE
        .replace(
            "append((\"discounted\", customer.account, ",
            "append(\n(\n'discounted',\ncustomer.account,\n",
        )
        .replace("years), order.currency))", "years),\norder.currency,\n)\n)")
        .replace("    ", "\t");
    assert_eq!(rewritten(INVOICE, &wrapped), 0);
    assert_eq!(rewritten(&wrapped, INVOICE), 0);
}

#[test]
fn moved_code_does_not_count() {
    let stays = lines("stays", 11);
    let goes = lines("goes", 8);
    let mut moved: Vec<_> = goes.iter().map(|line| format!("    {line}")).collect();
    moved[3] += " or fallback";
    let first = [stays.clone(), goes.clone()].concat();
    let record = revised(
        &[("src/a.py", &first)],
        &[("src/a.py", &stays), ("src/b.py", &moved)],
    );
    assert_has(
        &record,
        json!({ "meaningful_lines": 19, "rewritten_lines": 0 }),
    );
    assert_eq!(
        revised(
            &[("src/a.py", &first)],
            &[("src/a.py", &[goes, stays].concat())]
        )["rewritten_lines"],
        0
    );
}

#[test]
fn a_renamed_file_keeps_its_lines() {
    let first = lines("a", 12);
    let last = overwrite(&first, 3, &redesign("a", 2));
    assert_eq!(
        revised(
            &[("src/a.py", &first)],
            &[("src/a.py", &[]), ("lib/b.py", &last)]
        )["rewritten_lines"],
        2
    );
}

#[test]
fn lockfiles_generated_files_and_mechanical_migrations_are_excluded() {
    let with_header = |header: &str, tag: &str| [text(header), lines(tag, 5)].concat();
    let version = |tag: &str| {
        [
            ("Cargo.lock", lines(&format!("lock{tag}"), 5)),
            (
                "app/migrations/0002_auto.py",
                with_header("# Generated by Django 5.1", &format!("auto{tag}")),
            ),
            ("db/schema.rb", lines(&format!("schema{tag}"), 5)),
            (
                "src/api.go",
                with_header(
                    "// Code generated by protoc. DO NOT EDIT.",
                    &format!("api{tag}"),
                ),
            ),
            ("db/migrate/001_by_hand.rb", lines("hand", 3)),
        ]
    };
    let versions = [version("a"), version("b")];
    let [first, last] = versions
        .each_ref()
        .map(|files| files.each_ref().map(|(path, lines)| (*path, &lines[..])));
    let excluded = [
        "Cargo.lock",
        "app/migrations/0002_auto.py",
        "db/schema.rb",
        "src/api.go",
    ];
    assert_has(
        &revised(&first, &last),
        json!({ "meaningful_lines": 3, "rewritten_lines": 0, "excluded_paths": excluded }),
    );
}

#[test]
fn a_change_with_no_meaningful_line_has_no_counts() {
    let record = revised(
        &[("Cargo.lock", &lines("a", 5))],
        &[("Cargo.lock", &lines("b", 5))],
    );
    assert_has(
        &record,
        json!({
            "status": "no-lines", "meaningful_lines": null, "rewritten_lines": null,
            "review_rounds": null,
        }),
    );
}

#[test]
fn only_the_first_revisions_own_lines_enter_the_share() {
    let mut project = Project::on(Forge::Gitlab);
    let old = lines("old", 10);
    let own = lines("own", 6);
    project.land("Add the ledger", &[("src/a.py", &old)]);
    project.open("Add balances", &[("src/a.py", &[&old[..], &own].concat())]);
    project.push(&[("src/a.py", &[&old[..], &own, &lines("later", 7)].concat())]);
    project
        .push(&[("src/a.py", &[&old[4..], &own, &lines("later", 2)].concat())])
        .merge();
    let expected =
        json!({ "meaningful_lines": 6, "rewritten_lines": 0, "added_later_and_dropped": 5 });
    assert_has(&project.synced().records()[0], expected);
}

#[test]
fn an_edit_that_is_taken_back_is_removed_however_small_it_was() {
    let mut project = Project::on(Forge::Github);
    let before = text("retries = connect(host, port, timeout=30, verify=True)");
    let edited = text("retries = connect(host, port, timeout=30, verify=False)");
    project.land("Connect", &[("src/a.py", &before)]);
    project.open("Skip the check", &[("src/a.py", &edited)]);
    project
        .push(&[("src/a.py", &before), ("src/b.py", &lines("b", 2))])
        .merge();
    let expected = json!({ "meaningful_lines": 1, "rewritten_lines": 1, "removed_lines": 1 });
    assert_has(&project.synced().records()[0], expected);
}

#[test]
fn another_config_takes_effect_without_the_forge() {
    let mut project = Project::on(Forge::Github);
    project
        .open(
            "Add it",
            &[
                ("src/a.py", &lines("a", 4)),
                ("db/migrate/1.rb", &lines("b", 6)),
            ],
        )
        .merge();
    let user = project.synced();
    drop(project);
    let extraction = || user.json("packet 1")["extraction"].clone();
    let first = extraction();
    user.write(
        ".git-rework.toml",
        "window = 7 # days\n[audit]\nnit_words = ['meh']",
    );
    assert_eq!(
        (user.column("meaningful_lines"), extraction()),
        (json!([10]), first)
    );
    user.write(".git-rework.toml", "[audit]\nmigrations = ['db/migrate/']");
    assert_eq!(user.column("meaningful_lines"), json!([4]));
}
