use flameline_analysis::{Basis, Metric};
use flameline_blame::hints::Tone;

use super::project::{Project, functions};

fn project(names: &[&str]) -> Project {
    Project::of(&[("app.py", &functions(names))])
}

const BEFORE: &str = "main;load;parse;json.loads 200\nmain;draw 600\nmain;old 200";
const AFTER: &str = "main;load;parse;json.loads 900\nmain;draw 600\nmain;new 500";
const NAMES: [&str; 6] = ["main", "load", "parse", "draw", "old", "new"];

#[test]
fn the_culprit_is_highlighted_even_when_a_library_spends_the_time() {
    assert_eq!(
        project(&NAMES).compare(BEFORE, AFTER).text(),
        [
            "1 Quiet ~ 0.0 pp · 100.0% · via json.loads",
            "4 Quiet ~ +25.0 pp · 45.0% · via json.loads",
            "7 More ▲ 4.5× slower · +700 ms · +25.0 pp · in json.loads",
            "10 Quiet ~ -30.0 pp · 30.0%",
            "13 Quiet ~ no longer observed · 0.0%",
            "16 More ▲ +300 ms · newly observed",
        ]
    );
}

#[test]
fn the_arrow_follows_the_function_and_the_absolute_metric_adds_its_delta_to_the_rest() {
    let mut project = project(&["f", "g", "h"]);
    project.settings.choices.metric = Some(Metric::Absolute);
    assert_eq!(
        project.compare("f 100\ng 300\nh 100", "f 60\ng 40\nh 100").text(),
        [
            "1 Less ▼ 40% faster · -40 ms · +10.0 pp",
            "4 Less ▼ 7.5× faster · -260 ms · -40.0 pp",
            "7 Quiet ~ 0 ms · +30.0 pp · 50.0%"
        ]
    );
}

#[test]
fn the_self_basis_has_no_via() {
    let mut project = project(&["f", "g"]);
    project.settings.choices.basis = Some(Basis::SelfWeight);
    let hints = project.compare("f 10\nf;g 10", "f 10\nf;g 30");
    assert_eq!(hints.text(), ["1 Quiet ~ -25.0 pp · 25.0%", "4 More ▲ 3× slower · +20 ms · +25.0 pp"]);
}

#[test]
fn via_names_the_callee_that_changed_under_this_caller() {
    let hints = project(&["p", "q", "a", "b"])
        .compare("p;a 10\np;b 10\nq;b 10\nidle 970", "p;a 30\np;b 10\nq;b 210\nidle 750");
    assert_eq!(hints.text()[..2], ["1 Quiet ~ +2.0 pp · 4.0% · via a", "4 Quiet ~ +20.0 pp · 21.0% · via b"]);
}

#[test]
fn a_change_spread_over_many_callees_names_the_first() {
    let leaves = ["a", "b", "c", "d", "e", "f"];
    let profile = |weight| leaves.map(|leaf| format!("p;{leaf} {weight}\n")).concat() + "idle 60";
    let hints = project(&[&["p"], &leaves[..]].concat()).compare(&profile(10), &profile(30));
    assert_eq!(hints.text()[0], "1 Quiet ~ +25.0 pp · 75.0% · via a and others");
}

#[test]
fn with_one_profile_wrappers_are_quiet() {
    let hints =
        project(&["main", "walk", "tiny"]).compare("", "main 5\nmain;walk;walk;re.match 991\nmain;tiny 4");
    assert_eq!(hints.text(), ["1 Quiet 100.0% · 1 s", "4 Hot 99.1% · 991 ms"]);
}

#[test]
fn a_small_change_in_a_small_function_has_no_hint() {
    let hints =
        project(&["a", "b", "c"]).compare("a 40\nb 20\nc 50\nidle 9890", "a 49\nb 30\nc 50\nidle 9871");
    assert_eq!(hints.text(), ["4 Quiet ~ +0.1 pp · 0.3%", "7 Quiet ~ 0.0 pp · 0.5%"]);
}

#[test]
fn noise_is_quiet_and_marked() {
    let mut project = project(&["a", "b"]);
    project.settings.choices.unit = None;
    let hints = project.compare("a 500\nb 500", "a 515\nb 485");
    assert_eq!(hints.text(), ["1 Quiet ~ +1.5 pp · 51.5%", "4 Quiet ~ -1.5 pp · 48.5%"]);
}

#[test]
fn an_empty_current_side_is_not_red() {
    assert_eq!(project(&["a"]).compare("a 5", "a 0").text(), ["1 Quiet ~ no longer observed · n/a"]);
}

#[test]
fn the_largest_changes_are_the_culprits() {
    let hints = project(&NAMES).compare(BEFORE, AFTER);
    let changes = Vec::from_iter(hints.changes().into_iter().map(|(name, _, tone)| (name, tone)));
    assert_eq!(changes, [("parse", Tone::More), ("new", Tone::More)]);
}

#[test]
fn libraries_are_not_in_the_workspace() {
    let hints = project(&NAMES).compare(BEFORE, AFTER);
    assert_eq!(
        ["parse", "old", "json.loads"].map(|name| hints.in_workspace(hints.row(name))),
        [true, true, false]
    );
}

#[test]
fn via_names_a_real_change_and_not_noise() {
    let mut project = project(&["main", "big", "small"]);
    project.settings.choices.unit = None;
    let hints =
        project.compare("main;big 500\nmain;small 1\nidle 499", "main;big 530\nmain;small 26\nidle 444");
    assert!(hints.text()[0].ends_with("via small"), "{:#?}", hints.text());
}
