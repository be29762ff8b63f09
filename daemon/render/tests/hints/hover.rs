use flameline_analysis::Matching;

use super::project::{Project, functions};

#[test]
fn the_hover_leads_with_a_sentence_and_has_both_sides_but_no_path() {
    let project = Project::of(&[("a.py", &functions(&["e", "f"]))]).matching(Matching::Follow);
    let hints = project
        .compare("f (a.py:1) 10\nf (a.py:1);lib 10\nidle 80", "f (a.py:4) 50\nf (a.py:4);lib 50\nidle 100");
    let hover = hints.hover(&hints.all()[0]).replace("&emsp;", "");
    for expected in [
        "| self | 10 ms · 10.0% | 50 ms · 25.0% | +40 ms · +15.0 pp |",
        "| inclusive | 20 ms · 20.0% | 100 ms · 50.0% | +80 ms · +30.0 pp |",
    ] {
        assert!(hover.contains(expected), "{expected} is not in\n{hover}");
    }
    assert!(
        hover.starts_with("`f`: Its own work") && !hover.contains(".txt") && !hover.contains("a.py"),
        "{hover}"
    );
}

#[test]
fn a_hot_line_speaks_of_itself() {
    let hints = Project::of(&[("a.py", &functions(&["f"]))]).compare("", "f (a.py:2) 10\nf (a.py:3) 30");
    let first_lines: Vec<_> = hints.all().iter().map(|hint| hints.hover(hint)).collect();
    assert!(first_lines[0].starts_with("`f`: It takes 40 ms (100.0%)"), "{first_lines:?}");
    assert!(first_lines[2].starts_with("This line of `f` takes 30 ms (75.0%)."), "{first_lines:?}");
}

#[test]
fn a_mangled_name_is_found_and_shown_in_both_forms() {
    let hints = Project::of(&[("a.cpp", "namespace geo { int area(int side) { return 0; } }")])
        .compare("", "_ZN3geo4areaEi 5");
    let hover = hints.hover(&hints.all()[0]);
    assert!(
        hover.starts_with("`geo::area(int)`") && hover.contains("Recorded as `_ZN3geo4areaEi`."),
        "{hover}"
    );
}

#[test]
fn markup_in_a_name_stays_text() {
    let name = "`` [run](command:x) <img src=x>\u{1b}`";
    let hints = Project::of(&[("a.rb", "def f\nend\n")]).compare("", &format!("{name} (a.rb:1) 5"));
    let hover = hints.hover(&hints.all()[0]);
    assert!(hover.starts_with(r"``` `` [run](command:x) <img src=x>\u{1b}` ```: It takes"), "{hover}");
    assert_eq!(hover.matches("command:").count(), 1);
}
