//! A command may end with another code than 0, but one that stops early is never faster.

use super::{BUSY, Project};

fn linter(committed: &str, edited: &str) -> Project {
    let project = Project::commit(&[(
        "lint.js",
        &format!("{committed}\nconsole.log('2 problems'); process.exitCode = 1;"),
    )]);
    project.write("lint.js", &format!("{edited}\nconsole.log('2 problems'); process.exitCode = 1;"));
    project
}

#[test]
#[ignore = "needs node"]
fn the_same_code_on_both_sides_is_measured_and_profiled() {
    let project = linter(BUSY, &BUSY.replace("3e7", "6e8"));
    let printed =
        project.run("flameline record --against HEAD --runs 1 --precision 90 -- node lint.js").text();
    assert!(printed.contains("Both sides exit with 1") && printed.contains("lint.js:1"), "{printed}");
    assert_eq!(project.run("flameline check").code, Some(1));
}

#[test]
#[ignore = "needs node"]
fn a_side_that_stops_early_with_that_code_is_not_faster() {
    let (slow, record) =
        (BUSY.replace("3e7", "4e8"), "flameline record --against HEAD --profiler none --precision 20");
    let record = |project: &Project| project.run(&format!("{record} -- node lint.js"));
    record(&linter(&slow, "undefined.rules;")).assert_refused("`node lint.js` failed (exit status: 1)");

    let gives_up = linter(&slow, "console.log('no settings'); process.exit(1);");
    assert!(!record(&gives_up).text().contains("faster"));
    gives_up.run("flameline check").assert_refused("does not show that they got equally far");

    assert!(record(&linter(&slow, "")).text().contains("% faster"));
}

#[test]
#[ignore = "needs perl"]
fn a_suite_that_fails_on_both_sides_does_not_pass() {
    let project = Project::commit(&[("run-tests.pl", "exit 1")]);
    project.record("-- perl run-tests.pl").text();
    project.run("flameline check --max-increase 1000").assert_refused("Tests fail on both sides");
}
