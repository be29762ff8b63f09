//! Files that are too light for a hint, and so are parsed only when asked for.

use flameline_source::Position;
use flameline_workspace::annotations::Jump;

use super::project::{Project, functions};

const NAME_OF_SECOND: Position = Position { line: 3, character: 5 };

fn project() -> Project {
    Project::of(&[
        ("main.py", &functions(&["main"])),
        ("a.py", &functions(&["other", "rare"])),
        ("b.py", &functions(&["other", "seldom"])),
    ])
}

const PROFILE: &str =
    "main (main.py:2) 9990\nmain (main.py:2);rare (a.py:5) 4\nmain (main.py:2);seldom (b.py:5) 6\n";

#[test]
fn a_light_function_has_a_hover_a_jump_and_a_listing() {
    let project = project();
    let hints = project.compare("", PROFILE);
    assert_eq!(hints.annotations.files().len(), 3);
    for (file, name, weight) in [("a.py", "rare", 4.0), ("b.py", "seldom", 6.0), ("a.py", "rare", 4.0)] {
        let (path, row) = (project.root.join(file), hints.row(name));
        assert_eq!(hints.annotations.in_file(&path), []);
        let function = hints.annotations.at(&path, NAME_OF_SECOND).unwrap();
        assert_eq!((&*function.name, function.current), (name, weight));
        assert!(hints.annotations.hover(&function).starts_with(&format!("`{name}`: It takes {weight} ms")));
        assert_eq!(hints.annotations.jump(row), Jump::Found { path, range: function.name_range });
        assert_eq!(hints.annotations.listing(row).unwrap().line, 4);
        assert!(hints.annotations.in_workspace(row));
    }
}

#[test]
fn its_weight_is_not_its_callers_own() {
    let hints = project().compare("", PROFILE);
    let line = hints.annotations.hottest_line(hints.row("main")).unwrap();
    assert_eq!(line.current, 9990.0);
    let mut own: Vec<f64> = hints.annotations.own_weights().into_iter().map(|(_, weight)| weight).collect();
    own.sort_by(f64::total_cmp);
    assert_eq!(own, [4.0, 6.0, 9990.0]);
}

#[test]
fn an_edit_before_it_is_parsed_makes_it_stale() {
    let project = project();
    let hints = project.compare("", PROFILE);
    hints.annotations.note_light_files();
    project.write("a.py", &functions(&["other", "rare"]).replace("two()", "three()"));
    assert!(hints.annotations.at(&project.root.join("a.py"), NAME_OF_SECOND).unwrap().stale);
}

#[test]
fn light_lines_that_add_up_to_a_hint_get_it() {
    let project = project().matching(flameline_analysis::Matching::Exact);
    let hints = project.compare("", "main (main.py:2) 9940\nrare (a.py:5) 30\nrare (a.py:6) 30\n");
    assert_eq!(hints.annotations.in_file(&project.root.join("a.py"))[0].label, "0.6% · 60 ms");
}

#[test]
fn a_light_function_that_moved_a_tenth_of_a_point_has_a_hint() {
    let project = project();
    let hints = project
        .compare("main (main.py:2) 9990\nrare (a.py:5) 10\n", "main (main.py:2) 9980\nrare (a.py:5) 20\n");
    let labels = hints.annotations.in_file(&project.root.join("a.py"));
    assert!(labels[0].label.contains("+0.1 pp"), "{labels:?}");
}
