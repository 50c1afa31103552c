//! The rules, on small changes. A line starts with `-` or `+`, and `@` starts a place in a new file.

use super::*;
use crate::engine::diff::{Differ, Essence};

const STRICT: Thresholds = Thresholds {
    alike: LIGHT_EDIT,
    renames: 3,
    repeats: 3,
    lone_move: None,
    allows_additions: false,
};

/// A letter for the refactoring of each removed line, or a dot.
fn marks(patch: &str) -> String {
    let mut places = Places::default();
    for (place, file) in patch.split('@').zip(0..) {
        for line in place.lines().map(str::trim).filter(|line| !line.is_empty()) {
            let (sign, text) = line.split_at(1);
            let side = if sign == "-" {
                &mut places.old
            } else {
                &mut places.new
            };
            side.push(ChangedLine {
                file,
                number: side.len() as u32,
                text: text.as_bytes(),
                weight: Essence::of(text.as_bytes(), &mut Vec::new()).weight,
                partner: None,
            });
        }
        places.close_place();
    }
    let refactorings = Judgement::of(&places, STRICT).refactorings.into_iter();
    refactorings
        .map(|refactoring| match refactoring {
            Some(Refactoring::Substitution) => 'S',
            Some(Refactoring::Repeat) => 'D',
            Some(Refactoring::CallSite) => 'C',
            Some(Refactoring::Reflow) => 'R',
            Some(Refactoring::Move) => 'M',
            None => '.',
        })
        .collect()
}

/// The marks for `count` places that each make the same edit. `N` stands for a different name.
fn repeated(old: &str, new: &str, count: usize) -> String {
    let names = ('a'..='z')
        .take(count)
        .map(|letter| format!("the_{letter}"));
    let places: Vec<_> = names
        .map(|name| format!("-{old}\n+{new}").replace('N', &name))
        .collect();
    marks(&places.join("@"))
}

#[test]
fn a_name_changed_on_three_lines_is_a_rename() {
    assert_eq!(repeated("N = order.total", "N = basket.total", 3), "SSS");
    assert_eq!(repeated("N = order.total", "N = basket.total", 2), "..");
}

#[test]
fn a_word_is_renamed_inside_other_names_and_in_strings() {
    let patch = "
        -use(OrderView, 1)
        +use(BasketView, 1)
        @-x = max_order_size
        +x = max_basket_size
        @-log('no order')
        +log('no basket')";
    assert_eq!(marks(patch), "DDD");
    let definition = "@-class OrderView:\n+class BasketView:";
    assert_eq!(marks(&format!("{patch}{definition}")), "SSSS");
}

#[test]
fn a_fix_beside_a_rename_is_no_refactoring() {
    let patch = "
        -a = order.net
        -b = order.tax
        -c = min(order.fee, cap)
        -d = price * count
        +a = basket.net
        +b = basket.tax
        +c = max(basket.fee, cap)
        +d = price * weight";
    assert_eq!(marks(patch), "SS..");
}

#[test]
fn logic_and_values_are_never_refactored() {
    for (old, new) in [
        ("if N < limit {", "if N <= limit {"),
        ("if N.ready {", "if N.ready && open {"),
        ("N.retry(true)", "N.retry(false)"),
        ("N.wait(30)", "N.wait(60)"),
        ("N = sha1(text)", "N = sha256(text)"),
        ("N = size", "N = size + margin"),
    ] {
        assert_eq!(repeated(old, new, 12), ".".repeat(12), "{new}");
    }
}

#[test]
fn edits_of_strings_and_wrappers_need_more_repeats() {
    for (old, new) in [
        ("N = open('data/rules')", "N = open('data/skills')"),
        ("page += N.title", "page += escape(N.title)"),
    ] {
        assert_eq!(repeated(old, new, 8), ".".repeat(8), "{new}");
        assert_eq!(repeated(old, new, 9), "D".repeat(9), "{new}");
    }
}

#[test]
fn call_sites_follow_a_signature_whatever_they_pass() {
    assert_eq!(
        repeated("x = total(order)", "x = total(order, N)", 3),
        "CCC"
    );
    assert_eq!(
        repeated("x = total(N, order)", "x = total(order)", 3),
        "CCC"
    );
    assert_eq!(repeated("x = N(order)", "x = N(order, N)", 3), "...");
}

#[test]
fn an_import_follows_the_rest_of_a_change() {
    let import = "-from shop.orders import total\n+from shop.sums import total";
    assert_eq!(marks(import), ".");
    assert_eq!(marks(&format!("{import}@+def total(order):")), "C");
}

#[test]
fn copies_of_a_block_give_way_to_a_call() {
    let place = "-root = Path.cwd()\n-if not root.exists():\n-fail(root)\n+root = find_root()";
    assert_eq!(marks(&[place; 3].join("@")), "S".repeat(9));
    assert_eq!(marks(place), "...");
}

