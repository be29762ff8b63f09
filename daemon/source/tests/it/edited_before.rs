//! The source was edited after the recording, and before it was first read.

use flameline_source::Recorded;

use crate::checkout::{Checkout, defined, executing, v8};

const SHIPPING: &str = "\
function first() {}
class Ground {
  cost() {}
}
class Air {
  cost() {}
}
function order() {
  lines.map((a) => a);
  lines.map((b) => b);
}
function last() {}
";

fn place_shipping(text: &str) -> Vec<String> {
    let at = |name, line, col| v8(name, "a.js", line, col);
    let functions = [
        at("first", 1, 15),
        at("cost", 3, 7),
        at("cost", 6, 7),
        at("order", 8, 15),
        at("", 10, 13),
        at("last", 12, 14),
    ];
    Checkout::of(&[("a.js", text)]).place(&functions).iter().map(|place| place.replace("a.js:", "")).collect()
}

#[test]
fn unedited() {
    assert_eq!(place_shipping(SHIPPING), ["1", "3", "6", "8", "10", "12"]);
}

#[test]
fn a_shift_that_puts_one_same_name_on_the_others_line() {
    assert_eq!(place_shipping(&format!("\n\n\n{SHIPPING}")), ["4", "6", "9", "11", "13", "15"]);
    assert_eq!(place_shipping(&format!("\n{SHIPPING}")), ["2", "4", "7", "9", "11", "13"]);
}

#[test]
fn same_named_keep_their_order_when_lines_come_between() {
    assert_eq!(
        place_shipping(&SHIPPING.replace("class Air", "\n\nclass Air")),
        ["1", "3", "8", "10", "12", "14"]
    );
}

#[test]
fn when_one_same_name_is_deleted_the_other_is_not_guessed() {
    assert_eq!(
        place_shipping(&SHIPPING.replace("class Ground {\n  cost() {}\n}\n", "")),
        ["1", "?", "?", "5", "7", "9"]
    );
}

#[test]
fn a_new_callback_on_the_recorded_line_is_not_the_old_one() {
    assert_eq!(
        place_shipping(&SHIPPING.replace("  lines.map((b)", "  other.map((c) => c);\n  lines.map((b)"))[4],
        "?"
    );
}

#[test]
fn a_function_that_took_anothers_line_does_not_take_its_hint() {
    assert_eq!(place_shipping(&SHIPPING.replace("first", "other"))[0], "?");
}

#[test]
fn executing_lines_find_their_definition() {
    let text = "class A:\n    def run(self):\n        a()\n        b()\nclass B:\n    def run(self):\n        c(lambda: 1)\n";
    let at = |name, line| executing(name, "a.py", line);
    let functions = [
        at("run", 3),
        at("run", 4),
        at("run", 7),
        at("B.run.<locals>.<lambda>", 7),
        at("<module>", 1),
        at("<listcomp>", 3),
    ];
    assert_eq!(
        Checkout::of(&[("a.py", text)]).place(&functions),
        ["a.py:2", "a.py:2", "a.py:6", "a.py:7", "a.py:top", "a.py:?"]
    );

    let shifted = Checkout::of(&[("a.py", &format!("\n\n\n\n{text}"))]);
    assert_eq!(shifted.place(&[at("A.run", 3), at("B.run", 7)]), ["a.py:6", "a.py:10"]);
    assert_eq!(shifted.place(&[at("run", 3), at("run", 4)]), ["a.py:?", "a.py:?"]);
}

#[test]
fn a_decorated_function_is_recorded_at_its_decorator() {
    let text = "class A:\n    @property\n    def x(self): pass\n    @x.setter\n    def x(self, v): pass\n";
    assert_eq!(
        Checkout::of(&[("a.py", text)]).place(&[defined("x", "a.py", 4), defined("x", "a.py", 2)]),
        ["a.py:5", "a.py:3"]
    );
}

#[test]
fn columns_tell_callbacks_on_one_line_apart() {
    let checkout = Checkout::of(&[("a.js", "f('é', (a) => 1, function () {});")]);
    let column = |function: Recorded| match &checkout.places(&[function])[0] {
        flameline_source::Place::Workspace(found) => match found.spot {
            flameline_source::Spot::Definition(id) => Some(found.file.name_range(id).start.character),
            _ => None,
        },
        _ => None,
    };
    assert_eq!(
        [v8("", "a.js", 1, 8), v8("", "a.js", 1, 27), defined("", "a.js", 1)].map(column),
        [Some(7), Some(17), None]
    );
}

/// For each function: whether its lines hold, and whether it was surely edited.
fn fit(name: &str, text: &str, functions: &[Recorded]) -> Vec<(bool, bool)> {
    let fit = |place| match place {
        flameline_source::Place::Workspace(found) => (found.lines_agree, found.was_edited),
        _ => panic!("not found"),
    };
    Checkout::of(&[(name, text)]).places(functions).into_iter().map(fit).collect()
}

#[test]
fn a_function_that_starts_in_place_loses_its_lines_when_the_next_has_moved() {
    let text = "function a() {\n  x();\n}\nfunction b() {\n  y();\n}\n\nfunction c() {\n}\n";
    let functions = [v8("a", "a.js", 1, 11), v8("b", "a.js", 4, 11), v8("c", "a.js", 8, 11)];
    let after = |old, new| fit("a.js", &text.replace(old, new), &functions);
    assert_eq!(after("y", "y"), [(true, false); 3]);
    assert_eq!(after("y();", "y();\n1;\n2;\n3;\n4;"), [(true, false), (false, true), (false, false)]);
    assert_eq!(after("  y();\n", ""), [(true, false), (false, false), (false, false)]);
}

#[test]
fn a_callback_that_moved_shows_that_its_function_was_edited() {
    let functions = [v8("a", "a.js", 1, 11), v8("", "a.js", 2, 5)];
    assert_eq!(fit("a.js", "function a() {\n  1;\n  x(() => 1);\n}\n", &functions)[0], (false, true));
}

#[test]
fn without_an_outline_the_name_must_be_at_the_recorded_line() {
    let work = [defined("work", "a.rb", 1)];
    assert_eq!(fit("a.rb", "def work\nend\n", &work), [(true, false)]);
    assert_eq!(fit("a.rb", "# New.\ndef work\nend\n", &work), [(false, false)]);
}
