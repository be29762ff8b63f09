//! Files that are too light for a hint, and so are parsed only when asked for.

use flameline_blame::hints::Jump;
use flameline_source::Position;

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
    assert_eq!(hints.files().len(), 3);
    for (file, name, weight) in [("a.py", "rare", 4.0), ("b.py", "seldom", 6.0), ("a.py", "rare", 4.0)] {
        let (path, row) = (project.root.join(file), hints.row(name));
        assert!(hints.in_file(&path).is_empty());
        let function = hints.at(&path, NAME_OF_SECOND).unwrap();
        assert_eq!((hints.name(&function), function.weights().1), (name, weight));
        assert!(hints.hover(&function).starts_with(&format!("`{name}`: It takes {weight} ms")));
        assert_eq!(hints.jump(row), Jump::Found { path, range: function.name_range });
        assert_eq!(hints.listing(row).unwrap().name_line, 3);
        assert!(hints.in_workspace(row));
    }
}

#[test]
fn its_weight_is_not_its_callers_own() {
    let hints = project().compare("", PROFILE);
    let line = hints.hottest_line(hints.row("main")).unwrap();
    assert_eq!(line.weights().1, 9990.0);
    let mut own: Vec<f64> = hints.own_weights().into_iter().map(|(_, weight)| weight).collect();
    own.sort_by(f64::total_cmp);
    assert_eq!(own, [4.0, 6.0, 9990.0]);
}

#[test]
fn an_edit_before_it_is_parsed_makes_it_stale() {
    let project = project();
    let hints = project.compare("", PROFILE);
    hints.note_light_files();
    project.write("a.py", &functions(&["other", "rare"]).replace("two()", "three()"));
    assert!(hints.at(&project.root.join("a.py"), NAME_OF_SECOND).unwrap().stale);
}

#[test]
fn light_lines_that_add_up_to_a_hint_get_it() {
    let project = project().matching(flameline_analysis::Matching::Exact);
    let hints = project.compare("", "main (main.py:2) 9940\nrare (a.py:5) 30\nrare (a.py:6) 30\n");
    assert_eq!(hints.label(&hints.in_file(&project.root.join("a.py"))[0]), "0.6% · 60 ms");
}

#[test]
fn a_light_function_that_moved_a_tenth_of_a_point_has_a_hint() {
    let project = project();
    let hints = project
        .compare("main (main.py:2) 9990\nrare (a.py:5) 10\n", "main (main.py:2) 9980\nrare (a.py:5) 20\n");
    let label = hints.label(&hints.in_file(&project.root.join("a.py"))[0]);
    assert!(label.contains("+0.1 pp"), "{label}");
}
