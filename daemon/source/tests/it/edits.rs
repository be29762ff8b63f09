//! The source is edited while its hints are shown.

use flameline_source::{Edits, SourceFile, Spot};

/// Where each definition of `then` is in `now`: its line, with `*` if stale, or `-` if gone.
fn carry(path: &str, then: &str, now: &str) -> String {
    let (then, now) = (SourceFile::new(path.into(), then), SourceFile::new(path.into(), now));
    let edits = Edits::between(&then, &now);
    let carried = |id| match edits.carry(Spot::Definition(id)) {
        Some(carried) => {
            format!("{}{}", carried.name_range.start.line + 1, if carried.stale { "*" } else { "" })
        }
        None => "-".into(),
    };
    then.outline().unwrap().functions().map(carried).collect::<Vec<_>>().join(" ")
}

const TWO: &str = "def a():\n    return 1\ndef b():\n    return 2\n";

#[test]
fn moving_a_function_is_no_edit_of_it() {
    assert_eq!(carry("a.py", TWO, "import os\ndef b():\n    return 2\n\ndef a():\n    return 1\n"), "5 2");
    assert_eq!(carry("a.py", TWO, &TWO.replace('\n', "\r\n")), "1 3");
}

#[test]
fn an_edited_function_is_stale() {
    assert_eq!(carry("a.py", TWO, &TWO.replace('2', "3")), "1 3*");
}

#[test]
fn a_deleted_renamed_or_commented_function_is_gone() {
    assert_eq!(carry("a.py", TWO, "def b():\n    return 2\n"), "- 1");
    assert_eq!(carry("a.py", TWO, &TWO.replace("a()", "c()")), "- 3");
    assert_eq!(carry("a.js", "function a() {\n}\n", "/*\nfunction a() {\n}\n*/"), "-");
}

#[test]
fn a_method_does_not_pass_to_another_class() {
    let class = |name| format!("class {name}:\n    def run(self):\n        pass\n");
    assert_eq!(carry("a.py", &(class("A") + &class("B")), &class("B")), "- 2");
}

#[test]
fn overloads_go_by_their_parameters() {
    let then = "class A {\nvoid f(int a) { x(); }\nvoid f(long a) { x(); }\n}";
    assert_eq!(carry("A.java", then, "class A {\nvoid f(long a) { y(); }\n}"), "- 2*");
}

#[test]
fn callbacks_go_by_their_text_or_their_line() {
    let then = "f(() => 1);\ng(() => 2);\n";
    assert_eq!(carry("a.js", then, "h(() => 0);\nf(() => 1);\ng(() => 2);\n"), "2 3");
    assert_eq!(carry("a.js", then, "f(() => 1);\ng(() => 22);\n"), "1 2*");
    assert_eq!(carry("a.js", then, "g(() => 2);\n"), "- 1");
    assert_eq!(carry("a.js", then, "f(() => 1);\nh(x => y);\n"), "1 -");
}

#[test]
fn half_typed_code_keeps_the_hints_below_it() {
    let then = "function a() {\n  x();\n}\nfunction b() {\n  y();\n}\n";
    let carried = carry("a.js", then, &then.replace("x();", "if (x) { call([\n"));
    assert_eq!(carried.replace('*', ""), "1 5");
}

#[test]
fn a_line_without_an_outline_follows_the_diff() {
    let file = |text| SourceFile::new("a.rb".into(), text);
    let (then, now) = (file("def a\nend\ndef b\nend\n"), file("# note\ndef a\nend\ndef c\nend\n"));
    let line = |line| {
        Edits::between(&then, &now).carry(Spot::Line(line)).map(|carried| carried.name_range.start.line)
    };
    assert_eq!([line(0), line(2)], [Some(1), None]);
}
