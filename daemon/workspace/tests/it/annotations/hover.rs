use flameline_analysis::Matching;

use super::project::{Project, functions};

#[test]
fn the_hover_has_both_sides_the_pair_and_the_files() {
    let project = Project::of(&[("a.py", &functions(&["e", "f"]))]).matching(Matching::Follow);
    let hints = project
        .compare("f (a.py:1) 10\nf (a.py:1);lib 10\nidle 80", "f (a.py:4) 50\nf (a.py:4);lib 50\nidle 100");
    let hover = hints.annotations.hover(&hints.all()[0]).replace("&emsp;", "");
    for expected in [
        "| self | 10 ms · 10.0% | 50 ms · 25.0% | +40 ms · +15.0 pp |",
        "| inclusive | 20 ms · 20.0% | 100 ms · 50.0% | +80 ms · +30.0 pp |",
        "Paired by `follow` with `f` at `a.py:1`.",
        "Baseline `before.txt`, current `after.txt`.",
    ] {
        assert!(hover.contains(expected), "{expected} is not in\n{hover}");
    }
}

#[test]
fn a_mangled_name_is_found_and_shown_in_both_forms() {
    let hints = Project::of(&[("a.cpp", "namespace geo { int area(int side) { return 0; } }")])
        .compare("", "_ZN3geo4areaEi 5");
    let hover = hints.annotations.hover(&hints.all()[0]);
    assert!(
        hover.starts_with("`geo::area(int)`") && hover.contains("Recorded as `_ZN3geo4areaEi`."),
        "{hover}"
    );
}

#[test]
fn markup_in_a_name_stays_text() {
    let name = "`` [run](command:x) <img src=x>\u{1b}`";
    let hints = Project::of(&[("a.rb", "def f\nend\n")]).compare("", &format!("{name} (a.rb:1) 5"));
    let hover = hints.annotations.hover(&hints.all()[0]);
    assert_eq!(hover.lines().next(), Some(r"``` `` [run](command:x) <img src=x>\u{1b}` ```"));
    assert_eq!(hover.matches("command:").count(), 1);
}
