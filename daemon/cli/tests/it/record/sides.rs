//! What each side runs, in which order, and where its runs go.

use super::{BUSY, Project};
use crate::support::{Outcome, tool};

/// The words that the recorded command printed after `says`.
#[track_caller]
fn said(outcome: Outcome) -> Vec<String> {
    assert_eq!(outcome.code, Some(0), "{outcome:?}");
    outcome.stderr.lines().filter_map(|line| line.strip_prefix("says ")).map(str::to_owned).collect()
}

#[test]
fn both_sides_are_built_and_only_their_first_runs_are_shown() {
    let Some(_) = tool("node") else { return };
    let project = Project::commit(&[("app/source.js", &format!("{BUSY}console.log('says old')"))]);
    project.write("app/source.js", &format!("{BUSY}console.log('says new')"));
    let record = "flameline record --against HEAD --runs 5 --budget 1s --build 'cp source.js built.js' -o runs -- node built.js";
    assert_eq!(said(project.run(&format!("cd app && {record}"))), ["old", "new"]);

    let runs = |side| (1..=5).map(|run| format!("{side}/run-{run}.cpuprofile\n")).collect::<String>();
    assert_eq!(project.run("cd app/runs && ls */*").text(), runs("baseline") + &runs("current"));
    assert_eq!(project.run("git status --short").text(), " M app/source.js\n?? app/built.js\n");
}

#[test]
fn alone_it_records_one_run_with_the_commands_variables() {
    let Some(_) = tool("node") else { return };
    let project = Project::commit(&[("my app.js", "console.log('says', process.env.MODE)")]);
    assert_eq!(said(project.run(r#"flameline record -o runs -- "MODE=fast node 'my app.js'""#)), ["fast"]);
    assert_eq!(project.run("ls runs/*/*").text(), "runs/current/run-1.cpuprofile\n");
    assert_eq!(project.run("flameline info runs/current").code, Some(0));
}

#[test]
fn the_baseline_borrows_packages_and_a_new_benchmark_but_runs_its_own_code() {
    let Some(_) = tool("node") else { return };
    let project = Project::commit(&[("own/index.js", "exports.age = 'old'"), (".gitignore", "node_modules")]);
    project.write("own/index.js", "exports.age = 'new'");
    project.write("node_modules/say/index.js", "module.exports = (word) => console.log('says', word)");
    project.write("bench.js", &format!("{BUSY}require('say')(require('own').age)"));
    let record = r#"flameline record --against HEAD --runs 1 --budget 1s -o runs -- node "$PWD/bench.js""#;
    assert_eq!(said(project.run(&format!("ln -s ../own node_modules/own && {record}"))), ["old", "new"]);
}

#[test]
fn a_new_folder_serves_both_sides_unless_code_was_moved_into_it() {
    let project = Project::commit(&[("old/index.js", BUSY)]);
    project.write("bench/index.js", "require('./deep/more.js');");
    project.write("bench/deep/more.js", BUSY);
    let copied = project.run("flameline record --against HEAD --runs 1 --budget 1s -- node bench");
    assert!(copied.stderr.contains("bench is not in the baseline's revision"), "{copied:?}");
    copied.text();

    let moved = project.run("mv old new && flameline record --against HEAD --runs 1 --budget 1s -- node new");
    assert!(moved.stderr.contains("error: in the checkout of HEAD"), "{moved:?}");
}
