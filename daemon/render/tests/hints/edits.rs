use flameline_blame::hints::{Jump, Kind};
use flameline_source::Position;

use super::project::{Hints, Project, functions};

const PROFILE: &str = "f (a.py:2) 25\ng (a.py:6) 75";

fn start() -> (Project, Hints) {
    let project = Project::of(&[("a.py", &functions(&["f", "g"]))]);
    let hints = project.compare("", PROFILE);
    (project, hints)
}

#[test]
fn hints_follow_typing_and_return_when_it_is_discarded() {
    let (project, hints) = start();
    let (path, saved) = (project.root.join("a.py"), hints.text());
    project
        .sources
        .set_buffer(&path, &format!("import os\n{}", functions(&["f", "g"]).replacen("two", "three", 1)));
    assert_eq!(hints.text(), ["2 Hot stale · 25.0% · 25 ms", "5 Hot 75.0% · 75 ms", "7 Hot ▪ 75.0% · 75 ms"]);
    project.sources.close_buffer(&path);
    assert_eq!(hints.text(), saved);
}

#[test]
fn hints_follow_a_branch_switch_and_back() {
    let (project, hints) = start();
    let saved = hints.text();
    project.write("a.py", &functions(&["g", "h"]));
    assert_eq!(hints.text(), ["1 Hot 75.0% · 75 ms", "3 Hot ▪ 75.0% · 75 ms"]);
    std::fs::remove_file(project.root.join("a.py")).unwrap();
    assert_eq!(hints.text(), [""; 0]);
    project.write("a.py", &functions(&["f", "g"]));
    assert_eq!(hints.text(), saved);
}

#[test]
fn lines_typed_into_a_function_before_it_was_first_read_take_no_other_lines_costs() {
    let body = "    for row in rows:\n        total += weigh(row)\n    return total\n";
    let heat = |typed: &str| {
        let project = Project::of(&[("a.py", &format!("def f(rows):\n    total = 0\n{typed}{body}"))]);
        let hints = project.compare("", "f (a.py:4) 90\nf (a.py:3) 10");
        hints
            .all()
            .iter()
            .filter(|hint| hint.kind() == Kind::Line)
            .map(|it| it.position.line + 1)
            .collect::<Vec<_>>()
    };
    assert_eq!(heat(""), [3, 4]);
    for typed in [
        "    a = 1\n    b = 2\n    c = 3\n    d = 4\n",
        "    # Why.\n    # And how.\n",
        "    log(rows)\n    log(total)\n",
    ] {
        assert_eq!(heat(typed), [0; 0], "{typed}");
    }
}

#[test]
fn a_file_edited_before_it_was_first_read_keeps_its_hints_but_no_heat() {
    let hints = Project::of(&[("a.py", &functions(&["e", "f", "g"]))]).compare("", PROFILE);
    assert_eq!(hints.text(), ["4 Hot 25.0% · 25 ms", "7 Hot 75.0% · 75 ms"]);
}

#[test]
fn jumps_and_positions_follow_edits() {
    let (project, hints) = start();
    let path = project.root.join("a.py");
    project.sources.set_buffer(&path, &functions(&["e", "f", "g"]));
    let Jump::Found { path: target, range } = hints.jump(hints.row("g")) else { panic!() };
    assert_eq!((&target, range.start, range.end.character), (&path, Position { line: 6, character: 4 }, 5));

    let at = |line, character| hints.at(&path, Position { line, character }).map(|hint| hints.name(&hint));
    assert_eq!([at(6, 4), at(6, 0), at(7, 4), at(0, 4)], [Some("g"), None, None, None]);
    assert_eq!(hints.name(&hints.enclosing(&path, Position { line: 4, character: 0 }).unwrap()), "f");
}

#[test]
fn an_ambiguous_file_is_a_question_and_has_no_hints() {
    let text = functions(&["f"]);
    let project = Project::of(&[("x/pkg/a.py", &text), ("y/pkg/a.py", &text)]);
    let hints = project.compare("", "f (/app/pkg/a.py:2);g (/app/lost.py:1) 5");
    assert_eq!(hints.text(), [""; 0]);
    let candidates = vec![project.root.join("x/pkg/a.py"), project.root.join("y/pkg/a.py")];
    assert_eq!(hints.questions()[0].candidates, candidates);
    assert_eq!(hints.jump(hints.row("f")), Jump::Ambiguous { recorded: "/app/pkg/a.py".into(), candidates });
    let Jump::NotFound { recorded, tried } = hints.jump(hints.row("g")) else { panic!() };
    assert_eq!(
        (recorded.as_deref(), tried[0].as_str()),
        (Some("/app/lost.py"), "a workspace file that ends like /app/lost.py")
    );
}

#[test]
fn a_function_that_was_removed_or_renamed_is_said_to_be_gone() {
    let project = Project::of(&[("a.py", &functions(&["f", "g"]))]);
    let hints = project.compare("removed (a.py:2) 5\nf (a.py:5) 25", PROFILE);
    let gone = Jump::Gone { path: project.root.join("a.py") };
    assert_eq!(hints.jump(hints.row("removed")), gone);
    project.write("a.py", &functions(&["f", "renamed"]));
    assert_eq!(hints.jump(hints.row("g")), gone);
}
