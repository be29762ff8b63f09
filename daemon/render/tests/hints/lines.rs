//! Profiles that give executing lines, and functions that moved.

use flameline_analysis::Matching;

use super::project::{Project, functions};

const CLASSES: &str =
    "class A:\n    def run(self):\n        a()\n        b()\nclass B:\n    def run(self):\n        c()\n";

#[test]
fn a_definitions_lines_give_one_hint_and_their_own_heat() {
    for matching in [Matching::Exact, Matching::NameFile, Matching::Follow] {
        let project = Project::of(&[("a.py", &functions(&["f"]))]).matching(matching);
        let hints = project.compare("", "f (a.py:2) 5\nf (a.py:2);f (a.py:3) 5\nidle 10");
        assert_eq!(
            hints.text(),
            ["1 Hot 50.0% · 10 ms", "2 Hot ▪ 25.0% · 5 ms", "3 Hot ▪ 25.0% · 5 ms"],
            "{matching}"
        );
    }
}

#[test]
fn lines_sampled_on_one_side_only_still_count_in_the_delta() {
    let project = Project::of(&[("a.py", "def f():\n    a()\n    b()\n    c()\n")]);
    let hints =
        project.compare("f (a.py:2) 10\nf (a.py:3) 10\nidle 80", "f (a.py:2) 10\nf (a.py:4) 50\nidle 40");
    assert_eq!(hints.text()[0], "1 More ▲ 3× slower · +40 ms · +40.0 pp");
}

#[test]
fn a_line_weighs_the_libraries_that_it_calls_but_not_the_workspaces_functions() {
    let project = Project::of(&[("a.py", &functions(&["f", "g"]))]);
    let hints = project.compare("", "f (a.py:2);loads (json.py:9) 30\nf (a.py:3);g (a.py:4) 70");
    assert_eq!(hints.text(), ["1 Hot 100.0% · 100 ms", "2 Hot ▪ 30.0% · 30 ms", "4 Hot 70.0% · 70 ms"]);
}

#[test]
fn a_script_without_functions_gets_heat_alone() {
    let hints = Project::of(&[("a.py", "import re\nslow()\n")]).compare("", "<module> (a.py:2) 8");
    assert_eq!(hints.text(), ["2 Hot ▪ 100.0% · 8 ms"]);
}

#[test]
fn a_moved_function_says_so_only_under_exact() {
    let project = || Project::of(&[("a.py", &functions(&["new", "f"]))]);
    let (before, after) = ("f (a.py:1) 10\nidle 90", "f (a.py:4) 30\nidle 70");
    assert_eq!(
        project().matching(Matching::Exact).compare(before, after).text(),
        ["4 Quiet moved · 30.0% · 30 ms"]
    );
    assert_eq!(project().compare(before, after).text(), ["4 More ▲ 3× slower · +20 ms · +20.0 pp"]);
}

#[test]
fn a_removed_functions_old_line_is_not_its_successors() {
    let hints =
        Project::of(&[("a.py", &functions(&["other"]))]).compare("gone (a.py:2) 10\nidle 90", "idle 90");
    assert_eq!(hints.text(), [""; 0]);
}

#[test]
fn merged_locations_give_each_definition_its_share_and_no_delta() {
    let profile = |b| format!("run (a.py:3) 10\nrun (a.py:4) 10\nrun (a.py:7) {b}\nidle {}", 80 - b);
    for (matching, second) in
        [(Matching::NameFile, "6 Quiet 30.0% · 30 ms"), (Matching::Follow, "6 More ▲ +20 ms")]
    {
        let mut hints =
            Project::of(&[("a.py", CLASSES)]).matching(matching).compare(&profile(10), &profile(30)).text();
        hints.retain(|hint| !hint.contains('▪'));
        assert_eq!(
            hints,
            ["2 Quiet 20.0% · 20 ms · merged locations", &format!("{second} · merged locations")],
            "{matching}"
        );
    }
}

#[test]
fn another_language_has_its_hint_at_the_lowest_line() {
    let project = Project::of(&[("a.rb", "def f\n  one\n  two\nend\n")]).matching(Matching::Follow);
    assert_eq!(
        project.compare("", "f - a.rb:2 1\nf - a.rb:3 3").text(),
        ["2 Hot 100.0% · 4 ms", "3 Hot ▪ 75.0% · 3 ms"]
    );
}