#[test]
fn a_block_moves_with_edits_but_a_rewritten_line_in_it_does_not() {
    let patch = "
        -net = self.net_amount(rounding)
        -tax = self.tax_amount(net, region)
        -send_reminder(customer)
        -due = self.due_amount(net, tax)
        @+net = order.net_amount(rounding)
        +tax = order.tax_amount(net, region)
        +queue.push(job)
        +due = order.due_amount(net, tax)";
    assert_eq!(marks(patch), "MM.M");
}

#[test]
fn a_line_that_is_merely_like_one_elsewhere_has_not_moved() {
    let patch = "
        -net_total_before_discounts = self.net_amount(rounding, currency, region)
        @+net_total_before_discounts = self.net_amount(rounding, currency, country)";
    assert_eq!(marks(patch), ".");
}

#[test]
fn an_edit_pushes_the_rest_of_a_comment_along() {
    let patch = "
        -# One two three four
        -# five six seven eight
        -# nine ten eleven.
        +# One and a half two three
        +# four five six seven
        +# eight nine ten eleven.";
    assert_eq!(marks(patch), ".RR");
}

#[test]
fn a_call_that_gains_an_argument_as_it_is_wrapped_is_no_reflow() {
    assert_eq!(
        marks("-send(to, 'hi', cc)\n+send(\n+to,\n+\"hi\",\n+cc,\n+)"),
        "R"
    );
    assert_eq!(
        marks("-send(to, 'hi', cc)\n+send(\n+to,\n+'hi',\n+cc,\n+bcc,\n+)"),
        "."
    );
}

#[test]
fn lines_have_a_sort_in_any_language() {
    for (line, sort) in [
        ("use std::fmt;", LineSort::Import),
        ("#include <stdio.h>", LineSort::Import),
        ("using (var file = Open(path));", LineSort::Code),
        ("-- totals by month", LineSort::Comment),
        ("#[derive(Clone)]", LineSort::Code),
        ("} else {", LineSort::Punctuation),
    ] {
        let weight = Essence::of(line.as_bytes(), &mut Vec::new()).weight;
        assert_eq!(LineSort::of(line.as_bytes(), weight), sort, "{line}");
    }
}

/// The old and the new line of each rewrap, as `0>1`.
fn rewrapped(old: &str, new: &str) -> String {
    let mut differ = Differ::default();
    let old = differ.text(format!("{old}\n").into_bytes().into(), None);
    let new = differ.text(format!("{new}\n").into_bytes().into(), None);
    let found = rewraps(&old, &new, &differ.anchored(&old, &new));
    let links = found
        .iter()
        .map(|link| format!("{}>{}", link.from, link.to));
    links.collect::<Vec<_>>().join(" ")
}

#[test]
fn what_comes_with_a_line_break_is_forgiven() {
    for (old, new, links) in [
        ("f(a, b)", "f(\n  a,\n  b,\n)", "0>0 0>1 0>2 0>3"),
        ("f(\n  a,\n  b,\n)", "f(a, b)", "0>0 1>0 2>0 3>0"),
        ("one two\nthree four", "one\ntwo three four", "0>0 1>1"),
        ("/// one two", "/// one\n/// two", "0>0 0>1"),
        ("/* one two */", "/* one\n * two */", "0>0 0>1"),
        ("> one two", "> one\n> two", "0>0 0>1"),
        ("x = a * b", "x = a\n  * b", "0>0 0>1"),
        ("cc -o a b", "cc -o a \\\n  b", "0>0 0>1"),
        ("[\n  1\n]", "[\n  1,\n  2\n]", "1>1"),
        ("edited\nf(a)", "changed\nf(\na)", "1>1 1>2"),
    ] {
        assert_eq!(rewrapped(old, new), links, "{new}");
    }
}

#[test]
fn a_bracket_that_the_diff_keeps_hides_no_rewrap() {
    let links = rewrapped("f(a, b)\ng(\n  c,\n)", "f(\n  a, b,\n)\ng(c)");
    assert_eq!(links, "0>0 0>1 1>3 2>3");
}

#[test]
fn a_change_of_meaning_is_no_rewrap() {
    for (old, new) in [
        ("run()", "# run()"),
        ("// note\nrun()", "// note run()"),
        ("# one two", "# one\ntwo"),
        ("'a'\n'b',", "'a',\n'b',"),
        ("x = f((a))", "x = f((a,))"),
        ("cc -o a\n  b", "cc -o a \\\n  b"),
        ("f(a, b)", "f(\n  b,\n  a,\n)"),
    ] {
        assert_eq!(rewrapped(old, new), "", "{new}");
    }
}
